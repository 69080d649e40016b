import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { ChangeSet } from '../../src/files/change-set';
import { Locks } from '../../src/files/locks';
import * as writing from '../../src/process/file-lock';
import { Intents } from '../../src/process/intents';
import { tree } from '../support/project';

vi.mock('../../src/process/file-lock', { spy: true });

function setUp() {
  const folder = tree({ 'A.v': 'a', 'B.v': 'b' });
  const commit = (changes, signal = new AbortController().signal) =>
    new ChangeSet(changes.map(([name, before, after]) => ({ path: folder.path(name), before, after }))).commit(
      { locks: new Locks(() => undefined), intents: new Intents(tree().root) },
      signal,
    );
  const state = () => readdirSync(folder.root).map((name) => `${name}=${folder.read(name)}`);
  return { ...folder, commit, state };
}

const CHANGES = [
  ['A.v', 'a', 'x'],
  ['B.v', 'b', undefined],
  ['C.v', undefined, 'c'],
];

test('a set changes, removes and creates files together', async () => {
  const { commit, state } = setUp();
  await commit(CHANGES);
  expect(state()).toEqual(['A.v=x', 'C.v=c']);
});

test.for(['A.v', 'B.v', 'C.v'])('nothing is written if %s is not as it was read', async (name) => {
  const { commit, state, write } = setUp();
  write(name, 'theirs');
  const before = state();
  await expect(commit(CHANGES)).rejects.toMatchObject({ code: 'file_changed' });
  expect(state()).toEqual(before);
});

test('a write that fails takes the earlier ones back', async () => {
  const { commit, state } = setUp();
  const { replaceFile } = await vi.importActual('../../src/process/file-lock');
  vi.mocked(writing.replaceFile)
    .mockImplementationOnce(replaceFile)
    .mockImplementationOnce(() => {
      throw new Error('no room');
    });
  await expect(commit(CHANGES)).rejects.toThrow('no room');
  expect(state()).toEqual(['A.v=a', 'B.v=b']);
});

test("a set waits for another holder's lock, and can be cancelled meanwhile", async () => {
  const { commit, state, path } = setUp();
  const release = await writing.lockFile(path('B.v'));
  await expect(commit(CHANGES, AbortSignal.timeout(50))).rejects.toMatchObject({ name: 'AbortError' });
  const waiting = commit(CHANGES);
  release();
  await waiting;
  expect(state()).toEqual(['A.v=x', 'C.v=c']);
});
