// Runs make with stand-ins first on PATH: a compiler that compiles nothing, and a make that starts no dry sub-make.
// Each records how it was called.

import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';
import type { Completed } from '../../process/child.js';
import type { Invocation } from './commands.js';

const SCRIPT = `#!/bin/sh
here=\${0%/*} program=\${0##*/}
record() {
  printf '%s\\0' "$(pwd -P)" "$program" "$@" > "$here/../calls/$$" && env -0 > "$here/../calls/$$.env"
}
case $program in
  make) case \${MAKEFLAGS%% *} in *n*) record "$@"; exit 0;; esac;;
  *) case "$program $1" in
     # Every sub-make of coq_makefile's asks, and Rocq is slow to start.
     *" --print-version") known=$here/../$program.version
       [ -s "$known" ] || "$here/../real/$program" "$1" > "$known"; exec cat "$known";;
     coq*|"rocq c"|"rocq compile"|"rocq repl"|"rocq top")
       for word; do if [ -f "\${word%.v}.v" ]; then record "$@"; exit 1; fi; done;;
     esac;;
esac
exec "$here/../real/$program" "$@"
`;

export type Run = (invocation: Invocation) => Promise<Completed>;

export class StandIns {
  /** For the first make; the others inherit it. */
  readonly env: Invocation['env'];

  constructor(
    private readonly scratch: string,
    env: Invocation['env'],
    private readonly spawn: Run,
  ) {
    for (const folder of ['bin', 'real', 'calls']) mkdirSync(join(scratch, folder));
    // Makefiles look for `rocq` to tell the version, so only a program that is there gets a stand-in.
    for (const program of ['make', 'coqc', 'coqtop', 'rocq']) {
      const real = which.sync(program, { path: env.PATH, nothrow: true });
      if (!real) continue;
      writeFileSync(join(scratch, 'bin', program), SCRIPT, { mode: 0o755 });
      // A launcher, because Rocq finds its library from the path under which it runs.
      writeFileSync(join(scratch, 'real', program), `#!/bin/sh\nexec '${real.replaceAll("'", "'\\''")}' "$@"\n`, {
        mode: 0o755,
      });
    }
    const bin = join(scratch, 'bin');
    this.env = { ...env, PATH: `${bin}${delimiter}${env.PATH}`, MAKE: join(bin, 'make'), LANGUAGE: 'C' };
  }

  /** One at a time. `calls` are those that the stand-ins took, in order. */
  async run(invocation: Invocation): Promise<Completed & { calls: Invocation[] }> {
    const [program, ...words] = invocation.argv;
    const argv = program === 'make' ? [join(this.scratch, 'real', 'make'), ...words] : invocation.argv;
    const completed = await this.spawn({ ...invocation, argv });
    const records = join(this.scratch, 'calls');
    const take = (name: string): string[] => {
      const fields = readFileSync(join(records, name), 'utf8').split('\0').slice(0, -1);
      rmSync(join(records, name));
      return fields;
    };
    const pids = readdirSync(records).map(Number).filter(Boolean);
    const calls = pids
      .sort((a, b) => a - b)
      .map((pid) => {
        const [folder = '', ...called] = take(`${pid}`);
        const env = Object.fromEntries(
          take(`${pid}.env`).map((entry) => entry.split(/=([^]*)/, 2)),
        ) as Invocation['env'];
        // The flags of the dry run are not the project's.
        return {
          folder,
          argv: called,
          env: { ...env, MAKEFLAGS: env.MAKEFLAGS?.replace(/^\w*/, (flags) => flags.replace(/[npw]/g, '')) },
        };
      });
    return { ...completed, calls };
  }

  /** The same run with the real programs. */
  without(invocation: Invocation): Invocation {
    const folders = invocation.env.PATH?.split(delimiter).filter((folder) => folder !== join(this.scratch, 'bin'));
    return {
      ...invocation,
      env: { ...invocation.env, PATH: folders?.join(delimiter), MAKE: undefined, GPATH: undefined },
    };
  }
}
