import { expect, test } from 'vitest';
import { smallestFirst } from '../../src/automation/small-values';

/** What happens, in order: each depth that is asked for, and each batch of choices. */
async function events(...types) {
  const all = [];
  function* supply(depths) {
    for (const depth of depths) {
      all.push(`ask ${depth}`);
      yield [...depth];
    }
  }
  for await (const batch of smallestFirst(types.map(supply)))
    all.push(batch.map((choice) => choice.join('')).join(' '));
  return all;
}

test('a depth is asked for only once the choices before it have been tried', async () => {
  expect(await events(['', 'a', 'abc'], ['xy'])).toEqual([
    'ask ',
    'ask a',
    'ask xy',
    'ax',
    'ask abc',
    'ay bx',
    'by cx',
    'cy',
  ]);
});

test('a type without values leaves no choice, and a goal without variables has one', async () => {
  expect(await events([''], ['x'])).toEqual(['ask ']);
  expect(await events()).toEqual(['']);
});
