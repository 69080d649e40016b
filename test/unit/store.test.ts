import { chmodSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import cacache from 'cacache';
import { expect, onTestFinished, test } from 'vitest';
import { storeKeyOf } from '../../src/store/key';
import { encodeEntry } from '../../src/store/entries';
import { Store } from '../../src/store/store';

function open(capBytes = 1 << 20) {
  const folder = mkdtempSync(join(tmpdir(), 'quarry-store-'));
  const store = new Store({ folder, capBytes }, () => undefined);
  onTestFinished(() => store.close().then(() => rmSync(folder, { recursive: true })));
  return store;
}

const compiled = (size, fill = 0) => ({ ms: 1, warnings: [], files: { vo: Buffer.alloc(size, fill) } });

test('a store of version 1 opens whole', async () => {
  const store = open();
  cpSync(new URL('../cases/store/v1', import.meta.url), store.folder, { recursive: true });
  chmodSync(store.folder, 0o700);
  const key = storeKeyOf({
    source: 'source',
    files: [['data.txt', 'data']],
    module: ['P', 'A'],
    options: [['-impredicative-set']],
    loadPath: [['-Q', 'P']],
    toolchain: ['8.20.1', 'prelude'],
    imports: ['import'],
    compiled: ['library'],
  });
  const at = { line: 2, column: 3 };
  expect(await store.get('compiled', key)).toEqual({
    ms: 1500,
    warnings: [{ ...at, severity: 'warning', message: 'Notation one is deprecated.' }],
    files: { glob: Buffer.from('DIGEST\n'), vos: Buffer.alloc(0), vo: Buffer.from([0, 10, 255]) },
  });
  expect(await store.get('failure', key)).toMatchObject({ at: 1000, errors: [{ ...at, message: 'No such goal.' }] });
  expect(await store.get('record', 'project 1:2:3:4 /p/A.vo')).toMatchObject({ signature: 'signature' });
  expect(await store.get('interface', key)).toEqual({ admits: true, files: { vos: Buffer.from([1, 10, 254]) } });
  expect(await store.get('time', '8.20.1 P.A')).toMatchObject({ ms: 1500 });
  expect(await store.describe()).toMatchObject({ hits: 3, misses: 1, savedMs: 4500 });
});

test.for([
  ['whole', (text) => text, true],
  ['of another version', (text) => text.replace('"version":1', '"version":2'), false],
  ['under another name', (text) => text.replace('compiled a', 'compiled b'), false],
  ['of another shape', (text) => text.replace('"ms"', '"s"'), false],
  ['short of its files', (text) => text.slice(0, -1), false],
])('an entry that is %s', async ([, change, served]) => {
  const store = open();
  await store.put('record', '', { signature: '' });
  await cacache.put(store.folder, 'compiled a', change(encodeEntry('compiled a', compiled(4)).toString()));
  expect(await store.get('compiled', 'a')).toEqual(served ? compiled(4) : undefined);
});

test('over its cap, the least recently used go first', async () => {
  const store = open(400_000);
  for (const key of 'abc') await store.put('compiled', key, compiled(100_000)).then(() => sleep(20));
  await store.get('compiled', 'a');
  await store.put('compiled', 'd', compiled(100_000));
  await store.put('compiled', 'huge', compiled(500_000));
  await store.close();
  expect(Object.keys(await cacache.ls(store.folder)).sort()).toEqual(['compiled a', 'compiled c', 'compiled d']);
  expect((await store.describe()).bytes).toBeLessThan(400_000);
});

test('content that was replaced under its key counts against the cap, and goes first', async () => {
  const store = open(400_000);
  await store.put('compiled', 'kept', compiled(50_000));
  for (let version = 0; version < 5; version++) await store.put('compiled', 'a', compiled(100_000 + version));
  await store.close();
  expect(Object.keys(await cacache.ls(store.folder)).sort()).toEqual(['compiled a', 'compiled kept']);
  expect((await cacache.verify(store.folder)).reclaimedCount).toBe(0);
});
