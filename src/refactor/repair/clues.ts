// What the text of the last commit suggests about why proofs have broken.

import { distance } from 'fastest-levenshtein';
import type { Snapshot } from '../../files/snapshot.js';
import { remember } from '../../messages/remember.js';
import type { Revision } from '../../review/history.js';
import { declaredNames } from '../../syntax/declarations.js';
import { Document, type Item } from '../../syntax/document.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { identifiers, renamed as withNames } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import type { Request } from './repairs.js';

const PLAIN_DECLARATION = /^(?:Definition|Fixpoint|Inductive|Record|Lemma|Theorem|Corollary|Fact|Remark|Example)$/;

/** But for a `certain` rename, they are only a reason to try one edit before another. */
export function cluesFrom(snapshot: Snapshot, revision: Revision | undefined): Omit<Request, 'searchMs'> {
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
    const [only, second] = same;
    if (only && !second && scopeOf(items) === scopeOf(only[1])) certain.push([name, only[0]]);
  }
  const changed = [...after].filter(([name, items]) => statementOf(before.get(name)) !== statementOf(items));
  return { changed: changed.map(([name]) => name), renamed, certain };
}

/** With all the items of its file. */
type Declaring = Item & { file: readonly Item[] };

/** By short name. */
function itemsIn(sources: readonly [string, Bytes | undefined][]): Map<string, Declaring[]> {
  const items = new Map<string, Declaring[]>();
  for (const file of sources.map(([path, bytes]) => (bytes ? new Document(bytes, path).items : [])))
    for (const item of file)
      for (const name of declaredNames(item.statement)) remember(items, name, () => []).push({ ...item, file });
  return items;
}

/** What stands above a value and may decide what its text means: all but the declarations that it does not mention. */
function scopeOf(items: readonly Declaring[]): string {
  const above = items.flatMap(({ file, index, sentences, statement }) => {
    const mentioned = new Set(sentences.flatMap(({ code }) => identifiers(code)));
    const isUnrelated = ({ statement: other }: Item): boolean =>
      PLAIN_DECLARATION.test(other.keyword) && !declaredNames(other).some((name) => mentioned.has(name));
    return THEOREMS.has(statement.keyword) ? [] : file.slice(0, index).filter((each) => !isUnrelated(each));
  });
  return statementOf(above);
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
