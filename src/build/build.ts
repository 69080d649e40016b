// The build whose destination is the tree: it puts each compiled file where the project's own build would.

import { rmSync, type Stats } from 'node:fs';
import type { Product } from '../build-systems/make/learning.js';
import { read } from '../files/access.js';
import { stampOf } from '../files/disk.js';
import { isFault, keepsChanging } from '../messages/fault.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import type { Theory } from '../project/dune-theory.js';
import { auxOf } from './aux-file.js';
import { Builder, type BuildOptions, type BuildServices } from './builder.js';
import type { DelegatedBuilds } from './delegated.js';
import { askDune } from './dune-verdict.js';
import {
  type Blocked,
  type Built,
  freshnessOf,
  isAdoptable,
  mayPass,
  type Provenance,
  type Stale,
} from './freshness.js';
import type { Graph } from './graph.js';
import type { Inputs } from './inputs.js';
import { MakeTests } from './make-tests.js';
import { possibleWriters, wroteOtherFiles } from './other-outputs.js';
import { isOfVersion, provenanceOf } from './provenance.js';
import type { Unit } from './unit.js';

export type Status = Built | Stale;

export class Build {
  readonly built: string[] = [];
  readonly restored: string[] = [];
  /** Found by a dry run, which calls them stale. */
  readonly knownFailures: Blocked[] = [];
  /** Of the files that fail. Those of the others are in the ledger. */
  readonly warnings: Diagnostic[] = [];
  readonly notices: Notice[] = [];
  readonly delegated: DelegatedBuilds;
  readonly #builder: Builder<{ compiled: Stats }>;
  readonly #tests: MakeTests;
  /** What has passed. Noting that takes longer than restoring a file, so it waits until a compiler runs or all is done. */
  readonly #notes: (() => void)[] = [];

  constructor(
    private readonly services: BuildServices,
    private readonly graph: Graph,
    private readonly options: BuildOptions,
  ) {
    const settle = async (inputs: Inputs): Promise<Status> => {
      const { unit } = inputs;
      const status = await this.#settle(unit, inputs);
      if ('culprit' in status && status.culprit === unit.file) services.passed.noteFailure(unit, status);
      const present = graph.snapshot.restat(unit.output);
      const isReplaced = 'compiled' in status && stampOf(status.compiled) !== (present && stampOf(present));
      if (isReplaced && !unit.plan?.tests.has(unit.file)) throw keepsChanging(unit.file);
      return status;
    };
    this.#builder = new Builder<{ compiled: Stats }>(services, graph, options, { settle });
    this.delegated = this.#builder.delegated;
    this.#tests = new MakeTests(services, graph.snapshot, options, this.#builder.fetch);
  }

  get settled(): ReadonlyMap<Unit, Status> {
    return this.#builder.settled;
  }

  run(units: readonly Unit[]): Promise<Map<Unit, Status>> {
    return this.#builder.run(units).finally(() => this.#sendNotes());
  }

