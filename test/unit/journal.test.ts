import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Journal, revert } from '../../src/files/journal';
import { refusalOf } from '../support/faults';

test("an undo takes back its own line and keeps another program's, wherever the two are", () => {
  const property = fc.property(
    fc.uniqueArray(fc.nat(11), { minLength: 2, maxLength: 2 }),
    fc.constantFrom('\n', '\r\n'),
    ([ours, theirs], eol) => {
      const text = (...changed) =>
        Array.from({ length: 12 }, (_, line) => `line ${line}${changed.includes(line) ? ' changed' : ''}`).join(eol);
      expect(revert({ path: 'notes', before: text(), after: text(ours) }, text(ours, theirs))).toBe(text(theirs));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('an undo among equal lines finds its own', () => {
  const proofs = (...scripts) => scripts.map((script, index) => `Lemma l${index}.\n${script}\nQed.\n`).join('');
  const edit = { path: 'A.v', before: proofs('auto.', 'admit.', 'auto.'), after: proofs('auto.', 'auto.', 'auto.') };
  expect(revert(edit, `(* new *)\n${proofs('auto.', 'auto.', 'lia.')}`)).toBe(
    `(* new *)\n${proofs('auto.', 'admit.', 'lia.')}`,
  );
});

test('a file that was created and then changed by someone else is not removed', () => {
  expect(refusalOf(() => revert({ before: undefined, after: 'a' }, 'ab'))).toMatch(/changed since/);
});

test('each client has its own history, which is bounded', () => {
  const journal = new Journal();
  for (let step = 0; step < 150; step++) journal.record('one', 'A.v', { before: `${step}`, after: `${step + 1}` });
  expect(journal.undoing('one', 'A.v', 100, () => '150')).toEqual([{ path: 'A.v', before: '150', after: '50' }]);
  expect(refusalOf(() => journal.undoing('one', 'A.v', 101, () => '150'))).toMatch(/100 edits/);
  expect(refusalOf(() => journal.undoing('two', 'A.v', 1, () => '150'))).toMatch(/0 edits/);
});

test('an undo leaves a proof that another client has removed and written again', () => {
  const [open, closed] = ['Admitted.', 'auto. Qed.'].map((end) => `Lemma x : True. ${end}`);
  const journal = new Journal();
  const undoing = () => journal.undoing('a', 'A.v', 1, () => closed);
  journal.record('b', 'A.v', { before: closed, after: open });
  journal.record('a', 'A.v', { before: open, after: closed });
  expect(undoing()).toMatchObject([{ after: open }]);
  journal.record('b', 'A.v', { before: closed, after: open });
  journal.record('b', 'A.v', { before: open, after: closed });
  expect(undoing).toThrow(expect.objectContaining({ code: 'undo_conflict' }));
});

test('the edit of a call that answers last is undone first', () => {
  const journal = new Journal();
  const [job, own] = [
    { path: 'notes', before: 'a\n\nb', after: 'A\n\nb' },
    { path: 'notes', before: 'A\n\nb', after: 'A\n\nB' },
  ];
  journal.record('one', 'notes', { ...job, together: [job] });
  journal.record('one', 'notes', own);
  journal.raise('one', job);
  expect(journal.undoing('one', 'notes', 1, () => own.after)[0].after).toBe('a\n\nB');
});
