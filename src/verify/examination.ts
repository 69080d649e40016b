// Reads the file's table of declarations, with the type and the judged assumptions of those that a claim is about.

import { type Contents, type Entry, hidesMembers, withoutInstances } from '../declarations/contents.js';
import { inGroups } from '../declarations/table.js';
import { readTyped } from '../questions/listings.js';
import type { Item } from '../syntax/document.js';
import { itemsByName } from '../syntax/names.js';
import { isUnder } from '../syntax/sentence.js';
import { type Dependencies, judge, refusedAmong } from './assumptions.js';
import type { VerificationJob } from './job.js';

export interface Subject extends Pick<Entry, 'kind' | 'path'> {
  /** The path without the file's logical name. */
  name: string;
  /** The innermost functor, module type or sealed module outside of which it has no name. */
  enclosure?: Entry;
  /** Absent for a name that Rocq or a plugin made up, or that was included or loaded. */
  item?: Item;
  type?: string;
  dependencies?: Dependencies;
}

export interface Listing {
  /** By path, without the modules. */
  declarations: Map<string, Subject>;
  /** The sealed modules whose members were wanted, but which the text does not spell out. */
  unopened: string[];
}

export interface Wanted {
  /** Whether to list what signatures hide, which costs a compile for each sealed module. */
  hidden?: boolean;
  type?: (subject: Subject) => boolean;
  dependencies?: (subject: Subject) => boolean;
}

/** A group up to this size is split into single declarations. */
const SMALL_GROUP = 24;

/** Undefined if Rocq does not list all of the file. */
export async function examine(job: VerificationJob, wanted: Wanted): Promise<Listing | undefined> {
  const items = itemsByName(job.document);
  const declarations = new Map<string, Subject>();
  const parts = await job.tables.read(job.document.source.file, async (contents, module) => {
    const entries = [...contents.entries.values()];
    const subjects = entries
      .filter(({ path, heading }) => heading === undefined && !declarations.has(path))
      .filter(({ path }) => !module || isUnder(module, path))
      .map(({ kind, path }): Subject => {
        const name = path.slice(job.library.length + 1);
        return { kind, path, name, enclosure: enclosureOf(path, contents, module), item: items.get(name) };
      });
    for (const subject of subjects) declarations.set(subject.path, subject);
    await fillIn(job, contents, subjects, wanted, module);
    return { rows: entries.map((entry) => ({ path: entry.path, hides: wanted.hidden && hidesMembers(entry) })) };
  });
  if (!parts) return undefined;
  const sealed = parts.flatMap(({ table }) => table.rows.flatMap(({ path, hides }) => (hides ? [path] : [])));
  return { declarations, unopened: sealed.filter((path) => !parts.some(({ module }) => module === path)) };
}

/** `module` is sealed in the file, and not in the copy whose contents these are. */
function enclosureOf(path: string, { entries }: Contents, module?: string): Entry | undefined {
  const innermost = entries.get(path)?.within.at(-1) ?? '';
  return entries.get(module && isUnder(module, path) && !isUnder(module, innermost) ? module : innermost);
}

async function fillIn(
  job: VerificationJob,
  contents: Contents,
  subjects: readonly Subject[],
  wanted: Wanted,
  module?: string,
): Promise<void> {
  const { inspector, entries } = contents;
  const referenceOf = ({ path }: Subject): string => entries.get(path)?.reference ?? path;
  const isSpecification = (path: string): boolean => enclosureOf(path, contents, module)?.kind === 'signature';
  await inspector.ask('Unset Printing All. Unset Printing Universes.');
  const types = subjects.map(async (subject) => {
    if (!wanted.type?.(subject)) return;
    subject.type = readTyped(withoutInstances(await inspector.ask(`Check @${referenceOf(subject)}.`)))?.type;
  });
  await Promise.all(types);
  const examined = subjects.filter((subject) => wanted.dependencies?.(subject));
  if (examined.length === 0) return;
  const dependenciesOf = async (group: readonly Subject[]): Promise<Dependencies> => {
    const [first = '', ...rest] = group.map(referenceOf);
    // A group also rests on what the types of its members mention, which `Print Assumptions` leaves out for one.
    const found = await (rest[0] ? inspector.assumptionsOf([first, ...rest]) : inspector.assumptionsOfOne(first));
    return judge(job, inspector, found, isSpecification);
  };
  // If nothing is refused, each member of a group gets the dependencies of all.
  const found = await inGroups(examined, dependenciesOf, (all) => !!all && !refusedAmong(all)[0], SMALL_GROUP);
  for (const [subject, dependencies] of found) subject.dependencies = dependencies;
}
