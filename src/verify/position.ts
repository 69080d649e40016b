// The places where a question can be put to Rocq.

import type { Block, Item } from '../syntax/document.js';
import type { VerificationJob } from './job.js';

/** A new file that requires the compiled one and imports nothing from it, so that its notations do not apply. */
export interface Outside {
  kind: 'outside';
  preamble: readonly string[];
}

/** A point in a copy of the file. Only there do a functor's body, a sealed module's and a section's have names. */
export interface Inside {
  kind: 'inside';
  offset: number;
  /** The sections and modules that are open there. */
  blocks: readonly Block[];
}

export type Position = Outside | Inside;

export const OUTSIDE: Outside = { kind: 'outside', preamble: [] };

export function endOfFile({ document }: VerificationJob): Inside {
  return { kind: 'inside', offset: document.source.bytes.length, blocks: [] };
}

/** Just before the `End` of the innermost of the blocks. */
export function endOfBlock(job: VerificationJob, blocks: readonly Block[]): Inside {
  const closer = blocks.at(-1)?.closer;
  return closer ? { kind: 'inside', offset: closer.start, blocks } : endOfFile(job);
}

export function modulesOf({ blocks }: Item): Block[] {
  return blocks.filter(({ kind }) => kind === 'Module');
}

export function pathOf({ library }: VerificationJob, blocks: readonly Block[]): string {
  return [library, ...blocks.map(({ name }) => name)].join('.');
}
