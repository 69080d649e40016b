// repair_proofs ports a project: libraries, names and syntax that have gone, and deprecations.
import { describe, expect, test } from 'vitest';
import { run, toolchains } from '../../scripts/lib/provers.mjs';
import { commit, expectOk } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { lines, project, prover, tree } from '../support/project';

const LIST = { _CoqProject: '-Q . P\n' };
const isBefore = (version) => prover.version.localeCompare(version, 'en', { numeric: true }) < 0;

async function ported(text, args = {}, files = {}) {
  const repo = await project({ ...LIST, ...files, 'A.v': text });
  const result = await repo.call('repair_proofs', args);
  return { ...repo, result, text: repo.read('A.v') };
}

test('a library and a tactic that have gone are replaced, in proofs and in tactics', async () => {
  const text = (libraries, tactic) =>
    lines(
      `Require Import List ${libraries}.`,
      `Ltac finish := intros; ${tactic}.`,
      `Lemma a n : n + 0 = n. Proof. ${tactic}. Qed.`,
      'Lemma b n : n <= S n. Proof. finish. Qed.',
    );
  const { result, text: now, expectCompiles } = await ported(text('Omega', 'omega'));
  expect(now, result.text).toBe(text('ZArith_base Lia.\nRequire ZArith', 'lia'));
  expect(result).toMatchObject({ status: 'ok', substituted: [{ from: 'omega', to: 'lia', count: 2 }] });
  expectCompiles('A.v');
});

test('a tactic or a hint database that shares the name keeps it', async () => {
  const text = (lemma, tactic) =>
    lines(
      'Require Import ZArith Lia.',
      `#[export] Hint Extern 1 => ${tactic} : omega.`,
      `Ltac Zle_refl := apply ${lemma}.`,
      'Lemma a z : (z <= z /\\ z < z + 1 /\\ z < z + 2)%Z.',
      `Proof. split; [Zle_refl | split]. auto with omega. ${tactic}. Qed.`,
    );
  expect((await ported(text('Zle_refl', 'omega'))).text).toBe(text('Z.le_refl', 'lia'));
});

test('what takes the place of a library hides no name', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has Lt');
  const { expectCompiles } = await ported(
    lines(
      'Require Import Bool.',
      'Require Import Lt.',
      'Fail Check le_lt_dec.',
      'Goal forall n, n < S n + n. auto with arith. Qed.',
    ),
  );
  expectCompiles('A.v');
});

test('a successor is captured by no binder and no nearer declaration', async () => {
  const text = (given, first, second) =>
    lines(
      'Require Import ZArith P.B.',
      `Definition f (fresh : nat) := fresh + ${given}.`,
      `Definition g := ${first}.`,
      'Module Z. Definition succ := tt. End Z.',
      `Definition h := ${second}.`,
    );
  const { text: now } = await ported(
    text('old', 'Zsucc', 'Zsucc'),
    { renames: { old: 'fresh' } },
    { 'B.v': 'Definition fresh := 1.' },
  );
  expect(now).toBe(text('B.fresh', 'Z.succ', 'BinInt.Z.succ'));
});

test('a library that is only not installed stays', async () => {
  const text = lines('From Elsewhere Require Import Min.', 'Require Import Absent.');
  expect(await ported(text)).toMatchObject({ text, result: { status: 'rejected', written: false } });
});

test('a library that has gone without a successor is dropped', async ({ skip }) => {
  skip(isBefore('8.20'), 'this version still has Int31');
  const { text } = await ported('Require Import List Int31.\nCheck map.\n');
  expect(text).toBe('Require Import List.\nCheck map.\n');
});

test('a library that has moved within its project is followed', async () => {
  const { text } = await ported('Require Import P.old.B.\nCheck b.\n', {}, { 'new/B.v': 'Definition b := 0.' });
  expect(text).toBe('Require Import P.new.B.\nCheck b.\n');
});

test('a name that the standard library has removed gets its successor in statements, values and hints', async () => {
  const text = (successor, lemma) =>
    lines(
      'Require Import ZArith.',
      `Definition next := ${successor}.`,
      `#[export] Hint Resolve ${lemma} : core.`,
      `Lemma a z : (${successor} z <= next z)%Z.`,
      `Proof. apply ${lemma}. Qed.`,
    );
  const { result, text: now, expectCompiles } = await ported(text('Zsucc', 'Zle_refl'));
  expect(now, result.text).toBe(text('Z.succ', 'Z.le_refl'));
  expectCompiles('A.v');
});

test("it is not taken for a project's own declaration that only lacks its import", async () => {
  const { text } = await ported('Definition n := Zsucc 1.\n', {}, { 'B.v': 'Definition Zsucc (n : nat) := n.' });
  expect(text).toBe('From P Require Import B.\n\nDefinition n := Zsucc 1.\n');
});

test('the names that are mended stay in a proof that is still broken, whose real error is reported', async () => {
  const text = (name) =>
    lines('Require Import ZArith.', 'Lemma a : (0 <= 0)%Z /\\ False.', `Proof. split. apply ${name}. nothing. Qed.`);
  const { result, text: now } = await ported(text('Zle_refl'), { search_ms: 2000 });
  expect([now, result.diagnostics[0].message]).toEqual([text('Z.le_refl'), expect.stringContaining('nothing')]);
});

describe("the caller's renames", () => {
  const library = { 'B.v': 'Definition fresh := 1. Definition kept := 2.' };
  const text = (name) =>
    lines('Require Import P.B.', `Definition d := B.${name} + ${name} + kept.`, `Definition f (old : nat) := old.`);

  test('reach only the names that Rocq does not know', async () => {
    const { text: now } = await ported(text('old'), { renames: { old: 'fresh', kept: 'fresh' } }, library);
    expect(now).toBe(text('fresh'));
  });

  test('may go round in a circle, and must be names', async () => {
    const { result, call } = await ported(text('old'), { renames: { old: 'older', older: 'old' } }, library);
    expect(result.status).toBe('rejected');
    expect((await call('repair_proofs', { renames: { old: 'I. Admitted' } })).error.code).toBe('invalid_argument');
  });
});

