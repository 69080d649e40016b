// Repairs the files of a build as it reaches them, so that each is repaired against its repaired imports.

import { type Fallback, hasErrors, type OverlayBuild } from '../../build/overlay.js';
import { admittingBroken, BrokenProofs, leavingOutBroken, withAdmitted } from '../../build/broken-proofs.js';
import type { Unit } from '../../build/unit.js';
import type { Difference } from '../../compare/differences.js';
import type { Gate } from '../../compare/gate.js';
import { providersOf } from '../../index/providers.js';
import type { Repair } from '../../messages/changing.js';
import type { Location } from '../../messages/findings.js';
import type { Outcome } from '../../messages/outcome.js';
import type { Notice, Progress } from '../../messages/remarks.js';
import type { Operations, Slicing } from '../../messages/request.js';
import { Document, isOpaque, sectionsWithVariables } from '../../syntax/document.js';
import { nameIn } from '../../syntax/errors.js';
import { requireSentence } from '../../syntax/imports.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { mentionsOf } from '../../syntax/mentions.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import { importAtTop } from '../move/requires.js';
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

type Request = Omit<Operations['repair'], keyof Slicing>;

const SLICE_MS = 3000;

export class Repairs {
  readonly #texts = new Map<string, Bytes>();
  readonly #repaired: Repair[] = [];
  readonly #notices: Notice[] = [];
  readonly #left = new BrokenProofs();
  /** By file, the broken proofs that it has not come to. */
  readonly #waiting = new Map<string, Location[]>();
  /** By file, the broken proofs that it has come to, and all that are known. */
  readonly #counts = new Map<string, { done: number; total: number }>();

  /** Files other than the `wanted` ones only have their broken proofs taken on trust. */
  constructor(
    private readonly gate: Gate,
    private readonly wanted: ReadonlySet<string>,
    private readonly request: Request,
    private readonly watch: Watch,
  ) {}

