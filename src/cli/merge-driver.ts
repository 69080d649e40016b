// `rocq-quarry merge-driver`: git gives it three versions of one source, before any other file is merged. So it goes by
// the text alone, and runs no prover.

import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { quote } from 'shell-quote';
import { Fault } from '../messages/fault.js';
import { FROM_TEXT } from '../refactor/merge/facts.js';
import { historiesOf } from '../refactor/merge/histories.js';
import { SourceMerge } from '../refactor/merge/sources.js';
import { Git } from '../review/git.js';
import { fromBuffer, toBuffer } from '../syntax/source.js';
import { gitPaths } from '../team/branches.js';
import { DECISIONS } from '../tools/outcomes/team.js';
import { apply } from '../tools/wording/phrases.js';
import { conflict } from '../tools/render.js';
import { person, print, type Subcommand } from './terminal.js';

const ATTRIBUTE = '*.v merge=rocq';

export const mergeDriver: Subcommand = async (toolbox, args, options) => {
  if (options.install) {
    const summary = await install(new Git((await toolbox.core()).services.children, person().signal));
    return print({ status: 'ok', summary }, options, () => [summary]);
  }
  const [, target, third, path = target] = args;
  if (!target || !third || !path)
    throw new Fault('invalid_argument', 'git runs this command with three files. To set that up, pass --install.');
  const [base, ours, theirs] = await Promise.all(
    args.slice(0, 3).map(async (file) => ({ path, bytes: fromBuffer(await readFile(file)) })),
  );
  const all = [{ path, base, ours, theirs }];
  const { texts, conflicts, decisions } = await new SourceMerge(all, historiesOf(all), FROM_TEXT).run();
  await writeFile(target, toBuffer(texts.get(path) ?? ''));
  for (const each of decisions) process.stderr.write(`${path}:${each.line}: ${apply(DECISIONS, each)}\n`);
  for (const each of conflicts) process.stderr.write(`${conflict(each)}\n`);
  return Number(conflicts.length > 0);
};

/** In git's own folder, so that it holds in every worktree and changes no file that git holds. */
async function install(git: Git): Promise<string> {
  const folder = process.cwd();
  const [attributes = ''] = await gitPaths(git, folder, ['info/attributes']);
  const program = quote([process.execPath, process.argv[1] ?? '']).replaceAll('%', '%%');
  await git.line(folder, 'config', 'merge.rocq.name', 'Rocq sources, by declaration');
  await git.line(folder, 'config', 'merge.rocq.driver', `${program} merge-driver -- %O %A %B %P`);
  await mkdir(dirname(attributes), { recursive: true });
  const text = await readFile(attributes, { encoding: 'utf8', flag: 'a+' });
  if (!text.split(/\r?\n/).includes(ATTRIBUTE))
    await appendFile(attributes, `${/[^\n]$/.test(text) ? '\n' : ''}${ATTRIBUTE}\n`);
  return 'git now merges the .v files of this repository by declaration, in all its worktrees.';
}
