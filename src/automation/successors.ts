// What a name that has gone may have become.

import { distance } from 'fastest-levenshtein';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { lastPart } from '../syntax/sentence.js';
import { hypotheses } from './hints.js';

const MOST_SUCCESSORS = 12;
const SHORTEST_GLOBAL = 3;
/** The standard library's old words for its operations. */
const SYNONYMS: Record<string, string> = {
  plus: 'add',
  minus: 'sub',
  mult: 'mul',
  S: 'succ',
  O: '0',
  n: '',
  Sn: 'succ',
  sym: 'comm',
};

/** Names in scope that share most words with it, or are spelt nearly like it. */
export async function successorsOf(runner: Runner, state: State, gone: string): Promise<string[]> {
  const wanted = wordsOf(gone);
  const short = lastPart(gone);
  const fragments = new Set([
    ...wanted.filter((word) => word.length > 2),
    short.slice(0, Math.max(3, short.length >> 1)),
    short.slice(-Math.max(3, short.length >> 1)),
  ]);
  const found = new Set((await hypotheses(runner, state)).filter((name) => distance(name, short) <= short.length / 4));
  // Such a name was a local one.
  for (const fragment of gone.length < SHORTEST_GLOBAL ? [] : fragments) {
    const answer = await runner.query(state, `Search "${fragment}".`);
    for (const hit of Array.isArray(answer) ? answer : []) found.add(/^[^\s:]+/.exec(hit)?.[0] ?? '');
  }
  const likeness = (name: string): number => {
    const words = wordsOf(name);
    const shared = wanted.filter((word) => words.includes(word)).length;
    return (
      (2 * shared) / (wanted.length + words.length) +
      1 -
      distance(short, lastPart(name)) / Math.max(short.length, lastPart(name).length)
    );
  };
  return [...found]
    .map((name) => ({ name, likeness: likeness(name) }))
    .sort((a, b) => b.likeness - a.likeness || a.name.length - b.name.length)
    .slice(0, MOST_SUCCESSORS)
    .map(({ name }) => name);
}

function wordsOf(name: string): string[] {
  return lastPart(name)
    .split('_')
    .map((word) => (Object.hasOwn(SYNONYMS, word) ? (SYNONYMS[word] ?? '') : word))
    .filter(Boolean);
}
