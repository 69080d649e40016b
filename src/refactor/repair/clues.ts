// What the text of the last commit suggests about why proofs have broken.

import { distance } from 'fastest-levenshtein';
import type { Snapshot } from '../../files/snapshot.js';
import type { Operations } from '../../messages/request.js';
import type { Revision } from '../../review/history.js';
import { declaredNames } from '../../syntax/declarations.js';
import { Document, type Item } from '../../syntax/document.js';
import { renamed as withNames } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';

/** But for a `certain` rename, they are only a reason to try one edit before another. */
export function cluesFrom(snapshot: Snapshot, revision: Revision | undefined): Omit<Operations['repair'], 'searchMs'> {
  const sources = [...(revision?.files ?? [])].filter(([file]) => file.endsWith('.v'));
  const before = itemsIn(sources);
  const after = itemsIn(sources.map(([file]) => [file, snapshot.content(file)?.bytes]));
  const fresh = [...after].filter(([name]) => !before.has(name));
  const declarations = new Map(fresh.map(([name, items]) => [name, declarationOf(items, name)]));
  const [renamed, certain]: [[string, string[]][], [string, string][]] = [[], []];
  for (const [name, items] of [...before].filter(([each]) => !after.has(each))) {
    const declaration = declarationOf(items, name);
    const same = fresh.filter(([other]) => declarations.get(other) === declaration);
    const ranked = (same[0] ? [...same, ...fresh] : fresh).map(([other, now]) => ({
      other,
      edits: distance(statementOf(items).replace(name, other).slice(0, 500), statementOf(now).slice(0, 500)),
    }));
    renamed.push([name, [...new Set(ranked.sort((a, b) => a.edits - b.edits).map(({ other }) => other))].slice(0, 3)]);
    if (same[0] && !same[1]) certain.push([name, same[0][0]]);
  }
  const changed = [...after].filter(([name, items]) => statementOf(before.get(name)) !== statementOf(items));
  return { changed: changed.map(([name]) => name), renamed, certain };
}

/** By short name. */
function itemsIn(sources: readonly [string, Bytes | undefined][]): Map<string, Item[]> {
  const items = new Map<string, Item[]>();
  for (const item of sources.flatMap(([file, bytes]) => (bytes ? new Document(bytes, file).items : [])))
    for (const name of declaredNames(item.statement)) items.set(name, [...(items.get(name) ?? []), item]);
  return items;
}

function statementOf(items: readonly Item[] = []): string {
  return items.map(({ statement }) => statement.code).join('');
}

/** Its file, its sections and modules, and its whole text but for the name. */
function declarationOf(items: readonly Item[], name: string): string {
  return JSON.stringify(
    items.map(({ statement, blocks, sentences }) => [
      statement.source.file,
      blocks.map(({ opener }) => opener.code),
      sentences.map(({ code }) => withNames(code, (each) => (each === name ? '#' : undefined))),
    ]),
  );
}
