// Finds the axioms, admitted lemmas and disabled checks that have come to lie beneath finished declarations.

import type { OverlayBuild } from '../build/overlay.js';
import type { Finding, Reliances } from '../messages/meaning.js';
import { remember } from '../messages/remember.js';
import { findingAt } from './comparison.js';
import { askAt, type Elaborated } from './elaborated.js';
import { isIncidental, type Matching } from './matching.js';

export interface Sides {
  old: OverlayBuild;
  now: OverlayBuild;
  matching: Matching;
  /** By the path that each has now. */
  predecessors: ReadonlyMap<string, Elaborated>;
}

/** `declarations` share a file and a site. Rocq is asked about all at once, and about one only if it has been edited or is to blame. */
export async function newAssumptions(sides: Sides, declarations: readonly Elaborated[]): Promise<Finding[]> {
  const { now, matching, predecessors } = sides;
  const finished = declarations.filter((each) => each.kind === 'constant' && !each.assumed && !isIncidental(each));
  const [first] = finished;
  if (!first) return [];
  const edited = finished.filter(
    (each) => scriptOf(each) !== scriptOf(predecessors.get(each.path)) || predecessors.get(each.path)?.assumed,
  );
  let present = await reliancesOf(now, finished, edited);
  if (present?.all.length === 0) return [];
  const past = present && (await pastOf(sides, finished, edited));
  if (past && present?.all.some((name) => !past.all.includes(name)))
    present = await reliancesOf(now, finished, edited, past.all);
  if (!present || !past)
    return [{ kind: 'broken', file: first.file, line: first.line, after: { kind: 'notCompared' } }];

  const added = new Set(matching.added.map(({ path }) => path));
  const assumesMore = [...matching.added, ...matching.successors.values()].some(
    ({ assumed, path }) => assumed && !predecessors.get(path)?.assumed,
  );
  const wasAssumed = (path: string): boolean => predecessors.get(path)?.assumed === true;
  return finished.flatMap((each) => {
    const old = predecessors.get(each.path);
    const isNew = (name: string): boolean => {
      if (isUnseenSubproof(each, name) && !assumesMore) return false;
      if (isCheck(name) && !past.all.includes(name)) return true;
      // A new theorem weakens nothing by using what was there, and one that was admitted was no better than that.
      if (!old) return added.has(name) || (predecessors.has(name) && !wasAssumed(name));
      return old.assumed
        ? !wasAssumed(name) && !past.all.includes(name)
        : !(past.each[each.path] ?? past.all).includes(name);
    };
    return (present.each[each.path] ?? [])
      .filter(isNew)
      .map((name) =>
        isCheck(name)
          ? { ...findingAt(each, 'check_disabled'), after: name }
          : { ...findingAt(each, 'new_assumption'), after: name, through: [each.path, name] },
      );
  });
}

/** Inside a file, rocq-lsp shows what `abstract` has proved as an axiom. */
function isUnseenSubproof({ site }: Elaborated, assumption: string): boolean {
  return site !== undefined && /_subproof\d*$/.test(assumption);
}

/** Rocq words these as sentences. */
function isCheck(assumption: string): boolean {
  return assumption.includes(' ');
}

function scriptOf(declaration: Elaborated | undefined): string | undefined {
  return declaration && (declaration.item?.sentences.map(({ code }) => code).join(' ') ?? '');
}

/** What the same declarations rested on, all under today's paths. */
async function pastOf(
  { old, matching, predecessors }: Sides,
  finished: readonly Elaborated[],
  edited: readonly Elaborated[],
): Promise<Reliances | undefined> {
  const formerly = (some: readonly Elaborated[]): Elaborated[] =>
    some.flatMap(({ path }) => predecessors.get(path) ?? []).filter(({ assumed }) => !assumed);
  const past: Reliances = { all: [], each: {} };
  const today = (names: readonly string[]): string[] => names.map((name) => matching.pathNow(name));
  for (const group of bySite(formerly(finished))) {
    const found = await reliancesOf(
      old,
      group,
      formerly(edited).filter((each) => group.includes(each)),
    );
    if (!found) return undefined;
    past.all.push(...today(found.all));
    for (const [path, names] of Object.entries(found.each)) past.each[matching.pathNow(path)] = today(names);
  }
  return past;
}

export function bySite(declarations: readonly Elaborated[]): Elaborated[][] {
  const groups = new Map<string, Elaborated[]>();
  for (const each of declarations) remember(groups, `${each.site} ${each.file}`, () => []).push(each);
  return [...groups.values()];
}

async function reliancesOf(
  build: OverlayBuild,
  group: readonly Elaborated[],
  singly: readonly Elaborated[],
  known?: string[],
): Promise<Reliances | undefined> {
  const pathsOf = (some: readonly Elaborated[]): string[] => some.map(({ path }) => path);
  const { file = '', site } = group[0] ?? {};
  return (
    await askAt(build, file, site, { kind: 'assumptions', paths: pathsOf(group), singly: pathsOf(singly), known })
  )?.reliances;
}
