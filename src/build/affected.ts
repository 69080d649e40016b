// Checks what the changes since the last exact build can affect, in a scratch folder, and runs no other proof.

import { stringEndingComment } from '../syntax/compiler-only.js';
import { Document } from '../syntax/document.js';
import { readAux, type Taken } from './aux-file.js';
import { Build } from './build.js';
import type { BuildOptions } from './builder.js';
import type { Blocked } from './freshness.js';
import type { Graph } from './graph.js';
import type { GraphKeys } from './graph-keys.js';
import { type Lightened, lightened } from './lightening.js';
import { OverlayBuild, type OverlayOptions, type OverlayServices } from './overlay.js';
import { orderOf } from './passed-items.js';
import type { Unit } from './unit.js';

/** `failure` may be that of an import. */
export interface Verdict {
  failure?: Blocked;
  /** An earlier build has met that failure in the same sources. */
  isKnown?: boolean;
  /** Numbers of proofs. */
  run: number;
  skipped: number;
}

/** In the `light` one, proofs that are known to pass are admitted. */
type Builds = Record<'light' | 'exact', OverlayBuild>;

export class AffectedCheck {
  readonly settled = new Map<Unit, Verdict>();
  readonly #verdicts = new Map<Unit, Promise<Verdict>>();
  readonly #texts = new Map<Unit, () => Lightened>();
  readonly #taken = new Map<Unit, Taken | undefined>();
  /** The files whose own text has had to be compiled. */
  readonly #whole = new Set<Unit>();

  constructor(
    private readonly services: OverlayServices,
    private readonly graph: Graph,
    private readonly options: BuildOptions & Pick<OverlayOptions, 'askWorker'>,
  ) {}

  /** Says whether the exact build has anything left to do. */
  async run(files: readonly string[]): Promise<boolean> {
    const { services, graph, options } = this;
    const survey = new Build(services, graph, { ...options, dryRun: true });
    const statuses = await survey.run(await Promise.all(files.map((file) => graph.unit(file))));
    const keys = await services.passed.keysIn(graph);
    const how: OverlayOptions = {
      ...options,
      textOf: (unit) => this.#texts.get(unit)?.().bytes,
      onProducts: (unit, text, { aux }) => this.#taken.set(unit, readAux(aux?.toString() ?? '', new Document(text))),
      fallback: (build, unit, _text, errors) => {
        if (errors?.every((error) => this.#texts.get(unit)?.().isOwn(error))) return Promise.resolve(undefined);
        this.#whole.add(unit);
        return Promise.resolve(build.bytesOf(unit.file));
      },
    };
    const withBuilds = (use: (builds: Builds) => Promise<void>): Promise<void> =>
      OverlayBuild.of(services, graph, options, (exact) =>
        OverlayBuild.of(services, graph, how, (light) => use({ light, exact })),
      );
    await withBuilds(async (builds) => {
      for (const [unit, status] of statuses) {
        const failure =
          'culprit' in status ? status : survey.knownFailures.find(({ culprit }) => culprit === unit.file);
        const verdict = this.#verdictOn(unit, { failure, isFresh: 'compiled' in status }, keys, builds);
        this.#verdicts.set(
          unit,
          verdict.then((each) => (this.settled.set(unit, each), each)),
        );
      }
      await Promise.allSettled(this.#verdicts.values());
      await Promise.all(this.#verdicts.values());
    });
    return [...statuses.values()].some((status) => 'stale' in status);
  }

  async #verdictOn(
    unit: Unit,
    { failure, isFresh }: { failure?: Blocked; isFresh: boolean },
    keys: GraphKeys,
    { light, exact }: Builds,
  ): Promise<Verdict> {
    if (failure) return { failure, isKnown: true, run: 0, skipped: 0 };
    const links = await this.graph.links(unit);
    for (const link of links.units) {
      const { failure } = (await this.#verdicts.get(link.unit)) ?? {};
      if (failure) return { failure, run: 0, skipped: 0 };
    }
    if (isFresh) return { run: 0, skipped: (await keys.summaryOf(unit)).proofs };

    const file = await keys.read(unit);
    const total = file.document.proofs.length;
    const exactly = async (): Promise<Verdict> => {
      const status = (await exact.run([unit.file])).get(unit.file);
      return { failure: status && 'culprit' in status ? status : undefined, run: total, skipped: 0 };
    };
    if (stringEndingComment(file.document) || (await this.services.passed.isContradicted(unit))) return exactly();
    let lighter: Lightened | undefined;
    const text = (): Lightened => (lighter ??= lightened(file));
    // Only running dune's rules shows whether what they generate has changed.
    if (!links.generated[0]) this.#texts.set(unit, text);
    if (!links.generated[0] && file.passed.items.includes(orderOf(file))) {
      await keys.settle(file);
      return { run: 0, skipped: total };
    }
    const status = (await light.run([unit.file])).get(unit.file);
    const skipped = this.#texts.has(unit) && !this.#whole.has(unit) ? text().skipped : 0;
    // An extraction looks inside proofs, and may have failed for an admitted one.
    if (status && 'culprit' in status && file.document.sentences.some(({ code }) => code.includes('Extraction ')))
      return exactly();
    if (status && 'culprit' in status) return { failure: status, run: total - skipped, skipped };
    // A proof that has taken the same variables as before affects none of its users.
    await keys.settle(await keys.read(unit, { run: () => this.#taken.get(unit) }));
    return { run: total - skipped, skipped };
  }
}