test('a declaration that the last commit has under another name is followed in statements', async () => {
  const user = (name) => lines('Require Import P.B.', `Lemma a : ${name} = 1.`, 'Proof. reflexivity. Qed.');
  const repo = await project({ ...LIST, 'B.v': 'Definition old := 1.', 'A.v': user('old') });
  commit(repo.root);
  repo.write('B.v', 'Definition fresh := 1.');
  await expectOk(repo, 'repair_proofs');
  expect(repo.read('A.v')).toBe(user('fresh'));
});

test.for([
  ['Implicit Arguments f [A].', 'Arguments f [A].', 'f 0 true'],
  ['Implicit Arguments f [[A]].', 'Arguments f {A}.', 'f 0 true'],
  ['Implicit Arguments f [n].', 'Arguments f _ [n].', '@f bool 0 true'],
  ['Arguments Scope f [type_scope _ _].', 'Arguments f _%type_scope _ _.', 'f bool 0 true'],
])('%s becomes %s', async ([old, now, use]) => {
  const text = (command) => lines('Definition f (A : Type) (n : nat) (a : A) := a.', command, `Check ${use}.`);
  expect((await ported(text(old))).text).toBe(text(now));
});

test.for([
  ['a new argument of a constructor', 'destruct x as [|n H].', 'destruct x as [|? n H].', 'exact (f_equal S H).'],
  ['a binder with another name', 'apply trans with (old := 1).', 'apply trans with (middle := 1).', 'all: now cbv.'],
  ['a step about a local name that has gone', 'intros. clear n.', 'intros.', 'reflexivity.'],
])('%s costs the smallest edit', async ([title, old, now, rest]) => {
  const [statement, first] = title.includes('constructor')
    ? ['(x : t) : match x with A => True | B _ n _ => S n = 1 end', 'exact I.']
    : [': 1 = 1', ''];
  const text = (step) =>
    lines(
      'Inductive t := A | B (flag : bool) (n : nat) (H : n = 0).',
      'Definition Un := 0.',
      'Lemma trans (a middle b : nat) : a = middle -> middle = b -> a = b. congruence. Qed.',
      `Lemma l ${statement}.`,
      'Proof.',
      `  ${step}`,
      `  ${first} ${rest}`,
      'Qed.',
    );
  expect((await ported(text(old))).text).toBe(text(now));
});

test('a broken Let is repaired, although admitting it leaves an axiom', async () => {
  const text = (tactic) =>
    lines('Require Import Lia.', 'Section s.', `Let h n : n + 0 = n. Proof. ${tactic}. Qed.`, 'End s.');
  expect((await ported(text('omega'))).text).toBe(text('lia'));
});

describe('with warnings', () => {
  const library = {
    'B.v': lines(
      'Parameter f : nat -> nat.',
      'Axiom law : forall n, f n = n.',
      'Lemma back n : n = f n. Proof. now rewrite law. Qed.',
      'Definition two := 2.',
      '#[deprecated(since="1", note="Use two instead.")] Notation deux := two.',
      '#[deprecated(since="1", note="Use law instead.")] Notation old_back := back.',
      '#[deprecated(since="1", note="Use S instead.")] Notation other := pred.',
    ),
  };
  const text = (two, rule, other) =>
    lines(
      'Require Import P.B.',
      `Definition d := ${two} + ${other} 1.`,
      `Lemma a (P : nat -> Prop) : P ${two} -> P (f ${two}).`,
      `Proof. rewrite ${rule}. trivial. Qed.`,
    );

  test('an abbreviation gives way to what it stands for, whatever its note says', async () => {
    const { result, text: now } = await ported(text('deux', '<- old_back', 'other'), { warnings: true }, library);
    expect(now, result.text).toBe(text('two', '<- back', 'Nat.pred'));
  });

  test("a tactic's own variable does not capture a successor", async () => {
    const tactic = (name) => lines('Require Import P.B.', `Ltac t two := exact (${name} + two).`);
    expect((await ported(tactic('deux'), { warnings: true }, library)).text).toBe(tactic('B.two'));
  });

  test('and without, nothing changes', async () => {
    expect((await ported(text('deux', '<- old_back', 'other'), {}, library)).result.written).toBe(false);
  });

  test('a rule whose successor goes the other way is turned round', async ({ skip }) => {
    skip(isBefore('8.18') || !isBefore('9'), 'only these versions deprecate app_ass');
    const proof = (rule) =>
      lines(
        'Require Import List.',
        'Lemma a (k l m : list nat) (P : _ -> Prop) : P (k ++ l ++ m) -> P ((k ++ l) ++ m).',
        `Proof. intro H. rewrite ${rule}. exact H. Qed.`,
      );
    expect((await ported(proof('app_ass'), { warnings: true })).text).toBe(proof('<- app_assoc'));
    const term = (used) =>
      `Require Import List. Lemma a (k : list nat) : (k ++ k) ++ k = k ++ k ++ k. Proof. generalize (${used}). exact (fun e => e). Qed.`;
    expect((await ported(term('app_ass k k k'), { warnings: true })).text).toBe(term('(eq_sym (app_assoc k k k))'));
  });

  test('an abbreviation of a function with implicit arguments gives way to it', async () => {
    const using = (name) =>
      `Definition same {A} (a : A) := a. #[deprecated(since="1")] Notation old := same. Definition d := ${name} 1.`;
    expect((await ported(using('old'), { warnings: true })).text).toMatch(/ old := same\. Definition d := same 1\.$/);
  });

  test("a class's field stays a global instance", async ({ skip }) => {
    skip(isBefore('8.17') || !isBefore('9'), 'only these versions deprecate :> in a class');
    const classes = (field) =>
      lines(
        'Class A (n : nat) := { a : n = n :> nat }.',
        `Class B := { b : 0 = 0 :> nat; (* why *) ${field('ba n')} A n }.`,
        `Class C := ${field('cb')} B.`,
      );
    const { text: now } = await ported(
      classes((name) => `${name} :>`),
      { warnings: true },
    );
    expect(now).toBe(classes((name) => `#[global] ${name} ::`));
  });

  test.for([
    'From Stdlib Require Import PeanoNat. Definition d m n := «m <? n¦(m <? n)» = false /\\ «n <? m¦(n <? m)» = true.',
    'Unset Elimination Schemes. Inductive t := c. Definition t_ind (P : t -> Prop) (p : P c) x : P x := match x with c => p end. Goal forall x, x = c. induction x«¦ using t_ind»; auto. Qed.',
    '«¦Create Rewrite HintDb r. »#[export] Hint Rewrite plus_n_O : r.',
    'Section S. «¦Create HintDb h. Hint Constants Opaque : h. Hint Projections Opaque : h. Hint Variables Opaque : h. »Hint Resolve le_n : h. End S.',
    '«¦Create HintDb h. #[global] Hint Constants Opaque : h. #[global] Hint Projections Opaque : h. #[global] Hint Variables Opaque : h. »#[export] Hint Resolve le_n : h.',
    'Goal True /\\ True. Proof with auto. split«...¦; auto.» Qed.',
  ])('%s gets the form of Rocq 9.2', async (both, { skip }) => {
    skip(isBefore('9.2'), 'this version does not deprecate it');
    const side = (group) => both.replace(/«(.*?)¦(.*?)»/g, group);
    const { text, result } = await ported(side('$1'), { warnings: true });
    expect([text, result.summary]).toEqual([side('$2'), expect.stringContaining('0 deprecation warnings left')]);
  });

  test('a hint gets its database, and what cannot go is counted', async () => {
    const hinted = (database) =>
      lines(
        'Parameter P : Prop. Axiom p : P.',
        `#[export] Hint Resolve p${database}.`,
        '#[deprecated(since="1")] Notation both x := (x, x).',
        'Check both 1.',
      );
    const { result, text: now } = await ported(hinted(''), { warnings: true });
    expect([now, result.summary]).toEqual([
      expect.stringContaining('Resolve p : core.'),
      expect.stringContaining('1 deprecation warning left'),
    ]);
  });
});

