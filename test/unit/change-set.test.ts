import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { ChangeSet } from '../../src/files/change-set';
import { Intents } from '../../src/files/intents';
import { Locks } from '../../src/files/locks';
import * as writing from '../../src/process/file-lock';
import { tree } from '../support/project';

vi.mock('../../src/process/file-lock', { spy: true });

function setUp() {
  const folder = tree({ 'A.v': 'a', 'B.v': 'b' });
  const records = tree();
  const commit = (changes, signal = new AbortController().signal, basis?) =>
    new ChangeSet(
      changes.map(([name, before, after]) => ({ path: folder.path(name), before, after })),
      basis,
    ).commit({ locks: new Locks(() => undefined), intents: new Intents({ folders: [records.root] }) }, signal);
  const state = () => readdirSync(folder.root).map((name) => `${name}=${folder.read(name)}`);
  return { ...folder, commit, state, records };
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

const { stage } = await vi.importActual('../../src/process/file-lock');
const failing = () => {
  throw new Error('no room');
};

test('no file is replaced until there was room for all', async () => {
  const { commit, state } = setUp();
  vi.mocked(writing.stage).mockImplementationOnce(stage).mockImplementationOnce(failing);
  await expect(commit(CHANGES)).rejects.toThrow('no room');
  expect(state()).toEqual(['A.v=a', 'B.v=b']);
});

test('a rename that fails takes the earlier ones back', async () => {
  const { commit, state, records } = setUp();
  vi.mocked(writing.stage).mockImplementationOnce(stage).mockResolvedValueOnce(failing);
  await expect(commit(CHANGES)).rejects.toThrow('no room');
  expect([state(), readdirSync(records.root)]).toEqual([['A.v=a', 'B.v=b'], []]);
});

test('a file that is written while an earlier one is replaced keeps its new text', async () => {
  const { commit, state, write } = setUp();
  vi.mocked(writing.stage).mockImplementationOnce(async (...args) => {
    const replace = await stage(...args);
    return () => (replace(), write('B.v', 'theirs'));
  });
  await expect(commit(CHANGES)).rejects.toMatchObject({ code: 'file_changed' });
  expect(state()).toEqual(['A.v=a', 'B.v=theirs']);
});

test('if they cannot be taken back either, the record stays and the edit is finished later', async () => {
  const { commit, path, state, records } = setUp();
  vi.mocked(writing.stage).mockImplementationOnce(stage).mockResolvedValueOnce(failing).mockImplementationOnce(failing);
  await expect(commit(CHANGES)).rejects.toMatchObject({
    reason: { kind: 'halfWritten', files: [path('A.v')] },
  });
  await new Intents({ folders: [records.root] }).finishAbandoned();
  expect(state()).toEqual(['A.v=x', 'C.v=c']);
});

test('a write that is refused leaves no record, though another has made a part of it', async () => {
  const { commit, write, records } = setUp();
  write('A.v', 'x');
  await expect(commit(CHANGES)).rejects.toThrow('overwritten');
  expect(readdirSync(records.root)).toEqual([]);
});

test('the files that a plan has read are locked while it is confirmed', async () => {
  const { commit, state, path } = setUp();
  const seen = [];
  const confirm = () => {
    seen.push(...state());
    throw new Error('overtaken');
  };
  await expect(commit([CHANGES[0]], undefined, { files: [path('B.v')], confirm })).rejects.toThrow('overtaken');
  expect(seen).toContain('.B.v.quarry-lock=');
  expect(state()).toEqual(['A.v=a', 'B.v=b']);
});

test('a file keeps its mode', async () => {
  const { commit, path } = setUp();
  chmodSync(path('A.v'), 0o664);
  await commit([CHANGES[0]]);
  expect(statSync(path('A.v')).mode & 0o777).toBe(0o664);
});

test('a folder for the record that others may write is refused, with the remedy', async () => {
  const { commit, state, records } = setUp();
  chmodSync(records.root, 0o777);
  await expect(commit(CHANGES)).rejects.toMatchObject({ reason: { kind: 'noRecordFolder' } });
  expect(state()).toEqual(['A.v=a', 'B.v=b']);
});

test("a set waits for another holder's lock, and can be cancelled meanwhile", async () => {
  const { commit, state, path } = setUp();
  const release = await writing.lockFiles([path('B.v')]);
  await expect(commit(CHANGES, AbortSignal.timeout(50))).rejects.toMatchObject({ name: 'AbortError' });
  const waiting = commit(CHANGES);
  release();
  await waiting;
  expect(state()).toEqual(['A.v=x', 'C.v=c']);
});

test('every lock is released although what was staged cannot be removed', async () => {
  const { path } = setUp();
  const paths = [path('A.v'), path('B.v')];
  const release = await writing.lockFiles(paths);
  mkdirSync(path('.A.v.quarry-new'));
  release();
  expect(paths.map(writing.lockOf).filter(existsSync)).toEqual([]);
  (await writing.lockFiles(paths, AbortSignal.timeout(5000)))();
});

test('the folders that a failed set has made go again', async () => {
  const { commit, root } = setUp();
  const changes = [
    ['s/t/N.v', undefined, 'n'],
    ['A.v', 'other', 'x'],
  ];
  await expect(commit(changes)).rejects.toMatchObject({ code: 'file_changed' });
  expect(readdirSync(root)).toEqual(['A.v', 'B.v']);
});
