import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { document, lines, project, prover } from '../support/project';

const admitted = (statement, ...script) => lines(`Lemma t : ${statement}.`, 'Proof.', ...script, 'Admitted.');
const requires = (hint) => [...hint.matchAll(/`((?:From|Require) [^`]*)`/g)].map(([, sentence]) => sentence);
const hasStdpp = existsSync(join(prover.library, 'user-contrib/stdpp/tactics.vo'));

/** The hint for a tactic that fails at the end of the script of `t`. */
async function hintOn(doc, tactic) {
  const { status, diagnostics } = await doc.call('insert_tactic', { name: 't', tactic });
  expect(status).toBe('rejected');
  return diagnostics[0].hint ?? '';
}

async function firstHint(text) {
  const { diagnostics } = await (await document(text)).call('check_file');
  return diagnostics.find(({ severity }) => severity === 'error').hint;
}

describe('an unknown name', () => {
  test('gets the nearest hypotheses and lemmas, with their types', async () => {
    const doc = await document(admitted('forall n m, n <= m -> n = n + 0', '  intros n m Hle.'));
    for (const tactic of ['apply Hel', 'rewrite Hl', 'simpl in Hlee', 'destruct Hlr', 'clear hle'])
      expect(await hintOn(doc, tactic), tactic).toContain('`Hle : n <= m`');
    for (const name of ['plus_n_0', 'plsu_n_O', 'lus_n_O', 'Peano.plus_nO'])
      expect(await hintOn(doc, `apply ${name}`), name).toContain('`plus_n_O : forall n : nat, n = n + 0`');
    expect(await hintOn(doc, 'apply nothing_is_like_this')).toBe('');
  });

  test('gets the qualifier that it lacks', async () => {
    const doc = await document(lines('Module M.', 'Definition fact := I.', 'End M.') + admitted('True'));
    expect(await hintOn(doc, 'exact fact')).toContain('`M.fact : True`');
  });

  test('gets the right module first when the slip is in the qualifier', async () => {
    const modules = ['Aaa', 'Bbb', 'Right', 'Yyy', 'Zzz'].map(
      (name) => `Module ${name}. Definition fact := I. End ${name}.`,
    );
    const doc = await document(lines(...modules) + admitted('True'));
    expect(await hintOn(doc, 'exact Rihgt.fact')).toContain('in scope: `Right.fact : True`');
  });

  test('is explained by try_step and check_file too', async () => {
    const doc = await document(admitted('0 = 0 + 0'));
    const { attempts } = await doc.call('try_step', { name: 't', tactic: ['apply plus_n_0', 'rfl'] });
    expect(attempts[0].hint).toContain('plus_n_O');
    expect(attempts[1].hint).toContain('`reflexivity`');
    expect(await firstHint('Definition d := lenght (@nil nat).\n')).toContain('`length : ');
  });

  test.each([
    ['a lemma', 'pose proof negb_involutive.'],
    ['a constructor', 'pose proof @perm_swap.'],
    ['a lemma that its module includes', 'pose proof Nat.mul_add_distr_l.'],
    ['a tactic', 'lia.'],
  ])('gets a Require that provides it: %s', async (_kind, tactic) => {
    const doc = await document(admitted('0 <= 1'));
    const offered = requires(await hintOn(doc, tactic));
    expect(offered).not.toEqual([]);
    for (const sentence of offered) {
      doc.write(lines(sentence) + admitted('0 <= 1', tactic));
      doc.expectCompiles();
    }
  });

  test("gets the project's file that declares it, unless importing that would make a cycle", async () => {
    const { call } = await project({
      _CoqProject: '-Q . P\n',
      'A.v': lines(
        'Definition plain := I.',
        'Module M.',
        'Definition nested := I.',
        'End M.',
        '(*',
        'Lemma gone',
        '*)',
      ),
      'B.v': admitted('True'),
      'C.v': lines('Require P.B.', 'Definition downstream := I.'),
    });
    const tactic = ['exact plain', 'exact nested', 'exact gone', 'exact downstream'];
    const { attempts } = await call('try_step', { file: 'B.v', name: 't', tactic });
    const [plain, nested, gone, downstream] = attempts.map(({ hint }) => hint ?? '');
    expect(requires(plain)[0]).toMatch(/P\b.*\bA\.$/);
    expect(nested).toContain('`M.nested`');
    expect([...requires(gone), ...requires(downstream)]).toEqual([]);
  });

  test('names stdpp only where it is installed', async () => {
    const doc = await document(admitted('True'));
    for (const tactic of ['naive_solver', 'apply map_Forall_lookup_1'])
      expect((await hintOn(doc, tactic)).includes('stdpp'), tactic).toBe(hasStdpp);
  });
});

