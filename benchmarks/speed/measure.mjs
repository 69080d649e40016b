// Clocks, and the medians of what they show.
import { run } from '../../scripts/lib/provers.mjs';

export const SAMPLES = 200;
export const BLOCK = 50;

export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median of what `sample` returns, after a quarter as many rounds to warm up. */
export async function medianOf(count, sample) {
  const values = [];
  for (let round = 0; round < count + (count >> 2); round++) values.push(await sample(round));
  return median(values.slice(-count));
}

/** The median times of several pieces of work, taken in alternating blocks so that drift hits them alike. */
export async function medianTimes(count, ...works) {
  const block = Math.min(count, BLOCK);
  const values = works.map(() => []);
  for (let round = 0; round < count * 2; round += block) {
    for (const [index, work] of works.entries()) {
      for (let step = 0; step < block; step++) values[index].push(await time(() => work(round + step)));
    }
  }
  return values.map((each) => median(each.slice(-count)));
}

/** The median of each figure that `measure` returns, over several rounds. */
export async function mediansOf(rounds, measure) {
  const all = [];
  for (let round = 0; round < rounds; round++) all.push(await measure());
  return Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((figures) => figures[key]))]));
}

/** A figure is worth nothing if the call did not do its work. */
export async function succeeding(answer) {
  const result = await answer;
  if (result.status !== 'ok') throw new Error(`A timed call failed: ${result.text}`);
  return result;
}

export function timeProgram(prover, program, args, cwd) {
  const start = performance.now();
  const { ok, stdout, stderr } = run(prover, program, args, cwd);
  if (!ok) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return { ms: performance.now() - start, stdout };
}

/** `target` bounds `ours / baseline`. */
export function row(work, ours, against, baseline, target, unit = 'ms') {
  return { work, ours, against, baseline, target, unit };
}
