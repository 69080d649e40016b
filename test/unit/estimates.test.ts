import { expect, test } from 'vitest';
import { withPaths } from '../../src/build/estimates';

test('a job is worth the longest chain that waits for it', () => {
  const jobs = { base: [1], short: [2, 'base'], long: [5, 'base'], top: [1, 'short', 'long'], apart: [3] };
  const estimates = withPaths(new Map(Object.entries(jobs).map(([name, [ms, ...needs]]) => [name, { ms, needs }])));
  expect(Object.fromEntries([...estimates].map(([name, { pathMs, slackMs }]) => [name, [pathMs, slackMs]]))).toEqual({
    base: [7, 0],
    short: [3, 4],
    long: [6, 1],
    top: [1, 6],
    apart: [3, 4],
  });
});
