import { expect, test } from 'vitest';
import { CrashBudget } from '../../src/supervisor/crash-budget';

function afterCrashes(count: number, gapMs = 0) {
  const clock = { now: 0 };
  const budget = new CrashBudget(() => clock.now);
  for (let crash = 1; crash <= count; crash++) {
    clock.now += gapMs;
    budget.record(`crash ${crash}`);
  }
  return { clock, budget };
}

test('the pause before a restart doubles with each crash', () => {
  const decisions = [0, 1, 2, 3, 4, 5].map((count) => afterCrashes(count).budget.decide());
  expect(decisions).toEqual([0, 25, 50, 100, 200, 400].map((waitMs) => ({ go: true, waitMs })));
});

test('time that has passed counts towards the pause', () => {
  const { clock, budget } = afterCrashes(5);
  clock.now += 150;
  expect(budget.decide()).toEqual({ go: true, waitMs: 250 });
});

test('six crashes in a minute refuse calls, with the last cause, until the cool-down has passed', () => {
  const { clock, budget } = afterCrashes(6, 10_000);
  clock.now += 29_000;
  expect(budget.decide()).toEqual({ go: false, retryInMs: 1000, cause: 'crash 6' });
  clock.now += 1000;
  expect(budget.decide()).toEqual({ go: true, waitMs: 0 });
  budget.record('one more');
  expect(budget.decide()).toEqual({ go: true, waitMs: 25 });
});

test('rare crashes never use up the budget', () => {
  expect(afterCrashes(100, 12_000).budget.decide().go).toBe(true);
});

test('clearing gives the whole budget back', () => {
  const { budget } = afterCrashes(6);
  budget.clear();
  expect(budget.decide()).toEqual({ go: true, waitMs: 0 });
});
