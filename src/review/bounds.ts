// Finds where another proof has put a `Type` of its statement below more universes.
//
// Rocq lets the level of a plain `Type` float, and nearly every use of a library orders it. A theorem that comes to use
// `list A` no longer applies to a type that is above the argument of `list`. That is worth a line, but stops no change.
// It weakens if the theorem no longer applies to a type that the project declares, or to any two types that it did.

import type { Builds } from '../compare/builds.js';
import type { Difference } from '../compare/differences.js';
import type { Matching } from '../compare/matching.js';
import { type Declaration, ownerIn, type Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import { affecting, type Finding } from '../messages/review.js';

interface Ceilings {
  /** For each `Type` in the statement. A bound by another of those has that one's place for its level, as in `<= #1`. */
  bounds: string[][];
  /** The levels among those above which the project has declared a type. */
  holding: ReadonlySet<string>;
  /** Every universe that its file knows. */
  known: ReadonlySet<string>;
}

/** One finding of each kind for each file. */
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
  const byFile = new Map<string, { subject: Declaration; bound: string; weakens: boolean }[]>();
  for (const [old, subject] of suspects) {
    const [was, is] = [had.get(old), has.get(subject)];
    const isNew = (bound: string, index: number): boolean => {
      const level = bound.slice(bound.indexOf(' ') + 1);
      // The project's own levels are numbered afresh in each build.
      const hasIdentity =
        level.startsWith('#') ||
        (was?.known.has(level) && !(/\.\d+$/.test(level) && ownerIn(subject.origin.idOf(level))));
      return !!hasIdentity && !was?.bounds[index]?.some((each) => each === bound || each === `< ${level}`);
    };
    const added = is?.bounds.flatMap((bounds, index) => bounds.filter((each) => isNew(each, index))) ?? [];
    const grave = added.find((each) => each.includes(' #') || is?.holding.has(each.slice(each.indexOf(' ') + 1)));
    const bound = grave ?? added[0];
    if (bound)
      remember(byFile, `${!grave} ${subject.origin.file}`, () => []).push({ subject, bound, weakens: !!grave });
  }
  return [...byFile.values()].flatMap(([first, ...others]): Finding[] => {
    if (!first) return [];
    const { subject, bound, weakens } = first;
    const [line, affects] = [subject.item?.statement.line ?? 1, affecting(others.map((each) => each.subject.name))];
    const [kind, { file }] = [weakens ? 'meaning_changed' : 'proof_changed', subject.origin] as const;
    return [{ kind, file, line, name: subject.name, after: { kind: 'newBound', bound }, affects }];
  });
}

function ceilingsIn(tables: Tables, declarations: readonly Declaration[]): Promise<Map<Declaration, Ceilings>> {
  return tables.ask(declarations, async ({ inspector, entries }, some) => {
    const known = new Set((await inspector.constraints(true)).printed.match(/\S+/g));
    const isProjects = async ({ origin }: Declaration, level: string): Promise<boolean> => {
      const owner = /\.u\d+$/.test(level) && (await inspector.pathOf(level.slice(0, level.lastIndexOf('.'))));
      return !!owner && !!ownerIn(origin.idOf(owner)) && inspector.isBelowItsType(level);
    };
    const asked = some.map(async (each) => {
      const ceilings = await inspector.ceilingsOf(entries.get(each.path)?.reference ?? each.path);
      const own = ceilings.map(({ level }) => level);
      const holding = new Set<string>();
      for (const level of new Set(ceilings.flatMap(({ bounds }) => bounds.map((bound) => bound.split(' ')[1] ?? ''))))
        if (await isProjects(each, level)) holding.add(level);
      const bounds = ceilings.map(({ level, bounds }, index) => [
        ...bounds.map((bound) =>
          bound.replace(/\S+$/, (above) => (own.includes(above) ? `#${own.indexOf(above)}` : above)),
        ),
        // Rocq gives one name to levels that have become equal.
        ...own.flatMap((other, place) => (other === level && place !== index ? `<= #${place}` : [])),
      ]);
      return [each, { bounds, holding, known }] as const;
    });
    return Promise.all(asked);
  });
}
