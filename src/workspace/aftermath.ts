// What an edit has cost the rest of its file: the proofs that are no longer finished, and the errors below it.

import type { Change } from '../files/change.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { sharedEnds } from '../syntax/changes.js';
import { ABSTRACT_MODULE } from '../syntax/declarations.js';
import { Document, endOf, isFinished, isOpaque, isUnfinished, type Item, type Proof } from '../syntax/document.js';
import { AXIOMS, THEOREMS } from '../syntax/keywords.js';
import { possibleMentionsOf } from '../syntax/mentions.js';
import { qualifiedNames, titleOf } from '../syntax/names.js';
import { lastPart, renamed } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';
import { ask } from './ask.js';
import type { Call } from './call.js';
import { displacedBy, importersAfterEdit, noteExposed } from './dependents.js';

/**
 * The proofs that were finished before the changes, and are now open or gone. One that only has another name or file
 * is neither. Nor is one with another statement, unless the change was made `unseen`.
 */
export function reopenedBy(changes: readonly Change[], unseen = false): string[] | undefined {
  const keyOf = (proof: Proof): string =>
    unseen || !qualifiedNames(proof)[0] ? `${titleOf(proof)} ${proof.statement.code}` : titleOf(proof);
  const documents = changes.flatMap(({ path, before = encode(''), after = encode('') }) =>
    path.endsWith('.v') ? { before: new Document(before), after: new Document(after) } : [],
  );
  const sides = documents.map(({ before, after }) => ({
    old: before.proofs.filter(isFinished),
    now: after.proofs.filter(isFinished),
    after,
  }));
  const gained = sides.flatMap(({ old, now }) => without(now, old, keyOf));
  const gone = sides.flatMap(({ old, now }) => without(old, now, keyOf));
  const stillThere = sides.flatMap(({ old, now, after }) => {
    const missing = without(old, now, keyOf);
    const open = new Set(missing[0] && after.proofs.filter((each) => !isFinished(each)).flatMap(qualifiedNames));
    return missing.filter((each) => qualifiedNames(each).some((name) => open.has(name)));
  });
  const absent = gone.filter((each) => !stillThere.includes(each));
  const elsewhere = without(without(absent, gained, keyOf), without(gained, absent, keyOf), claimOf);
  const lost = gone.filter((each) => stillThere.includes(each) || elsewhere.includes(each));
  const names = [
    ...lost.flatMap((proof) => [titleOf(proof), ...qualifiedNames(proof)]),
    ...documents.flatMap(({ before, after }) => otherwiseOpened(before, after)),
  ];
  return names[0] ? [...new Set(names)] : undefined;
}

/** Declarations that were given as a term and are now open or assumed, and obligations, which go by their places. */
function otherwiseOpened(old: Document, now: Document): string[] {
  const isOpen = (item: Item): boolean =>
    item.kind === 'proof' ? isUnfinished(item) : AXIOMS.has(item.statement.keyword);
  const open = new Set(now.items.filter(isOpen).flatMap(qualifiedNames));
  const terms = old.items.filter(({ kind, statement }) => kind === 'command' && statement.code.includes(':='));
  const obligations = [...new Set(old.proofs.flatMap(({ program }) => program ?? []))].flatMap((program) => {
    const [was = [], is = []] = [old, now].map(({ proofs }) => proofs.filter((each) => each.program === program));
    return was.filter((proof, at) => was.length === is.length && isFinished(proof) && !!is[at] && isOpen(is[at]));
  });
  return [...terms.flatMap(qualifiedNames).filter((name) => open.has(name)), ...obligations.map(titleOf)];
}

function claimOf(proof: Proof): string {
  const name = lastPart(titleOf(proof));
  return (
    proof.program ??
    renamed(proof.sentences.map(({ code }) => code).join(), (each) => (each === name ? '_' : undefined))
  );
}

/** Each of the others cancels one with its key, since obligations and anonymous proofs share theirs. */
function without(proofs: readonly Proof[], others: readonly Proof[], keyOf: (proof: Proof) => string): Proof[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return proofs.filter((proof) => {
    const count = counts.get(keyOf(proof)) ?? 0;
    counts.set(keyOf(proof), count - 1);
    return count <= 0;
  });
}

/** A proof edit checks one proof. Where that may not be all that it affects, this checks the rest, and says what is newly wrong. */
export async function noteBreakage(
  call: Call,
  { path: file, before, after }: { path: string; before: Bytes; after: Bytes },
  addedAt: number | undefined,
  reachesAll: boolean,
): Promise<void> {
  const end = reachesAll ? endOfEdited(before, after) : endOfAffecting(before, after, addedAt);
  if (end === undefined) return;
  const errorsIn = async (unsaved: Bytes): Promise<Diagnostic[]> =>
    (await ask(call, { file, unsaved }, { kind: 'check' })).outcome.diagnostics?.filter(isError) ?? [];
  const below = (await errorsIn(after)).filter(({ line }) => line >= end);
  const old = below[0] ? await errorsIn(before) : [];
  const errors = below.filter(({ message }) => !old.some((each) => each.message === message));
  if (errors[0]) call.notices.push({ kind: 'breaksBelow', errors });
}

