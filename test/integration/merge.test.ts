// merge_branch brings a branch in by declaration, and only if Rocq accepts the result.
import { chmodSync, existsSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { branches } from '../support/branches';
import { commit, expectOk, make, sourcesOf } from '../support/builds';
import { lines, project } from '../support/project';

const open = (name, claim) => `Lemma ${name} : ${claim}.\nProof.\nAdmitted.`;
const proved = (name, claim, script = 'auto.') => `Lemma ${name} : ${claim}.\nProof.\n  ${script}\nQed.`;
const inOne = (base, ours, theirs, others = {}) =>
  branches({ ...others, 'A.v': lines(...base) }, { 'A.v': lines(...ours) }, { 'A.v': lines(...theirs) });

async function merged(repo) {
  const result = await repo.merge();
  expect(result.status, result.text).toBe('ok');
  await expectOk(repo, 'check_project', {});
  return result;
}

/** No byte changes, and git is in no merge. */
async function refused(repo) {
  const [before, status] = [sourcesOf(repo), repo.git('status', '--porcelain')];
  const result = await repo.merge();
  expect([result.status === 'ok', result.written], result.text).toEqual([false, false]);
  expect([sourcesOf(repo), repo.git('status', '--porcelain')]).toEqual([before, status]);
  expect(existsSync(repo.path('.git/MERGE_HEAD'))).toBe(false);
  return result;
}

test('neighbouring proofs merge, git is left ready to commit, and one undo takes it all back', async () => {
  const [a, b] = [
    ['a', '1 = 1'],
    ['b', '2 = 2'],
  ];
  const repo = await branches(
    { 'A.v': lines(open(...a), open(...b)) },
    { 'A.v': lines(proved(...a), open(...b)) },
    { 'A.v': lines(open(...a), proved(...b)), 'new/B.v': 'Require P.A.\n', README: 'Hello.\n' },
  );
  expect(await repo.merge({ dry_run: true })).toMatchObject({
    status: 'ok',
    written: false,
    diff: expect.stringContaining('+Qed.'),
  });
  expect((await merged(repo)).findings).toMatchObject([{ kind: 'proved', name: 'b' }]);
  expect(repo.read('A.v')).toBe(lines(proved(...a), proved(...b)));
  expect(repo.git('status', '--porcelain')).toBe(lines('M  A.v', 'A  README', 'A  new/B.v'));
  expect((await repo.merge()).error.message).toContain('middle of a merge');

  await expectOk(repo, 'undo_step', { file: 'A.v' });
  expect([repo.git('status', '--porcelain'), existsSync(repo.path('.git/MERGE_HEAD'))]).toEqual(['', false]);
  await merged(repo);
  repo.git('commit', '-q', '--no-edit');
  expect(repo.git('rev-parse', 'HEAD^2')).toBe(repo.git('rev-parse', 'theirs'));
  expect(await repo.merge()).toMatchObject({
    status: 'ok',
    written: false,
    summary: expect.stringContaining('already'),
  });
});

test('of two proofs the one that assumes less stays, although it is longer', async () => {
  const [axiom, a] = ['Axiom ax : forall P : Prop, P.', ['a', '1 = 1']];
  const honest = proved(...a, 'intros; simpl; reflexivity.');
  const repo = await inOne([axiom, open(...a)], [axiom, proved(...a, 'apply ax.')], [axiom, honest]);
  expect((await merged(repo)).merged).toMatchObject([
    { kind: 'proof', name: 'a', text: expect.stringContaining('assumes less') },
  ]);
  expect(repo.read('A.v')).toBe(lines(axiom, honest));
});

test('the shorter proof gives way if it needs a lemma that the other side has removed', async () => {
  const [h, a] = [proved('h', '1 = 1'), ['a', '1 = 1']];
  const long = proved(...a, 'intros; simpl; reflexivity.');
  const repo = await inOne([h, open(...a)], [long], [h, proved(...a, 'apply h.')]);
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(long));
});

