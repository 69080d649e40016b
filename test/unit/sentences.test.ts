// Seeded properties of the lexer and of the document built on it.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Document } from '../../src/syntax/document';
import { splitText } from '../../src/syntax/lexer';
import { encode } from '../../src/syntax/source';

const RUNS = { seed: 1, numRuns: 2000 };
const DEEP = 100_000;

const SENTENCES = [
  'Lemma t : True.',
  'Definition d := 0.',
  'Definition e : nat.',
  'Program Definition p := _.',
  'Next Obligation.',
  'Set Nested Proofs Allowed.',
  'Section S.',
  'Module M.',
  'End S.',
  'End M.',
  'Variable v : nat.',
  'Proof.',
  'Proof I.',
  'Qed.',
  'Admitted.',
  'auto...',
  'apply A.b (* . " *) " *) x.(y).',
  'idtac "a. ""(*".',
  'exact [1; .. ; é].',
  'Elpi Query lp:{{ a. {{ b. }} }}.',
  '-',
  '++',
  '{',
  '2: {',
  '[x]: {',
  'Fail }',
];
const GAPS = [' ', '\n', '\r\n', '\t', ' (* a. (* b *) "*)" *) ', ' (*) *)\n'];
const SCRAPS = [
  ...'.."()*{}[]:#!-',
  '(*',
  '*)',
  'lp:{{',
  '}}',
  'Timeout 1',
  'Notation "a +(* b" := 0.',
  '\xef\xbb\xbf',
];

const bytes = fc.string({ unit: fc.integer({ min: 0, max: 255 }).map((code) => String.fromCharCode(code)) });
const soup = fc
  .array(fc.oneof(...[SENTENCES, GAPS, GAPS, SCRAPS].map((pieces) => fc.constantFrom(...pieces)), bytes), {
    size: 'medium',
  })
  .map((pieces) => pieces.join(''));
const script = fc.array(fc.tuple(fc.constantFrom(...SENTENCES), fc.constantFrom(...GAPS)), { size: 'medium' });

/** A second, plain reading of what may stand between sentences: white space and closed comments. */
function isGap(text) {
  let depth = 0;
  for (const [token] of text.matchAll(/\(\*|\*\)|"[^"]*"|[^]/g)) {
    if (depth === 0 && !/^(?:[ \t\r\n]|\(\*)$/.test(token)) return false;
    depth += { '(*': 1, '*)': -1 }[token] ?? 0;
  }
  return depth === 0;
}

describe('sentences', () => {
  test('and the gaps between them rejoin to the same bytes, and no gap hides code', () => {
    const property = fc.property(soup, (text) => {
      const { source, sentences } = new Document(text);
      let [joined, at] = [text.slice(0, source.start), source.start];
      for (const { start, end } of sentences) {
        expect(end).toBeGreaterThan(start);
        expect(isGap(text.slice(at, start))).toBe(true);
        joined += text.slice(at, start) + text.slice(start, end);
        at = end;
      }
      expect(isGap(text.slice(at))).toBe(true);
      expect(joined + text.slice(at)).toBe(text);
    });
    fc.assert(property, RUNS);
  });

  test('are found again, whatever gaps stand between them', () => {
    const property = fc.property(script, (pairs) => {
      expect(splitText(pairs.flat().join('')).map(({ text }) => text)).toEqual(pairs.map(([sentence]) => sentence));
    });
    fc.assert(property, RUNS);
  });

  test('each belong to exactly one command or proof, in order', () => {
    const texts = fc.oneof(
      soup,
      script.map((pairs) => encode(pairs.flat().join(''))),
    );
    const starts = (sentences) => sentences.filter(Boolean).map(({ start }) => start);
    const property = fc.property(texts, (text) => {
      const { items, proofs, sentences } = new Document(text);
      expect(starts(items.flatMap((item) => item.sentences))).toEqual(starts(sentences));
      for (const { statement, header, body, terminator, sentences } of proofs)
        expect(starts([statement, header, ...body, terminator])).toEqual(starts(sentences));
    });
    fc.assert(property, RUNS);
  });
});

test.each([
  ['nested comments', `${'(*'.repeat(DEEP)} . ${'*) '.repeat(DEEP)}Check 0.`, 1, undefined],
  ['comments that never close', `Check ${'(* '.repeat(DEEP)}`, 1, 'comment end'],
  ['comments in one sentence', `Check ${'(**) '.repeat(DEEP)}0.`, 1, undefined],
  ['nested parentheses', `Definition d := ${'('.repeat(DEEP)}0${')'.repeat(DEEP)}.`, 1, undefined],
  ['nested quotations', `Elpi Query lp:${'{{'.repeat(DEEP)}`, 1, 'quote'],
  ['nested braces', `Goal True. ${'{ '.repeat(DEEP)}`, DEEP + 1, undefined],
  ['controls', `${'Time '.repeat(DEEP)}Check 0`, 1, 'period'],
  ['nested sections', 'Section S. '.repeat(DEEP), DEEP, undefined],
  ['nested proofs', `Set Nested Proofs Allowed. ${'Goal True. '.repeat(DEEP)}`, DEEP + 1, undefined],
])('100,000 %s are read to the end', (_, text, count, lacks) => {
  const { sentences } = new Document(text);
  expect([sentences.length, sentences.at(-1).lacks]).toEqual([count, lacks]);
});
