import { expect, test } from 'vitest';
import { binding } from '../../src/syntax/binders';
import { declaredNames } from '../../src/syntax/declarations';
import { splitText } from '../../src/syntax/lexer';
import { masked } from '../../src/syntax/tokens';

test.for([
  ['a (b [c]) d', 'a _______ d'],
  ['idtac ")"; x', 'idtac ___; x'],
  ['match x with _ => a; b end; c', '__________________________; c'],
  ['a) (b', 'a) __'],
])('the groups of %s are blanked', ([code, expected]) => {
  expect(masked(code, '_')).toBe(expected);
});

test.for([
  ['Axiom a@{i} : Type@{i}.', ['a']],
  ['Context c (f g : nat) `{!Order (h : T)} {A : Type}.', ['c', 'f', 'g', 'A']],
  ['Record r := make { a : match 0 with 0 => nat | _ => bool end; b : list (nat * nat) }.', ['r', 'make', 'a', 'b']],
  ['Inductive t := A (x : match 0 with 0 => t | n => u end) | B with u := C.', ['t', 'A', 'B', 'u', 'C']],
])('%s declares %j', ([code, names]) => {
  expect(declaredNames(splitText(code)[0])).toEqual(names);
});

test('the type of a local definition follows the last colon that no binder or bracket holds', () => {
  expect(binding(':= fun x : nat => (x : nat) : forall y : nat, nat')).toBe(
    ': forall y : nat, nat := fun x : nat => (x : nat)',
  );
});
