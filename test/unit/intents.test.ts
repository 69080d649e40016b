import { readdirSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { Intents } from '../../src/files/intents';
import { tree } from '../support/project';

/** A record of version 1, spelt out: every later release must finish it. It lies where release 0.1.0 left it. */
async function after(
  files,
  { cut = Infinity, created = 'C.v', allows = undefined, concerns = undefined, since = {} } = {},
) {
  const folder = tree(files);
  const [a, b, c] = ['A.v', 'B.v', created].map((name) => JSON.stringify(folder.path(name)));
  const record = `[{"path":${a},"before":"a\\n\\nz","after":"x\\n\\nz"},{"path":${b},"before":"b"},{"path":${c},"after":"Ã©"}]\n`;
  const shared = tree({ 'intent-00000000-0000-4000-8000-000000000000.v1': record.slice(0, cut) });
  for (const [name, text] of Object.entries(since)) {
    folder.write(name, text);
    utimesSync(folder.path(name), new Date(), new Date(Date.now() + 1000));
  }
  const { notices } = await new Intents({ folders: [tree().root, shared.root], allows, concerns }).finishAbandoned();
  return {
    files: Object.fromEntries(
      readdirSync(folder.root)
        .filter((name) => name !== '.git')
        .map((name) => [name, folder.read(name)]),
    ),
    left: notices[0]?.left?.map((path) => basename(path)) ?? notices[0]?.kind,
    records: readdirSync(shared.root).length,
  };
}

const [OLD, NEW] = ['a\n\nz', 'x\n\nz'];

const logged = (move) => ({ '.git/logs/HEAD': `0 1 A <a@b> 9999999999 +0000\t${move}\n` });

test('a commit of other files does not stop the rest', async () => {
  expect((await after({ 'A.v': NEW, 'B.v': 'b' }, { since: logged('commit: notes') })).left).toEqual([]);
});

test('a write that a dead server began is finished', async () => {
  expect(await after({ 'A.v': NEW, 'B.v': 'b' })).toEqual({ files: { 'A.v': NEW, 'C.v': 'é' }, left: [], records: 0 });
});

test('a file that was changed since in other lines gets its part too', async () => {
  expect(await after({ 'A.v': 'a\n\ntheirs' })).toMatchObject({
    files: { 'A.v': 'x\n\ntheirs', 'C.v': 'é' },
    left: [],
  });
});

test('a file that was changed in the same lines is left, and named', async () => {
  expect(await after({ 'A.v': NEW, 'B.v': 'theirs' })).toEqual({
    files: { 'A.v': NEW, 'B.v': 'theirs', 'C.v': 'é' },
    left: ['B.v'],
    records: 0,
  });
});

test('a write whose trace a later edit has hidden is reported, and not taken further', async () => {
  const files = { 'A.v': 'theirs\n\nz', 'B.v': 'b' };
  expect(await after(files)).toEqual({ files, left: ['A.v', 'B.v', 'C.v'], records: 0 });
});

test('a new file that has grown since shows that the write began', async () => {
  expect(await after({ 'A.v': OLD, 'B.v': 'b', 'C.v': 'é more' })).toEqual({
    files: { 'A.v': NEW, 'C.v': 'é more' },
    left: [],
    records: 0,
  });
});

test('the news of a file that was left waits for a server of that project', async () => {
  const result = await after({ 'A.v': NEW, 'B.v': 'theirs' }, { concerns: () => false });
  expect([result.files['C.v'], result.left, result.records]).toEqual(['é', undefined, 1]);
});

test('nothing is taken out of a file if its new home has gone', async () => {
  const files = { 'A.v': NEW, 'B.v': 'b' };
  expect(await after(files, { created: 'gone/C.v' })).toEqual({ files, left: ['A.v', 'B.v', 'C.v'], records: 0 });
});

test('a file that has gone gets its text back, if the move cannot be finished', async () => {
  expect((await after({ 'A.v': NEW }, { created: 'gone/C.v' })).files).toEqual({ 'A.v': NEW, 'B.v': 'b' });
  expect((await after({ 'A.v': OLD }, { since: logged('reset: moving to HEAD') })).files).toEqual({
    'A.v': OLD,
    'B.v': 'b',
  });
});

test.for([
  ['a file has been put back', { 'B.v': 'b' }],
  ['git has moved its HEAD', logged('reset: moving to HEAD')],
])('the rest is not written once %s', async ([, since]) => {
  const files = { 'A.v': NEW, 'B.v': 'b' };
  expect(await after(files, { since })).toEqual({ files, left: ['A.v', 'B.v', 'C.v'], records: 0 });
});

test.for([
  ['a use', 'Check x.', 'Check y.', 'Definition y := 1.'],
  ['the definition', '', 'Definition x := 1.', 'Definition x := 1.'],
])(
  'a folder that has gone stops the rest only if it was to hold what another file loses: %s',
  async ([, before, now, kept]) => {
    const folder = tree({ 'A.v': 'Definition x := 1.', 'B.v': 'Check 2.' });
    const changes = [
      { path: folder.path('B.v'), before: 'Check 1.', after: 'Check 2.' },
      { path: folder.path('gone/C.v'), before, after: now },
      { path: folder.path('A.v'), before: 'Definition x := 1.', after: 'Definition y := 1.' },
    ];
    const shared = tree({ 'intent-00000000-0000-4000-8000-000000000000.v1': `${JSON.stringify(changes)}\n` });
    await new Intents({ folders: [shared.root] }).finishAbandoned();
    expect(folder.read('A.v')).toBe(kept);
  },
);

test('one that never began, or whose record is cut short, is dropped with its litter', async () => {
  const litter = { '.A.v.quarry-lock': '', '.A.v.quarry-new': NEW };
  expect(await after({ 'A.v': OLD, 'B.v': 'b', ...litter })).toEqual({ files: { 'A.v': OLD, 'B.v': 'b' }, records: 0 });
  expect(await after({ 'A.v': NEW, 'B.v': 'b' }, { cut: 40 })).toEqual({
    files: { 'A.v': NEW, 'B.v': 'b' },
    records: 0,
  });
});

test('a server that may not write all its files leaves it for another', async () => {
  const allows = (path) => !path.endsWith('B.v');
  expect(await after({ 'A.v': NEW, 'B.v': 'b' }, { allows })).toEqual({
    files: { 'A.v': NEW, 'B.v': 'b' },
    left: 'editHalfMade',
    records: 1,
  });
});