test('the importers of a file whose command fails are ported, but for what names that command', async () => {
  const text = (tactic) =>
    lines(
      'Require Import P.B Lia.',
      `Lemma a n : n + 0 = n. Proof. ${tactic}. Qed.`,
      'Lemma b : 1 = 1. Proof. exact one. Qed.',
    );
  const files = { 'B.v': lines('Definition one : 1 = 1 := no_such_name.') };
  expect((await ported(text('omega'), {}, files)).text).toBe(text('lia'));
});

test('the names that a moved library qualifies follow it', async () => {
  const text = (path) => lines(`Require ${path}.`, `Check ${path}.u.`, 'Check U.u.');
  expect((await ported(text('P.U'), {}, { 'util/U.v': 'Definition u := 0.' })).text).toBe(text('P.util.U'));
});

describe('with another toolchain', () => {
  const old = toolchains().find(({ version }) => version.startsWith('8.16'));
  const withOld = async (flag, text, args, skip, files = LIST) => {
    skip(!old || isBefore('8.20'), 'this needs Coq 8.16 beside a later version');
    const repo = await project({ ...files, 'A.v': text }, { flags: [flag, old.bin] });
    const result = await repo.call('repair_proofs', { search_ms: 2000, ...args });
    return { ...repo, result, text: repo.read('A.v') };
  };
  const buildsOnOld = (text) => run(old, 'coqc', ['A.v'], tree({ 'A.v': text }).root).ok;

  test('--from finds a lemma by its old statement, and compares the two builds', async ({ skip }) => {
    const text = (name) =>
      lines(
        'Require Import Arith.',
        `Definition d : forall n m, n <= m -> S n <= S m := ${name}.`,
        'Definition e := S.',
      );
    const { result, text: now, expectCompiles } = await withOld('--from', text('Le.le_n_S'), {}, skip);
    expect(now, result.text).toBe(text('le_n_S'));
    expect(result.notices.join()).toMatch(
      /Compared with the build on 8\.16\.\d, 2 declarations are the same\.(?! These)/,
    );
    expectCompiles('A.v');
  });

  test('--from names a value that the port has changed', async ({ skip }) => {
    const text = lines('Require Import Arith.', 'Definition d := beq_nat.');
    const { result } = await withOld('--from', text, { renames: { beq_nat: 'Nat.leb' } }, skip);
    expect(result.notices.join()).toContain('These differ or are missing: P.A.d.');
  });

  test.for([
    ['a project file', LIST],
    ['dune', { 'dune-project': PROJECT, dune: theory('P') }],
  ])('--also keeps a warning whose removal would fail there, with %s', async ([, files], { skip }) => {
    const text = (database) =>
      lines('Require Import List.', `#[export] Hint Resolve I${database}.`, 'Check app_length.');
    const { result, text: now } = await withOld('--also', text(''), { warnings: true }, skip, files);
    expect(now, result.text).toContain(': core.\nCheck app_length.');
    expect(buildsOnOld(now)).toBe(true);
  });

  test('--also leaves out the repair of a proof that would fail there, and keeps the others', async ({ skip }) => {
    const text = (first) =>
      lines(
        'Require Import Arith List.',
        `Lemma a n : n <= n. Proof. apply ${first}. Qed.`,
        'Lemma b (l : list nat) : length (rev l) = length l. Proof. exact (let _ := le_or_lt in rev_length l). Qed.',
      );
    const { result, text: now } = await withOld(
      '--also',
      text('le_refl'),
      { renames: { le_or_lt: 'length_rev' } },
      skip,
    );
    expect(now, result.text).toBe(text('Nat.le_refl'));
    expect(result).toMatchObject({ status: 'rejected', substituted: [{ from: 'le_refl' }], proofs: [{ name: 'b' }] });
    expect(buildsOnOld(now)).toBe(true);
  });
});

test('a lemma whose successor is an equivalence becomes one direction of that', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has le_lt_or_eq');
  const text = (lemma) =>
    lines(
      'Require Import Arith.',
      'Lemma a (P : Prop) n m : n <= m -> (n < m -> P) -> (n = m -> P) -> P.',
      `Proof. intros H l e. elim (${lemma} H). exact l. exact e. Qed.`,
    );
  expect((await ported(text('le_lt_or_eq n m'))).text).toBe(text('proj1 (Nat.lt_eq_cases n m)'));
});

