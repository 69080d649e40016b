// A git worktree inside its checkout, where agents' tools put them, is a project of its own.
import { statSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { claim, commit, constant, expectCheck, lacks, outside } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { expectRejected, lines, project, prover } from '../support/project';
import { filesBelow } from '../support/sharing';

beforeEach(({ skip }) => skip(['git', 'make', 'dune'].some(lacks), 'git, make or dune is not installed'));

const SOURCES = {
  'B.v': lines('From Lib Require Import C.', 'Definition b := c.'),
  'C.v': constant(1),
  'A.v': claim(1),
};
const LISTED = lines('-R . Lib', 'A.v', 'B.v', 'C.v');
const GENERATE = 'coq_makefile -f _CoqProject -o Makefile';
const LAYOUTS = {
  'a Makefile that only the checkout has': [{ _CoqProject: LISTED }, GENERATE, `${GENERATE} && make`],
  'a project file that only the checkout has': [
    {
      Makefile: lines(
        'all: _CoqProject',
        `\t${GENERATE}.coq`,
        '\t$(MAKE) -f Makefile.coq',
        '_CoqProject: list',
        '\tcp $< $@',
      ),
      list: LISTED,
    },
    'make _CoqProject',
    'make',
  ],
  'a Makefile that finds its sources': [
    {
      Makefile: lines(
        'all: $(patsubst %.v,%.vo,$(shell find . -name "*.v" | sort -r))',
        '%.vo: %.v',
        '\tcoqc -R . Lib $<',
      ),
    },
    'true',
    'make',
  ],
  dune: [{ 'dune-project': PROJECT, dune: theory('Lib') }, 'true', 'dune build --root .'],
};

test.for([
  ...Object.keys(LAYOUTS).map((layout) => [layout, 'git worktree add -q .agents/one', '.agents/one']),
  ['a Makefile that only the checkout has', 'git worktree add -q trees/one', 'trees/one'],
  ['dune', 'git worktree add -q trees/one', 'trees/one'],
  ['a Makefile that only the checkout has', 'git checkout-index -a --prefix=.copy/', '.copy'],
  ['dune', 'git checkout-index -a --prefix=.copy/', '.copy'],
])('with %s, after %s', async ([layout, create, inner]) => {
  const [files, prepare, build] = LAYOUTS[layout];
  const repo = await project({ ...SOURCES, ...files });
  commit(repo.root);
  outside('sh', ['-c', `${create} && ${prepare}`], repo.root);
  const outer = () =>
    filesBelow(repo.root).flatMap((path) =>
      path.startsWith(repo.path(inner)) ? [] : [[path, statSync(path).mtimeMs]],
    );
  const before = outer();

  await expectCheck(repo, `${inner}/A.v`, 'ok');
  repo.write(`${inner}/C.v`, constant(2));
  expectRejected(await repo.call('verify_proof', { file: `${inner}/A.v` }), /Unable to unify/);
  expect(run(prover, 'sh', ['-c', build], repo.path(inner)).stderr).toMatch(/Unable to unify/);
  // A copy that git does not know of is below the Makefile, which may well mean to build it.
  if (create.includes('worktree')) expect(outer()).toEqual(before);
});
