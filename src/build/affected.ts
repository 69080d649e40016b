// Checks what the changes since the last exact build can affect, in a scratch folder, and runs no other proof.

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
  /** Numbers of proofs. */
  run: number;
  skipped: number;
}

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
    await OverlayBuild.of(services, graph, how, async (overlay) => {
      for (const [unit, status] of statuses) {
        const failure =
          'culprit' in status ? status : survey.knownFailures.find(({ culprit }) => culprit === unit.file);
        const verdict = this.#verdictOn(unit, { failure, isFresh: 'compiled' in status }, keys, overlay);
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
    overlay: OverlayBuild,
  ): Promise<Verdict> {
    if (failure) return { failure, run: 0, skipped: 0 };
    const links = await this.graph.links(unit);
    for (const link of links.units) {
      const { failure } = (await this.#verdicts.get(link.unit)) ?? {};
      if (failure) return { failure, run: 0, skipped: 0 };
    }
    if (isFresh) return { run: 0, skipped: (await keys.summaryOf(unit)).proofs };

    const file = await keys.read(unit);
    const total = file.document.proofs.length;
    let lighter: Lightened | undefined;
    const text = (): Lightened => (lighter ??= lightened(file));
    // Only running dune's rules shows whether what they generate has changed.
    if (!links.generated[0]) this.#texts.set(unit, text);
    if (!links.generated[0] && file.passed.items.includes(orderOf(file))) {
      await keys.settle(file);
      return { run: 0, skipped: total };
    }
    const status = (await overlay.run([unit.file])).get(unit.file);
    const skipped = this.#texts.has(unit) && !this.#whole.has(unit) ? text().skipped : 0;
    if (status && 'culprit' in status) return { failure: status, run: total - skipped, skipped };
    // A proof that has taken the same variables as before affects none of its users.
    await keys.settle(await keys.read(unit, { run: () => this.#taken.get(unit) }));
    return { run: total - skipped, skipped };
  }
}