test('a removed name gets its successor although an error above it stays', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has plus_comm');
  const text = (name) => lines('Require Import Arith.', `Lemma a : False. Proof. apply no_such. rewrite ${name}. Qed.`);
  expect((await ported(text('plus_comm'), { search_ms: 200 })).text).toBe(text('Nat.add_comm'));
});

test('that direction binds its arguments where `with` gives one', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has plus_le_reg_l');
  const text = (lemma) =>
    lines(
      'Require Import Arith.',
      'Lemma a k x y : k + x <= k + y -> x <= y.',
      `Proof. intros H. apply ${lemma} with k. exact H. Qed.`,
    );
  expect((await ported(text('plus_le_reg_l'))).text).toContain('Nat.add_le_mono_l');
});

test('a successor that goes the other way and takes its arguments in another order is fitted', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has S_pred');
  const text = (rule) =>
    lines(
      'Require Import Arith.',
      'Lemma a (P : nat -> nat -> Prop) p : 0 < p -> P (S (pred p)) 1 -> P p 1.',
      `Proof. intros H K. rewrite ${rule}. exact K. exact H. Qed.`,
    );
  expect((await ported(text('(S_pred p 0)'))).text).toBe(text('<- (Nat.lt_succ_pred 0 p)'));
});

test('a likely successor stays in a proof that is still broken, and the other name is blamed', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has plus_Snm_nSm');
  const text = (name) =>
    lines(
      'Require Import Arith.',
      'Lemma a (P : nat -> Prop) n m : P (S n + m).',
      `Proof. rewrite ${name}. apply qqq. Qed.`,
    );
  const { result, text: now } = await ported(text('plus_Snm_nSm'));
  expect([now, result.summary]).toEqual([text('Nat.add_succ_comm'), expect.stringContaining('1 sentence rewritten')]);
  expect(result.diagnostics).toMatchObject([{ message: expect.stringContaining('qqq') }]);
});

test('a step of a value is mended only past the point at which its goals are propositions', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has le_lt_or_eq');
  const text = (lemma, value = 'exact 0') =>
    lines(
      'Require Import Arith.',
      'Definition d n m (H : n <= m) : ({n = m \\/ n < m} + {True}) * nat.',
      `Proof. split. left; case (${lemma} H); auto. idtac; ${value}. Defined.`,
    );
  expect((await ported(text('le_lt_or_eq n m'))).text).toBe(text('proj1 (Nat.lt_eq_cases n m)'));
  const lost = await ported(text('proj1 (Nat.lt_eq_cases n m)', 'exact Nat.zerro'));
  expect(lost.result.written).toBe(false);
});

test('a file gets the hints that its import no longer loads', async ({ skip }) => {
  skip(isBefore('8.19'), 'here List loads the hints on arithmetic');
  const text = (more) => lines(`Require Import List.${more}`, 'Lemma a n m : n <= m + n. Proof. auto with *. Qed.');
  expect((await ported(text(''))).text).toBe(text('\nRequire Arith_base.'));
});

test('a goal that automation now leaves gets a search, and the rest of the script stays', async () => {
  const text = (more) =>
    lines(
      'Inductive R : nat -> Prop := r0 : R 0 | r2 n : R n -> R (S (S n)).',
      'Definition twice n := n + n.',
      'Lemma step n : twice (S n) = S (S (twice n)). Proof. unfold twice. simpl. now rewrite <- plus_n_Sm. Qed.',
      'Lemma a (P : Prop) : P -> (forall n, R (twice n)) /\\ P.',
      `Proof. intro p. split. auto.${more} exact p. Qed.`,
    );
  const { text: now, expectCompiles } = await ported(text(''), { search_ms: 150_000 });
  expect(now).toMatch(/split\. auto\. .*induction.* exact p\. Qed/s);
  expectCompiles('A.v');
});

test.for([
  ['Definition f (n : nat) A B := (n, A -> B). Arguments f n «[A] [B]¦{A} {B}».'],
  ['Goal True. exact I. «Save¦Qed».'],
  ['«SearchAbout¦Search» (0 = 1).'],
  ['«¦Require Extraction. »Extraction nat.'],
  ['Lemma l : forall n, n + 0 = n. Proof. fix «¦l »1. destruct n. reflexivity. simpl. now rewrite l. Qed.'],
  ['CoInductive S : Prop := c : S -> S. Lemma l : S. Proof. cofix«¦ l». exact (c l). Qed.'],
  ['Goal True /\\ True. split«...¦.» auto«...¦.» auto. Qed.', '9.2'],
  ['«¦#[warnings="-context-outside-section"] »Context {A : Type}.', '8.20'],
  [
    '«¦Local Definition le_n_hint := le_n 3. Local Definition le_n_hint2 := le_n 4. »Local Hint Resolve «(le_n 3) (le_n 4)¦le_n_hint le_n_hint2» : core.',
    '8.20',
  ],
  ['Local Hint Resolve «(@eq_refl _)¦eq_refl» : core.', '8.20'],
  ['Polymorphic Record R@{} (n : nat)« : Type¦» := { r : n = n }.', '9.0'],
  ['Module M. «Variable¦Local Parameter» n : nat. «Let¦Local Definition» m := n. End M.', '8.20'],
])('%s is ported', async ([both, since = '8.16'], { skip }) => {
  skip(isBefore(since), 'this version accepts the old form');
  const side = (group) => both.replace(/«(.*?)¦(.*?)»/g, group).replaceAll('. ', '.\n');
  const { text, expectCompiles } = await ported(side('$1'));
  expect(text.replaceAll('. ', '.\n')).toBe(side('$2'));
  expectCompiles('A.v');
});

test('a library that exported no notation brings none', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has Max');
  const own = 'Definition dist (a b : nat) := a - b. Infix "^" := dist : nat_scope.';
  const check = 'Goal 5 ^ 2 = 3. reflexivity. Qed.';
  expect((await ported(lines(own, 'Require Import (* why *) Max.', check))).text).toBe(lines(own, '(* why *)', check));
});

