import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { lacks, outside } from '../support/builds';
import { lines, project, prover, tree } from '../support/project';

test.each([
  [['-set', 'Implicit Arguments'], 'Definition id (A : Type) (a : A) := a. Check id 0.'],
  [['-ri', 'List'], 'Check rev_involutive.'],
  [['-noinit'], 'Check nat.'],
  [['-type-in-type'], 'Definition T := Type. Check (T : T).'],
  [['-mangle-names', '_m'], 'Goal forall n : nat, n = n. intros. exact (eq_refl n). Qed.'],
  [['-w', '+deprecated'], '#[deprecated(since="1")] Notation o := O. Check o.'],
])('the flags %j change the verdict as they change that of coqc', async (flags, text) => {
  const words = flags.map((flag) => `-arg "'${flag}'"`).join(' ');
  const { call, coqc } = await project({ _CoqProject: `-Q . P ${words}`, 'A.v': text });
  const accepted = coqc('A.v', ...flags).ok;
  expect(accepted).toBe(!coqc('A.v').ok);
  expect((await call('check_file', { file: 'A.v' })).status).toBe(accepted ? 'ok' : 'rejected');
});

const asErrors = (warnings) => ['-w', `+${warnings},-deprecated-from-Coq,-deprecated-missing-stdlib`];

const LIA = 'From Coq Require Import Lia.';
const USE = 'Lemma t n : n < S n. Proof. lia. Qed.';

test.for([
  ['module', `Module M. ${LIA} End M.`],
  ['section', `Section S. ${LIA} ${USE} End S.`],
  ['section, and used after it', `Section S. ${LIA} End S. ${LIA} ${USE}`],
  ['section, by name', 'Section S. Declare ML Module "coq-core.plugins.ring". End S.'],
])('with warnings as errors, a plugin loaded inside a %s gets the verdict of coqc, every time', async ([, text]) => {
  const warnings = `${asErrors('all')[1]},-require-in-module,-require-in-section`;
  for (const inFile of [false, true]) {
    const [flags, setting] = inFile ? [[], `Set Warnings "${warnings}".`] : [['-w', warnings], ''];
    const { call, coqc, write } = await project({ _CoqProject: `-Q . P -arg "${flags.join(' ')}"` });
    for (const value of [1, 2]) {
      write('A.v', `${setting} Definition a := ${value}. ${text}`);
      const result = await call('check_file', { file: 'A.v' });
      expect(result.status, result.text).toBe(coqc('A.v', ...flags).ok ? 'ok' : 'rejected');
    }
  }
});

