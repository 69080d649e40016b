// Holds a merged build to its two sides. Each declaration must say what it says on one of them, and none may go
// that neither side has removed.

import { buildAffected, type Builds, compareBuilds, type Comparison } from '../../compare/builds.js';
import type { Difference } from '../../compare/differences.js';
import { findingsOf } from '../../compare/findings.js';
import { referencesChanged } from '../../compare/references.js';
import type { Tables } from '../../declarations/tables.js';
import type { Conflict, Side } from '../../messages/merging.js';
import { type Finding, weakens } from '../../messages/review.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { lastPart } from '../../syntax/sentence.js';
import { type Histories, OTHER, SIDES } from './histories.js';
import type { Twins } from './twins.js';

/** `ours` compares our side with the merged build, and `files` are those that their side has changed. */
export async function meaningsLost(
  { builds, ours, theirs }: { builds: Builds; ours: Comparison; theirs: Tables },
  files: readonly string[],
  { base }: Histories,
  twins: readonly Twins[],
): Promise<Conflict[]> {
  const isOther = (each: Difference): boolean => !!each.part && weakens(each);
  const isNew = ({ old, assumption }: Difference): boolean => !old && !assumption;
  const suspects = ours.differences.filter((each) => isOther(each) || isNew(each));
  const fromTheirs = { ...builds, old: theirs };
  const affected = await buildAffected(fromTheirs, [...files, ...suspects.map(({ subject }) => subject.origin.file)]);
  const other = await compareBuilds(fromTheirs, affected);
  const [changed, added] = [isOther, isNew].map((test) => new Set(other.differences.filter(test).map(idOf)));
  const unmeant = suspects.filter((each) => changed?.has(idOf(each)) || (isOther(each) && added?.has(idOf(each))));

  const removable = new Set([
    ...[...base.byId.values()].flatMap(({ item }) => (item ? shortNamesOf(item) : [])),
    ...twins.map(({ rename }) => rename.from),
  ]);
  const lost = [...ours.differences, ...other.differences].filter(
    ({ kind, subject }) => kind === 'removed' && subject.item && !removable.has(lastPart(subject.path)),
  );
  const describe = (difference: Difference): Conflict[] => {
    const { matching } = isOther(difference) ? ours : other;
    const own = isNew(difference)
      ? other.differences.find((each) => idOf(each) === idOf(difference) && each.part)
      : difference;
    return findingsOf(own ? [own] : [], matching).map(({ file, line, name, before, after }) => ({
      kind: 'meaning',
      file,
      line,
      name,
      [isNew(difference) ? 'theirs' : 'ours']: before,
      merged: typeof after === 'string' ? after : undefined,
    }));
  };
  const written = unmeant.filter(({ subject }) => subject.item);
  return [
    ...[...(written[0] ? written : unmeant), ...lost].flatMap(describe),
    ...(await commandsChanged({ ours: [builds, ours], theirs: [fromTheirs, other] })),
  ];
}

/** The same for notations, tactics and hints, which are in no row of a table. */
async function commandsChanged(sides: Record<Side, [Builds, Comparison]>): Promise<Conflict[]> {
  const found = { ours: await referencesChanged(...sides.ours), theirs: await referencesChanged(...sides.theirs) };
  const agreesWith = (side: Side, { file, name }: Finding): boolean => {
    const { before, after } = sides[side][1];
    const has = before.some(({ document }) => document.sentences.some(({ code }) => code === name));
    const isReached = after.some((each) => each.file === file);
    return !isReached || (has && !found[side].some((each) => each.file === file && each.name === name));
  };
  const conflicts = SIDES.flatMap((side) =>
    found[side]
      .filter((each) => !agreesWith(OTHER[side], each))
      .map(({ file, line, name, before, after }): [string, Conflict] => [
        `${file} ${line}`,
        { kind: 'meaning', file, line, name, [side]: before, merged: after as string },
      ]),
  );
  return [...new Map(conflicts).values()];
}

function idOf({ subject }: Difference): string {
  return subject.id;
}
