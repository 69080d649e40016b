// Compares check_file and the splitter with coqc on real files, each as it is and with one seeded fault.
import { readFileSync, writeFileSync } from 'node:fs';
import { split } from '../dist/modules/src/syntax/lexer.js';
import { fromBuffer, Source, toBuffer } from '../dist/modules/src/syntax/source.js';
import { runComparison, withCopy } from './lib/comparison.mjs';
import { sample, seeded } from './lib/corpus.mjs';
import { compile, splitDifferences } from './lib/oracle.mjs';

const removal = ({ start, end }) => ({ start, end, text: '' });

/** For each kind of fault, every edit that would make one in a sentence. */
const FAULTS = {
  'a dropped sentence': (sentence) => [removal(sentence)],
  'a missing End': (sentence) => (sentence.keyword === 'End' ? [removal(sentence)] : []),
  'a wrong name': ({ source, start, end, enclosures }) =>
    [...source.bytes.slice(start, end).matchAll(/(?<=[ (])[A-Za-z][\w']{2,}/g)]
      .map((word) => start + word.index + word[0].length)
      .filter((at) => !enclosures.some((enclosure) => enclosure.start < at && at < enclosure.end))
      .map((at) => ({ start: at, end: at, text: '_wrong' })),
};

function withFault(content, random) {
  const source = new Source(fromBuffer(content));
  const sentences = split(source);
  const possible = Object.entries(FAULTS).map(([kind, editsIn]) => ({ kind, edits: sentences.flatMap(editsIn) }));
  const { kind, edits } = sample(possible, random).find((fault) => fault.edits.length > 0);
  const [edit] = sample(edits, random, 1);
  return {
    kind,
    where: ` with ${kind} at line ${source.lineOf(edit.start)}`,
    content: toBuffer(source.splice([edit])),
  };
}

async function compareVerdicts(server, source, variants, tally) {
  await withCopy(server, source, undefined, async ({ file, call }) => {
    for (const { where, content, coqc } of variants) {
      writeFileSync(file, content);
      const result = await call('check_file');
      const agrees = result.status === (coqc.ok ? 'ok' : 'rejected');
      tally.check(
        `${server.prover}: check_file gives coqc's verdict`,
        !agrees && `${source.name}${where}\ncoqc: ${coqc.ok ? 'accepted' : coqc.error}\n${result.text}`,
      );
      tally.add(`${server.prover}: verdicts left to coqc`, result.summary.includes("verdict is coqc's"));
      if (!agrees || coqc.ok) continue;
      const errors = result.diagnostics.filter(({ severity }) => severity === 'error');
      tally.add(`${server.prover}: rejections with exactly one error`, errors.length === 1);
      const lines = errors.map(({ line }) => line).join(', ');
      console.error(`  ${server.prover}${where}: coqc stops at ${coqc.line ?? 'the end'}; errors at ${lines}`);
    }
  });
}

await runComparison(100, async ({ toolchain, files, servers, count, seed, tally }) => {
  const { version } = toolchain;
  let done = 0;
  for (const source of files) {
    if (done === count) break;
    const content = readFileSync(source.path);
    const original = { kind: 'no fault', where: '', content, coqc: compile(toolchain, source, content) };
    if (!original.coqc.ok) {
      tally.add(`${version}: files passed over, whose copy does not compile`);
      continue;
    }
    console.error(`${++done}/${count} ${source.name}`);
    tally.add(`${version}: files from ${source.library}`);
    const faulty = withFault(content, seeded(seed, source.name));
    const variants = [original, { ...faulty, coqc: compile(toolchain, source, faulty.content) }];
    for (const { kind, where, content, coqc } of variants) {
      const [difference] = splitDifferences(content, coqc);
      tally.check(
        `${version}: the splitter agrees with coqc -time`,
        difference && `${source.name}${where}: ${JSON.stringify(difference)}`,
      );
      tally.add(`${version}: sentences compared`, new Set(coqc.ranges.map(({ start }) => start)).size);
      tally.add(`${version}: coqc ${coqc.ok ? 'accepts' : 'rejects'}, with ${kind}`);
    }
    for (const server of servers) await compareVerdicts(server, source, variants, tally);
  }
  return done;
});
