import { expect, test } from 'vitest';
import { crowd } from '../../benchmarks/soak/crowd.mjs';
import { endurance } from '../../benchmarks/soak/endurance.mjs';
import { reshaping } from '../../benchmarks/soak/reshaping.mjs';
import { lacks } from '../support/builds';
import { prover } from '../support/project';

const SHORT = { seed: 1, calls: 400, callers: 4, roots: 6, faults: 12, burst: 40, budget: 1024, minutes: 3 };

test('a short soak under faults loses no call, verdict, edit or process', async ({ skip }) => {
  skip(process.platform !== 'linux', 'the soak reads /proc');
  const findings = await endurance(prover, SHORT, () => undefined);
  expect(findings.filter(({ holds }) => holds === false)).toEqual([]);
  expect(findings).toContainEqual({ holds: true, text: expect.stringMatching(/^12 faults/) });
});

test('eight servers beside git, make and kills lose no edit and give no wrong verdict', async ({ skip }) => {
  skip(lacks('git') || lacks('make'), 'git or make is not installed');
  const findings = await crowd(prover, { seed: 1, steps: 120, minutes: 3 }, () => undefined);
  expect(findings.filter(({ holds }) => !holds)).toEqual([]);
  expect(findings).toContainEqual({ holds: true, text: expect.stringMatching(/^0 of \d\d+ edits lost/) });
});

test('four servers that rename, move, repair and rewrite at once leave a tree that builds', async ({ skip }) => {
  skip(lacks('git'), 'git is not installed');
  const findings = await reshaping(prover, { seed: 1, reshapings: 40, minutes: 3 }, () => undefined);
  // So short a run need not get to every tool.
  expect(findings.filter(({ holds, text }) => !holds && !text.startsWith('written'))).toEqual([]);
  expect(findings).toContainEqual({
    holds: true,
    text: expect.stringMatching(/^0 files refused by coqc in \d\d+ states/),
  });
});
