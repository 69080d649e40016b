// Searches for lemmas by name or by shape, and ranks what it finds.

import { basename } from 'node:path';
import { hypotheses } from '../automation/hints.js';
import type { Runner } from '../engine/runner.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import type { SearchHit } from '../messages/findings.js';
import { cursorAt } from '../script/target.js';
import type { Document } from '../syntax/document.js';
import { requireSentence } from '../syntax/imports.js';
import { readHit } from '../questions/listings.js';
import { qualifiedNames } from '../syntax/names.js';
import { fragment } from '../syntax/script.js';
import { lastPart } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { findInScopes, SCOPED } from './patterns.js';
import { rejection, withImports } from './query.js';
import { wayTo } from './report.js';

export const search: Handler<'search'> = async (
  { runner, document },
  { place, pattern, imports, from, projectModules },
) => {
  const cursor = await cursorAt(runner, document, place);
  const base = await withImports(runner, cursor.state, imports);
  if (base.failure) return rejection(runner, cursor, base.state, base.failure);
  const text = fragment(pattern).replace(/^Search\s+/, '');

  const hits = new Map<string, SearchHit>();
  const inProject = new Set<string>();
  const inLibraries = new Set<string>();
  const failures: SentenceFailure[] = [];
  for (const library of [undefined, ...from]) {
    const { state, failure } = await withImports(runner, base.state, library ? [library] : []);
    if (failure) return rejection(runner, cursor, base.state, failure);
    const found = await findInScopes(runner, state, text);
    if (found.failure) failures.push(found.failure);
    for (const hit of found.hits)
      if (!hits.has(hit.name)) hits.set(hit.name, library ? { ...hit, require: requireSentence(library) } : hit);
    for (const name of await namesInside(runner, state, found.readings, projectModules)) inProject.add(name);
    for (const name of await namesInside(runner, state, found.readings, library ? [library] : []))
      inLibraries.add(name);
  }
  // A pattern may make sense only with one of the libraries.
  if (failures[0] && failures.length > from.length) return rejection(runner, cursor, base.state, failures[0]);

  const origins = [new Set(await hypotheses(runner, base.state)), spellings(document), inProject, inLibraries, hits];
  const origin = ({ name }: SearchHit): number => origins.findIndex((names) => names.has(name));
  const named = ({ name }: SearchHit): number => (lastPart(name) === lastPart(text) ? 0 : name.includes(text) ? 1 : 2);
  // Of two lemmas that match, the one that says less beyond the pattern is the likelier.
  const results = [...hits.values()].sort(
    (a, b) =>
      origin(a) - origin(b) || named(a) - named(b) || a.type.length - b.type.length || a.name.localeCompare(b.name),
  );
  return { outcome: { kind: 'found', ...wayTo(cursor.reached), results } };
};

/** Every way in which Rocq may print the names that the file declares. */
function spellings({ items, source }: Document): Set<string> {
  const paths = items.flatMap(qualifiedNames).map((name) => [basename(source.file, '.v'), ...name.split('.')]);
  return new Set(paths.flatMap((parts) => parts.map((_, index) => parts.slice(index).join('.'))));
}

/** The results that come from those modules. */
async function namesInside(
  runner: Runner,
  state: State,
  readings: readonly string[],
  modules: readonly string[],
): Promise<string[]> {
  if (modules.length === 0) return [];
  const inside = modules.join(' ');
  const names: string[] = [];
  for (const reading of readings.filter((each) => !SCOPED.test(each))) {
    const answer = await runner.query(state, `Search ${reading} inside ${inside}.`);
    if (Array.isArray(answer)) names.push(...answer.flatMap(readHit).map(({ name }) => name));
  }
  return names;
}
