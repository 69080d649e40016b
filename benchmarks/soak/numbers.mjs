// Seeded choices.
import { createHash } from 'node:crypto';

/** One stream for each seed and name, so that a caller's choices do not depend on how the others are scheduled. */
export function chance(seed, name) {
  let drawn = 0;
  const below = (limit) => createHash('sha1').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}
