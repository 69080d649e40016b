// Finds the lemmas that the two sides have each added under names of their own, and that say the same.

import { basename } from 'node:path';
import type { Side } from '../../messages/merging.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Facts } from './facts.js';
import { type Histories, OTHER, type Placed } from './histories.js';
import type { Rename } from './renames.js';
import { betterOf } from './rivals.js';
import { THEOREMS } from '../../syntax/keywords.js';

/** `side` has added the one that goes, and `rename` sends its users to the other. */
export interface Twins {
  side: Side;
  dropped: Placed;
  kept: Placed;
  rename: Rename;
}

/** In one file the better proof stays. Across files it is the one that the other's file imports, unless that is open. */
export async function twinsIn(histories: Histories, facts: Facts): Promise<Twins[]> {
  const added = (side: Side): Placed[] =>
    [...histories[side].byId.values()].filter(
      ({ id, name, item }) =>
        name &&
        THEOREMS.has(item?.statement.keyword ?? '') &&
        !histories.base.byId.has(id) &&
        !histories[OTHER[side]].byId.has(id),
    );
  const [ours, theirs] = [added('ours'), added('theirs')];
  if (!ours[0] || !theirs[0]) return [];
  const meaningsOf = (side: Side, pieces: readonly Placed[]): Promise<(string | false | undefined)[]> =>
    Promise.all(pieces.map((piece) => facts.about(side, piece).then(({ isProof, meaning }) => isProof && meaning)));
  const [our, their] = await Promise.all([meaningsOf('ours', ours), meaningsOf('theirs', theirs)]);
  const found: Twins[] = [];
  for (const [at, piece] of theirs.entries()) {
    const twin = ours.find((each, index) => their[at] && our[index] === their[at] && isFree(each, found));
    const rivals = twin && { ours: twin, theirs: piece };
    const winner = rivals && (await keeperOf(rivals, facts));
    if (!rivals || !winner) continue;
    const [kept, dropped] = [rivals[winner], rivals[OTHER[winner]]];
    // That is a result, and no helper.
    if (dropped.item?.statement.keyword === 'Theorem') continue;
    const [from = '', to = ''] = [dropped, kept].map(({ name = '' }) => lastPart(name));
    const qualifiers = [basename(dropped.file, '.v'), ...(dropped.scope?.split('.') ?? [])];
    found.push({ side: OTHER[winner], kept, dropped, rename: { from, to, home: dropped.home, qualifiers } });
  }
  return found;
}

function isFree(piece: Placed, found: readonly Twins[]): boolean {
  return found.every(({ kept, dropped }) => kept !== piece && dropped !== piece);
}

async function keeperOf(rivals: Record<Side, Placed>, facts: Facts): Promise<Side | undefined> {
  const { ours, theirs } = rivals;
  const better = await betterOf(rivals, facts);
  if (ours.home === theirs.home) return ours.scope === theirs.scope ? better.kept : undefined;
  const upstream = (await facts.imports('theirs', theirs.file, ours.home))
    ? 'ours'
    : (await facts.imports('ours', ours.file, theirs.home)) && 'theirs';
  const isWorse = better.kept !== upstream && (better.because === 'finished' || better.because === 'assumesLess');
  return upstream && !isWorse ? upstream : undefined;
}
