// What a reply shows beyond the verdict: layouts, hidden arguments, instantiations, and the piece that failed.
import { describe, expect, test } from 'vitest';
import { conclusions, document, lines, needs, project } from '../support/project';

const open = (name, statement, ...script) => lines(`Lemma ${name} : ${statement}.`, 'Proof.', ...script, 'Admitted.');

describe('goals', () => {
  const SEQ = 'Inductive Seq (A B : Prop) : Prop := seq.\nNotation "A ==== B" := (Seq A B) (at level 90';

  test('keep the line breaks of their notations, under the same hash', async () => {
    const lemma = open('t', '(0 = 0 ==== False) -> (True ==== 1 = 1)', 'intros H.');
    const doc = await document(`${SEQ}, format "A '//' ==== '//' B").\n${lemma}`);
    const {
      admits: [admit],
      text,
    } = await doc.call('focus_proof', { name: 't' });
    expect(admit.conclusion).toBe('True\n====\n1 = 1');
    expect(admit.hyps[0].split(/\n */)).toEqual(['H : 0 = 0', '====', 'False']);
    expect(text).toContain('  |- True\n     ====\n     1 = 1');
    expect(admit.hash).toBe(await (await document(`${SEQ}).\n${lemma}`)).hashOf('t'));
  });

  test('are not wrapped for their length', async () => {
    const sum = `${'1 + '.repeat(60)}1 = 0`;
    expect(conclusions((await (await document(open('t', sum))).call('open_goals', { name: 't' })).goals)).toEqual([
      sum,
    ]);
  });

  test.for([
    ['implicit', '@nil nat'],
    ['coercions', 'size true'],
    ['no_notations', 'eq '],
    ['universes', 'Type@{'],
    ['all', '@eq (list nat)'],
  ])('are spelt out with printing: %s, in every tool that shows them', async ([option, shown]) => {
    const statement = 'forall T : Type, T -> cons (true : nat) nil = nil';
    const doc = await document(`Coercion size (b : bool) := if b then 1 else 0.\n${open('t', statement)}`);
    const [name, printing, position] = ['t', [option], { line: 3, character: 0 }];
    const usual = await doc.call('focus_proof', { name });
    expect(usual.admits[0].conclusion).not.toContain(shown);
    const { admits } = await doc.call('focus_proof', { name, printing });
    expect(admits).toMatchObject([{ hash: usual.admits[0].hash, conclusion: expect.stringContaining(shown) }]);
    const { state_id } = await doc.call('snap_state', { position });
    for (const [tool, args] of Object.entries({
      open_goals: { name },
      proof_state: { position },
      snap_state: { position },
      state_goals: { state_id },
      exec_tactic: { state_id, tactic: 'intros.' },
      try_step: { name, tactic: 'intros.' },
      inspect_term: { term: statement },
      insert_tactic: { name, tactic: 'intros.' },
    }))
      expect((await doc.call(tool, { ...args, printing })).text, tool).toContain(shown);
    expect((await doc.call('open_goals', { name })).text).not.toContain(shown);
    expect(doc.text()).not.toContain('Printing');
  });
});

describe('an existential variable', () => {
  const lemma = (...cases) => open('t', 'exists n, n <= 5 /\\ n = 3', 'eexists. split.', ...cases);

  test('that a step sets is shown by try_step and by insert_tactic', async () => {
    const doc = await document(lemma());
    const tried = await doc.call('try_step', { name: 't', tactic: ['auto', 'idtac', 'apply (le_S 3), le_S'] });
    expect(tried.attempts.map(({ instantiated }) => instantiated)).toEqual([{ '?n': '5' }, undefined, { '?n': '3' }]);
    expect(tried.text).toContain('It sets ?n := 5.');
    expect(await doc.fill('t', '?n <= 5', 'auto')).toMatchObject({ written: true, instantiated: { '?n': '5' } });
    await doc.call('undo_step');
    expect((await doc.call('insert_tactic', { name: 't', tactic: 'auto' })).summary).toContain('?n := 5');
  });

  test('whose value breaks the rest of the script is refused by both', async () => {
    const doc = await document(lemma('- admit.', '- reflexivity.'));
    const args = { name: 't', admit_hash: await doc.hashOf('t'), tactic: 'auto' };
    const [tried, inserted] = [await doc.call('try_step', args), await doc.call('insert_tactic', args)];
    expect(inserted).toMatchObject({ status: 'rejected', written: false });
    expect(tried.attempts).toMatchObject([
      { outcome: 'fails', instantiated: { '?n': '5' }, error: inserted.diagnostics[0].message },
    ]);
  });
});

