// Searches for lemmas, by a pattern or for a goal, in scope and in what the file could import.

import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Graph } from '../build/graph.js';
import { installedLoadPath, librariesIn, resolveLibrary } from '../build/load-path.js';
import type { Unit } from '../build/unit.js';
import type { Snapshot } from '../files/snapshot.js';
import { sourcesLoadedBy, theoremsIn, theoremsOf } from '../index/theorems.js';
import type { SearchHit } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Place } from '../messages/request.js';
import { paced } from '../process/turns.js';
import { moduleOf } from '../project/root.js';
import { FeatureIndex } from '../retrieval/feature-index.js';
import { featuresOf, nameFeatures, statementFeatures } from '../retrieval/features.js';
import { Ranking } from '../retrieval/ranking.js';
import type { Theorem } from '../retrieval/theorems.js';
import { requireSentence } from '../syntax/imports.js';
import { lastPart } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import { ask, askWorker, whenPrepared } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits, filesAround } from './dependents.js';
import { asImport, importedFor } from './queries.js';

/** Stands in `from` for every root and installed library. */
const EVERYWHERE = '*';
const RESULTS = 15;
const SIMILAR = 3;
/** Each must be built and loaded. */
const MOST_LIBRARIES = 4;
const MOST_FROM_TEXT = 200;

