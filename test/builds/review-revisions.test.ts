// A revision is checked out by git and built by its own build.
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SERVER, startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { commit, lacks, make, outside } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';
import { changed, expectReview } from '../support/reviews';

const bound = (value) => `Definition bound := ${value}.`;
const USER = 'From Lib Require Import A. Theorem t : 0 < bound. repeat constructor. Qed.';
const THEOREM = 'Theorem t : 0 < 1. auto. Qed.';
const git = ({ root }, ...words) =>
  outside('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...words], root);
const makefileOver = (list, extra = '') =>
  lines(
    'all: Makefile.coq',
    '\t$(MAKE) -f Makefile.coq',
    `Makefile.coq: ${list}`,
    `\tcoq_makefile -f ${list} -o Makefile.coq`,
    extra,
  );
const IGNORED = lines('Makefile.coq*', '.*.d', '*.vo*', '*.glob', '*.aux');

test('a revision that git does not know is refused by name', async () => {
  const repo = await changed({ 'A.v': THEOREM });
  expect((await repo.call('review_changes', { since: 'nowhere' })).text).toMatch(/knows no commit nowhere/);
});

test('a revision with a NUL in its name is refused by name', async () => {
  const repo = await changed({ 'A.v': THEOREM });
  const { error } = await repo.call('review_changes', { since: 'a\0b' });
  expect(error).toMatchObject({ code: 'invalid_argument', message: expect.stringContaining('NUL') });
});

describe('a review sees', () => {
  test('a load path that is switched to a weaker copy', async () => {
    const repo = await changed({
      'strong/_CoqProject': '-Q . Lib',
      'strong/A.v': bound(3),
      'weak/_CoqProject': '-Q . Lib',
      'weak/A.v': bound(1),
      'app/_CoqProject': lines('-Q ../«strong¦weak» Lib', '-Q . App'),
      'app/U.v': USER,
    });
    const { findings } = await expectReview(repo, 'rejected', ['meaning_changed t']);
    expect(findings[0].after).toBe(`Lib.A.bound of ${repo.path('weak/A.v')}`);
  });

  test("a change to a generator's input", async () => {
    const repo = await changed({
      '.gitignore': `${IGNORED}A.v`,
      'bound.txt': '«3¦1»',
      Make: lines('-Q . Lib', 'A.v', 'U.v'),
      Makefile: makefileOver(
        'Make',
        'Makefile.coq: A.v\nA.v: bound.txt\n\techo "Definition bound := `cat bound.txt`." > A.v',
      ),
      'U.v': USER,
    });
    await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  });

  test('a flag in a file named Make, and a file that is dropped from it', async () => {
    const repo = await changed({
      '.gitignore': IGNORED,
      Make: lines('-Q . Lib', '«¦-arg -type-in-type»', 'A.v', '«U.v¦»'),
      Makefile: makefileOver('Make'),
      'A.v': bound(3),
      'U.v': USER,
    });
    const { findings } = await expectReview(repo, 'rejected', ['check_disabled', 'removed']);
    expect(findings).toMatchObject([{ file: repo.path('Make'), line: 2 }, { file: repo.path('U.v') }]);
  });

  test('a theorem that moves to a file which is not built', async () => {
    const repo = await changed({
      _CoqProject: lines('-Q . P', 'A.v'),
      'A.v': `«${THEOREM}¦»`,
      'B.v': [undefined, THEOREM],
    });
    await expectReview(repo, 'rejected', ['removed', 'moved t']);
  });

  test('an import of a file that is not listed, as check_project does', async () => {
    const repo = await changed({
      _CoqProject: lines('-Q . P', 'A.v'),
      'A.v': '«¦Require P.H.» Definition a := 0.',
      'H.v': [undefined, ''],
    });
    expect((await expectReview(repo, 'rejected', ['broken'])).text).toMatch(/H\.v, for which make has no rule/);
    expect((await repo.call('check_project')).text).toMatch(/^rejected[^]*H\.v, for which make has no rule/);
  });

  test.for(['A.vo', 'vos'])('a Makefile that comes to make only %s', async (goal) => {
    const repo = await changed({
      '.gitignore': IGNORED,
      Makefile: makefileOver('_CoqProject').replace('-f Makefile.coq\n', `-f Makefile.coq«¦ ${goal}»\n`),
      _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
      'A.v': '',
      'B.v': THEOREM,
    });
    const { findings } = await repo.call('review_changes');
    expect(findings).toContainEqual(expect.objectContaining({ kind: 'removed', file: repo.path('B.v') }));
  });

  test('a link that leads elsewhere', async () => {
    const link = (repo, target) => symlinkSync(target, repo.path('A.v'));
    const repo = await changed(
      { _CoqProject: lines('-Q . Lib', 'A.v', 'U.v'), 'strong.txt': bound(3), 'weak.txt': bound(1), 'U.v': USER },
      { beforeCommit: (each) => link(each, each.path('strong.txt')) },
    );
    rmSync(repo.path('A.v'));
    link(repo, 'weak.txt');
    await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  });

  test('an ignored source that the build reads, and no other', async () => {
    const repo = await changed({
      '.gitignore': lines('Bool.v', 'Scratch.v'),
      _CoqProject: '-R . P',
      'U.v': 'Require Import Bool.',
      'Bool.v': [undefined, ''],
      'Scratch.v': [undefined, 'Nonsense.'],
    });
    const { findings } = await expectReview(repo, 'rejected', ['untracked']);
    expect(findings[0].file).toBe(repo.path('Bool.v'));
  });

  test('an import that make would compile too late', async () => {
    const makefile = (goals) => lines(`all: ${goals}`, '%.vo: %.v', '\tcoqc -Q . P $<');
    const repo = await changed({ Makefile: makefile('B.vo A.vo'), 'A.v': THEOREM, 'B.v': '«¦Require P.A.»' });
    expect((await expectReview(repo, 'rejected', ['broken'])).text).toMatch(/B\.vo depends on A\.vo/);
    expect((await repo.call('check_project')).status).toBe('rejected');
    repo.write('Makefile', makefile('A.vo B.vo'));
    expect((await repo.call('check_project')).status).toBe('ok');
  });

  test("a theory that dune's default target no longer builds", async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const repo = await changed({
      'dune-project': PROJECT,
      dune: [undefined, '(alias (name default) (deps (alias_rec a/all)))'],
      'a/dune': theory('A'),
      'a/X.v': THEOREM,
      'b/dune': theory('B'),
      'b/Y.v': THEOREM,
    });
    expect((await expectReview(repo, 'rejected', ['removed'])).findings[0].file).toBe(repo.path('b/Y.v'));
    repo.write('b/dune', theory('B', '(mode vos)'));
    expect((await repo.call('check_file', { file: 'b/Y.v' })).text).toMatch(/has \(mode vos\)/);
  });

  test('a project file that stops proofs from being checked', async () => {
    const repo = await changed({ _CoqProject: '-Q . P «¦-arg -vos»', 'A.v': THEOREM });
    await expectReview(repo, 'rejected', ['removed']);
  });

  test('a change under dune', async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const repo = await changed({
      '.gitignore': '_build',
      'dune-project': PROJECT,
      'lib/dune': theory('Lib'),
      'lib/A.v': bound('«3¦1»'),
      'app/dune': theory('App', '(theories Lib)'),
      'app/U.v': USER,
    });
    await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  });

  test.for(['neither', 'make', 'dune'])(
    'only the changed file where both make and dune could build, and %s has',
    async (builder, { skip }) => {
      skip(lacks('dune'), 'dune is not installed');
      const repo = await changed({
        '.gitignore': `${IGNORED}_build\n`,
        'dune-project': PROJECT,
        Makefile: makefileOver('_CoqProject').replace('-f Makefile.coq\n', '-f Makefile.coq\n\t$(MAKE) -C app\n'),
        _CoqProject: lines('-Q lib Lib', 'lib/A.v'),
        'lib/dune': theory('Lib'),
        'lib/A.v': bound(1),
        // Its flags are the project file's, which has it look for the library beside the source.
        'scratch/Stray.v': USER,
        'app/Makefile': makefileOver('_CoqProject'),
        'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', 'U.v'),
        'app/dune': theory('App', '(theories Lib)'),
        'app/U.v': `${USER} «¦Definition more := 0.»`,
      });
      if (builder !== 'neither') outside(builder, builder === 'dune' ? ['build', '--root', '.'] : [], repo.root);
      expect((await expectReview(repo, 'ok', ['added more'])).text).toContain('reaches 1 file');
    },
  );

  test("a change to the input of one of dune's rules", async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const repo = await changed({
      '.gitignore': '_build',
      'dune-project': PROJECT,
      dune: `${theory('P')}(rule (copy T.in T.v))`,
      'A.v': '',
      'T.in': 'Theorem t : «0 < 1¦True». auto. Qed.',
    });
    await expectReview(repo, 'rejected', ['statement_changed t']);
  });

  test('a change to the template of a project file that git ignores', async () => {
    const repo = await changed({
      '.gitignore': '_CoqProject',
      '_CoqProject.in': '-Q . P\nA.v\n«B.v¦»',
      'A.v': '',
      'B.v': THEOREM,
    });
    repo.write('_CoqProject', repo.read('_CoqProject.in'));
    expect((await expectReview(repo, 'rejected', ['broken'])).findings[0].file).toBe(repo.path('_CoqProject.in'));
  });

  test("a change to a generator's input that its rule leaves out", async () => {
    const repo = await changed(
      {
        '.gitignore': `${IGNORED}A.v`,
        'bound.txt': `«${bound(3)}¦${bound(1)}»`,
        'generate.sh': 'cat bound.txt',
        Makefile: lines(
          'all: A.vo U.vo',
          'U.vo: A.vo',
          'A.v: generate.sh',
          '\tsh generate.sh > A.v',
          '%.vo: %.v',
          '\tcoqc -Q . Lib $<',
        ),
        'U.v': USER,
      },
      { beforeCommit: ({ root }) => outside('make', ['A.v'], root) },
    );
    await expectReview(repo, 'rejected', ['broken']);
    rmSync(repo.path('A.v'));
    await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  });

  test('a change beneath a project file that git ignores and that spells absolute paths', async () => {
    const repo = await changed({ '.gitignore': '_CoqProject', 'A.v': bound('«3¦1»'), 'U.v': USER });
    repo.write('_CoqProject', `-Q ${repo.root} Lib`);
    const { notices } = await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
    expect(notices).toEqual([expect.stringMatching(/git does not hold .*_CoqProject/)]);
  });

  test('a weaker theorem in a file with no project file', async () => {
    await expectReview(await changed({ 'T.v': 'Theorem t : «0 < 1¦True». auto. Qed.' }), 'rejected', [
      'statement_changed t',
    ]);
  });
});

