// The comparison: a pure function from two sets of declarations, once they are matched, to what differs.

import type { Assumption } from '../declarations/table.js';
import { type Declaration, type Id, pathIn } from '../declarations/tables.js';
import type { Finding } from '../messages/review.js';
import { isLocal, isUnfinished, sectionsWithVariables } from '../syntax/document.js';
import { shortNamesOf } from '../syntax/effects.js';
import { AUXILIARY, UNNAMED_GOAL, UNNAMED_PROOF } from '../syntax/made-up-names.js';
import { lastPart, NAME, namesOf } from '../syntax/sentence.js';
import type { Matching } from './matching.js';

export interface Difference {
  kind: Finding['kind'];
  /** The declaration as it is now, or as it was if it has gone. */
  subject: Declaration;
  old?: Declaration;
  /** For another meaning: what differs. */
  part?: 'type' | 'body' | 'universes' | 'opacity';
  /** Whether it matters which proofs its value holds. */
  countsProofs?: boolean;
  /** Whether only proofs differ, on which a computation depends. */
  computes?: boolean;
  /** What it has come to rest on. */
  assumption?: Assumption;
  /** Of what is now proved: all that it rests on. */
  restsOn?: Assumption[];
}

const ELIMINATOR = /\.(?:eq_rect?(?:_r)?|Acc_rect?|Fix(?:_F)?(?:_sub)?|well_founded_induction(?:_type)?)$/;
const ELIMINABLE = /\.(?:eq|Acc|well_founded)$/;

export function compare(matching: Matching): Difference[] {
  const { pairs, removed, added } = matching;
  const kept = [...pairs.values()];
  const signatures = new Set(kept.flatMap(({ kind, id }) => (kind === 'signature' ? [id] : [])));
  // A module type that is only ever included asks for nothing that it defines.
  const required = new Set(
    kept.flatMap(({ kind, type }) => (kind === 'module' || kind === 'signature' ? type.globals : [])),
  );
  const isNewPremise = (each: Declaration): boolean =>
    each.within.some(
      (id) =>
        signatures.has(id) &&
        (required.has(id) ? counts(each) : each.status === 'assumed' && id === each.within.at(-1)),
    );
  const used = new Set(removed.some(isAxiom) ? [...pairs.keys()].flatMap(({ mentions = [] }) => mentions) : []);
  // An axiom that nothing used, or a conjecture, may have been there to be proved.
  const isDropped = (old: Declaration): boolean =>
    isAxiom(old) && used.has(old.id) && !/^Conjecture/.test(old.item?.statement.keyword ?? '');
  const [spokenOf, computedWith] = [spokenOfByOpen(matching), computedWithBy(kept)];
  return [
    ...[...pairs].flatMap(([old, subject]) =>
      differencesOf(old, subject, matching, spokenOf, computedWith).map((each) => ({
        ...each,
        old,
        subject,
        countsProofs: subject.isType ?? spokenOf.has(subject.id),
      })),
    ),
    ...removed
      .filter(counts)
      .map((old): Difference => ({ kind: isDropped(old) ? 'assumption_dropped' : 'removed', old, subject: old })),
    ...added
      .filter((each) => counts(each) || isNewPremise(each))
      .map((subject): Difference => ({
        kind: isNewPremise(subject) || isAxiom(subject) ? 'new_assumption' : 'added',
        subject,
      })),
  ];
}

/**
 * Where another proof may have made an open statement easier: in all that is beneath one that is now proved, and in the
 * proofs of which one that is still open speaks.
 */
function spokenOfByOpen({ pairs }: Matching): Set<Id> {
  const byId = new Map([...pairs.values()].map((each) => [each.id, each]));
  const proved = [...pairs].filter(([old, now]) => old.status === 'assumed' && now.status !== 'assumed' && counts(now));
  const beneath = new Set(proved.flatMap(([, now]) => now.type.globals));
  for (const id of beneath) {
    const { type, body, withProofs = body } = byId.get(id) ?? {};
    for (const each of [...(type?.globals ?? []), ...(withProofs?.globals ?? [])]) beneath.add(each);
  }
  const open = [...pairs.values()].filter((each) => each.status === 'assumed' && each.proof && counts(each));
  const stated = new Set(open.flatMap(({ type }) => type.globals));
  for (const id of stated) {
    const { isType, body, proof } = byId.get(id) ?? {};
    if (proof) beneath.add(id);
    for (const each of (isType && body?.globals) || []) stated.add(each);
  }
  return beneath;
}

