// Scenarios for searches, inspection and numbered states.
import { at, lines } from './sources.mjs';

const FILES = {
  _CoqProject: lines('-Q . Zoo'),
  'Extra.v': lines('Definition okapi := 7.', 'Lemma okapi_seven : okapi = 7.', 'Proof. reflexivity. Qed.'),
  'A.v': lines(
    'Fixpoint quagga (n : nat) := match n with 0 => 0 | S m => S (S (quagga m)) end.',
    'Notation "x +++ y" := (quagga x + y) (at level 50).',
    'Lemma quagga_zero : quagga 0 = 0.',
    'Proof. reflexivity. Qed.',
    'Lemma quagga_step (k : nat) (H : quagga k = 4) : quagga (S k) = 6 /\\ True.',
    'Proof.',
    '  split.',
    'Admitted.',
  ),
};

export async function queries({ write, serve, on }) {
  await write(FILES);
  await serve();
  const { ok, rejected, error } = on('A.v');
  const name = 'quagga_step';
  const [{ hash }] = (await ok('focus_proof', { name })).admits;
  await ok('search_lemmas', { pattern: 'quagga_' });
  await ok('search_lemmas', { pattern: 'quagga zero' });
  await ok('search_lemmas', { pattern: 'quagga _ = _', name, admit_hash: hash });
  await ok('search_lemmas', { pattern: 'quagga_', line: 5 });
  await ok('search_lemmas', { pattern: 'quagga_', offset: 1 });
  await ok('search_lemmas', { pattern: 'okapi_' });
  await ok('search_lemmas', { pattern: 'okapi_', from: 'Zoo.Extra' });
  await rejected('search_lemmas', { pattern: '_ = (' });
  await error('search_lemmas', { pattern: 'quagga', name: 'missing' });
  await ok('inspect_term', { term: '1 +++ 2' });
  await ok('inspect_term', { term: 'H', name });
  await ok('inspect_term', { term: 'quagga k', name, admit_hash: hash });
  await ok('inspect_term', { term: 'k', line: 7, timeout_ms: 5000 });
  await rejected('inspect_term', { term: 'quagga true' });
  await rejected('inspect_term', { term: 'quagga_zero', line: 2 });
  await error('inspect_term', { term: '0. Axiom cheat : False' });
  await ok('inspect_about', { term: 'quagga' });
  await ok('inspect_about', { term: 'quagga', print: true });
  await ok('inspect_about', { term: 'H', name });
  await rejected('inspect_about', { term: 'quagga_zer', print: true });
  await error('inspect_about', { term: 'quagga', name, admit_hash: '00000000' });
  await ok('locate_term', { thing: 'quagga' });
  await ok('locate_term', { thing: '+++' });
  await ok('locate_term', { thing: '"+++"' });
  await error('locate_term');
  await ok('require_lib', { lib: 'Zoo.Extra' });
  await ok('inspect_term', { term: 'okapi' });
  await rejected('try_step', { name, tactic: 'pose okapi' });
  await rejected('require_lib', { lib: 'Zoo.Missing' });
  await error('require_lib', { lib: 'Zoo.Extra. Axiom cheat : False' });
}

export async function numberedStates({ write, serve, on, ok, rejected, error }) {
  await write(FILES);
  await serve();
  const file = on('A.v');
  const { state_id } = await file.ok('snap_state', { position: at(6, 0), memo: true, hash: true });
  await ok('state_goals', { state_id, compact: true });
  const split = await ok('exec_tactic', { state_id, tactic: 'split', memo: false });
  await ok('state_goals', { state_id: String(split.state_id), offset: 1 });
  const done = await ok('exec_tactic', { state_id: split.state_id, tactic: '- simpl. now rewrite H. - exact I.' });
  await ok('state_goals', { state_id: done.state_id });
  await ok('exec_tactic', { state_id, tactic: 'admit' });
  await ok('exec_tactic', { state_id, tactic: 'Check H.' });
  await rejected('exec_tactic', { state_id, tactic: 'split. exact I.' });
  const outside = await file.ok('snap_state', { position: at(2, 0) });
  await ok('exec_tactic', { state_id: outside.state_id, tactic: 'Definition four := quagga 2. Compute four.' });
  await error('exec_tactic', { state_id, tactic: 'Redirect "out" Check 0.' });
  await error('exec_tactic', { state_id: 9999, tactic: 'idtac' });
  await error('state_goals', { state_id: 9999 });
  await file.error('snap_state');
  await file.ok('edit_file', { content: lines('Definition gone := 0.') });
  await ok('restart_project', { stop: true });
  await ok('state_goals', { state_id: split.state_id });
}
