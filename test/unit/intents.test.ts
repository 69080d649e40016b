import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Intents } from '../../src/process/intents';
import { tree } from '../support/project';

/** A record of version 1, spelt out: every later release must finish it. */
async function after(files, cut = Infinity) {
  const folder = tree(files);
  const [a, b, c] = ['A.v', 'B.v', 'C.v'].map((name) => JSON.stringify(folder.path(name)));
  const record = `[{"path":${a},"before":"a","after":"x"},{"path":${b},"before":"b"},{"path":${c},"after":"Ã©"}]\n`;
  const shared = tree({ 'intent-00000000-0000-4000-8000-000000000000.v1': record.slice(0, cut) });
  await new Intents(shared.root).finishAbandoned();
  expect(readdirSync(shared.root)).toEqual([]);
  return Object.fromEntries(readdirSync(folder.root).map((name) => [name, folder.read(name)]));
}

test('a write that a dead server began is finished, but for a file that someone has changed since', async () => {
  expect(await after({ 'A.v': 'x', 'B.v': 'b' })).toEqual({ 'A.v': 'x', 'C.v': 'é' });
  expect(await after({ 'A.v': 'x', 'B.v': 'theirs' })).toEqual({ 'A.v': 'x', 'B.v': 'theirs', 'C.v': 'é' });
});

test('one that never began, or whose record is cut short, is dropped', async () => {
  expect(await after({ 'A.v': 'a', 'B.v': 'b' })).toEqual({ 'A.v': 'a', 'B.v': 'b' });
  expect(await after({ 'A.v': 'x', 'B.v': 'b' }, 40)).toEqual({ 'A.v': 'x', 'B.v': 'b' });
});
