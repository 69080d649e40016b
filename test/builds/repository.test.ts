import { existsSync, rmSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CHAIN, constant, outside, within } from '../support/builds';
import { lines, project } from '../support/project';

const SHAPES = {
  'lib/_CoqProject': '-Q . Lib',
  'lib/Shape.v': lines(
    /* 1 */ '(* Définitions: Lemma hidden : area. *)',
    /* 2 */ 'Inductive shape :=',
    /* 3 */ '  | Dot',
    /* 4 */ '  | Square (side : nat).',
    /* 5 */ 'Definition area s := match s with Dot => 0 | Square n => n * n end.',
    /* 6 */ 'Module Flat.',
    /* 7 */ '  Definition area (s : shape) := 0.',
    /* 8 */ '  Lemma zero : area Dot = 0.',
    /* 9 */ '  Proof. reflexivity. Qed.',
    /* 10 */ 'End Flat.',
    /* 11 */ 'Lemma dot : area Dot = 0.',
    /* 12 */ 'Proof. reflexivity. Qed.',
  ),
  'app/_CoqProject': '-Q ../lib Lib -Q . App',
  'app/Use.v': lines(
    /* 1 */ 'From Lib Require Import Shape.',
    /* 2 */ 'Definition four := area (Square 2).',
    /* 3 */ 'Definition none := Flat.area Dot.',
    /* 4 */ 'Definition shadow (area : nat) := area.',
  ),
  'other/_CoqProject': '-Q . Other',
  'other/Own.v': lines('Definition area := 1.', 'Definition twice := area + area.'),
};

const places = (repo, { locations, text }) =>
  locations?.map(({ file, line }) => `${relative(repo.root, file)}:${line}`).sort() ?? text;
const expectNoProver = async (repo) =>
  expect((await repo.call('server_status')).roots.flatMap(({ pids }) => pids)).toEqual([]);

describe('outline', () => {
  test('lists declarations with their kinds and lines, and starts no prover', async () => {
    const repo = await project(SHAPES);
    const outline = (args) => repo.call('outline', { file: 'lib/Shape.v', ...args });
    const { module, declarations } = await outline();
    expect(module).toBe('Lib.Shape');
    expect(declarations.map(({ kind, name, line, end_line }) => `${kind} ${name} ${line}-${end_line}`)).toEqual([
      'Inductive shape 2-4',
      'Definition area 5-5',
      'Module Flat 6-10',
      'Definition Flat.area 7-7',
      'Lemma Flat.zero 8-9',
      'Lemma dot 11-12',
    ]);
    expect((await outline({ kind: 'lemma', match: 'ZER' })).declarations).toMatchObject([
      { statement: 'Lemma zero : area Dot = 0.' },
    ]);
    expect((await outline({ file: 'app/Use.v' })).imports).toEqual(['Lib.Shape']);
    await expectNoProver(repo);
  });
});

describe('names across roots', () => {
  test('find_definition follows Rocq, into other roots and installed libraries', async () => {
    const repo = await project(SHAPES);
    const find = (symbol, more) => repo.call('find_definition', { file: 'app/Use.v', symbol, ...more });
    for (const [symbol, place] of Object.entries({
      area: 'lib/Shape.v:5',
      'Flat.area': 'lib/Shape.v:7',
      Flat: 'lib/Shape.v:6',
      Square: 'lib/Shape.v:4',
      shape_ind: 'lib/Shape.v:2',
      none: 'app/Use.v:3',
    }))
      expect(places(repo, await find(symbol)), symbol).toEqual([place]);
    expect(places(repo, await find('area', { file: 'lib/Shape.v', line: 8 }))).toEqual(['lib/Shape.v:7']);
    expect((await find('plus_n_O')).locations).toMatchObject([
      { file: expect.stringMatching(/Init\/Peano\.v$/), text: expect.stringContaining('Lemma plus_n_O') },
    ]);
    expect((await find('volume')).error.code).toBe('unknown_name');
  });

  test('find_references leaves out namesakes, and marks guesses in files that do not compile', async () => {
    const repo = await project(SHAPES);
    const find = (symbol) => repo.call('find_references', { file: 'lib/Shape.v', symbol });
    expect(places(repo, await find('area'))).toEqual(['app/Use.v:2', 'lib/Shape.v:11']);
    expect(places(repo, await find('Flat.area'))).toEqual(['app/Use.v:3', 'lib/Shape.v:8']);
    expect(places(repo, await find('Square'))).toEqual(['app/Use.v:2', 'lib/Shape.v:5']);
    repo.write('app/Use.v', lines('From Lib Require Import Shape.', 'Check nonsense.', '(* dot *)', 'Check dot.'));
    expect((await find('dot')).locations).toMatchObject([{ file: repo.path('app/Use.v'), line: 4, approximate: true }]);
  });
});

