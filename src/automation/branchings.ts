// Mends a pattern such as `induction e as [n | a b]` whose type has gained or lost a constructor.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { type Aside, goalsWithoutScript } from '../script/missing-cases.js';
import type { Sentence } from '../syntax/sentence.js';
import { rebranched } from '../syntax/variants.js';

const TIMEOUT_MS = 1000;

/** Those that run without a warning come first, since a name in the wrong branch is often left unused. */
export async function rebranchings(runner: Runner, state: State, text: string): Promise<string[]> {
  const ranked: [string[], string[], string[]] = [[], [], []];
  for (const variant of new Set(rebranched(text))) {
    const { failure, states } = await runner.attempt(state, variant, TIMEOUT_MS);
    const warns = states.some(({ messages }) => messages.some(({ level }) => level === 'warning'));
    ranked[failure ? 2 : warns ? 1 : 0].push(variant);
  }
  return ranked.flat();
}

/** The first variant of a sentence after which the `rest` of its case proves all goals but some, and those goals. */
export async function withNewBranch(
  runner: Runner,
  state: State,
  variants: readonly string[],
  rest: readonly Sentence[],
): Promise<{ variant: string; state: State; aside: Aside } | undefined> {
  for (const variant of rest[0] ? variants : []) {
    const run = await runner.attempt(state, variant, TIMEOUT_MS);
    const aside = run.failure ? undefined : await goalsWithoutScript(runner, run.state, rest);
    if (aside) return { variant, state: run.state, aside };
  }
  return undefined;
}
