// The gate through which every planned edit passes. A planner is not trusted: it says which differences it intends,
// both sides are built, and any other difference in a type, a value or an assumption refuses the edit.

import type { Graph } from '../build/graph.js';
import type { Fallback, OverlayBuild } from '../build/overlay.js';
import { leavingOutAsIn } from '../build/broken-proofs.js';
import { unmergedIn } from '../build/source.js';
import { type Declaration, Tables, type TableServices } from '../declarations/tables.js';
import type { Change } from '../files/change.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import type { Progress } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import type { Finding } from '../messages/review.js';
import type { Toolchain } from '../project/toolchain.js';
import type { Bytes } from '../syntax/source.js';
import { buildAffected, type Builds, compareBuilds, type Comparison } from './builds.js';
import type { Difference } from './differences.js';
import { findingsOf } from './findings.js';
import { foreignUses } from './foreign-uses.js';
import { inForceChanged, type Registration } from './in-force.js';
import type { Matching } from './matching.js';
import { obstaclesTo } from './own-build.js';
import { referencesChanged } from './references.js';

/** Undefined stands for a file that is removed. */
export type Texts = ReadonlyMap<string, Bytes | undefined>;

export interface Intent {
  /** The short name that a declaration is to have, if it is to have another. */
  nameOf?: (old: Declaration) => string | undefined;
  allows?: (difference: Difference, matching: Matching) => boolean;
  /** Present if the edit changes imports. What it takes elsewhere is then looked for in every file that it reaches. */
  moves?: Registration[];
}

export interface Trial {
  build: OverlayBuild;
  changes: Change[];
  /** Why the edit is refused: what no longer builds, or else what differs. It passes if there are none. */
  errors: Diagnostic[];
  /** Whether all that built before still does. */
  builds: boolean;
  /** Present if it `builds`. */
  comparison?: Comparison;
}

export interface Sides {
  builds: Builds;
  changes: Change[];
  texts: Texts;
  files: string[];
}

export interface GateServices extends TableServices {
  progress: (progress: Progress) => void;
  /** The files that import any of these, at any remove, dependencies first. */
  dependents: (graph: Graph, files: readonly string[]) => Promise<string[]>;
  /** The other paths that links give to a source. */
  otherNames: (file: string) => string[];
  /** The sources that dune's rules write, which the build has laid over the disk. */
  generated: ReadonlySet<string>;
  /** The workspace and the roots outside it. */
  folders: readonly string[];
}

export class Gate {
  /** Of the disk as it is. */
  readonly tables: Tables;

  constructor(
    private readonly services: GateServices,
    /** It goes on past broken proofs and commands. */
    readonly build: OverlayBuild,
  ) {
    this.tables = new Tables(services, build);
  }

  dependents(files: readonly string[]): Promise<string[]> {
    return this.services.dependents(this.build.graph, files);
  }

  /** A gate for edits to other texts than the disk's, which looks at the edited files alone. */
  within(texts: Texts): Gate {
    return new Gate({ ...this.services, dependents: () => Promise.resolve([]) }, this.build.with(texts));
  }

  /** As if the disk had those texts. */
  over(texts: Texts): Gate {
    return texts.size > 0 ? new Gate(this.services, this.build.with(texts)) : this;
  }

  under(toolchain: Toolchain): Gate {
    return new Gate(this.services, this.build.under(toolchain));
  }

  tablesWith(texts: Texts): Tables {
    return new Tables(this.services, this.build.with(texts));
  }