describe('a compound tactic that fails', () => {
  const RULES = 'Axioms (f g h : nat -> nat) (fg : forall n, f n = g n) (gh : forall n, g n = h n) (hh : h 7 = 0).\n';
  const failing = async (prelude, tactic) => {
    const doc = await document(prelude + RULES + open('t', 'f 1 = 2 /\\ f 3 = f 3'));
    return doc.call('try_step', { name: 't', tactic });
  };

  test.for([
    ['', 'split; rewrite fg; reflexivity', 'reflexivity', 'g 1 = 2'],
    ['', 'split; [idtac | rewrite fg; exact I]', 'exact I', 'g 3 = g 3'],
    ['', 'rewrite fg, gh, hh', 'rewrite hh', 'h 1 = 2 /\\ f 3 = f 3'],
    ['', 'match goal with |- _ => idtac; split end; rewrite (fg 1)', 'rewrite (fg 1)', 'f 3 = f 3'],
    ['', 'now split', 'now', 'f 1 = 2'],
    ['Require Import ssreflect. ', 'by rewrite !fg (gh 1) hh gh', 'rewrite hh', 'h 1 = 2 /\\ g 3 = g 3'],
    ['Require Import ssreflect. ', 'by split; rewrite fg', 'by', 'g 1 = 2'],
    ['Require Import ssreflect. ', 'split; last by rewrite fg hh', 'rewrite hh', 'g 3 = g 3'],
  ])('%s%s is narrowed to `%s`', async ([prelude, tactic, piece, conclusion]) => {
    const { attempts, diagnostics, text } = await failing(prelude, tactic);
    expect(attempts[0].part).toEqual({ tactic: piece, goal: { hyps: [], conclusion } });
    expect(diagnostics[0].part).toEqual(attempts[0].part);
    expect(text).toContain(`|- ${conclusion}`);
  });

  test('has a hint about the rule that failed', async () => {
    expect((await failing('', 'rewrite fg, gh, hh')).attempts[0].hint).toContain('The rule is `hh : h 7 = 0`');
  });

  test('is left whole where its pieces are arguments', async () => {
    expect((await failing('Require Import ssreflect. ', 'rewrite <- gh')).attempts[0].part).toBeUndefined();
  });
});

describe('tactics', () => {
  const TACTICS = lines(
    'Ltac finish := exact I.',
    'Tactic Notation "go" := finish.',
    'Tactic Notation "go" "with" constr(x) :=',
    '  exact x.',
  );

  test('are described and found, also as notations of another file', async () => {
    const { call, path } = await project({ _CoqProject: '-Q . P', 'T.v': TACTICS, 'A.v': 'Require Import P.T.\n' });
    const about = async (term) => (await call('inspect_about', { file: 'A.v', term })).output;
    expect(await about('finish')).toContain('exact I');
    expect(await about('go')).toBe('Tactic Notation "go"\nTactic Notation "go" "with" constr');
    expect(await about('induction')).toContain('"induction"');
    expect((await call('find_definition', { file: 'A.v', symbol: 'go' })).locations).toMatchObject([
      { file: path('T.v'), line: 2 },
      { file: path('T.v'), line: 3, source: 'Tactic Notation "go" "with" constr(x) :=\n  exact x.' },
    ]);
    expect(await call('inspect_about', { file: 'A.v', term: 'gone' })).toMatchObject({ status: 'rejected' });
  });

  test("of Iris's proof mode are found in its sources", async ({ skip }) => {
    needs('iris.proofmode.proofmode', skip);
    const doc = await document('From iris.proofmode Require Import proofmode.\n');
    expect((await doc.call('inspect_about', { term: 'iFrame' })).output).toContain('Tactic Notation "iFrame" constr');
    const { locations } = await doc.call('find_definition', { symbol: 'iIntros' });
    expect(locations[0].source).toMatch(/^Tactic Notation "iIntros"/);
  });
});

