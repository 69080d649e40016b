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

/** They can all go together: of two that stand in for each other, one is listed. A library goes wherever it is required. */
export async function unusedImports(gate: Gate, document: Document): Promise<string[]> {
  const requirements = requirementsIn(document);
  const passes = async (through: Gate, names: readonly string[]): Promise<boolean> => {
    const text = without(
      document,
      requirements.filter(({ wanted }) => names.includes(fullName(wanted))),
    );
    const { errors, comparison } = await through.check(new Map([[document.source.file, text]]), { moves: ['imports'] });
    return !errors[0] && [...(comparison?.matching.pairs ?? [])].every(([old, now]) => old.implicits === now.implicits);
  };
  const largestAmong = async (through: Gate, names: readonly string[]): Promise<string[]> => {
    if (!names[0] || (await passes(through, names))) return [...names];
    const unused: string[] = [];
    for (const name of names) if (await passes(through, [...unused, name])) unused.push(name);
    return unused;
  };
  // The file alone rules out most, and costs far less than its importers.
  const [alone, all] = [gate.within(new Map()), [...new Set(requirements.map(({ wanted }) => fullName(wanted)))]];
  const verdicts = await Promise.all(all.map((name) => passes(alone, [name])));
  return largestAmong(
    gate,
    await largestAmong(
      alone,
      all.filter((_, index) => verdicts[index]),
    ),
  );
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
