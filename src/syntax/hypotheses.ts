// Reads a hypothesis as Rocq prints it.

import { identifiers } from './sentence.js';

export interface Hypothesis {
  name: string;
  /** What follows the name: `: type`, or `:= body : type`. */
  rest: string;
}

/** One line may declare several. */
export function readHypothesis(text: string): Hypothesis[] {
  const colon = text.indexOf(':');
  return identifiers(text.slice(0, colon)).map((name) => ({ name, rest: text.slice(colon).replace(/\s+/g, ' ') }));
}
