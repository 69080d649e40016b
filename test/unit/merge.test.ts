import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge, mergeAround, takenBack } from '../../src/files/merge';

const lemma = (name, script) => `Lemma ${name} : True.\nProof.\n${script ? `  ${script}\nQed.` : 'Admitted.'}\n`;
const file = (...items) => items.join('\n');
const merged = (current, base, target) => merge('A.v', current, base, target);

test('changes to different declarations are all kept, however alike their lines are', () => {
  const change = fc.constantFrom('keep', 'prove', 'delete', 'add');
  const plan = fc.array(fc.tuple(fc.boolean(), fc.boolean(), change), { minLength: 1, maxLength: 8 });
  const property = fc.property(plan, fc.constantFrom('\n', '\r\n'), (lemmas, eol) => {
    const version = (...sides) =>
      file(
        '(* Title *)\n',
        ...lemmas.flatMap(([isProved, side, change], index) => {
          const done = sides.includes(side) ? change : 'keep';
          const own = lemma(`l${index}`, done === 'prove' ? 'easy.' : isProved && 'auto.');
          return { delete: [], add: [own, lemma(`new${index}`, 'auto.')] }[done] ?? [own];
        }),
      ).replaceAll('\n', eol);
    expect(merged(version(true), version(), version(false))).toBe(version(true, false));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a change to a lemma that has gone does not land in its neighbour', () => {
  const [y, z] = [lemma('y', 'auto.'), lemma('z', 'auto.')];
  expect(merged(z, file(y, lemma('z')), file(lemma('y'), lemma('z')))).toBeUndefined();
});

test('lemmas that both sides add in one place are both kept, and can go one by one', () => {
  const [x, a, b] = ['x', 'a', 'b'].map((name) => lemma(name, 'auto.'));
  expect(merged(file(x, b), x, file(x, a))).toBe(file(x, a, b));
  expect(merged(file(x, a, b), file(x, a), x)).toBe(file(x, b));
  expect(merged(file(a, b, x), file(a, x), x)).toBe(file(b, x));
});

test('a proof follows its lemma to another place, and to another name', () => {
  const base = file(lemma('a'), lemma('b'));
  const current = file(lemma('a', 'auto.'), lemma('b'));
  expect(merged(current, base, file(lemma('b'), lemma('a')))).toBe(file(lemma('b'), lemma('a', 'auto.')));
  expect(merged(current, base, file(lemma('c'), lemma('b')))).toBe(file(lemma('c', 'auto.'), lemma('b')));
});

test('a finished proof under another name may be another lemma, and is not taken back', () => {
  expect(merged(lemma('fresh', 'auto.'), lemma('x', 'auto.'), lemma('x'))).toBeUndefined();
});

test.for([
  ['one command', 'Set Printing Width 1.\n', 'Set Printing Width 2.\n', 'Set Printing Width 3.\n'],
  ['one comment', '(* a *)\n', '(* b *)\n', '(* c *)\n'],
  ['one new name', '', lemma('a'), lemma('a', 'auto.')],
  ['a proof that the other has finished', lemma('a'), lemma('a', 'auto.'), lemma('a').replace('f.', 'f.\nidtac.')],
])('two changes to %s overlap', ([, base, current, target]) => {
  expect(merged(current, base, target)).toBeUndefined();
});

test('an overlap is a whole declaration, and no other', () => {
  const [base, current] = [file(lemma('x'), lemma('y')), file(lemma('x', 'auto.'), lemma('y', 'auto.'))];
  const { overlaps } = mergeAround('A.v', current, base, base.replace('Admitted.', 'exact I. Qed.'));
  expect(overlaps).toEqual([{ start: 0, end: lemma('x').length - 1, current: lemma('x', 'auto.').trim(), at: 0 }]);
});

test('whatever a text holds, a change at its top leaves the rest as it is', () => {
  const words = ['\xef\xbb\xbf', 'Lemma a : T.', 'Qed.', 'auto.', '(*', '*)', '"', ' ', '\n', '\r\n', '-', '\xe9', '}'];
  const property = fc.property(fc.array(fc.constantFrom(...words), { maxLength: 14 }), (parts) => {
    const text = (a, b) => `Definition p := ${a}.\nDefinition q := ${b}.\n${parts.join('')}`;
    expect(merged(text(1, 0), text(0, 0), text(0, 1))).toBe(text(1, 1));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const section = (name, ...items) => `Section ${name}.\nVariable n : nat.\n${items.join('')}End ${name}.\n`;

test('sections that have a line in common stay apart', () => {
  const [x, s, t] = [lemma('x'), section('S', lemma('h')), section('T', lemma('k'))];
  expect(merged(x + s, x, t + x)).toBe(t + x + s);
  const [h, both] = ['Hypothesis H : False.\n', (a, b) => section('S', a) + section('T', b)];
  expect(merged(both('', h), both('', ''), both(h, ''))).toBe(both(h, h));
});

test('nothing is merged into another section than the one that its author meant', () => {
  const [x, y] = [lemma('x'), lemma('y')];
  expect(merged(x + section('S', lemma('h')) + y, x + y, section('S', lemma('k')) + x + y)).toBeUndefined();
  expect(merged(x + lemma('new') + y, x + y, section('S', x, y))).toBeUndefined();
});

test('a proof that the other side has mended is not changed again', () => {
  const proof = (first, second) => lemma('a', `${first}\n  idtac.\n  ${second}`);
  expect(merged(proof('intros n.', 'auto.'), proof('intros n.', 'bad.'), proof('intros m.', 'bad.'))).toBeUndefined();
});

test('a comment that is left open swallows nothing that the other side has added', () => {
  const base = lemma('a');
  expect(merged(file(base, lemma('n', 'auto.')), base, `${base}(* todo`)).toBe(
    `${file(base, lemma('n', 'auto.'))}(* todo`,
  );
});

test('content lacks a change unless it has all of it', () => {
  const value = (a, b) => `Definition d :=\n  let a := ${a} in\n  let c := a in\n  c + ${b}.\n`;
  const lacks = (target) => takenBack(value(100, 1), value(1, 1) + lemma('gone'), target).length;
  expect([value(100, 2), value(1, 2), value(7, 1), value(100, 1) + lemma('gone')].map(lacks)).toEqual([0, 1, 1, 1]);
});

test('a proof follows its lemma when the old name goes to a new statement', () => {
  const lemma = (name, statement, ending = 'Admitted.') => `Lemma ${name} : ${statement}.\nProof.\n${ending}\n`;
  const [proved, other] = ['reflexivity.\nQed.', lemma('b', '2 = 3')];
  expect(merge('A.v', lemma('b', '1 = 1', proved), lemma('b', '1 = 1'), lemma('b_old', '1 = 1') + other)).toBe(
    lemma('b_old', '1 = 1', proved) + other,
  );
});

test('a new helper stays above the proof that uses it, when the other side reorders the file', () => {
  const [w, x, h, proved] = [lemma('w'), lemma('x'), lemma('h', 'auto.'), lemma('x', 'exact h.')];
  expect(merged(w + h + proved, w + x, x + w)).toBe(h + proved + w);
  expect(merged(x + w, w + x, w + h + proved)).toBe(h + proved + w);
});

test.for([
  ['a scope', 'Open Scope Z_scope.\n'],
  ['a notation', 'Infix "-" := Nat.add.\n'],
  ['a name', 'Definition pred := S.\n'],
])("%s that one side adds never changes how the other's new statement is read", ([, added]) => {
  const [a, t] = ['Definition a := 0.\n', 'Definition t := pred 1 - 2.\n'];
  expect([merged(a + t, a, a + added), merged(a + added, a, a + t)]).toEqual([a + t + added, a + t + added]);
  expect([merged(a + t, a, added + a), merged(added + a, a, a + t)]).toEqual([undefined, undefined]);
});

test('sources that both sides add to a list are all kept, and flags are not', () => {
  const list = (...lines) => ['-Q . P', 'A.v', ...lines, ''].join('\n');
  expect(
    merge('_CoqProject', list('B.v'), list(), list('C.v', 'B.v', 'D.v'))
      ?.split('\n')
      .sort(),
  ).toEqual(list('B.v', 'C.v', 'D.v').split('\n').sort());
  expect(merge('_CoqProject', list('B.v'), list(), list('C.v'))).toBe(list('B.v', 'C.v'));
  expect(merge('_CoqProject', list('-arg -w -arg +all'), list(), list('-arg -w -arg -all'))).toBeUndefined();
});