/** The values that cast or recurse along a proof, and the proofs that they have to unfold for that. */
function computedWithBy(declarations: readonly Declaration[]): Set<Id> {
  const byId = new Map(declarations.map((each) => [each.id, each]));
  const isEliminable = (id: Id): boolean =>
    !!byId.get(id)?.proof && !!byId.get(id)?.type.globals.some((each) => ELIMINABLE.test(pathIn(each)));
  const found = new Set<Id>();
  for (const { id: value, body, withProofs } of declarations.filter(({ status }) => status === 'transparent')) {
    if (!body || !withProofs) continue;
    const eliminates = body.globals.some((id) => ELIMINATOR.test(pathIn(id)));
    const matched: string[] = body.text.match(/(?<=\bmatch \(*@?)[^\s()]+/g) ?? [];
    for (const id of withProofs.globals.filter((each) => !body.globals.includes(each)))
      if (matched.includes(pathIn(id)) || (eliminates && (!byId.has(id) || isEliminable(id)))) found.add(id).add(value);
  }
  for (const id of found) for (const each of byId.get(id)?.body?.globals.filter(isEliminable) ?? []) found.add(each);
  return found;
}

/** Unlike an admitted lemma, it is not listed as work to be done, and a later change may rest on it. */
function isAxiom({ status, item, within, origin, id, name }: Declaration): boolean {
  if (status !== 'assumed' || within[0] || !origin.assumptions.some(({ path }) => path === id)) return false;
  // `Include`, `Declare Module` and functors copy axioms as they do admitted lemmas.
  const isOfProof = (): boolean =>
    UNNAMED_PROOF.test(name) ||
    origin.document.proofs.some((each) => isUnfinished(each) && shortNamesOf(each).includes(lastPart(name)));
  return item ? item.kind === 'command' : !isOfProof();
}

/** An auxiliary matters only through what mentions it, and a plain module only through its members. */
function counts({ item, name, kind, type }: Declaration): boolean {
  return kind === 'module' ? type.text !== '' : !!item || !AUXILIARY.test(name);
}

function differencesOf(
  old: Declaration,
  now: Declaration,
  matching: Matching,
  spokenOf: ReadonlySet<Id>,
  computedWith: ReadonlySet<Id>,
): Pick<Difference, 'kind' | 'part' | 'computes'>[] {
  const found: ReturnType<typeof differencesOf> = [];
  const part = (counts(old) || counts(now) || !old.proof) && changedPart(old, now, matching);
  if (part)
    found.push({ kind: part !== 'body' && isRestated(old, now) ? 'statement_changed' : 'meaning_changed', part });
  else if (old.status === 'transparent' && now.status === 'opaque' && computedWith.has(now.id))
    found.push({ kind: 'meaning_changed', part: 'opacity' });
  else if (
    counts(now) &&
    old.body &&
    now.status !== 'assumed' &&
    !matching.isSame(old.withProofs ?? old.body, now.withProofs ?? now.body)
  )
    found.push(
      spokenOf.has(now.id) || (computedWith.has(now.id) && old.status === 'transparent')
        ? { kind: 'meaning_changed', part: 'body', computes: !spokenOf.has(now.id) }
        : { kind: 'proof_changed' },
    );
  if (now.hidden && !old.hidden && counts(old)) found.push({ kind: 'removed' });
  const isNowLocal =
    old.item && now.item && !isLocal(old.item) && isLocal(now.item) && now.item.statement.keyword !== 'Instance';
  if (old.item && (isNowLocal || lastPart(old.path) !== lastPart(now.path)) && counts(now))
    found.push({ kind: 'renamed' });
  if (old.item && lastPart(old.path) !== lastPart(now.path) && isAbbreviationOfAnother(old, now))
    found.push({ kind: 'removed' });
  const placeOf = ({ origin, path }: Declaration): string => origin.file + path.slice(0, path.lastIndexOf('.'));
  if (placeOf(old) !== placeOf(now) && counts(now)) found.push({ kind: 'moved' });
  if (old.item?.kind === 'proof' && old.status === 'assumed' && isAxiom(now)) found.push({ kind: 'new_assumption' });
  if ((old.status === 'assumed') !== (now.status === 'assumed'))
    found.push({ kind: now.status === 'assumed' ? 'now_admitted' : 'proved' });
  return found;
}

/** Whether the name that it had has come to abbreviate something else. */
function isAbbreviationOfAnother(old: Declaration, now: Declaration): boolean {
  return now.origin.macros.some(([code, printed]) => {
    const [, name] = /\b(?:Notation|Abbreviation) ([^\s":]+)/.exec(code) ?? [];
    const isNew = name === lastPart(old.path) && !old.origin.macros.some(([each]) => each === code);
    return (
      isNew &&
      !namesOf(printed.slice(printed.indexOf(':=')))
        .map(lastPart)
        .includes(lastPart(now.path))
    );
  });
}

function changedPart(old: Declaration, now: Declaration, matching: Matching): Difference['part'] {
  if (old.kind !== now.kind || !matching.isSame(old.type, now.type) || !matching.areSame(old.within, now.within))
    return 'type';
  if (haveOtherUniverses(old, now, 'type')) return 'universes';
  // What was only admitted had no value to keep, whereas a `Parameter` or a specification stood for every value.
  const wasAdmitted = old.status === 'assumed' && old.item?.kind !== 'command' && !old.isType && !now.holdsStatement;
  if (old.proof || wasAdmitted || now.status === 'assumed') return undefined;
  if (!matching.isSame(old.body, now.body)) return 'body';
  if (haveOtherUniverses(old, now, 'body')) return 'universes';
  return old.status === 'transparent' && now.status === 'opaque' ? 'opacity' : undefined;
}

/** A name that only one side has may be the other's, renamed. */
function haveOtherUniverses(old: Declaration, now: Declaration, part: 'type' | 'body'): boolean {
  const universesOf = (one: Declaration, { origin }: Declaration): string | undefined =>
    one[part]?.universes.replace(new RegExp(NAME, 'gu'), (name) =>
      /^(?:_|Set|Type|template)$/.test(name) || origin.universes.names.some((each) => lastPart(each) === name)
        ? name
        : '*',
    );
  return old[part]?.universes !== now[part]?.universes && universesOf(old, now) !== universesOf(now, old);
}

/** Whether its own text, or the variables that it takes from its section, make the difference. */
function isRestated(old: Declaration, now: Declaration): boolean {
  if (old.item?.statement.code !== now.item?.statement.code) return true;
  if (!old.item || !now.item) return UNNAMED_GOAL.test(now.name);
  const premises = ({ type }: Declaration): number => type.text.split(/ : /).length;
  return premises(old) !== premises(now) && [old.item, now.item].some((item) => sectionsWithVariables(item)[0]);
}