/** The last line of the first edited proof, whose own errors the reply has already. */
function endOfEdited(before: Bytes, after: Bytes): number {
  const [document, { prefix }] = [new Document(after), sharedEnds(before, after)];
  const proof = document.proofAt(prefix);
  return document.source.lineOf(proof ? endOf(proof) - 1 : prefix);
}

/** The last line of the edited proof, if what follows may compute with it, or of a new lemma that may get in the way. */
function endOfAffecting(before: Bytes, after: Bytes, addedAt?: number): number | undefined {
  if (addedAt === undefined && !before.includes('Defined') && !after.includes('Defined')) return undefined;
  const [document, { prefix }] = [new Document(after), sharedEnds(before, after)];
  const proof = addedAt
    ? document.proofs.find(({ statement }) => statement.line === addedAt)
    : document.proofAt(prefix);
  if (!proof || proof.index === document.items.length - 1) return undefined;
  const computes = (each?: Proof): boolean => !!each && isFinished(each) && !isOpaque(each);
  const isUsed = (): boolean =>
    !qualifiedNames(proof)[0] ||
    proof.statement.keyword === 'Instance' ||
    possibleMentionsOf(document, new Set([lastPart(titleOf(proof))])).some(({ start }) => start > endOf(proof));
  const mayAffect = addedAt
    ? proof.blocks.some(({ opener }) => ABSTRACT_MODULE.test(opener.code)) || isUsed() || mayClash(document, proof)
    : (computes(proof) || computes(new Document(before).proofAt(prefix))) && isUsed();
  return mayAffect ? document.source.lineOf(endOf(proof) - 1) : undefined;
}

/** Rocq makes names up from those that are declared, as `tree_ind` from `tree`. */
function mayClash({ items }: Document, proof: Proof): boolean {
  const name = lastPart(titleOf(proof));
  const below = items
    .slice(proof.index + 1)
    .flatMap(qualifiedNames)
    .map(lastPart);
  return below.some(
    (each) => name.startsWith(`${each}_`) || name.endsWith(`_${each}`) || each.startsWith(`${name}_sub`),
  );
}

/** What a text edit may do to other files that no name shows: a new source may take an import, and a proof may order universes. */
export async function noteUnnamedEffects(call: Call, { path: file, before, after }: Change): Promise<void> {
  if (before === undefined) return noteExposed(call, await displacedBy(call, file));
  const importers = before === after ? [] : await importersAfterEdit(call, [file]);
  const isTold = (each: string): boolean =>
    call.notices.some((notice) => notice.kind === 'mayBreak' && notice.files.includes(each));
  if (importers.every(isTold)) return;
  const { exposed } = await ask(
    call,
    { file, proving: call.options.pastBroken },
    { kind: 'exposure', previous: before },
  );
  if (exposed?.[0]) noteExposed(call, importers);
}

/** A lemma's type that changes is news only if something may use that lemma. An instance is used without being named. */
export async function withoutIdleNotices<T extends Outcome>(call: Call, file: string, outcome: T): Promise<T> {
  if (!outcome.notices?.some(({ kind }) => kind === 'typeChanged')) return outcome;
  const disk = call.snapshot.renewed();
  const texts = [file, ...(await importersAfterEdit(call, [file]))].flatMap((each) => disk.content(each)?.bytes ?? []);
  const isUsed = (name: string): boolean => {
    const [declaring, user] = texts
      .filter((bytes) => bytes.includes(encode(name)))
      .flatMap((bytes) => possibleMentionsOf(new Document(bytes), new Set([name])));
    return !!user || !THEOREMS.has(declaring?.sentence.keyword ?? '');
  };
  const notices = outcome.notices.filter((each) => each.kind !== 'typeChanged' || isUsed(lastPart(each.name)));
  return { ...outcome, notices };
}

/**
 * `lost` are the declarations that have gone, have another statement, or are open without the steps that they had.
 * `reproved` are the titles of the finished proofs whose script has gone.
 */
export function overwrittenBy({ before, after }: Change): Record<'lost' | 'reproved', string[]> {
  const [old, now] = [new Document(before ?? encode('')), new Document(after ?? encode(''))];
  const stepsOf = ({ body }: Proof): string => body.flatMap((each) => (mentionsAdmit(each) ? [] : each.code)).join(' ');
  const stated = ({ statement: { keyword, head, code } }: Item): string => (THEOREMS.has(keyword) ? head.rest : code);
  const statements = new Set(now.items.map(stated));
  const scripts = new Set(now.proofs.map((proof) => `${titleOf(proof)} ${stepsOf(proof)}`));
  const open = new Map(now.proofs.filter(isUnfinished).map((proof) => [titleOf(proof), stepsOf(proof)]));
  const isCutBack = (item: Item): boolean =>
    item.kind === 'proof' && open.get(titleOf(item))?.startsWith(stepsOf(item)) === false;
  return {
    lost: old.items.filter((item) => !statements.has(stated(item)) || isCutBack(item)).flatMap(qualifiedNames),
    reproved: old.proofs
      .filter((proof) => isFinished(proof) && !scripts.has(`${titleOf(proof)} ${stepsOf(proof)}`))
      .map(titleOf),
  };
}
