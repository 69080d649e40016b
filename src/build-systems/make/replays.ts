// A shim that records what `coqtop -batch` prints in a recipe, and prints that again for the very same call.
// The rest of the recipe, such as the comparison with an expected output, always runs.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Invocation } from './commands.js';
import { installShims } from './shims.js';

/** A recipe that sets one of these may lead an import to another library than the server has found. */
const SEARCH_PATHS = ['COQPATH', 'ROCQPATH', 'COQLIB', 'ROCQLIB', 'XDG_DATA_HOME', 'XDG_DATA_DIRS'];

const SCRIPT = `#!/bin/sh
here=\${0%/*}/.. program=\${0##*/} source= batch= streams=apart
for word; do case $word in *.v) source=$word;; -batch) batch=yes;; esac; done
cd -P . && run=$here/runs$PWD/\${source#"$PWD"/}
[ "$batch" ] && [ -e "$run.wanted" ] && [ "${SEARCH_PATHS.map((name) => `$${name}`).join(':')}" = "$QUARRY_SEARCH_PATHS" ] ||
  exec "$here/real/$program" "$@"
[ /dev/fd/1 -ef /dev/fd/2 ] && streams=joined
call=$(printf '%s\\n' "$PWD" "$streams $OCAMLRUNPARAM $OCAMLPATH" "$program" "$@")
code=0
if [ -e "$run.call" ] && [ "$call" = "$(cat "$run.call")" ]; then : > "$run.replayed"; else
  rm -f "$run.call"; : > "$run.ran"; : > "$run.err"
  if [ $streams = joined ]; then "$here/real/$program" "$@" > "$run.out" 2>&1
  else "$here/real/$program" "$@" > "$run.out" 2> "$run.err"; fi
  code=$?
  [ $code = 0 ] && printf %s "$call" > "$run.call"
fi
[ -s "$run.err" ] && cat "$run.err" >&2
cat "$run.out"
exit $code
`;

const PARTS = ['call', 'out', 'err'] as const;

/** A call that has succeeded, with what it has printed. One character stands for each byte. */
export type Recording = Record<(typeof PARTS)[number], string>;

export class Replays {
  readonly #env: Invocation['env'];

  constructor(
    private readonly scratch: string,
    env: Invocation['env'],
  ) {
    const PATH = installShims(scratch, env, ['coqtop', 'rocq'], SCRIPT);
    this.#env = { PATH, QUARRY_SEARCH_PATHS: SEARCH_PATHS.map((name) => env[name] ?? '').join(':') };
  }

  shimmed(invocation: Invocation): Invocation {
    return { ...invocation, env: { ...invocation.env, ...this.#env } };
  }

  /** Calls for any other source go straight to Rocq. */
  expect(source: string, known?: Recording): void {
    mkdirSync(dirname(this.#path(source, 'wanted')), { recursive: true });
    writeFileSync(this.#path(source, 'wanted'), '');
    if (known) for (const part of PARTS) writeFileSync(this.#path(source, part), known[part], 'latin1');
  }

  wasOnlyReplayed(source: string): boolean {
    return this.#has(source, 'replayed') && !this.#has(source, 'ran');
  }

  /** The last call that really ran, if it has succeeded. */
  recorded(source: string): Recording | undefined {
    const read = (part: string): string => readFileSync(this.#path(source, part), 'latin1');
    const isNew = this.#has(source, 'ran') && this.#has(source, 'call');
    return isNew ? { call: read('call'), out: read('out'), err: read('err') } : undefined;
  }

  #has(source: string, part: string): boolean {
    return existsSync(this.#path(source, part));
  }

  #path(source: string, part: string): string {
    return join(this.scratch, 'runs', `${source}.${part}`);
  }
}

export function commandOf({ call }: Recording): Omit<Invocation, 'env'> {
  const [folder = '', , ...argv] = Buffer.from(call, 'latin1').toString().split('\n');
  return { folder, argv };
}
