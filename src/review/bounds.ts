// Finds where a change has put a `Type` of a statement below more universes.
//
// Rocq lets the level of a plain `Type` float, and nearly every use of a library orders it. A theorem that comes to use
// `list A` no longer applies to a type that is above the argument of `list`. That is worth a line, but stops no change.
// It weakens if the theorem no longer applies to a type that the project declares, or to any two types that it did.

import { isDeepStrictEqual } from 'node:util';
import type { Builds, Comparison } from '../compare/builds.js';
import { type Declaration, type Id, ownerIn, pathIn, type Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import { affecting, type Finding } from '../messages/review.js';
import { type Constraint, relationOf } from '../questions/constraints.js';
import type { Described } from '../questions/inspector.js';
import { levelsIn } from '../questions/levels.js';

interface Bound {
  strict: boolean;
  /** As Rocq prints it. Another `Type` of the same statement has its place for a name, as in `#1`. */
  level: string;
  /** The type that the project has declared above that level. */
  holder?: Id;
}

interface Ceilings {
  /** For each `Type` in the statement, and then in the definitions that it is made of. */
  bounds: Bound[][];
  /** Every universe that its file knows. */
  known: ReadonlySet<string>;
}

/** One finding of each kind for each file. */
export async function boundsAdded(builds: Builds, comparison: Comparison): Promise<Finding[]> {
  const { pairs } = comparison.matching;
  const suspects = suspectsIn(comparison);
  const [had, has] = await Promise.all([
    ceilingsIn(builds.old, [...suspects.keys()]),
    ceilingsIn(builds.now, [...suspects.values()]),
  ]);
  const compared = new Set(comparison.after.flatMap(({ declarations }) => declarations.map(({ id }) => id)));
  const earlier = new Map([...pairs].map(([old, now]) => [now.id, old.id]));
  const byFile = new Map<string, { subject: Declaration; bound: string; weakens: boolean }[]>();
  for (const [old, subject] of suspects) {
    const was = had.get(old);
    const isNew = ({ strict, level, holder }: Bound, index: number): boolean => {
      const before = was?.bounds[index]?.filter((each) => each.strict || !strict) ?? [];
      if (holder) {
        const then = compared.has(holder) ? earlier.get(holder) : holder;
        return !!then && !before.some((each) => each.holder === then);
      }
      // The project's own levels are numbered afresh in each build.
      const hasIdentity =
        level.startsWith('#') ||
        (was?.known.has(level) && !(/\.\d+$/.test(level) && ownerIn(subject.origin.idOf(level))));
      return !!hasIdentity && !before.some((each) => each.level === level);
    };
    const added =
      has.get(subject)?.bounds.flatMap((bounds, index) => bounds.filter((each) => isNew(each, index))) ?? [];
    const grave = added.find(({ level, holder }) => holder ?? level.startsWith('#'));
    const found = grave ?? (scriptOf(old) === scriptOf(subject) ? undefined : added[0]);
    if (!found) continue;
    const bound = `${relationOf(found)} ${found.level}`;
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

function scriptOf({ item }: Declaration): string | undefined {
  return item?.sentences.map(({ code }) => code).join();
}

/** Any text of its file can bound a declaration, and so can a tactic that has changed in another. */
function suspectsIn({ before, after, matching, differences }: Comparison): Map<Declaration, Declaration> {
  const reported = new Set(differences.flatMap(({ kind, subject }) => (kind === 'proof_changed' ? [] : subject)));
  const hasSameMacros = isDeepStrictEqual(
    before.flatMap(({ macros }) => macros),
    after.flatMap(({ macros }) => macros),
  );
  const textOf = ({ origin }: Declaration): string => origin.document.source.bytes;
  const mayBeBound = (old: Declaration, now: Declaration): boolean =>
    [now.type, now.isType ? now.body : undefined].some((term) => term?.text.includes('Type@{'))
      ? !hasSameMacros || textOf(old) !== textOf(now)
      : now.type.globals.some(ownerIn) && scriptOf(old) !== scriptOf(now);
  return new Map([...matching.pairs].filter(([old, now]) => !reported.has(now) && mayBeBound(old, now)));
}

function ceilingsIn(tables: Tables, declarations: readonly Declaration[]): Promise<Map<Declaration, Ceilings>> {
  return tables.ask(declarations, async ({ inspector, entries }, some) => {
    const graph = await inspector.constraints(true);
    const known = new Set(graph.printed.match(/\S+/g));
    const described = new Map<string, Promise<Described | undefined>>();
    const holders = new Map<string, Promise<Id | undefined>>();
    const holderOf = ({ origin }: Declaration, level: string): Promise<Id | undefined> =>
      remember(holders, level, async () => {
        const owner = /\.u\d+$/.test(level) && (await inspector.pathOf(level.slice(0, level.lastIndexOf('.'))));
        const id = owner ? origin.idOf(owner) : '';
        return ownerIn(id) && (await inspector.isBelowItsType(level)) ? id : undefined;
      });
    /** A statement may keep its `Type`s in the project's definitions, as `Lemma t : Reflexive` does. */
    const levelsBeneath = async ({ id, type, isType, origin }: Declaration): Promise<string[]> => {
      const [reached, levels] = [new Set([...(isType ? [id] : []), ...type.globals].filter(ownerIn)), [] as string[]];
      for (const each of reached) {
        const path = pathIn(each);
        const found = await remember(described, path, () => inspector.describe(entries.get(path)?.reference ?? path));
        if (!found?.isType || !found.body) continue;
        levels.push(...levelsIn(found.body.text));
        for (const next of found.body.globals.map(origin.idOf).filter(ownerIn)) reached.add(next);
      }
      return levels;
    };
    const asked = some.map(async (each) => {
      const ceilings = await inspector.ceilingsOf(entries.get(each.path)?.reference ?? each.path);
      const own = ceilings.map(({ level }) => level);
      const boundOf = async ({ upper: level, strict }: Constraint): Promise<Bound> =>
        own.includes(level)
          ? { strict, level: `#${own.indexOf(level)}` }
          : { strict, level, holder: await holderOf(each, level) };
      const bounds = ceilings.map(async ({ level, bounds }, index) => [
        ...(await Promise.all(bounds.map(boundOf))),
        // Rocq gives one name to levels that have become equal.
        ...own.flatMap((other, place) =>
          other === level && place !== index ? { strict: false, level: `#${place}` } : [],
        ),
      ]);
      const beneath = (await levelsBeneath(each)).map(async (level) =>
        (await Promise.all(graph.above(level).map(boundOf))).filter(({ holder }) => holder),
      );
      return [each, { bounds: await Promise.all([...bounds, ...beneath]), known }] as const;
    });
    return Promise.all(asked);
  });
}