test.for(['aux', 'helper'])('helpers that say the same become one, when theirs is called %s', async (name) => {
  const [a, b] = [
    ['a', '1 + 0 = 1'],
    ['b', '2 + 0 = 2'],
  ];
  const repo = await inOne(
    [open(...a), open(...b)],
    [open(...a), proved('aux', 'forall n, n + 0 = n'), proved(...b, 'apply aux.')],
    [proved(name, 'forall m : nat, m + 0 = m', 'intros; auto.'), proved(...a, `apply ${name}.`), open(...b)],
  );
  await merged(repo);
  expect(repo.read('A.v').replaceAll('\n\n', '\n')).toBe(
    lines(proved('aux', 'forall n, n + 0 = n'), proved(...a, 'apply aux.'), proved(...b, 'apply aux.')),
  );
});

test("a rename reaches the other side's new text, in a new file too", async () => {
  const library = (name) => lines(`Definition ${name} n := n + n.`, proved(`${name}_0`, `${name} 0 = 0`));
  const user = (name) => lines('Require Import P.A.', proved('u', `${name} 0 = 0`, `exact ${name}_0.`));
  const repo = await branches({ 'A.v': library('twice') }, { 'A.v': library('doubled') }, { 'B.v': user('twice') });
  await merged(repo);
  expect(repo.read('B.v')).toBe(user('doubled'));
});

test('a move takes the proof along, and a new user gets the import', async () => {
  const a = ['a', '1 = 1'];
  const repo = await branches(
    { 'A.v': lines(open(...a), 'Definition d := 0.') },
    { 'A.v': lines('Definition d := 0.'), 'B.v': lines(open(...a)) },
    { 'A.v': lines(proved(...a), 'Definition d := 0.'), 'C.v': lines('Require Import P.A.', 'Definition c := a.') },
  );
  await merged(repo);
  expect([repo.read('B.v'), repo.read('C.v')]).toEqual([
    lines(proved(...a)),
    expect.stringMatching(/Import (?:P\.)?B\./),
  ]);
});

test('a renamed file takes their changes and their imports along, and lists are united for make', async () => {
  const text = (last) => lines('Definition one := 1.', 'Definition two := 2.', 'Definition three := 3.', last);
  const repo = await branches(
    {
      _CoqProject: lines('-Q . P', 'A.v'),
      'A.v': text(open('a', 'one = 1')),
      Makefile: 'all:\n\tcoq_makefile -f _CoqProject -o Makefile.coq\n\t$(MAKE) -f Makefile.coq\n',
      '.gitignore': '*.vo*\n*.glob\n.*.aux\n*Makefile.coq*\n',
    },
    { _CoqProject: lines('-Q . P', 'Base.v'), 'A.v': undefined, 'Base.v': text(open('a', 'one = 1')) },
    {
      _CoqProject: lines('-Q . P', 'A.v', 'B.v'),
      'A.v': text(proved('a', 'one = 1')),
      'B.v': 'From P Require Import A.\nCheck A.one.\n',
    },
  );
  await merged(repo);
  expect(['_CoqProject', 'Base.v', 'B.v'].map(repo.read)).toEqual([
    lines('-Q . P', 'Base.v', 'B.v'),
    text(proved('a', 'one = 1')),
    'From P Require Import Base.\nCheck Base.one.\n',
  ]);
  make(repo.root);
});

test('a proof that the merge breaks is repaired', async () => {
  const lemma = (claim) => `Axiom h : forall n, ${claim}.`;
  const f = 'Parameter f : nat -> nat.';
  const repo = await inOne(
    [f, lemma('f n = 0')],
    [f, lemma('0 = f n')],
    [f, lemma('f n = 0'), proved('a', 'f 1 = 0', 'apply h.')],
  );
  expect((await merged(repo)).merged).toMatchObject([{ kind: 'repaired', name: 'a' }]);
});

test('one that cannot be repaired stops the merge', async () => {
  const repo = await inOne(
    ['Definition c := 1.'],
    ['Definition c := 2.'],
    ['Definition c := 1.', proved('a', 'c = 1', 'reflexivity.')],
  );
  expect((await refused(repo)).diagnostics).toMatchObject([{ proof: 'a', message: expect.stringContaining('unify') }]);
});

test('two statements are shown side by side', async () => {
  const repo = await inOne([open('a', '0 = 0')], [open('a', '1 = 1')], [open('a', '2 = 2')]);
  expect((await refused(repo)).conflicts).toMatchObject([
    { kind: 'statement', name: 'a', line: 1, ours: 'Lemma a : 1 = 1.', theirs: 'Lemma a : 2 = 2.' },
  ]);
});

