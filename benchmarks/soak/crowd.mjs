// Eight servers on one checkout and two of its worktrees, while servers are killed and git and make run beside them.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { withTree } from '../lib/scratch.mjs';
import { checkouts, LEMMAS_EACH } from './checkout.mjs';
import { chance, none } from './numbers.mjs';

/** The checkout of each server. */
const PLACES = [0, 0, 0, 0, 1, 1, 2, 2];

export function crowd(prover, sizes, report) {
  return withTree({}, async (folder) => {
    const trees = checkouts(prover, folder, PLACES.length);
    const env = { ...machineOf(folder), TMPDIR: join(folder, 'scratch') };
    mkdirSync(env.TMPDIR);
    const start = (tree) => startServer(tree.folder, { prover, env });
    const score = { calls: 0, judged: 0, edits: 0, retried: 0, kills: 0, checkouts: 0, makes: 0 };
    const misses = { verdicts: [], edits: [], torn: new Set() };
    const deadline = performance.now() + sizes.minutes * 60_000;
    const goesOn = () => score.calls < sizes.steps && performance.now() < deadline;
    const agents = await Promise.all(
      PLACES.map(async (place, index) => ({ index, tree: trees[place], server: await start(trees[place]) })),
    );

    /** `result` is undefined if the server was killed. `branch` is, if git ran meanwhile. */
    const call = async (agent, tool, args) => {
      const { tree, server } = agent;
      const before = tree.branch;
      const result = await server.call(tool, args).catch(async (error) => {
        if (!server.killed) throw error;
        agent.server = await start(tree);
      });
      score.calls++;
      const branch = before === tree.branch ? before : undefined;
      if (result?.error?.retryable) score.retried++;
      else if (result?.error && branch) misses.verdicts.push(`${tool}: ${result.text}`);
      return { result, branch: result && !result.error ? branch : undefined };
    };
    const judge = ({ result, branch }, tool, right) => {
      if (!branch) return;
      score.judged++;
      if (!right(result, branch.value)) misses.verdicts.push(`${tool} where c is ${branch.value}: ${result.text}`);
    };
    const check = async (agent, tool, args) =>
      judge(await call(agent, tool, args), tool, ({ status, diagnostics }, value) =>
        value === 1 ? status === 'ok' : /Unable to unify/.test(diagnostics?.[0]?.message),
      );
    const edit = async (agent, random) => {
      const name = `l${agent.index}_${random.below(LEMMAS_EACH)}`;
      const [mark, { marks }] = [`m${score.edits++}_`, agent.tree];
      const replace = `(* ${name} *) (* ${mark} *)`;
      const [tool, args] = random.pick([
        ['insert_tactic', { name, tactic: `pose (${mark} := b).` }],
        ['edit_file', { find: `(* ${name} *)`, replace }],
      ]);
      const done = await call(agent, tool, { file: 'Work.v', ...args });
      judge(done, tool, ({ status, written }) => status === 'ok' && written);
      marks.set(mark, done.result?.written);
      if (!done.result?.written || random.below(3) > 0) return;
      const undone = await call(agent, 'undo_step', { file: 'Work.v' });
      judge(undone, 'undo_step', ({ written }) => written);
      marks.set(mark, undone.result && !undone.result.written);
    };

    const work = async (agent) => {
      const random = chance(sizes.seed, `agent ${agent.index}`);
      while (goesOn()) {
        const choice = random.below(4);
        if (choice === 0) await check(agent, 'check_project');
        else if (choice === 1) await check(agent, 'check_file', { file: 'A.v' });
        else await edit(agent, random);
      }
    };
    /** Once in so many calls, so that the number of faults does not depend on the machine's speed. */
    const every = async (calls, count, fault) => {
      const random = chance(sizes.seed, count);
      for (; goesOn(); await sleep(20)) {
        if (score.calls >= (score[count] + 1) * calls && (await fault(random)) !== false) score[count]++;
      }
    };
    const kill = (random) => {
      const { server } = random.pick(agents);
      return !server.killed && (server.killed = process.kill(server.pid, 'SIGKILL'));
    };
    const watch = async () => {
      for (; goesOn(); await sleep(5)) for (const tree of trees) if (tree.isTorn()) misses.torn.add(tree.folder);
    };
    const ticker = setInterval(() => report(JSON.stringify(score)), 20_000);
    try {
      await Promise.all([
        ...agents.map(work),
        watch(),
        every(40, 'kills', kill),
        every(25, 'checkouts', (random) => random.pick(trees).switchBranch()),
        every(25, 'makes', (random) => random.pick(trees).make()),
      ]);
      for (const agent of agents) await check(agent, 'check_project');
    } finally {
      clearInterval(ticker);
      await Promise.all(agents.map(({ server }) => server.close()));
    }

    misses.edits.push(...trees.flatMap((tree) => tree.wrongEdits()));
    const broken = [...misses.torn, ...trees.flatMap((tree) => tree.refusedFiles())];
    return [
      {
        holds: score.calls >= sizes.steps,
        text: `${score.calls} calls, of which ${score.retried} were told to try again`,
      },
      {
        holds: score.kills * score.checkouts * score.makes > 0,
        text: `${score.kills} servers killed, ${score.checkouts} checkouts, ${score.makes} runs of make`,
      },
      { holds: score.judged > score.calls / 2, text: `${score.judged} answers came with no checkout during the call` },
      none(misses.verdicts, 'of those were wrong'),
      none(misses.edits, `of ${score.edits} edits lost or doubled`),
      none(broken, 'files torn, or refused by coqc or coqchk'),
      none(
        trees.flatMap((tree) => tree.strayFiles()),
        'stray files in the trees',
      ),
    ];
  });
}
