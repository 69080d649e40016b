// Scenarios for focus_proof, try_step, insert_tactic and close_admits.
import { at, lines } from './sources.mjs';

const PLUS_ZERO = lines('Lemma plus_zero : forall n : nat, n + 0 = n.', 'Proof.', 'Admitted.');

export async function hashLoop({ write, serve, on }) {
  await write({ 'A.v': PLUS_ZERO });
  await serve();
  const { ok, rejected, error } = on('A.v');
  let name = 'plus_zero';
  const [{ hash }] = (await ok('focus_proof', { name })).admits;
  await ok('focus_proof', { line: 2 });
  await ok('focus_proof', { position: at(1, 3) });
  await error('focus_proof', { name: 'plus_zer' });
  await error('focus_proof', { line: 90 });
  await ok('try_step', { name, tactic: 'intros n' });
  await ok('try_step', {
    name,
    admit_hash: hash,
    tactic: ['intros n', 'intro n', 'idtac', 'exact I', 'auto', 'Check 0'],
  });
  await ok('try_step', { line: 3, tactic: 'induction n.' });
  await ok('try_step', { position: at(2, 0), tactic: 'intros m.' });
  await rejected('try_step', { name, tactic: 'intros n. exact I.' });
  await rejected('try_step', { name, tactic: ['simp', 'split; fail'] });
  await error('try_step', { name, admit_hash: '00000000', tactic: 'auto' });
  await error('try_step', { name, tactic: 'Axiom cheat : False.' });
  await rejected('insert_tactic', { name, admit_hash: hash, tactic: 'intros n. exact I.' });
  await ok('insert_tactic', { name, tactic: 'intros n. Qed.' });
  await ok('undo_step');
  await error('insert_tactic', { name });
  await error('insert_tactic', { name, admit_hash: '00000000', tactic: 'auto' });
  await error('insert_tactic', { name, tactic: 'Require Import Arith.' });
  const { admits } = await ok('insert_tactic', {
    name,
    admit_hash: hash,
    tactic: 'induction n.',
    close_with: ['reflexivity'],
  });
  await ok('focus_proof', { name });
  await ok('insert_tactic', { name, admit_hash: admits[0].hash, tactic: 'simpl. now rewrite IHn.' });
  await ok('focus_proof', { name });
  await error('insert_tactic', { name, tactic: 'auto' });
  await ok('undo_step', { n: 2 });

  await ok('insert_tactic', { name, tactic: 'intros m' });
  await ok('insert_tactic', { name, tactic: 'induction n', replace: true });
  await ok('insert_tactic', { name, tactic: 'reflexivity' });
  await ok('insert_tactic', { name, tactic: 'simpl.\nrewrite IHn.' });
  await ok('insert_tactic', { name, tactic: 'reflexivity. Defined.' });
  await ok('insert_tactic', { name, tactic: 'Proof. induction n; simpl; congruence. Qed.', body: true });
  await rejected('insert_tactic', { name, tactic: 'exact I', body: true });
  await ok('insert_tactic', { name, tactic: 'destruct n', body: true, seal: true });

  name = 'many';
  const sites = ['  - admit.', '  - admit.', '  - admit.', '  - admit.'];
  await write({
    'A.v': lines(
      'Lemma many (P : Prop) : P -> (P -> P) /\\ 0 <= 1 /\\ 0 <= 1 /\\ 1 <= 2.',
      'Proof.',
      '  intros p. split; [|split; [|split]].',
      ...sites,
      'Admitted.',
    ),
  });
  const [first, twin, , last] = (await ok('focus_proof', { name })).admits;
  await ok('try_step', { name, admit_hash: twin.hash, tactic: 'auto' });
  for (const pick of [
    { admit_hash: twin.hash },
    { admit_hash: `${twin.hash}#${twin.index}` },
    { admit_hash: twin.hash, line: 6 },
  ]) {
    await ok('insert_tactic', { name, tactic: 'auto', ...pick });
    await ok('undo_step');
  }
  await rejected('insert_tactic', { name, admit_hash: first.hash, tactic: 'intros q', seal: false });
  await ok('insert_tactic', {
    name,
    steps: [first, twin, last].map(({ hash }) => ({ admit_hash: hash, tactic: 'auto' })),
  });
}

