// Turns the caller's way of pointing at a place into a proof, an admit or a state.

import { Fault } from '../messages/fault.js';
import type { Place } from '../messages/request.js';
import { type Document, endOf, isUnfinished, type Item, type Proof } from '../syntax/document.js';
import { ambiguousName, coversLine, declarationsNamed, titleOf } from '../syntax/names.js';
import { stoppingPoint, upTo } from './analysis.js';
import { examine, type ExaminedProof } from './examination.js';
import { resolveName } from './naming.js';
import { startOverIfOpens } from './openers.js';
import { UNDERSTOOD } from '../syntax/keywords.js';
import { Filling } from './filling.js';
import { findObligation } from './obligations.js';
import type { Reached } from '../engine/file-session.js';
import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { Point } from './slots.js';
import { type Admit, reportAdmit } from './admits.js';

export interface Cursor extends Point {
  reached: Reached;
  examined?: ExaminedProof;
}

/** An obligation that has not been started comes in a document to which its empty proof has been added. */
export async function locate(
  runner: Runner,
  document: Document,
  place: Place,
): Promise<{ document: Document; proof: Proof }> {
  const { name, line, position, hash } = place;
  const anonymous = name?.startsWith('(') ? document.proofs.filter((each) => titleOf(each) === name) : [];
  if (name !== undefined && anonymous[0]) {
    const proof = anonymous[1] ? anonymous.find((each) => coversLine(each, line ?? 0)) : anonymous[0];
    if (!proof && hash === undefined) throw ambiguousName(name, anonymous);
    return { document, proof: proof ?? (await sitesOf(runner, document, hash ?? '', [name]))[0].proof };
  }
  if (name !== undefined) {
    const obligation = declarationsNamed(document, name).length === 0 && (await findObligation(runner, document, name));
    if (obligation) return obligation;
    const item = await resolveName(runner, document, name, { line, provable: true });
    if (item.kind === 'proof') return { document, proof: item };
    await askIfOpens(runner, document, item);
    throw new Fault('unknown_name', { kind: 'noScript', name, line: item.statement.line });
  }
  if (position || line) {
    const proof = position
      ? document.proofAt(document.source.offsetOf(position))
      : document.proofs.findLast((each) => coversLine(each, line ?? 0));
    if (proof) return { document, proof };
    const item = line && document.items.find((each) => coversLine(each, line));
    if (item) await askIfOpens(runner, document, item);
    throw new Fault('no_target', { kind: 'noProofAt', line: line ?? (position?.line ?? 0) + 1 });
  }
  if (hash === undefined) throw new Fault('invalid_argument', { kind: 'noPlace' });
  return { document, proof: (await sitesOf(runner, document, hash, place.shownIn))[0].proof };
}

/** A proof, and how many of its admits have some address. */
export interface Sites {
  proof: Proof;
  count: number;
}

/** The sites in the proofs that the caller was shown. Where it was shown none, the first `wanted` of the file. */
export async function sitesOf(
  runner: Runner,
  document: Document,
  address: string,
  shownIn: readonly string[] = [],
  wanted = 1,
): Promise<[Sites, ...Sites[]]> {
  const found: Sites[] = [];
  // Only Rocq knows the name of an obligation.
  for (const proof of document.proofs.filter((each) => (each.program ? shownIn[0] : shownIn.includes(titleOf(each))))) {
    const { name, admits } = await examine(runner, document, proof);
    const count = admits.filter((admit) => hasAddress(admit, address)).length;
    if (count > 0 && shownIn.includes(name)) found.push({ proof, count });
  }
  // One that looks finished may be broken, which only running it shows.
  const others = found[0] ? [] : document.proofs.toSorted((a, b) => Number(isUnfinished(b)) - Number(isUnfinished(a)));
  for (const proof of others) {
    const count = (await examine(runner, document, proof)).admits.filter(({ hash }) => address.startsWith(hash)).length;
    if (count > 0) found.push({ proof, count });
    if ((wanted -= count) <= 0) break;
  }
  const [first, ...rest] = found.sort((a, b) => a.proof.statement.start - b.proof.statement.start);
  if (!first) throw new Fault('unknown_admit', { kind: 'unknownHash', hash: address });
  return [first, ...rest];
}

