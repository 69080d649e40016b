// What the store and the sharing of builds cost and save, against make.
import { appendFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { copyOfStdpp } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { mediansOf, row, succeeding, time, timeProgram } from './measure.mjs';

const AUTHOR = ['user.name=Bench', 'user.email=bench@example.com', 'commit.gpgsign=false'];

export async function sharing(prover, rounds) {
  const files = copyOfStdpp(prover, ['list']);
  const count = Object.keys(files).length;
  files._CoqProject = `-Q . Copy\n-arg -w -arg -all\n${Object.keys(files).join('\n')}\n`;
  files['.gitignore'] = '*.vo*\n*.glob\n.*.cache\n';

  /** The time until all of the servers have answered. Together they must compile so many files. */
  const check = async (servers, compiled) => {
    let results;
    const ms = await time(
      async () => (results = await Promise.all(servers.map(({ call }) => succeeding(call('check_project'))))),
    );
    const built = results.flatMap((result) => result.built);
    if (built.length !== compiled) throw new Error(`Not ${compiled} files were compiled, but: ${built.join(', ')}`);
    return ms;
  };
  const byMake = (root) => {
    timeProgram(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], root);
    return timeProgram(prover, 'make', [`-j${availableParallelism()}`], root).ms;
  };
  const byOne = (root) =>
    withServer(root, { prover }, async (server) => {
      const git = (...args) => timeProgram(prover, 'git', [...AUTHOR.flatMap((each) => ['-c', each]), ...args], root);
      git('init', '-q');
      git('add', '-A');
      git('commit', '-qm', 'First');
      const cold = await check([server], count);
      const worktree = await withTree({}, (folder) => {
        git('worktree', 'add', '-q', '--detach', folder);
        return withServer(folder, { prover, env: machineOf(root) }, (other) => check([other], 0));
      });
      git('checkout', '-qb', 'other');
      appendFileSync(join(root, 'options.v'), '\nDefinition on_another_branch := tt.\n');
      git('commit', '-qam', 'Second');
      await check([server], count);
      git('checkout', '-q', '-');
      return { cold, worktree, back: await check([server], 0) };
    });
  const byFour = async (root) => {
    const servers = await Promise.all([0, 1, 2, 3].map(() => startServer(root, { prover })));
    return check(servers, count).finally(() => Promise.all(servers.map(({ close }) => close())));
  };

  const { make, cold, worktree, back, four } = await mediansOf(rounds, async () => ({
    make: await withTree(files, byMake),
    ...(await withTree(files, byOne)),
    four: await withTree(files, byFour),
  }));
  return [
    row(`\`check_project\` on ${count} files of stdpp, filling the store`, cold, '`make -j`', make, 1.05),
    row('The same in a new worktree, on a new server', worktree, '`make -j`', make, 0.05),
    row('The same after another branch and back', back, '`make -j`', make, 0.05),
    row('Four servers on a cold checkout', four, 'one server', cold, 1.2),
  ];
}