export async function proofShapes({ write, serve, on }) {
  await serve();
  const { ok, rejected, error } = on('A.v');
  const fill = async (name, tactic, verb = ok) => {
    const { admits } = await verb('focus_proof', { name });
    return ok('insert_tactic', { name, admit_hash: admits[0].hash, tactic });
  };
  await write({
    'A.v': lines('Lemma broken : 0 = 0 /\\ True.', 'Proof.', '  split.', '  - exact I.', '  - exact 0.', 'Qed.'),
  });
  await fill('broken', 'reflexivity', rejected);
  await fill('broken', 'exact I', rejected);

  await write({
    'A.v': lines('Definition zero : nat.', 'Admitted.', 'Goal True /\\ True.', 'Proof. split; admit. Admitted.'),
  });
  await ok('focus_proof', { line: 4 });
  await fill('zero', 'exact 0');

  await write({ 'A.v': lines('Lemma shelf : exists n, n = 1.', 'Proof.', '  eexists.') });
  await ok('focus_proof', { name: 'shelf' });
  await ok('insert_tactic', { name: 'shelf', tactic: 'reflexivity' });

  await write({
    'A.v': lines(
      'Section S.',
      '  Variable m : nat.',
      '  Hypothesis H : m = 0.',
      '  Lemma inside : 0 = m.',
      '  Proof using H.',
      '  Admitted.',
      'End S.',
      'Module M. Lemma same : True. Admitted. End M.',
      'Module N. Lemma same : 1 = 1. Admitted. End N.',
    ),
  });
  await fill('inside', 'now rewrite H');
  await ok('inspect_term', { term: 'inside' });
  await error('focus_proof', { name: 'same' });
  await fill('N.same', 'reflexivity');
  await ok('outline');

  await write({ 'A.v': lines('Lemma base : 1 = 1.', 'Admitted.', 'Lemma user : 1 = 1.', 'Admitted.') });
  await fill('user', 'exact base');

  await write({
    'A.v': '\ufeff(* é 𝔸 *)\r\nLemma bytes : True /\\ True.\r\nProof.\r\n\tadmit. (* kept *)\r\nAdmitted.',
  });
  await fill('bytes', 'split');
  await fill('bytes', 'exact I');
  const latin1 = Buffer.from('(* caf\xe9 *)\nLemma old : True.\nAdmitted.\n', 'latin1');
  await write({ 'A.v': { hex: latin1.toString('hex') } });
  await fill('old', 'exact I');

  await write({
    'A.v': lines(
      'Require Coq.Program.Tactics.',
      'Local Obligation Tactic := idtac.',
      'Program Definition one : { n : nat | n = 1 } := exist _ 1 _.',
      'Next Obligation.',
      'Admitted.',
    ),
  });
  const { admits } = await ok('focus_proof', { line: 5 });
  await ok('check_file');
  await ok('insert_tactic', { line: 5, admit_hash: admits[0].hash, tactic: 'reflexivity' });
  await ok('check_file');
}

export async function automation({ write, serve, on, ok: call, error }) {
  const source = lines(
    'Lemma easy : 1 = 1 /\\ (forall P : Prop, P -> P).',
    'Proof.',
    '  split.',
    '  - admit.',
    '  - admit.',
    'Admitted.',
    'Lemma second : true <> false.',
    'Admitted.',
  );
  await write({ 'p/_CoqProject': '-Q . P\n', 'p/A.v': source });
  await serve();
  const { ok } = on('p/A.v');
  const { solved } = await ok('close_admits', { name: 'easy', dry_run: true });
  await ok('close_admits', { name: 'easy', hashes: [solved[1].hash] });
  await error('close_admits', { file: 'p/A.v', name: 'easy', hashes: ['00000000'] });
  await ok('close_admits', { name: 'second', tactics: ['exact I', 'idtac'], timeout_ms: 5000 });
  await ok('close_admits');
  await ok('close_admits');
  await ok('undo_step', { n: 2 });
  await call('close_admits', { project: 'p', tactics: ['reflexivity', 'discriminate'] });
  await error('close_admits', { file: 'p/A.v', name: 'missing' });
  await error('close_admits', { file: 'p/A.v', tactics: ['Axiom cheat : False.'] });
  await error('close_admits', { project: 'missing' });
}
