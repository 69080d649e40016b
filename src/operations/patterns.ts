// Puts a caller's pattern to Rocq's `Search`, in each of the ways in which it may be meant.

import type { Runner } from '../engine/runner.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import type { SearchHit } from '../messages/findings.js';
import { EXPLICIT } from '../script/sequent.js';
import { isKind } from '../syntax/errors.js';
import { readHit, readTyped } from '../questions/listings.js';
import { freeNamesIn } from '../questions/terms.js';
import { oneSentence } from './query.js';

const MOST_UNFOLDED = 200;
const WORDS = /^[\p{L}\p{N}_'. ]+$/u;
export const SCOPED = / (?:inside|outside|in) [\p{L}\p{N}_'. ]+$/u;

interface Found {
  hits: SearchHit[];
  readings: string[];
  failure?: SentenceFailure;
}

/** A notation may belong to a scope that only the goal opens, as in Iris. */
export async function findInScopes(runner: Runner, state: State, text: string): Promise<Found> {
  const plain = await find(runner, state, text);
  if (!plain.failure || !isKind(plain.failure.message, 'unknownNotation'))
    return withUnfolded(runner, state, text, plain);
  for (const [, key] of (await runner.printed(state, 'Print Scopes.')).matchAll(/Delimiting key is (\S+)/g)) {
    const scoped = await find(runner, state, `(${text})%${key}`);
    if (scoped.hits[0]) return scoped;
  }
  return plain;
}

/** Adds the lemmas that say it through a definition, as `right_distributive muln addn` does. */
async function withUnfolded(runner: Runner, state: State, text: string, found: Found): Promise<Found> {
  if (
    found.failure ||
    WORDS.test(text) ||
    !/\b_\b|\?/.test(text) ||
    (!found.readings.includes(`(${text})`) && found.hits[0])
  )
    return found;
  const explicit = (await runner.run(state, EXPLICIT)).state;
  const term = readTyped(await runner.printed(explicit, `Check (${text.replace(/\?\w+/g, '_')}).`))?.term ?? '';
  const constants = freeNamesIn(term.replace(/\?\w+(?:@\{.*?\})?/g, '_')).filter(
    (name) => !/^(?:eq|iff|is_true|nat|bool)$/.test(name),
  );
  const answer = constants[0] ? await runner.query(state, `Search ${constants.join(' ')}.`) : [];
  const others = (Array.isArray(answer) ? answer.flatMap(readHit) : []).filter(
    ({ name, type }) => !/[=↔]|<->/.test(type) && !found.hits.some((hit) => hit.name === name),
  );
  const inProof = (await runner.goals(state)) ? state : (await runner.run(state, 'Goal Prop.')).state;
  const matches = `intros; progress red; intros; lazymatch goal with |- context [${text}] => idtac end`;
  const tried = others.slice(0, MOST_UNFOLDED);
  const trials = tried.map(
    ({ name }, index) =>
      `try (assert_succeeds (let t := type of @${name} in assert t; [${matches} |]); idtac "${index}")`,
  );
  const passed = trials[0] ? await runner.query(inProof, `1: ${trials.join('; ')}.`) : [];
  return {
    ...found,
    hits: [...found.hits, ...(Array.isArray(passed) ? passed.flatMap((index) => tried[Number(index)] ?? []) : [])],
  };
}

/** Tries the readings of a pattern, group by group, until one finds something. */
async function find(runner: Runner, state: State, text: string): Promise<Found> {
  const quoted = text
    .split(/ +/)
    .map((word) => `"${word}"`)
    .join(' ');
  let groups = [[`(${text})`], [text]];
  if (WORDS.test(text)) groups = text.includes(' ') ? [[`(${text})`], [text], [quoted]] : [[quoted, text]];
  if (text.includes('"') || SCOPED.test(text)) groups = [[text], [`(${text})`]];
  if (/^[^\s\p{L}\p{N}_"()]+$/u.test(text)) groups = [[quoted]];

  let failure: SentenceFailure | undefined;
  let understood = false;
  for (const group of groups) {
    const found: { hits: SearchHit[]; readings: string[] } = { hits: [], readings: [] };
    for (const reading of group) {
      const sentence = await oneSentence(runner, state, `Search ${reading}.`, 'pattern');
      const answer = await runner.query(state, sentence.code);
      if (!Array.isArray(answer)) {
        failure ??= { ...answer, sentence };
        continue;
      }
      understood = true;
      found.hits = found.hits.concat(answer.flatMap(readHit));
      found.readings.push(reading);
    }
    if (found.hits.length > 0) return found;
  }
  return { hits: [], readings: [], failure: understood ? undefined : failure };
}
