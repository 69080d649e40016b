// Where diagnostics point, against what coqc prints for the same file.
import { expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

/** The text that coqc's last complaint is about. It counts bytes from the start of a line. */
function blamed({ stderr }, bytes) {
  const [, line, last = line, from, to] = [...stderr.matchAll(/lines? (\d+)(?:-(\d+))?, characters (\d+)-(\d+)/g)].at(
    -1,
  );
  const startOf = (number) =>
    bytes
      .toString('latin1')
      .split('\n')
      .slice(0, number - 1)
      .join('.').length +
    (number > 1);
  const place = (offset) => {
    const above = bytes.subarray(0, offset).toString().split('\n');
    return [above.length, above.at(-1).length + 1];
  };
  const [start, end] = [startOf(line) + Number(from), startOf(last) + Number(to)];
  const [[first, column], [end_line, end_column]] = [place(start), place(end)];
  const excerpt = bytes.subarray(start, end).toString().replaceAll('\r\n', '\n');
  return { span: { line: first, column, end_line, end_column }, excerpt };
}

const CASES = {
  'a name in a definition': lines('Definition a := 1.', 'Definition b := a + missing + 2.'),
  'a term after comments and line breaks': lines('Definition b (* one *) :=', '   1   + (* two (* *) *)', '   true.'),
  'a term over several lines': lines('Definition b : nat :=', '  (andb true', '     false).'),
  'text after wide characters': lines('Definition αβ := 1.', 'Definition γ (* é 𝔸 *) := αβ + δ.'),
  'a file with CRLF': 'Definition a := 1.\r\nDefinition b :=\r\n  a + missing.\r\n',
  'one tactic of a sequence': lines(
    'Lemma a : True.',
    'Proof. exact I. Qed.',
    'Goal 0 = 0 -> 1 = 2.',
    'Proof.',
    '  intros H;  reflexivity.',
    'Qed.',
  ),
  'the call of a tactic that is defined above': lines(
    'Ltac t := exact I.',
    'Goal 1 = 2.',
    'Proof. idtac; idtac; idtac; t. Qed.',
  ),
  'a syntax error': lines('Definition a := (1 + ).'),
  'an early Qed': lines('Goal True.', 'Proof.', 'Qed.'),
  'a warning': lines('#[deprecated(since="1", note="old")] Notation old := 1.', 'Definition a := 2 + old.'),
};

test.for(Object.entries(CASES))('check_file places %s as coqc does', async ([, text]) => {
  const doc = await document(text);
  const { diagnostics, text: reply } = await doc.call('check_file');
  const expected = blamed(doc.coqc(), doc.bytes());
  expect(diagnostics.at(-1)).toMatchObject(expected);
  expect(reply).toContain(expected.excerpt.split('\n')[0]);
});

test('the place follows an edit that only moves the sentence, and each error has its own', async () => {
  const doc = await document(lines('Check first.', 'Check (1 + second).'));
  const places = async () => (await doc.call('check_file')).diagnostics.map(({ span }) => [span.line, span.column]);
  expect(await places()).toEqual([
    [1, 7],
    [2, 12],
  ]);
  doc.write(lines('', 'Check   first.', 'Check (1 +', 'second).'));
  expect(await places()).toEqual([
    [2, 9],
    [4, 1],
  ]);
});

test.for(['a term over several lines', 'text after wide characters'])('a build places %s too', async (name) => {
  const folder = await project({ _CoqProject: '-Q . P', 'A.v': CASES[name] });
  const { diagnostics } = await folder.call('check_project');
  expect(diagnostics[0]).toMatchObject(blamed(folder.coqc('A.v'), folder.bytes('A.v')));
});
