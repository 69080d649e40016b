import fc from 'fast-check';
import { expect, test } from 'vitest';
import { document, lines } from '../support/project';

const SEED = 20261225;
const FILES = [
  lines(
    'Lemma t : (True /\\ 0 = 0) /\\ (forall n : nat, n = n).',
    'Proof.',
    'Admitted.',
    'Lemma other : True. Proof. exact I. Qed.',
  ),
  '\ufeff(* é *)\r\nLemma t : True /\\ True /\\ exists n, n = 1.\r\nProof.\r\n\trepeat split; admit. (* last *) Admitted.',
  lines(
    'Set Default Goal Selector "!".',
    'Section S. Variable m : nat.',
    '  Lemma t : (m = m /\\ True) /\\ True.',
    '  Proof using. split.',
    '    -admit.',
    '    -{exact I. }',
    '  Admitted.',
    'End S.',
  ),
  lines(
    'Set Bullet Behavior "None".',
    'Lemma t : True /\\ True /\\ 1 = 1. Proof. split. - admit. - split. 2: admit. Admitted.',
  ),
];
const TACTICS = [
  'split',
  'exact I',
  'reflexivity',
  'intros n',
  'auto',
  'eexists',
  'admit',
  'shelve',
  'nope',
  'split. - auto.',
  'split.\n+ idtac.\n  { idtac',
  '}',
  '-',
  '2: {',
  'all: idtac',
  'assert (H : True)',
  'auto. Qed.',
  'idtac (* note *)',
  'Proof using. idtac',
  'Show',
];

/** What a caller's mistake gives. Any other error is the server's. */
const REFUSALS = ['no_target', 'nothing_to_undo', 'undo_conflict', 'unknown_name', 'invalid_argument'];

/** A server that refused every edit would keep both properties, so a share of the edits must be written. */
async function expectWritten(outcomes, floor, annotate) {
  const written = outcomes.filter(Boolean).length;
  await annotate(`${written} of ${outcomes.length} edits were written`);
  expect(written / outcomes.length, 'the share of edits that were written').toBeGreaterThanOrEqual(floor);
}

const insertion = fc.record({
  tactic: fc.constantFrom(...TACTICS),
  mode: fc.constantFrom('hash', 'hash', 'hash', 'append', 'append', 'body', 'replace', 'unsealed'),
  pick: fc.nat(),
});

async function insert(doc, { tactic, mode, pick }) {
  const { admits = [] } = await doc.call('focus_proof', { name: 't' });
  const admit_hash = /hash|unsealed/.test(mode) ? admits[pick % admits.length]?.hash : undefined;
  const result = await doc.call('insert_tactic', {
    name: 't',
    tactic,
    admit_hash,
    body: mode === 'body',
    replace: mode === 'replace',
    seal: mode === 'unsealed' ? false : undefined,
  });
  if (result.status === 'error') expect(result.error.code, result.text).toBeOneOf(REFUSALS);
  return result;
}

test('a file that coqc accepted is still accepted after any insert_tactic', async ({ annotate }) => {
  const doc = await document('');
  const outcomes = [];
  const property = fc.asyncProperty(
    fc.constantFrom(...FILES),
    fc.array(insertion, { minLength: 4, maxLength: 8 }),
    async (file, insertions) => {
      doc.write(file);
      for (const each of insertions) {
        const before = doc.text();
        const { written } = await insert(doc, each);
        outcomes.push(written);
        expect(doc.text() !== before).toBe(written ?? false);
        if (written) expect((await doc.call('check_file')).status, doc.text()).toBe('ok');
      }
      doc.expectCompiles();
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: Number(process.env.PROPERTY_RUNS ?? 30), endOnFailure: true });
  await expectWritten(outcomes, 0.45, annotate);
});

test('any sequence of edits followed by as many undos restores the file', async ({ annotate }) => {
  const doc = await document('');
  const outcomes = [];
  const edit = fc.oneof(
    insertion.map((each) => () => insert(doc, each)),
    fc.constantFrom('reset_proof', 'delete_step', 'delete_lemma').map((tool) => () => doc.call(tool, { name: 't' })),
    fc.nat().map((number) => () => doc.call('add_lemma', { name: `l${number}`, statement: 'True', before: 't' })),
    fc
      .tuple(fc.nat(2), fc.nat(30), fc.string({ unit: 'grapheme', maxLength: 4 }))
      .map(([line, character, newText]) => () => {
        const range = { start: { line, character }, end: { line, character: character + 2 } };
        return doc.call('edit_file', { edits: [{ range, newText }] });
      }),
  );
  const property = fc.asyncProperty(
    fc.constantFrom(...FILES),
    fc.array(edit, { minLength: 2, maxLength: 6 }),
    fc.boolean(),
    async (file, edits, atOnce) => {
      doc.write(file);
      let count = 0;
      for (const apply of edits) {
        const { written } = await apply();
        outcomes.push(written);
        if (written) count++;
      }
      for (const n of atOnce && count > 0 ? [count] : Array(count).fill(1))
        expect((await doc.call('undo_step', { n })).error).toBeUndefined();
      expect(doc.bytes()).toEqual(Buffer.from(file));
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: Number(process.env.PROPERTY_RUNS ?? 30), endOnFailure: true });
  await expectWritten(outcomes, 0.6, annotate);
});
