// Makes the soak's calls, deals out its faults between them, and keeps the score.
import { chance } from './numbers.mjs';
import { killThread, threadsKilled } from './mortal-server.mjs';

/** For each error that faults can justify: how many it takes, and how long before the call they may have come. */
const EXCUSES = {
  prover_crashed: { faults: 2, sinceMs: 2000 },
  crash_budget: { faults: 6, sinceMs: 90_000 },
};

export class Unanswered extends Error {}

export class Trial {
  answered = 0;
  excused = 0;
  latencies = [];
  misses = { unanswered: [], verdicts: [], edits: [] };
  #dealt = { provers: 0, rewrites: 0 };
  /** A dead thread's root is not known from outside. */
  #faults = [];
  #dealing = false;
  #random;
  #deadline;

  constructor(server, roots, sizes) {
    Object.assign(this, { server, roots, sizes });
    this.#random = chance(sizes.seed, 'faults');
    this.#deadline = performance.now() + sizes.minutes * 60_000;
  }

  get over() {
    const complete = this.answered >= this.sizes.calls && this.faults.total >= this.sizes.faults;
    return complete || performance.now() > this.#deadline;
  }

  /** Only those that found a victim. */
  get faults() {
    const [{ provers, rewrites }, threads] = [this.#dealt, threadsKilled(this.server)];
    return { provers, rewrites, threads, total: provers + rewrites + threads };
  }

  /** Repeats a call that is pending, or that was refused for a reason which the faults justify. */
  async call(root, tool, args) {
    const started = performance.now();
    let result;
    do {
      result = await this.server.once(tool, args).catch((error) => {
        throw new Unanswered(`${tool} in ${root.folder}: ${error.message}`);
      });
      if (result.status === 'pending' && performance.now() > this.#deadline)
        throw new Unanswered(`${tool} in ${root.folder} was still pending when time ran out`);
    } while (result.status === 'pending');
    this.answered++;
    this.latencies.push(performance.now() - started);
    await this.#dealIfDue();
    if (result.status !== 'error') return result;

    const excuse = EXCUSES[result.error.code];
    const blows = this.#faults.filter(
      ({ at, folder = root.folder }) => folder === root.folder && at > started - excuse?.sinceMs,
    );
    if (!(blows.length >= excuse?.faults)) throw new Error(`${tool} answered ${result.error.code}: ${result.summary}`);
    this.excused++;
    await this.server.call('restart_project', { project: root.folder });
    return result.written ? result : this.call(root, tool, args);
  }

  /** Faults are spread evenly over the calls, so that their number does not depend on the machine's speed. */
  async #dealIfDue() {
    const { calls, faults } = this.sizes;
    if (this.#dealing || this.faults.total >= Math.min(faults, Math.floor((this.answered / calls) * (faults + 1))))
      return;
    this.#dealing = true;
    const { roots } = await this.server.call('server_status');
    this.#dealing = false;
    const victim = this.#random.pick(roots.filter(({ pids }) => pids.length > 0));
    if (!victim) return;
    const kind = this.#random.pick(['prover', 'thread', 'project']);
    this.#faults.push({ at: performance.now(), folder: kind === 'thread' ? undefined : victim.root });
    if (kind === 'thread') killThread(this.server);
    else if (kind === 'prover') this.#killProver(this.#random.pick(victim.pids));
    else this.#rewrite(victim.root);
  }

  #killProver(pid) {
    try {
      process.kill(pid, 'SIGKILL');
      this.#dealt.provers++;
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }

  #rewrite(folder) {
    this.roots.find((root) => root.folder === folder).rewrite();
    this.#dealt.rewrites++;
  }
}
