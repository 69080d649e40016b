// Learns the examples of imported sources in the background, by compiling a copy that shows the goal before each tactic.

import { basename } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { BackgroundBuilds } from '../build/background.js';
import type { Compiler } from '../build/compiler.js';
import type { Unit } from '../build/unit.js';
import type { Content } from '../files/disk.js';
import type { WorkingFolder } from '../messages/environment.js';
import type { Goal } from '../messages/findings.js';
import { digestOfProof, exampleOf, Examples, isTactic } from '../retrieval/examples.js';
import type { Store } from '../store/store.js';
import { Document, isFinished } from '../syntax/document.js';
import type { Splice } from '../syntax/source.js';

/** `Locate` prints a name that it does not know, in any proof mode. */
const MARK = 'rocq_quarry_at_';
const SHOWN = new RegExp(`${MARK}(\\d+)\\n([^]*?)(?=\\n.*${MARK}|$)`, 'g');

export class Learner {
  /** Each source is tried once with each content, even if it teaches nothing. */
  readonly #begun = new LRUCache<string, true>({ max: 10_000 });
  readonly #waiting = new Set<string>();
  #queue = Promise.resolve();

  constructor(
    private readonly compiler: Compiler,
    private readonly store: Store | undefined,
    private readonly builds: BackgroundBuilds,
  ) {}

  /** What is known of a source, and the digest of the content that it was all learnt from. */
  async recall(version: string, file: string): Promise<{ source?: string; text: string }> {
    const entry = await this.store?.get('examples', `${version} ${file}`);
    return { source: entry?.source, text: entry?.files?.lines?.toString() ?? '' };
  }

  async keep(version: string, file: string, text: string, source?: string): Promise<void> {
    await this.store?.put('examples', `${version} ${file}`, { source, files: { lines: Buffer.from(text) } });
  }

  /** Sources are learnt one at a time, in the order of asking. Says whether this one is still to come. */
  follow(unit: Unit, content: Content, mirrored: WorkingFolder): boolean {
    const key = `${unit.toolchain.version} ${unit.file} ${content.digest}`;
    if (this.store && !this.#begun.has(key)) {
      this.#begun.set(key, true);
      this.#waiting.add(key);
      this.#queue = this.#queue
        .then(() => this.#learn(unit, content, mirrored))
        // Nobody is waiting, and the next search asks again.
        .catch(() => void this.#begun.delete(key))
        .finally(() => this.#waiting.delete(key));
    }
    return this.#waiting.has(key);
  }

  /** The background builds must have been closed, since their signal stops this too. */
  close(): Promise<void> {
    return this.#queue;
  }

  async #learn(unit: Unit, { bytes, digest }: Content, mirrored: WorkingFolder): Promise<void> {
    const { compiler, builds } = this;
    // What it imports may not be compiled yet.
    await builds.whenIdle();
    builds.signal.throwIfAborted();
    const document = new Document(bytes, unit.file);
    const proofs = document.proofs.filter((proof) => isFinished(proof) && !proof.nestedAfter && !proof.nested[0]);
    const tactics = proofs.flatMap(({ body }) => body.filter(isTactic));
    if (!tactics[0]) return;
    const before = (start: number, text: string): Splice => ({ start, end: start, text });
    const showing = (await yieldToEventLoop(document)).source.splice([
      before(document.source.start, 'Set Printing Width 100000. '),
      ...tactics.map(({ start }) => before(start, `Locate ${MARK}${start}. Show. `)),
    ]);
    const how = { background: true, mirrored };
    const { stdout } = await compiler.jobs.schedule({ root: unit.root.folder, background: true }, builds.signal, () =>
      compiler.compileHere(unit, showing, how, builds.signal),
    );
    const shown = new Map([...stdout.matchAll(SHOWN)].map(([, start, text = '']) => [Number(start), text]));
    const examples = new Examples();
    for (const proof of proofs) {
      const own = await yieldToEventLoop(proof.body.filter(isTactic));
      if (own.every(({ start }) => shown.has(start)))
        examples.set(
          digestOfProof(proof),
          own.map((each) => exampleOf(each, firstGoalIn(shown.get(each.start) ?? ''))),
        );
    }
    if (shown.size > 0) await this.keep(unit.toolchain.version, unit.file, examples.textFor(document), digest);
  }
}

/** An installed source is compiled under a name of our own, with none of the project's flags. */
export function asInstalled(file: string, importer: Unit): Unit {
  const flags = { loadPath: [], includes: [], options: [] };
  return { ...importer, file, module: ['Learnt', basename(file, '.v')], flags };
}

function firstGoalIn(shown: string): Goal | undefined {
  const [, hyps = '', conclusion] = /\n([^]*?) {2}={8,}\n([^]*?)(?:\n\n|$)/.exec(shown) ?? [];
  const flat = (text: string): string => text.replace(/\s+/g, ' ').trim();
  return conclusion
    ? {
        hyps: hyps
          .split(/\n(?= {2}\S+(?:, \S+)*\s:)/)
          .map(flat)
          .filter(Boolean),
        conclusion: flat(conclusion),
      }
    : undefined;
}
