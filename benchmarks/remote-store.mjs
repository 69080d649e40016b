// Times check_project on a fresh clone with an empty local store and a filled remote one, beside make.
// Usage: remote-store.mjs [--prover TEXT] REPOSITORY@COMMIT
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startBucket } from '../scripts/lib/bucket.mjs';
import { SERVER } from '../scripts/lib/client.mjs';
import { provers } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';
import { time, timeProgram } from './speed/measure.mjs';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { prover: { type: 'string', default: '' } },
});
const [prover] = provers(values.prover);
const [repository, commit] = positionals[0].split('@');

const bucket = await startBucket();
await withTree({}, async (top) => {
  const clone = (name) => {
    timeProgram(prover, 'git', ['clone', '-q', '--shared', '--no-checkout', repository, name], top);
    timeProgram(prover, 'git', ['checkout', '-qf', commit], join(top, name));
    return join(top, name);
  };
  const check = (name, flags, env) =>
    withServer(
      clone(name),
      { prover, flags: ['--store-remote', bucket.s3('store'), ...flags], env },
      async ({ call }) => {
        let result;
        const ms = await time(async () => (result = await call('check_project')));
        console.log(`${name}: ${(ms / 1000).toFixed(1)} s; ${result.summary}`, ...(result.notices ?? []));
        return ms;
      },
    );
  const key = timeProgram(prover, process.execPath, [SERVER, 'store', '--generate-key', 'team'], top).stdout.trim();
  await check('writer', ['--store-sign', join(top, 'team')], bucket.credentials);
  const readers = [];
  for (const number of [1, 2, 3]) readers.push(await check(`reader-${number}`, ['--store-trust', key]));
  const { ms } = timeProgram(prover, 'make', [`-j${availableParallelism()}`], clone('make'));
  console.log(
    `make: ${(ms / 1000).toFixed(1)} s; the median reader takes ${(readers.sort((a, b) => a - b)[1] / ms).toFixed(3)} of that`,
  );
}).finally(bucket.stop);