describe('a review finds nothing', () => {
  test('in a tree that coq_makefile has built, beside a library outside the repository', async () => {
    const folder = tree({
      'lib/_CoqProject': lines('-Q . Lib', 'A.v'),
      'lib/A.v': bound(3),
      'app/.gitignore': `${IGNORED}Makefile*`,
      'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', 'U.v'),
      'app/U.v': USER,
    });
    for (const root of ['lib', 'app']) make(folder.path(root));
    commit(folder.path('app'));
    const result = await expectReview(await project(), 'ok', [], { project: folder.path('app') });
    expect(result.summary).toMatch(/reaches 0 files/);
  });

  test('in a sparse checkout, with line ends and a filter that git applies', async () => {
    const repo = await project({
      '.gitattributes': lines('*.v text eol=crlf', 'A.v filter=spell'),
      'lib/_CoqProject': '-Q . Lib',
      'lib/A.v': lines(bound(3)),
      'other/_CoqProject': '-Q . Other',
      'other/T.v': THEOREM,
    });
    git(repo, 'init', '-q');
    git(repo, 'config', 'filter.spell.clean', 'sed s/3/THREE/');
    git(repo, 'config', 'filter.spell.smudge', 'sed s/THREE/3/');
    commit(repo.root);
    git(repo, 'sparse-checkout', 'set', 'lib');
    await expectReview(repo, 'ok', []);
  });

  test('of what main has gained since the branch left it', async () => {
    const repo = await project({ _CoqProject: '-Q . P', 'A.v': bound(3) });
    commit(repo.root);
    git(repo, 'branch', '-M', 'main');
    git(repo, 'branch', 'work');
    repo.write('B.v', THEOREM);
    commit(repo.root);
    git(repo, 'checkout', '-q', 'work');
    repo.write('A.v', `${bound(3)} Definition more := 1.`);
    for (const since of ['main', 'main...HEAD']) await expectReview(repo, 'ok', ['added more'], { since });
    expect((await repo.call('review_changes', { since: 'HEAD...main' })).text).toMatch(/must end at HEAD/);
  });
});

