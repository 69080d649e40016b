import { expect, test } from 'vitest';
import { runCases } from '../../benchmarks/random/cases.mjs';
import { lacks } from '../support/builds';
import { prover } from '../support/project';

test.for([1, 2, 4])('random edits and calls in repository %i agree with coqc', async (seed, { skip }) => {
  skip(lacks('dune') || lacks('make'), 'dune or make is not installed');
  const verdicts = [];
  await runCases(prover, seed, 10, ({ wrong }) => verdicts.push(wrong ?? 'agrees'));
  expect(verdicts).toEqual(Array(10).fill('agrees'));
});
