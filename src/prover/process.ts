// A prover's process, and the clocks that keep a request from running for ever.

import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Command, WorkingFolder } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { Child, type ChildListener, lastLines } from '../process/child.js';
import { isSuspended } from '../process/inspect.js';
import { mirror } from '../process/working-folder.js';
import { isKind } from '../syntax/errors.js';
import type { Span } from '../syntax/source.js';
import { type Failure, type Limits, type LossReason, type Message, ProverLost, trimLines } from './prover.js';

export interface Host {
  scratch: string;
  registry: ChildListener;
}

export type Answer<T> = { value: T; messages: Message[] } | { error: string; interrupted: boolean; place?: Span };

/** How long Rocq's own timeout is given before the interrupt, and the interrupt before the kill. */
const INTERRUPT_AFTER_MS = 300;
const KILL_AFTER_MS = 1500;
const SUSPENSION_CHECK_MS = 1000;

/** Left alone, rocq-lsp collects garbage far too often, and coqidetop takes 256 MB for its minor heap. */
const COLLECTOR = { OCAMLRUNPARAM: process.env.OCAMLRUNPARAM ?? 's=4M,o=200' };

export class ProverProcess {
  /** Holds its working folder, where files write what they extract and `lia` leaves its cache. */
  readonly folder: string;
  readonly child: Child;
  readonly #gone: Promise<void>;
  #reason?: LossReason;
  #loss?: ProverLost;
  #onLoss?: (loss: ProverLost) => void;

  constructor(
    command: Command,
    workingFolder: WorkingFolder,
    host: Host,
    private readonly interrupt: () => void,
  ) {
    this.folder = mkdtempSync(join(host.scratch, 'prover-'));
    this.child = new Child(
      { ...command, env: { ...COLLECTOR, ...command.env } },
      mirror(workingFolder, this.folder),
      host.registry,
    );
    this.#gone = this.child.exit.then(async ({ cause }) => {
      const stderr = lastLines(this.child.stderr);
      const message = `${basename(command.argv[0] ?? '')} ${cause}${stderr ? `:\n${stderr}` : ''}`;
      this.#loss = new ProverLost(this.#reason ?? 'crash', message);
      this.#onLoss?.(this.#loss);
      await rm(this.folder, { recursive: true, force: true });
    });
  }

  get alive(): boolean {
    return this.#reason === undefined && this.child.running;
  }

  stop(reason: LossReason): Promise<void> {
    this.#reason ??= reason;
    this.child.kill();
    return this.#gone;
  }

  /** Sends one request. An overrun comes back as a failure, or as `ProverLost` if only killing would stop it. */
  async ask<T>(send: () => Promise<Answer<T>>, limits: Limits): Promise<{ value: T; messages: Message[] } | Failure> {
    for (let attempt = 0; ; attempt++) {
      limits.signal.throwIfAborted();
      const { answer, overran } = await this.#clocked(send, limits);
      if ('value' in answer) return answer;
      limits.signal.throwIfAborted();
      if (isKind(answer.error, 'grammarLost')) throw new ProverLost('spoilt', answer.error);
      // An interrupt that came too late for the request before hits this one.
      if (answer.interrupted && !overran && attempt < 3) continue;
      const timedOut = answer.interrupted || /\btimeout!/i.test(answer.error);
      const ours = answer.interrupted || answer.error.trim() === 'Timeout!';
      return ours ? timeout(limits.timeoutMs) : { message: tidy(answer.error), timedOut, place: answer.place };
    }
  }

  #clocked<T>(
    send: () => Promise<Answer<T>>,
    { timeoutMs, signal }: Limits,
  ): Promise<{ answer: Answer<T>; overran: boolean }> {
    if (this.#loss) return Promise.reject(this.#loss);
    const timers: NodeJS.Timeout[] = [];
    let overran = false;
    const halt = (reason: LossReason, killAfterMs: number): void => {
      this.interrupt();
      timers.push(setTimeout(() => void this.stop(reason), killAfterMs));
    };
    const cancel = (): void => halt('stopped', KILL_AFTER_MS);
    const untilOwnTimeout = wholeSeconds(timeoutMs) * 1000 - timeoutMs;
    const overrun = (): void => {
      overran = true;
      halt('timeout', untilOwnTimeout + KILL_AFTER_MS);
    };
    timers.push(
      setTimeout(overrun, timeoutMs + (untilOwnTimeout === 0 ? INTERRUPT_AFTER_MS : 0)),
      setInterval(() => this.child.pid && isSuspended(this.child.pid) && void this.stop('crash'), SUSPENSION_CHECK_MS),
    );
    signal.addEventListener('abort', cancel);
    return new Promise<{ answer: Answer<T>; overran: boolean }>((resolve, reject) => {
      this.#onLoss = reject;
      // A request that cannot be sent or understood leaves the process of no use.
      send().then(
        (answer) => resolve({ answer, overran }),
        (error: Error) => {
          const isOfDisk = Fault.from(error).code === 'disk_full';
          if (isOfDisk) reject(error);
          // An interrupt can cut an answer short.
          void this.stop(isOfDisk ? 'stopped' : overran ? 'timeout' : 'crash');
        },
      );
    }).finally(() => {
      timers.forEach(clearTimeout);
      signal.removeEventListener('abort', cancel);
    });
  }
}

export function timeout(timeoutMs: number): Failure {
  return { message: `Timeout: the sentence did not finish within ${timeoutMs} ms.`, timedOut: true };
}

function wholeSeconds(ms: number): number {
  return Math.ceil(ms / 1000);
}

/** Only Rocq's own timeout stops `vm_compute` on every prover. Bullets and braces take none, and need none. */
export function timed(sentence: string, timeoutMs: number): string {
  return sentence.endsWith('.') ? `Timeout ${wholeSeconds(timeoutMs)} ${sentence}` : sentence;
}

/** Evens out the provers' layouts, and hides the prefix that `timed` added. */
export function tidy(message: string): string {
  return trimLines(
    message.replace(/\[\w*control\w*\] expected after \[natural\] \(in \[\w+\]\)/, 'illegal begin of vernac'),
  );
}

/** For the requests that cannot fail on a working prover. */
export function expected<T>(answer: { value: T } | Failure, what: string): T {
  if ('value' in answer) return answer.value;
  throw new ProverLost('crash', `The prover could not ${what}: ${answer.message}`);
}
