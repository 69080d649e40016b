// `rocq-quarry store`: how full the store is and how well it serves, and keys for a remote one.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { parse } from 'node:path';
import { Fault } from '../messages/fault.js';
import { generateKeys } from '../store/signatures.js';
import { counted } from '../tools/wording/phrases.js';
import { type CommandOptions, print, type Subcommand } from './terminal.js';

const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1024 / 1024).toLocaleString('en')} MB`;

export const store: Subcommand = async (toolbox, _args, options) => {
  if (options.generateKey) return generateKey(options.generateKey, options);
  const { store } = (await toolbox.core()).services;
  if (!store) throw new Fault('invalid_argument', 'With --no-store there is no store.');
  if (options.clear) await store.clear();
  const { folder, bytes, capBytes, hits, misses, savedMs } = await store.describe();
  const rate = hits + misses > 0 ? hits / (hits + misses) : undefined;
  const summary = [
    `${folder}: ${megabytes(bytes)} of ${megabytes(capBytes)}.`,
    `${counted(hits, 'file')} restored and ${misses} compiled${rate === undefined ? '' : `: a hit rate of ${Math.round(rate * 100)}%`}.`,
    `${Math.round(savedMs / 1000)} s of compiling saved.`,
  ].join('\n');
  const figures = { folder, bytes, cap_bytes: capBytes, hits, misses, hit_rate: rate, saved_ms: savedMs };
  return print({ status: 'ok', summary, ...figures }, options, () => [summary]);
};

/** The key is named after its file, which must not exist yet. */
async function generateKey(path: string, options: CommandOptions): Promise<number> {
  if (existsSync(path))
    throw new Fault('invalid_argument', `${path} exists, and is kept. Name a new file for the key.`);
  const keys = generateKeys(parse(path).name.replace(/[\s:,]/g, '-'));
  await writeFile(path, `${keys.secret}\n`, { flag: 'wx', mode: 0o600 });
  return print({ status: 'ok', summary: keys.public }, options, () => [keys.public]);
}
