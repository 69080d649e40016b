// Finds every toolchain and prover on this machine: the one on PATH, and each under ~/.cache/rocq-toolchains.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { machineOf } from './isolation.mjs';

export const PROGRAMS = { 'rocq-lsp': ['coq-lsp'], coqidetop: ['coqidetop.opt', 'coqidetop'] };

export function toolchains() {
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'rocq-toolchains');
  const extra = existsSync(cache) ? readdirSync(cache).map((name) => join(cache, name, 'bin')) : [];
  const hasCompiler = (bin) => existsSync(join(bin, 'coqc'));
  const onPath = process.env.PATH.split(delimiter).filter(hasCompiler).slice(0, 1);
  return [...new Set([...onPath, ...extra.filter(hasCompiler)])].map((bin) => {
    const ask = (flag) => execFileSync(join(bin, 'coqc'), [flag], { encoding: 'utf8' }).trim();
    return {
      bin,
      version: ask('--print-version').split(' ')[0],
      library: ask('-where'),
      path: bin + delimiter + process.env.PATH,
    };
  });
}

/** Each toolchain with each backend, named like `8.20.1-rocq-lsp`. `installed` says whether it has that prover. */
export function combinations() {
  return toolchains().flatMap((toolchain) =>
    Object.entries(PROGRAMS).map(([backend, programs]) => ({
      ...toolchain,
      backend,
      name: `${toolchain.version}-${backend}`,
      installed: programs.some((program) => existsSync(join(toolchain.bin, program))),
    })),
  );
}

/** The installed provers whose name contains `filter`. */
export function provers(filter = '') {
  return combinations().filter(({ installed, name }) => installed && name.includes(filter));
}

/** Runs one of a toolchain's programs, such as `coqc`, or `make` with that toolchain first on PATH. */
export function run(toolchain, program, args, cwd) {
  const env = { ...process.env, ...machineOf(cwd ?? ''), PATH: toolchain.path };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (error) throw error;
  return { ok: status === 0, stdout, stderr };
}
