// Has the project's own build make what the server cannot: OCaml plugins, and the libraries that dune rules generate.

import { join } from 'node:path';
import type { Dune, DuneRun } from '../build-systems/dune.js';
import { isOutOfDate, type Make } from '../build-systems/make/make.js';
import type { Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { inSourceFolder, pluginFiles, workspaceOf } from '../project/dune-theory.js';
import { isKind } from '../syntax/errors.js';
import type { Blocked, Stale } from './freshness.js';
import { hasNoSource, type Links } from './graph.js';
import { isInstalled } from './load-path.js';
import type { Unit } from './unit.js';

/** The compiled plugins, or why they are not to be had. */
type Plugins = { paths: string[] } | { errors: Diagnostic[] } | Stale;

export class DelegatedBuilds {
  readonly #plugins = new Set<string>();
  readonly #generated = new Map<string, Promise<DuneRun>>();

  constructor(
    private readonly services: { dune: Dune; make: Make },
    private readonly snapshot: Snapshot,
    private readonly options: { dryRun: boolean; signal: AbortSignal },
  ) {}

  /** The project's compiled plugins that any unit so far loads. */
  get plugins(): string[] {
    return [...this.#plugins].sort();
  }

  /** Whether the outcome rests on dune rules, whose inputs no snapshot covers. */
  get usedRules(): boolean {
    return this.#generated.size > 0;
  }

  /** Returns the unit's compiled plugins. A file that loads any is taken to need all of its project's. */
  async refresh(unit: Unit, { generated, pluginLine }: Links): Promise<{ paths: string[] } | Blocked | Stale> {
    const { snapshot } = this;
    const { dune, make } = this.services;
    const signal = this.options.dryRun ? undefined : this.options.signal;
    const blocked = (errors: Diagnostic[]): Blocked => ({ culprit: errors[0]?.file ?? unit.file, diagnostics: errors });
    for (const { output, workspace, line } of generated) {
      if (!signal) return { stale: true };
      const { succeeded, errors } = await remember(this.#generated, output, () =>
        dune.build(workspace, unit.toolchain, [output], { alone: true }, signal),
      );
      snapshot.restat(output);
      const noRule = errors.some(({ message }) => isKind(message, 'noDuneRule'));
      if (!succeeded) return blocked(noRule ? [errorAt(unit.file, line, hasNoSource(output))] : errors);
    }
    if (!pluginLine) return { paths: [] };
    const plugins = unit.theory
      ? await byDune(dune, snapshot, unit, signal)
      : unit.plan
        ? await byMake(make, snapshot, unit, pluginLine, signal)
        : byHand(snapshot, unit, pluginLine);
    for (const path of 'paths' in plugins ? plugins.paths : []) {
      snapshot.restat(path);
      this.#plugins.add(path);
    }
    return 'errors' in plugins ? blocked(plugins.errors) : plugins;
  }
}

/** With no build system to ask, a plugin that is older than its sources is refused. */
function byHand(snapshot: Snapshot, { file, flags, toolchain }: Unit, line: number): Plugins {
  const paths = new Set<string>();
  for (const folder of flags.includes.filter((each) => !isInstalled(snapshot, toolchain, each))) {
    const sources = snapshot.ocamlSources(folder).map((name) => join(folder, name));
    const changedAt = Math.max(...sources.map((path) => snapshot.stat(path)?.mtimeMs ?? 0));
    for (const path of sources.map((source) => source.replace(/(?:\.\w+)?$/, '.cmxs'))) {
      const stats = snapshot.stat(path);
      if (stats && stats.mtimeMs < changedAt) return { errors: [errorAt(file, line, { kind: 'stalePlugin', path })] };
      if (stats) paths.add(path);
    }
  }
  return { paths: [...paths] };
}

/** With no `signal`, nothing is built. */
async function byMake(
  make: Make,
  snapshot: Snapshot,
  { file, plan }: Unit,
  line: number,
  signal?: AbortSignal,
): Promise<Plugins> {
  for (const plugin of plan?.plugins ?? []) {
    if (!isOutOfDate(snapshot, plugin)) continue;
    if (!signal) return { stale: true };
    const problem = await make.make(snapshot, plugin, signal);
    if (problem) return { errors: [errorAt(file, line, problem)] };
  }
  return { paths: plan?.plugins.map(({ path }) => path) ?? [] };
}

async function byDune(dune: Dune, snapshot: Snapshot, unit: Unit, signal?: AbortSignal): Promise<Plugins> {
  const { theory, toolchain, flags } = unit;
  const folders = flags.includes.filter(workspaceOf).map(inSourceFolder);
  const sources = folders.flatMap((folder) => snapshot.ocamlSources(folder).map((name) => join(folder, name)));
  const targets = theory ? folders.flatMap((folder) => pluginFiles(snapshot, folder, theory.workspace)) : [];
  if (!theory || targets.length === 0) return { paths: [] };
  const changedAt = Math.max(...sources.map((path) => snapshot.stat(path)?.mtimeMs ?? 0));
  const paths = targets.filter((path) => path.endsWith('.cmxs'));
  if (!signal)
    return paths.every((path) => (snapshot.stat(path)?.mtimeMs ?? 0) >= changedAt) ? { paths } : { stale: true };
  const { succeeded, errors } = await dune.build(theory.workspace, toolchain, targets, { alone: true }, signal);
  return succeeded ? { paths } : { errors };
}
