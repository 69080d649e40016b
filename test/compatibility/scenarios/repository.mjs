// Scenarios for several roots, their builds and the tools that cover a whole repository.
import { at, lines, range, TWO_ROOTS } from './sources.mjs';

export async function severalRoots({ write, serve, on, ok, rejected, error }) {
  await write(TWO_ROOTS);
  await serve();
  const [app, lib] = [on('app/A.v'), on('lib/C.v')];
  await ok('server_status');
  await ok('project_graph');
  await ok('project_graph', { project: 'lib', offset: 1 });
  await ok('project_graph', { file: 'lib/B.v' });
  await ok('list_admits');
  await ok('list_admits', { project: 'lib' });
  await app.ok('outline');
  await app.ok('outline', { kind: 'Lemma', match: 'to' });
  await lib.ok('outline', { kind: 'Definition' });
  await app.ok('check_file');
  await ok('check_project');
  await ok('check_project', { project: 'app' });
  await ok('list_admits', { goals: true });
  await app.ok('find_definition', { symbol: 'c' });
  await app.ok('find_definition', { symbol: 'Lib.B.b', name: 'todo' });
  await app.ok('find_definition', { symbol: 'nat' });
  await app.error('find_definition', { symbol: 'nowhere_defined' });
  await app.ok('find_references', { symbol: 'c' });
  await app.ok('find_references', { symbol: 'b', line: 4, offset: 1 });
  await app.error('find_references', { symbol: 'nowhere_defined' });
  await ok('server_status');
  await ok('restart_project', { project: 'app' });
  await ok('restart_project', { project: 'app', stop: true });
  await ok('server_status');
  for (const tool of ['project_graph', 'check_project', 'list_admits', 'restart_project'])
    await error(tool, { project: 'missing' });

  await lib.ok('edit_file', { content: lines('Definition c := 2.') });
  await ok('project_graph');
  await app.rejected('check_file');
  await rejected('check_project');
}

export async function blockedDependencies({ write, serve, on, ok, rejected, error }) {
  await write({ ...TWO_ROOTS, 'lib/C.v': lines('', 'Definition c : nat := true.') });
  await serve();
  const app = on('app/A.v');
  const name = 'todo';
  await app.rejected('check_file');
  await app.rejected('check_range', { range: range(0, 0, 0, 2) });
  for (const tool of ['focus_proof', 'open_goals', 'close_admits']) await app.rejected(tool, { name });
  for (const tool of ['try_step', 'insert_tactic']) await app.rejected(tool, { name, tactic: 'reflexivity' });
  for (const tool of ['proof_state', 'snap_state']) await app.rejected(tool, { position: at(5, 0) });
  await app.rejected('locate_term', { thing: 'b' });
  await app.rejected('verify_proof', { name: 'a' });
  await app.rejected('add_lemma', { name: 'more', statement: 'True' });
  await app.rejected('edit_file', { find: 'todo', replace: 'later' });
  await app.rejected('undo_step');
  await app.rejected('delete_step', { name: 'a' });
  await app.rejected('reset_proof', { name: 'a' });
  await rejected('check_project');

  await write({ 'lib/C.v': lines('From Lib Require B.') });
  await app.rejected('check_file');
  await ok('project_graph');
  await write({ 'lib/C.v': TWO_ROOTS['lib/C.v'] });
  await app.ok('check_file');
  await write({ 'lib/B.v': null });
  await app.rejected('check_file');
  await write({ 'alone/_CoqProject': lines('-Q . Alone'), 'alone/D.v': lines('From Lib Require Import C.') });
  await rejected('check_file', { file: 'alone/D.v' });
  await write({ 'bad/_CoqProject': lines('-Q .'), 'bad/E.v': '' });
  await error('check_file', { file: 'bad/E.v' });
}

export async function duneRoot({ write, serve, on, ok }) {
  await write(
    {
      'dune-project': lines('(lang dune 2.8)', '(using coq 0.3)'),
      dune: lines('(coq.theory (name Dunes))'),
      'B.v': lines('Definition b := 1.'),
      'A.v': lines('From Dunes Require Import B.', 'Lemma a : b = 1.', 'Admitted.'),
    },
    { dune: '.' },
  );
  await serve();
  const app = on('A.v');
  await app.ok('outline');
  await app.ok('insert_tactic', { name: 'a', tactic: 'reflexivity' });
  await app.ok('find_definition', { symbol: 'b' });
  await ok('check_project');
  await ok('project_graph');
  await write({ 'B.v': lines('Definition b : nat := true.') });
  await app.rejected('check_file');
}
