// Searches for lemmas by name or by shape, and ranks what it finds.

import { counted, type SearchHit } from '../../messages/result.js';
import { requireSentence } from '../../syntax/imports.js';
import { qualifiedNames } from '../../syntax/names.js';
import { fragment } from '../../syntax/script.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Runner, Stop } from '../runner.js';
import type { State } from '../state.js';
import { spotAt } from '../target.js';
import type { Handler } from './context.js';
import { answeredAt, oneSentence, rejection, withImports } from './query.js';

const WORDS = /^[\p{L}\p{N}_'. ]+$/u;
const SCOPED = / (?:inside|outside|in) [\p{L}\p{N}_'. ]+$/u;

export const search: Handler<'search'> = async (
  { runner, document },
  { place, pattern, imports, from, projectModules },
) => {
  const spot = await spotAt(runner, document, place);
  const base = await withImports(runner, spot.state, imports);
  if (base.failure) return rejection(runner, spot, base.state, base.failure);
  const text = fragment(pattern);

  const here = await find(runner, base.state, text);
  const hits = new Map(here.hits.map((hit) => [hit.name, hit]));
  const inProject = new Set<string>();
  for (const reading of projectModules.length > 0 && !SCOPED.test(text) ? here.readings : []) {
    const answer = await runner.query(base.state, `Search ${reading} inside ${projectModules.join(' ')}.`);
    for (const { name } of Array.isArray(answer) ? answer.flatMap(readHit) : []) inProject.add(name);
  }
  let { failure } = here;
  for (const library of from) {
    const extended = await withImports(runner, base.state, [library]);
    if (extended.failure) return rejection(runner, spot, base.state, extended.failure);
    const there = await find(runner, extended.state, text);
    if (!there.failure) failure = undefined;
    for (const hit of there.hits)
      if (!hits.has(hit.name)) hits.set(hit.name, { ...hit, require: requireSentence(library) });
  }
  if (failure) return rejection(runner, spot, base.state, failure);

  const own = new Set(document.items.flatMap(qualifiedNames).map(lastPart));
  const origin = ({ name }: SearchHit): number => (own.has(lastPart(name)) ? 0 : inProject.has(name) ? 1 : 2);
  const named = ({ name }: SearchHit): number => (lastPart(name) === lastPart(text) ? 0 : name.includes(text) ? 1 : 2);
  // Of two lemmas that match, the one that says less beyond the pattern is the likelier.
  const results = [...hits.values()].sort(
    (a, b) =>
      origin(a) - origin(b) || named(a) - named(b) || a.type.length - b.type.length || a.name.localeCompare(b.name),
  );
  return { result: { ...answeredAt(spot), summary: `${counted(results.length, 'result')}.`, results } };
};

/** Tries the readings of a pattern, group by group, until one finds something. */
async function find(
  runner: Runner,
  state: State,
  text: string,
): Promise<{ hits: SearchHit[]; readings: string[]; failure?: Stop }> {
  const quoted = text
    .split(/ +/)
    .map((word) => `"${word}"`)
    .join(' ');
  let groups = [[`(${text})`], [text]];
  if (WORDS.test(text)) groups = text.includes(' ') ? [[`(${text})`], [text], [quoted]] : [[quoted, text]];
  if (text.includes('"') || SCOPED.test(text)) groups = [[text], [`(${text})`]];
  if (/^[^\s\p{L}\p{N}_"()]+$/u.test(text)) groups = [[quoted]];

  let failure: Stop | undefined;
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

function readHit(message: string): SearchHit[] {
  const [, name, type] = /^([^\s:]+):\s+([^]*)$/.exec(message) ?? [];
  return name && type ? [{ name, type: type.replace(/\s+/g, ' ').replace(/ \(use "About" .*\)$/, '') }] : [];
}
