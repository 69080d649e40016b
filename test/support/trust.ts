// An application above two library files, served while their exact build is held up.
import { expect } from 'vitest';
import { within } from './builds';
import { lines, tree } from './project';
import { machine } from './sharing';
import { eventually, statusOf } from './supervision';

export const base = (proof = 'Proof. reflexivity. Qed.', value = 1) =>
  lines(`Definition c := ${value}.`, `Lemma fact : c = ${value}.`, proof);
export const SOURCES = {
  'lib/C.v': base(),
  'lib/B.v': lines('From Lib Require Export C.', 'Definition b := c.'),
  'app/A.v': lines('From Lib Require Import B.', 'Lemma a : b = c.', 'Proof.', 'Admitted.'),
};
export const FILES = { ...SOURCES, 'lib/_CoqProject': '-Q . Lib\n', 'app/_CoqProject': '-Q ../lib Lib\n-Q . App\n' };
export const BOTH = ['lib/C.v', 'lib/B.v'];

export async function open(files = FILES, options = {}, here = machine()) {
  const server = await here.serve(tree(files), { flags: ['--build-wait', '0.2'], ...options });
  const heard = [];
  const call = async (tool, args = {}) => {
    const result = await server.call(tool, { file: 'app/A.v', ...args });
    heard.push(...(result.notices ?? []));
    return result;
  };
  const step = (tactic = 'cbv', more = {}) => call('try_step', { name: 'a', tactic, ...more });
  return {
    ...server,
    here,
    call,
    callWith: server.call,
    step,
    unchecked: (result) => result.unchecked && within(server, result.unchecked),
    pids: async () => (await statusOf(server, 'app')).pids,
    hear: (pattern) => eventually(async () => (await step(), expect(heard.join('\n')).toMatch(pattern))),
    untilExact: () => eventually(async () => expect((await step()).unchecked).toBeUndefined()),
  };
}

/** Built exactly, with a warm prover, and with exact builds held from now on. */
export async function warm(files = FILES) {
  const repo = await open(files);
  expect((await repo.call('check_file')).status).toBe('ok');
  return { ...repo, before: await repo.pids(), release: repo.here.hold() };
}
