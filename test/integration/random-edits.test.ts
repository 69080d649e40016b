// Edits, deletes and renames files at random, restarts the server, and holds its verdicts to those of a clean build.
import { existsSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { compile, Model, PROJECTS, TOP } from '../support/module-model';
import { prover, tree } from '../support/project';

const SEED = Number(process.env.SEED ?? 255);
const EDITS = Number(process.env.EDITS ?? 24);

const EVENTS = [
  'ok',
  'refuted',
  'blocked',
  'restart',
  'delete, products kept',
  'delete, products removed',
  'rename, products kept',
  'rename, products removed',
  'restart over a compiled file whose import is gone',
];

const edit = fc.record({
  kind: fc.constantFrom(
    'change',
    'relink',
    'break',
    'delete',
    'delete',
    'rename',
    'rename',
    ...Array(4).fill('repair'),
  ),
  index: fc.nat(TOP - 1),
  choice: fc.nat(59),
  by: fc.constantFrom('shell', 'shell, backdated', 'shell and coqc', 'edit_file'),
  products: fc.constantFrom('kept', 'removed'),
  restart: fc.constantFrom(true, false, false),
  projectFirst: fc.boolean(),
});

const productsOf = (file) => [
  ...['.vo', '.vos', '.vok', '.glob'].map((suffix) => file.replace(/\.v$/, suffix)),
  join(dirname(file), `.${basename(file, '.v')}.aux`),
];

/** Deletes or renames the file that was at `from`, and says whether that happened to a compiled one. */
function move(repo, from, to, products) {
  if (!existsSync(repo.path(from))) return false;
  const compiled = existsSync(repo.path(`${from}o`));
  if (to) renameSync(repo.path(from), repo.path(to));
  else rmSync(repo.path(from));
  if (products === 'removed') for (const product of productsOf(from)) rmSync(repo.path(product), { force: true });
  return compiled;
}

async function save(repo, server, file, content, by) {
  if (existsSync(repo.path(file)) && repo.read(file) === content) return;
  if (by === 'edit_file') return expect((await server.call('edit_file', { file, content })).written).toBe(true);
  repo.write(file, content);
  if (by === 'shell, backdated') for (const path of [file, dirname(file)]) utimesSync(repo.path(path), 1e9, 1e9);
  if (by === 'shell and coqc') compile(repo, file);
}

/** A dependency whose compiled file is there, while nothing is left of a module that it imports. */
function hasOrphan(repo, model) {
  const isGone = (index) => model.modules[index].state === 'deleted' && !existsSync(repo.path(`${model.path(index)}o`));
  return model
    .needed(TOP)
    .some((index) => existsSync(repo.path(`${model.path(index)}o`)) && model.modules[index].imports.some(isGone));
}

async function judgeFile(repo, server, model, step) {
  const result = await server.call('check_file', { file: model.path(TOP) });
  const context = `check_file after ${step}: ${result.text}`;
  const failed = model.failures();
  const blockers = model.needed(TOP).filter((index) => failed.includes(index));
  expect(result.status, context).toBe(failed.includes(TOP) ? 'rejected' : 'ok');
  // Where the file's own import is missing too, either cause may be named.
  const lacksImport = model.resolved(TOP).length < model.modules[TOP].imports.length;
  const causes = blockers.map((index) => repo.path(model.path(index)));
  expect(result.blocked_by, context).toBeOneOf(causes.length === 0 || lacksImport ? [...causes, undefined] : causes);
  return result.status === 'ok' ? 'ok' : result.blocked_by ? 'blocked' : 'refuted';
}

async function judgeProject(repo, server, model, step) {
  const result = await server.call('check_project');
  const context = `check_project after ${step}: ${result.text}`;
  const failed = model.failures();
  const paths = (indices) => indices.map((index) => repo.path(model.path(index)));
  expect(result.status, context).toBe(failed.length === 0 ? 'ok' : 'rejected');
  const blamed = result.diagnostics.filter(({ severity }) => severity === 'error').map(({ file }) => file);
  const firstToFail = failed.filter((index) => !model.resolved(index).some((each) => failed.includes(each)));
  expect(blamed, context).toEqual(expect.arrayContaining(paths(firstToFail)));
  expect(paths(failed), context).toEqual(expect.arrayContaining(blamed));
}

test(
  `after each of ${EDITS} random edits (seed ${SEED}), check_file and check_project agree with a clean build`,
  async ({ annotate }) => {
    const model = new Model();
    const repo = tree({ ...PROJECTS, ...model.files() });
    let server = await startServer(repo.root, { prover });
    onTestFinished(() => server.close());

    const seen = Object.fromEntries(EVENTS.map((event) => [event, 0]));
    const steps = fc.sample(edit, { seed: SEED, numRuns: EDITS, unbiased: true });
    for (const [number, step] of [{ kind: 'repair', index: 0 }, ...steps].entries()) {
      const { kind, index, products, by } = step;
      const from = model.path(index);
      model.apply(step);
      if (kind === 'delete' || kind === 'rename') {
        const to = kind === 'rename' ? model.path(index) : undefined;
        if (move(repo, from, to, products)) seen[`${kind}, products ${products}`]++;
      }
      for (const [file, content] of Object.entries(model.files())) await save(repo, server, file, content, by);
      if (step.restart) {
        await server.close();
        server = await startServer(repo.root, { prover });
        seen.restart++;
        if (hasOrphan(repo, model)) seen['restart over a compiled file whose import is gone']++;
      }

      // Whichever comes first meets the stale files.
      const judged = [repo, server, model, `step ${number}, ${JSON.stringify(step)}`];
      if (step.projectFirst) await judgeProject(...judged);
      seen[await judgeFile(...judged)]++;
      if (!step.projectFirst) await judgeProject(...judged);
    }
    await annotate(JSON.stringify(seen));
    const missed = EVENTS.filter((event) => seen[event] === 0);
    expect(missed, 'what these edits never brought about').toEqual([]);
  },
  240_000 + EDITS * 15_000,
);
