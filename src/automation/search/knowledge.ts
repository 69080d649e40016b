// Gathers what a search may learn from: the proofs above its own, and the sources that the file loads.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { LRUCache } from 'lru-cache';
import type { LoadedSource } from '../../messages/request.js';
import { type Example, isTactic } from '../../retrieval/examples.js';
import type { Ranking } from '../../retrieval/ranking.js';
import { type Theorem, theoremsAmong } from '../../retrieval/theorems.js';
import { Document, type Item } from '../../syntax/document.js';
import { splitText } from '../../syntax/lexer.js';
import { Habits } from './habits.js';
import type { Lemmas } from './lemmas.js';

export interface Knowledge {
  /** Of the theorem to be proved. */
  name: string;
  habits: Habits;
  lemmas: Lemmas;
  ssreflect: boolean;
  /** The variables and hypotheses of the open sections, which every goal has and few proofs take apart. */
  ambient: ReadonlySet<string>;
}

/** By the digest of a source. A root keeps them from one search to the next. */
export type Digests = LRUCache<string, Theorem[]>;

const ITEMS_AT_ONCE = 50;
const MOST_TEACHERS = 300;
/** What a step gains by standing just above the proof, and by belonging to a like theorem. */
const [NEARNESS, KINSHIP] = [0.08, 0.25];

export async function theoremsOfSource({ file, digest, bytes }: LoadedSource, digests: Digests): Promise<Theorem[]> {
  const theorems = digests.get(digest) ?? (await theoremsInBatches(new Document(bytes, file).items));
  digests.set(digest, theorems);
  return theorems;
}

/** The thread has provers to attend to meanwhile. */
export async function theoremsInBatches(items: readonly Item[]): Promise<Theorem[]> {
  const theorems: Theorem[] = [];
  for (let at = 0; at < items.length; at += ITEMS_AT_ONCE)
    theorems.push(...(await yieldToEventLoop(theoremsAmong(items.slice(at, at + ITEMS_AT_ONCE)))));
  return theorems;
}

/** `examplesOf` has those of the proofs that have been run. The others teach their tactics alone. */
export function habitsOf(
  name: string,
  ranking: Ranking,
  features: readonly string[],
  above: readonly Theorem[],
  examplesOf: (theorem: Theorem) => Example[] | undefined,
): Habits {
  const habits = new Habits(name);
  for (const { item, score } of ranking.neighbours(features, MOST_TEACHERS)) {
    const written = (): Example[] =>
      splitText(item.script ?? '').flatMap((each) => (isTactic(each) && !each.lacks ? [{ tactic: each.code }] : []));
    habits.learn(item, examplesOf(item) ?? written(), KINSHIP * score + (above.includes(item) ? NEARNESS : 0));
  }
  return habits;
}
