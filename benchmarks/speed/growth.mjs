// Whether the tools that work on a whole repository grow with the files that they reach, and keep the server answering.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withServer, withTree } from '../lib/scratch.mjs';
import { row, succeeding, time, timeProgram } from './measure.mjs';

const FILES_IN_A_ROOT = 50;
const PING_EVERY_MS = 10;

/** Every file uses both lemmas of `Base.v`, and one of its parent in a binary tree of imports. */
function repository(count) {
  const files = {
    '.gitignore': '*.vo\n*.vo[sk]\n*.glob\n',
    'base/_CoqProject': '-Q . Base\n',
    'base/Base.v':
      'Lemma plus_zero n : n + 0 = n.\nProof. auto. Qed.\n\nLemma same n : 0 + n = n.\nProof. auto. Qed.\n',
  };
  const rootOf = (index) => Math.floor(index / FILES_IN_A_ROOT);
  for (let index = 0; index < count; index++) {
    const [root, parent] = [rootOf(index), index >> 1];
    const mappings = Array.from({ length: root }, (_, below) => `-Q ../r${below} R${below}\n`);
    files[`r${root}/_CoqProject`] = `-Q . R${root}\n-Q ../base Base\n${mappings.join('')}`;
    files[`r${root}/M${index}.v`] = [
      `Require Import Base.Base${index > 0 ? ` R${rootOf(parent)}.M${parent}` : ''}.`,
      `Definition f${index} n := ${index > 0 ? `f${parent} n` : 'n'} + 0.`,
      `Lemma l${index} n : f${index} n = 0 + n.`,
      `Proof. unfold f${index}. rewrite plus_zero${index > 0 ? `, l${parent}` : ''}. exact (same n). Qed.\n`,
    ].join('\n');
  }
  return files;
}

/** Each tool's time, and the longest that a ping waited meanwhile. */
function measure(prover, count) {
  return withTree(repository(count), (root) => {
    const git = (...args) =>
      timeProgram(prover, 'git', ['-c', 'user.name=B', '-c', 'user.email=b@example.com', ...args], root);
    for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '-m', 'First']]) git(...args);
    return withServer(root, { prover }, async ({ call, client }) => {
      const figures = new Map();
      const timed = async (work, tool, args) => {
        let [done, stall] = [false, 0];
        const pinging = (async () => {
          for (; !done; await sleep(PING_EVERY_MS)) stall = Math.max(stall, await time(() => client.ping()));
        })();
        const ms = await time(() => succeeding(call(tool, args))).finally(() => (done = true));
        await pinging;
        figures.set(work, { ms, stall });
      };
      const file = 'base/Base.v';
      await timed('`project_graph`', 'project_graph');
      await timed('`list_admits`', 'list_admits');
      await timed('`check_project`, cold', 'check_project');
      await timed('`check_project`, unchanged', 'check_project');
      await timed('`find_references`', 'find_references', { file, symbol: 'plus_zero' });
      await timed('`search_lemmas` for a goal', 'search_lemmas', { file: 'r0/M1.v', line: 4 });
      const rename = { file, symbol: 'plus_zero', new_name: 'add_zero' };
      await timed('`rename_symbol`, cold', 'rename_symbol', { ...rename, dry_run: true });
      await timed('`rename_symbol`, from the store', 'rename_symbol', rename);
      await timed('`review_changes`, from the store', 'review_changes');
      await timed('`move_declaration`', 'move_declaration', { file, name: 'same', to: 'base/Same.v' });
      const first = join(root, 'r0/M0.v');
      writeFileSync(first, readFileSync(first, 'utf8').replace('add_zero', 'add_zeor'));
      await timed('`repair_proofs`', 'repair_proofs');
      return figures;
    });
  });
}

export async function growth(prover) {
  const files = 100;
  const [usual, tenfold] = [await measure(prover, files), await measure(prover, files * 10)];
  const size = `${(files * 10).toLocaleString('en')} files`;
  return [...tenfold].flatMap(([work, { ms, stall }]) => [
    row(`${work}, ${size}`, ms, `${files} files`, usual.get(work).ms, 10),
    row(`The longest ping during ${work}, ${size}`, stall, 'the limit', 100, 1),
  ]);
}
