// Repairs the files of a build as it reaches them, so that each is repaired against its repaired imports.

import PQueue from 'p-queue';
import { admittingBroken, BrokenProofs } from '../../build/broken-proofs.js';
import type { Fallback, OverlayBuild } from '../../build/overlay.js';
import type { Gate } from '../../compare/gate.js';
import { sourcesLoadedBy } from '../../index/theorems.js';
import { CORES } from '../../machine/cores.js';
import type { Repair, Substitution } from '../../messages/changing.js';
import type { Diagnostic, Location } from '../../messages/findings.js';
import type { Outcome } from '../../messages/outcome.js';
import type { Notice, Progress } from '../../messages/remarks.js';
import type { Operations, Slicing } from '../../messages/request.js';
import type { Toolchain } from '../../project/toolchain.js';
import { Document } from '../../syntax/document.js';
import { lackedWithout, shortNamesOf } from '../../syntax/effects.js';
import { identifiers, lastPart } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import { AlsoSupported } from '../port/also-supported.js';
import { Draft, type Edited, totalled } from '../port/draft.js';
import { FormerBuild } from '../port/former-build.js';
import { type Restoration, restored } from '../port/former-defaults.js';
import { LoadedFiles, withLoadsBack } from '../port/loaded-files.js';
import { Porting } from '../port/porting.js';
import type { Known } from '../port/successors.js';
import { WarningRemoval } from '../port/warnings.js';
import { FilePort } from './file-port.js';
import { isIntended } from './intent.js';
import { LeftOut } from './left-out.js';
import { type Refactoring, refusal } from '../planning.js';

/** How a repair is followed and stopped. What has been `tried` outlasts a plan that has to start again. */
export interface Watch {
  tried: Slicing['tried'];
  isStopped: () => boolean;
  hasResults?: boolean;
  /** For a job that is stopped before it has any: what is known to be broken, and what is not known. */
  soFar?: () => Outcome<'repaired'>;
  advance: (progress: Progress & { done: number; total: number }) => void;
}

export type Request = Omit<
  Operations['repair'],
  keyof Slicing | 'missing' | 'sources' | 'withLastResort' | 'withOtherSolver'
>;

export interface PortRequest {
  renames: ReadonlyMap<string, string>;
  moved?: Known['moved'];
  warnings: boolean;
  /** For each of the last few proofs that stay broken. */
  longSearchMs?: number;
  /** The toolchain that the project comes from, and one that it must go on working with. */
  from?: Toolchain;
  also?: Toolchain;
}

export type Left = ReturnType<BrokenProofs['among']>;

const SLICE_MS = 3000;

export class Repairs {
  readonly #texts: Map<string, Bytes>;
  #repaired: Repair[];
  /** With what the search has learnt of names so far. */
  readonly #request: Request;
  readonly #substituted: Substitution[] = [];
  readonly #known: Known;
  readonly #also?: AlsoSupported;
  readonly #loaded = new LoadedFiles();
  readonly #leftOut = new LeftOut();
  /** The deprecation warnings that are left. */
  #deprecations = 0;
  readonly notices: Notice[] = [];
  readonly #left = new BrokenProofs();
  /** By file, the broken proofs that it has not come to. */
  readonly #waiting = new Map<string, Location[]>();
  /** By file, the broken proofs that it has come to, and all that are known. */
  readonly #counts = new Map<string, { done: number; total: number }>();

