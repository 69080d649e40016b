// Four servers rename, move, repair, review and rewrite in one checkout, while they are killed and its disk fills.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { withTree } from '../lib/scratch.mjs';
import { chance, none } from './numbers.mjs';
import { BROKEN, LIBRARIES, markOf, SharedTree, workFileOf } from './shared-tree.mjs';

const AGENTS = 4;
const CALLS_BETWEEN_FAULTS = 20;
const FULL_MS = 1500;
/** What an agent is told when another was quicker, or the disk is full. */
const EXCUSES = /^(?:disk_full|edit_conflict|unknown_name)$/;

/** With `sizes.disk`, the checkout is on a file system of so many megabytes, which only root may mount. */
export function reshaping(prover, sizes, report) {
  return withTree({}, async (folder) => {
    const repository = join(folder, 'repository');
    mkdirSync(repository);
    const mounted =
      sizes.disk && run(prover, 'mount', ['-t', 'tmpfs', '-o', `size=${sizes.disk}m`, 'none', repository]);
    if (mounted && !mounted.ok) return [{ holds: false, text: `No disk to fill: ${mounted.stderr}` }];
    try {
      return await reshape(prover, sizes, report, folder, repository);
    } finally {
      if (mounted) run(prover, 'umount', ['--lazy', repository]);
    }
  });
}

async function reshape(prover, sizes, report, folder, repository) {
  const env = machineOf(folder);
  mkdirSync(env.ROCQ_QUARRY_SHARED, { mode: 0o700 });
  const library = existsSync(join(prover.library, 'user-contrib/stdpp')) ? 'stdpp.base' : 'Bool';
  const tree = new SharedTree(prover, repository, env.ROCQ_QUARRY_SHARED, library, AGENTS);
  const start = () => startServer(repository, { prover, env });
  const agents = await Promise.all(
    Array.from({ length: AGENTS }, async (_, index) => ({ index, server: await start() })),
  );
  const score = { calls: 0, kills: 0, fills: 0, names: 0 };
  const [done, wrong] = [{}, []];
  const deadline = performance.now() + sizes.minutes * 60_000;
  const goesOn = () => score.calls < sizes.reshapings && performance.now() < deadline;

  /** Gives `{}` if the server was killed. */
  const call = async (agent, tool, args) => {
    const { server } = agent;
    const result = await server.call(tool, args).catch(async (error) => {
      if (!server.killed) throw error;
      agent.server = await start();
      return {};
    });
    score.calls++;
    if (result.error && !result.error.retryable && !EXCUSES.test(result.error.code))
      wrong.push(`${tool}: ${result.text}`);
    if (result.written || result.findings) done[tool] = (done[tool] ?? 0) + 1;
    if (result.written) await tree.keepState();
    return result;
  };
  const fact = () => /fact_\d+/.exec(tree.read('lib/Base.v'))[0];
  const below = ({ index }, name, script) =>
    `${markOf(index)}Lemma ${name} (n : nat) : n + 0 = n.\nProof.\n${script}\n`;
  const actions = {
    async prove(agent, random) {
      const [file, name] = [workFileOf(agent.index), `goal_${++score.names}`];
      const text = tree.read(file);
      const { status } = await call(agent, 'check_file', { file });
      if (!/^(?:ok|rejected)$/.test(status) || text !== tree.read(file)) return;
      // Others edit the file while the agent thinks.
      await sleep(random.below(1500));
      const content = text.replace(markOf(agent.index), below(agent, name, 'Admitted.'));
      if (!(await call(agent, 'edit_file', { file, content })).written) return;
      tree.written.add(name);
      if ((await call(agent, 'insert_tactic', { file, name, tactic: `exact (${fact()} n).` })).closed)
        tree.finished.add(name);
    },
    rename: (agent) =>
      call(agent, 'rename_symbol', { file: 'lib/Base.v', symbol: fact(), new_name: `fact_${++score.names}` }),
    move(agent) {
      const [file, to] = tree.read(LIBRARIES[0]).includes('nomad') ? LIBRARIES : LIBRARIES.toReversed();
      return call(agent, 'move_declaration', { file, name: 'nomad', to });
    },
    async repair(agent) {
      const [file, name] = [workFileOf(agent.index), `broken_${++score.names}`];
      const replace = below(agent, name, `${BROKEN}\nQed.`);
      if ((await call(agent, 'edit_file', { file, find: markOf(agent.index), replace })).written)
        tree.written.add(name);
      await call(agent, 'repair_proofs', { file, search_ms: 3000 });
    },
    async review(agent) {
      const { findings = [], text } = await call(agent, 'review_changes');
      const isRight = ({ kind, name }) =>
        /^(?:added|renamed|moved)$/.test(kind) || (kind === 'broken' && /^broken_/.test(name));
      if (!findings.every(isRight)) wrong.push(`review_changes: ${text}`);
    },
  };
  const work = async (agent) => {
    const random = chance(sizes.seed, `agent ${agent.index}`);
    while (goesOn()) await actions[random.pick(['prove', ...Object.keys(actions)])](agent, random);
  };
  const disturb = async () => {
    for (const random = chance(sizes.seed, 'faults'); goesOn(); await sleep(20)) {
      if (score.calls < (score.kills + score.fills + 1) * CALLS_BETWEEN_FAULTS) continue;
      await sleep(random.below(1000));
      const { server } = random.pick(agents);
      if (sizes.disk && score.fills < score.kills) score.fills += await tree.fillDiskFor(FULL_MS, sizes.disk);
      else if (!server.killed) score.kills += server.killed = process.kill(server.pid, 'SIGKILL');
    }
  };
  const ticker = setInterval(() => report(JSON.stringify({ ...score, ...done })), 20_000);
  try {
    await Promise.all([...agents.map(work), disturb()]);
    await tree.keepState();
  } finally {
    clearInterval(ticker);
    await Promise.all(agents.map(({ server }) => server.close()));
  }

  const { states, refusals } = tree.judge(join(folder, 'judge'));
  const tools = Object.entries(done).map(([tool, count]) => `${count} of ${tool}`);
  return [
    { holds: score.calls >= sizes.reshapings, text: `${score.calls} calls on files that import ${library}` },
    { holds: tools.length === 6, text: `written or reviewed: ${tools.join(', ')}` },
    {
      holds: score.kills > 0 && (!sizes.disk || score.fills > 0),
      text: `${score.kills} servers killed, the disk full ${score.fills} times`,
    },
    none(wrong, 'wrong answers'),
    none([...tree.lost], `of ${tree.written.size} lemmas lost, doubled or reopened`),
    none(refusals, `files refused by coqc in ${states} states of the tree`),
    none(tree.strayFiles(), 'stray files in the tree'),
  ];
}
