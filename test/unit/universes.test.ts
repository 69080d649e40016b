import { expect, test } from 'vitest';
import { Constraints } from '../../src/questions/constraints';
import { areCompatible, haveSameConstraints, readProofUniverses, requiredOrder } from '../../src/questions/universes';

test.for([
  ['that agree', 'a < b\n  <= c', 'b < c', true],
  ['that only make universes equal', 'Set < a\na <= b', 'Set < b\nb <= a', true],
  ['that contradict each other', 'a < b', 'Set < b\nb <= a', false],
  ['that do so through a second constraint and an equation', 'a <= x\n  < b', 'Set < b b = c c <= a', false],
  ['that may do so through unnamed universes', 'a < P.F.1', 'Set < a\nP.F.9 <= a', false],
  ["that name a library's apart", 'a < P.G.1', 'Set < a\nP.G.9 <= a', true],
  ['of which one printed nothing', 'a < b', '', false],
])('runs %s', ([, one, other, compatible]) => {
  expect(areCompatible([one, other], 'P.F')).toBe(compatible);
});

test.for([
  ['a < b\n  <= c', 'a <= c a < b', true],
  ['a < b', 'a <= b', false],
  ['a < b', 'a < b\n  <= c', false],
  ['', '', false],
])('%j and %j', ([one, other, same]) => {
  expect(haveSameConstraints(one, other)).toBe(same);
});

test.for([
  ['', []],
  ['{} |= Set <= a', []],
  ['{x} |= x <= a', []],
  ['{x y} |= a <= x\n x < y\n y <= b', [{ lower: 'a', upper: 'b', strict: true }]],
  ['in a new form', undefined],
])('a proof with the constraints %j', ([listed, required]) => {
  const universes = readProofUniverses(`UNIVERSES: {z} |= c < d\nNormalized constraints: ${listed}`);
  expect(universes && requiredOrder(universes)).toEqual(required);
});

test.for([
  ['a <= c\n c < b', true, true],
  ['a <= b\n <= c\n c < b', true, true],
  ['a <= b', true, false],
  ['b = a', false, true],
  ['b < a', false, false],
])('whether %j puts a below b, strictly: %j', ([output, strict, follows]) => {
  expect(new Constraints(output).entails({ lower: 'a', upper: 'b', strict })).toBe(follows);
});
