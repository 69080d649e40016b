// Compares two builds by the tables of every file that goes differently into them, whether or not its text was edited.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Blocked } from '../build/freshness.js';
import { recipeOf } from '../build/inputs.js';
import type { BuiltFile } from '../build/overlay.js';
import { type Declaration, type FileDeclarations, type Tables } from '../declarations/tables.js';
import type { Progress } from '../messages/remarks.js';
import type { Finding } from '../messages/review.js';
import { paced } from '../process/turns.js';
import { newAssumptions } from './assumptions.js';
import { compare, type Difference } from './differences.js';
import { extractionChanged, namesCaptured, subjectsChanged } from './extraction.js';
import { withHarmless } from './harmless.js';
import { Matching } from './matching.js';

/** Files are named by their paths in the later build. */
export interface Builds {
  old: Tables;
  now: Tables;
  /** The earlier build's path for a file. */
  inOld?: (file: string) => string;
  progress: (progress: Progress) => void;
}

/** How a file has fared in each build. It has no status in one that lacks it. */
export interface Affected {
  file: string;
  was?: BuiltFile | Blocked;
  is?: BuiltFile | Blocked;
}

export interface Comparison {
  before: FileDeclarations[];
  after: FileDeclarations[];
  matching: Matching;
  differences: Difference[];
  /** Those about no one declaration: a constraint between universes, the code that extraction writes, or a file that Rocq did not describe. */
  others: Finding[];
}

/** Builds both sides of those of the files, and of all that they import, that a change reaches. Dependencies come first. */
export async function buildAffected(builds: Builds, files: readonly string[]): Promise<Affected[]> {
  const { old, now, inOld = (file: string): string => file } = builds;
  const sides = [
    { ...now, pathOf: (file: string): string => file },
    { ...old, pathOf: inOld },
  ];
  const presentIn = ({ build, pathOf }: (typeof sides)[number], some: Iterable<string>): string[] =>
    [...some].map(pathOf).filter((file) => build.graph.snapshot.content(file));
  const affected = new Set<string>();
  for (const side of sides) {
    const {
      build: { graph },
      original,
    } = side;
    const { order } = await graph.closure(await Promise.all(presentIn(side, files).map((file) => graph.unit(file))));
    for await (const unit of paced(order)) {
      const file = original(unit.file);
      const isReached = (await graph.links(unit)).units.some((link) => affected.has(original(link.unit.file)));
      if (
        isReached ||
        (await recipeOf(old.build.graph, inOld(file), old.original)) !== (await recipeOf(now.build.graph, file))
      )
        affected.add(file);
    }
  }
  const [is, was] = await Promise.all(sides.map((side) => side.build.run(presentIn(side, affected))));
  return [...affected].map((file) => ({ file, was: was?.get(inOld(file)), is: is?.get(file) }));
}

/** A file that fails in either build is left to the caller. `expected` is as for `Matching`. */
export async function compareBuilds(
  { old, now, inOld = (file) => file, progress }: Builds,
  affected: readonly Affected[],
  expected?: (old: Declaration) => string | undefined,
): Promise<Comparison> {
  const built = affected.filter(({ was = {}, is = {} }) => !('culprit' in was) && !('culprit' in is));
  let done = 0;
  const read = built.map(async ({ file, was, is }) => {
    const [then, today] = await Promise.all([was && old.of(inOld(file)), is && now.of(file)]);
    progress({ kind: 'comparing', path: file, done: ++done, total: built.length });
    return { file, then, today, isWhole: !was === !then && !is === !today };
  });
  await Promise.allSettled(read);
  const files = await Promise.all(read);
  const whole = files.filter(({ isWhole }) => isWhole);
  const [before, after] = [whole.flatMap(({ then }) => then ?? []), whole.flatMap(({ today }) => today ?? [])];
  const all = (some: readonly FileDeclarations[]): Declaration[] => some.flatMap(({ declarations }) => declarations);
  const matching = await yieldToEventLoop(new Matching(all(before), all(after), expected));
  const hasCustomCode = after.some(({ customised }) => customised[0]);
  const [compared, assumed] = await Promise.all([
    withHarmless(await yieldToEventLoop(compare(matching)), now, matching, hasCustomCode),
    newAssumptions({ tables: old, files: before }, { tables: now, files: after }, matching),
  ]);
  const differences = [
    ...compared.map((each) =>
      each.kind === 'proved' || each.kind === 'added' ? { ...each, restsOn: assumed.restsOn.get(each.subject) } : each,
    ),
    ...assumed.differences,
  ];
  const unread = files.flatMap(({ file, isWhole }): Finding[] =>
    isWhole ? [] : [{ kind: 'broken', file, line: 1, after: { kind: 'notCompared' } }],
  );
  // What a file inherits from an import is reported once, for the import.
  const inherited = new Map<string, Finding>();
  for (const { then, today } of whole.toReversed())
    for (const finding of then && today
      ? [
          ...constraintsChanged(then, today),
          ...extractionChanged(then, today, matching),
          ...namesCaptured(then, today, differences),
        ]
      : [])
      inherited.set(JSON.stringify([finding.before, finding.after]), finding);
  const others = [...unread, ...inherited.values()];
  for (const { then, today } of whole)
    if (then && today) others.push(...(await subjectsChanged({ old, now, inOld }, [then, today], matching)));
  return { before, after, matching, differences, others };
}

/** Between universes that a source names, and that both sides have. */
function constraintsChanged(old: FileDeclarations, now: FileDeclarations): Finding[] {
  const only = ({ universes: one }: FileDeclarations, { universes: other }: FileDeclarations): string | undefined =>
    one.constraints
      .filter(
        (each) =>
          !other.constraints.includes(each) && each.split(/ <=? /).every((level) => other.names.includes(level)),
      )
      .join(', ') || undefined;
  const [before, after] = [only(old, now), only(now, old)];
  const line = now.document.sentences.find(({ keyword }) => /^(?:Constraint|Universes?)$/.test(keyword))?.line ?? 1;
  return (before ?? after)
    ? [{ kind: 'meaning_changed', file: now.file, line, name: after ?? before, before, after }]
    : [];
}
