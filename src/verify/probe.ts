// Puts questions to coqc. Those that are asked in one turn of the event loop share a run.

import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readDiagnostics } from '../build-systems/compiler-output.js';
import type { Compiled } from '../build/compiler.js';
import type { Unit } from '../build/unit.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import { toBuffer } from '../syntax/source.js';
import { type VerificationJob, keepLibrary } from './library.js';
import type { Outside, Position } from './position.js';

/** One for each question; undefined if Rocq refused any of them. */
export type Answers = string[] | undefined;

/** A sentence that is run at the top level of a copy, since only there are errors and references recorded. */
interface Insertion {
  position: Position;
  text: string;
}

interface Query {
  position: Position;
  setUp: readonly string[];
  questions: readonly string[];
  resolve: (answers: Answers) => void;
  reject: (error: unknown) => void;
}

export interface Run {
  errors: Diagnostic[];
  glob: string;
}

const SETTINGS = 'Set Warnings "-all". Set Printing Depth 100000. Set Printing Width 100000. Unset Printing Universes.';

export class Probe {
  /** Known once a first question has been answered. */
  build?: { library: Unit } | { errors: Diagnostic[] };
  /** Begins every name that we define, so that the file cannot have a declaration or an answer pose as ours. */
  readonly prefix = `quarry${randomBytes(6).toString('hex')}`;
  #waiting: Query[] = [];
  #files = 0;

  constructor(readonly job: VerificationJob) {}

  /** A query leaves no trace in Rocq's state, and its failure does not disturb the others. */
  ask(position: Position, questions: readonly string[], setUp: readonly string[] = []): Promise<Answers> {
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ position, setUp, questions, resolve, reject }) > 1) return;
      setImmediate(() => {
        const queries = this.#waiting.splice(0);
        this.#answer(queries).catch((error: unknown) => queries.forEach((query) => query.reject(error)));
      });
    });
  }

  /** Runs sentences for their error, and for what the `.glob` file says that they refer to. */
  run(position: Position, text: string): Promise<Run> {
    return position.kind === 'outside' ? this.#runOutside(position, [text]) : this.#runInside([{ position, text }]);
  }

  async #answer(queries: Query[]): Promise<void> {
    const scripts: (Insertion & { outputs: string[] })[] = [];
    for (const query of queries) scripts.push(await this.#write(query));
    const inside = scripts.filter(({ position }) => position.kind === 'inside');
    if (!this.build || inside.length > 0) await this.#runInside(inside);
    for (const position of new Set(queries.map((query) => query.position))) {
      const texts = scripts.flatMap((script) => (script.position === position ? [script.text] : []));
      if (position.kind === 'outside') await this.#runOutside(position, texts);
    }
    const answers: Answers[] = [];
    for (const { outputs } of scripts) {
      const texts: string[] = [];
      for (const output of outputs) texts.push(await readIfWritten(`${output}.out`));
      answers.push(texts.pop() ? texts : undefined);
    }
    queries.forEach(({ resolve }, index) => resolve(answers[index]));
  }

  /** Each answer goes to a file of its own. A last one shows that all were given; then the script fails on purpose. */
  async #write({ position, setUp, questions }: Query): Promise<Insertion & { outputs: string[] }> {
    const stem = this.#newStem();
    const redirected = [...questions, 'Check Prop.'].map((text, index) => ({ text, output: `${stem}_${index}` }));
    const sentences = redirected.map(({ text, output }) => `Redirect ${quoted(output)} ${text}`);
    await writeFile(`${stem}.v`, [SETTINGS, ...setUp, ...sentences, 'Check (Prop Prop).\n'].join('\n'));
    return { position, text: `Fail Load ${quoted(`${stem}.v`)}.`, outputs: redirected.map(({ output }) => output) };
  }

  /** The first copy is whole, and is the one that is verified. Later ones stop after their last insertion. */
  #runInside(insertions: readonly Insertion[]): Promise<Run> {
    const { compiler, unit, document, workingFolder, signal } = this.job;
    const { source, sentences } = document;
    // An insertion must not complete a sentence that the file leaves unfinished.
    const splices = (sentences.at(-1)?.lacks ? [] : insertions).flatMap(({ position, text }) =>
      position.kind === 'inside' ? [{ start: position.offset, end: position.offset, text: ` ${text} ` }] : [],
    );
    const last = splices.reduce((most, { start }) => Math.max(most, start), 0);
    if (this.build) splices.push({ start: last, end: source.bytes.length, text: '' });
    const use = async (compiled: Compiled): Promise<Run> => {
      const errors = compiled.diagnostics.filter(isError);
      this.build ??= compiled.accepted ? { library: await keepLibrary(this.job, compiled) } : { errors };
      return { errors, glob: await readIfWritten(join(compiled.folder, `${unit.module.at(-1)}.glob`)) };
    };
    return compiler.compile(unit, toBuffer(source.splice(splices)), { mirrored: workingFolder }, signal, use);
  }

  async #runOutside({ preamble }: Outside, texts: readonly string[]): Promise<Run> {
    if (!this.build || 'errors' in this.build) return { errors: this.build?.errors ?? [], glob: '' };
    const { compiler, scratch, signal, library: name } = this.job;
    const { library } = this.build;
    const stem = this.#newStem();
    await writeFile(
      `${stem}.v`,
      ['Set Warnings "-all".', `Require ${name}.`, SETTINGS, ...preamble, ...texts].join('\n'),
    );
    const { output } = await compiler.jobs.onCore(library.root.folder, signal, () =>
      compiler.run(library, [`${stem}.v`], scratch, signal),
    );
    return { errors: readDiagnostics(output, library.file).filter(isError), glob: await readIfWritten(`${stem}.glob`) };
  }

  #newStem(): string {
    return join(this.job.scratch, `${this.prefix}_${this.#files++}`);
  }
}

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

function readIfWritten(path: string): Promise<string> {
  return readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
}
