// What one run of `coqc -time` says about a text: its verdict, and where its sentences are.
import { NAVIGATION } from '../../dist/modules/src/syntax/keywords.js';
import { split } from '../../dist/modules/src/syntax/lexer.js';
import { fromBuffer, Source } from '../../dist/modules/src/syntax/source.js';
import { run } from '../../scripts/lib/provers.mjs';
import { copyToRoot } from './corpus.mjs';

const compiled = new Map();

/** Compiles `content` under the name of `source`, in a folder of its own, once. */
export function compile(toolchain, source, content) {
  const key = [toolchain.bin, source.path, fromBuffer(content)].join('\0');
  if (!compiled.has(key)) compiled.set(key, runCompiler(toolchain, source, content));
  return compiled.get(key);
}

function runCompiler(toolchain, source, content) {
  const { root, file, remove } = copyToRoot(source, content);
  try {
    const { ok, stdout, stderr } = run(toolchain, 'coqc', ['-time', file], root);
    const ranges = [...stdout.matchAll(/^Chars (\d+) - (\d+) \[/gm)].map(([, start, end]) => ({
      start: Number(start),
      end: Number(end),
    }));
    const line = /^File .*, line (\d+), characters .*\nError/m.exec(stderr)?.[1];
    return { ok, ranges, error: stderr.slice(stderr.search(/^Error/m)).trim(), line: line && Number(line) };
  } finally {
    remove();
  }
}

/** The sentences that only coqc, or only the splitter, sees. In a rejected file, as far as coqc has read. */
export function splitDifferences(content, { ok, ranges }, joins) {
  const source = new Source(fromBuffer(content));
  // coqc does not count a byte-order mark.
  const theirs = ranges.map(({ start, end }) => ({ start: start + source.start, end: end + source.start }));
  const read = ok ? Infinity : Math.max(0, ...theirs.map(({ end }) => end));
  const ours = split(source, joins).filter(({ start }) => start < read);
  const only = (seer, spans, others) => {
    const known = new Set(others.map(({ start, end }) => `${start}-${end}`));
    return spans
      .filter(({ start, end }) => !known.has(`${start}-${end}`))
      .map(({ start, end }) => ({ seer, line: source.lineOf(start), text: source.text(start, end) }));
  };
  // coqc does not time every command that goes back.
  const timed = ours.filter(({ keyword, code }) => !NAVIGATION.has(keyword) && code !== 'Abort All.');
  return [...only('coqc', theirs, ours), ...only('splitter', timed, theirs)];
}
