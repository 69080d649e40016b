import { expect, test } from 'vitest';
import { endurance } from '../../benchmarks/soak/endurance.mjs';
import { prover } from '../support/project';

const SHORT = { seed: 1, calls: 400, callers: 4, roots: 6, faults: 12, burst: 40, budget: 1024, minutes: 3 };

test('a short soak under faults loses no call, verdict, edit or process', async ({ skip }) => {
  skip(process.platform !== 'linux', 'the soak reads /proc');
  const findings = await endurance(prover, SHORT, () => undefined);
  expect(findings.filter(({ holds }) => holds === false)).toEqual([]);
  expect(findings).toContainEqual({ holds: true, text: expect.stringMatching(/^12 faults/) });
});
