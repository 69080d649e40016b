// Puts questions to coqc, where the table cannot answer them. Those that are asked in one turn of the event loop share a run.

import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readDiagnostics } from '../build-systems/compiler-output.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import { type Document, endOf, isOpaque, opening } from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import type { Splice } from '../syntax/source.js';
import type { VerificationJob } from './job.js';
import type { Outside, Position } from './position.js';

interface QueryOptions {
  /** Runs first, and may define what the question names. */
  setUp?: string;
  /** For a question at the end of the file: whether the proofs of theorems have no bearing on the answer. */
  skipsProofs?: boolean;
}

interface Query extends QueryOptions {
  position: Position;
  question: string;
  /** The path, without an extension, of its script and its answer. */
  stem: string;
}

interface Run {
  errors: Diagnostic[];
  glob: string;
}

const SETTINGS = 'Set Warnings "-all". Set Printing Depth 100000. Set Printing Width 100000. Unset Printing Universes.';

export class Probe {
  /** Begins every name that we define, so that the file cannot have a declaration or an answer pose as ours. */
  readonly prefix = `quarry${randomBytes(6).toString('hex')}`;
  #next?: { queries: Query[]; answered: Promise<void> };
  #files = 0;

  constructor(
    readonly job: VerificationJob,
    private readonly scratch: string,
  ) {}

  /** Gives nothing if Rocq refuses. A query leaves no trace in Rocq's state, and its failure does not disturb the others. */
  async ask(position: Position, question: string, options: QueryOptions = {}): Promise<string> {
    const stem = this.#newStem();
    this.#next ??= { queries: [], answered: new Promise(setImmediate).then(() => this.#answer()) };
    this.#next.queries.push({ ...options, position, question, stem });
    await this.#next.answered;
    return readIfWritten(`${stem}.out`);
  }

  /** Runs sentences at the top level, since only there are errors and references recorded in the `.glob` file. */
  run(position: Position, text: string): Promise<Run> {
    return position.kind === 'outside'
      ? this.#runOutside(position, [text])
      : this.#runInside([{ offset: position.offset, text }]);
  }

  async #answer(): Promise<void> {
    const queries = this.#next?.queries ?? [];
    this.#next = undefined;
    // Each script writes its answer to a file, and then fails on purpose.
    for (const { stem, setUp = '', question } of queries)
      await writeFile(`${stem}.v`, `${SETTINGS}\n${setUp}\nRedirect ${quoted(stem)} ${question}\nCheck (Prop Prop).\n`);
    const load = ({ stem }: Query): string => `Fail Load ${quoted(`${stem}.v`)}.`;
    const inside = queries.flatMap((query) =>
      query.position.kind === 'inside' ? [{ ...query, offset: query.position.offset, text: load(query) }] : [],
    );
    if (inside.length > 0) await this.#runInside(inside);
    for (const position of new Set(queries.map((query) => query.position)))
      if (position.kind === 'outside')
        await this.#runOutside(position, queries.filter((query) => query.position === position).map(load));
  }

  /** The copy stops after its last insertion. It is of no further use, so it does not go through the builder. */
  async #runInside(insertions: readonly { offset: number; text: string; skipsProofs?: boolean }[]): Promise<Run> {
    const { compiler, prepared, document, signal } = this.job;
    const { unit, view, environment } = prepared;
    const splices = insertions.map(({ offset, text }) => ({ start: offset, end: offset, text: ` ${text} ` }));
    const last = Math.max(...insertions.map(({ offset }) => offset));
    if (insertions.every(({ skipsProofs }) => skipsProofs)) splices.push(...admittingTheorems(document));
    const copy = document.source.splice([...splices, { start: last, end: document.source.bytes.length, text: '' }]);
    const how = { mirrored: environment.workingFolder };
    const { diagnostics, products } = await compiler.compile(view?.unit(unit) ?? unit, copy, how, signal);
    return { errors: diagnostics.filter(isError), glob: products.glob?.toString() ?? '' };
  }

  async #runOutside({ preamble }: Outside, texts: readonly string[]): Promise<Run> {
    const { compiler, tables, prepared, signal, library } = this.job;
    const compiled = await tables.build.library(prepared.unit.file);
    if ('culprit' in compiled) return { errors: compiled.diagnostics, glob: '' };
    const [{ unit }, stem] = [compiled, this.#newStem()];
    const sentences = ['Set Warnings "-all".', `Require ${library}.`, SETTINGS, ...preamble, ...texts];
    await writeFile(`${stem}.v`, sentences.join('\n'));
    const { output } = await compiler.jobs.onCore(unit.root.folder, signal, () =>
      compiler.run(unit, [`${stem}.v`], this.scratch, signal),
    );
    return { errors: readDiagnostics(output, unit.file).filter(isError), glob: await readIfWritten(`${stem}.glob`) };
  }

  #newStem(): string {
    return join(this.scratch, `${this.prefix}_${this.#files++}`);
  }
}

/** Other proofs may declare less when they are admitted. `-vos` would still run the proofs in a section. */
function admittingTheorems({ proofs }: Document): Splice[] {
  return proofs
    .filter(
      (proof) => THEOREMS.has(proof.statement.keyword) && isOpaque(proof) && !proof.nested[0] && !proof.nestedAfter,
    )
    .map((proof) => ({ start: opening(proof).at(-1)?.end ?? 0, end: endOf(proof), text: ' Admitted.' }));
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
