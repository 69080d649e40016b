// Finds the project's instances, coercions and canonical structures that give a meaning to the libraries' own terms.

import { Inspector } from '../questions/inspector.js';
import { readTyped } from '../questions/listings.js';
import { freeNamesIn } from '../questions/terms.js';
import { lastPart } from '../syntax/sentence.js';
import { isOwn } from './job.js';
import type { Position } from './position.js';
import type { Probe } from './probe.js';

/**
 * Of the project's globals in an explicit term, those that are not `written` and that Rocq can only have looked up: no
 * other has one in its type, and its own type has nothing of the project's.
 */
export async function orphansIn(
  probe: Probe,
  position: Position,
  term: string,
  written: readonly string[],
): Promise<string[]> {
  const inspector = new Inspector((question) => probe.ask(position, question, { setUp: 'Set Printing All.' }));
  const ownIn = async (text: string): Promise<string[]> => {
    const paths = await Promise.all(freeNamesIn(text).map((name) => inspector.pathOf(name)));
    return paths.filter((path) => path !== undefined).filter((path) => isOwn(probe.job, path));
  };
  const own = await ownIn(term);
  const isWritten = (path: string): boolean => written.some((each) => lastPart(each) === lastPart(path));
  if (own.every(isWritten)) return [];
  const inTypes = await Promise.all(
    own.map(async (path) => ownIn(readTyped(await inspector.ask(`Check @${path}.`))?.type ?? '')),
  );
  return own.filter((path, index) => !isWritten(path) && !inTypes[index]?.[0] && !inTypes.flat().includes(path));
}