  async publish(): Promise<void> {
    this.notices.push(...(await this.#builder.publish()));
  }

  async #settle(unit: Unit, inputs: Inputs): Promise<Status> {
    const test = unit.plan?.tests.get(unit.file);
    if (test) return this.#byMake(inputs, test);
    const existing = await this.#existing(unit, inputs);
    if (existing && 'compiled' in existing) return existing;
    if (existing) this.knownFailures.push(existing);
    if (this.options.dryRun) return { stale: true };
    if (existing) {
      this.warnings.push(...(await this.services.ledger.warningsOf(unit, inputs.signature)).warnings);
      return existing;
    }
    const { snapshot } = this.graph;
    if (snapshot.stat(unit.output) && !isOfVersion(snapshot, unit))
      this.notices.push({ kind: 'otherVersion', path: unit.output, version: unit.toolchain.version });
    return unit.theory ? this.#byDune(unit, unit.theory, inputs) : this.#produce(unit, inputs);
  }

  /** The compiled file that is there, if it serves, or the failure that these inputs are known to give. */
  async #existing(unit: Unit, inputs: Inputs): Promise<Built | undefined> {
    const { ledger } = this.services;
    const { theory } = unit;
    const present = this.graph.snapshot.restat(unit.output);
    const stamp = present && stampOf(present);
    const own = ledger.get(unit.file);
    const theirs = stamp && own?.stamp !== stamp && !theory ? await ledger.recall(unit, stamp) : undefined;
    const record = theirs ?? own;
    // dune decides for itself, whenever it may run.
    const foreign = present && record?.stamp !== stamp && (!theory || this.options.dryRun);
    const provenance = foreign ? await this.#provenance(unit, present, inputs.changedAt) : undefined;
    const freshness = freshnessOf({ signature: inputs.signature, stamp, record, provenance });
    if (!present || freshness === 'blocked' || freshness === 'compile')
      return freshness === 'blocked' ? record?.failure : undefined;
    if (freshness === 'adopt' && !theory) {
      ledger.publish(unit, stampOf(present), inputs.signature);
      this.#notePassed(unit, undefined, true);
      ledger.noteUnknownWarnings(unit, stampOf(present));
    }
    return theory ? { compiled: present } : this.#record(unit, inputs, { compiled: present });
  }