export async function search(
  call: Call,
  spelling: string,
  place: Place,
  pattern: string,
  wanted: string[],
): Promise<Outcome> {
  const file = await call.file(spelling);
  const imports = importedFor(call, file);
  return call.retryOnChange(async () => {
    call.read(file);
    const graph = call.graph(call.snapshot.unrecorded());
    const unit = await graph.unit(file);
    const { named, others } = await librariesMeantBy(call, graph, unit, wanted);
    const isFragment = /^[\p{L}\p{N}_' ]+$/u.test(pattern) && !/(?:^| )_(?: |$)/.test(pattern);
    const matching = await theoremsMatching(graph.snapshot, [...others.keys()], pattern, isFragment);
    const loadable = isFragment
      ? []
      : [...new Set(matching.map((each) => each.file))].flatMap((each) =>
          others.get(each)?.loadable ? [others.get(each)?.name ?? ''] : [],
        );
    const from = [...named, ...loadable.slice(0, MOST_LIBRARIES)];
    const question = { file, proving: true, extra: [...imports, ...from].map(asImport) };
    const { outcome } = await whenPrepared(call, question, (prepared, bytes) => {
      const projectModules = prepared.needs.map(({ module }) => module.join('.'));
      return askWorker(
        call,
        question,
        bytes,
        { kind: 'search', place, pattern, imports, from, projectModules },
        prepared,
      );
    });
    // Rocq's own search knows no tactics, and no library that it has not loaded.
    const loaded = isFragment ? [file, ...(await sourcesLoadedBy(graph, unit))] : [];
    const tactics = (await theoremsMatching(graph.snapshot, loaded, pattern, true)).filter(
      ({ kind }) => kind === 'tactic',
    );
    const unloaded = matching.filter(
      (each) => !from.includes(others.get(each.file)?.name ?? '') && !loaded.includes(each.file),
    );
    const read = [...tactics, ...unloaded].map((each) =>
      hitOf(each, tactics.includes(each) ? undefined : others.get(each.file)?.name),
    );
    if (outcome.kind !== 'found')
      return outcome.kind === 'queryRefused' && read[0] ? { kind: 'found', results: read } : outcome;
    return {
      ...outcome,
      results: [
        ...outcome.results,
        ...read.filter(({ name, tactic }) => tactic ?? !outcome.results.some((hit) => hit.name === name)),
      ],
    };
  });
}

export async function searchForGoal(call: Call, spelling: string, place: Place): Promise<Outcome> {
  const file = await call.file(spelling);
  return call.retryOnChange(async () => {
    const { outcome: surveyed } = await ask(call, { file }, { kind: 'survey', place });
    if (surveyed.kind !== 'surveyed') return surveyed;
    const graph = call.graph(call.snapshot.unrecorded());
    const unit = await graph.unit(file);
    const loaded = new Set(await sourcesLoadedBy(graph, unit));
    const repository = await filesAround(call, graph, [file]);
    const barred = new Set([file, ...(await dependentUnits(call, graph, [file], repository)).map((each) => each.file)]);
    const reachable = librariesIn(graph.snapshot, unit.flags.loadPath).filter(
      ({ source = file }) => !loaded.has(source) && !barred.has(source),
    );
    const libraries = new Map(reachable.map(({ source = '', module }) => [source, module.join('.')]));
    const above = theoremsOf(graph.snapshot, file).filter(({ line }) => line < surveyed.line);
    const features = [...statementFeatures(surveyed.goal), ...nameFeatures(surveyed.name)];
    const ranking = new Ranking(above);
    for (const source of [...loaded, ...libraries.keys()])
      ranking.add(await yieldToEventLoop(theoremsOf(graph.snapshot, source)));
    ranking.addFound(surveyed.hits);

    const ranked = ranking
      .candidates(features, 3 * RESULTS)
      .map(({ name, theorem }) => ({ name, library: libraries.get(theorem?.file ?? '') }));
    const extra = [...new Set(ranked.slice(0, RESULTS).flatMap(({ library }) => library ?? []))].slice(
      0,
      MOST_LIBRARIES,
    );
    const askWith = async (some: readonly string[]): Promise<Outcome> => {
      const candidates = ranked.filter(({ library }) => !library || some.includes(library));
      return (
        await ask(call, { file, extra: some.map(asImport) }, { kind: 'premises', place, candidates, count: RESULTS })
      ).outcome;
    };
    // A library that the file does not import must not stop the search by being broken.
    const whole = await askWith(extra);
    const outcome = whole.kind === 'found' ? whole : await askWith([]);
    const finished = new FeatureIndex<Theorem>();
    for await (const each of paced(await theoremsIn(graph.snapshot, repository)))
      if (each.script && (each.file !== file || each.line !== surveyed.line)) finished.add(each, each.features);
    const similar = finished
      .nearest(features, SIMILAR)
      .map(({ item: { file, line, name, statement, script = '' } }) => ({ file, line, name, statement, script }));
    return outcome.kind === 'found' ? { ...outcome, similar } : outcome;
  });
}

/** A name that is no library on the load path may begin the names of several, in any root or installed. `others` are by source. */
async function librariesMeantBy(
  call: Call,
  graph: Graph,
  unit: Unit,
  wanted: readonly string[],
): Promise<{ named: string[]; others: Map<string, { name: string; loadable: boolean }> }> {
  const loadPath = [...installedLoadPath(unit.toolchain), ...unit.flags.loadPath];
  const prefixes = wanted.filter(
    (name) => name === EVERYWHERE || !resolveLibrary(graph.snapshot, { name }, loadPath)[0],
  );
  const all = new Map<string, { name: string; loadable: boolean }>();
  for (const file of prefixes[0] ? await filesAround(call, graph, [unit.file]) : []) {
    const root = graph.readableRoot(file);
    if (root) all.set(file, { name: moduleOf(file, root).join('.'), loadable: false });
  }
  for (const { source, module } of prefixes[0] ? librariesIn(graph.snapshot, loadPath) : [])
    if (source) all.set(source, { name: module.join('.'), loadable: true });
  for (const file of prefixes[0]
    ? [unit.file, ...(await dependentUnits(call, graph, [unit.file])).map((each) => each.file)]
    : [])
    all.delete(file);
  const begins = (name: string, prefix: string): boolean =>
    prefix === EVERYWHERE || `.${name}.`.includes(`.${prefix}.`);
  const known = prefixes.filter(
    (prefix) => prefix === EVERYWHERE || [...all.values()].some(({ name }) => begins(name, prefix)),
  );
  return {
    named: wanted.filter((name) => !known.includes(name)),
    others: new Map([...all].filter(([, { name }]) => known.some((prefix) => begins(name, prefix)))),
  };
}

/** By the text alone: fragments of the name, or the names and symbols of a pattern. Shortest first. */
async function theoremsMatching(
  snapshot: Snapshot,
  files: readonly string[],
  pattern: string,
  byName: boolean,
): Promise<Theorem[]> {
  const words = byName
    ? pattern.split(' ').filter(Boolean)
    : featuresOf(pattern.replace(/\?\w+/g, '_')).filter((word) => !word.includes(' '));
  const spelling: string[] = [];
  for (const file of words[0] ? files : []) {
    const bytes = (await yieldToEventLoop(snapshot.content(file)))?.bytes;
    if (words.every((word) => bytes?.includes(encode(word)))) spelling.push(file);
  }
  return (await theoremsIn(snapshot, spelling))
    .filter(({ name, features, hidden }) => !hidden && words.every((word) => (byName ? name : features).includes(word)))
    .sort((a, b) => a.statement.length - b.statement.length)
    .slice(0, MOST_FROM_TEXT);
}

function hitOf({ name, statement, kind }: Theorem, library: string | undefined): SearchHit {
  const rest = statement
    .slice(statement.indexOf(` ${lastPart(name)}`) + lastPart(name).length + 1)
    .replace(/^ *:? *|\.$/g, '');
  const require = library && requireSentence(library);
  return kind === 'tactic'
    ? { name, type: statement.slice(0, 200), require, tactic: true }
    : { name, type: rest, require };
}
