// Finds where another proof has put a `Type` of its statement below more universes.
//
// Rocq lets the level of a plain `Type` float, and nearly every use of a library orders it. A theorem that comes to use
// `list A` no longer applies to a type that is above the argument of `list`. That is worth a line, but stops no change.

import type { Builds } from '../compare/builds.js';
import type { Difference } from '../compare/differences.js';
import type { Matching } from '../compare/matching.js';
import { type Declaration, ownerIn, type Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import { affecting, type Finding } from '../messages/review.js';

interface Ceilings {
  /** For each `Type` in the statement. */
  bounds: string[][];
  /** Every universe that its file knows. */
  known: ReadonlySet<string>;
}

/** One finding for each file. */
export async function boundsAdded(
  builds: Builds,
  { pairs }: Matching,
  differences: readonly Difference[],
): Promise<Finding[]> {
  const reported = new Set(differences.flatMap(({ kind, subject }) => (kind === 'proof_changed' ? [] : subject)));
  const scriptOf = ({ item }: Declaration): string | undefined => item?.sentences.map(({ code }) => code).join();
  const suspects = [...pairs].filter(
    ([old, now]) => now.type.text.includes('Type@{') && !reported.has(now) && scriptOf(old) !== scriptOf(now),
  );
  const [had, has] = await Promise.all([
    ceilingsIn(builds.old, [...new Map(suspects).keys()]),
    ceilingsIn(builds.now, [...new Map(suspects).values()]),
  ]);
  const byFile = new Map<string, { subject: Declaration; bound: string }[]>();
  for (const [old, subject] of suspects) {
    const [was, is] = [had.get(old), has.get(subject)];
    const isNew = (bound: string, index: number): boolean => {
      const level = bound.slice(bound.indexOf(' ') + 1);
      // The project's own levels are numbered afresh in each build.
      const hasIdentity = was?.known.has(level) && !(/\.\d+$/.test(level) && ownerIn(subject.origin.idOf(level)));
      return !!hasIdentity && !was?.bounds[index]?.some((each) => each === bound || each === `< ${level}`);
    };
    const [bound] = is?.bounds.flatMap((bounds, index) => bounds.filter((each) => isNew(each, index))) ?? [];
    if (bound) remember(byFile, subject.origin.file, () => []).push({ subject, bound });
  }
  return [...byFile].flatMap(([file, [first, ...others]]): Finding[] => {
    if (!first) return [];
    const { subject, bound } = first;
    const [line, affects] = [subject.item?.statement.line ?? 1, affecting(others.map((each) => each.subject.name))];
    return [{ kind: 'proof_changed', file, line, name: subject.name, after: { kind: 'newBound', bound }, affects }];
  });
}

function ceilingsIn(tables: Tables, declarations: readonly Declaration[]): Promise<Map<Declaration, Ceilings>> {
  return tables.ask(declarations, async ({ inspector, entries }, some) => {
    const known = new Set((await inspector.constraints(true)).printed.match(/\S+/g));
    const asked = some.map(async (each) => {
      const bounds = await inspector.ceilingsOf(entries.get(each.path)?.reference ?? each.path);
      return [each, { bounds, known }] as const;
    });
    return Promise.all(asked);
  });
}
