// Makes a file ready for a prover: builds what it imports, and describes the world in which it is checked.

import { LRUCache } from 'lru-cache';
import type { Environment, Library } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { counted } from '../messages/result.js';
import { digestOf, Evidence, stampOf } from '../project/evidence.js';
import type { Import } from '../syntax/imports.js';
import { isName } from '../syntax/sentence.js';
import { Build, type BuildOptions, type BuildServices } from './build.js';
import { Graph, type GraphServices, type Links, type Unit } from './graph.js';
import type { Blocked } from './ledger.js';

export interface Prepared {
  unit: Unit;
  environment: Environment;
  extraLibraries: Record<string, Library>;
  /** The project files that it imports, at any remove, dependencies first. */
  needs: Unit[];
  /** While this holds, so does all of the above. */
  evidence: Evidence;
  /** False if it also rests on dune's rules, so that the next call must ask dune again. */
  lasting: boolean;
}

export interface PreparationRequest {
  file: string;
  imports: readonly Import[];
  /** Libraries that the call loads although the file does not. */
  extra: readonly Import[];
}

const MOST_NAMED = 8;

export class Preparation {
  readonly #known = new LRUCache<string, Prepared>({ max: 256 });

  constructor(private readonly services: GraphServices & BuildServices) {}

  /** The last preparation for this request, if nothing that it rests on has changed. */
  recall(request: PreparationRequest): Prepared | undefined {
    const known = this.#known.get(keyOf(request));
    return known?.evidence.holds() ? known : undefined;
  }

  async prepare(
    request: PreparationRequest,
    order: BuildOptions,
    notify: (notice: string) => void,
  ): Promise<Prepared | Blocked> {
    const prepared = await this.#prepare(request, order, notify);
    if ('culprit' in prepared) return prepared;
    if (!prepared.evidence.holds())
      throw new Fault('interrupted', `The dependencies of ${request.file} keep changing. Call again.`);
    if (prepared.lasting) this.#known.set(keyOf(request), prepared);
    return prepared;
  }

  async #prepare(
    { file, imports, extra }: PreparationRequest,
    order: BuildOptions,
    notify: (notice: string) => void,
  ): Promise<Prepared | Blocked> {
    const evidence = new Evidence();
    const graph = new Graph(this.services, evidence);
    const unit = await graph.unit(file, [...imports, ...extra]);
    const { backend, command } = this.services.toolchains.proverOf(unit.root, unit.toolchain);
    const [own, added] = [await graph.resolve(unit, imports), await graph.resolve(unit, extra)];
    const problems = [...own.problems, ...added.problems];
    if (problems.length > 0) return { culprit: file, diagnostics: problems };

    const unitsOf = (links: Links): Unit[] => links.units.map((link) => link.unit);
    const build = new Build(this.services, graph, order);
    const verdicts = await build.run([...unitsOf(own), ...unitsOf(added)]);
    build.notices.forEach(notify);
    if (build.built.length > 0) notify(`Rebuilt ${listed(build.built)}.`);
    this.services.ledger.noteImports(
      file,
      unitsOf(own).map((needed) => needed.file),
    );
    const stale = [...verdicts].flatMap(([needed, verdict]) => ('stale' in verdict ? [needed.file] : []));
    for (const verdict of verdicts.values()) if ('culprit' in verdict) return verdict;
    for (const links of [own, added]) {
      const obstacle = await build.generate(unit, links);
      if (obstacle && 'culprit' in obstacle) return obstacle;
      if (obstacle) stale.push(...links.generated.map(({ output }) => output));
    }
    if (stale.length > 0)
      throw new Fault(
        'stale_dependency',
        `With --no-build nothing is compiled, and ${file} needs what is stale: ${listed(stale)}. Build the project and call again.`,
      );

    const librariesOf = async (links: Links): Promise<{ needs: Unit[]; libraries: Record<string, Library> }> => {
      const { order: needs } = await graph.closure(unitsOf(links));
      const indirect = await Promise.all(
        needs.map(async (needed) => [needed.output, ...(await graph.links(needed)).prebuilt]),
      );
      const libraries: Record<string, Library> = {};
      for (const path of new Set([...links.prebuilt, ...indirect.flat()])) {
        const stats = evidence.stat(path);
        if (stats) libraries[path] = { stamp: stampOf(stats), changedAt: stats.ctimeMs };
      }
      return { needs, libraries };
    };
    const { needs, libraries } = await librariesOf(own);
    // A prover refuses a name that is no identifier before it can say so; the compiler has the last word on such files.
    const module = unit.module.map((part) => (isName(part) ? part : `_${part.replace(/\W/g, '_')}`));
    const world = { backend, command, version: unit.toolchain.version, flags: unit.flags, module, libraries };
    const environment = { ...world, id: digestOf(JSON.stringify([world, own.loaded])) };
    const { libraries: extraLibraries } = await librariesOf(added);
    return { unit, environment, extraLibraries, needs, evidence, lasting: !build.usedRules };
  }
}

function keyOf({ file, imports, extra }: PreparationRequest): string {
  const names = (some: readonly Import[]): string =>
    some.map(({ kind, from, name }) => `${kind} ${from} ${name}`).join();
  return `${file} ${names(imports)};${names(extra)}`;
}

export function listed(files: readonly string[]): string {
  const rest = files.length - MOST_NAMED;
  return files.slice(0, MOST_NAMED).join(', ') + (rest > 0 ? ` and ${counted(rest, 'other file')}` : '');
}
