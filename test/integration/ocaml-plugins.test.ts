// A plugin in the tree, built by the project's own build.
import { expect, test } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { expectCheck, lacks } from '../support/builds';
import { PROJECT, ROCQ, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';

const RUNTIME = prover.version.startsWith('8.') ? 'coq-core' : 'rocq-runtime';
/** Defines the tactic `answer`. */
const plugin = (tactic) =>
  lines(
    'DECLARE PLUGIN "demo.plugin"',
    '{ [@@@warning "-33"] open Ltac_plugin }',
    `TACTIC EXTEND answer | [ "answer" ] -> { ${tactic} } END`,
  );
const SOURCES = {
  'src/g_demo.mlg': plugin('Tactics.reflexivity'),
  'theories/Loader.v': `Declare ML Module "${prover.version.startsWith('8.16') ? 'demo_plugin:' : ''}demo.plugin".\n`,
  'theories/User.v': lines('Require Import Demo.Loader.', 'Lemma t : 1 = 1.', 'Proof. answer. Qed.'),
};
const BUILDS = {
  make: {
    _CoqProject: lines(
      '-generate-meta-for-package demo -Q theories Demo -I src',
      'src/g_demo.mlg src/demo_plugin.mlpack theories/Loader.v theories/User.v',
    ),
    'src/demo_plugin.mlpack': 'G_demo\n',
    Makefile: lines('all: Makefile.coq', '\t$(MAKE) -f $<', 'Makefile.coq: _CoqProject', '\tcoq_makefile -f $< -o $@'),
  },
  dune: {
    'dune-project': PROJECT,
    'demo.opam': '',
    'src/dune': lines(
      `(library (name demo_plugin) (public_name demo.plugin) (flags :standard -rectypes -w -a) (libraries ${RUNTIME}.plugins.ltac))`,
      `(${ROCQ ? 'rocq' : 'coq'}.pp (modules g_demo))`,
    ),
    'theories/dune': theory(
      'Demo',
      `(package demo) (${PROJECT.includes('2.8') ? 'libraries' : 'plugins'} demo.plugin)`,
    ),
  },
};

test.for(['make', 'dune'])('%s builds it, and no prover keeps an old one', async (tool, { skip }) => {
  skip(lacks(tool), `${tool} is not installed`);
  const files = { ...SOURCES, ...BUILDS[tool] };
  const build = ({ root }) => run(prover, tool, tool === 'dune' ? ['build', '--root', '.'] : [], root);
  const reference = build(tree(files));
  skip(!reference.ok, `${tool} cannot build a plugin with this toolchain: ${reference.stderr.trim().split('\n')[0]}`);

  const repo = await project(files);
  await expectCheck(repo, 'theories/Loader.v', 'ok');
  expect((await expectCheck(repo, 'theories/User.v', 'ok')).diagnostics).toEqual([]);
  repo.write('src/g_demo.mlg', plugin('Proofview.tclUNIT ()'));
  expect((await expectCheck(repo, 'theories/User.v', 'rejected')).diagnostics[0].message).toMatch(/incomplete proof/);
  repo.write('src/g_demo.mlg', plugin('no_such_value'));
  expect((await expectCheck(repo, 'theories/User.v', 'rejected')).diagnostics[0].message).toContain('no_such_value');
  repo.write('src/g_demo.mlg', SOURCES['src/g_demo.mlg']);
  expect((await repo.call('check_project')).status).toBe('ok');
  expect((await repo.call('verify_proof', { file: 'theories/User.v' })).verified).toBe(true);
  expect(build(repo).stdout).not.toMatch(/COQC|ROCQ compile|CAMLOPT/);
});

test('one that is built by hand is refused while it is older than its source', async ({ skip }) => {
  skip(!prover.version.startsWith('8.'), 'Rocq 9 loads plugins only through findlib');
  const repo = await project({
    _CoqProject: '-Q . Demo -I src',
    'src/demo_plugin.ml': 'let () = ()',
    'src/META.demo': 'directory = "." package "plugin" (plugin(native) = "demo_plugin.cmxs")',
    'Loader.v': 'Declare ML Module "demo_plugin:demo.plugin".',
    'User.v': 'Require Demo.Loader.',
  });
  const build = () =>
    run(prover, 'ocamlopt', ['-shared', '-o', 'demo_plugin.cmxs', 'demo_plugin.ml'], repo.path('src'));
  skip(lacks('ocamlopt') || !build().ok, 'this toolchain cannot compile OCaml');
  await expectCheck(repo, 'User.v', 'ok');
  repo.write('src/demo_plugin.ml', 'let () = failwith "changed"');
  expect((await expectCheck(repo, 'User.v', 'rejected')).text).toContain('older than its OCaml sources');
  build();
  expect((await expectCheck(repo, 'User.v', 'rejected')).diagnostics[0].message).toContain('changed');
});
