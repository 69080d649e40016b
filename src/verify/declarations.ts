// What the compiled file declares, as Rocq lists it, and where in the text each declaration comes from.

import { type Document, isAborted, type Item } from '../syntax/document.js';
import { TYPES } from '../syntax/keywords.js';
import { readNamespace } from '../syntax/listings.js';
import { endsHidingModule, itemsByName, qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import { readTerms, wordsOf } from './answers.js';
import { isUnder, type Job } from './library.js';
import type { Probe } from './probe.js';
import { endOfBlock, modulesOf, OUTSIDE, pathOf, type Site } from './site.js';

export interface Declaration {
  path: string;
  /** The path without the file's logical name. */
  name: string;
  /** The outermost site at which it has a name. */
  site: Site;
  /** Absent for a name that Rocq or a plugin made up, or that was included or loaded. */
  item?: Item;
}

export interface Listing {
  /** By path. */
  declarations: Map<string, Declaration>;
  /** The modules that Rocq did not list. */
  unlisted: { name: string; line: number }[];
}

export async function listDeclarations(probe: Probe): Promise<Listing> {
  const { job } = probe;
  const hiding = job.document.items.filter(endsHidingModule);
  // An outer module ends after those in it.
  const sites = [OUTSIDE, ...hiding.reverse().map(({ blocks }) => endOfBlock(job, blocks))];
  const lists = await Promise.all(sites.map((site) => pathsAt(probe, site)));
  const items = itemsByName(job.document);
  const listing: Listing = { declarations: new Map(), unlisted: [] };
  sites.forEach((site, index) => {
    const blocks = site.kind === 'inside' ? site.blocks : [];
    if (!lists[index]) listing.unlisted.push({ name: pathOf(job, blocks), line: blocks.at(-1)?.opener.line ?? 1 });
    for (const path of lists[index] ?? []) {
      const name = nameInFile(job, path);
      if (!listing.declarations.has(path)) listing.declarations.set(path, { path, name, site, item: items.get(name) });
    }
  });
  return listing;
}

/**
 * Unlike `Search`, `Print Namespace` has no blacklist and shows local constants. It leaves out inductive types: those of
 * the text are confirmed here, and coqchk names any other that has a check switched off.
 */
async function pathsAt(probe: Probe, site: Site): Promise<string[] | undefined> {
  const { job, prefix: marker } = probe;
  const namespace = pathOf(job, site.kind === 'inside' ? site.blocks : []);
  const types = job.document.items
    .flatMap((item) => (TYPES.has(item.statement.keyword) ? qualifiedNames(item).slice(0, 1) : []))
    .map((name) => `${job.library}.${name}`)
    .filter((path) => isUnder(namespace, path));
  const questions = [`Print Namespace ${namespace}.`, 'Print Libraries.', ...types.map((path) => `Locate ${path}.`)];
  const setUp = [`Definition ${marker} := Prop.`, 'Unset Printing Notations.'];
  const [printed = '', libraries, ...located] = (await probe.ask(site, questions, setUp)) ?? [];
  const names = readNamespace(printed, namespace);
  // The marker shows that this namespace is the module that is open.
  if (!names || (site.kind === 'inside' && !names.includes(marker))) return undefined;
  const nested = wordsOf(libraries).filter((library) => isUnder(namespace, library));
  return [
    ...names.flatMap((name) => (name === marker ? [] : [`${namespace}.${name}`])),
    ...types.filter((path, index) => readTerms(located[index]).some((found) => found.path === path)),
  ].filter((path) => !nested.some((library) => isUnder(library, path)));
}

export function nameInFile({ library }: Job, path: string): string {
  return path.slice(library.length + 1);
}

/** Rocq keeps no place for a declaration. Without an item, the best guess is where the stem of its name appears. */
export function lineOf({ items }: Document, { name, item }: Pick<Declaration, 'name' | 'item'>): number {
  if (item) return item.statement.line;
  const [own = '', ...modules] = name.split('.').reverse();
  const inModule = items.filter((each) => modulesOf(each).at(-1)?.name === modules[0] && !isAborted(each));
  const unnamed = /^Unnamed_thm(\d*)$/.exec(own)?.[1];
  const goals = inModule.filter(({ statement }) => statement.keyword === 'Goal');
  let found = unnamed === undefined ? undefined : goals[unnamed ? Number(unnamed) + 1 : 0];
  for (const stem of stemsOf(own)) {
    if (found) break;
    const mentioning = inModule.filter(({ sentences }) => sentences.some(({ code }) => mentions(code, stem)));
    const anonymous = mentioning.filter((each) => each.statement.keyword === 'Instance' && !qualifiedNames(each)[0]);
    found = anonymous[Number(/_instance_(\d+)$/.exec(own)?.[1])] ?? mentioning[0];
  }
  found ??= inModule.find(({ statement }) => /^(?:Load|Include)$/.test(statement.keyword));
  found ??= items.find((each) => qualifiedNames(each).some((known) => modules.includes(lastPart(known))));
  return found?.statement.line ?? 1;
}

/** Made-up names put words after the user's, as `f_obligation_1` does, or one before it. */
function stemsOf(name: string): string[] {
  const words = name.split('_');
  const beginnings = words.map((_, dropped) => words.slice(0, words.length - dropped).join('_'));
  return [...beginnings, words.slice(1).join('_')].filter(Boolean);
}

function mentions(code: string, name: string): boolean {
  return code.includes(name) && identifiers(code).includes(name);
}
