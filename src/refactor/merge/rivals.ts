// Chooses between two proofs of one statement.

import type { Decisions, Side } from '../../messages/merging.js';
import { mentionsAdmit } from '../../syntax/admit-forms.js';
import type { Facts } from './facts.js';
import { type Placed, SIDES } from './histories.js';

type Choice = Decisions['proof'];

/** The finished one, then the one that assumes less, then a transparent one, then the shorter. Of two open ones, that which has got further. */
export async function betterOf(rivals: Record<Side, Placed>, facts: Facts): Promise<Choice> {
  const least = async (
    because: Choice['because'],
    measure: (side: Side, piece: Placed) => Promise<number> | number,
  ): Promise<Choice | undefined> => {
    const [ours = 0, theirs = 0] = await Promise.all(SIDES.map(async (side) => measure(side, rivals[side])));
    return ours === theirs ? undefined : { kept: ours < theirs ? 'ours' : 'theirs', because };
  };
  const finished = await least('finished', async (side, piece) => Number(!(await facts.about(side, piece)).isFinished));
  if (finished) return finished;
  const chosen = (await facts.about('ours', rivals.ours)).isFinished
    ? ((await least('assumesLess', (side, piece) => facts.assumptionsOf(side, piece))) ??
      (await least('transparent', (_side, { item }) => Number(item?.sentences.at(-1)?.keyword !== 'Defined'))) ??
      (await least('shorter', (_side, piece) => lengthOf(piece))))
    : await least('further', (_side, piece) => -lengthOf(piece));
  return chosen ?? { kept: 'ours', because: 'same' };
}

/** Of the steps of its script, without comments and layout. */
function lengthOf({ item }: Placed): number {
  const steps = item?.kind === 'proof' ? item.body.filter((each) => !mentionsAdmit(each)) : [];
  return steps.reduce((sum, { code }) => sum + code.length, 0);
}