  readonly #fallback: Fallback = async (build, unit, before) => {
    const { file } = unit;
    if (!this.wanted.has(file)) return admittingBroken()(build, unit, before);
    const repaired = await this.#inSlices(build, file, await this.#withImports(build, unit, before));
    if (!repaired) return undefined;
    const { outcome, after } = repaired;
    if (after !== before) this.#texts.set(file, after);
    return withAdmitted(after, outcome);
  };

  /** The first slice only counts the broken proofs. Each runs the whole file, so it is given longer than that takes. */
  async #inSlices(
    build: OverlayBuild,
    file: string,
    before: Bytes,
  ): Promise<{ outcome: Outcome<'repairedFile'>; after: Bytes } | undefined> {
    const [{ watch, request }, started] = [this, performance.now()];
    for (let [after, sliceMs, mended] = [before, 0, 0]; ;) {
      const answer = await build.ask(file, { kind: 'repair', ...request, tried: watch.tried, sliceMs }, after);
      if ('culprit' in answer) return undefined;
      const { outcome, slice: { tried = [], visited = [], hasPaused = false } = {} } = answer;
      after = answer.bytes ?? after;
      // Other files are being repaired meanwhile.
      watch.tried = [...new Map([...watch.tried, ...tried])];
      request.renamed = [...new Map([...request.renamed, ...outcome.renamed])];
      this.#repaired.push(...outcome.repaired);
      this.#notices.push(...(outcome.notices ?? []));
      mended += outcome.repaired.length;
      const waiting = hasPaused ? outcome.proofs.filter(({ name }) => !visited.includes(name)) : [];
      const total = mended + outcome.proofs.length;
      this.#advance(file, { done: total - waiting.length, total });
      this.#left.add(file, outcome);
      this.#waiting.set(
        file,
        waiting.map(({ name, line }) => ({ file, name, line })),
      );
      watch.hasResults ||= !!this.#repaired[0];
      if (!hasPaused || watch.isStopped()) return { outcome, after };
      sliceMs ||= Math.max(Math.min(SLICE_MS, request.searchMs), 2 * (performance.now() - started));
    }
  }

  #advance(path: string, own: { done: number; total: number }): void {
    const all = [...this.#counts.set(path, own).values()];
    const sum = (part: 'done' | 'total'): number => all.reduce((count, each) => count + each[part], 0);
    this.watch.advance({ kind: 'repairing', path, done: sum('done'), total: sum('total') });
  }

  /** Repairs the wanted files, and puts all of it through the gate. */
  async plan(): Promise<Refactoring> {
    const build = this.gate.build.with(new Map(), this.#fallback);
    this.watch.soFar = (): Outcome<'repaired'> => this.#soFar(build.settled);
    const left = this.#left.among(await build.run([...this.wanted]));
    const { errors, changes } = await this.gate.check(this.#texts, { allows: isIntended });
    const { gate, wanted, request, watch } = this;
    const [repaired, notices] = [this.#repaired, this.#notices];
    const waiting = [...this.#waiting.values()].flat();
    const notReached = waiting[0] && waiting;
    if (!errors[0]) return { outcome: { kind: 'repaired', repaired, notices, notReached, ...left }, changes };
    // The users of a lemma may still give it a variable that its new proof does not need.
    const mayLackVariables = !request.keepsVariables && notices.some(({ kind }) => kind === 'fewerVariables');
    return mayLackVariables
      ? new Repairs(gate, wanted, { ...request, keepsVariables: true }, watch).plan()
      : refusal(...errors);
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

  async #keepsMeanings(file: string, bytes: Bytes, line: string): Promise<boolean> {
    const gate = await this.#withoutFailures(file, bytes);
    const document = gate && new Document(gate.build.bytesOf(file), file);
    const texts = document && new Map([[file, document.source.splice([importAtTop(document, [line])])]]);
    return !!texts && !(await gate.check(texts, { moves: [] })).errors[0];
  }

  /** A gate for the file as far as it has a meaning, so that what an import mends is no difference. */
  async #withoutFailures(file: string, bytes: Bytes): Promise<Gate | undefined> {
    const gateFor = (text: Bytes): Gate => this.gate.within(new Map([...this.#texts, [file, text]]));
    const { build } = gateFor(bytes);
    const text = await leavingOutBroken(build, await build.graph.unit(file), bytes);
    const gate = text === undefined ? undefined : gateFor(text);
    return gate && !hasErrors((await gate.build.run([file])).get(file)) ? gate : undefined;
  }

  /** An import is kept if fewer things fail with it, and no statement means anything else. */
  async #withImports(build: OverlayBuild, unit: Unit, original: Bytes): Promise<Bytes> {
    const { file } = unit;
    const brokenIn = async (bytes: Bytes): Promise<Location[] | undefined> => {
      const answer = await build.ask(file, { kind: 'admits' }, bytes);
      return 'culprit' in answer ? undefined : answer.outcome.broken;
    };
    const known = new Set(this.request.renamed.flatMap(([name, successors]) => (successors[0] ? [name] : [])));
    const gone = new Set(this.request.renamed.map(([name]) => name));
    let [bytes, broken] = [original, (await brokenIn(original)) ?? []];
    for (const name of new Set(broken.flatMap(({ text = '' }) => nameIn(text, 'unknownName') ?? []))) {
      const isMissing =
        broken.some(({ text = '' }) => nameIn(text, 'unknownName') === name) && !known.has(lastPart(name));
      const providers = isMissing ? await providersOf(build.graph, unit, name) : [];
      // Any lemma of that name will do in a proof. A value must get the one that it had, so there must be no choice.
      const hasChoice = providers.filter((each) => each.name === name).length > 1 || gone.has(lastPart(name));
      for (const provider of hasChoice && isInValue(new Document(bytes), name) ? [] : providers) {
        const line = requireSentence(provider.library);
        const document = new Document(bytes, file);
        const extended = document.source.splice([importAtTop(document, [line])]);
        const left = provider.name === name && (await brokenIn(extended));
        if (!left || left.length >= broken.length || !(await this.#keepsMeanings(file, bytes, line))) continue;
        const mended = broken.filter((each) => each.name && !left.some((other) => other.name === each.name));
        this.#repaired.push(
          ...mended.map((each) => ({ file, proof: each.name ?? '', line: each.line, before: '', after: line })),
        );
        [bytes, broken] = [extended, left];
        break;
      }
    }
    return bytes;
  }
}

/**
 * The gate sees a broken proof as admitted, with the variables that it is likely to take. The worker has held each
 * new proof to the variables and assumptions of the old script.
 */
function isIntended({ kind, old, subject: { item }, part, assumption }: Difference): boolean {
  // A command that failed may run now that it has its import, or the value that it computes with.
  if (!old) return true;
  if (assumption ?? part === 'body') return old.status === 'assumed';
  const losesVariables = part === 'type' && item?.kind === 'proof' && sectionsWithVariables(item).length > 0;
  return kind === 'generalised' || (losesVariables && kind === 'statement_changed');
}

/** Whether anything but the script of a theorem mentions it. */
function isInValue(document: Document, name: string): boolean {
  return mentionsOf(document, new Set([lastPart(name)])).some(
    ({ item, sentence }) =>
      sentence === item.statement || item.kind !== 'proof' || !isOpaque(item) || !THEOREMS.has(item.statement.keyword),
  );
}