  /** Undefined if an import is missing, since nothing can then vouch for the file. */
  async #provenance(unit: Unit, built: Stats, importsChangedAt: number): Promise<Provenance | undefined> {
    const { units, prebuilt, inputs, missing } = await this.graph.links(unit);
    const snapshot = this.graph.snapshot.unrecorded();
    for (const link of units) {
      const status = await this.#builder.status(link.unit);
      importsChangedAt = Math.max(importsChangedAt, 'compiled' in status ? status.compiled.mtimeMs : Infinity);
    }
    const inputsChangedAt = Math.max(0, ...Object.keys(inputs).map((path) => snapshot.stat(path)?.ctimeMs ?? Infinity));
    const imports = [...units.map((link) => link.unit.output), ...prebuilt];
    const options = unit.theory ? { modifiedAt: 0, changedAt: 0 } : this.services.ledger.optionsSetAt(snapshot, unit);
    return missing[0]
      ? undefined
      : provenanceOf(snapshot, unit, built, { inputsChangedAt, importsChangedAt, options }, imports);
  }

  #record({ file, output, theory }: Unit, { signature }: Inputs, built: Built): Built {
    const failure = 'culprit' in built ? built : undefined;
    const stats = 'compiled' in built ? built.compiled : this.graph.snapshot.stat(output);
    // dune's failures need not be this file's.
    if (!failure || !(theory ?? mayPass(failure)))
      this.services.ledger.set(file, { signature, stamp: stats && stampOf(stats), failure });
    return built;
  }

  async #produce(unit: Unit, inputs: Inputs): Promise<Built> {
    const { ledger, compiler } = this.services;
    const { snapshot } = this.graph;
    const { file } = unit;
    const { signature, links, imported } = inputs;
    const failureOf = (diagnostics: Diagnostic[]): Blocked => ({
      culprit: file,
      diagnostics: diagnostics.filter(isError),
    });
    const used = snapshot.nested();
    for (const path of Object.keys(links.inputs)) used.content(path);
    for (const path of imported.foreign.keys()) used.stat(path);
    const [text, key] = [read(used, file), inputs.key(undefined, used)];
    const lastCheck = (): void => {
      if (!used.holds()) throw keepsChanging(file);
    };
    const produced = await this.#builder.produce(inputs, text, {
      product: 'compiled',
      signature,
      keys: key ? [key] : [],
      isPresent: async () => 'compiled' in ((await this.#existing(unit, inputs)) ?? {}),
      install: async (products, signal) => {
        const compiled = await compiler.install(unit, products, signal, lastCheck);
        this.#record(unit, inputs, { compiled });
        ledger.publish(unit, stampOf(compiled), signature);
        this.#notePassed(unit, products.aux);
      },
      onFailure: (diagnostics) => {
        lastCheck();
        this.#record(unit, inputs, failureOf(diagnostics));
        // A change even to the imports of its imports could be the cause.
        return snapshot.holds();
      },
      keyAfter: async (_, startedAt) =>
        (await wroteOtherFiles(unit, possibleWriters(used, text, links), startedAt)) ? undefined : key,
    });
    const warnings = produced.diagnostics.filter((each) => !isError(each));
    if (produced.how === 'compiled') this.built.push(file);
    if (produced.how === 'restored') this.restored.push(file);
    else this.#sendNotes();
    this.#builder.report(unit, 'finished');
    const built = produced.how === 'failed' ? failureOf(produced.diagnostics) : await this.#existing(unit, inputs);
    if (!built) throw keepsChanging(file);
    this.#noteWarnings(unit, inputs, built, warnings);
    return built;
  }

  #notePassed(unit: Unit, aux?: Buffer, isAdopted?: boolean): void {
    const { graph } = this;
    const auxText = (): string | undefined => aux?.toString() ?? auxOf(graph.snapshot.renewed(), unit.output);
    this.#notes.push(() => this.services.passed.note(graph, unit, auxText, isAdopted));
  }

  #sendNotes(): void {
    for (const send of this.#notes.splice(0)) send();
  }

  #noteWarnings(unit: Unit, { signature }: Inputs, built: Built, warnings: Diagnostic[]): void {
    if ('culprit' in built) this.warnings.push(...warnings);
    const stamp = 'culprit' in built ? signature : stampOf(built.compiled);
    if (warnings[0]) this.services.ledger.noteWarnings(unit, stamp, warnings);
  }

  async #byDune(unit: Unit, { workspace, files }: Theory, inputs: Inputs): Promise<Built> {
    const { snapshot } = this.graph;
    const present = snapshot.stat(unit.output);
    this.#builder.report(unit);
    // dune does not see a library reached through `flags` change, so the product has to go.
    if (present && present.mtimeMs < inputs.changedAt && !this.services.dune.isHeldByOthers(workspace))
      rmSync(unit.output, { force: true });
    try {
      const { built, warnings } = await askDune(
        this.services.dune,
        this.graph,
        { unit, workspace, tracked: inputs.tracked, background: this.options.background },
        this.options.signal,
      );
      const stamp = 'compiled' in built ? stampOf(built.compiled) : undefined;
      if (stamp && stamp !== (present && stampOf(present))) this.built.push(unit.file);
      else if (
        stamp &&
        !(await this.services.ledger.warningsOf(unit, stamp)).warnings[0] &&
        this.services.ledger.get(unit.file)?.stamp !== stamp
      )
        this.services.ledger.noteUnknownWarnings(unit, stamp);
      if ('compiled' in built) this.#notePassed(unit);
      this.#sendNotes();
      this.#noteWarnings(unit, inputs, built, warnings);
      return this.#record(unit, inputs, built);
    } catch (error) {
      // The dune that holds the lock may be watching, and have done the work.
      const theirs = isFault(error, 'build_locked') && snapshot.restat(unit.output);
      const configuredAt = files.map((path) => snapshot.stat(path)?.ctimeMs ?? 0);
      const origin = theirs && (await this.#provenance(unit, theirs, Math.max(inputs.changedAt, ...configuredAt)));
      if (!theirs || !origin || !isAdoptable(origin)) throw error;
      return this.#record(unit, inputs, { compiled: theirs });
    }
  }

  async #byMake(inputs: Inputs, product: Product): Promise<Status> {
    const status = await this.#tests.settle(inputs, product);
    if ('how' in status && status.how) this[status.how].push(inputs.unit.file);
    return status;
  }
}