test.for([
  ['ours', 'theirs'],
  ['theirs', 'ours'],
])('a new theorem that a name of %s would capture is a conflict', async ([capturer]) => {
  const mark = 'Definition mark := 0.';
  const sides = [
    ['Definition le (a b : nat) := True.', mark],
    [mark, open('a', 'le 1 2')],
  ];
  const repo = await inOne([mark], ...(capturer === 'ours' ? sides : sides.toReversed()));
  expect((await refused(repo)).conflicts).toMatchObject([{ kind: 'meaning', name: 'a' }]);
});

test.for(['Notation u := a.', 'Ltac u := exact a.'])('so is `%s`', async (command) => {
  const text = (first, last) => ['Definition a := 1.', 'Module M.', first, 'Definition b := 2.', last, 'End M.'];
  const repo = await inOne(text('', ''), text('Definition a := 7.', ''), text('', command));
  expect((await refused(repo)).conflicts).toMatchObject([{ kind: 'meaning', name: command }]);
});

test('a rename leaves binders and namesakes alone, and no binder captures the new name', async () => {
  const news = (name) => [`Definition f (fresh : nat) := ${name} + fresh.`, open('c', 'forall old : nat, old = old')];
  const repo = await inOne(
    ['Definition old := 1.'],
    ['Definition fresh := 1.'],
    ['Definition old := 1.', ...news('old')],
  );
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines('Definition fresh := 1.', ...news('A.fresh')));
});

test("a section's hypothesis counts as an assumption", async () => {
  const text = (proof) => ['Section S. Variable n : nat. Hypothesis H : n = 0.', proof, 'End S.'];
  const general = text(proved('l', 'n * 0 = 0', 'clear H; induction n; auto.'));
  const repo = await inOne(text(open('l', 'n * 0 = 0')), text(proved('l', 'n * 0 = 0', 'now rewrite H.')), general);
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(...general));
});

test('a body that their text needs, and an import that it needs, stay', async () => {
  const theirs = [
    'Require Import List Bool.',
    'Lemma l : 1 = 1. Proof. reflexivity. Defined.',
    'Check eq_refl : l = eq_refl.',
    'Check eqb.',
  ];
  const repo = await inOne(
    ['Require Import List Bool.', open('l', '1 = 1')],
    ['Require Import List.', proved('l', '1 = 1')],
    theirs,
  );
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(...theirs));
});

test('of two proofs of an obligation one stays', async () => {
  const text = (script) => [
    'Require Import Program.',
    'Local Obligation Tactic := idtac.',
    'Program Definition d : {n | n = 0} := 0.',
    `Next Obligation. ${script}`,
  ];
  const repo = await inOne(text('Admitted.'), text('cbn; reflexivity. Qed.'), text('reflexivity. Qed.'));
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(...text('reflexivity. Qed.')));
});

test('a list of sources is held to the merged files', async () => {
  const list = (...names) => ({ _CoqProject: lines('-Q . P', ...names) });
  const files = { 'A.v': 'Definition a := 1.\n', 'B.v': 'Require Import P.A.\nDefinition b := a + 1.\n' };
  const listing = await branches(
    { ...list('A.v'), ...files },
    { 'A.v': 'Definition a := true.\n' },
    list('A.v', 'B.v'),
  );
  expect((await refused(listing)).diagnostics).toMatchObject([{ file: listing.path('B.v') }]);
  const dropping = await branches({ ...list('A.v', 'B.v'), ...files, 'B.v': '' }, { 'B.v': files['B.v'] }, list('B.v'));
  expect((await refused(dropping)).diagnostics).toMatchObject([{ file: dropping.path('B.v'), line: 1 }]);
});

test('what the branch weakens is merged, and said', async () => {
  const repo = await inOne([proved('a', '0 = 0')], ['Check 0.', proved('a', '0 = 0')], [open('a', '0 = 0')]);
  expect(await merged(repo)).toMatchObject({
    summary: expect.stringContaining('1 finding weakens'),
    findings: [{ kind: 'now_admitted' }],
  });
});

