// Seeded choices, and counts of misses.
import { createHash } from 'node:crypto';

/** One stream for each seed and name, so that a caller's choices do not depend on how the others are scheduled. */
export function chance(seed, name) {
  let drawn = 0;
  const below = (limit) => createHash('sha1').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

export function none(misses, what) {
  return { holds: misses.length === 0, text: [`${misses.length} ${what}`, ...misses.slice(0, 5)].join('\n') };
}
