// A small repository of two roots, and the outside tools that the server's builds are compared with.
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { expect } from 'vitest';
import { run } from '../../scripts/lib/provers.mjs';
import { lines, prover, tree } from './project';

export const constant = (value) => lines(`Definition c := ${value}.`);
export const claim = (value, imports = 'From Lib Require Import B.') =>
  lines(imports, `Lemma a : b = ${value}.`, 'Proof. reflexivity. Qed.');

/** A needs B needs C, and A's proof holds only while `c` is 1. */
export const LIBRARY = {
  'lib/_CoqProject': lines('-Q . Lib', 'B.v', 'C.v'),
  'lib/C.v': constant(1),
  'lib/B.v': lines('From Lib Require Export C.', 'Definition b := c.'),
};
export const CHAIN = {
  ...LIBRARY,
  'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', 'A.v'),
  'app/A.v': claim(1),
};

export const lacks = (program) => !prover.path.split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Runs a program that must succeed, and returns what it printed. */
export function outside(program, args, folder) {
  const { ok, stdout, stderr } = run(prover, program, args, folder);
  expect(ok, `${program} ${args.join(' ')}: ${stderr}`).toBe(true);
  return stdout;
}

export function make(folder) {
  outside('coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], folder);
  return outside('make', [], folder);
}

const GIT_SETTINGS = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];

export const git = (folder, ...words) =>
  outside('git', [...GIT_SETTINGS.flatMap((setting) => ['-c', setting]), ...words], folder);

export function commit(folder) {
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Save');
}

export const within = ({ root }, files) => files.map((file) => relative(root, file));

/** The files that a result's notices say were rebuilt. */
export const rebuilt = (folder, { notices = [] }) =>
  within(
    folder,
    notices.flatMap((notice) => /^Rebuilt (.*)\.$/.exec(notice)?.[1].split(', ') ?? []),
  ).sort();

/** Checks a file, and shows the whole reply if the status is another. */
export async function expectCheck(server, file, status) {
  const result = await server.call('check_file', { file });
  expect(result.status, result.text).toBe(status);
  return result;
}

/** The file was checked against fresh libraries, under which its proof is false. */
export async function expectRefuted(server, file) {
  const result = await expectCheck(server, file, 'rejected');
  expect(result.blocked_by, result.text).toBeUndefined();
  expect(result.diagnostics[0].message).toMatch(/Unable to unify/);
  return result;
}

/** A library and an application on it, each listing its files, from texts by path. */
export function twoRoots(files) {
  const under = (root) =>
    Object.keys(files).flatMap((name) => (name.startsWith(root) ? [name.slice(root.length)] : []));
  return {
    'lib/_CoqProject': lines('-Q . Lib', ...under('lib/')),
    'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', ...under('app/')),
    ...files,
  };
}

/** make builds both roots from their sources alone. */
export function expectBuilds(folder) {
  const copy = tree(sourcesOf(folder));
  for (const root of ['lib', 'app']) if (/\.v$/m.test(copy.read(`${root}/_CoqProject`))) make(copy.path(root));
}

export function sourcesOf({ root, bytes }) {
  const names = readdirSync(root, { recursive: true }).filter((name) => /(?:\.v|_CoqProject)$/.test(name));
  return Object.fromEntries(names.map((name) => [name, bytes(name)]));
}

/** The call is refused for that reason, and no byte changes. */
export async function expectRefused(server, tool, args, reason) {
  const before = sourcesOf(server);
  const result = await server.call(tool, args);
  expect(result.status, result.text).not.toBe('ok');
  expect(result.text).toMatch(reason);
  expect(sourcesOf(server)).toEqual(before);
}

export async function expectOk(server, tool, args) {
  const result = await server.call(tool, args);
  expect(result.status, result.text).toBe('ok');
  return result;
}
