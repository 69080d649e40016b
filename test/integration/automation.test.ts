import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { conclusions, document, expectRejected, lines, project, prover } from '../support/project';

const lemma = (name, statement, ...script) => lines(`Lemma ${name} : ${statement}.`, 'Proof.', ...script, 'Admitted.');
const cases = (count) => ['  repeat apply conj.', ...Array(count).fill('  - admit.')];
const names = ({ results }) => results.map(({ name }) => name);
const stdlib = prover.version.startsWith('8.') ? 'Coq' : 'Stdlib';
const hasStdpp = existsSync(join(prover.library, 'user-contrib/stdpp/tactics.vo'));
// A closer's usual second is too short on a busy machine.
const patiently = { timeout_ms: 20_000 };

describe('close_admits', () => {
  test('closes what it can in the named proof, and leaves the rest', async () => {
    const other = lemma('other', 'True');
    const doc = await document(other + lemma('t', '0 = 0 /\\ 0 = 1 /\\ (False -> 1 = 2)', ...cases(3)));
    const result = await doc.call('close_admits', { name: 't', ...patiently });
    expect(result).toMatchObject({ status: 'ok', written: true, closed: false });
    expect(result.solved).toMatchObject([
      { proof: 't', line: 7, tactic: 'reflexivity.' },
      { proof: 't', line: 9 },
    ]);
    expect(result.admits).toMatchObject([{ proof: 't', line: 8, conclusion: '0 = 1' }]);
    expect(doc.text()).toContain(other);
    doc.expectCompiles();
  });

  test('closes a whole file in one edit, which one undo takes back', async () => {
    const text = lemma('a', 'True') + lemma('b', 'forall P Q : Prop, P /\\ Q -> Q /\\ P') + lemma('c', '1 <> 2');
    const doc = await document(text);
    const result = await doc.call('close_admits', patiently);
    expect(result.solved.map(({ proof }) => proof)).toEqual(['a', 'b', 'c']);
    expect(doc.text().match(/admit\w*|Qed/gi)).toEqual(['Qed', 'Qed', 'Qed']);
    doc.expectCompiles();
    await doc.call('undo_step');
    expect(doc.text()).toBe(text);
  });

  test('tries induction, inversion and unfolding on the names in the goal', async () => {
    const doc = await document(
      lines(
        'Inductive even : nat -> Prop := zero : even 0 | next n : even n -> even (S (S n)).',
        'Definition both (P : nat -> Prop) n := P n /\\ P (S n).',
      ) +
        lemma('a', 'forall (A : Type) (l : list A), app l nil = l') +
        lemma('b', 'forall n, even (S (S n)) -> even n', '  intros n H.') +
        lemma('c', 'forall P n, both P n -> both P (S n) -> P (S (S n)) /\\ P n'),
    );
    expect((await doc.call('close_admits', patiently)).admits).toEqual([]);
    expect(doc.text()).toContain('induction l');
    expect(doc.text().match(/admit\w*|Qed/gi)).toEqual(['Qed', 'Qed', 'Qed']);
    doc.expectCompiles();
  });

  test('applies a lemma proved above, but never an admitted one', async () => {
    const doc = await document(
      lines(
        'Parameters P Q : nat -> Prop.',
        'Axiom given : forall n, P n.',
        'Module M.',
        'Lemma proved : forall n, P n. Proof. exact given. Qed.',
        'End M.',
      ) +
        lemma('unproved', 'forall n, Q n') +
        lemma('t', 'P 1 /\\ Q 1', ...cases(2)),
    );
    const result = await doc.call('close_admits', { name: 't', ...patiently });
    expect(result.solved).toMatchObject([{ tactic: expect.stringContaining('apply M.proved') }]);
    expect(conclusions(result.admits)).toEqual(['Q 1']);
    doc.expectCompiles();
  });

  test('a dry run reports the same closers and writes nothing', async () => {
    const text = lemma('t', 'True /\\ 0 = 1', ...cases(2));
    const doc = await document(text);
    const dry = await doc.call('close_admits', { dry_run: true, ...patiently });
    expect(dry).toMatchObject({ written: false, solved: [{ line: 4 }] });
    expect(doc.text()).toBe(text);
    expect((await doc.call('close_admits', patiently)).solved).toEqual(dry.solved);
  });

  test('hashes pick the admits, and an unknown one is an error that writes nothing', async () => {
    const doc = await document(lemma('t', 'True /\\ 0 = 0 /\\ True', ...cases(3)));
    const [truth, equation] = [await doc.hashOf('t', 'True'), await doc.hashOf('t', '0 = 0')];
    const before = doc.text();
    const { error } = await doc.call('close_admits', { name: 't', hashes: [truth, '00000000'] });
    expect(error).toMatchObject({ code: 'unknown_admit', message: expect.stringContaining(`${equation}#2`) });
    expect((await doc.call('close_admits', { hashes: ['00000000'] })).text).toContain('No admit has the hash 00000000');
    expect(doc.text()).toBe(before);
    const result = await doc.call('close_admits', { hashes: [`${truth}#3`, equation.toUpperCase()], ...patiently });
    expect(result.solved.map(({ line }) => line)).toEqual([5, 6]);
    expect(result.admits).toMatchObject([{ line: 4 }]);
  });

  test("the caller's tactics replace the portfolio, and only one that really closes counts", async () => {
    const doc = await document(lemma('t', 'True /\\ 0 = 0', ...cases(2)));
    const tactics = ['admit', 'shelve', 'idtac', 'no_such_tactic', 'exact I', 'apply I'];
    const result = await doc.call('close_admits', { tactics });
    expect(result.solved).toMatchObject([{ tactic: 'exact I.' }]);
    expect(conclusions(result.admits)).toEqual(['0 = 0']);
    expect((await doc.call('close_admits', { tactics: ['Axiom cheat : False'] })).error?.code).toBe('command_refused');
  });

  test('repairs a broken case', async () => {
    const doc = await document(
      lines('Lemma t : True /\\ 0 = 0.', 'Proof.', '  split.', '  - exact I.', '  - exact I.', 'Qed.'),
    );
    expect(await doc.call('close_admits', { name: 't', ...patiently })).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test.each([
    ['a later admit', 'exists n, n <= 5 /\\ n = 3', ['  eexists. split.', '  - admit.', '  - admit.']],
    ['an open goal', 'exists n, n <= 5 /\\ n = 3', ['  eexists. split.', '  admit.']],
    ['a shelved goal', 'exists n, n <= 5 /\\ n = 3', ['  eexists. split. 2: shelve.', '  admit.']],
    [
      'a goal that hides it in an implicit argument',
      'exists A : Set, A = nat /\\ length (@nil A) = 1',
      ['  eexists. split.', '  - admit.', '  - admit.'],
    ],
  ])('never fixes an existential variable shared with %s', async (_sharer, statement, script) => {
    const text = lemma('t', statement, ...script);
    const doc = await document(text);
    expect((await doc.call('close_admits', { tactics: ['apply le_n', 'reflexivity'] })).solved).toEqual([]);
    expect(doc.text()).toBe(text);
  });

  test('fixes an existential variable that no other goal has', async () => {
    const doc = await document(
      lemma('t', '(exists n, n = 3) /\\ 0 = 1', '  split. eexists.', '  - admit.', '  - admit.'),
    );
    expect((await doc.call('close_admits', { tactics: ['reflexivity'] })).solved).toMatchObject([{ line: 4 }]);
    doc.expectCompiles();
  });

  test('passes over a closer that makes an ill-formed recursive call', async () => {
    const doc = await document(lemma('t', 'forall n : nat, n = n', '  fix IH 1.', '  admit.'));
    const result = await doc.call('close_admits', { name: 't', tactics: ['exact IH', 'reflexivity'] });
    expect(result).toMatchObject({ closed: true, solved: [{ tactic: 'reflexivity.' }] });
    doc.expectCompiles();
  });

  test('the portfolio invents no value for a definition, though the caller may', async () => {
    const text = lines(
      'Definition secret : nat -> nat.',
      'Admitted.',
      'Definition test : {0 = 0} + {0 = 1}.',
      'Admitted.',
    );
    const doc = await document(text);
    expect((await doc.call('close_admits', patiently)).solved).toMatchObject([{ proof: 'test' }]);
    expect((await doc.call('close_admits', { tactics: ['exact S'] })).solved).toMatchObject([{ proof: 'secret' }]);
    doc.expectCompiles();
  });

  test('Rocq says which goals are values, whatever the keyword, and name fills one anyway', async () => {
    const doc = await document(
      lines(
        'Lemma double : nat -> nat. Admitted.',
        'Theorem some : {n : nat | n = n}. Admitted.',
        'Fact either : {0 <= 0} + {0 >= 0}. Admitted.',
        'Definition fact (n : nat) : n = n. Admitted.',
        'Definition mixed : {n : nat | n = n}. exists 3. admit. Admitted.',
        'Lemma hidden : True /\\ True. split; [admit | idtac]. exact I. Admitted.',
      ),
    );
    const result = await doc.call('close_admits', patiently);
    expect(result.solved.map(({ proof }) => proof)).toEqual(['fact', 'mixed']);
    expect(result.admits.map(({ skipped }) => skipped)).toEqual(['value', 'value', 'value', 'not_addressable']);
    expect(result.text).toContain('left alone: it asks for a value');
    const named = await doc.call('close_admits', { name: 'double', ...patiently });
    expect(named).toMatchObject({ closed: true, solved: [{ value: true }] });
    doc.expectCompiles();
  });

  test('in HoTT, which has no Prop, it closes equations and mere propositions', async ({ skip }) => {
    skip(!existsSync(join(prover.library, 'user-contrib/HoTT/Basics.vo')), 'HoTT is not installed for this toolchain');
    const { call, expectCompiles } = await project({
      _CoqProject: '-arg -noinit -arg -indices-matter\n-Q . P\n',
      'A.v': lines(
        'From HoTT Require Import Basics Types.',
        'Definition d (A : Type) (x : A) : x = x. Admitted.',
        'Definition unit (A : Type) : A -> Unit. Admitted.',
        'Lemma double : nat -> nat. Admitted.',
        'Global Instance wish : IsHProp Bool. Admitted.',
        'Definition flip : Bool -> Bool. Admitted.',
        'Definition still (A : Type) : A -> Unit. Admitted.',
      ),
    });
    const result = await call('close_admits', { file: 'A.v', ...patiently });
    expect(result.solved.map(({ proof }) => proof)).toEqual(['d', 'unit', 'still']);
    expect(result.admits.filter(({ skipped }) => skipped === 'value').map(({ proof }) => proof)).toEqual([
      'double',
      'flip',
    ]);
    expectCompiles('A.v', '-noinit', '-indices-matter');
  });

  test('reports a closer that needs one more import, and uses it once the import is there', async () => {
    const text = lemma('t', 'forall a b, a + 7 <= b -> 2 * a < 2 * b');
    const doc = await document(text);
    const result = await doc.call('close_admits', patiently);
    expect(result).toMatchObject({ written: false, solved: [], suggestions: [{ proof: 't', tactic: 'lia.' }] });
    expect(result.suggestions[0].require).toMatch(new RegExp(`${stdlib}.*Lia\\.$`));
    expect(result.text).toContain(result.suggestions[0].require);
    doc.write(lines(result.suggestions[0].require) + text);
    expect(await doc.call('close_admits', patiently)).toMatchObject({ solved: [{ tactic: 'lia.' }], suggestions: [] });
    doc.expectCompiles();
  });

  test("uses stdpp's solvers where the file has loaded them", async ({ skip }) => {
    skip(!hasStdpp, 'stdpp is not installed for this toolchain');
    const doc = await document(
      lines('From stdpp Require Import sets options.') +
        lemma('t', 'forall `{SemiSet A C} (X Y Z : C), X ⊆ Y -> X ∪ Z ⊆ Z ∪ Y'),
    );
    expect((await doc.call('close_admits', patiently)).solved).toMatchObject([{ tactic: 'set_solver.' }]);
    doc.expectCompiles();
  });

  test('goes through a project, dependents first, with one write for each file', async () => {
    const files = {
      _CoqProject: '-Q . P\n',
      'A.v': lemma('a1', 'True') + lemma('a2', '0 = 0'),
      'B.v': lines('Require Import P.A.') + lemma('b', '1 = 1') + lemma('hard', '0 = 1'),
      'C.v': lines('Require Import P.B.') + lemma('c', '2 = 2'),
    };
    const { call, read, expectCompiles } = await project(files);
    const dry = await call('close_admits', { project: '.', dry_run: true, ...patiently });
    expect(dry.solved).toHaveLength(4);
    for (const [name, text] of Object.entries(files)) expect(read(name)).toBe(text);

    const result = await call('close_admits', { project: '.', ...patiently });
    expect(result).toMatchObject({ status: 'ok', written: true, admits: [{ proof: 'hard' }] });
    expect(result.solved.map(({ proof }) => proof)).toEqual(['c', 'b', 'a1', 'a2']);
    for (const name of ['A.v', 'B.v', 'C.v']) expectCompiles(name, '-Q', '.', 'P');
    await call('undo_step', { file: 'A.v' });
    expect(read('A.v')).toBe(files['A.v']);
  });

  test('a hash over a project is looked for in every file', async () => {
    const { call } = await project({ _CoqProject: '-Q . P\n', 'A.v': lemma('a', 'True'), 'B.v': lemma('b', '0 = 0') });
    const { admits } = await call('focus_proof', { file: 'B.v', name: 'b' });
    const result = await call('close_admits', { project: '.', hashes: [admits[0].hash, '00000000'], ...patiently });
    expect(result).toMatchObject({ status: 'ok', solved: [{ proof: 'b' }], diagnostics: [] });
    expect(result.summary).toContain('No admit has the hash 00000000.');
  });
});

describe('search_lemmas', () => {
  const proved = (name, statement) => lemma(name, statement, '  auto.').replace('Admitted', 'Qed');

  test.each([
    ['a fragment of a name', 'n_Sm', 'plus_n_Sm'],
    ['a fragment that starts with a digit', '2_nat', 'f_equal2_nat'],
    ['several fragments', 'plus Sm', 'plus_n_Sm'],
    ['a quoted fragment', '"n_Sm"', 'plus_n_Sm'],
    ['a pattern', '_ = _ + 0', 'plus_n_O'],
    ['a pattern with its own parentheses', '(?n <= ?n)', 'le_n'],
    ['an application', 'pred (S _)', 'pred_Sn'],
    ['a constant', 'Nat.mul', 'mult_n_O'],
    ['a notation', '*', 'mult_n_O'],
    ['a whole command', 'Search (_ = _ + 0).', 'plus_n_O'],
  ])('finds by %s', async (_reading, pattern, name) => {
    const doc = await document('');
    expect(names(await doc.call('search_lemmas', { pattern }))).toContain(name);
  });

  test('tells finding nothing from a pattern that Rocq rejects', async () => {
    const doc = await document('');
    expect(await doc.call('search_lemmas', { pattern: 'zzzz' })).toMatchObject({ status: 'ok', results: [] });
    const { status, diagnostics } = await doc.call('search_lemmas', { pattern: 'lenght _ = _' });
    expect(status).toBe('rejected');
    expect(diagnostics[0].hint).toContain('`length : ');
    expect((await doc.call('search_lemmas', { pattern: 'nat). Axiom a : (False' })).error?.code).toBe(
      'invalid_argument',
    );
  });

  test('results from another library carry a Require line that provides them', async () => {
    const doc = await document('');
    expect((await doc.call('search_lemmas', { pattern: 'negb_involutive' })).results).toEqual([]);
    const { results } = await doc.call('search_lemmas', { pattern: 'negb_involutive', from: `${stdlib}.Bool.Bool` });
    expect(results[0]).toMatchObject({ name: 'negb_involutive', type: 'forall b : bool, negb (negb b) = b' });
    doc.write(lines(results[0].require, 'Check negb_involutive.'));
    doc.expectCompiles();
    expectRejected(
      await doc.call('search_lemmas', { pattern: 'negb', from: 'NoSuchLibrary' }),
      /(logical path|locate library) NoSuchLibrary/,
    );
  });

  test("the file's lemmas come first, then the project's, then those of a library that was asked for", async () => {
    const long = 'forall first second third : nat, first + second + third = first + second + third + 0';
    const { call } = await project({
      _CoqProject: '-Q . P\n',
      'A.v': proved('imported', long),
      'B.v': proved('elsewhere', long),
      'C.v': lines('Require Import P.A.') + proved('plus_n_O', long),
    });
    const found = names(await call('search_lemmas', { file: 'C.v', pattern: '_ = _ + 0', from: 'P.B' }));
    expect(found).toEqual(['plus_n_O', 'imported', 'elsewhere', 'Peano.plus_n_O']);
  });

  test('pages follow one another without gap or overlap', async () => {
    const all = Array.from({ length: 45 }, (_, index) => `paged_${index + 10}`);
    const doc = await document(lines(...all.map((name) => `Definition ${name} := I.`)));
    const first = await doc.call('search_lemmas', { pattern: 'paged_' });
    expect(first).toMatchObject({ next_offset: 30, omitted: { results: 15 } });
    const second = await doc.call('search_lemmas', { pattern: 'paged_', offset: first.next_offset });
    expect(second.next_offset).toBeUndefined();
    expect([...names(first), ...names(second)]).toEqual(all);
  });

  test('inside a proof, hypotheses are in scope and come first', async () => {
    const doc = await document(
      lemma('t', 'forall long_name, long_name + long_name = long_name + 0 -> False', '  intros k Hk.', '  admit.'),
    );
    const admit_hash = await doc.hashOf('t');
    expect(names(await doc.call('search_lemmas', { pattern: 'k + _', admit_hash }))).toEqual(['Hk']);
    expect(names(await doc.call('search_lemmas', { pattern: '_ = _ + 0', name: 't', admit_hash }))[0]).toBe('Hk');
    expectRejected(await doc.call('search_lemmas', { pattern: 'k + _' }), /reference k was not found/);
  });
});