describe('what an import warns about is said once, and other warnings every time', () => {
  const notation = (value) => `Notation "x +++ y" := (${value}) (at level 50).\n`;
  const FILES = {
    _CoqProject: '-Q . P',
    'One.v': notation('x + y'),
    'Two.v': notation('x * y'),
    'A.v': `Require Import P.One P.Two.\n${notation('x - y')}`,
  };
  const threeReplies = async (replies) => {
    const { call } = await project(FILES, { flags: ['--replies', replies] });
    return [
      await call('check_file', { file: 'A.v' }),
      await call('check_file', { file: 'A.v' }),
      await call('edit_file', { file: 'A.v', find: 'x - y', replace: 'y - x' }),
    ];
  };
  const inFields = ({ diagnostics }) => diagnostics.map(({ line }) => line).join();
  const inText = ({ text }) => [...text.matchAll(/A\.v:(\d+):\d+: warning/g)].map(([, line]) => line).join();

  test('in the fields, where they come alone', async () => {
    expect((await threeReplies('fields')).map(inFields)).toEqual(['1,2', '2', '2']);
  });

  test('in the text of both forms, whose fields stay complete', async () => {
    const replies = await threeReplies('both');
    expect(replies.map(inText)).toEqual(['1,2', '2', '2']);
    expect(replies.map(inFields)).toEqual(['1,2', '1,2', '1,2']);
  });
});

describe('add_lemma with no anchor', () => {
  const section = (name, variable) =>
    `Section ${name}.\nVariable ${variable} : nat.\n${open(`in_${name}`, `${variable} = ${variable}`)}End ${name}.\n`;
  const TEXT = `${section('s', 'a')}${section('t', 'b')}Definition late := 0.\n`;
  const order = (doc) => doc.text().match(/(?<=Lemma |Definition )\w+/g);

  test('goes above the proof last worked on, inside its section', async () => {
    const doc = await document(TEXT);
    await doc.call('focus_proof', { name: 'in_s' });
    for (const name of ['one', 'two']) await doc.call('add_lemma', { name, statement: 'a <= a' });
    expect(order(doc)).toEqual(['one', 'two', 'in_s', 'in_t', 'late']);
    doc.expectCompiles();
  });

  test('goes above the last open proof otherwise, and to the end if it is about what comes later', async () => {
    const doc = await document(TEXT);
    await doc.call('add_lemma', { name: 'one', statement: 'b <= b' });
    await doc.call('add_lemma', { name: 'two', statement: 'late = 0' });
    expect(order(doc)).toEqual(['in_s', 'one', 'in_t', 'late', 'two']);
  });
});

test('outline gives whole statements, and it and find_definition give whole sources', async () => {
  const statement = `Lemma long : ${'True -> '.repeat(100)}True.`;
  const source = `${statement}\nProof.\n  (* why *) auto.\nQed.`;
  const doc = await document(`${source}\n`);
  expect((await doc.call('outline')).declarations).toEqual([
    { name: 'long', kind: 'Lemma', line: 1, end_line: 4, statement },
  ]);
  expect((await doc.call('outline', { source: true })).declarations[0].source).toBe(source);
  const { locations, text } = await doc.call('find_definition', { symbol: 'long' });
  expect(locations[0].source).toBe(source);
  expect(text).toContain('(* why *) auto.');
});