  /** The builds before and after an edit, and the files that it reaches. Nothing is built yet. */
  async sidesOf(planned: Texts, fallback: Fallback): Promise<Sides> {
    const { changes, texts } = this.#underAllNames(planned);
    const build = this.build.with(texts, fallback);
    const builds = { old: this.tables, now: new Tables(this.services, build), progress: this.services.progress };
    return { builds, changes, texts, files: await this.#filesReachedBy(changes, build.graph) };
  }

  /** Where the project's own build would not keep up. */
  obstaclesTo({ builds, changes }: Pick<Sides, 'builds' | 'changes'>): Promise<Diagnostic[]> {
    return obstaclesTo(changes, this.build.graph, builds.now.build.graph, this.services.generated);
  }

  /** What was broken before may stay so. Another proof of the same thing is no difference. */
  async check(planned: Texts, { nameOf, allows, moves }: Intent = {}): Promise<Trial> {
    const { build: base, services } = this;
    const { builds, changes, texts, files } = await this.sidesOf(planned, leavingOutAsIn(base));
    const [{ build }, affected] = [builds.now, await buildAffected(builds, files)];
    const failures = affected.flatMap(({ was = {}, is }) =>
      is && 'culprit' in is && !('culprit' in was) ? is.diagnostics : [],
    );
    // Such a file holds two texts, and what an edit does to either is unknown.
    failures.push(...files.flatMap((file) => unmergedIn(build.graph.snapshot, file)));
    if (failures[0]) return { build, changes, errors: [...new Set(failures)], builds: false };

    const comparison = await compareBuilds(builds, affected, nameOf);
    const { differences, matching, others } = comparison;
    const unintended = differences.filter(
      (each) => each.kind !== 'proved' && each.kind !== 'proof_changed' && !allows?.(each, matching),
    );
    const errors = [
      ...others,
      ...findingsOf(unintended, matching),
      ...(await referencesChanged(builds, comparison)),
      ...(moves ? implicitsChanged(matching) : []),
      ...(moves
        ? await inForceChanged(
            builds,
            comparison.after.filter(({ file }) => moves[0] ?? texts.has(file)),
            moves,
          )
        : []),
    ].map(({ kind, file, line, name = '', before, after }) =>
      errorAt(
        file,
        line,
        typeof after === 'object' ? after : { kind: 'unintended', name, difference: kind, before, after },
      ),
    );
    const obstacles = [
      ...(await this.obstaclesTo({ builds, changes })),
      ...foreignUses(base.graph.snapshot, services.folders, comparison.before, differences),
    ];
    return { build, changes, errors: [...errors, ...obstacles], builds: true, comparison };
  }

  /** A link gives a source several names, and a write reaches them all. The first text that changes it counts. */
  #underAllNames(planned: Texts): { changes: Change[]; texts: Texts } {
    const { snapshot } = this.build.graph;
    const changes = new Map<string, Change>();
    for (const [path, after] of planned) {
      const before = snapshot.content(path)?.bytes;
      if (before !== after) remember(changes, snapshot.realPath(path), () => ({ path, before, after }));
    }
    const existing = [...changes.values()].flatMap(({ path, before }) => (before === undefined ? [] : path));
    const texts = new Map(planned);
    for (const name of [...planned.keys(), ...existing.flatMap(this.services.otherNames)]) {
      const change = changes.get(snapshot.realPath(name));
      if (change) texts.set(name, change.after);
    }
    return { changes: [...changes.values()], texts };
  }

  /** A new file may take over the name of a library. One that is only there to be loaded counts as part of those that load it. */
  async #filesReachedBy(changes: readonly Change[], graph: Graph): Promise<string[]> {
    const pathsOf = (isRemoved: boolean): string[] =>
      changes.flatMap(({ path, after }) => ((after === undefined) === isRemoved ? path : []));
    const [edited, removed] = [pathsOf(false), pathsOf(true)];
    const orphans = removed[0] ? await this.dependents(removed) : [];
    const files = [...edited, ...(await this.services.dependents(graph, edited)), ...orphans];
    const units = await Promise.all(files.map((file) => graph.unit(file)));
    const loaded = (await Promise.all(units.map((unit) => graph.links(unit)))).flatMap(({ inputs }) =>
      Object.keys(inputs),
    );
    return [...removed, ...files].filter(
      (file) => !loaded.includes(file) || units.some((unit) => unit.file === file && unit.listed),
    );
  }
}

/** No term shows them, but every later use of the name relies on them. */
function implicitsChanged({ pairs }: Matching): Finding[] {
  const marksOf = ({ implicits = '' }: Declaration): string => implicits.replace(/%\w+|[()]/g, '');
  return [...pairs].flatMap(([old, now]): Finding[] => {
    const place = { file: now.origin.file, line: now.item?.statement.line ?? 1, name: now.name };
    const [before, after] = [old, now].map((each) => `Arguments ${each.name} ${marksOf(each)}`.trim());
    return now.item && marksOf(old) !== marksOf(now) ? [{ kind: 'meaning_changed', ...place, before, after }] : [];
  });
}
