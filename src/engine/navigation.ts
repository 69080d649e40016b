// `Undo`, `Restart` and `Reset` as moves in the state tree, since the provers disagree with the compiler about them,
// and the way back to a proof's statement.

import type { Failure } from '../prover/prover.js';
import { declaredNames, opensProof } from '../syntax/declarations.js';
import { NAVIGATION } from '../syntax/keywords.js';
import { splitText } from '../syntax/lexer.js';
import type { Sentence } from '../syntax/sentence.js';
import type { State } from './state-tree.js';

export function isNavigation({ head }: Sentence): boolean {
  return NAVIGATION.has(head.keyword);
}

export function navigate(from: State, sentence: Sentence): State | Failure {
  const { keyword, rest } = sentence.head;
  if (sentence.undone) return from;
  const argument = rest.replace(/ ?\.$/, '');
  let target: State | undefined;
  if (keyword === 'Restart') target = ancestor(from, opensProof);
  if (keyword === 'Reset') target = ancestor(from, (past) => declaredNames(past).includes(argument))?.parent;
  if (keyword === 'Undo' && /^\d*$/.test(argument)) {
    let steps = Number(argument || 1);
    target = ancestor(from, () => steps-- === 0);
  }
  const message = keyword.startsWith('Back')
    ? 'Navigation commands forbidden in files.'
    : `Cannot go back with "${sentence.code}"`;
  return target ?? { message, timedOut: false };
}

function ancestor(from: State, test: (sentence: Sentence) => boolean): State | undefined {
  for (let state: State | undefined = from; state; state = state.parent) {
    if (splitText(state.code).some((sentence) => test(sentence))) return state;
  }
  return undefined;
}

/** The states of the open proof that lead to this one, from that after its statement. */
export function stepsOfProof(state: State): State[] {
  const steps: State[] = [];
  for (let past: State | undefined = state; past?.parent; past = past.parent) {
    steps.push(past);
    const [command] = /^[A-Z#]/.test(past.code) ? splitText(past.code) : [];
    if (command?.isTerminator) break;
    if (command && opensProof(command)) return steps.reverse();
  }
  return [];
}
