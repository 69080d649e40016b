// Scenarios for the commands: their flags, output and exit codes.
import { lines, TWO_ROOTS } from './sources.mjs';

export async function commandLine({ run }) {
  await run(0, 'usage', '--help');
  for (const command of ['doctor', 'check', 'admits', 'graph', 'call']) await run(0, 'usage', command, '--help');
  await run(0, 'version', '--version');
  await run(2, 'prose', '--no-such-flag');
  await run(2, 'prose', 'no-such-command');
  await run(2, 'prose', '--reply-within', '0');
  await run(2, 'prose', 'graph', '--format', 'png');
}

export async function commandOutput({ write, run }) {
  await write(TWO_ROOTS);
  await run(0, 'json', 'doctor', 'app', '--json');
  await run(2, 'json', 'doctor', 'missing', '--json');
  await run(2, 'json', 'call', 'check_file', '{"file": "app/A.v"}', '--no-build', '--json');
  await run(0, 'json', 'check', '--json');
  await run(0, 'places', 'check', 'lib');
  await run(2, 'prose', 'check', 'missing');
  await run(1, 'json', 'admits', '--json');
  await run(1, 'places', 'admits');
  await run(0, 'places', 'admits', 'lib');
  await run(0, 'json', 'graph', '--json');
  await run(
    0,
    'json',
    'call',
    'try_step',
    '{"file": "app/A.v", "name": "todo", "tactic": ["idtac", "auto"]}',
    '--json',
  );
  await run(0, 'prose', 'call', 'insert_tactic', '{"file": "app/A.v", "name": "todo", "tactic": "reflexivity"}');
  await run(2, 'json', 'call', 'outline', '{not json', '--json');
  await run(2, 'prose', 'call', 'no_such_tool');

  await write({
    'lib/B.v': lines('From Lib Require Export C.', 'Definition b := c.', 'Lemma later : True.', 'Admitted.'),
  });
  await run(0, 'drawing', 'graph');
  await run(0, 'drawing', 'graph', '--format', 'dot');

  await write({ 'lib/C.v': lines('Definition c := 1.', '  Definition d : nat := true.') });
  await run(1, 'places', 'check');
  await run(1, 'json', 'check', 'lib', '--json');
  await run(1, 'json', 'call', 'check_file', '{"file": "lib/C.v"}', '--json');

  await write({ 'lib/C.v': lines('From Lib Require B.'), 'bad/_CoqProject': lines('-Q .'), 'bad/E.v': '' });
  await run(1, 'drawing', 'graph', 'lib');
  await run(1, 'json', 'doctor', 'bad', '--json');
  await run(1, 'prose', 'doctor', 'bad');
}