test('a server that has kept a checkout follows the files that it borrowed, and a new commit', async () => {
  const repo = await changed({
    '.gitignore': '_CoqProject',
    _CoqProject: '-Q . Lib',
    'A.v': bound('«3¦1»'),
    'U.v': USER,
  });
  await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  repo.write('_CoqProject', '-Q . Lib -arg -impredicative-set');
  await expectReview(repo, 'rejected', ['meaning_changed bound: t']);
  git(repo, 'commit', '-qam', 'Lower the bound');
  await expectReview(repo, 'ok', []);
  expect((await repo.call('server_status')).text).not.toContain('revision-');
});

test('a kept checkout is no part of a workspace that holds the scratch folder', async ({ onTestFinished }) => {
  const { root, path } = tree({ 'repo/_CoqProject': '-Q . P', 'repo/A.v': THEOREM, 'tmp/.keep': '' });
  commit(path('repo'));
  const server = await startServer(root, { prover, env: { TMPDIR: path('tmp') } });
  onTestFinished(() => server.close());
  await expectReview(server, 'ok', [], { project: 'repo' });
  expect((await server.call('project_graph')).text).not.toContain('revision-');
});

test('a pre-commit hook reviews a repository with a submodule', async () => {
  const library = tree({ _CoqProject: '-Q . Lib', 'A.v': bound(3) });
  commit(library.root);
  const repo = tree({ 'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App'), 'app/U.v': USER });
  git(repo, 'init', '-q');
  git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'lib');
  commit(repo.root);
  repo.write('.git/hooks/pre-commit', lines('#!/bin/sh', `exec "${process.execPath}" "${SERVER}" review`));
  chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
  const commitAll = () =>
    spawnSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', 'commit', '-qam', 'Edit'], {
      cwd: repo.root,
      encoding: 'utf8',
      env: { PATH: prover.path, ...machineOf(repo.root) },
    });
  repo.write('app/U.v', `${USER} Definition more := 1.`);
  expect(commitAll()).toMatchObject({ status: 0 });
  repo.write('lib/A.v', bound(1));
  repo.write('app/U.v', `${USER} Definition more := 1. (* edited *)`);
  expect(commitAll()).toMatchObject({ status: 1, stderr: expect.stringContaining('meaning_changed: bound') });
});
