// Many callers over many roots, under a memory budget and a rain of faults.
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../../scripts/lib/client.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { Gauge } from './gauge.mjs';
import { mortalCommand } from './mortal-server.mjs';
import { median } from '../speed/measure.mjs';
import { chance } from './numbers.mjs';
import { isRunning } from './processes.mjs';
import { Root } from './root.mjs';
import { Trial, Unanswered } from './trial.mjs';
import { Visit } from './visit.mjs';

const REPORT_MS = 30_000;
const CLEAN_UP_MS = 3000;
const MOST_MISSES = 20;

export async function endurance(prover, sizes, say) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-soak-')));
  const scratch = join(folder, 'tmp');
  mkdirSync(scratch);
  const roots = Array.from({ length: sizes.roots }, (_, index) => new Root(join(folder, `root${index}`)));
  const flags = ['--memory-budget', `${sizes.budget}`, '--log-file', join(folder, 'server.log')];
  const server = await startServer(folder, { prover, argv: mortalCommand(prover, flags), env: { TMPDIR: scratch } });

  const started = performance.now();
  const trial = new Trial(server, roots, sizes);
  const gauge = new Gauge(server.pid, () => Math.min(1, trial.answered / sizes.calls));
  const reports = setInterval(
    () => say(`${trial.answered} calls, ${trial.faults.total} faults, ${gauge.latest}`),
    REPORT_MS,
  );
  const visited = new Set();
  await Promise.all(Array.from({ length: sizes.callers }, (_, index) => caller(trial, index, visited)));
  const seconds = (performance.now() - started) / 1000;
  clearInterval(reports);
  gauge.stop();
  await server.close();
  writeFileSync(join(folder, 'server.stderr'), server.stderr());

  const left = () => [
    ...[...gauge.seen.values()].filter(isRunning).map(({ name, pid }) => `${name} ${pid}`),
    ...readdirSync(scratch),
  ];
  for (const since = performance.now(); left().length > 0 && performance.now() - since < CLEAN_UP_MS;) await sleep(50);
  const { answered, excused, faults, misses, latencies } = trial;
  const marks = roots.reduce((total, root) => total + root.marks.size, 0);
  const findings = [
    {
      holds: answered >= sizes.calls && visited.size === roots.length,
      text: `${answered} calls from ${sizes.callers} callers over ${visited.size} roots in ${seconds.toFixed()} s; median ${median(latencies)?.toFixed()} ms`,
    },
    {
      holds: faults.total >= sizes.faults,
      text: `${faults.total} faults: ${faults.provers} provers killed, ${faults.threads} threads killed, ${faults.rewrites} project files rewritten`,
    },
    { text: `${excused} calls were refused after repeated faults in their root, and made again` },
    none('calls unanswered', misses.unanswered),
    none('wrong verdicts', misses.verdicts),
    none(`of ${marks} pieces of text lost or doubled`, [
      ...misses.edits,
      ...roots.flatMap((root) => root.discrepancies()),
    ]),
    none(`of ${gauge.seen.size} processes, or their scratch folders, left`, left()),
    none(
      `of ${roots.length} files refused by coqc`,
      roots.flatMap((root) => refusal(prover, root)),
    ),
    ...gauge.findings(sizes),
  ];
  if (findings.some(({ holds }) => holds === false))
    findings.push({ text: `the files and the log are kept in ${folder}` });
  else rmSync(folder, { recursive: true });
  return findings;
}

/** Like an agent, a caller stays in one root for a burst of calls. Once every root has had one, callers may meet. */
async function caller(trial, index, visited) {
  const { roots, sizes, misses } = trial;
  const random = chance(sizes.seed, `caller ${index}`);
  let words = 0;
  const fresh = () => `c${index}n${words++}w`;
  const going = () => !trial.over && Object.values(misses).flat().length < MOST_MISSES;
  while (going()) {
    const root = roots.find((each) => !visited.has(each)) ?? random.pick(roots);
    visited.add(root);
    root.visitors++;
    await root.reserved;
    const visit = new Visit(trial, root, random, fresh);
    try {
      for (let step = 0; step < sizes.burst && going(); step++) await visit.step();
    } catch (error) {
      misses[error instanceof Unanswered ? 'unanswered' : 'verdicts'].push(`${root.folder}: ${error.stack}`);
    }
    root.visitors--;
  }
}

function refusal(prover, { folder, file, flags }) {
  const { ok, stderr } = run(prover, 'coqc', ['-Q', '.', 'Soak', ...flags, file], folder);
  return ok ? [] : [stderr];
}

function none(what, cases) {
  return { holds: cases.length === 0, text: [`${cases.length} ${what}`, ...cases.slice(0, 5)].join('\n      ') };
}
