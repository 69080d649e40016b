// Turns the caller's way of pointing at a place into a proof, a hole or a state.

import { Fault } from '../messages/fault.js';
import type { Place } from '../messages/request.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { type Document, endOf, isFinished, type Proof } from '../syntax/document.js';
import { coversLine, findProof, proofsNamed, titleOf } from '../syntax/names.js';
import { type Analysis, analyse, stoppingPoint, upTo } from './analysis.js';
import { Filling } from './filling.js';
import { findObligation, obligationName } from './obligations.js';
import { reach, type Reached, startOverIfHarmed } from './reach.js';
import type { Runner } from './runner.js';
import type { Point } from './sealing.js';
import type { Hole } from './sites.js';

/** A proof, analysed in the document that holds it. */
export interface Subject extends Analysis {
  document: Document;
  reached: Reached;
  name: string;
}

export interface Spot extends Point {
  reached: Reached;
  subject?: Subject;
}

export async function examine(
  runner: Runner,
  document: Document,
  proof: Proof,
  needed?: (proof: Proof) => boolean,
): Promise<Subject> {
  const reached = await reach(runner, document, proof.index, needed);
  const outer = document.items[proof.index]?.sentences.filter(({ end }) => end <= proof.statement.start) ?? [];
  const { state } = await runner.run(reached.state, outer);
  const name = (proof.program && (await obligationName(runner, state, proof))) || titleOf(proof);
  const analysis = await analyse(runner, state, proof);
  for (const { stop } of analysis.setbacks) startOverIfHarmed(runner, reached, stop);
  return { ...analysis, document, reached, name };
}

/** The same proof after an edit that left its statement where it was. */
export function counterpart(document: Document, { statement }: Proof): Proof {
  const proof = document.proofs.find((each) => each.statement.start === statement.start);
  if (!proof) throw new Fault('invalid_argument', 'With that text the proof would no longer read as one.');
  return proof;
}

/** An obligation that has not been started comes in a document to which its empty proof has been added. */
export async function locate(
  runner: Runner,
  document: Document,
  place: Place,
): Promise<{ document: Document; proof: Proof }> {
  const { name, line, position, hash } = place;
  if (name !== undefined) {
    const obligation = proofsNamed(document, name).length === 0 && (await findObligation(runner, document, name));
    return obligation || { document, proof: findProof(document, name, line) };
  }
  if (position || line) {
    const proof = position
      ? document.proofAt(document.source.offsetOf(position))
      : document.proofs.findLast((each) => coversLine(each, line ?? 0));
    if (proof) return { document, proof };
    throw new Fault(
      'no_target',
      `There is no proof at line ${line ?? (position?.line ?? 0) + 1}. outline lists the file's proofs.`,
    );
  }
  if (hash === undefined) throw new Fault('invalid_argument', 'Say which proof, with `name`, `line` or `position`.');
  for (const proof of unfinishedProofs(document)) {
    if ((await examine(runner, document, proof)).holes.some((hole) => hash.startsWith(hole.hash)))
      return { document, proof };
  }
  throw new Fault(
    'unknown_admit',
    `No unfinished proof of this file has the admit ${hash}. Add \`name\` to see a proof's admits.`,
  );
}

export async function subjectAt(runner: Runner, document: Document, place: Place): Promise<Subject> {
  const found = await locate(runner, document, place);
  return examine(runner, found.document, found.proof);
}

export function unfinishedProofs(document: Document): Proof[] {
  return document.proofs.filter(
    (proof) => proof.terminator?.keyword !== 'Abort' && (!isFinished(proof) || proof.body.some(mentionsAdmit)),
  );
}

export function holesFor({ holes, name }: Subject, address: string, line?: number): Hole[] {
  const [hash, index] = address.trim().toLowerCase().split('#');
  const found = holes.filter(
    (hole) =>
      hole.hash === hash &&
      (index === undefined || hole.index === Number(index)) &&
      (line === undefined || hole.site.line === line),
  );
  if (found.length > 0) return found;
  throw new Fault(
    'unknown_admit',
    `${name} has no admit ${address}${line ? ` at line ${line}` : ''}. ${listHoles(holes)}`,
  );
}

export function listHoles(holes: readonly Hole[]): string {
  const lines = holes.map(
    ({ hash, index, site, goal }) => `\n${hash}#${index} (line ${site.line}): ${goal.conclusion.slice(0, 160)}`,
  );
  return holes.length > 0 ? `Its admits are:${lines.join('')}` : 'It has no admits.';
}

/** With nothing in `place`, the end of the file. `after` counts the sentence at a position as run. */
export async function spotAt(
  runner: Runner,
  document: Document,
  place: Place,
  { after = false, needed }: { after?: boolean; needed?: (proof: Proof) => boolean } = {},
): Promise<Spot> {
  const boundary = place.hash === undefined ? boundaryOf(document, place, after) : undefined;
  if (boundary === undefined && (place.name ?? place.hash) !== undefined) {
    const found = await locate(runner, document, place);
    const subject = await examine(runner, found.document, found.proof, needed);
    const [hole] = place.hash === undefined ? [] : holesFor(subject, place.hash, place.line);
    const point = hole ? await new Filling(runner, subject, [hole]).pointAt(hole) : stoppingPoint(subject);
    return { ...point, reached: subject.reached, subject };
  }

  const offset = boundary ?? Infinity;
  const proof = document.proofs.findLast(
    (each) =>
      each.statement.end <= offset &&
      (each.terminator
        ? offset < endOf(each)
        : document.proofAt(Math.min(offset, document.source.bytes.length)) === each),
  );
  if (place.name !== undefined && (await locate(runner, document, place)).proof !== proof) {
    throw new Fault('no_target', `That place is not inside the script of ${place.name}.`);
  }
  if (proof && boundary !== undefined) {
    const subject = await examine(runner, document, { ...upTo(proof, offset), terminator: undefined }, needed);
    const last = subject.steps.at(-2);
    return { ...(last?.standIn ? last.before : subject.end), reached: subject.reached, subject };
  }
  const index = document.items.findIndex((item) => endOf(item) > offset);
  const reached = await reach(runner, document, index < 0 ? document.items.length : index, needed);
  return { state: reached.state, focus: [], margin: '', reached };
}

/** The offset by which every sentence that counts as run has ended. */
function boundaryOf({ source, sentences }: Document, { line, position }: Place, after: boolean): number | undefined {
  if (line !== undefined && line > source.lineCount) {
    throw new Fault('invalid_argument', `Line ${line} is past the end of the file, which has ${source.lineCount}.`);
  }
  if (position) {
    const offset = source.offsetOf(position);
    const sentence = sentences.find(({ start, end }) => start <= offset && offset < end);
    return sentence ? sentence[after ? 'end' : 'start'] : offset;
  }
  if (line === undefined) return undefined;
  const first = sentences.find(({ start }) => start >= source.lineStart(line));
  return first?.[after ? 'end' : 'start'] ?? source.bytes.length;
}
