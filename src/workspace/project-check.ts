// The job that builds every root below a folder, and says what fails.

import { dirname } from 'node:path';
import { admittingBroken, BrokenProofs } from '../build/broken-proofs.js';
import { Build, type Status } from '../build/build.js';
import type { Unit } from '../build/unit.js';
import { unlistedImports } from '../build/unlisted.js';
import { stampOf } from '../files/disk.js';
import { Fault } from '../messages/fault.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Progress } from '../messages/remarks.js';
import { clearLitter } from '../process/file-lock.js';
import { advise } from './advice.js';
import type { Call } from './call.js';
import { Job } from './job.js';
import { withOverlay } from './overlays.js';
import { checkRestOfBuild } from './rest-of-build.js';
import { builtAmong, filesUnder, goneUnder, unitsUnder } from './survey.js';

export async function checkProject(call: Call, project: string | undefined, budgetMs?: number): Promise<Outcome> {
  const folder = await call.folder(project);
  return Job.run(call, { tool: 'check_project', path: folder, budgetMs }, async (job) => {
    const check = new ProjectCheck(folder, job);
    job.soFar = () => check.soFar();
    const outcome = await job.step((step) =>
      step.retryOnChange(() => {
        // A verdict is handed over only while all that it has read still holds.
        call.snapshot = step.snapshot;
        return check.attempt(step);
      }),
    );
    return outcome ?? { ...check.soFar(), stopped: job.stopped, notReached: check.notReached(call) };
  });
}

class ProjectCheck {
  /** One for each attempt, since an edit meanwhile starts another. */
  readonly #builds: Build[] = [];
  #survey?: { units: Unit[]; leftOut: number; diagnostics: Diagnostic[] };

  constructor(
    private readonly folder: string,
    private readonly job: Job,
  ) {}

  get #statuses(): ReadonlyMap<Unit, Status> {
    return this.#builds.at(-1)?.settled ?? new Map();
  }

  soFar(): Outcome<'built'> {
    const failures = [...this.#statuses.values()].flatMap((each) => ('culprit' in each ? [each] : []));
    const causes = new Map(failures.map(({ culprit, diagnostics }) => [culprit, diagnostics]));
    const all = (part: 'built' | 'restored'): string[] => [...new Set(this.#builds.flatMap((each) => each[part]))];
    return {
      kind: 'built',
      files: this.#statuses.size,
      blocked: failures.length - causes.size,
      leftOut: this.#survey?.leftOut ?? 0,
      built: all('built'),
      restored: all('restored'),
      diagnostics: [...(this.#survey?.diagnostics ?? []), ...[...causes.values()].flat()],
    };
  }

  notReached(call: Call): Outcome['notReached'] {
    const settled = new Set([...this.#statuses.keys()].map(({ file }) => file));
    const files = this.#survey?.units.map(({ file }) => file) ?? filesUnder(call, this.folder);
    return files.filter((file) => !settled.has(file)).map((file) => ({ file, line: 1 }));
  }

  async attempt(call: Call): Promise<Outcome> {
    const [{ folder, job }, graph] = [this, call.graph()];
    const progress = ({ done, total, ...update }: Progress): void =>
      done === undefined || !total ? call.caller.progress(update) : job.advance({ ...update, done, total });
    const build = new Build(call.services, graph, { ...call.buildOptions, progress });
    this.#builds.push(build);
    const { units: sources, diagnostics } = await unitsUnder(call, graph, folder);
    const units = await builtAmong(graph, sources);
    this.#survey = { units, leftOut: sources.length - units.length, diagnostics };
    const homes = new Set(sources.flatMap(({ file, root }) => [dirname(file), root.folder]));
    if (call.services.settings.build) await Promise.allSettled([...homes].map(clearLitter));
    diagnostics.push(...goneUnder(call, folder, sources), ...(await unlistedImports(graph, units)));

    const statuses = [...(await build.run(units))];
    const isBuilt = statuses.every(([, each]) => 'compiled' in each);
    if (isBuilt) diagnostics.push(...(await checkRestOfBuild(call, folder, units)));
    call.confirm(call.snapshot, folder);
    const stale = statuses.flatMap(([{ file }, each]) => ('stale' in each ? [file] : []));
    if (stale.length > 0) throw new Fault('stale_dependency', { kind: 'notBuilding', stale });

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
    const errors = outcome.diagnostics ?? [];
    return advise(call, { ...outcome, diagnostics: [...errors, ...build.warnings, ...warnings.flat()] });
  }
}

function pastBroken(call: Call, units: readonly Unit[]): Promise<ReturnType<BrokenProofs['among']>> {
  const broken = new BrokenProofs();
  return withOverlay(call, { fallback: admittingBroken(broken.add) }, async (overlay) =>
    broken.among(await overlay.run(units.map(({ file }) => file))),
  );
}
