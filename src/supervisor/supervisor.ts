// Routes each request to its root's worker.

import { Fault, MOST_WAITING_CALLS, tooManyCalls } from '../messages/fault.js';
import type { Outcome } from '../messages/request.js';
import type { RootEntry } from '../messages/result.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Root } from '../project/root.js';
import { MemoryGovernor } from './memory.js';
import { Station, type Surroundings } from './station.js';
import type { Errand } from './thread.js';
import { type Claim, Turns } from './turns.js';

const MOST_STATIONS = 1024;

export class Supervisor {
  readonly #stations = new Map<string, Station>();
  readonly #turns = new Turns();
  readonly #memory: MemoryGovernor;
  #closed = false;

  constructor(
    private readonly surroundings: Surroundings,
    memoryBudgetMb: number,
  ) {
    this.#memory = new MemoryGovernor(
      memoryBudgetMb,
      () => [...this.#stations.values()],
      surroundings.custodian,
      surroundings.warn,
    );
  }

  get folders(): string[] {
    return [...this.#stations.keys()];
  }

  /** Restarts any root at or above a folder whose project files have changed. */
  review(folder: string): void {
    for (const each of ancestors(folder)) this.#stations.get(each)?.review();
  }

  /** Counts a call as waiting on a root until the function returned is called. */
  enter(root: Root): () => void {
    const station = this.#stationOf(root);
    if (station.calls >= MOST_WAITING_CALLS) throw tooManyCalls(root.folder);
    station.calls++;
    return () => void station.calls--;
  }

  warmUp(root: Root): void {
    if (!this.#closed) this.#stationOf(root).warmUp();
  }

  serve(root: Root, claim: Claim, errand: Errand): Promise<Outcome> {
    const station = this.#stationOf(root);
    return this.#turns.take(claim, errand.signal, (signal) =>
      this.#memory.admit(station, signal, () => {
        if (this.#closed) throw new Fault('cancelled', 'The server is shutting down.');
        return station.serve({ ...errand, signal });
      }),
    );
  }

  /** Acts on the roots at or below a folder, or else on the one that it is in. Returns those. */
  async restart(folder: string, onlyStop: boolean): Promise<string[]> {
    const all = [...this.#stations.values()];
    const below = this.#stations.has(folder)
      ? all.filter((station) => station.folder === folder)
      : all.filter((station) => isWithin(folder, station.folder));
    const stations =
      below.length > 0 ? below : [...ancestors(folder)].flatMap((each) => this.#stations.get(each) ?? []).slice(0, 1);
    for (const station of stations) station.forgive();
    await Promise.all(
      stations.map((station) => (onlyStop ? station.stop() : station.restart('restart_project was called'))),
    );
    return stations.map((station) => station.folder);
  }

  status(): Promise<RootEntry[]> {
    return Promise.all(
      [...this.#stations.values()].map(async (station) => {
        station.review();
        return { ...station.describe(), memory_mb: await this.#memory.megabytes(station.pids) };
      }),
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#stations.values()].map((station) => station.stop()));
  }

  #stationOf({ folder, watched }: Root): Station {
    const station = this.#stations.get(folder) ?? this.#open(folder);
    station.watch(watched);
    return station;
  }

  #open(folder: string): Station {
    if (this.#stations.size >= MOST_STATIONS) {
      const [idlest] = [...this.#stations.values()]
        .filter(({ calls }) => calls === 0)
        .sort((a, b) => a.lastUsed - b.lastUsed);
      if (idlest) {
        this.#stations.delete(idlest.folder);
        void idlest.stop();
      }
    }
    const station = new Station(folder, this.surroundings);
    this.#stations.set(folder, station);
    return station;
  }
}