test('uncommitted work is never overwritten, and stays out of the merge', async () => {
  const repo = await branches(
    { 'A.v': 'Check 0.\n', 'C.v': 'Check 0.\n' },
    { 'C.v': 'Check 1.\n' },
    { 'A.v': 'Check 1.\n', 'B.v': 'Check 1.\n' },
  );
  for (const name of ['A.v', 'B.v']) {
    repo.write(name, 'Check 5.\n');
    expect((await refused(repo)).error.message).toContain(`uncommitted work in ${repo.path(name)}`);
    repo.git('stash', '-uq');
  }
  repo.write('C.v', 'Check 5.\n');
  await merged(repo);
  expect([repo.read('C.v'), repo.git('status', '--porcelain')]).toEqual([
    'Check 5.\n',
    lines('M  A.v', 'A  B.v', ' M C.v'),
  ]);
});

test('a script stays executable', async () => {
  const repo = await branches({ 'A.v': '' }, { 'A.v': 'Check 0.\n' }, { 'run.sh': 'true\n' });
  repo.git('checkout', '-q', 'theirs');
  chmodSync(repo.path('run.sh'), 0o755);
  commit(repo.root);
  repo.git('checkout', '-q', '-');
  await merged(repo);
  expect([statSync(repo.path('run.sh')).mode & 0o100, repo.git('ls-files', '-s', 'run.sh').slice(0, 6)]).toEqual([
    0o100,
    '100755',
  ]);
});

test('flags and links are left to git', async () => {
  const repo = await branches({ 'A.v': '' }, { 'A.v': 'Check 0.\n' }, { _CoqProject: '-Q . P -arg -type-in-type\n' });
  expect((await refused(repo)).error.message).toContain('decides how the project is built');
  repo.git('checkout', '-qB', 'theirs');
  symlinkSync('A.v', repo.path('B.v'));
  commit(repo.root);
  repo.git('checkout', '-q', '-');
  expect((await refused(repo)).error.message).toContain('symbolic link');
  expect((await repo.call('merge_branch', { branch: '--abort' })).error.message).toContain('--abort');
});

