// What the compiled file declares, as Rocq lists it, and where in the text each declaration comes from.

import type { Item } from '../syntax/document.js';
import { TYPES } from '../syntax/keywords.js';
import { readNamespace } from '../questions/listings.js';
import { endsHidingModule, itemsByName, qualifiedNames } from '../syntax/names.js';
import { isUnder } from '../syntax/sentence.js';
import { readTerms, wordsOf } from './answers.js';
import type { VerificationJob } from './library.js';
import type { Probe } from './probe.js';
import { endOfBlock, OUTSIDE, pathOf, type Position } from './position.js';

export interface Subject {
  path: string;
  /** The path without the file's logical name. */
  name: string;
  /** The outermost position at which it has a name. */
  position: Position;
  /** Absent for a name that Rocq or a plugin made up, or that was included or loaded. */
  item?: Item;
}

export interface Listing {
  /** By path. */
  declarations: Map<string, Subject>;
  /** The modules that Rocq did not list. */
  unlisted: { name: string; line: number }[];
}

export async function listDeclarations(probe: Probe): Promise<Listing> {
  const { job } = probe;
  const hiding = job.document.items.filter(endsHidingModule);
  // An outer module ends after those in it.
  const positions = [OUTSIDE, ...hiding.reverse().map(({ blocks }) => endOfBlock(job, blocks))];
  const lists = await Promise.all(positions.map((position) => pathsAt(probe, position)));
  const items = itemsByName(job.document);
  const listing: Listing = { declarations: new Map(), unlisted: [] };
  positions.forEach((position, index) => {
    const blocks = position.kind === 'inside' ? position.blocks : [];
    if (!lists[index]) listing.unlisted.push({ name: pathOf(job, blocks), line: blocks.at(-1)?.opener.line ?? 1 });
    for (const path of lists[index] ?? []) {
      const name = nameInFile(job, path);
      if (!listing.declarations.has(path))
        listing.declarations.set(path, { path, name, position, item: items.get(name) });
    }
  });
  return listing;
}

/**
 * Unlike `Search`, `Print Namespace` has no blacklist and shows local constants. It leaves out inductive types: those of
 * the text are confirmed here, and coqchk names any other that has a check switched off.
 */
async function pathsAt(probe: Probe, position: Position): Promise<string[] | undefined> {
  const { job, prefix: marker } = probe;
  const namespace = pathOf(job, position.kind === 'inside' ? position.blocks : []);
  const types = job.document.items
    .flatMap((item) => (TYPES.has(item.statement.keyword) ? qualifiedNames(item).slice(0, 1) : []))
    .map((name) => `${job.library}.${name}`)
    .filter((path) => isUnder(namespace, path));
  const questions = [`Print Namespace ${namespace}.`, 'Print Libraries.', ...types.map((path) => `Locate ${path}.`)];
  const setUp = [`Definition ${marker} := Prop.`, 'Unset Printing Notations.'];
  const [printed = '', libraries, ...located] = (await probe.ask(position, questions, setUp)) ?? [];
  const names = readNamespace(printed, namespace);
  // The marker shows that this namespace is the module that is open.
  if (!names || (position.kind === 'inside' && !names.includes(marker))) return undefined;
  const nested = wordsOf(libraries).filter((library) => isUnder(namespace, library));
  return [
    ...names.flatMap((name) => (name === marker ? [] : [`${namespace}.${name}`])),
    ...types.filter((path, index) => readTerms(located[index]).some((found) => found.path === path)),
  ].filter((path) => !nested.some((library) => isUnder(library, path)));
}

export function nameInFile({ library }: VerificationJob, path: string): string {
  return path.slice(library.length + 1);
}
