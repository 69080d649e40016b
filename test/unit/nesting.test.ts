import { expect, test } from 'vitest';
import { Document } from '../../src/syntax/document';

test('an unfinished nested proof is listed once', () => {
  const { proofs } = new Document(`Set Nested Proofs Allowed. ${'Goal True. '.repeat(3)}`);
  expect(proofs.map(({ statement }) => statement.start)).toEqual([27, 38, 49]);
});

test('sections nested beyond reason take bounded memory', () => {
  const { items } = new Document('Section A. '.repeat(5000));
  expect(items).toHaveLength(5000);
  expect(items.at(-1).blocks).toHaveLength(1000);
});
