#!/usr/bin/env node
// The program: the MCP server, and the commands for people.

import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { Command, CommanderError, Option } from 'commander';
import type * as commands from './commands.js';
import { Fault } from '../messages/fault.js';
import { loadLocking } from '../process/file-lock.js';
import { IDENTITY } from '../server/session.js';
import { serveStdio } from '../server/stdio.js';
import { failure } from '../tools/outcomes/index.js';
import { Toolbox } from '../tools/toolbox.js';
import { addOptions, type Options, settingsFrom } from './settings.js';
import { print } from './terminal.js';

const CANNOT_RUN = 2;
const SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };

// Many jobs listen to the signal of one call.
setMaxListeners(0);
// A reader that leaves early, as `head` does, is no reason to skip the clean-up.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

/** However `work` ends, every child is stopped before the process exits. */
async function withToolbox(serving: boolean, work: (toolbox: Toolbox) => Promise<number>): Promise<never> {
  await loadLocking();
  // A command has no next reply in which to take back what it said on trust.
  const toolbox = new Toolbox(settingsFrom({ ...program.opts<Options>(), ...(!serving && { exactBuilds: true }) }));
  const signalled = new Promise<number>((resolve) => {
    for (const [signal, code] of Object.entries(SIGNALS)) process.on(signal, () => resolve(serving ? 0 : code));
  });
  const code = await Promise.race([work(toolbox), signalled]).finally(() => toolbox.close());
  if (!serving) await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit(code);
}

async function serve(toolbox: Toolbox): Promise<number> {
  const { http, auth } = program.opts<Options>();
  if (http === undefined) return serveStdio(toolbox).then(() => 0);
  const given = process.env.ROCQ_QUARRY_TOKEN;
  const token = auth ? given || randomBytes(24).toString('base64url') : undefined;
  const url = await (await import('../server/http.js')).serveHttp(toolbox, http, token);
  process.stderr.write(`rocq-quarry listens on ${url}\n${token && !given ? `Authorization: Bearer ${token}\n` : ''}`);
  return new Promise(() => undefined);
}

function command(name: keyof typeof commands, usage: string, description: string): Command {
  const added = program
    .command(`${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)} ${usage}`)
    .description(description)
    .allowExcessArguments(false)
    .option('--json', 'print the whole result as JSON');
  const run = async (toolbox: Toolbox): Promise<number> => {
    const subcommand = (await import('./commands.js'))[name];
    return subcommand(toolbox, added.args, added.opts()).catch((error) =>
      print(failure(error), added.opts(), () => []),
    );
  };
  return added.action(() => withToolbox(false, run));
}

function reportFormat(): Option {
  return new Option('--format <format>', 'github prints annotations for GitHub Actions')
    .choices(['text', 'github'])
    .default('text');
}

const program = addOptions(new Command('rocq-quarry'))
  .description('An MCP server for Rocq (Coq) proofs in many projects at once. With no command, it serves over stdio.')
  .version(IDENTITY.version)
  .configureHelp({ showGlobalOptions: true })
  .exitOverride()
  .helpCommand(true)
  .allowExcessArguments()
  .action(() => {
    const [word] = program.args;
    if (word === undefined) return withToolbox(true, serve);
    const known = program.commands.map((each) => each.name()).join(', ');
    throw new Fault('invalid_argument', `There is no command ${word}. The commands are: ${known}.`);
  });

command('doctor', '[dir]', "show each root's toolchain, prover and load path, and run a test proof");
command('check', '[dir]', 'build what is stale and print the errors').addOption(reportFormat());
command('admits', '[dir]', 'list the unfinished proofs and the axioms').addOption(reportFormat());
command('graph', '[dir]', 'draw the import graph, coloured by unfinished proofs').addOption(
  new Option('--format <format>', 'the drawing language').choices(['mermaid', 'dot']).default('mermaid'),
);
command('review', '[dir]', 'say what has changed in meaning, and fail if anything is weaker')
  .addOption(reportFormat())
  .option('--since <ref>', 'the git revision to compare with', 'HEAD');
command('port', '[dir]', 'mend what a newer Rocq or library has broken')
  .option(
    '--rename <old=new>',
    'a successor that you know (repeatable)',
    (pair, pairs: string[]) => [...pairs, pair],
    [],
  )
  .option('--warnings', 'also remove deprecation warnings')
  .option('--dry-run', 'print the diff and write nothing');
command('store', '', "show the store's size and hit rate")
  .option('--clear', 'empty it first')
  .option('--generate-key <file>', 'write a secret key for a remote store, and print the public one');
command('report', '[dir]', 'write one page that shows what is proved, what is left and who holds it')
  .option('--output <file>', 'where it goes (default: standard output)')
  .option('--since <ref>', 'also review the changes since this git revision')
  .option('--theorem <name...>', 'the main theorems (default: those that nothing uses)')
  .addOption(
    new Option('--format <format>', 'markdown is a summary for a pull request')
      .choices(['html', 'markdown'])
      .default('html'),
  );
command(
  'mergeDriver',
  '[base] [ours] [theirs] [path]',
  "git's merge driver for .v files, which merges by declaration",
).option('--install', 'have git use it in this repository');
command('guide', '', 'print the guide for agents, as a section for AGENTS.md');
command('call', '<tool> [json]', 'call one tool with arguments in JSON');

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.stderr.write(`rocq-quarry: ${failure(error).summary}\n`);
  process.exit(error instanceof CommanderError && error.exitCode === 0 ? 0 : CANNOT_RUN);
}