describe('project_graph', () => {
  test('has the edges that coqdep finds', async () => {
    const files = {
      'lib/_CoqProject': '-R src Lib',
      'lib/src/Base.v': '',
      'lib/src/Data/List.v': 'Require Import Base.',
      'lib/src/Data/Tree.v': 'Require Data.List Lib.Base. (* Require Text.Tree. *)',
      'lib/src/Text/Tree.v': 'From Lib Require\n  Export Data.Tree.',
      'lib/src/Text/Word.v': 'From Lib.Text Require Tree.\nFrom Coq Require Import Setoid.',
      'app/_CoqProject': '-Q ../lib/src Lib -Q theories App -Q nested/src Nested',
      'app/theories/Base.v': 'From Lib Require Word. (* (* *) Require Lib.Base. *)',
      'app/theories/Main.v': 'From App Require Import Base.\nModule M. Require Nested.Part. End M.',
      'app/nested/_CoqProject': '-Q src Nested -Q ../../lib/src Lib',
      'app/nested/src/Part.v': 'From Lib Require Import Base Data.List.',
    };
    const repo = await project(files);
    const sources = Object.keys(files).filter((name) => name.endsWith('.v'));
    const expected = sources.flatMap((from) => {
      const root = ['app/nested', 'app', 'lib'].find((folder) => from.startsWith(folder));
      const flags = files[`${root}/_CoqProject`].split(' ');
      const [rule] = outside('coqdep', [...flags, relative(root, from)], repo.path(root)).split('\n');
      return (rule.split(': ')[1].match(/\S+\.v(?=o\b)/g) ?? [])
        .map((needed) => relative(repo.root, resolve(repo.path(root), needed)))
        .filter((to) => sources.includes(to))
        .map((to) => `${from} ${to}`);
    });
    const graph = await repo.call('project_graph');
    expect(expected).toHaveLength(10);
    expect(graph.edges.map(({ from, to }) => within(repo, [from, to]).join(' ')).sort()).toEqual(expected.sort());
    for (const { from, to } of graph.edges) expect(graph.order.indexOf(to)).toBeLessThan(graph.order.indexOf(from));
    expect(
      within(
        repo,
        graph.roots.map(({ root }) => root),
      ).sort(),
    ).toEqual(['app', 'app/nested', 'lib']);
    await expectNoProver(repo);
  });

  test('says what is stale, what a file needs and what needs it, and builds nothing', async () => {
    const repo = await project(CHAIN);
    const graph = () => repo.call('project_graph', { file: 'lib/B.v' });
    const { needs, needed_by, stale } = await graph();
    expect([needs, needed_by, stale].map((files) => within(repo, files))).toEqual([
      ['lib/C.v'],
      ['app/A.v'],
      ['lib/C.v', 'lib/B.v', 'app/A.v'],
    ]);
    expect(existsSync(repo.path('lib/C.vo'))).toBe(false);
    await repo.call('check_project');
    repo.write('lib/B.v', `${repo.read('lib/B.v')}\n`);
    expect(within(repo, (await graph()).stale)).toEqual(['lib/B.v', 'app/A.v']);

    repo.write('lib/C.v', 'Require Lib.B.');
    const cyclic = await graph();
    expect(cyclic.cycles.map((cycle) => within(repo, cycle).sort())).toEqual([['lib/B.v', 'lib/C.v']]);
    expect(within(repo, cyclic.needed_by).sort()).toEqual(['app/A.v', 'lib/C.v']);
  });
});