test.for(['Require Import P.B. Require Import Div2.', 'Require Import P.B Div2.'])(
  'after %s a name of the library does not pass to its namesake',
  async (imports, { skip }) => {
    skip(isBefore('8.19'), 'this version still has Div2');
    const text = lines(imports, 'Definition v := double 5.');
    const { result, text: now } = await ported(text, {}, { 'B.v': 'Definition double n := n * n.' });
    expect([now, result.text]).toEqual([text, expect.stringContaining('double may mean another declaration')]);
  },
);

test('a notation that needed a mended command is no change of meaning', async () => {
  const text = (command) =>
    lines(
      'Definition f (A : Type) (x : A) := x.',
      command,
      'Definition g := f 1.',
      'Notation "# x" := (g + x) (at level 2).',
      'Declare Scope own. Notation "x + y" := (g, x, y) : own.',
    );
  const { result, text: now } = await ported(text('Implicit Arguments f [A (* a type *)].'));
  expect(now, result.text).toBe(text('Arguments f [A]. (* a type *)'));
});

test('an implicit argument at the end gets braces', async () => {
  const text = (command) => lines('Inductive l (A : Type) := n | c (a : A).', command);
  expect((await ported(text('Implicit Arguments n [A].'))).text).toBe(text('Arguments n {A}.'));
});

test('a successor that a module hides is qualified in a value', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has beq_nat');
  const text = (name) =>
    lines(
      'Require Import Arith.',
      'Module Nat. Definition eqb (a b : nat) := false. End Nat.',
      `Definition f n := ${name} n n.`,
    );
  expect((await ported(text('beq_nat'))).text).toMatch(/:= (?:PeanoNat|Init)\.Nat\.eqb n n/);
});

test('an instance that a file further up misses becomes global, and no other does', async ({ skip }) => {
  skip(isBefore('8.18'), 'here it is still global');
  const files = {
    'B.v': 'Class C := c : nat.\nInstance i : C := 1.\n',
    'C.v': 'Require Import P.B.\nClass D := d : nat.\nInstance j : D := 2.\n',
  };
  const { read, result } = await ported('Require P.C.\nDefinition v := B.c.\n', {}, files);
  expect([result.status, read('B.v'), read('C.v')], result.text).toEqual([
    'ok',
    expect.stringContaining('#[global] Instance i'),
    expect.not.stringContaining('global'),
  ]);
});

test.for([
  'Definition bar := 2. Definition y := foo.',
  'Section s. Variable bar : nat.\nDefinition y := foo.\nEnd s.',
  'Definition bar := 2. Definition y : nat. exact foo. Defined.',
  'Definition x := foo.\nDefinition bar := 2.\nDefinition y := foo.',
])('a nearer name does not capture a renamed declaration in %j', async (user) => {
  const repo = await project({ ...LIST, 'B.v': 'Definition foo := 1.', 'A.v': lines('Require Import P.B.', user) });
  commit(repo.root);
  repo.write('B.v', 'Definition bar := 1.');
  await repo.call('repair_proofs', { search_ms: 500 });
  expect(repo.read('A.v')).toMatch(/(?:y :=|exact) (?:foo|B\.bar)\./);
  await expectOk(repo, 'repair_proofs', { renames: { foo: 'B.bar' } });
  expect(repo.read('A.v')).toMatch(/(?:y :=|exact) B\.bar\./);
});

test.for([
  'Definition q n := let old := old n in old + 1.',
  'Definition q := (old, fun old : nat => old).',
  'Definition q := (old, { old | old = 0 }).',
])('a binder keeps the name that has gone in %s', async (text) => {
  expect((await ported(text, { renames: { old: 'Nat.pred' } })).text).toBe(text);
});

test('Focus gives way to braces', async () => {
  const proof = (second) => `Goal True /\\ 0 = 0 /\\ 1 = 1. split. ${second} exact I. Qed.`;
  const { text } = await ported(proof('Focus 2. split. reflexivity. reflexivity.'), { warnings: true });
  expect(text).toBe(proof('2: { split. reflexivity. reflexivity. }'));
});

test('an aborted proof is ported like any other', async () => {
  const text = (name) => lines(`Lemma a : 0 = 0. Proof. apply ${name}. Qed.`, `Lemma b : 0 = 0. apply ${name}. Abort.`);
  expect((await ported(text('old_refl'), { renames: { old_refl: 'eq_refl' } })).text).toBe(text('eq_refl'));
});

test('the lemma that a library keeps for old proofs is preferred to automation', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has minus_plus');
  const text = lines('Require Import Arith.', 'Lemma c n m : n + m - n = m. Proof. apply minus_plus. Qed.');
  expect((await ported(text)).text).toMatch(/apply \S*minus_plus_stt\. Qed/);
});

test("a successor that could be the library's or the project's is not guessed", async () => {
  const text = (name) => lines('Module M. Definition pred (n : nat) := 7. End M.', `Definition y := ${name} 1.`);
  const { text: now, call, read } = await ported(text('old'), { renames: { old: 'pred' } });
  expect(now).toBe(text('old'));
  await call('repair_proofs', { renames: { old: 'Nat.pred' } });
  expect(read('A.v')).toBe(text('Nat.pred'));
});

test('a record that Rocq puts in Prop says so', async ({ skip }) => {
  skip(!prover.version.startsWith('8.20'), 'only this version warns of it');
  const text = (sort) => lines(`Record laws (n : nat) : ${sort} := { same : n = n }.`, 'Check laws 0 : Prop.');
  const { result, text: now } = await ported(text('Type'), { warnings: true });
  expect([now, result.summary]).toEqual([text('Prop'), expect.stringContaining('0 deprecation warnings left')]);
});

test('the steps that stronger automation has left without goals go, wherever they stand', async () => {
  const stale = (n) => `change (p ${n} /\\ True). split. apply base. exact I. `;
  const text = (surplus) =>
    lines(
      'Parameter p q : nat -> Prop. Axiom base : forall n, p n. Axiom step : forall n, p n -> q n -> q (S n).',
      '#[export] Hint Resolve base : core.',
      'Lemma a : q 0 -> q 3.',
      `Proof. intro H. ${[2, 1, 0].map((n) => `refine (step ${n} _ _); [auto |]. ${surplus(n)}`).join('')}exact H. Qed.`,
    );
  expect((await ported(text(stale))).text).toBe(text(() => ''));
});

