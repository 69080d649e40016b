// Scenarios for the tools that check a file, show goals or verify a proof.
import { at, lines, range } from './sources.mjs';

export async function checks({ write, serve, on }) {
  await write({
    'A.v': lines(
      'Lemma good (n : nat) : n = n /\\ True.',
      'Proof.',
      '  split.',
      '  - reflexivity.',
      '  - exact I.',
      'Qed.',
      'Lemma open : 1 = 1.',
      'Admitted.',
      'Lemma bad (b : bool) : b = true.',
      'Proof. reflexivity. Qed.',
      'Definition ill : nat := true.',
    ),
  });
  await serve();
  const { ok, rejected, error } = on('A.v');
  await ok('open_goals', { line: 4 });
  await ok('open_goals', { name: 'open' });
  await ok('open_goals', { name: 'good' });
  await ok('open_goals', { position: at(2, 4) });
  for (const mode of ['Prev', 'After']) await ok('open_goals', { position: at(2, 4), mode });
  await rejected('open_goals', { name: 'bad' });
  await error('open_goals', { name: 'missing' });
  await ok('proof_state', { position: at(3, 4) });
  await ok('proof_state', { position: at(6, 0) });
  await error('proof_state');
  await ok('check_range', { range: range(0, 0, 0, 7) });
  await ok('check_range', { range: { start: { line: 0 }, end: { line: 5 } } });
  await rejected('check_range', { range: range(8, 0, 0, 9) });
  await error('check_range', { range: range(5, 0, 0, 1) });
  await rejected('check_file');
  await rejected('check_file', { offset: 1 });
  await rejected('focus_proof', { name: 'bad' });
  await ok('check_file', { source: '' });
  await ok('check_file', { source: lines('Lemma fine : True.', 'Proof. exact I. Qed.', 'Check fine.') });
  await ok('check_file', {
    source: lines('#[deprecated(since="1", note="no")] Ltac old := idtac.', 'Goal True. old. exact I. Qed.'),
  });
  for (const source of [
    'Definition x := (1.',
    'Section S.',
    'Module M.',
    'Lemma unfinished : True.\nProof.',
    'Lemma early : True /\\ True.\nProof. split. exact I. Qed.',
    'Lemma bullets : True /\\ True.\nProof. split. - exact I. + exact I. Qed.',
    '(* never closed',
    'Fixpoint spin (n : nat) : nat := spin n.',
  ])
    await rejected('check_file', { source });
  await on('Missing.v').error('check_file');
}

export async function verification({ write, serve, on }) {
  await write({
    'Lemmas.v': lines('Lemma one : 1 = 1.', 'Proof. reflexivity. Qed.', 'Lemma open : 2 = 2.', 'Admitted.'),
    'Axioms.v': lines('Axiom magic : 0 = 1.', 'Lemma rests : 1 = 0.', 'Proof. symmetry. exact magic. Qed.'),
    'Broken.v': lines('Lemma wrong : False.', 'Proof. exact I. Qed.'),
  });
  await serve();
  const [lemmas, axioms] = [on('Lemmas.v'), on('Axioms.v')];
  await lemmas.ok('verify_proof', { name: 'one', statement: '1 = 1' });
  await lemmas.rejected('verify_proof', { name: 'one', statement: '1 = 2' });
  await lemmas.rejected('verify_proof');
  await lemmas.error('verify_proof', { name: 'missing' });
  await axioms.rejected('verify_proof', { name: 'rests' });
  await axioms.ok('verify_proof', { name: 'rests', allow_axioms: ['Axioms.magic'] });
  await on('Broken.v').rejected('verify_proof', { name: 'wrong' });
}
