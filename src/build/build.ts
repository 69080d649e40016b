// Brings compiled files up to date with today's sources, across roots.

import { readFileSync, rmSync, type Stats } from 'node:fs';
import { Fault, isFault } from '../messages/fault.js';
import { type Diagnostic, isError, type Progress } from '../messages/result.js';
import { digestOf, stampOf, statOf } from '../project/evidence.js';
import { isAdoptable, isOfVersion } from './adoption.js';
import { errorAt } from './compiler-output.js';
import { type Compiler, install } from './compiler.js';
import type { Dune, DuneRun } from './dune.js';
import { type Graph, hasNoSource, type Links, remember, sources, type Unit } from './graph.js';
import type { Blocked, Ledger } from './ledger.js';

export type Verdict = { compiled: Stats } | Blocked | { stale: true };

interface Inputs {
  signature: string;
  /** The compiled files that must be there first, and that dune does not track. */
  foreign: Map<string, Stats>;
}

export interface BuildOptions {
  /** Only say what is stale. */
  dryRun: boolean;
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

const DUNE_ATTEMPTS = 3;
/** Failures whose cause is outside the signature, such as a plugin that is not built, and so may pass another time. */
const CIRCUMSTANTIAL =
  /Timeout!|Out of memory|Dynlink|[Ff]indlib|Can't find file|inconsistent assumptions|System error/;

export interface BuildServices {
  ledger: Ledger;
  compiler: Compiler;
  dune: Dune;
}

/** One call's pass over the graph. */
export class Build {
  readonly built: string[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly notices: string[] = [];
  readonly #inputs = new Map<Unit, Promise<Inputs | Blocked | { stale: true }>>();
  readonly #verdicts = new Map<Unit, Promise<Verdict>>();
  readonly #generated = new Map<string, Promise<DuneRun>>();
  #done = 0;

  constructor(
    private readonly services: BuildServices,
    private readonly graph: Graph,
    private readonly order: BuildOptions,
  ) {}

  /** The verdicts on the units and on all that they need, dependencies first. It goes on past failures. */
  async run(units: readonly Unit[]): Promise<Map<Unit, Verdict>> {
    const { order, cycles } = await this.graph.closure(units);
    for (const cycle of cycles) {
      const blocked = Promise.resolve(await describeCycle(this.graph, cycle));
      for (const unit of cycle) this.#inputs.set(unit, blocked);
    }
    const verdicts = order.map(async (unit) => [unit, await this.#verdict(unit)] as const);
    // Every job settles before a fault is passed on, so that none goes unobserved.
    await Promise.allSettled(verdicts);
    return new Map(await Promise.all(verdicts));
  }

  /** Whether the outcome rests on dune rules, whose inputs no evidence covers. */
  get usedRules(): boolean {
    return this.#generated.size > 0;
  }

  /** Has dune refresh the generated libraries among the links. Undefined means that all is well. */
  async generate({ file, toolchain }: Unit, { generated }: Links): Promise<Blocked | { stale: true } | undefined> {
    for (const { output, workspace, line } of generated) {
      if (this.order.dryRun) return { stale: true };
      const { succeeded, errors } = await remember(this.#generated, output, () =>
        this.services.dune.build(workspace, toolchain, output, true, this.order.signal),
      );
      if (succeeded) continue;
      if (!errors.some(({ message }) => /Don't know how to build|No rule found/.test(message)))
        return { culprit: errors[0]?.file ?? file, diagnostics: errors };
      return { culprit: file, diagnostics: [errorAt(file, line, hasNoSource(output))] };
    }
    return undefined;
  }

  #verdict(unit: Unit): Promise<Verdict> {
    return remember(this.#verdicts, unit, async () => {
      const inputs = await this.#inputsOf(unit);
      const verdict = 'signature' in inputs ? await this.#settle(unit, inputs) : inputs;
      this.#done++;
      if (!('compiled' in verdict)) return verdict;
      const compiled = this.graph.evidence.stat(unit.output);
      if (!compiled || stampOf(compiled) !== stampOf(verdict.compiled)) throw changedMeanwhile(unit);
      return verdict;
    });
  }

  #inputsOf(unit: Unit): Promise<Inputs | Blocked | { stale: true }> {
    return remember(this.#inputs, unit, async () => {
      const links = await this.graph.links(unit);
      if (links.problems.length > 0) return { culprit: unit.file, diagnostics: links.problems };
      const foreign = new Map<string, Stats>();
      const siblings: string[] = [];
      for (const { unit: needed } of links.units) {
        // dune orders the files of its own workspace, so all of them can go into one run.
        const sibling = unit.theory && unit.theory.workspace === needed.theory?.workspace;
        const state = await (sibling ? this.#inputsOf(needed) : this.#verdict(needed));
        if ('signature' in state) siblings.push(state.signature);
        else if ('compiled' in state) foreign.set(needed.output, state.compiled);
        else return state;
      }
      const obstacle = await this.generate(unit, links);
      if (obstacle) return obstacle;
      for (const path of links.prebuilt) {
        const stats = this.graph.evidence.stat(path);
        if (stats) foreign.set(path, stats);
      }
      const { flags, module, toolchain } = unit;
      const stamps = [...foreign.values()].map(stampOf);
      const settings = [
        unit.theory ? flags : [flags.options, flags.includes],
        module,
        toolchain.origin,
        toolchain.version,
      ];
      return {
        signature: digestOf(
          JSON.stringify([this.graph.source(unit.file).digest, settings, stamps, siblings, links.loaded]),
        ),
        foreign,
      };
    });
  }

  async #settle(unit: Unit, inputs: Inputs): Promise<Verdict> {
    const { ledger } = this.services;
    const { signature } = inputs;
    const known = ledger.get(unit.file);
    const present = statOf(unit.output);
    const ours = present !== undefined && known?.stamp === stampOf(present);
    const optionsChangedAt = unit.theory ? 0 : ledger.optionsChangedAt(unit);
    if (ours && known.signature === signature && !known.failure) return { compiled: present };

    const needs = (await this.graph.links(unit)).units.map((link) => link.unit.file);
    const record = (verdict: { compiled: Stats } | Blocked): Verdict => {
      if ('compiled' in verdict) ledger.set(unit.file, { signature, needs, stamp: stampOf(verdict.compiled) });
      // dune's failures need not be this file's.
      else if (!unit.theory && !verdict.diagnostics.some(({ message }) => CIRCUMSTANTIAL.test(message))) {
        ledger.set(unit.file, { signature, needs, stamp: present && stampOf(present), failure: verdict });
      }
      return verdict;
    };
    const newestInput = Math.max(optionsChangedAt, ...[...inputs.foreign.values()].map(({ mtimeMs }) => mtimeMs));
    const trusted = !unit.theory || this.order.dryRun;
    if (present && !ours && trusted && (await this.#adoptable(unit, present, newestInput)))
      return unit.theory ? { compiled: present } : record({ compiled: present });
    if (this.order.dryRun) return { stale: true };
    if (known?.failure && known.signature === signature) return known.failure;

    if (present && !isOfVersion(unit.output, unit.toolchain))
      this.notices.push(`${unit.output} was compiled by another version of Rocq than ${unit.toolchain.version}.`);
    this.order.progress({ message: `Building ${unit.file}`, done: this.#done, total: this.#verdicts.size });
    if (!unit.theory) return this.#compile(unit, inputs, record);
    // dune does not see a library reached through `flags` change, so the product has to go.
    if (present && present.mtimeMs < newestInput && !this.services.dune.isHeldByOthers(unit.theory.workspace))
      rmSync(unit.output, { force: true });
    try {
      return record(await this.#askDune(unit, unit.theory.workspace, present));
    } catch (error) {
      // The dune that holds the lock may be watching, and have done the work.
      const theirs = isFault(error, 'build_locked') && statOf(unit.output);
      const configuredAt = unit.theory.files.map((path) => statOf(path)?.ctimeMs ?? 0);
      if (!theirs || !(await this.#adoptable(unit, theirs, Math.max(newestInput, ...configuredAt)))) throw error;
      return record({ compiled: theirs });
    }
  }

  async #adoptable(unit: Unit, present: Stats, newestInput: number): Promise<boolean> {
    for (const { unit: needed } of unit.theory ? (await this.graph.links(unit)).units : []) {
      const verdict = await this.#verdict(needed);
      if (!('compiled' in verdict) || verdict.compiled.mtimeMs > present.mtimeMs) return false;
    }
    return (
      (await this.graph.links(unit)).loaded.length === 0 &&
      isAdoptable(unit, this.graph.source(unit.file).digest, present, newestInput)
    );
  }

  async #compile(
    unit: Unit,
    { signature, foreign }: Inputs,
    record: (verdict: { compiled: Stats } | Blocked) => Verdict,
  ): Promise<Verdict> {
    const { compiler } = this.services;
    const { digest } = this.graph.source(unit.file);
    const unchanged = (): boolean =>
      sources.get(unit.file)?.digest === digest &&
      [...foreign].every(([path, stats]) => stampOf(statOf(path) ?? stats) === stampOf(stats));
    const { verdict, warnings } = await compiler.jobs.share(
      `${unit.output} ${signature}`,
      this.order.signal,
      async (signal) => {
        const content = readFileSync(unit.file);
        if (digestOf(content) !== digest) throw changedMeanwhile(unit);
        return compiler.compile(unit, content, true, signal, async (compiled) => {
          if (!unchanged()) throw changedMeanwhile(unit);
          if (compiled.accepted) await install(unit, compiled);
          const stats = compiled.accepted ? statOf(unit.output) : undefined;
          const verdict = record(
            stats ? { compiled: stats } : { culprit: unit.file, diagnostics: compiled.diagnostics.filter(isError) },
          );
          return { verdict, warnings: compiled.diagnostics.filter((diagnostic) => !isError(diagnostic)) };
        });
      },
    );
    this.warnings.push(...warnings);
    if ('compiled' in verdict) this.built.push(unit.file);
    this.order.progress({ message: `Built ${unit.file}`, done: this.#done + 1, total: this.#verdicts.size });
    return verdict;
  }

  /** Only a run that succeeds as a whole vouches for a file, so those not to blame for a failure are asked for again. */
  async #askDune(unit: Unit, workspace: string, before: Stats | undefined): Promise<{ compiled: Stats } | Blocked> {
    for (let attempt = 1; ; attempt++) {
      const last = attempt === DUNE_ATTEMPTS;
      const { succeeded, errors } = await this.services.dune.build(
        workspace,
        unit.toolchain,
        unit.output,
        last,
        this.order.signal,
      );
      const compiled = statOf(unit.output);
      if (succeeded && compiled) {
        if (!before || stampOf(before) !== stampOf(compiled)) this.built.push(unit.file);
        return { compiled };
      }
      const involved = new Set((await this.graph.closure([unit])).order.map(({ file }) => file));
      const own = errors.filter(({ file }) => involved.has(file) || !file.endsWith('.v'));
      if (own.length > 0 || last)
        return { culprit: (own[0] ?? errors[0])?.file ?? unit.file, diagnostics: own.length > 0 ? own : errors };
    }
  }
}

function changedMeanwhile({ file }: Unit): Fault {
  return new Fault('interrupted', `${file} or its dependencies keep changing while it is built. Call again.`);
}

async function describeCycle(graph: Graph, cycle: readonly Unit[]): Promise<Blocked> {
  const [first, second = first] = cycle;
  if (!first) throw new Error('A cycle has a member.');
  const line = (await graph.links(first)).units.find(({ unit }) => unit === second)?.line ?? 1;
  const message = `Import cycle: ${[...cycle, first].map(({ module }) => module.join('.')).join(' -> ')}. Remove one of these imports.`;
  return { culprit: first.file, diagnostics: [errorAt(first.file, line, message)] };
}
