// Large real files and libraries, against the compiler and its tools.
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { Document } from '../../dist/modules/src/syntax/document.js';
import { titleOf } from '../../dist/modules/src/syntax/names.js';
import { fromBuffer } from '../../dist/modules/src/syntax/source.js';
import { copyOfStdpp, installed, libraryFiles } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { medianOf, mediansOf, row, succeeding, time, timeProgram } from './measure.mjs';

/** The seconds that `coqc -time` gave to the sentences between two offsets, in milliseconds. */
function spent(timings, from, to) {
  const entries = [...timings.matchAll(/^Chars (\d+) - \d+ .* ([\d.]+) secs/gm)];
  return entries.reduce((sum, [, start, seconds]) => sum + (start >= from && start < to ? seconds * 1000 : 0), 0);
}

/** On a new server that has answered one `server_status`: no toolchain is known, and no thread or prover runs. */
const cold = (root, prover, tool, args) =>
  withServer(root, { prover }, async ({ call }) => {
    await call('server_status');
    return time(() => succeeding(call(tool, args)));
  });

export function ranalysis(prover, rounds) {
  const content = readFileSync(installed(prover, 'stdlib/Reals/Ranalysis5.v'));
  const { proofs } = new Document(fromBuffer(content));
  const [first, last] = [proofs[0], proofs.at(-1)];
  const file = 'Copy.v';
  return withTree({ [file]: content }, async (root) => {
    const timings = timeProgram(prover, 'coqc', ['-time', file], root).stdout;
    const { coqc, reaching, checking } = await mediansOf(rounds, async () => ({
      coqc: timeProgram(prover, 'coqc', [file], root).ms,
      reaching: await cold(root, prover, 'open_goals', { file, line: last.body[0].line }),
      checking: await cold(root, prover, 'check_file', { file }),
    }));
    return withServer(root, { prover }, async ({ call }) => {
      await succeeding(call('check_file', { file }));
      const unchanged = await medianOf(9, () => time(() => succeeding(call('check_file', { file }))));
      const start = { line: first.body[0].line - 1, character: 0 };
      const edit = (round) => ({ file, edits: [{ range: { start, end: start }, newText: `do ${round} idtac.\n` }] });
      const editing = await medianOf(9, (round) => time(() => succeeding(call('edit_file', edit(round)))));
      const own = spent(timings, first.statement.start, first.terminator.end);
      return [
        row('First goal of the last lemma of `Ranalysis5.v`, cold', reaching, '`coqc`', coqc, 0.4),
        row('`check_file` on `Ranalysis5.v`, cold', checking, '`coqc`', coqc, 1.2),
        row('The same, unchanged', unchanged, '`coqc`', coqc, 0.01),
        row('`edit_file` in its first proof', editing, "the proof's own time + 50 ms", own + 50, 1),
      ];
    });
  });
}

export function finMaps(prover, rounds) {
  const content = readFileSync(installed(prover, 'stdpp/fin_maps.v'));
  const last = new Document(fromBuffer(content)).proofs.findLast(
    ({ blocks }) => blocks.length === 1 && blocks[0].name === 'theorems',
  );
  const upToThere = Buffer.concat([content.subarray(0, last.statement.start), Buffer.from('\nEnd theorems.\n')]);
  return withTree({ 'Copy.v': content, 'Prefix.v': upToThere }, async (root) => {
    const position = { line: last.statement.source.lineOf(last.statement.end) - 1, character: 10_000 };
    const { coqc, reaching } = await mediansOf(rounds, async () => ({
      coqc: timeProgram(prover, 'coqc', ['Prefix.v'], root).ms,
      reaching: await cold(root, prover, 'open_goals', { file: 'Copy.v', name: titleOf(last), position }),
    }));
    return [
      row(
        'First goal of the last lemma of `Section theorems` in `fin_maps.v`, cold',
        reaching,
        '`coqc` up to there',
        coqc,
        0.3,
      ),
    ];
  });
}

export async function project(prover, rounds) {
  const files = copyOfStdpp(prover, ['fin_sets', 'vector', 'lexico']);
  const count = Object.keys(files).length;
  files._CoqProject = `-Q . Copy\n-arg -w -arg -all\n${Object.keys(files).join('\n')}\n`;

  const timesOf = async (build) => [await build(), await medianOf(5, build)];
  const { make, noOp, first, unchanged } = await mediansOf(rounds, async () => {
    const [make, noOp] = await withTree(files, (root) => {
      timeProgram(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], root);
      return timesOf(() => timeProgram(prover, 'make', [`-j${availableParallelism()}`], root).ms);
    });
    const [first, unchanged] = await withTree(files, (root) =>
      withServer(root, { prover }, ({ call }) => timesOf(() => time(() => succeeding(call('check_project'))))),
    );
    return { make, noOp, first, unchanged };
  });
  return [
    row(`\`check_project\` on ${count} files of stdpp, cold`, first, '`make -j`', make, 1.1),
    row('The same, unchanged', unchanged, "`make`'s no-op", noOp, 1),
  ];
}

export async function admits(prover, rounds) {
  const folder = dirname(dirname(installed(prover, 'stdlib/Lists/List.v')));
  const paths = libraryFiles(prover).flatMap(({ library, path }) => (library === 'stdlib' ? [path] : []));
  const { coqwc, first, repeated } = await mediansOf(rounds, () =>
    withServer(folder, { prover }, async ({ call }) => {
      await call('server_status');
      const list = () => time(() => succeeding(call('list_admits')));
      return {
        coqwc: timeProgram(prover, 'coqwc', paths, folder).ms,
        first: await list(),
        repeated: await medianOf(5, list),
      };
    }),
  );
  return [
    row('`list_admits` over the standard library', first, '`coqwc`', coqwc, 2),
    row('The same, repeated', repeated, '`coqwc`', coqwc, 0.2),
  ];
}
