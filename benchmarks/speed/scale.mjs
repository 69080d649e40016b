// Start-up, and whether cost grows faster than the work: each measurement at one size and at ten times that.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { SERVER } from '../../scripts/lib/client.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { median, medianOf, mediansOf, row, succeeding, time } from './measure.mjs';
import { freshTactic } from './warm.mjs';

/** Until the answer is there. The client's `listTools` would go on to compile a validator for each output schema. */
async function untilListed(program, cwd) {
  const client = new Client({ name: 'bench', version: '1' });
  const ms = await time(async () => {
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [program], cwd }));
    await client.request({ method: 'tools/list' }, ListToolsResultSchema);
  });
  await client.close();
  return ms;
}

export function startUp() {
  const empty = fileURLToPath(new URL('empty-server.mjs', import.meta.url));
  return withTree({}, async (root) => {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < 11; round++) {
      ours.push(await untilListed(SERVER, root));
      theirs.push(await untilListed(empty, root));
    }
    return [row('Start to `tools/list`', median(ours), 'an empty SDK server', median(theirs), 1.2)];
  });
}

const LAST = 'Lemma t : forall n m : nat, n + m = m + n.\nProof.\nAdmitted.\n';

function longFile(prover, lines) {
  const lemma = (index) => `Lemma l${index} : forall n : nat, n = n.\nProof.\n  intros n. reflexivity.\nQed.\n\n`;
  const file = 'Long.v';
  const text = Array.from({ length: lines / 5 }, (_, index) => lemma(index)).join('') + LAST;
  return withTree({ [file]: text }, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const timed = (tool, args) => time(() => succeeding(call(tool, { file, ...args })));
      return {
        'First goal of the last lemma, cold': await timed('focus_proof', { name: 't' }),
        'Warm `try_step`': await medianOf(40, () => timed('try_step', { name: 't', tactic: freshTactic() })),
        'Warm `insert_tactic`': await medianOf(12, () =>
          timed('insert_tactic', { name: 't', tactic: freshTactic(), body: true }),
        ),
        '`check_file`, first': await timed('check_file'),
        '`check_file`, unchanged': await medianOf(5, () => timed('check_file')),
      };
    }),
  );
}

/** On a warm prover, so that its start does not flatter the ratio. */
function manyAdmits(prover, count) {
  const lemmas = Array.from(
    { length: count },
    (_, index) => `Lemma l${index} : ${index} = ${index}.\nProof.\nAdmitted.\n`,
  );
  return withTree({ 'Many.v': lemmas.join('\n') }, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      await succeeding(call('focus_proof', { file: 'Many.v', name: 'l0' }));
      const ms = await time(() => succeeding(call('close_admits', { file: 'Many.v' })));
      if (readFileSync(join(root, 'Many.v'), 'utf8').includes('Admitted')) throw new Error('An admit is left.');
      return { '`close_admits`': ms };
    }),
  );
}

function wideRepository(prover, roots) {
  const files = { 'r0/Last.v': LAST };
  for (let root = 0; root < roots; root++) {
    files[`r${root}/_CoqProject`] = `-Q . R${root}\n${root > 0 ? '-Q ../r0 R0\n' : ''}`;
    for (let index = 0; index < 100; index++) {
      const needed = index > 0 ? `Require R${root}.M${index >> 1}.\n` : root > 0 ? 'Require R0.M0.\n' : '';
      files[`r${root}/M${index}.v`] = needed + LAST;
    }
  }
  return withTree(files, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const timed = (tool, args) => time(() => succeeding(call(tool, args)));
      return {
        'Warm `try_step`': await medianOf(40, () =>
          timed('try_step', { file: 'r0/Last.v', name: 't', tactic: freshTactic() }),
        ),
        '`list_admits`, first': await timed('list_admits'),
        '`list_admits`, repeated': await medianOf(5, () => timed('list_admits')),
        '`project_graph`': await medianOf(4, () => timed('project_graph')),
      };
    }),
  );
}

export async function scale(prover, rounds) {
  const compare = async (measure, size, large, small) => {
    const [usual, tenfold] = [
      await mediansOf(rounds, () => measure(prover, size)),
      await mediansOf(rounds, () => measure(prover, size * 10)),
    ];
    return Object.keys(usual).map((work) => row(`${work}, ${large}`, tenfold[work], small, usual[work], 10));
  };
  return [
    ...(await compare(longFile, 2000, '20,000 lines', '2,000 lines')),
    ...(await compare(manyAdmits, 30, '300 trivial lemmas', '30 lemmas')),
    ...(await compare(wideRepository, 5, '5,000 files in 50 roots', '500 files in 5 roots')),
  ];
}