  /** Files other than the `wanted` ones only have their broken proofs taken on trust. */
  constructor(
    private readonly gate: Gate,
    private readonly wanted: ReadonlySet<string>,
    request: Request,
    private readonly watch: Watch,
    private readonly port: PortRequest,
    restorations: readonly Restoration[] = [],
  ) {
    ({ texts: this.#texts, rewritten: this.#repaired } = restored(gate.build, restorations));
    this.#request = { ...request };
    const gone = new Set(request.renamed.map(([name]) => name));
    this.#known = {
      renames: port.renames,
      moved: port.moved,
      certain: new Map(request.certain),
      gone,
      former: port.from && new FormerBuild(gate, port.from),
      isUsed: (name): boolean => {
        const texts = [...wanted].map((file) => gate.build.bytesOf(file)).filter((text) => text.includes(name));
        return texts.flatMap(identifiers).filter((each) => each === name).length > 1;
      },
    };
    this.#also = port.also && new AlsoSupported(gate, port.also);
  }

  readonly #fallback: Fallback = async (build, unit, own) => {
    const { file } = unit;
    if (!this.wanted.has(file)) return admittingBroken()(build, unit, own);
    const port = (each: Draft): Promise<boolean> =>
      new Porting(each, this.#known, () => Promise.resolve(false), this.watch.isStopped).run(true);
    const before = await this.#loaded.inlinedIn(new Draft(build, unit, own), port);
    const draft = new Draft(build, unit, before);
    const outcome = await this.#repair(draft);
    this.notices.push(...draft.notices.values());
    if (!outcome) return undefined;
    const repaired = draft.bytes;
    await this.#withholdWhatFailsElsewhere(draft, before);
    if (draft.bytes !== before) this.#keep(draft);
    if (draft.bytes === repaired && !outcome.broken?.[0] && !outcome.proofs[0]) return repaired;
    const answer = await build.ask(file, { kind: 'admits' }, draft.bytes);
    if ('culprit' in answer) return undefined;
    this.#left.add(file, answer.outcome);
    return this.#leftOut.without(draft.document, answer.outcome);
  };

  /** A proof gets its old script again. If a command is at fault, the whole file stays as it was. */
  async #withholdWhatFailsElsewhere(draft: Draft, before: Bytes): Promise<void> {
    const [also, { file }] = [this.#also, draft.unit];
    for (const isWhole of [false, true]) {
      const broken = also && draft.bytes !== before ? await also.brokenBy(this.#texts, file, draft.bytes) : [];
      if (!also || !broken[0]) return;
      const names = isWhole || broken.some(({ name }) => !name) ? undefined : broken.map(({ name = '' }) => name);
      draft.restore(names);
      this.#repaired = this.#repaired.filter((each) => each.file !== file || names?.includes(each.proof) === false);
      this.notices.push({ kind: 'withheld', path: file, version: also.version, names: names ?? [] });
    }
  }

  /** First comes what needs no search, which stays even in a proof that is still broken. */
  async #repair(draft: Draft): Promise<Outcome<'repairedFile'> | undefined> {
    const [request, { watch }] = [this.#request, this];
    const { file } = draft.unit;
    const gateFor = (text: Bytes): Gate => this.gate.within(new Map([...this.#texts, [file, text]]));
    const leftOut = await this.#leftOut.above(draft);
    const known = { ...this.#known, missing: new Set(leftOut.flatMap(shortNamesOf)) };
    const port = new FilePort(draft, known, gateFor, () => request.renamed, watch.isStopped);
    let outcome: Outcome<'repairedFile'> | undefined;
    for (const usesLastResorts of [false, true]) {
      const mended = await port.run(usesLastResorts);
      if (usesLastResorts && !mended) break;
      watch.hasResults ||= !!mended;
      this.#repaired.push(...(mended ?? []));
      request.renamed = [...new Map([...port.likely, ...request.renamed])];
      request.changed = [...new Set([...request.changed, ...port.likely.flatMap(([, names]) => names.map(lastPart))])];
      outcome = await this.#inSlices(draft, {
        missing: lackedWithout(leftOut),
        withOtherSolver: port.withOtherSolver,
        withLastResort: usesLastResorts ? [] : port.withLastResort,
        certain: request.certain.filter(([name]) => !port.ambiguous.includes(name)),
      });
      if (!outcome?.broken?.[0]) break;
    }
    return outcome;
  }

  /** The first slice only counts the broken proofs. Each runs the whole file, so it is given longer than that takes. */
  async #inSlices(
    draft: Draft,
    names: Pick<Operations['repair'], 'missing' | 'withLastResort' | 'withOtherSolver' | 'certain'>,
  ): Promise<Outcome<'repairedFile'> | undefined> {
    const [{ build }, { file }] = [draft, draft.unit];
    const [{ watch }, request, started] = [this, this.#request, performance.now()];
    const sources = (await sourcesLoadedBy(build.graph, draft.unit)).flatMap((path) => {
      const content = build.graph.snapshot.content(path);
      return content ? { file: path, digest: content.digest, bytes: content.bytes, examples: '' } : [];
    });
    for (let [sliceMs, mended] = [0, 0]; ;) {
      const answer = await build.ask(
        file,
        {
          kind: 'repair',
          ...request,
          tried: watch.tried,
          sliceMs,
          sources,
          ...names,
        },
        draft.bytes,
      );
      if ('culprit' in answer) return undefined;
      const { outcome, slice: { tried = [], visited = [], hasPaused = false } = {} } = answer;
      if (answer.bytes) draft.document = new Document(answer.bytes, file);
      // Other files are being repaired meanwhile.
      watch.tried = [...new Map([...watch.tried, ...tried])];
      request.renamed = [...new Map([...request.renamed, ...outcome.renamed])];
      this.#repaired.push(...outcome.repaired);
      this.notices.push(...(outcome.notices ?? []));
      mended += outcome.repaired.filter(({ isCommand }) => !isCommand).length;
      const waiting = hasPaused ? outcome.proofs.filter(({ name }) => !visited.includes(name)) : [];
      const total = mended + outcome.proofs.length;
      this.#advance(file, { done: total - waiting.length, total });
      this.#left.add(file, outcome);
      this.#waiting.set(
        file,
        waiting.map(({ name, line }) => ({ file, name, line })),
      );
      watch.hasResults ||= !!this.#repaired[0];
      if (!hasPaused || watch.isStopped()) return outcome;
      sliceMs ||= Math.max(Math.min(SLICE_MS, request.searchMs), 2 * (performance.now() - started));
    }
  }

  #advance(path: string, own: { done: number; total: number }): void {
    const all = [...this.#counts.set(path, own).values()];
    const sum = (part: 'done' | 'total'): number => all.reduce((count, each) => count + each[part], 0);
    this.watch.advance({ kind: 'repairing', path, done: sum('done'), total: sum('total') });
  }

  /** It goes on from the texts that it has come to so far. */
  async repairAll(): Promise<Left> {
    const build = this.gate.build.with(new Map(this.#texts), this.#fallback);
    this.watch.soFar = (): Outcome<'repaired'> => this.#soFar(build.settled);
    const left = this.#left.among(await build.run([...this.wanted]));
    const loaded = this.#loaded.settle();
    for (const each of loaded ?? []) if (each.bytes !== build.bytesOf(each.file)) this.#keep(each);
    // Their loaders have only been compiled with copies of them.
    return loaded ? this.repairAll() : left;
  }

  /** The same, with more time for each proof that is still broken. */
  searchLonger(searchMs: number): Promise<Left> {
    this.#request.searchMs = searchMs;
    this.watch.tried = this.watch.tried.filter(([, { tactic }]) => tactic !== undefined);
    return this.repairAll();
  }

  /** Whether it has changed anything but the steps of proofs. */
  get hasPorted(): boolean {
    return !!this.#substituted[0] || this.#repaired.some(({ isCommand }) => isCommand);
  }

  /** Whether a new proof needs fewer of its section's variables, which the lemma's users may still give it. */
  get losesVariables(): boolean {
    return this.notices.some(({ kind }) => kind === 'fewerVariables');
  }

  get build(): OverlayBuild {
    return this.gate.build.with(new Map(this.#texts));
  }

  /** Puts all of it through the gate. */
  async conclude(left: Left): Promise<Refactoring> {
    if (this.port.warnings) await this.#removeWarnings();
    const { errors, changes } = await this.gate.check(this.#texts, { allows: isIntended });
    if (!errors[0]) errors.push(...(await this.#checkOnOthers()));
    if (errors[0]) return refusal(...errors);
    const waiting = [...this.#waiting.values()].flat();
    return {
      outcome: {
        kind: 'repaired',
        repaired: this.#repaired,
        substituted: totalled(this.#substituted),
        deprecations: this.port.warnings ? this.#deprecations : undefined,
        notices: [...new Map(this.notices.map((each) => [JSON.stringify(each), each])).values()],
        notReached: waiting[0] && waiting,
        ...left,
      },
      changes,
    };
  }

  async #checkOnOthers(): Promise<Diagnostic[]> {
    const [files, { former }] = [[...this.wanted], this.#known];
    const { errors = [], notice } = (await this.#also?.confirm(this.#texts, files)) ?? {};
    if (notice) this.notices.push(notice);
    if (former)
      this.notices.push(await former.comparedWith(this.gate.tablesWith(this.#texts), files, this.#substituted));
    return errors;
  }

  /** No importer can tell such edits, so every file is taken against the same build. One that the gate blames gets none. */
  async #removeWarnings(): Promise<void> {
    const { build, watch } = this;
    const errorsElsewhere = this.#also?.checker(new Map(this.#texts));
    let done = 0;
    const inFile = (file: string) => async () => {
      if (watch.isStopped()) return [];
      watch.advance({ kind: 'repairing', path: file, done: done++, total: this.wanted.size });
      const draft = new Draft(build, await build.graph.unit(file), build.bytesOf(file));
      const counts = await new WarningRemoval(draft, this.#known, errorsElsewhere).run(watch.isStopped);
      watch.hasResults ||= counts.after < counts.before;
      return [{ draft, ...counts }];
    };
    const all = (await new PQueue({ concurrency: CORES }).addAll([...this.wanted].map(inFile))).flat();
    const texts = new Map([...this.#texts, ...all.map(({ draft }) => [draft.file, draft.bytes] as const)]);
    const { errors } = await this.gate.check(texts, { allows: isIntended });
    for (const { draft, before, after } of all) {
      const isKept = draft.bytes !== build.bytesOf(draft.file) && !errors.some(({ file }) => file === draft.file);
      if (isKept) this.#keep(draft);
      this.#deprecations += isKept ? after : before;
    }
  }

  #keep({ file, bytes, substituted, rewritten }: Edited): void {
    this.#texts.set(file, withLoadsBack(bytes));
    this.#substituted.push(...substituted);
    this.#repaired.push(...rewritten.map(({ script: _, ...each }) => each));
    this.watch.hasResults = true;
  }

  #soFar(settled: ReadonlySet<string>): Outcome<'repaired'> {
    const files = [...this.wanted];
    const notReached = files.flatMap((file) => this.#waiting.get(file) ?? (settled.has(file) ? [] : { file, line: 1 }));
    return {
      kind: 'repaired',
      repaired: [],
      proofs: files.flatMap((file) => this.#left.in(file)),
      blocked: 0,
      notReached,
    };
  }
}
