// Times each sentence of a file under the compiler, and finds the imports that it does without.

import type { Compiled } from '../build/compiler.js';
import type { Prepared } from '../build/plan.js';
import type { Timing } from '../messages/changing.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { Document } from '../syntax/document.js';
import { fullName, type Import, importsIn, isRequire } from '../syntax/imports.js';
import { namesIn } from '../syntax/mentions.js';
import { titleOf } from '../syntax/names.js';
import type { Sentence } from '../syntax/sentence.js';
import { type Bytes, type Span, toBuffer } from '../syntax/source.js';
import { whenPrepared } from './ask.js';
import type { Call } from './call.js';

const TIMING = /^Chars (\d+) - \d+ \[.*\] ([\d.]+) secs/gm;
const MOST_TIMINGS = 200;

export async function profileFile(call: Call, spelling: string): Promise<Outcome> {
  const file = await call.file(spelling);
  const use = async ({ unit, environment }: Prepared, bytes: Bytes): Promise<{ outcome: Outcome }> => {
    const compile = (text: Bytes, options: string[][] = []): Promise<Compiled> =>
      call.services.compiler.compile(
        { ...unit, flags: { ...unit.flags, options: [...unit.flags.options, ...options] } },
        toBuffer(text),
        { standIn: environment.workingFolder },
        call.caller.signal,
        (compiled) => Promise.resolve(compiled),
      );
    const document = new Document(bytes, file);
    call.caller.progress({ kind: 'profiling', path: file });
    const { accepted, stdout, diagnostics } = await compile(bytes, [['-time']]);
    const timings = timingsOf(document, stdout);
    const doesWithout = async (some: readonly Requirement[]): Promise<boolean> =>
      (await compile(without(document, some))).accepted;
    const unused = accepted
      ? await unusedAmong(requirementsIn(document), doesWithout, (done, total) =>
          call.caller.progress({ kind: 'profiling', path: file, done, total }),
        )
      : [];
    return {
      outcome: {
        kind: 'profiled',
        totalMs: timings.reduce((sum, { ms }) => sum + ms, 0),
        slowest: timings.sort((a, b) => b.ms - a.ms).slice(0, MOST_TIMINGS),
        unused: unused.map(({ wanted }) => fullName(wanted)),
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

interface Requirement {
  sentence: Sentence;
  wanted: Import;
  span: Span;
}

function requirementsIn({ sentences }: Document): Requirement[] {
  return sentences
    .filter((sentence) => isRequire(sentence) && !sentence.undone && !/\bRequire Export\b/.test(sentence.code))
    .flatMap((sentence) => {
      const names = namesIn(sentence);
      const listed = names.slice(names.findIndex(({ name }) => name === 'Require'));
      return importsIn(sentence).flatMap((wanted) => {
        const span = listed.splice(0, listed.findIndex(({ name }) => name === wanted.name) + 1).at(-1);
        return span ? [{ sentence, wanted, span }] : [];
      });
    });
}

function without({ source }: Document, some: readonly Requirement[]): Bytes {
  const spans = some.map(({ sentence, span }) =>
    some.filter((each) => each.sentence === sentence).length === importsIn(sentence).length ? sentence : span,
  );
  return source.splice([...new Set(spans)].map(({ start, end }) => ({ start, end, text: ' ' })));
}

/** They can all go together: of two that stand in for each other, one is listed. */
async function unusedAmong(
  all: readonly Requirement[],
  doesWithout: (some: readonly Requirement[]) => Promise<boolean>,
  progress: (done: number, total: number) => void,
): Promise<Requirement[]> {
  let done = 0;
  const verdicts = await Promise.all(
    all.map((each) => doesWithout([each]).finally(() => progress(++done, all.length))),
  );
  const [first, ...others] = all.filter((_, index) => verdicts[index]);
  if (!first) return [];
  if (!others[0] || (await doesWithout([first, ...others]))) return [first, ...others];
  const unused = [first];
  for (const each of others) if (await doesWithout([...unused, each])) unused.push(each);
  return unused;
}
