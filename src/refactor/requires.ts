// Where a file gets a new import, and which imports a text takes to another file.

import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import type { Document } from '../syntax/document.js';
import { importsIn, isRequire } from '../syntax/imports.js';
import { indentationAt, insertAfter, startWithComment } from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Splice } from '../syntax/source.js';

/** The last of the imports with which a file opens, or else a place before its first command and any comment on that. */
export function importAtTop({ items, source }: Document, lines: readonly string[], limit = Infinity): Splice {
  const opening = items.findIndex(
    ({ statement }) =>
      statement.start >= limit || !/^(?:Require|From|Import|Export|Set|Unset|Declare)$/.test(statement.keyword),
  );
  const last = items.slice(0, opening < 0 ? undefined : opening).findLast(({ statement }) => isRequire(statement));
  if (last) return importAfter(last.statement, lines);
  const start = items[0] ? startWithComment(source, items[0], undefined) : source.bytes.length;
  return { start, end: start, text: `${lines.join('\n')}\n\n` };
}

export function importAfter({ source, start, end }: Sentence, lines: readonly string[]): Splice {
  const margin = indentationAt(source, start);
  return insertAfter(source, end, lines.map((line) => `\n${margin}${line}`).join(''), margin);
}

/** The project files that a sentence of the unit names, and those that it loads at any remove. */
export async function loadedBy(
  graph: Graph,
  unit: Unit,
  sentence: Sentence,
): Promise<{ named: string[]; all: string[] }> {
  const units = (await graph.resolve(unit, importsIn(sentence))).units.map((link) => link.unit);
  return { named: units.map(({ file }) => file), all: (await graph.closure(units)).order.map(({ file }) => file) };
}

export function imports({ code }: Sentence): boolean {
  return /\bRequire (?:Import|Export)\b/.test(code);
}

/** A sentence for each library that the source requires above `limit`, and that `target` can. */
export async function importsFor(
  graph: Graph,
  { document, unit, limit }: { document: Document; unit: Unit; limit: number },
  target: Unit,
  barred: ReadonlySet<string>,
): Promise<string[]> {
  const lines: string[] = [];
  for (const sentence of document.sentences.filter((each) => each.start < limit && isRequire(each) && !each.undone)) {
    for (const wanted of importsIn(sentence)) {
      const [link] = (await graph.resolve(unit, [wanted])).units.slice(-1);
      const spelt =
        link && target.root.folder !== unit.root.folder
          ? { ...wanted, from: undefined, name: link.unit.module.join('.') }
          : wanted;
      if ((link && barred.has(link.unit.file)) || (await graph.resolve(target, [spelt])).problems[0]) continue;
      lines.push(
        `${spelt.from ? `From ${spelt.from} ` : ''}Require ${imports(sentence) ? 'Import ' : ''}${spelt.name}.`,
      );
    }
  }
  return lines;
}