describe('check_project', () => {
  test('goes on past failures and broken roots, and builds only what is stale', async () => {
    const repo = await project({
      ...CHAIN,
      'lib/Unlisted.v': 'Nonsense.',
      'bad/_CoqProject': '-Q . Bad',
      'bad/Broken.v': '\nCheck nonsense.',
      'bad/Above.v': 'Require Bad.Broken.',
      'bad/Beside.v': constant(1),
      'worse/_CoqProject': '-Q',
      'worse/Any.v': '',
    });
    const first = await repo.call('check_project');
    expect(first.status).toBe('rejected');
    expect(within(repo, first.built).sort()).toEqual(['app/A.v', 'bad/Beside.v', 'lib/B.v', 'lib/C.v']);
    expect(first.diagnostics).toMatchObject([
      { message: expect.stringContaining('worse/_CoqProject, line 1') },
      { file: repo.path('bad/Broken.v'), line: 2 },
    ]);
    expect(first.summary).toMatch(/1 not checked because an import fails, 1 left out/);
    expect(await repo.call('check_project')).toMatchObject({ built: [], diagnostics: first.diagnostics });

    repo.write('lib/C.v', constant(2));
    expect(await repo.call('check_project', { project: 'app' })).toMatchObject({
      built: [repo.path('lib/C.v'), repo.path('lib/B.v')],
      diagnostics: [{ file: repo.path('app/A.v'), line: 3 }],
    });
  });

  test('fails, as make does, on a listed file that is gone', async () => {
    const repo = await project(CHAIN);
    rmSync(repo.path('lib/B.v'));
    expect(await repo.call('check_project', { project: 'lib' })).toMatchObject({
      status: 'rejected',
      diagnostics: [{ file: repo.path('lib/_CoqProject'), message: expect.stringContaining('B.v') }],
    });
  });
});

describe('list_admits', () => {
  test('finds unfinished proofs and axioms in every root, and in no folder of tools', async () => {
    const admitted = lines('Lemma t : True.', 'Admitted.');
    const repo = await project({
      ...CHAIN,
      'lib/C.v': lines(
        'Definition c := 1.',
        'Axiom magic : False.',
        'Module Type S. Parameter p : nat. End S.',
        'Section X. Variable v : nat. End X.',
        'Lemma dropped : False. Abort. (* Admitted. *)',
        'Module M. Lemma half : True /\\ c = 1. Proof. split. exact I. admit. Admitted. End M.',
      ),
      'app/Open.v': lines('Lemma open : 1 = 1.', 'Proof.'),
      ...Object.fromEntries(['_build', '_opam', '.git', 'node_modules'].map((name) => [`lib/${name}/T.v`, admitted])),
    });
    const { proofs, axioms } = await repo.call('list_admits');
    expect(proofs).toEqual([
      { file: repo.path('app/Open.v'), name: 'open', line: 1 },
      { file: repo.path('lib/C.v'), name: 'M.half', line: 6 },
    ]);
    expect(axioms).toEqual([{ file: repo.path('lib/C.v'), name: 'magic', line: 2 }]);
    await expectNoProver(repo);

    repo.write('worse/_CoqProject', '-Q');
    repo.write('worse/T.v', admitted);
    const withGoals = await repo.call('list_admits', { goals: true });
    expect(
      withGoals.proofs?.map(({ admits }) => admits?.[0].conclusion),
      withGoals.text,
    ).toEqual(['1 = 1', 'c = 1', undefined]);
    const { file, name, admits } = withGoals.proofs[1];
    const filled = await repo.call('insert_tactic', { file, name, admit_hash: admits[0].hash, tactic: 'reflexivity.' });
    expect(filled.closed).toBe(true);
  });
});
