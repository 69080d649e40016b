// Runs make with shims first on PATH: a compiler that compiles nothing, and a make that starts no dry sub-make.
// Each records how it was called, and so does make's shell.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import which from 'which';
import type { Completed } from '../../process/child.js';
import type { Invocation } from './commands.js';
import type { ShellCommand } from './hidden-inputs.js';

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

/** make's shell sources this, with the command last. In a dry run only `$(shell ...)` writes to a pipe. */
const RECORDER = `
for quarry_line; do :; done
printf '%s\\0' "$(pwd -P)" "$0" "$@" > "$QUARRY_SHIMS/shell/$$"
set --
if [ -n "$QUARRY_DRY" ] && [ -p /dev/stdout ]; then
  (eval "$quarry_line") > "$QUARRY_SHIMS/shell/$$.out"; quarry_code=$?
  cat "$QUARRY_SHIMS/shell/$$.out"; exit $quarry_code
fi
eval "$quarry_line"
`;
const RECORDED = ['make', 'coqc', 'coqtop', 'rocq'];
const RECORDING = '.SHELLFLAGS=$(QUARRY_SHELLFLAGS)';

export type Run = (invocation: Invocation) => Promise<Completed>;

export class Shims {
  /** For the first make; the others inherit it. */
  readonly env: Invocation['env'];
  /** All that make has had its shell run. */
  readonly commands: ShellCommand[] = [];

  constructor(
    private readonly scratch: string,
    env: Invocation['env'],
    private readonly spawn: Run,
  ) {
    for (const folder of ['calls', 'shell']) mkdirSync(join(scratch, folder));
    writeFileSync(join(scratch, 'recorder'), RECORDER);
    this.env = {
      ...env,
      PATH: installShims(scratch, env, RECORDED, SCRIPT),
      MAKE: join(scratch, 'bin', 'make'),
      LANGUAGE: 'C',
      QUARRY_SHIMS: scratch,
      QUARRY_SHELLFLAGS: `-c '. "$$QUARRY_SHIMS/recorder"' $(SHELL)`,
    };
  }

  /** One at a time. `calls` are those that the shims took, in order. */
  async run(invocation: Invocation): Promise<Completed & { calls: Invocation[] }> {
    const [program, ...words] = invocation.argv;
    const argv = program === 'make' ? [join(this.scratch, 'real', 'make'), RECORDING, ...words] : invocation.argv;
    const env = { ...invocation.env, QUARRY_DRY: invocation.env.GPATH && 'yes' };
    const completed = await this.spawn({ ...invocation, argv, env });
    for (const { folder, argv: shell, more: answer } of this.#take('shell', 'out')) {
      // What is asked or said about the shims is about the toolchain, and would never be answered alike.
      const plain = shell.map((word) => this.#withoutFolder(word));
      const isOurs = `${shell.at(-1)} ${answer}`.includes(this.scratch);
      this.commands.push({
        ...this.without(invocation),
        folder,
        argv: plain.toSpliced(-1, 0, '-c'),
        answer: isOurs ? undefined : answer,
      });
    }
    const calls = this.#take('calls', 'env').map(({ folder, argv: called, more = '' }) => {
      const theirs = Object.fromEntries(fieldsOf(more).map((entry) => entry.split(/=([^]*)/, 2))) as Invocation['env'];
      // The flags of the dry run are not the project's.
      const MAKEFLAGS = theirs.MAKEFLAGS?.replace(/^\w*/, (flags) => flags.replace(/[npw]/g, ''));
      return { folder, argv: called, env: { ...theirs, MAKEFLAGS: MAKEFLAGS?.replace(/ \.SHELLFLAGS=\S+/, '') } };
    });
    return { ...completed, stdout: this.#withoutFolder(completed.stdout), calls };
  }

  /** Runs a line of shell for its output, with the real programs. */
  async ask(line: string, context: Omit<Invocation, 'argv'>): Promise<void> {
    const invocation = this.without({ ...context, argv: ['/bin/sh', '-c', line] });
    this.commands.push({ ...invocation, answer: (await this.spawn(invocation)).stdout });
  }

  /** A program that was found among the shims is the one on the PATH. */
  #withoutFolder(text: string): string {
    const [first, ...rest] = text.split(join(this.scratch, 'bin/'));
    return [first, ...rest.map((part) => part.replace(/^\/+/, ''))].join('');
  }

  /** Reads and removes the records in a folder, each with the file of that extension beside it. */
  #take(kind: string, extension: string): { folder: string; argv: string[]; more?: string }[] {
    const take = (name: string): string | undefined => {
      const path = join(this.scratch, kind, name);
      const text = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
      rmSync(path, { force: true });
      return text;
    };
    const pids = readdirSync(join(this.scratch, kind)).map(Number).filter(Boolean);
    return pids
      .sort((a, b) => a - b)
      .map((pid) => {
        const [folder = '', ...argv] = fieldsOf(take(`${pid}`) ?? '');
        return { folder, argv, more: take(`${pid}.${extension}`) };
      });
  }

  /** The same run with the real programs. */
  without(invocation: Invocation): Invocation {
    const folders = invocation.env.PATH?.split(delimiter).filter((folder) => folder !== join(this.scratch, 'bin'));
    const plain = Object.entries(invocation.env).map(
      ([name, value]) => [name, value && this.#withoutFolder(value)] as const,
    );
    return {
      ...invocation,
      env: { ...Object.fromEntries(plain), PATH: folders?.join(delimiter), MAKE: undefined, GPATH: undefined },
    };
  }
}

/** The script stands in for those programs, and finds the real ones in `../real`. Returns the PATH that leads to it. */
export function installShims(
  scratch: string,
  env: Invocation['env'],
  programs: readonly string[],
  script: string,
): string {
  for (const folder of ['bin', 'real']) mkdirSync(join(scratch, folder));
  // A Makefile may take the folder of the `coqc` on its PATH for that of all Rocq's programs.
  const home =
    which.sync('coqc', { path: env.PATH, nothrow: true }) ?? which.sync('rocq', { path: env.PATH, nothrow: true });
  const others = home ? readdirSync(dirname(home)).filter((name) => /^(?:coq|rocq)/.test(name)) : [];
  // Makefiles look for `rocq` to tell the version, so only a program that is there gets a shim.
  for (const program of new Set([...programs, ...others])) {
    const real = which.sync(program, { path: env.PATH, nothrow: true });
    if (!real) continue;
    if (programs.includes(program)) writeFileSync(join(scratch, 'bin', program), script, { mode: 0o755 });
    else symlinkSync(join(scratch, 'real', program), join(scratch, 'bin', program));
    // A launcher, because Rocq finds its library from the path under which it runs.
    writeFileSync(join(scratch, 'real', program), `#!/bin/sh\nexec '${real.replaceAll("'", "'\\''")}' "$@"\n`, {
      mode: 0o755,
    });
  }
  return `${join(scratch, 'bin')}${delimiter}${env.PATH}`;
}

function fieldsOf(record: string): string[] {
  return record.split('\0').slice(0, -1);
}
