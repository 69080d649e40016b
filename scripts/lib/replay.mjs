// Replays a recorded script of tool calls through a running server. examples/README.md gives the format.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { REPOSITORY } from './client.mjs';
import { run } from './provers.mjs';

const BUILD_OUTPUT = /^_build$|^\.|\.(vo[ks]?|glob)$/;
const FIRST_DUNE_WITHOUT_COQ_THEORY = '3.24';

/** `path` is relative to the repository. */
export function readScript(path) {
  return JSON.parse(readFileSync(join(REPOSITORY, path), 'utf8'));
}

export function copySources(from, to) {
  cpSync(from, to, { recursive: true, filter: (path) => path === from || !BUILD_OUTPUT.test(basename(path)) });
}

/** Rewrites a copy of a dune project for a dune that knows only `rocq.theory`. */
export function adaptToDune(toolchain, folder) {
  const version = run(toolchain, 'dune', ['--version'], folder).stdout.trim();
  if (version.localeCompare(FIRST_DUNE_WITHOUT_COQ_THEORY, 'en', { numeric: true }) < 0) return;
  const stanzas = join(folder, 'dune');
  writeFileSync(join(folder, 'dune-project'), '(lang dune 3.21)\n(using rocq 0.11)\n');
  writeFileSync(stanzas, readFileSync(stanzas, 'utf8').replace('coq.theory', 'rocq.theory'));
}

/** The admit whose conclusion holds that text, or which has that index. */
function hashOf(admits, wanted) {
  const found = admits.filter(({ index, conclusion }) =>
    typeof wanted === 'number' ? index === wanted : conclusion.includes(wanted),
  );
  const hashes = new Set(found.map(({ hash }) => hash));
  if (hashes.size !== 1) {
    const conclusions = admits.map(({ conclusion }) => `\n  ${conclusion}`).join('');
    throw new Error(`${JSON.stringify(wanted)} names ${hashes.size} hashes among the admits:${conclusions}`);
  }
  const [hash] = hashes;
  const shared = admits.some((admit) => admit.hash === hash && !found.includes(admit));
  return shared ? `${hash}#${wanted}` : hash;
}

/** Hashes and state numbers come from the previous reply, as an agent's do. */
function resolve(args, previous) {
  return JSON.parse(JSON.stringify(args), (_key, value) => {
    if (value?.$admit !== undefined) return hashOf(previous.admits ?? [], value.$admit);
    return value?.$previous === undefined ? value : previous[value.$previous];
  });
}

/** An object may have more fields than expected, and a list may not have more entries. */
function matches(actual, expected) {
  if (expected?.$contains !== undefined) return JSON.stringify(actual ?? '').includes(expected.$contains);
  if (typeof expected !== 'object') return isDeepStrictEqual(actual, expected);
  if (Array.isArray(expected) && actual?.length !== expected.length) return false;
  return Object.entries(expected).every(([key, value]) => matches(actual?.[key], value));
}

/** Makes each call once, and throws at the first reply that is not as expected. `show` sees every exchange first. */
export async function replay(server, { file, calls }, show = () => {}) {
  const exchanges = [];
  for (const { note, tool, arguments: recorded = {}, expect } of calls) {
    const takesFile = server.tools.find(({ name }) => name === tool)?.inputSchema.properties.file;
    const args = resolve(takesFile && file ? { file, ...recorded } : recorded, exchanges.at(-1)?.reply ?? {});
    const reply = await server.call(tool, args);
    const exchange = { note, tool, args, reply };
    exchanges.push(exchange);
    show(exchange);
    const expected = { status: 'ok', ...expect };
    if (!matches(reply, expected)) {
      const call = `Call ${exchanges.length}, ${tool} ${JSON.stringify(args)},`;
      throw new Error(`${call} should give ${JSON.stringify(expected)}, but the reply is:\n${reply.text}`);
    }
  }
  return exchanges;
}

/**
 * Compiles `file` in `folder`, then asks what each of `theorems` rests on. Throws unless `coqc` accepts the file
 * and none rests on an axiom or an admitted proof. `module` is the file's logical name under `flags`.
 */
export function confirm(toolchain, folder, { file, module = basename(file, '.v'), theorems }, flags = []) {
  const coqc = (name) => {
    const { ok, stdout, stderr } = run(toolchain, 'coqc', [...flags, name], folder);
    if (!ok) throw new Error(`coqc refuses ${name}:\n${stderr}`);
    return stdout;
  };
  coqc(file);
  const questions = theorems.map((name) => `Print Assumptions ${module}.${name}.\n`);
  writeFileSync(join(folder, 'Confirmation.v'), `Require ${module}.\n${questions.join('')}`);
  const answer = coqc('Confirmation.v');
  if (answer !== 'Closed under the global context\n'.repeat(theorems.length))
    throw new Error(`${file} rests on something unproved:\n${answer}`);
}
