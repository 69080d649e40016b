// Samples the memory of the server and of its provers while the soak runs, and judges both.
import { median } from '../speed/measure.mjs';
import { descendants, residentMb } from './processes.mjs';

const SAMPLE_MS = 200;
const LONGEST_EXCESS_MS = 2000;
const MOST_GROWTH = 0.1;
/** In a shorter run the second half is still the warm-up of the heap and the caches. */
const STEADY_CALLS = 5000;

export class Gauge {
  /** Every descendant of the server that was ever seen. */
  seen = new Map();
  #samples = [];
  #timer;

  /** `progress` says what share of the calls is done. */
  constructor(pid, progress) {
    this.#timer = setInterval(() => {
      const children = descendants(pid);
      for (const child of children) this.seen.set(child.pid, child);
      // The one Node child is the server's reaper.
      const provers = children.filter(({ name, state }) => name !== 'node' && state !== 'Z');
      this.#samples.push({
        at: performance.now(),
        progress: progress(),
        node: residentMb(pid),
        count: provers.length,
        provers: provers.reduce((total, child) => total + residentMb(child.pid), 0),
      });
    }, SAMPLE_MS);
  }

  get latest() {
    const { node = 0, provers = 0, count = 0 } = this.#samples.at(-1) ?? {};
    return `Node ${node.toFixed()} MB, ${count} provers ${provers.toFixed()} MB`;
  }

  stop() {
    clearInterval(this.#timer);
  }

  findings({ budget, calls }) {
    let [longest, peak, lastWithin] = [0, 0, this.#samples[0]?.at];
    for (const { at, provers } of this.#samples) {
      if (provers <= budget) lastWithin = at;
      longest = Math.max(longest, at - lastWithin);
      peak = Math.max(peak, provers);
    }
    const [middle, end] = [0.5, 1].map((point) =>
      median(
        this.#samples.filter(({ progress }) => progress > point - 0.1 && progress <= point).map(({ node }) => node),
      ),
    );
    const growth = end / middle - 1;
    const steady = calls >= STEADY_CALLS;
    return [
      {
        holds: peak > 0 && longest <= LONGEST_EXCESS_MS,
        text: `provers peaked at ${peak.toFixed()} of ${budget} MB; longest time over it ${longest.toFixed()} ms`,
      },
      {
        holds: steady ? growth < MOST_GROWTH : undefined,
        text:
          `Node went from ${middle?.toFixed()} to ${end?.toFixed()} MB over the second half (${(growth * 100).toFixed(1)}%)` +
          (steady ? '' : `; not judged below ${STEADY_CALLS} calls`),
      },
    ];
  }
}
