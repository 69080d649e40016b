// The job that builds every root below a folder, and says what fails.

import { dirname } from 'node:path';
import { AffectedCheck } from '../build/affected.js';
import { admittingBroken, BrokenProofs } from '../build/broken-proofs.js';
import { Build } from '../build/build.js';
import type { BuildOptions } from '../build/builder.js';
import type { Blocked } from '../build/freshness.js';
import type { Graph } from '../build/graph.js';
import { Risks } from '../build/risks.js';
import { markersInComments } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { importsHiddenFromCoqdep, unlistedImports } from '../build/unlisted.js';
import { stampOf } from '../files/disk.js';
import { Fault } from '../messages/fault.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Progress } from '../messages/remarks.js';
import { advise } from './advice.js';
import { checkAffected } from './affected.js';
import type { Call } from './call.js';
import { Job } from './job.js';
import { askingFor, withOverlay } from './overlays.js';
import { clearLitterIn } from './recovery.js';
import { checkRestOfBuild } from './rest-of-build.js';
import { builtAmong, filesUnder, goneUnder, unitsUnder } from './survey.js';

export async function checkProject(
  call: Call,
  project: string | undefined,
  { budgetMs, affected }: { budgetMs?: number; affected?: boolean } = {},
): Promise<Outcome> {
  const folder = await call.folder(project);
  return Job.run(call, { tool: 'check_project', path: folder, budgetMs }, async (job) => {
    const check = new ProjectCheck(folder, job);
    job.soFar = () => check.soFar();
    const outcome = await job.step((step) =>
      step.retryOnChange(() => {
        // A verdict is handed over only while all that it has read still holds.
        call.snapshot = step.snapshot;
        return affected && step.services.settings.build ? check.attemptAffected(step) : check.attempt(step);
      }),
    );
    return outcome ?? { ...check.soFar(), stopped: job.stopped, notReached: check.notReached(call) };
  });
}

class ProjectCheck {
  /** One for each attempt, since an edit meanwhile starts another. */
  readonly #builds: Build[] = [];
  readonly #failedTests: BuildOptions['failedTests'] = new Map();
  #affected?: AffectedCheck;
  #survey?: { units: Unit[]; leftOut: number; diagnostics: Diagnostic[] };

  constructor(
    private readonly folder: string,
    private readonly job: Job,
  ) {}

