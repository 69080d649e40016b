// Servers that share a machine, and a compiler that tells what it was really asked to do.
import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { within } from './builds';
import { lines, prover, tree } from './project';

export function machine() {
  const tools = tree({ log: '', quick: '' });
  tools.write(
    'bin/coqc',
    lines(
      '#!/bin/sh',
      'for last; do :; done',
      `case $last in *.v) ;; *) exec '${prover.bin}/coqc' "$@";; esac`,
      // Only exact builds are counted and held. They run where the project's build would.
      `case $PWD in */mirror/*) echo "\${last##*/} $*" >> '${tools.path('quick')}'; exec '${prover.bin}/coqc' "$@";; esac`,
      `echo $$ > '${tools.path('pid')}'`,
      `echo "+\${last##*/}" >> '${tools.path('log')}'`,
      `while [ -e '${tools.path('held')}' ]; do sleep 0.05; done`,
      `'${prover.bin}/coqc' "$@"; code=$?`,
      `echo "-\${last##*/}" >> '${tools.path('log')}'`,
      'exit $code',
    ),
  );
  chmodSync(tools.path('bin/coqc'), 0o755);
  for (const name of readdirSync(prover.bin).filter((each) => /^(?:coq|rocq)/.test(each) && each !== 'coqc'))
    symlinkSync(join(prover.bin, name), tools.path(`bin/${name}`));
  const env = { ...machineOf(tools.root), PATH: tools.path('bin') + delimiter + prover.path };
  const events = () => tools.read('log').split('\n').slice(0, -1);
  const started = () => events().flatMap((event) => (event[0] === '+' ? [event.slice(1)] : []));

  const serve = async (folder, { env: more = {}, ...options } = {}) => {
    const server = await startServer(folder.root, { prover, env: { ...env, ...more }, ...options });
    onTestFinished(server.close);
    return { ...folder, ...server };
  };
  return {
    env,
    store: env.ROCQ_QUARRY_STORE,
    serve,
    /** `check_project` on a new server, which then stops. */
    async check(folder, status = 'ok', options = {}) {
      const server = await serve(folder, options);
      const result = await server.call('check_project');
      await server.close();
      expect(result.status, result.text).toBe(status);
      const [built, restored] = [result.built, result.restored].map((files) => files && within(folder, files).sort());
      return { ...result, built, restored };
    },
    started,
    compiled: () => started().sort(),
    interfaces: () => (tools.read('quick').match(/^\S+(?=.* -vos )/gm) ?? []).sort(),
    /** How often a file has been compiled in full for a build outside the tree. */
    inScratch: (name) =>
      tools
        .read('quick')
        .split('\n')
        .filter((line) => line.startsWith(`${name} `) && !line.includes(' -vos ')).length,
    lastPid: () => Number(tools.read('pid')),
    mostAtOnce() {
      let running = 0;
      return Math.max(...events().map((event) => (running += event[0] === '+' ? 1 : -1)));
    },
    /** Compilers wait until the function returned is called. */
    hold() {
      tools.write('held', '');
      return () => rmSync(tools.path('held'));
    },
    claims: () => (existsSync(env.ROCQ_QUARRY_SHARED) ? readdirSync(env.ROCQ_QUARRY_SHARED) : []),
  };
}

export const filesBelow = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