describe('a wrong bullet', () => {
  const nested = (...script) => admitted('(True /\\ True) /\\ True', '  split.', '  - split.', ...script);

  test.each([
    ['a sibling is due', ['    + exact I.', '    * exact I.'], 'Due next: `+`'],
    ['an outer bullet comes too early', ['    + exact I.', '  - exact I.'], 'Due next: `+`'],
    ['the outer bullet is due', ['    + exact I.', '    + exact I.', '    + exact I.'], 'Due next: `-`'],
    ['a bullet is missing', ['    + exact I.', '      exact I.'], 'Due next: `+`'],
    ['a brace is still open', ['    { exact I.', '      exact I.'], 'Due next: `}`'],
    ['the case is not finished', ['  - exact I.'], 'the free bullet is `+`'],
  ])('%s', async (_mistake, script, expected) => {
    expect(await firstHint(nested(...script))).toContain(expected);
  });

  test('a strict goal selector asks for one', async () => {
    const text = lines('Set Default Goal Selector "!".') + nested('    exact I.');
    expect(await firstHint(text)).toContain('the bullet due is `+`');
  });
});

describe('a name already used', () => {
  test('gets what holds it, and a name that is free', async () => {
    const doc = await document(admitted('0 = 0 -> 1 = 1 -> 2 = 2 -> True', '  intros H H0.'));
    expect(await hintOn(doc, 'intros H')).toBe('The name is taken by `H : 0 = 0`; `H1` is free.');
    expect(await hintOn(doc, 'assert (H0 : True)')).toContain('`H0 : 1 = 1`; `H1` is free');
  });

  test('in the same tactic, is not blamed on anything else', async () => {
    expect(await hintOn(await document(admitted('0 = 0 -> 1 = 1 -> True')), 'intros H H')).toContain('twice');
  });

  test('by a declaration, gets its type', async () => {
    expect(await firstHint(lines('Definition d := 0.', 'Definition d := true.'))).toContain('`d : nat`');
  });
});

describe('a rewrite that finds no subterm', () => {
  const context = lines(
    'Parameters (f g : nat -> nat) (P : nat -> Prop).',
    'Axiom rule : forall n, f n = g n.',
    'Fixpoint iterate n := match n with 0 => 0 | S m => f (iterate m) end.',
  );

  test.each([
    ['the other direction', 'P (g 0)', 'idtac.', 'rewrite <- rule.'],
    ['a binder in the way', 'forall n, P (f n)', 'idtac.', 'intros. rewrite rule.'],
    ['a redex in the way', 'P (iterate 1)', 'idtac.', 'simpl. rewrite rule.'],
    ['a hypothesis', 'P (f 0) -> False', 'intro H.', 'rewrite rule in *.'],
  ])('gets a variant that runs: %s', async (_cause, statement, script, variant) => {
    const doc = await document(context + admitted(statement, script));
    const hint = await hintOn(doc, 'rewrite rule');
    expect(hint).toContain(`\`${variant}\` runs here`);
    expect(hint).toContain('`rule : forall n : nat, f n = g n`');
    expect((await doc.call('insert_tactic', { name: 't', tactic: variant })).status).toBe('ok');
  });

  test('gets the rule alone when no variant runs', async () => {
    const hint = await hintOn(await document(context + admitted('P 0')), 'rewrite rule');
    expect(hint).toMatch(/^The rule is `rule : /);
  });

  test('is explained in ssreflect syntax, and after `now`', async () => {
    const plain = await document(context + admitted('g 0 = g 0'));
    expect(await hintOn(plain, 'now rewrite rule')).toContain('`now rewrite <- rule.` runs here');
    const doc = await document(lines('From Coq Require Import ssreflect.') + context + admitted('P (g 0)'));
    expect(await hintOn(doc, 'rewrite rule')).toContain('`rewrite -rule.` runs here');
  });
});

describe('a Lean habit', () => {
  test('gets its name in Rocq', async () => {
    const doc = await document(admitted('forall n, n = 0 -> n + 0 = n', '  intros n H.'));
    for (const [tactic, advice] of [
      ['simp', '`simpl`'],
      ['simp [H]', '`simpl`'],
      ['simp only [H] at *', '`simpl`'],
      ['rfl', '`reflexivity`'],
      ['exact rfl', '`eq_refl`'],
      ['norm_num', '`lia`'],
      ['rw [H]', '`rewrite H1, H2`'],
      ['subst; rw [<- H]', '`rewrite H1, H2`'],
      ['cases n', '`destruct'],
      ['sorry', '`admit`'],
    ])
      expect(await hintOn(doc, tactic), tactic).toContain(advice);
  });

  test('omega gets lia, and a Require with which that works', async () => {
    const doc = await document(admitted('forall n, n <= n + 1'));
    const hint = await hintOn(doc, 'omega');
    expect(hint).toContain('`lia`');
    doc.write(lines(...requires(hint)) + admitted('forall n, n <= n + 1'));
    expect(await doc.call('insert_tactic', { name: 't', tactic: 'lia' })).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test('is not suspected of an argument that merely has such a name', async () => {
    expect(await hintOn(await document(admitted('True')), 'apply cases')).not.toContain('In Rocq');
  });
});