function hasAddress(admit: Admit, address: string): boolean {
  const [hash, index] = address.trim().toLowerCase().split('#');
  return admit.hash === hash && (index === undefined || admit.index === Number(index));
}

async function askIfOpens(runner: Runner, document: Document, item: Item): Promise<void> {
  if (!UNDERSTOOD.has(item.statement.keyword))
    await startOverIfOpens(runner, (await reach(runner, document, item.index)).state, item);
}

export async function examineAt(runner: Runner, document: Document, place: Place): Promise<ExaminedProof> {
  const found = await locate(runner, document, place);
  return examine(runner, found.document, found.proof);
}

export function admitsAt({ admits, name }: ExaminedProof, address: string, line?: number): Admit[] {
  const found = admits.filter((admit) => hasAddress(admit, address) && (line === undefined || admit.gap.line === line));
  if (found.length > 0) return found;
  throw new Fault('unknown_admit', { kind: 'unknownAdmit', name, address, line, admits: admits.map(reportAdmit) });
}

export function noOpenGoal({ name, admits }: ExaminedProof): Fault {
  return new Fault('no_target', { kind: 'noOpenGoal', name, admits: admits.map(reportAdmit) });
}

/** With nothing in `place`, the end of the file. `after` counts the sentence at a position as run. */
export async function cursorAt(
  runner: Runner,
  document: Document,
  place: Place,
  { after = false, needed }: { after?: boolean; needed?: (proof: Proof) => boolean } = {},
): Promise<Cursor> {
  const boundary = place.hash === undefined ? boundaryOf(document, place, after) : undefined;
  if (boundary === undefined && (place.name ?? place.hash) !== undefined) {
    const found = await locate(runner, document, place);
    const examined = await examine(runner, found.document, found.proof, needed);
    const [admit] = place.hash === undefined ? [] : admitsAt(examined, place.hash, place.line);
    const point = admit ? await new Filling(runner, examined, [admit]).pointAt(admit) : stoppingPoint(examined);
    return { ...point, reached: examined.reached, examined };
  }

  const offset = boundary ?? Infinity;
  const proof = document.proofs.findLast(
    (each) =>
      each.statement.end <= offset &&
      (each.terminator
        ? offset < endOf(each)
        : document.proofAt(Math.min(offset, document.source.bytes.length)) === each),
  );
  if (place.name !== undefined && (await locate(runner, document, place)).proof !== proof)
    throw new Fault('no_target', { kind: 'outsideScript', name: place.name });
  if (proof && boundary !== undefined) {
    const examined = await examine(runner, document, { ...upTo(proof, offset), terminator: undefined }, needed);
    const last = examined.steps.at(-2);
    return { ...(last?.admitLines ? last.before : examined.end), reached: examined.reached, examined };
  }
  const index = document.items.findIndex((item) => endOf(item) > offset);
  const reached = await reach(runner, document, index < 0 ? document.items.length : index, needed);
  return { state: reached.state, focus: [], margin: '', reached };
}

/** The offset by which every sentence that counts as run has ended. */
function boundaryOf({ source, sentences }: Document, { line, position }: Place, after: boolean): number | undefined {
  if (line !== undefined && line > source.lineCount)
    throw new Fault('invalid_argument', { kind: 'linePastEnd', line, last: source.lineCount });
  if (position) {
    const offset = source.offsetOf(position);
    const sentence = sentences.find(({ start, end }) => start <= offset && offset < end);
    return sentence ? sentence[after ? 'end' : 'start'] : offset;
  }
  if (line === undefined) return undefined;
  const first = sentences.find(({ start }) => start >= source.lineStart(line));
  return first?.[after ? 'end' : 'start'] ?? source.bytes.length;
}
