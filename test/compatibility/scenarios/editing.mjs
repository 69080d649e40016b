// Scenarios for the tools that edit text, and for undo.
import { at, lines, range } from './sources.mjs';

const SOURCE = lines(
  'Definition two := 2.',
  '',
  'Lemma first : two = 2.',
  'Proof.',
  '  unfold two.',
  '  simpl.',
  '  reflexivity.',
  'Qed.',
  '',
  'Lemma second : True.',
  'Proof. exact I. Qed.',
);

export async function textEdits({ write, serve, on }) {
  await serve();
  const { ok, rejected, error } = on('A.v');
  await error('edit_file', { find: 'two', replace: 'deux' });
  await ok('edit_file', { content: SOURCE });
  await ok('edit_file', { content: SOURCE });
  await rejected('edit_file', { find: ':= 2', replace: ':= 3' });
  await ok('undo_step');
  await ok('edit_file', { find: '  simpl.\n', replace: '' });
  await ok('edit_file', { edits: [{ range: range(0, 0, 0), newText: '(* 𝔸b *) ' }] });
  await ok('edit_file', {
    edits: [
      { range: range(0, 5, 6), newText: 'c' },
      { range: range(9, 7, 14), newText: 'trivial' },
    ],
  });
  await error('edit_file', { find: 'absent', replace: '' });
  await error('edit_file', { find: 'two', replace: 'deux' });
  await error('edit_file', { find: 'second' });
  await error('edit_file', { content: '', find: 'second', replace: 'third' });
  await error('edit_file', { edits: [0, 2].map((from) => ({ range: range(0, from, 4), newText: '' })) });
  await error('edit_file');
  await error('undo_step', { n: 9 });
  await ok('undo_step', { n: 3 });

  await ok('edit_file', { find: 'exact I', replace: 'constructor' });
  await write({ 'A.v': `(* by someone else *)\n${SOURCE.replace('exact I', 'constructor')}` });
  await ok('undo_step');
  await ok('edit_file', { find: 'exact I', replace: 'constructor' });
  await write({ 'A.v': SOURCE.replace('exact I', 'easy') });
  await error('undo_step');

  const created = on('new/B.v');
  await created.ok('edit_file', { content: lines('Lemma open : True.', 'Admitted.') });
  await created.ok('undo_step');
  await created.error('undo_step');
}

export async function lemmaEdits({ write, serve, on, ok: call }) {
  await write({ 'A.v': SOURCE });
  await serve();
  const { ok, rejected, error } = on('A.v');
  await error('undo_step');
  await ok('add_lemma', { name: 'last', statement: 'two = two' });
  await ok('add_lemma', {
    name: 'early',
    binders: '(n : nat)',
    statement: 'n = n.',
    proof: 'reflexivity',
    before: 'first',
  });
  await ok('add_lemma', { name: 'half', statement: 'True /\\ two = 2', proof: 'split. exact I.', after: 'first' });
  await rejected('add_lemma', { name: 'ill', statement: 'two = true' });
  await rejected('add_lemma', { name: 'wrong', statement: 'False', proof: 'exact I' });
  await rejected('add_lemma', { name: 'first', statement: 'True' });
  await error('add_lemma', { name: 'lost', statement: 'True', before: 'missing' });
  await error('add_lemma', { name: 'torn', statement: 'True', before: 'first', after: 'first' });
  await error('add_lemma', { name: 'not a name', statement: 'True' });
  await error('add_lemma', { name: 'sly', statement: 'True. Axiom cheat : False' });
  await ok('delete_lemma', { name: 'half' });
  await ok('delete_lemma', { name: ['early', 'last'] });
  await error('delete_lemma', { name: ['second', 'missing'] });
  await ok('add_lemma', { name: 'user', statement: 'two = 2', proof: 'exact first' });
  await rejected('delete_lemma', { name: 'first' });
  await ok('undo_step', { n: 2 });

  await ok('delete_step', { name: 'first' });
  await ok('delete_step', { line: 5, count: 2 });
  await error('delete_step', { name: 'first' });
  await error('delete_step', { name: 'missing' });
  await error('delete_step', { name: 'second', count: 0 });
  await ok('undo_step', { n: 2 });
  await ok('reset_proof', { name: 'first' });
  await ok('reset_proof', { name: 'first' });
  await ok('reset_proof', { position: at(7, 8) });
  await error('reset_proof', { name: 'two' });
  await error('reset_proof', { line: 1 });
  await call('restart_project');
  await ok('undo_step', { n: 2 });
}
