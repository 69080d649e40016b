// Records what a build of the server answers to the scenarios, for the compatibility test.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { provers } from '../../scripts/lib/provers.mjs';
import { Player } from './player.mjs';
import { writeRecording } from './recordings.mjs';
import * as checking from './scenarios/checking.mjs';
import * as commands from './scenarios/commands.mjs';
import * as editing from './scenarios/editing.mjs';
import * as proving from './scenarios/proving.mjs';
import * as querying from './scenarios/querying.mjs';
import * as repository from './scenarios/repository.mjs';
import * as serving from './scenarios/serving.mjs';

const SCENARIOS = { ...serving, ...proving, ...editing, ...checking, ...querying, ...repository, ...commands };

/** What a scenario is written with. Each call names the status or exit code that it is there to record. */
function verbs(perform) {
  const expecting = async (step, wanted) => {
    const outcome = await perform(step);
    if ((outcome.answer?.status ?? outcome.exit) !== wanted) {
      console.error(`${JSON.stringify(step)} should give ${wanted}: ${JSON.stringify(outcome)}`);
      process.exitCode = 1;
    }
    return outcome.answer;
  };
  const calls = (common) => {
    const verb = (status) => (tool, args) => expecting({ tool, args: { ...common, ...args } }, status);
    return { ok: verb('ok'), rejected: verb('rejected'), error: verb('error') };
  };
  return {
    ...calls({}),
    /** The same three verbs, with `file` filled in. */
    on: (file) => calls({ file }),
    pending: (tool, args) => expecting({ tool, args, once: true }, 'pending'),
    pages: (tool, args, list) => expecting({ tool, args, pages: list }, 'ok'),
    run: (exit, reading, ...words) => expecting({ run: words, reading }, exit),
    write: (files, more) => perform({ write: files, ...more }),
    serve: (...flags) => perform({ serve: flags }),
    list: () => perform({ list: true }),
    describe: (tool) => perform({ describe: tool }),
  };
}

async function record(program, prover) {
  const lines = [];
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const player = new Player(program, prover);
    let count = 0;
    const perform = async (step) => {
      const outcome = await player.perform(step);
      lines.push(JSON.parse(JSON.stringify({ id: `${name}/${++count}`, step, outcome })));
      return outcome;
    };
    await scenario(verbs(perform)).finally(() => player.close());
  }
  return lines;
}

const command = new Command()
  .argument('<server>', "the build's dist/src/cli/main.js; its --version names the recording")
  .option('--prover <text>', 'only the set-ups whose name contains this', '')
  .parse();
const program = resolve(command.args[0]);
const release = execFileSync(process.execPath, [program, '--version'], { encoding: 'utf8' }).trim();
const chosen = provers(command.opts().prover);
if (chosen.length === 0) command.error('No installed prover has that name.');
for (const prover of chosen) {
  const lines = await record(program, prover);
  if (process.exitCode) command.error(`Nothing is recorded for ${prover.name}.`);
  const differing = writeRecording(release, prover.name, lines);
  console.log(`${release} on ${prover.name}: ${lines.length} steps, of which ${differing} differ from the base.`);
}
