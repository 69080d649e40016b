// What the text of the last commit suggests about why proofs have broken.

import { distance } from 'fastest-levenshtein';
import type { Snapshot } from '../files/snapshot.js';
import type { Operations } from '../messages/request.js';
import type { Revision } from '../review/history.js';
import { declaredNames } from '../syntax/declarations.js';
import { Document } from '../syntax/document.js';
import type { Bytes } from '../syntax/source.js';

/** Only ever a reason to try one edit before another. */
export function cluesFrom(
  snapshot: Snapshot,
  revision: Revision | undefined,
): Pick<Operations['repair'], 'changed' | 'renamed'> {
  const sources = [...(revision?.files ?? [])].filter(([file]) => file.endsWith('.v'));
  const before = statementsIn(sources.map(([, bytes]) => bytes));
  const after = statementsIn(sources.map(([file]) => snapshot.content(file)?.bytes));
  const fresh = [...after].filter(([name]) => !before.has(name));
  const renamed = [...before]
    .filter(([name]) => !after.has(name))
    .map(([name, code]): [string, string[]] => {
      const ranked = fresh.map(([other, text]) => ({
        other,
        edits: distance(code.replace(name, other).slice(0, 500), text.slice(0, 500)),
      }));
      return [
        name,
        ranked
          .sort((a, b) => a.edits - b.edits)
          .slice(0, 3)
          .map(({ other }) => other),
      ];
    });
  return { changed: [...after].flatMap(([name, code]) => (before.get(name) === code ? [] : [name])), renamed };
}

/** By short name. */
function statementsIn(texts: readonly (Bytes | undefined)[]): Map<string, string> {
  const statements = new Map<string, string>();
  for (const { statement } of texts.flatMap((bytes) => (bytes ? new Document(bytes).items : [])))
    for (const name of declaredNames(statement)) statements.set(name, (statements.get(name) ?? '') + statement.code);
  return statements;
}
