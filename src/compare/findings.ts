// Turns differences into findings that a person can read: one for each cause, with what only follows folded under it.

import { type Declaration, type Id, ownerIn, pathIn } from '../declarations/tables.js';
import { lineOf } from '../declarations/written.js';
import { remember } from '../messages/remember.js';
import { affecting, type Finding, weakens } from '../messages/review.js';
import { lastPart } from '../syntax/sentence.js';
import type { Difference } from './differences.js';
import { differingParts, withShortNames } from './excerpts.js';
import type { Matching } from './matching.js';

/** More harmless findings than this, of one kind in one file, become one. */
const MOST_ALIKE = 3;

/** Each finding that is shown, with the declarations that are folded under it. */
type Folds = Map<Difference, Set<Declaration>>;

export function findingsOf(differences: readonly Difference[], matching: Matching): Finding[] {
  const folds: Folds = new Map(differences.map((each) => [each, new Set()]));
  foldConsequences(folds, matching);
  const admitted = ({ kind, subject, assumption }: Difference): Id | false | undefined =>
    kind === 'now_admitted' ? subject.id : assumption && `${assumption.check ?? ''}${assumption.path}`;
  foldBy(folds, admitted, ({ kind }) => kind === 'now_admitted');
  foldBy(folds, ({ subject, assumption }) => assumption && subject.id);
  foldBy(folds, (each) => each.part && !hasOtherText(each) && replacedGlobals(each, matching));
  // A copy that `Include` or a functor has made follows its original, and a generated name its sentence.
  foldBy(folds, (each) => weakens(each) && `${each.kind} ${lastPart(each.subject.path)}`, isWritten, isWritten);
  foldBy(folds, (each) => `${weakens(each)} ${placeOf(each.subject)}`, isWritten, isWritten);
  foldBy(
    folds,
    ({ kind, subject }) => subject.item && `${kind} ${subject.origin.file} ${subject.item.statement.start}`,
  );
  const kept = new Set([...matching.pairs.values(), ...matching.added].map(({ origin }) => origin.file));
  const inFile = ({ kind, old, subject: { origin } }: Difference): string =>
    `${kind} ${old?.origin.file} ${origin.file}`;
  const counts = new Map<string, number>();
  for (const each of folds.keys()) counts.set(inFile(each), (counts.get(inFile(each)) ?? 0) + 1);
  const isCommon = (each: Difference): boolean =>
    weakens(each) ? !kept.has(each.subject.origin.file) : (counts.get(inFile(each)) ?? 0) > MOST_ALIKE;
  foldBy(folds, (each) => isCommon(each) && inFile(each) + (each.restsOn?.map(({ path }) => path).join() ?? ''));
  return [...folds].map(([difference, folded]) => {
    const names = [...folded].flatMap((each) => (each.item && each !== difference.subject ? [each.name] : []));
    return { ...findingOf(difference, matching), affects: affecting(names) };
  });
}

/** Of the differences with one key, the first that `leads` stays, and so does any that `stays`. */
function foldBy(
  folds: Folds,
  keyOf: (difference: Difference) => string | false | undefined,
  leads: (difference: Difference) => boolean = () => true,
  stays: (difference: Difference) => boolean = () => false,
): void {
  const groups = new Map<string, Difference[]>();
  for (const each of folds.keys()) {
    const key = keyOf(each);
    if (key) remember(groups, key, () => []).push(each);
  }
  for (const group of groups.values()) {
    const head = group.find(leads) ?? group[0];
    for (const each of group) if (head && each !== head && !stays(each)) fold(folds, each, head);
  }
}

function fold(folds: Folds, difference: Difference, under: Difference): void {
  for (const each of [difference.subject, ...(folds.get(difference) ?? [])]) folds.get(under)?.add(each);
  folds.delete(difference);
}

/** Whatever mentions a changed declaration, at any remove, has changed with it. */
function foldConsequences(folds: Folds, matching: Matching): void {
  const mentioners = new Map<Id, Declaration[]>();
  for (const each of matching.pairs.values())
    for (const id of new Set([...each.within, ...each.type.globals, ...((!each.proof && each.body?.globals) || [])]))
      remember(mentioners, id, () => []).push(each);
  const changes = new Map([...folds.keys()].flatMap((each) => (each.part ? [[each.subject, each]] : [])));
  const seen = new Set<Declaration>();
  for (const cause of [...changes.values()].sort((a, b) => Number(hasOtherText(b)) - Number(hasOtherText(a)))) {
    if (!folds.has(cause)) continue;
    const reached = new Set([cause.subject]);
    for (const { id } of reached)
      for (const each of mentioners.get(id) ?? []) {
        const own = changes.get(each);
        // Another proof of a fact may take other universes, and that is all that follows from it.
        const follows = weakens(cause) || !own || own.part === 'universes';
        if (seen.has(each) || reached.has(each) || !follows || (own && hasOtherText(own))) continue;
        reached.add(each);
        if (own) fold(folds, own, cause);
        else if (weakens(cause)) folds.get(cause)?.add(each);
      }
    if (weakens(cause)) for (const each of reached) seen.add(each);
  }
}

