import { existsSync, rmSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { lines, project, prover, tree } from '../support/project';

const SEED = Number(process.env.SEED ?? 4);
const EDITS = Number(process.env.EDITS ?? 20);

const PROJECTS = {
  'base/_CoqProject': '-Q . Base',
  'middle/_CoqProject': '-Q ../base Base -R . Middle',
  'app/_CoqProject': '-Q ../base Base -Q ../middle Middle -Q . App',
};
/** A module imports only earlier ones, so this is also a build order. */
const MODULES = ['Base.M0', 'Base.Sub.M1', 'Middle.M2', 'Middle.M3', 'App.M4', 'App.M5'];
const TOP = MODULES.length - 1;
const pathOf = (index) => `${MODULES[index].replace(/^\w+/, (root) => root.toLowerCase()).replaceAll('.', '/')}.v`;
const flagsOf = (index) => PROJECTS[`${pathOf(index).split('/')[0]}/_CoqProject`].split(' ');
const compile = (folder, index) => {
  const root = folder.path(pathOf(index).split('/')[0]);
  return run(prover, 'coqc', [...flagsOf(index), folder.path(pathOf(index))], root).ok;
};

/** Each module defines a number from those of its imports, and the last proves what its number is. */
class Model {
  modules = MODULES.map((_, index) => ({ own: 1, imports: index > 0 ? [index - 1] : [], state: 'sound' }));
  claimed = this.value(TOP);

  value(index) {
    const { own, imports } = this.modules[index];
    return imports.reduce((sum, each) => sum + this.value(each), own);
  }

  needed(index) {
    return new Set([index, ...this.modules[index].imports.flatMap((each) => [...this.needed(each)])]);
  }

  text(index) {
    const { own, imports, state } = this.modules[index];
    if (state === 'deleted') return undefined;
    return lines(
      ...imports.map((each) => `Require Import ${MODULES[each]}.`),
      `Definition n${index} := ${[state === 'broken' ? 'tt + 0' : own, ...imports.map((each) => `n${each}`)].join(' + ')}.`,
      ...(index === TOP ? [`Lemma total : n${TOP} = ${this.claimed}.`, 'Proof. reflexivity. Qed.'] : []),
    );
  }

  apply({ kind, index, choice }) {
    const module = this.modules[index];
    if (kind === 'change') module.own = (module.own + 1 + (choice % 2)) % 3;
    if (kind === 'break' || kind === 'delete') module.state = kind === 'break' ? 'broken' : 'deleted';
    if (kind === 'relink') {
      const [{ imports }, target] = [this.modules[index + 1], choice % (index + 1)];
      if (imports.includes(target)) imports.splice(imports.indexOf(target), 1);
      else imports.push(target);
    }
    if (kind === 'repair') {
      for (const each of this.modules) each.state = 'sound';
      this.claimed = this.value(TOP);
    }
  }
}

const edit = fc.record({
  kind: fc.constantFrom('change', 'change', 'relink', 'break', 'delete', 'repair', 'repair', 'repair'),
  index: fc.nat(TOP - 1),
  choice: fc.nat(59),
  by: fc.constantFrom('shell', 'shell, backdated', 'shell and coqc', 'edit_file'),
});

/** What coqc makes of the last module in a new tree. Equal sources are built once. */
const cleanBuilds = new Map();
function cleanBuild(model) {
  const needed = [...model.needed(TOP)].sort().filter((index) => model.text(index) !== undefined);
  const files = Object.fromEntries(needed.map((index) => [pathOf(index), model.text(index)]));
  const key = JSON.stringify(files);
  if (!cleanBuilds.has(key)) {
    const folder = tree({ ...PROJECTS, ...files });
    const failed = needed.filter((index) => !compile(folder, index));
    cleanBuilds.set(key, failed.map(pathOf));
  }
  return cleanBuilds.get(key);
}

test(
  `after each of ${EDITS} random edits (seed ${SEED}), check_file agrees with a clean build`,
  async ({ annotate }) => {
    const model = new Model();
    const repo = await project({
      ...PROJECTS,
      ...Object.fromEntries(MODULES.map((_, at) => [pathOf(at), model.text(at)])),
    });
    const save = async (index, by) => {
      const [file, content] = [pathOf(index), model.text(index)];
      if (content === (existsSync(repo.path(file)) ? repo.read(file) : undefined)) return;
      if (content === undefined) return rmSync(repo.path(file));
      if (by === 'edit_file') return expect((await repo.call('edit_file', { file, content })).written).toBe(true);
      repo.write(file, content);
      if (by === 'shell, backdated') for (const path of [file, dirname(file)]) utimesSync(repo.path(path), 1e9, 1e9);
      if (by === 'shell and coqc') compile(repo, index);
    };

    const seen = { ok: 0, refuted: 0, blocked: 0 };
    const steps = fc.sample(edit, { seed: SEED, numRuns: EDITS, unbiased: true });
    for (const [number, step] of [{ kind: 'repair', index: 0 }, ...steps].entries()) {
      model.apply(step);
      for (const index of MODULES.keys()) await save(index, step.by);
      const result = await repo.call('check_file', { file: pathOf(TOP) });
      const failed = cleanBuild(model);
      const context = `step ${number}, ${JSON.stringify(step)}: ${result.text}`;
      expect(result.status, context).toBe(failed.length === 0 ? 'ok' : 'rejected');
      if (result.blocked_by) expect(failed.map(repo.path), context).toContain(result.blocked_by);
      seen[result.status === 'ok' ? 'ok' : result.blocked_by ? 'blocked' : 'refuted']++;
    }
    await annotate(JSON.stringify(seen));
    expect(Math.min(...Object.values(seen)), 'the edits reach every kind of verdict').toBeGreaterThan(0);
  },
  240_000 + EDITS * 15_000,
);
