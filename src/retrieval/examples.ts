// Pairs of goal and tactic from finished proofs, and the text in which the store keeps those of one source.

import { createHash } from 'node:crypto';
import type { Goal } from '../messages/findings.js';
import { type Document, endOf, type Proof } from '../syntax/document.js';
import type { Sentence } from '../syntax/sentence.js';

export interface Example {
  tactic: string;
  /** Missing if the proof has only been read, and not run. */
  goal?: Goal;
}

const MOST_HYPOTHESES = 16;
const [LONGEST_HYPOTHESIS, LONGEST_CONCLUSION] = [200, 500];

/** A line for each proof: its digest, a space, and its examples in JSON. A line is parsed only if it is wanted. */
export class Examples {
  readonly #lines = new Map<string, string>();

  constructor(text = '') {
    for (const line of text.split('\n')) if (line) this.#lines.set(line.slice(0, line.indexOf(' ')), line);
  }

  has(digest = ''): boolean {
    return this.#lines.has(digest);
  }

  of(digest = ''): Example[] | undefined {
    const line = this.#lines.get(digest);
    return line ? (JSON.parse(line.slice(digest.length)) as Example[]) : undefined;
  }

  set(digest: string, examples: readonly Example[]): void {
    this.#lines.set(digest, `${digest} ${JSON.stringify(examples)}`);
  }

  /** Those of the proofs that the source still has. */
  textFor({ proofs }: Document): string {
    return proofs.flatMap((proof) => this.#lines.get(digestOfProof(proof)) ?? []).join('\n');
  }
}

export function digestOfProof(proof: Proof): string {
  const { source, start } = proof.statement;
  return createHash('sha256')
    .update(source.bytes.slice(start, endOf(proof)))
    .digest('hex')
    .slice(0, 16);
}

export function isTactic({ structure, head }: Sentence): boolean {
  return !structure && !head.keyword && !head.controls[0];
}

export function exampleOf({ code }: Sentence, goal: Goal | undefined): Example {
  return {
    tactic: code,
    goal: goal && {
      hyps: goal.hyps.slice(-MOST_HYPOTHESES).map((each) => each.slice(0, LONGEST_HYPOTHESIS)),
      conclusion: goal.conclusion.slice(0, LONGEST_CONCLUSION),
    },
  };
}