function isWritten({ subject }: Difference): boolean {
  return !!subject.item;
}

function placeOf(declaration: Declaration): string {
  return `${declaration.origin.file} ${lineOf(declaration.origin.document, declaration)}`;
}

/** A proof's script is no part of what it says. */
function sourceOf({ item, proof }: Declaration): string | undefined {
  return (proof ? item?.sentences.slice(0, 1) : item?.sentences)?.map(({ code }) => code).join(' ');
}

function hasOtherText({ old, subject }: Difference): boolean {
  return !!old && sourceOf(old) !== sourceOf(subject);
}

/** The same for all that one notation, instance or import has changed. */
function replacedGlobals(difference: Difference, matching: Matching): string | undefined {
  const [was, is] = globalsOf(difference, matching);
  const [gone, come] = [was.filter((id) => !is.includes(id)), is.filter((id) => !was.includes(id))];
  return (gone[0] ?? come[0]) && `${weakens(difference)} ${gone.sort().join()} ${come.sort().join()}`;
}

function globalsOf({ old, subject, part }: Difference, matching: Matching): [Id[], Id[]] {
  const of = (each?: Declaration): Id[] => (part === 'body' ? each?.body : each?.type)?.globals ?? [];
  return [of(old).map((id) => matching.idNow(id)), of(subject)];
}

function findingOf(difference: Difference, matching: Matching): Finding {
  const { kind, old, subject, part, assumption, restsOn } = difference;
  const { origin, name, path } = subject;
  const finding: Finding = { kind, file: origin.file, line: lineOf(origin.document, subject), name };
  const statement = differingParts('', subject.item?.statement.code ?? withShortNames(subject.type.text))[1];
  if (assumption?.check) return { ...finding, after: `${pathIn(assumption.path)} ${assumption.check}` };
  if (assumption) return { ...finding, after: pathIn(assumption.path), through: [path, pathIn(assumption.path)] };
  if (kind === 'broken') return { ...finding, after: { kind: 'notCompared' } };
  if (kind === 'removed' || kind === 'assumption_dropped') return { ...finding, before: statement };
  const isAdmitted = subject.status === 'assumed' && subject.item?.kind === 'proof';
  const reliance = restsOn?.[0] && `It rests on ${restsOn.map((each) => pathIn(each.path)).join(', ')}.`;
  const remark = isAdmitted ? 'Admitted.' : reliance;
  if (!old || kind === 'new_assumption') return { ...finding, after: remark ? `${statement} ${remark}` : statement };
  if (kind === 'renamed' && lastPart(old.path) === lastPart(path)) return { ...finding, after: { kind: 'nowLocal' } };
  if (kind === 'renamed' || kind === 'moved')
    return {
      ...finding,
      before: old.path === path ? old.origin.file : old.path,
      after: old.path === path ? origin.file : path,
    };
  if (kind === 'proved' && !subject.proof)
    return { ...finding, after: differingParts('', withShortNames(subject.body?.text ?? ''))[1] };
  if (reliance) return { ...finding, after: reliance };
  if (!part || kind === 'proof_changed' || kind === 'same_value') return finding;

  const [was, is] = globalsOf(difference, matching);
  const other = hasOtherText(difference) ? undefined : is.find((id) => !was.includes(id) && id.includes('.'));
  const through = other ? [path, pathIn(other)] : [path];
  const [before, after] = hasOtherText(difference)
    ? differingParts(sourceOf(old) ?? withShortNames(old.type.text), sourceOf(subject) ?? statement)
    : elaborated(old, difference);
  // Two files can give the same path to different things.
  const twin = other && was.find((id) => pathIn(id) === pathIn(other));
  const whose = (id: Id): string => `${pathIn(id)} of ${ownerIn(id) ?? 'an installed library'}`;
  return twin
    ? { ...finding, before: whose(twin), after: whose(other), through }
    : { ...finding, before, after, through };
}

/** `_` is the level of a plain `Type` in the statement, and `Type` that of a `Definition U := Type`. */
function universeInWords(trait: string): string[] {
  const words = trait.replace(/^_/, 'its Type').replace(/ Type$/, ' one that a definition names');
  return /<|template/.test(trait) ? [`(* universes: ${words} *)`] : [];
}

function elaborated(old: Declaration, { subject, part }: Difference): string[] {
  const textOf = ({ type, body, status, within }: Declaration): string => {
    if (part === 'opacity') return status;
    if (part === 'universes')
      return [type.text, body?.text, ...type.universes.split(';').flatMap(universeInWords)].filter(Boolean).join(' ');
    const text = ((part === 'body' ? body : type)?.text ?? '').replace(/@\{[^}]*\}/g, '');
    return part === 'type' && old.within.map(pathIn).join() !== subject.within.map(pathIn).join()
      ? [...within.map(pathIn), text].join(': ')
      : text;
  };
  const [full, short] = [[old, subject].map(textOf), [old, subject].map((each) => withShortNames(textOf(each)))];
  const [one = '', other = ''] = short[0] === short[1] ? full : short;
  return differingParts(one, other);
}
