// Times each sentence of a file under the compiler, and finds the imports that it does without.

import type { Prepared } from '../build/plan.js';
import type { Timing } from '../messages/changing.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { unusedImports } from '../refactor/unused-imports.js';
import { Document } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import type { Bytes } from '../syntax/source.js';
import { whenPrepared } from './ask.js';
import type { Call } from './call.js';
import { withGate } from './overlays.js';

const TIMING = /^Chars (\d+) - \d+ \[.*\] ([\d.]+) secs/gm;
const MOST_TIMINGS = 200;

export async function profileFile(call: Call, spelling: string): Promise<Outcome> {
  const file = await call.file(spelling);
  const use = async ({ unit, environment }: Prepared, bytes: Bytes): Promise<{ outcome: Outcome }> => {
    const document = new Document(bytes, file);
    call.caller.progress({ kind: 'profiling', path: file });
    const timed = { ...unit, flags: { ...unit.flags, options: [...unit.flags.options, ['-time']] } };
    const how = { mirrored: environment.workingFolder };
    const { accepted, stdout, diagnostics } = await call.services.compiler.compile(
      timed,
      bytes,
      how,
      call.caller.signal,
    );
    const timings = timingsOf(document, stdout);
    return {
      outcome: {
        kind: 'profiled',
        totalMs: timings.reduce((sum, { ms }) => sum + ms, 0),
        slowest: timings.sort((a, b) => b.ms - a.ms).slice(0, MOST_TIMINGS),
        unused: accepted ? await withGate(call, [file], (gate) => unusedImports(gate, document)) : [],
        diagnostics: diagnostics.filter(isError),
      },
    };
  };
  return (await call.retryOnChange(() => whenPrepared(call, { file }, use))).outcome;
}

/** Coq 8.16 times a command inside a proof again at `Qed`. */
function timingsOf({ items, source }: Document, stdout: string): Timing[] {
  const times = new Map(
    [...stdout.matchAll(TIMING)].reverse().map(([, start, seconds]) => [source.start + Number(start), Number(seconds)]),
  );
  return items.flatMap((item) =>
    item.sentences.flatMap(({ start, line, code }) => {
      const seconds = times.get(start);
      const proof = item.kind === 'proof' ? titleOf(item) : undefined;
      return seconds === undefined
        ? []
        : [{ line, ms: Math.round(seconds * 1000), proof, sentence: code.slice(0, 200) }];
    }),
  );
}
