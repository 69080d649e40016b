// Finds the declaration that a name means. Where the file has namesakes, Rocq says which.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { Document, Item } from '../syntax/document.js';
import { readLocated } from '../questions/located.js';
import { ambiguousName, coversLine, declarationsNamed, qualifiedNames, unknownName } from '../syntax/names.js';

/** `line` decides between namesakes. With `provable`, the only proof among them will do if the name is out of scope. */
export async function resolveName(
  runner: Runner,
  document: Document,
  name: string,
  { line, provable }: { line?: number; provable?: boolean } = {},
): Promise<Item> {
  const found = declarationsNamed(document, name);
  if (!found[0]) throw unknownName(document, name);
  if (found.length === 1) return found[0];
  const [proof, otherProof] = found.filter(({ kind }) => kind === 'proof');
  const chosen = line
    ? found.findLast((item) => coversLine(item, line))
    : await meaningAtEnd(runner, document, name, found);
  const item = chosen ?? (provable && !otherProof ? proof : undefined);
  if (item) return item;
  throw ambiguousName(name, found);
}

async function meaningAtEnd(
  runner: Runner,
  document: Document,
  name: string,
  candidates: readonly Item[],
): Promise<Item | undefined> {
  const { state } = await reach(runner, document, document.items.length);
  const path = readLocated(await runner.printed(state, `Locate Term ${name}.`)).find(({ visible }) => visible)?.path;
  const module = runner.session.environment.module.join('.');
  const [meant, twin] = candidates.filter((item) => qualifiedNames(item).some((each) => `${module}.${each}` === path));
  return twin ? undefined : meant;
}