test.for([
  'COQFLAGS = "-w +deprecated"',
  'COQEXTRAFLAGS = "-w +deprecated"',
  'STRICT = "-w +deprecated" COQEXTRAFLAGS = "$(STRICT)"',
  '-arg "-w +deprecated" COQFLAGS = "-q"',
  '-arg "-w +deprecated" COQEXTRAFLAGS = "-w -deprecated"',
])('the project file line %s gives the verdict of make', async (line, { skip }) => {
  skip(lacks('make'), 'make is not installed');
  const text = '#[deprecated(since="1")] Notation o := O. Check o.';
  const { call, root } = await project({ _CoqProject: lines('-Q . P', line, 'A.v'), 'A.v': text });
  const { status } = await call('check_file', { file: 'A.v' });
  outside('coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], root);
  expect(status).toBe(run(prover, 'make', [], root).ok ? 'ok' : 'rejected');
});

test.each(['all', 'default'])('with -w +%s, going back past a plugin leaves the prover sound', async (warnings) => {
  const text = lines('Definition a := 1.', 'From Coq Require Import Lia.', 'Lemma t n : n < S n.', 'Proof. lia. Qed.');
  const flags = asErrors(warnings);
  const { call, write, coqc } = await project({ _CoqProject: `-Q . P -arg "${flags.join(' ')}"`, 'A.v': text });
  for (const value of [1, 2, 3]) {
    write('A.v', text.replace(':= 1', `:= ${value}`));
    const result = await call('check_file', { file: 'A.v' });
    expect(result.status, result.text).toBe(coqc('A.v', ...flags).ok ? 'ok' : 'rejected');
  }
});

test('a goal nested far deeper than Rocq prints by default is whole', async () => {
  const term = (leaf) => `${'f ('.repeat(120)}f ${leaf}${')'.repeat(120)}`;
  const { call } = await project({ 'A.v': `Lemma t (f : nat -> nat) : ${term(7)} = 0. Admitted.` });
  expect((await call('focus_proof', { file: 'A.v', name: 't' })).admits[0].conclusion).toBe(`${term(7)} = 0`);
});

test.for([
  [
    "Rocq 9.3's options",
    '--rocq-package p --package-version 1 --description "a b" --legacy-support --no-rocq-package-warning -Q . P',
  ],
  ['CR line ends', '# A comment\r-Q . P\rA.v\rB.v\r'],
  ['-output-directory', '-Q . P -arg "-output-directory out"'],
])('a project file with %s is read', async ([what, _CoqProject], { skip }) => {
  skip(what === '-output-directory' && prover.version.startsWith('8.16'), 'Coq 8.16 has no such flag');
  const { call, root } = await project({
    _CoqProject,
    'A.v': '',
    'B.v': 'Require P.A. Lemma t : True. Proof. exact I. Qed.',
  });
  expect((await call('check_file', { file: 'B.v' })).status).toBe('ok');
  const result = await call('verify_proof', { file: 'B.v', name: 't', statement: 'True' });
  expect(result.verified, result.text).toBe(true);
  expect(readdirSync(root).filter((name) => !/^(?:A\.|\.A\.)/.test(name))).toEqual(['B.v', '_CoqProject']);
});

test('a library is found in a folder whose name has a quotation mark', async () => {
  const repo = await project({
    'a"b/_CoqProject': '-Q . P',
    'a"b/A.v': 'Definition a := 1.',
    'a"b/B.v': 'Require Import P.A. Check a.',
  });
  const result = await repo.call('check_file', { file: 'a"b/B.v' });
  expect(result.status, result.text).toBe('ok');
});

test("a Makefile that looks for Rocq's programs beside coqtop gives its flags", async () => {
  const repo = await project({
    Makefile: [
      'COQBIN?=$(dir $(shell which coqtop))',
      'export COQBIN',
      'all: Makefile.coq\n\t$(MAKE) -f Makefile.coq',
      'Makefile.coq: Make\n\t$(COQBIN)coq_makefile -f Make -o Makefile.coq\n',
    ].join('\n'),
    Make: '-Q . P -arg -impredicative-set\nA.v\n',
    'A.v': 'Definition s : Set := forall A : Set, A.',
  });
  const result = await repo.call('check_file', { file: 'A.v' });
  expect([result.status, result.notices], result.text).toEqual(['ok', undefined]);
});

test.for([
  ['-init-file start.v', 'Check x.'],
  ['-q -init-file start.v', 'Fail Check x.'],
])('%s in a Makefile does what it does under make', async ([flags, text]) => {
  const repo = await project({
    Makefile: `all: A.vo\nA.vo: A.v\n\tcoqc ${flags} -impredicative-set -Q . P A.v\n`,
    'start.v': 'Definition x := 0.',
    'A.v': `Definition s : Set := forall A : Set, A. ${text}`,
  });
  expect((await repo.call('check_file', { file: 'A.v' })).status).toBe('ok');
  const result = await repo.call('check_project');
  expect(result.status, result.text).toBe('ok');
});

test("where warnings are errors, a plugin's option is unknown again once its import has gone", async () => {
  const repo = await project({
    _CoqProject: '-Q . P -arg -w -arg +default',
    'A.v': 'Require Import Lia. Unset Lia Cache.',
  });
  await repo.call('check_file', { file: 'A.v' });
  repo.write('A.v', 'Unset Lia Cache.');
  expect((await repo.call('check_file', { file: 'A.v' })).status).toBe('rejected');
});

test('a plugin that an earlier text loaded causes no error once warnings become errors', async () => {
  const repo = await project({ 'A.v': 'Require Import Program.' });
  await repo.call('check_file', { file: 'A.v' });
  repo.write('A.v', lines('Set Warnings "+all".', 'Check nope.'));
  const { diagnostics } = await repo.call('check_file', { file: 'A.v' });
  expect(diagnostics.flatMap(({ severity, line }) => (severity === 'error' ? line : []))).toEqual([2]);
});

test('a proof is judged with the file that a flag loads', async () => {
  const files = { 'pre.v': 'Global Set Default Goal Selector "!".', 'A.v': 'Lemma x : True /\\ True. Admitted.' };
  const { call } = await project({ _CoqProject: '-Q . P -arg -l -arg ./pre.v A.v', ...files });
  const insert = (tactic) => call('insert_tactic', { file: 'A.v', name: 'x', tactic });
  expect([(await insert('split. exact I. exact I.')).status, (await insert('split; exact I.')).closed]).toEqual([
    'rejected',
    true,
  ]);
});

test('no proof is closed under a flag that the compiler does not know', async () => {
  const { call } = await project({ _CoqProject: '-Q . P -arg -impredicative_set', 'A.v': 'Lemma x : True. Admitted.' });
  const result = await call('insert_tactic', { file: 'A.v', name: 'x', tactic: 'exact I.' });
  expect([result.written, result.text]).toEqual([false, expect.stringContaining('-impredicative_set')]);
});

test.for(['a flag', 'a saved command'])(
  'text that is only tried writes nothing where %s points',
  async (by, { skip }) => {
    skip(prover.version.startsWith('8.16'), 'Coq 8.16 has no output directory');
    const out = tree({ 'x.ml': '(* By hand. *)' });
    const [flag, command] =
      by === 'a flag'
        ? [`-arg "-output-directory ${out.root} -w +extraction-default-directory"`, '']
        : ['', `Set Extraction Output Directory "${out.root}".`];
    const saved = `Require Extraction. ${command} Definition x := 1.`;
    const { call } = await project({ _CoqProject: `-Q . P ${flag}`, 'A.v': saved });
    const result = await call('check_file', { file: 'A.v', source: `${saved} Extraction "x.ml" x.` });
    expect([result.status, readdirSync(out.root), out.read('x.ml')]).toEqual([
      flag ? 'ok' : 'error',
      ['x.ml'],
      '(* By hand. *)',
    ]);
  },
);
