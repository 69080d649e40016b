// Cutting and paging a result to the length of a reply.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reply } from '../../src/tools/reply';

const ok = (fields) => ({ status: 'ok', summary: 'Done.', ...fields });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const admit = (index, goal = {}) => ({
  hash: 'abcdef01',
  index,
  line: 1,
  addressable: true,
  hyps: [],
  conclusion: 'True',
  ...goal,
});

function fitting(whole, offset) {
  const { result, text } = reply(whole, offset);
  expect(Math.max(text.length, JSON.stringify(result).length)).toBeLessThanOrEqual(16_000);
  return { result, text };
}

test('a result that fits is left as it is', () => {
  const whole = ok({ script: 'x'.repeat(5000), admits: [admit(1)] });
  expect(fitting(whole, 0).result).toEqual(whole);
});

test('pages of any result fit in both forms, and together hold each entry once', () => {
  // These characters grow in JSON, in indented text, or not at all.
  const text = fc
    .tuple(fc.constantFrom('x', '"', '\n', '\u0001', '𝔸'), fc.constantFrom(1, 1, 30, 900, 20_000))
    .map(([unit, count]) => unit.repeat(count));
  const goal = fc.record({ conclusion: text, hyps: fc.array(text, { maxLength: 4 }) });
  const property = fc.property(fc.array(goal, { maxLength: 8 }), text, (goals, script) => {
    const whole = ok({ script, admits: goals.map((each, index) => admit(index, each)), built: times(30, String) });
    const [admits, built] = [[], []];
    for (let offset = 0; offset !== undefined;) {
      const { result, text } = fitting(whole, offset);
      expect(text.isWellFormed()).toBe(true);
      admits.push(...result.admits.map(({ hash, index }) => hash + index));
      built.push(...result.built);
      offset = result.next_offset;
    }
    expect([admits, built]).toEqual([whole.admits.map(({ hash, index }) => hash + index), whole.built]);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a cut never splits a character', () => {
  for (const lead of ['', 'x'])
    expect(fitting(ok({ output: lead + '𝔸'.repeat(20_000) })).text.isWellFormed()).toBe(true);
});

test('too many hypotheses keep the latest, and say how many went', () => {
  const [{ hyps }] = fitting(ok({ goals: [{ hyps: times(5000, (n) => `H${n} : True`), conclusion: 'True' }] })).result
    .goals;
  expect([hyps[0], hyps.at(-1)]).toEqual([`… (${5001 - hyps.length} left out)`, 'H4999 : True']);
});

test('a list inside an entry keeps its first members, and the rest are counted', () => {
  const { result, text } = fitting(ok({ proofs: [{ name: 't', line: 1, admits: times(1000, admit) }] }), 0);
  const [{ admits }] = result.proofs;
  expect(admits[0].index).toBe(0);
  expect(text).toContain(`${1000 - admits.length} more admits inside entries`);
});

test('a tool that takes no offset is not told to pass one', () => {
  const { result, text } = fitting(ok({ admits: times(1000, admit) }), undefined);
  expect(result.omitted).toEqual({ admits: 1000 - result.admits.length });
  expect(result.next_offset).toBeUndefined();
  expect(text).toContain('focus_proof');
});
