// Makes a script's bullets fit the place where it is put.

import { Fault } from '../messages/fault.js';
import { BRACE, bulletsInReach, caseEnd, type Focus, freeBullet, markOf } from './focus.js';
import type { Sentence } from './sentence.js';
import { decode, type Splice } from './source.js';

/**
 * The script's text, changed so that it cannot leave the goal that it is for: a bullet that would be taken for one
 * of those in `focus` gets a free mark.
 */
export function fitted(script: readonly Sentence[], focus: Focus): string {
  const [first] = script;
  if (!first) return '';
  if (caseEnd(script, 0, [{ mark: BRACE, margin: '' }]) < script.length)
    throw new Fault('invalid_argument', { kind: 'strayBrace' });
  const bullets = outsideBraces(script).filter(({ structure }) => structure === 'bullet');
  const splices: Splice[] = [];
  const rename = (sentence: Sentence, text: string): void => {
    splices.push({ start: sentence.end - markOf(sentence).length, end: sentence.end, text });
  };

  // Callers often copy the bullet that the admit already stands under.
  const copied = bullets[0] === first && bullets.filter((each) => markOf(each) === markOf(first)).length === 1;
  if (copied) rename(first, ' '.repeat(markOf(first).length));
  const own = bullets.slice(copied ? 1 : 0);
  const taken = [...focus, ...own.map((each) => ({ mark: markOf(each), margin: '' }))];
  for (const clashing of bulletsInReach(focus)) {
    const clashes = own.filter((each) => markOf(each) === clashing);
    if (clashes.length === 0) continue;
    const mark = freeBullet(taken);
    taken.push({ mark, margin: '' });
    for (const each of clashes) rename(each, mark);
  }
  return decode(first.source.splice(splices));
}

function outsideBraces(script: readonly Sentence[]): Sentence[] {
  let depth = 0;
  return script.filter(({ structure, undone }) => {
    if (structure === 'open' && !undone) depth++;
    if (structure === 'close' && !undone) depth--;
    return depth === 0;
  });
}