test('a binder loses the number that it once got, in a value too', async () => {
  const text = (binder) =>
    lines(
      'Lemma via (P : nat -> Type) : P 0 -> (P 0 -> nat) -> nat. Proof. auto. Qed.',
      `Lemma a (P : Type) : P -> nat. Proof. intro p. apply via with (${binder} := fun _ => P). exact p. exact (fun _ => 1). Qed.`,
    );
  expect((await ported(text('P0'))).text).toBe(text('P'));
});

test('a hypothesis whose name is taken gets another in its case', async () => {
  const text = (name) =>
    lines(
      'Parameter p q : nat -> Prop. Axiom step : forall n, p n -> q n.',
      `Lemma a : p 0 -> p 1 -> q 1. Proof. intro. intros ${name}. exact (step 1 ${name}). Qed.`,
    );
  expect((await ported(text('H'))).text).toBe(text("H'"));
});

test('a tactic that is only the dropped `instantiate` does nothing', async ({ skip }) => {
  skip(isBefore('8.20'), 'this version may still have it');
  expect((await ported('Tactic Notation "inst" := instantiate.\n')).text).toBe('Tactic Notation "inst" := idtac.\n');
});

test('of two libraries that had a name, one that nothing has imported does not count', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has Even');
  const text = (name) => lines('Require Import Arith.', `Definition p n : Prop := ${name} n.`);
  expect((await ported(text('even'))).text).toBe(text('Nat.Even_alt'));
});

test('a qualified name gets its library loaded, and not imported', async () => {
  const { text } = await ported('Definition v := Vector.t nat 2.\n');
  expect(text).toBe('Require Vector.\n\nDefinition v := Vector.t nat 2.\n');
});

test('a step that has no goal goes from a value too', async () => {
  const text = (step) => `Lemma a : {n | n = 1}. Proof. exists 1; auto. ${step}Qed.`;
  expect((await ported(text('apply eq_refl. '))).text).toBe(text(''));
});

test("a name of the project's that a library has come to hide is qualified where that mends a script", async () => {
  const text = (name) =>
    lines(
      'Require Import P.Own List.',
      `Lemma a : forall n, twice n = n + n. Proof. intro. rewrite ${name}. reflexivity. Qed.`,
      'Lemma b : forall l : list nat, rev (rev l) = l. Proof. apply rev_involutive. Qed.',
    );
  const own = lines('Parameter twice : nat -> nat.', 'Axiom rev_involutive : forall n, twice n = n + n.');
  const { text: now, result } = await ported(text('rev_involutive'), {}, { 'Own.v': own });
  expect(now, result.text).toBe(text('Own.rev_involutive'));
});

test("a class's field is an instance again where Rocq has made it a coercion", async ({ skip }) => {
  skip(isBefore('9.0'), 'here it is still an instance');
  const classes = (field) => lines('Class Zero A := zero : A.', `Class Pointed A := { ${field} Zero A }.`);
  const user = lines('Require Import P.B.', 'Definition z A `{Pointed A} : A := zero.');
  const { read, result } = await ported(user, {}, { 'B.v': classes('point :>') });
  expect([read('B.v'), result.status]).toEqual([classes('#[global] point ::'), 'ok']);
});

test('a tactic gets the hints that `intuition` used, if a proof needs them', async ({ skip }) => {
  skip(isBefore('9.2'), 'here it still uses them');
  const library = (tactic) =>
    lines(
      'Axiom P : nat -> Prop. Axiom p : P 0. Create HintDb mine. #[export] Hint Resolve p : mine.',
      `Ltac finish := ${tactic}.`,
    );
  const user = lines('Require Import P.B.', 'Goal P 0. finish. Qed.');
  const { read, text } = await ported(user, { search_ms: 1000 }, { 'B.v': library('intuition') });
  expect([read('B.v'), text]).toEqual([library('intuition auto with *'), user]);
});

test.for(['Require Import Absent.', 'Lemma helper : absent = 0. Admitted.'])(
  'below %s, a proof that may only lack it is left as it is',
  async (command) => {
    const text = lines(command, 'Lemma a : 0 = 0. Proof. exact helper. Qed.');
    expect(await ported(text)).toMatchObject({ text, result: { status: 'rejected' } });
  },
);

test('a step that no longer ends is replaced like one that fails, and names above it are still ported', async () => {
  const text = (name, step) =>
    lines('Require Import ZArith.', `Definition d := ${name}.`, `Lemma a : True. Proof. ${step} exact I. Qed.`);
  const files = { ...LIST, 'A.v': text('Zle_refl', 'do 1000000 do 1000000 idtac.') };
  const repo = await project(files, { flags: ['--sentence-timeout', '5'] });
  await expectOk(repo, 'repair_proofs', { search_ms: 30_000 });
  expect(repo.read('A.v')).toBe(text('Z.le_refl', '').replace('  ', ' '));
});

test("a display of MathComp's orders gets its own type, and no other unit does", async () => {
  const library =
    'Module Order. Record disp_t := Disp { d1 : unit; d2 : unit }. End Order. Parameter orderType : Order.disp_t -> Type.';
  const text = (type, value) =>
    lines(
      'Require Import P.B.',
      `Definition a (d : ${type}) (u : unit) (T : orderType d) := u.`,
      `Definition b := (orderType ${value}, tt).`,
      `Section S. Variables (e : ${type}) (v : unit).`,
      'Definition c := (orderType e, v). End S.',
    );
  const { text: now, result } = await ported(text('unit', 'tt'), {}, { 'B.v': library });
  expect(now, result.text).toBe(text('Order.disp_t', '(Order.Disp tt tt)'));
  expect(result.substituted).toContainEqual({ from: 'unit', to: 'Order.disp_t', count: 2 });
});

