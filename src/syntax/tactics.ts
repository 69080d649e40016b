// The parts of a tactic, as far as its brackets show them.

/** With all that is in brackets blanked. */
export function masked(text: string, blank = ' '): string {
  let depth = 0;
  return text.replace(/[^]/g, (character) => {
    if ('([{'.includes(character)) depth++;
    const hidden = depth > 0;
    if (')]}'.includes(character) && depth > 0) depth--;
    return hidden ? blank : character;
  });
}

/** Cuts at each match that is outside all brackets. */
export function splitOutside(text: string, separator: RegExp): string[] {
  const outside = masked(text, '_');
  const cuts = [...outside.matchAll(separator)];
  return [0, ...cuts.map(({ index, 0: found }) => index + found.length)]
    .map((start, place) => text.slice(start, cuts[place]?.index).trim())
    .filter(Boolean);
}
