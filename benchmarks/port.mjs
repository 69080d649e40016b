// Ports real libraries from old commits with one call each, and has make judge the result.
// Usage: port.mjs [--prover TEXT] [--warnings] [--keep FOLDER] REPOSITORY@COMMIT...
import { cpSync, existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { provers, run } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';
import { time, timeProgram } from './speed/measure.mjs';

const options = { prover: { type: 'string', default: '' }, warnings: { type: 'boolean' }, keep: { type: 'string' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [prover] = provers(values.prover);

for (const [repository, commit] of positionals.map((each) => each.split('@'))) {
  await withTree({}, async (folder) => {
    const git = (...words) => timeProgram(prover, 'git', words, folder).stdout;
    git('clone', '-q', '--shared', '--no-checkout', repository, '.');
    git('checkout', '-qf', commit);
    if (existsSync(join(folder, 'configure'))) timeProgram(prover, 'sh', ['-c', './configure'], folder);
    const make = () => {
      timeProgram(prover, 'find', ['.', '-name', '*.vo', '-delete'], folder);
      return run(prover, 'make', ['-k', `-j${availableParallelism()}`], folder);
    };
    const deprecations = ({ stderr }) => stderr.match(/\[[\w,.\s-]*\bdeprecated\b[\w,.\s-]*\]/g)?.length ?? 0;
    const before = make();
    let result;
    const ms = await withServer(folder, { prover }, ({ call }) =>
      time(async () => (result = await call('repair_proofs', { warnings: values.warnings }))),
    );
    const after = make();
    const admits = git('diff', '-U0').match(/^\+.*\b[Aa]dmit/gm)?.length ?? 0;
    const verdict = ({ ok }) => (ok ? 'passes' : 'fails');
    console.log(`## ${repository}@${commit}: make ${verdict(before)} before and ${verdict(after)} after`);
    console.log(`${Math.round(ms / 1000)} s; ${admits} lines with an admit;${git('diff', '--shortstat').trimEnd()}`);
    if (values.warnings)
      console.log(`Deprecation warnings: ${deprecations(before)} before, ${deprecations(after)} after`);
    console.log(result.summary);
    for (const { file, line, message } of result.diagnostics?.slice(0, 12) ?? [])
      console.log(`${file.slice(folder.length + 1)}:${line}: ${message.replace(/\s+/g, ' ').slice(-160)}`);
    if (values.keep) cpSync(folder, join(values.keep, commit), { recursive: true });
  });
}
