// Scenarios for the tool list, the forms of arguments, paging and the server's flags.
import { lines, TWO_ROOTS } from './sources.mjs';

const SMALL = lines('Lemma t : True /\\ 0 = 0.', 'Proof.', '  split.', 'Admitted.', 'Definition d := 0.');

export async function listing({ serve, list, describe, error }) {
  await serve();
  const { tools } = await list();
  for (const tool of Object.keys(tools)) await describe(tool);
  for (const tool of Object.keys(tools)) await error(tool, { no_such_argument: 1 });
  await error('no_such_tool', {});
}

export async function argumentForms({ write, serve, on, ok, error, pages }) {
  const many = Array.from({ length: 300 }, (_, index) => `Definition d${index} := 0.`);
  await write({ 'A.v': SMALL, 'with space/É.v': SMALL, 'notes.txt': 'text', 'Many.v': lines(...many) });
  await serve();
  for (const alias of ['file', 'path', 'filePath', 'file_path']) await ok('outline', { [alias]: 'A.v' });
  for (const file of ['<root>/A.v', 'file://<root>/A.v', './A.v', 'file://<root>/with%20space/%C3%89.v'])
    await ok('outline', { file });
  await ok('outline', { file: 'A.v', path: 'A.v', kind: null });
  await error('outline', { file: 'A.v', path: 'Many.v' });
  await error('outline', {});
  for (const file of ['Missing.v', 'notes.txt', 'with space']) await error('outline', { file });

  const a = on('A.v');
  await a.ok('focus_proof', { line: '3', name: null });
  await a.ok('proof_state', { position: '{"line": 3, "character": 0}' });
  await a.ok('proof_state', { position: { line: '3', character: '0' } });
  await a.ok('try_step', { name: 't', tactic: '["exact I", "idtac"]', timeout_ms: '5000', compact: true });
  await a.ok('open_goals', { name: 't', compact: true, pp_format: 'Str' });
  await a.ok('close_admits', { name: 't', tactics: 'exact I', dry_run: 'true' });
  await a.ok('insert_tactic', { name: 't', tactic: 'exact I', seal: 'false', follow_with_goals: true });
  await a.ok('undo_step', { n: '1' });
  await a.error('focus_proof', { line: 0 });
  await a.error('focus_proof', { line: 'three' });
  await a.error('open_goals', { name: 't', mode: 'Sideways' });
  await a.error('try_step', { name: 't', tactic: Array(65).fill('idtac') });
  await a.error('try_step', { name: 't', tactic: [] });

  await a.ok('focus_proof', { name: 't', offset: 1 });
  await a.ok('open_goals', { name: 't', offset: 1 });
  await a.ok('try_step', { name: 't', tactic: ['idtac', 'exact I'], offset: 1 });
  await a.ok('outline', { offset: 9 });
  await a.error('outline', { offset: -1 });
  await ok('outline', { file: 'Many.v', offset: 298 });
  await pages('outline', { file: 'Many.v' }, 'declarations');
}

export async function serverFlags({ write, serve, list, ok, rejected, error, pending }) {
  const [file, name] = ['app/A.v', 'todo'];
  await write(TWO_ROOTS);
  await serve('--no-build');
  await error('check_file', { file });
  await ok('check_file', { file: 'lib/C.v' });
  await ok('project_graph', {});

  await serve('--read-only');
  await list();
  await ok('try_step', { file, name, tactic: 'reflexivity' });
  await error('insert_tactic', { file, name, tactic: 'reflexivity' });
  await error('edit_file', { file, content: '' });
  await error('add_lemma', { file, name: 'more', statement: 'True' });
  for (const tool of ['close_admits', 'delete_lemma', 'delete_step', 'reset_proof']) await error(tool, { file, name });
  await error('undo_step', { file });

  await serve('--allow', 'app', '--no-build', '--tools', 'core,outline');
  await list();
  await ok('check_file', { file });
  await error('outline', { file: 'lib/B.v' });
  await error('outline', { file: 'app/../lib/B.v' });
  await error('edit_file', { file: 'lib/New.v', content: '' });
  await error('check_project', { project: 'lib' });
  await error('server_status', {});

  const endless = 'do 100000 (do 100000 idtac)';
  await write({ 'app/Slow.v': lines('Lemma slow : True.', `Proof. ${endless}. exact I. Qed.`) });
  await serve('--reply-within', '0.2');
  await pending('check_file', { file: 'app/Slow.v' });
  await write({ 'roots.json': JSON.stringify({ roots: { lib: { bin: 'nowhere' } } }) });
  await write({ 'other/T.v': SMALL });
  await serve('--config', 'roots.json', '--workspace-root', 'other');
  await error('check_file', { file: '../lib/C.v' });
  await rejected('try_step', { file: 'T.v', name: 't', tactic: endless, timeout_ms: 200 });
}
