// A temporary tree of files, served by the real server on the prover under test.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, inject, onTestFinished } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { run } from '../../scripts/lib/provers.mjs';

export const prover = inject('prover');

const folders = [];
let shared;

afterAll(async () => {
  await (await shared)?.close();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Writes `files` (text or buffers, by relative path) into a new folder. */
export function tree(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-test-')));
  folders.push(root);
  const path = (name) => join(root, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const coqc = (name, ...flags) => run(prover, 'coqc', [...flags, name], root);
  return {
    root,
    path,
    write,
    read: (name) => readFileSync(path(name), 'utf8'),
    bytes: (name) => readFileSync(path(name)),
    coqc,
    expectCompiles: (name, ...flags) => expect(coqc(name, ...flags)).toMatchObject({ ok: true }),
  };
}

/** A tree with a server of its own, whose workspace root it is. The server stops with the test. */
export async function project(files, options = {}) {
  const folder = tree(files);
  const server = await startServer(folder.root, { prover, ...options });
  onTestFinished(() => server.close());
  return { ...folder, ...server };
}

/** One file on a server that the tests of a test file share. `call` fills in `file`. */
export async function document(content, name = 'Doc.v') {
  const folder = tree({ [name]: content });
  const server = await (shared ??= startServer(tree().root, { prover }));
  const file = folder.path(name);
  onTestFinished(() => server.call('restart_project', { project: folder.root, stop: true }));
  const call = (tool, args = {}) => server.call(tool, 'state_id' in args ? args : { file, ...args });
  const hashOf = async (proof, conclusion) => {
    const { admits } = await call('focus_proof', { name: proof });
    const admit = admits.find((each) => conclusion === undefined || each.conclusion === conclusion);
    expect(admit, `an admit ${conclusion} in ${JSON.stringify(admits)}`).toBeDefined();
    return admit.hash;
  };
  return {
    file,
    root: folder.root,
    call,
    hashOf,
    /** Fills the admits of `proof` that have that conclusion, or that read like its first. */
    fill: async (proof, conclusion, tactic, more = {}) =>
      call('insert_tactic', { name: proof, admit_hash: await hashOf(proof, conclusion), tactic, ...more }),
    text: () => folder.read(name),
    bytes: () => folder.bytes(name),
    write: (text) => folder.write(name, text),
    coqc: () => folder.coqc(name),
    expectCompiles: () => folder.expectCompiles(name),
  };
}

export const lines = (...all) => `${all.join('\n')}\n`;

/** Rocq refused a call, and its first diagnostic gives this cause. */
export function expectRejected(result, cause) {
  expect(result.status, result.text).toBe('rejected');
  expect(result.diagnostics[0].message).toMatch(cause);
}

export const conclusions = (goals) => goals.map(({ conclusion }) => conclusion);

/** Skips the test, visibly, unless the toolchain has the library. */
export function needs(library, skip) {
  skip(!tree({ 'T.v': `Require ${library}.` }).coqc('T.v').ok, `${library} is not installed for this toolchain`);
}
