// A model, not a measurement: how long stdpp would take on a cluster, from the times that its files take here.
// Usage: cluster.mjs [PROVER]
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { withPaths } from '../dist/modules/src/build/estimates.js';
import { SMALLEST_MS } from '../dist/modules/src/build/slurm.js';
import { Store } from '../dist/modules/src/store/store.js';
import { machineOf } from '../scripts/lib/isolation.mjs';
import { provers } from '../scripts/lib/provers.mjs';
import { copyOfStdpp, installed } from './lib/corpus.mjs';
import { withServer, withTree } from './lib/scratch.mjs';
import { succeeding } from './speed/measure.mjs';

const START_MS = 250;
const LOCAL_CORES = 2;

const [prover] = provers(process.argv[2]);
const names = readdirSync(dirname(installed(prover, 'stdpp/base.v'))).filter((name) => name.endsWith('.v'));
const files = copyOfStdpp(
  prover,
  names.map((name) => basename(name, '.v')),
);

const jobs = await withTree({ ...files, _CoqProject: '-Q . Copy\n-arg -w -arg -all\n' }, async (root) => {
  const { order, edges } = await withServer(root, { prover }, async ({ call }) => {
    await succeeding(call('check_project'));
    const graph = { order: [], edges: [] };
    for (let offset = 0; offset !== undefined;) {
      const page = await succeeding(call('project_graph', { offset }));
      for (const list of ['order', 'edges']) graph[list].push(...page[list]);
      offset = page.next_offset;
    }
    return graph;
  });
  const store = new Store({ folder: machineOf(root).ROCQ_QUARRY_STORE }, console.error);
  const timed = new Map();
  for (const file of order) {
    const { ms } = await store.get('time', `${prover.version} Copy.${basename(file, '.v')}`);
    timed.set(file, { ms, needs: edges.flatMap(({ from, to }) => (from === file ? [to] : [])) });
  }
  return timed;
});

/** Each node has one core. Whenever one is free it takes the ready job with the longest path. */
function modelled(nodes) {
  const waiting = [...withPaths(jobs)].sort(([, a], [, b]) => b.pathMs - a.pathMs);
  const [free, done] = [{ local: LOCAL_CORES, cluster: nodes }, new Set()];
  const running = [];
  let now = 0;
  while (done.size < jobs.size) {
    for (const entry of [...waiting]) {
      const [file, { ms }] = entry;
      const place = ms < SMALLEST_MS ? 'local' : 'cluster';
      if (free[place] === 0 || !jobs.get(file).needs.every((needed) => done.has(needed))) continue;
      free[place]--;
      waiting.splice(waiting.indexOf(entry), 1);
      running.push({ file, place, end: now + ms + (place === 'cluster' ? START_MS : 0) });
    }
    const { file, place, end } = running.sort((a, b) => a.end - b.end).shift();
    now = end;
    free[place]++;
    done.add(file);
  }
  return now;
}

const seconds = (ms) => `${Math.round(ms / 1000)} s`;
const total = [...jobs.values()].reduce((sum, { ms }) => sum + ms, 0);
console.log(
  `${jobs.size} files, ${seconds(total)} in all; the longest path is ${seconds(Math.max(...[...withPaths(jobs).values()].map(({ pathMs }) => pathMs)))}.`,
);
for (const nodes of [1, 2, 4, 8, 16, 32, 64]) console.log(`${nodes} nodes: ${seconds(modelled(nodes))} (modelled)`);