test('a decision gets the hints that `intuition` used, and so does a step that needs an instance', async ({ skip }) => {
  skip(isBefore('9.2'), 'here it still uses them');
  const text = (tactic) =>
    lines(
      'Require Import Bool RelationClasses.',
      `Lemma spec P b : P <-> b = true -> reflect P b. Proof. destruct b; ${tactic}; fail. Qed.`,
      `Definition dec (P : Prop) b : P <-> b = true -> reflect P b. Proof. destruct b; ${tactic}; fail. Defined.`,
      'Section S. Context (le : nat -> nat -> Prop) {order : PreOrder le}.',
      'Lemma a x y z : le x x /\\ (le x y -> le y z -> le x z).',
      `Proof. ${tactic}; etransitivity; eassumption. Qed. End S.`,
    );
  expect((await ported(text('intuition'))).text).toBe(text('(intuition auto with * )'));
});

test('an edit passes the gate beside a functor that Rocq 9.2 fails to print', async () => {
  const text = (name) =>
    lines(
      'Require Import ZArith.',
      'Module Type T. Inductive exec : nat -> Prop := run : exec 0. End T.',
      'Module F (X : T). Module Y := X. Definition d := 1. End F.',
      `Definition e := ${name}.`,
    );
  const { text: now, result } = await ported(text('Zle_refl'));
  expect(now, result.text).toBe(text('Z.le_refl'));
});

test('a statement that passed in another meaning, while a command failed, gets the one that was meant', async () => {
  const text = (name) =>
    lines(
      'Require Import ZArith.',
      `Definition lt (a b : bool) := ${name} = ${name}.`,
      'Lemma a x : lt x x -> True. Proof. easy. Qed.',
    );
  const { text: now, result } = await ported(text('Zle_refl'));
  expect(now, result.text).toBe(text('Z.le_refl'));
});

test('a hint database that no import brings any more is loaded, although the file has a tactic', async () => {
  const text = (more) =>
    lines(
      `Require Import Bool.${more}`,
      'Ltac t := auto.',
      'Goal forall l : list nat, app l nil = l.',
      'auto with datatypes. Qed.',
    );
  expect((await ported(text(''))).text).toBe(text('\nRequire List.'));
});

test('a binder loses its number where `try` hides the error', async () => {
  const text = (name) =>
    lines(
      'Parameters (R : nat -> nat -> Prop) (trans : forall x y z, R x y -> R y z -> R x z).',
      `Goal forall x y z, R x y -> R y z -> R x z. intros. try (apply trans with (${name} := y); assumption). Qed.`,
    );
  expect((await ported(text('y0'))).text).toBe(text('y'));
});

test('a port that starts again with a former default still finds the successors of names', async ({ skip }) => {
  skip(isBefore('8.20'), 'this version still has that name');
  const library = (attribute) => lines('Class Zero A := zero : A.', `${attribute}Instance natZero : Zero nat := 0.`);
  const user = (name) =>
    lines('Require Import Arith. Require P.B.', 'Definition z : nat := B.zero.', `Definition d := ${name}.`);
  const { read, text, result } = await ported(user('lt_S_n'), {}, { 'B.v': library('') });
  expect([read('B.v'), text], result.text).toEqual([library('#[global] '), user('Arith_base.lt_S_n_stt')]);
});

test('a likely successor whose library is not imported gets its qualifier', async ({ skip }) => {
  skip(isBefore('8.20'), 'this version still has that name');
  const text = (name) => lines('Require ZArith.', `Goal forall n, S n < 5 -> n < 4. intro. apply ${name}. Qed.`);
  expect((await ported(text('Lt.lt_S_n'))).text).toBe(text('PeanoNat.Nat.succ_lt_mono'));
});

test.for([
  ['9.2', 'Module Type T. End T. Module F (X : T). End F. Module E. End E.\nModule G := (F E).', '(F E)', 'F E'],
  ['8.20', 'Notation "p .1" := (fst p) (at level 2, left associativity). Definition a := (1, 2).1.', 'l 2', 'l 1'],
])('since %s, %s is refused and gets its new form', async ([since, text, old, now], { skip }) => {
  skip(isBefore(since), 'this version still accepts it');
  const { text: mended, result } = await ported(text);
  expect(mended, result.text).toBe(text.replace(old, now));
});

test('a `simpl` that has come to unfold what the script splits on spares that', async () => {
  const text = (step) =>
    lines(
      'Parameter same : forall n, Nat.eqb 0 n = true -> 0 = n.',
      'Goal forall n, if fst (Nat.eqb 0 n, 0) then 0 = n else True.',
      `intro n. ${step}. generalize (same n). case (Nat.eqb 0 n). exact (fun H => H eq_refl). exact (fun _ => I). Qed.`,
    );
  expect((await ported(text('simpl'))).text).toBe(text('cbn -[Nat.eqb]'));
});

test('a lemma takes no more of its section with `lia` than it needs', async () => {
  const text = (library, first, second) =>
    lines(
      `Require Import ${library}.`,
      'Section S. Variables a b c d : nat. Hypothesis H : c < d.',
      `Lemma s1 : a <= a + b. Proof. ${first}. Qed.`,
      `Lemma s2 : c <= d. Proof. ${second}. Qed.`,
      'End S. Definition use : 1 <= 1 + 2 := s1 1 2.',
    );
  const { text: now, result, expectCompiles } = await ported(text('Lia', 'omega', 'omega'));
  expect([now, result.status], result.text).toEqual([text('Lia', 'clear H. lia', 'lia'), 'ok']);
  expectCompiles('A.v');
});

test('a file that others only load is ported where they load it', async () => {
  const loaded = (name) => lines('(* Its remark. *)', 'Variable z : Z.', `Let same := ${name} z.`);
  const loader = (name) =>
    lines('Require Import ZArith.', 'Section S. Load "header".', `Definition d := (same, ${name}). End S.`);
  const files = { _CoqProject: '-Q . P\nA.v\nB.v\n', 'header.v': loaded('Zle_refl'), 'B.v': loader('z') };
  const { read, result, expectCompiles } = await ported(loader('Zle_trans'), {}, files);
  expect(['header.v', 'A.v', 'B.v'].map(read), result.text).toEqual([
    loaded('Z.le_refl'),
    loader('Z.le_trans'),
    loader('z'),
  ]);
  expect(result.status).toBe('ok');
  expectCompiles('A.v');
});

