// The calls that an agent makes all day, on provers that are already running.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Coqidetop } from '../../dist/modules/src/prover/coqidetop.js';
import { RocqLsp } from '../../dist/modules/src/prover/rocq-lsp.js';
import { withServer, withTree } from '../lib/scratch.mjs';
import { BLOCK, medianOf, medianTimes, row, SAMPLES, succeeding, time, timeProgram } from './measure.mjs';

const ROOTS = 8;
const OPENING = ['Require Import Lia.', 'Lemma t : forall n m : nat, n + m = m + n.', 'Proof.'];
const SMALL = `${OPENING.join('\n')}\nAdmitted.\n`;

const FILES = Object.fromEntries(
  Array.from({ length: ROOTS }, (_, root) => [
    [`r${root}/_CoqProject`, `-Q . R${root}\n`],
    [`r${root}/Small.v`, SMALL],
  ]).flat(),
);

let serial = 0;

/** Never the same twice, so that no cache can answer. */
export const freshTactic = () => `intros n${++serial} m.`;

const stepIn = (root, index) => ({ file: join(root, `r${index}/Small.v`), name: 't', tactic: freshTactic() });

/** The adapter alone, in this thread: one run and one request for goals. */
async function withBareProver(prover, scratch, use) {
  const program =
    prover.backend === 'rocq-lsp' ? 'coq-lsp' : prover.version.startsWith('8.') ? 'coqidetop.opt' : 'coqidetop';
  const environment = {
    command: { argv: [join(prover.bin, program)], env: {} },
    flags: { loadPath: [], includes: [], options: [] },
    module: ['Small'],
    workingFolder: { path: '/', folders: [], files: {} },
  };
  const Adapter = prover.backend === 'rocq-lsp' ? RocqLsp : Coqidetop;
  const bare = new Adapter(environment, { scratch, registry: { spawned() {}, exited() {} } });
  const limits = { timeoutMs: 10_000, signal: new AbortController().signal };
  const after = async (from, sentences) => (await bare.run(from, sentences, limits)).steps.at(-1).handle;
  try {
    const start = await after(await bare.initial(['Small'], limits), OPENING);
    return await use(async () => bare.goals(await after(start, [freshTactic()]), false, limits));
  } finally {
    await bare.stop();
  }
}

async function insertionTime(call, root, count) {
  return medianOf(count, async () => {
    const step = stepIn(root, 0);
    const ms = await time(() => call('insert_tactic', step));
    if (!readFileSync(step.file, 'utf8').includes(step.tactic)) throw new Error('The insertion was not written.');
    await call('undo_step', { file: step.file });
    return ms;
  });
}

const residentMb = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** In hundredths of a second. */
function processorTime(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return Number(fields[11]) + Number(fields[12]);
}

export function warmCalls(prover) {
  return withTree(FILES, (root) =>
    withServer(root, { prover }, async (server) => {
      const call = (tool, args) => succeeding(server.call(tool, args));
      const tryIn = (index) => call('try_step', stepIn(root, index));
      await tryIn(0);
      const withOneRoot = residentMb(server.pid);
      for (let index = 1; index < ROOTS; index++) await tryIn(index);
      const perRoot = (residentMb(server.pid) - withOneRoot) / (ROOTS - 1);

      for (let round = 0; round < ROOTS * SAMPLES; round++) await tryIn(round % ROOTS);
      const [bare, one, alternating] = await withBareProver(prover, root, (step) =>
        medianTimes(
          2 * ROOTS * BLOCK,
          step,
          // Each block stays in one root, and every root gets one, so that all threads are equally warm.
          (round) => tryIn(Math.floor(round / BLOCK) % ROOTS),
          (round) => tryIn(round % ROOTS),
        ),
      );
      const inserting = await insertionTime(call, root, SAMPLES);
      const coqc = await medianOf(5, () => timeProgram(prover, 'coqc', ['Small.v'], join(root, 'r1')).ms);

      const pids = [server.pid, ...(await call('server_status')).roots.flatMap((each) => each.pids)];
      const used = () => pids.reduce((sum, pid) => sum + processorTime(pid), 0);
      await sleep(1000);
      const before = used();
      await sleep(5000);
      return [
        row('Warm `try_step`', one, "1.5 × the bare prover's run and goals + 1 ms", 1.5 * bare + 1, 1),
        row('Warm `try_step`', one, '`coqc` on the same small file', coqc, 0.01),
        row('Calls alternating over 8 roots', alternating, 'one root', one, 1.2),
        row('Warm `insert_tactic`, write included', inserting, '`try_step`', one, 3),
        row("Node's memory per warm root", perRoot, 'the limit', 20, 1, 'MB'),
        row('Idle with 8 warm roots, provers included', (used() - before) / 5, 'one core', 100, 0.1, '%'),
      ];
    }),
  );
}

/** The same calls on another server that has rocq-piler's tools. */
export function peerCalls(prover, argv) {
  const count = 8;
  return withTree(FILES, (root) =>
    withServer(join(root, 'r0'), { prover, argv }, async ({ client }) => {
      const call = async (name, args) => {
        const answer = await client.callTool({ name, arguments: args });
        if (answer.isError) throw new Error(`The peer's ${name} failed: ${JSON.stringify(answer.content)}`);
      };
      const tryIn = (index) => time(() => call('try_step', stepIn(root, index)));
      return {
        try_step: await medianOf(count, () => tryIn(0)),
        insert_tactic: await insertionTime(call, root, count),
        'alternating over 8 roots': await medianOf(count, (round) => tryIn((round + 1) % ROOTS)),
      };
    }),
  );
}

export function manyImports(prover) {
  const count = 200;
  const files = { _CoqProject: '-Q . P\n', 'Alone.v': SMALL, 'Top.v': `Require P.lib.M0.\n${SMALL}` };
  for (let index = 0; index < count; index++) {
    const children = [2 * index + 1, 2 * index + 2].filter((child) => child < count);
    files[`lib/M${index}.v`] =
      `${children.map((child) => `Require P.lib.M${child}.\n`).join('')}Definition d := ${index % 7}.\n`;
  }
  return withTree(files, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const tryIn = (file) => () => succeeding(call('try_step', { file, name: 't', tactic: freshTactic() }));
      await tryIn('Top.v')();
      const [importing, alone] = await medianTimes(SAMPLES, tryIn('Top.v'), tryIn('Alone.v'));
      return [row('Warm `try_step` with 200 transitive imports', importing, 'the same with none', alone, 2)];
    }),
  );
}
