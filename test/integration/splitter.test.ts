import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { compile, splitDifferences } from '../../benchmarks/lib/oracle.mjs';
import { document, lines, prover } from '../support/project';

const CASES = fileURLToPath(new URL('../cases/', import.meta.url));

/** The pieces that end in a notation's period. No lexical rule finds them: the server learns them from the prover. */
const CUT_SHORT = {
  'accepted/notation_with_period.v': [
    'Definition identity := lam x .',
    'Lemma dotted : fst (1 .',
    'exact (eq_refl (fst (1 .',
  ],
  'accepted/token_ending_in_period.v': ['Definition three := 1 +.', 'Lemma sum : three +.'],
};

const cases = readdirSync(CASES, { recursive: true }).filter((name) => name.endsWith('.v'));

function timed(name, content = readFileSync(CASES + name)) {
  const coqc = compile(prover, { path: name }, content);
  expect(coqc.ranges).not.toEqual([]);
  return { content, coqc };
}

describe('the splitter finds the sentences that coqc -time prints', () => {
  test.each(cases.filter((name) => !(name in CUT_SHORT)))('in %s', (name) => {
    const { content, coqc } = timed(name);
    expect(splitDifferences(content, coqc)).toEqual([]);
  });

  test.each([
    ['a byte-order mark and CRLF', '\ufeffGoal True /\\ True.\r\nsplit.\r\n- exact I.\r\n- exact I.\r\nQed.'],
    ['characters of several bytes', lines('(* é 𝔸 *) Definition α := 1.', 'Check α. (* "*)" *) Check\tα.')],
    ['projections', lines('Record r := { f : nat }.', 'Definition g (x : r) := x.(f).', 'Check Nat.add.')],
  ])('with %s', (_what, text) => {
    const { content, coqc } = timed('Doc.v', Buffer.from(text));
    expect(coqc.ok, coqc.error).toBe(true);
    expect(splitDifferences(content, coqc)).toEqual([]);
  });
});

describe.each(Object.entries(CUT_SHORT))('where a notation holds a period, as in %s', (name, pieces) => {
  test('the splitter agrees with coqc only once it has the cues', () => {
    const { content, coqc } = timed(name);
    const cuts = splitDifferences(content, coqc).filter(({ seer }) => seer === 'splitter');
    expect(cuts.map(({ text }) => text)).toEqual(expect.arrayContaining(pieces));
    expect(splitDifferences(content, coqc, new Set(pieces))).toEqual([]);
  });

  test("the server gets them from the prover, and shows the lemma's whole statement", async () => {
    const { content, coqc } = timed(name);
    const statement = coqc.ranges
      .map(({ start, end }) => content.subarray(start, end).toString())
      .find((text) => text.startsWith('Lemma'));
    const doc = await document(content);
    const result = await doc.call('focus_proof', { name: statement.split(' ')[1] });
    expect(result).toMatchObject({ status: 'ok', closed: true, statement });
  });
});
