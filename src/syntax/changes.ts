// Edits to a file as text: finding what to replace, and telling how far an edit reaches.

import { closest } from 'fastest-levenshtein';
import { Fault } from '../messages/fault.js';
import { Document, endOf, isOpaque, type Proof } from './document.js';
import { countWhile } from './ordered.js';
import { type Bytes, encode, Source, type Splice } from './source.js';

const MOST_MATCHES_SHOWN = 10;
const CHUNK = 1024;

/** How many bytes two texts share at their start, and then at their end. */
export function sharedEnds(a: string, b: string): { prefix: number; suffix: number } {
  const shortest = Math.min(a.length, b.length);
  let [prefix, suffix] = [0, 0];
  for (const step of [CHUNK, 1]) {
    while (prefix + step <= shortest && a.slice(prefix, prefix + step) === b.slice(prefix, prefix + step))
      prefix += step;
  }
  for (const step of [CHUNK, 1]) {
    const tail = (text: string): string => text.slice(text.length - suffix - step, text.length - suffix);
    while (prefix + suffix + step <= shortest && tail(a) === tail(b)) suffix += step;
  }
  return { prefix, suffix };
}

/** The proof whose script holds all that differs from `previous`, if it is opaque both before and after. */
export function soleEditedProof(previous: Bytes, document: Document): { proof: Proof; before: Proof } | undefined {
  const { bytes } = document.source;
  const { prefix, suffix } = sharedEnds(previous, bytes);
  const proof = document.proofAt(prefix);
  if (!proof || previous === bytes || !isOpaque(proof) || document.items[proof.index] !== proof) return undefined;
  if (prefix < (proof.header ?? proof.statement).end || bytes.length - suffix > endOf(proof)) return undefined;
  const old = new Document(
    previous.slice(proof.statement.start, endOf(proof) + previous.length - bytes.length) as Bytes,
  );
  const [before] = old.proofs;
  return before && old.items.length === 1 && isOpaque(before) && before.header?.code === proof.header?.code
    ? { proof, before }
    : undefined;
}

/** `find` must occur exactly once, unless `all` are wanted. Line ends in it match either kind. */
export interface Replacement {
  find: string;
  replace: string;
  all?: boolean;
}

/** Each is made in the text that the one before has left. */
export function withReplacements(source: Source, replacements: readonly Replacement[]): Bytes {
  return replacements.reduce((bytes, replacement, index) => {
    const current = new Source(bytes, source.file);
    try {
      return current.splice(splicesFor(current, replacement));
    } catch (error) {
      if (!(error instanceof Fault) || !replacements[1]) throw error;
      const isOvertaken = error.code === 'no_match' && source.bytes.includes(source.adopt(replacement.find));
      const cause = isOvertaken ? ({ kind: 'replacedEarlier' } as const) : error.reason;
      throw new Fault(error.code, { kind: 'inReplacement', number: index + 1, cause });
    }
  }, source.bytes);
}

function splicesFor(source: Source, { find, replace: text, all = false }: Replacement): Splice[] {
  const { bytes } = source;
  const needle = [source.adopt(find), encode(find)].find((each) => bytes.includes(each));
  if (!needle) throw new Fault('no_match', { kind: 'noMatch', path: source.file, ...nearestText(source, find) });
  const starts: number[] = [];
  for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + (all ? needle.length : 1)))
    starts.push(at);
  if (all || starts.length === 1) return starts.map((start) => ({ start, end: start + needle.length, text }));
  const lines = starts.slice(0, MOST_MATCHES_SHOWN).map((at) => source.lineOf(at));
  const first = lines.map((line) => ({ line, text: source.lineText(line) }));
  throw new Fault('ambiguous_match', { kind: 'manyMatches', count: starts.length, first });
}

function nearestText(source: Source, find: string): { line: number; nearest: string } {
  const wanted = find.split('\n').map((line) => line.trim());
  const anchor = wanted.reduce((longest, line) => (line.length > longest.length ? line : longest));
  const lines = Array.from({ length: source.lineCount }, (_, index) => source.lineText(index + 1));
  const trimmed = lines.map((line) => line.trim().slice(0, 200));
  const exact = trimmed.findIndex((line) => line.includes(anchor));
  const at = exact >= 0 ? exact : trimmed.indexOf(closest(anchor.slice(0, 200), trimmed.filter(Boolean)));
  const first = Math.max(0, at - wanted.indexOf(anchor));
  return { line: first + 1, nearest: lines.slice(first, first + wanted.length).join('\n') };
}

/** Gives the place at which an offset lands once the splices are made. */
export function shiftBy(source: Source, splices: readonly Splice[]): (offset: number) => number {
  const sorted = splices.toSorted((a, b) => a.end - b.end);
  let sum = 0;
  const shifts = sorted.map(({ start, end, text }) => (sum += source.adopt(text).length - (end - start)));
  return (offset) => offset + (shifts[countWhile(sorted, ({ end }) => end <= offset) - 1] ?? 0);
}
