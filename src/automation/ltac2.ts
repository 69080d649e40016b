// Ltac tactics in a file whose proofs are written in Ltac2.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { fragment } from '../syntax/script.js';

export async function speaksLtac2(runner: Runner, state: State): Promise<boolean> {
  return (await runner.printed(state, 'Test Default Proof Mode.')).includes('Ltac2');
}

export function throughLtac1(tactic: string): string {
  return `ltac1:(${fragment(tactic)}).`;
}
