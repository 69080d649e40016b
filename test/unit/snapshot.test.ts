import { rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Memo } from '../../src/files/memo';
import { memoized, Snapshot } from '../../src/files/snapshot';
import { tree } from '../support/project';

test('a snapshot keeps its answers while the disk changes, and then no longer holds', () => {
  const { path, write } = tree({ 'A.v': 'a' });
  const snapshot = Snapshot.of(new Memo());
  const read = () => [snapshot.text(path('A.v')), snapshot.text(path('B.v'))];
  expect(read()).toEqual(['a', undefined]);
  write('A.v', 'a');
  write('C.v', 'c');
  expect(snapshot.holds()).toBe(true);
  write('B.v', 'b');
  expect(read()).toEqual(['a', undefined]);
  expect(snapshot.holds()).toBe(false);
});

test("it holds after the call's own write, until that is overwritten", () => {
  const { path, write } = tree({ 'A.v': 'a' });
  const snapshot = Snapshot.of(new Memo());
  snapshot.content(path('A.v'));
  write('A.v', 'b');
  snapshot.wrote(path('A.v'), 'b');
  expect([snapshot.holds(), snapshot.text(path('A.v'))]).toEqual([true, 'b']);
  write('A.v', 'a');
  expect(snapshot.holds()).toBe(false);
});

test('a derived value lasts exactly as long as what it read, at any depth', () => {
  const { path, write } = tree({ 'A.v': 'a', 'B.v': 'b' });
  const memo = new Memo();
  const inner = memoized((snapshot, file) => snapshot.text(file));
  const derive = vi.fn((snapshot, file) => `(${inner(snapshot, file)})`);
  const outer = memoized(derive);
  const ask = () => outer(Snapshot.of(memo), path('A.v'));
  // The inner value is recalled and not derived, and its reads must still count.
  inner(Snapshot.of(memo), path('A.v'));
  expect(ask()).toBe('(a)');
  write('B.v', 'x');
  expect([ask(), derive.mock.calls.length]).toEqual(['(a)', 1]);
  write('A.v', 'z');
  expect(ask()).toBe('(z)');
  rmSync(path('A.v'));
  expect(ask()).toBe('(undefined)');
});

test('an overlay changes, adds and removes files for its own view alone', () => {
  const { root, path } = tree({ 'A.v': 'a', 'B.v': 'b' });
  const all = memoized((snapshot, folder) =>
    snapshot.listing(folder).names.map((name) => `${name}=${snapshot.text(path(name))}`),
  );
  const snapshot = Snapshot.of(new Memo());
  const overlay = snapshot.with(
    new Map([
      [path('A.v'), 'x'],
      [path('B.v'), undefined],
      [path('C.v'), 'c'],
    ]),
  );
  for (let round = 0; round < 2; round++) {
    expect(all(snapshot, root)).toEqual(['A.v=a', 'B.v=b']);
    expect(all(overlay, root)).toEqual(['A.v=x', 'C.v=c']);
  }
});
