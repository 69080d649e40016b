import { expect, test } from 'vitest';
import { Constraints } from '../../src/questions/constraints';
import { freeNamesIn, normalise, withoutProofs } from '../../src/questions/terms';

test.for([
  ['forall (x y : nat) (_ : le x y), P x', 'forall (a : nat) {b : nat} (H : le a b), P a'],
  ['fun x : T => f (@nil) x', 'fun f0 : T => @f nil f0'],
  ['match n return (P n) with | O => a | S n => b n end', 'match n return (P n) with | O => a | S k => b k end'],
  ['fun n : N => match n return (P n) with | O => a end', 'fun t : N => match t as t0 return (P t0) with | O => a end'],
  ['let x : T := v in fun y : T => g x y', 'let y : T := v in fun x : T => g y x'],
  [
    'fix f (n : N) {struct n} : N := g n with g (m : N) : N := f m for f',
    'fix e (k : N) {struct k} : N := o k with o (k : N) : N := e k for e',
  ],
])('%s is %s', ([one, other]) => {
  expect(normalise(one)).toEqual(normalise(other));
});

test.for([
  ['forall x y : nat, le x y', 'forall x y : nat, le y x'],
  ['forall x : nat, P x', 'forall y : nat, P x'],
  ['f (g a) b', 'f g a b'],
  ['and (forall x : T, P x) (P x)', 'forall x : T, and (P x) (P x)'],
  ['match p return T with | pair a b => a end', 'match p return T with | pair a b => b end'],
  ['fix f (n : N) : N := O with g (m : N) : N := m for f', 'fix f (n : N) : N := O with g (m : N) : N := m for g'],
  ['eq x 0x1%uint63', 'eq x 0x2%uint63'],
  ['forall T : Type, T', 'forall T : Prop, T'],
])('%s is not %s', ([one, other]) => {
  expect(normalise(one)).not.toEqual(normalise(other));
});

test('a variable is global again once its scope has ended', () => {
  expect(freeNamesIn('and (forall x : T, P x) (P x)')).toEqual(['and', 'T', 'P', 'x']);
});

test('a numeral may nest deeper than the stack', () => {
  const depth = 200_000;
  expect(normalise(`${'S ('.repeat(depth)}S O${')'.repeat(depth)}`)).toHaveLength(3 * depth + 2);
});

test.for([
  ['exist P x (lemma a (f b))', 'exist P x lemma'],
  ['fun n : nat => lemma n', 'fun n : nat => lemma'],
  ['let h : T := lemma a in g h', 'let h : T := lemma in g h'],
])('without its proofs, %s is %s', ([one, other]) => {
  const [a, b] = [one, other].map((text) => withoutProofs(normalise(text), (part) => part === '#lemma'));
  expect(a).toEqual(b);
  expect(a).not.toContain('#lemma');
});

test('a proof that is an argument does not take the next one with it', () => {
  expect(withoutProofs(normalise('f lemma x'), (part) => part === '#lemma')).toEqual(['#f', 'proof', '#x']);
});

test('constraints are followed through the levels that have no name', () => {
  const printed = 'i <= x\n  < y\nx <= j\ny <= j\nj = k';
  const named = (level) => (/[ijk]/.test(level) ? level : undefined);
  expect(new Constraints(printed).implied(named)).toEqual(['i < j', 'i < k', 'j <= k', 'k <= j']);
});
