// Finds the imports without which a file, and all that imports it, still declare the same.

import type { Gate } from '../compare/gate.js';
import type { Document } from '../syntax/document.js';
import { fullName, type Import, importsIn, isRequire } from '../syntax/imports.js';
import { namesIn } from '../syntax/mentions.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Bytes, Span } from '../syntax/source.js';

interface Requirement {
  sentence: Sentence;
  wanted: Import;
  span: Span;
}

/** They can all go together: of two that stand in for each other, one is listed. */
export async function unusedImports(gate: Gate, document: Document): Promise<string[]> {
  const passes = async (through: Gate, some: readonly Requirement[]): Promise<boolean> => {
    const texts = new Map([[document.source.file, without(document, some)]]);
    const { errors, comparison } = await through.check(texts, { moves: [] });
    return !errors[0] && [...(comparison?.matching.pairs ?? [])].every(([old, now]) => old.implicits === now.implicits);
  };
  const largestAmong = async (through: Gate, some: readonly Requirement[]): Promise<Requirement[]> => {
    if (!some[0] || (await passes(through, some))) return [...some];
    const unused: Requirement[] = [];
    for (const each of some) if (await passes(through, [...unused, each])) unused.push(each);
    return unused;
  };
  // The file alone rules out most, and costs far less than its importers.
  const [alone, all] = [gate.within(new Map()), requirementsIn(document)];
  const verdicts = await Promise.all(all.map((each) => passes(alone, [each])));
  const candidates = await largestAmong(
    alone,
    all.filter((_, index) => verdicts[index]),
  );
  return (await largestAmong(gate, candidates)).map(({ wanted }) => fullName(wanted));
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
