import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { libraryFiles } from '../../benchmarks/lib/corpus.mjs';
import { REPOSITORY } from '../../scripts/lib/client.mjs';
import { document, lines, prover } from '../support/project';

/** What a comparison prints for a small sample. It rejects, with the disagreements, if the command fails. */
async function compare(command, count, context) {
  context.skip(libraryFiles(prover).length === 0, 'this toolchain installs no library sources');
  const args = [`benchmarks/${command}.mjs`, '--prover', prover.name, '--count', `${count}`, '--seed', '2'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: REPOSITORY, signal: context.signal });
  return stdout;
}

describe('on files of the installed libraries', () => {
  test('check_file and the splitter agree with coqc, with and without a fault', async (context) => {
    const report = await compare('agreement', 3, context);
    expect(report).toContain("check_file gives coqc's verdict: 6 of 6");
    expect(report).toContain('the splitter agrees with coqc -time: 6 of 6');
    expect(report).toContain('coqc rejects');
  });

  test('emptied proofs are put back by hash, and coqc accepts the files', async (context) => {
    expect(await compare('refill', 9, context)).toContain('proofs put back and closed: 9 of 9');
  });

  test('goals on trust are those of the exact build, after edits of every kind', async (context) => {
    expect(await compare('interfaces', 10, context)).toMatch(/: 10 edits to [^]*\n0 disagreements/);
  });

  test('skipping earlier proofs changes no goal', async (context) => {
    expect(await compare('skipping', 9, context)).toContain('proofs with the same goals either way: 9 of 9');
  });
});

test("a file that loads a plugin by its file's name gets coqc's verdict", async () => {
  const doc = await document('Declare ML Module "nsatz_plugin:coq-core.plugins.nsatz".');
  const result = await doc.call('check_file');
  expect(result.status, result.text).toBe(doc.coqc().ok ? 'ok' : 'rejected');
});

describe('one faulty End is one error', () => {
  const inner = ['Section Inner.', 'Variable n : nat.', 'Definition twice := n + n.'];
  const use = 'Lemma four : twice 2 = 4. Proof. reflexivity. Qed.';

  test.each([
    ['it is misspelt', ['Module Outer.', ...inner, 'End Iner.', use, 'End Outer.'], 5],
    ['the one before it is missing', ['Module Outer.', ...inner, 'End Outer.', 'Import Outer.', use], 5],
    ['nothing opened its block', [...inner, 'End Other.', 'Check twice + n.', 'End Inner.', use], 4],
    [
      'its module lacks a field',
      ['Module Type T. Parameter x : nat. End T.', 'Module Outer.', 'Module M : T.', 'End M.', 'End Outer.'],
      4,
    ],
  ])('when %s', async (_what, text, line) => {
    const doc = await document(lines(...text));
    const result = await doc.call('check_file');
    expect(result.status).toBe('rejected');
    expect(result.diagnostics, result.text).toMatchObject([{ severity: 'error', line }]);
    expect(doc.coqc().ok).toBe(false);
  });
});