test('a former default that would change a value is left out, with a notice', async ({ skip }) => {
  skip(isBefore('8.18'), 'here instances are still global');
  const library = lines(
    'Class Size := size : nat. Instance four : Size := 4.',
    'Class Y := y : nat. Instance one : Y := 1. Module M. Instance two : Y := 2. End M.',
  );
  const files = { 'B.v': library, 'C.v': 'Require Import P.B. Definition v := y.' };
  const { read, result } = await ported('Require P.B. Definition s := B.size + 0.', {}, files);
  expect(read('B.v')).toBe(library);
  expect(result.text).toMatch(/former default .*B\.v.* since .*C\.v:1/);
});

test("a warning's edit that changes a value costs only its own file", async ({ skip }) => {
  skip(isBefore('9.2'), 'this version does not warn of these');
  const value = lines(
    'Definition x := 1. Definition f : nat.',
    'Proof with exact x. let x := constr:(3) in idtac... Defined.',
  );
  const { read, text, result } = await ported(value, { warnings: true }, { 'B.v': 'Notation two := 2.' });
  expect([text, read('B.v')], result.text).toEqual([value, 'Abbreviation two := 2.']);
  expect(result.text).toContain('1 deprecation warning left');
});

test('two broken files that each lack a name of the other do not wait for each other', async () => {
  const text = (own, other) => lines(`Definition ${own} := 0.`, `Definition ${own}_too := ${other}.`);
  const { result } = await ported(text('ownA', 'ownB'), {}, { 'B.v': text('ownB', 'ownA') });
  expect(result.summary).toContain('1 command still fails');
});

test("a notation that begins like the library's binders moves to their level", async ({ skip }) => {
  skip(isBefore('8.19'), 'here they are still at level 200');
  const text = (modifiers) =>
    lines(
      'Require Import Utf8_core.',
      `Notation "'∃' ! x , P" := (ex (unique (fun x => P))) (at level ${modifiers}).`,
      'Definition a := True ∧ ∃! n, n = 0 ∧ ∃ m, m = n.',
    );
  const { text: now, result } = await ported(text('200, x name, right associativity'));
  expect(now, result.text).toBe(text('10, P at level 200, x name'));
});

test('a notation for binary digits moves to the level that an importer needs', async ({ skip }) => {
  skip(isBefore('9.2'), 'here they are still at level 7');
  const library = (level) => `Reserved Notation "w ~ 1" (at level ${level}).`;
  const { read, result } = await ported('Require Import ZArith P.B.', {}, { 'B.v': library('7, left associativity') });
  expect([read('B.v'), result.status], result.text).toEqual([library(1), 'ok']);
});

test('`eq_rec` is unfolded to `eq_rect` again', async ({ skip }) => {
  skip(isBefore('9.2'), 'here it still is');
  const text = (step) =>
    lines(
      'Parameter cast : forall (P : nat -> Type) n (p : P n) e, eq_rect n P p n e = p.',
      `Goal forall (P : nat -> Set) n (p : P n) e, eq_rec_r P p e = p. intros. ${step}. now rewrite cast. Qed.`,
    );
  const now = '(unfold eq_rec_r; change (@eq_rec ?A ?x ?P) with (@eq_rect A x P))';
  expect((await ported(text('unfold eq_rec_r, eq_rec'))).text).toBe(text(now));
});

test("a repair may use any member of its functor's parameter, but no other axiom", async () => {
  const text = lines(
    'Module Type T. Parameter P : Prop. Axiom p : P. End T.',
    'Parameter Q : Prop. Axiom q : Q.',
    'Module F (Import X : T). Local Hint Resolve p q : mine.',
    'Lemma a : P. Proof. auto. Qed.',
    'Lemma b : Q. Proof. auto. Qed. End F.',
  );
  const { result } = await ported(text, { search_ms: 5000 });
  expect(result, result.text).toMatchObject({ repaired: [{ proof: 'F.a' }], proofs: [{ name: 'F.b' }] });
});

test('a method after `using` gets its instance again', async ({ skip }) => {
  skip(isBefore('8.20'), 'here it still does');
  const text = (hints) =>
    lines(
      'Class Zero (P : nat -> Prop) := { zero : P 0 }. Class Next (P : nat -> Prop) := { next n : P n -> P (S n) }.',
      `Goal forall P, Zero P -> Next P -> P 1. intros. eauto using ${hints}. Qed.`,
    );
  const { text: now, result } = await ported(text('zero, next'));
  expect(now).toBe(text('(zero : _), (next : _)'));
  expect(result.summary).toContain('1 sentence rewritten');
});

test('a loaded file stays as it is if its loaders mean different things by it', async ({ skip }) => {
  skip(isBefore('8.19'), 'this version still has those libraries');
  const loaded = 'Definition y := double 2.';
  const other = 'Require Import Min. Require Import BinInt. Import Z. Local Open Scope Z_scope.\nLoad inc.';
  const files = { _CoqProject: '-Q . P\nA.v\nB.v\n', 'inc.v': loaded, 'B.v': other };
  const { read, result } = await ported('Require Import Arith Div2.\nLoad inc.', {}, files);
  expect([read('inc.v'), result.status], result.text).toEqual([loaded, 'rejected']);
});

test('in a section, `omega` stays where nothing can clear a variable, and a Let is cleared too', async () => {
  const text = (step) =>
    lines(
      'Require Import Lia.',
      'Section S. Variable a : nat. Let c := a + 1.',
      `Lemma l n : n <= n + 5. Proof. ${step}. Qed.`,
      'Hypothesis Ha : a > 0.',
      'Definition d (n : nat) : n <= n + 3 := ltac:(omega).',
      'End S.',
    );
  expect((await ported(text('omega'))).text).toBe(text('clear c a. lia'));
});

test('a notation keeps its level where another would then bind less tightly', async ({ skip }) => {
  skip(isBefore('9.2'), 'here it is still at level 7');
  const text = lines(
    'Require Import BinPos.',
    'Notation "w ~ 0" := (2 * w) (at level 7, left associativity) : nat_scope.',
    'Notation "## x" := (S x) (at level 5).',
    'Definition w := ## 3~0.',
  );
  expect(await ported(text)).toMatchObject({ text, result: { status: 'rejected' } });
});
