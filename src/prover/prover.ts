// What the rest of the product knows of a prover: states, sentences and goals.

import type { Flags } from '../messages/environment.js';
import type { Goal } from '../messages/findings.js';
import type { Span } from '../syntax/source.js';

/** A state inside one prover process. */
export interface Handle {
  readonly prover: Prover;
  readonly id: number;
  /** False once the prover has had to forget the state. */
  kept: boolean;
}

export interface Message {
  level: 'error' | 'warning' | 'output';
  text: string;
  /** The bytes of its sentence that it is about, where the prover says. */
  place?: Span;
}

export interface Failure {
  message: string;
  /** The sentence was stopped by a clock, so it might succeed another time. */
  timedOut: boolean;
  place?: Span;
}

export interface Step {
  messages: Message[];
  /** Always there for the last step of a run. */
  handle?: Handle;
}

export interface Run {
  /** One for each sentence that succeeded. */
  steps: Step[];
  failure?: Failure;
}

export interface OpenGoal extends Goal {
  /** The same in every state that holds this goal. */
  id: number;
  /** As a reader is to see it, if that is not on one line each or not as Rocq usually prints it. */
  shown?: Goal;
}

export interface Goals {
  focused: OpenGoal[];
  /** By level of focus, innermost first. */
  background: OpenGoal[][];
  shelved: OpenGoal[];
  givenUp: OpenGoal[];
}

export interface Limits {
  /** For each sentence. */
  timeoutMs: number;
  signal: AbortSignal;
  /** Told the index of the sentence that starts to run. */
  running?: (index: number) => void;
}

/** One request at a time. Every method throws `ProverLost` if the process ends under it. */
export interface Prover {
  readonly pid: number | undefined;
  readonly alive: boolean;
  /** The state in which a file of that logical name begins. */
  initial(module: readonly string[], limits: Limits): Promise<Handle>;
  /** Runs sentences until one fails. */
  run(from: Handle, sentences: readonly string[], limits: Limits): Promise<Run>;
  /** Runs one sentence for its messages alone, and keeps every state. */
  query(at: Handle, sentence: string, limits: Limits): Promise<Message[] | Failure>;
  /** Undefined outside a proof. With `focusedOnly` the other lists may be left empty. */
  goals(at: Handle, focusedOnly: boolean, limits: Limits): Promise<Goals | undefined>;
  /** For a prover whose messages have no `place`: runs the sentences again, and gives those of the last with theirs. */
  locate?(module: readonly string[], sentences: readonly string[], limits: Limits): Promise<Message[]>;
  stop(reason?: LossReason): Promise<void>;
}

/** `spoilt`: by going back to an earlier state, so a new prover may well succeed. */
export type LossReason = 'crash' | 'timeout' | 'memory' | 'stopped' | 'spoilt';

export class ProverLost extends Error {
  constructor(
    readonly reason: LossReason,
    message: string,
  ) {
    super(message);
  }
}

export function isLive(handle: Handle | undefined): handle is Handle {
  return handle !== undefined && handle.kept && handle.prover.alive;
}

/** Rocq also breaks the lines of every `match` and mutual `fix`, for which no notation asks. */
const BREAK_OF_MATCH = /\n *(?=\| |(?:end|with|for)(?![\w']))/g;

/** Each term goes on one line, so that it reads the same from either prover. */
export function openGoal(id: number, hyps: readonly string[], conclusion: string): OpenGoal {
  const each = (layOut: (text: string) => string): Goal => ({ hyps: hyps.map(layOut), conclusion: layOut(conclusion) });
  const goal = {
    id,
    ...each((text) =>
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean)
        .join(' '),
    ),
  };
  if (![conclusion, ...hyps].some((text) => text.includes('\n'))) return goal;
  return { ...goal, shown: each((text) => trimLines(text).replace(BREAK_OF_MATCH, ' ')) };
}

/** A pattern for this would take quadratic time over the indentation of a deep term. */
export function trimLines(text: string): string {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n')
    .trim();
}

export function publicGoal(goal: OpenGoal): Goal {
  return goal.shown ?? { hyps: goal.hyps, conclusion: goal.conclusion };
}

/** Going back past the loading of a plugin raises a warning, which as an error would break the prover for good. */
export function backtrackingOptions({ options }: Flags): string[][] {
  return options.some(([flag, value]) => flag === '-w' && value?.includes('+'))
    ? [['-w', '-summary-out-of-scope']]
    : [];
}
