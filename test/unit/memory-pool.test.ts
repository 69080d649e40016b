import { expect, test } from 'vitest';
import { toGiveUp } from '../../src/supervisor/memory-pool';

const using = (busy, ...idle) => ({ busy, idle: idle.map(([since, bytes]) => ({ since, bytes })) });

test.for([
  ['nothing within the budget', using(60, [1, 20]), [using(20)], -Infinity, 0],
  ['the oldest idle root, whoever has it', using(50, [2, 30]), [using(0, [1, 30])], 1, 0],
  ['every idle root before any work', using(90, [2, 10]), [using(20, [1, 10])], 2, 10],
  ['no work while it is within an equal share', using(40), [using(90)], -Infinity, 0],
  ['no more than it has over that share', using(60), [using(90)], -Infinity, 10],
  ['no work for the sake of idle servers', using(95), [using(0, [1, 30]), using(0, [2, 30])], 2, 0],
])('of 100, a server gives up %s', ([, own, others, idleUntil, busy]) => {
  expect(toGiveUp(100, own, others)).toEqual({ idleUntil, busy });
});