test.for([
  ['check_file', { file: 'A.v' }],
  ['check_file', { file: 'B.v' }],
  ['focus_proof', { file: 'A.v', name: 'a' }],
  ['outline', { file: 'A.v' }],
  ['list_admits', {}],
  ['claim_proof', {}],
  ['check_project', {}],
  ['rename_symbol', { file: 'A.v', symbol: 'a', new_name: 'b' }],
])('%s %j tells of conflict markers', async ([tool, args]) => {
  const marked = lines('Lemma a : True.', '<<<<<<< HEAD', 'auto.', '=======', 'easy.', '>>>>>>> other', 'Qed.');
  const repo = await project({ _CoqProject: '-Q . P\n', 'A.v': marked, 'B.v': 'Require P.A.\n' });
  expect((await repo.call(tool, args)).text).toMatch(/A\.v:2:1: error: This is one of git's conflict markers/);
});

test('a file that comes or goes keeps its own mode, through an undo too', async () => {
  const repo = await branches({ 'D.v': 'Definition d := 1.\n' }, { 'B.v': '' }, { 'D.v': undefined });
  repo.git('checkout', '-q', 'theirs');
  repo.write('run.sh', '');
  chmodSync(repo.path('run.sh'), 0o755);
  commit(repo.root);
  repo.git('checkout', '-q', '-');
  await merged(repo);
  await expectOk(repo, 'undo_step', { file: 'D.v' });
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('the reply has the comments of a proof that is dropped', async () => {
  const repo = await inOne([open('a', 'True')], [proved('a', 'True')], [proved('a', 'True', '(* Page 3. *) exact I.')]);
  expect((await merged(repo)).merged[0].text).toContain('(* Page 3. *)');
});

test('markers in a comment fail nothing, and are told of', async () => {
  const repo = await project({ 'A.v': lines('(*', '<<<<<<< ours', 'a', '=======', 'b', '>>>>>>> theirs', '*)') });
  for (const result of [await repo.call('check_file', { file: 'A.v' }), await repo.call('check_project')])
    expect(result).toMatchObject({ status: 'ok', notices: [expect.stringContaining('A.v:2 has git')] });
});

test('the commit is judged, and not the uncommitted work around it', async () => {
  const [user, k] = ['Require Import P.D.\n', 'Definition k := 1.\n'];
  const masked = await branches({ 'A.v': user, 'D.v': k }, { 'D.v': '' }, { 'A.v': `${user}Definition u := k.\n` });
  masked.write('D.v', k);
  expect((await refused(masked)).text).toContain('k was not found');

  const repo = await branches({ 'A.v': user, 'D.v': k }, { 'B.v': '' }, { 'D.v': `${k}Definition l := 2.\n` });
  for (const name of ['A.v', 'Scratch.v']) repo.write(name, `${user}Check oops.\n`);
  expect(await repo.merge()).toMatchObject({ status: 'ok', changed: [repo.path('D.v')] });
  expect(repo.git('status', '--porcelain')).toBe(lines(' M A.v', 'M  D.v', '?? Scratch.v'));
});

test('a transparent proof stays, and so does a theorem that a lemma repeats', async () => {
  const [lemma, theorem] = ['Lemma tmp : 2 = 2. auto. Qed.', 'Theorem main : 2 = 2. reflexivity. Qed.'];
  const defined = proved('a', '1 = 1', 'reflexivity.').replace('Qed', 'Defined');
  const repo = await inOne([open('a', '1 = 1')], [proved('a', '1 = 1'), lemma], [defined, theorem]);
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(defined, lemma, theorem));
});

test.for(['--skip-worktree', '--assume-unchanged'])('a file under %s is left to git', async (flag) => {
  const repo = await branches({ 'A.v': '' }, { README: '' }, { 'A.v': 'Check 0.\n' });
  repo.git('update-index', flag, 'A.v');
  expect((await refused(repo)).error.message).toContain('not to look at');
});

test('a goal that is proved under another number weakens nothing', async () => {
  const goal = (n) => `Goal ${n} = ${n}. auto. Qed.`;
  const repo = await inOne(['Goal 1 = 1. Admitted.'], [goal(3), 'Goal 1 = 1. Admitted.'], [goal(4), goal(1)]);
  expect((await merged(repo)).findings.map(({ kind }) => kind).sort()).toEqual(['added', 'proved']);
});

test('a file that no project builds stays sound if it was, and is named if it was not', async () => {
  const user = (name, value) => lines('Require Import P.A.', `Theorem c : ${name} = ${value}. reflexivity. Qed.`);
  const repo = await branches(
    { _CoqProject: '-Q . P\nA.v\n', 'A.v': 'Definition old := 1.\n' },
    { 'A.v': 'Definition fresh := 1.\n' },
    { 'Sound.v': user('old', 1), 'Draft.v': user('old', 2) },
  );
  const { notices } = await merged(repo);
  expect(repo.read('Sound.v')).toBe(user('fresh', 1));
  expect(notices.filter((notice) => notice.startsWith('Not checked'))).toEqual([
    expect.stringMatching(/: \S*Draft.v.$/),
  ]);
});

test('a lemma that is renamed and proved is not taken for removed, although what it names is renamed too', async () => {
  const text = (value, lemma, ending) => lines(`Definition ${value} := 0.`, `Lemma ${lemma} : ${value} = 0.`, ending);
  const repo = await branches(
    { 'A.v': text('f', 'old', 'Admitted.') },
    {},
    { 'A.v': text('g', 'fresh', 'auto. Qed.') },
  );
  const { findings } = await merged(repo);
  expect(findings.map(({ kind }) => kind).sort()).toEqual(['proved', 'renamed', 'renamed']);
});

test.for(['ordered', 'sorted'])('a rename is followed in a section of the old name that becomes %s', async (block) => {
  const base = (name, around = name) => [
    `Section ${around}.`,
    `Inductive ${name} : Prop := none : ${name}.`,
    `End ${around}.`,
  ];
  const user = (name) => `Definition d := ${name}.`;
  const repo = await inOne(base('ordered'), base('sorted', block), [...base('ordered'), user('ordered')]);
  await merged(repo);
  expect(repo.read('A.v')).toBe(lines(...base('sorted', block), user('sorted')));
});