  /** Each file that it is done with, and why it fails if it does. */
  get #settled(): Map<Unit, Blocked | undefined> {
    if (this.#affected) return new Map([...this.#affected.settled].map(([unit, { failure }]) => [unit, failure]));
    const statuses = [...(this.#builds.at(-1)?.settled ?? [])];
    return new Map(statuses.map(([unit, status]) => [unit, 'culprit' in status ? status : undefined]));
  }

  soFar(): Outcome<'built'> {
    const settled = this.#settled;
    const failures = [...settled.values()].filter((each) => each !== undefined);
    const causes = new Map(failures.map(({ culprit, diagnostics }) => [culprit, diagnostics]));
    const all = (part: 'built' | 'restored'): string[] => [...new Set(this.#builds.flatMap((each) => each[part]))];
    return {
      kind: 'built',
      files: settled.size,
      blocked: failures.length - causes.size,
      leftOut: this.#survey?.leftOut ?? 0,
      built: all('built'),
      restored: all('restored'),
      diagnostics: [...(this.#survey?.diagnostics ?? []), ...[...causes.values()].flat()],
    };
  }

  notReached(call: Call): Outcome['notReached'] {
    // With `past_broken`, a file whose import fails is still to be checked.
    const isDone = ([{ file }, failure]: [Unit, Blocked | undefined]): boolean =>
      !call.options.pastBroken || (failure?.culprit ?? file) === file;
    const settled = new Set([...this.#settled].filter(isDone).map(([{ file }]) => file));
    const files = this.#survey?.units.map(({ file }) => file) ?? filesUnder(call, this.folder);
    return files.filter((file) => !settled.has(file)).map((file) => ({ file, line: 1 }));
  }

  async attemptAffected(call: Call): Promise<Outcome> {
    const sources = call.snapshot.nested();
    const graph = call.graph(sources);
    const { units, diagnostics } = await this.#find(call, graph);
    await graph.closure(units);
    const options = { ...this.#optionsOf(call, graph, units), askWorker: askingFor(call) };
    this.#affected = new AffectedCheck(call.services, graph.unrecorded(), options);
    const { hasPassed, ...affected } = await checkAffected(call, this.#affected, {
      folder: this.folder,
      units,
      sources,
    });
    if (hasPassed || !call.options.pastBroken) return advise(call, { ...this.soFar(), checked: 'affected', affected });
    const past = await pastBroken(call, units);
    return advise(call, { ...this.soFar(), ...past, diagnostics: [...diagnostics, ...past.diagnostics] });
  }

  #optionsOf(call: Call, graph: Graph, units: readonly Unit[]): BuildOptions {
    const progress = ({ done, total, ...update }: Progress): void =>
      done === undefined || !total ? call.caller.progress(update) : this.job.advance({ ...update, done, total });
    const { urgencyOf } = new Risks(call.services.passed, graph, units, call.caller.signal);
    return { ...call.buildOptions, progress, urgencyOf, failedTests: this.#failedTests };
  }

  async #find(call: Call, graph: Graph): Promise<{ units: Unit[]; diagnostics: Diagnostic[] }> {
    const { folder } = this;
    const { units: sources, diagnostics } = await unitsUnder(call, graph, folder);
    const units = await builtAmong(graph, sources);
    this.#survey = { units, leftOut: sources.length - units.length, diagnostics };
    const homes = new Set(sources.flatMap(({ file, root }) => [dirname(file), root.folder]));
    const { build, readOnly } = call.services.settings;
    if (build && !readOnly) call.notices.push(...(await clearLitterIn(homes)));
    diagnostics.push(
      ...goneUnder(call, folder, sources),
      ...(await unlistedImports(graph, units)),
      ...(await importsHiddenFromCoqdep(graph, units)),
    );
    return this.#survey;
  }

  async attempt(call: Call): Promise<Outcome> {
    const [{ folder }, graph] = [this, call.graph()];
    const { units, diagnostics } = await this.#find(call, graph);
    const build = new Build(call.services, graph, this.#optionsOf(call, graph, units));
    this.#builds.push(build);
    const statuses = [...(await build.run(units))];
    const isBuilt = statuses.every(([, each]) => 'compiled' in each);
    if (isBuilt) diagnostics.push(...(await checkRestOfBuild(call, folder, units)));
    call.confirm(call.snapshot, folder);
    const stale = statuses.flatMap(([{ file }, each]) => ('stale' in each ? [file] : []));
    if (stale.length > 0) throw new Fault('stale_dependency', { kind: 'notBuilding', stale });
    await build.publish();
    build.notices.push(
      ...markersInComments(
        call.snapshot,
        units.map(({ file }) => file),
      ),
    );

    const outcome = { ...this.soFar(), notices: build.notices };
    if (call.options.pastBroken && !isBuilt) {
      const past = await pastBroken(call, units);
      return advise(call, {
        ...outcome,
        ...past,
        diagnostics: [...diagnostics, ...past.diagnostics, ...build.warnings],
      });
    }
    const warnings = await Promise.all(
      statuses.flatMap(([unit, each]) =>
        'compiled' in each ? call.services.ledger.warningsOf(unit, stampOf(each.compiled)) : [],
      ),
    );
    const count = warnings.filter(({ unknown }) => unknown).length;
    if (count > 0) build.notices.push({ kind: 'warningsUnknown', count });
    const errors = outcome.diagnostics ?? [];
    return advise(call, {
      ...outcome,
      diagnostics: [...errors, ...build.warnings, ...warnings.flatMap((each) => each.warnings)],
    });
  }
}

function pastBroken(call: Call, units: readonly Unit[]): Promise<ReturnType<BrokenProofs['among']>> {
  const broken = new BrokenProofs();
  return withOverlay(call, { fallback: admittingBroken(broken.add) }, async (overlay) =>
    broken.among(await overlay.run(units.map(({ file }) => file))),
  );
}
