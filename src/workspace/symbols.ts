// Where a name is defined and used. Rocq resolves the name; sources and `.glob` files say where it stands.

import { readFileSync } from 'node:fs';
import { Build } from '../build/build.js';
import type { Graph, Unit } from '../build/graph.js';
import { installedLoadPath } from '../build/load-path.js';
import { readLocated } from '../verify/probe.js';
import { read } from '../files/access.js';
import { Fault } from '../messages/fault.js';
import type { Place } from '../messages/request.js';
import { counted, type Location, type Result } from '../messages/result.js';
import { isWithin } from '../process/paths.js';
import { statOf } from '../project/evidence.js';
import { declaredNames } from '../syntax/declarations.js';
import { Document } from '../syntax/document.js';
import { qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';
import { encode, Source } from '../syntax/source.js';
import type { Call } from './call.js';
import { query } from './queries.js';
import { filesUnder, isBuiltByProject } from './survey.js';

interface Symbol {
  /** The full path, and its two halves: the library, and the name inside it. */
  path: string;
  library: string;
  inner: string[];
  source?: string;
}

export function findDefinition(call: Call, spelling: string, symbol: string, place: Place): Promise<Result> {
  return withSymbol(call, spelling, symbol, place, (found) => {
    if (!found.source)
      return {
        status: 'ok',
        summary: `${found.path} is in the library ${found.library}, whose source is not installed.`,
        locations: [],
      };
    const document = new Document(read(found.source), found.source);
    const line = definingLine(document, found.inner);
    return { status: 'ok', summary: `${symbol} is ${found.path}.`, locations: [locationOf(document.source, line)] };
  });
}

export function findReferences(call: Call, spelling: string, symbol: string, place: Place): Promise<Result> {
  return withSymbol(call, spelling, symbol, place, async (found, graph, asking) => {
    const { workspaceRoot } = call.services.access;
    const known = (await graph.closure([asking])).order.map(({ root }) => root.folder);
    const folders = [
      ...(isWithin(workspaceRoot, asking.file) ? [workspaceRoot] : []),
      ...known,
      ...call.services.supervisor.folders,
    ];
    const spelt = encode(lastPart(found.path));
    const units: Unit[] = [];
    for (const file of new Set(folders.flatMap((folder) => filesUnder(call, folder)))) {
      if (readFileSync(file).includes(spelt, 0, 'latin1') && (await mayUse(graph, file, found)))
        units.push(await graph.unit(file));
    }
    const verdicts = await new Build(call.services, graph, call.buildOptions).run(units.filter(isBuiltByProject));
    const locations = units.flatMap((unit) => referencesIn(unit, found, 'compiled' in (verdicts.get(unit) ?? {})));
    const guessed = locations.filter(({ approximate }) => approximate).length;
    const caveat = guessed > 0 ? ` ${guessed} are matched by spelling alone, in files that are not compiled.` : '';
    return {
      status: 'ok',
      summary: `${counted(locations.length, 'line')} with a use of ${found.path}.${caveat}`,
      locations,
    };
  });
}

async function withSymbol(
  call: Call,
  spelling: string,
  symbol: string,
  place: Place,
  use: (found: Symbol, graph: Graph, unit: Unit) => Result | Promise<Result>,
): Promise<Result> {
  if (!new RegExp(`^${QUALIFIED_NAME}$`, 'u').test(symbol))
    throw new Fault(
      'invalid_argument',
      `\`symbol\` must be a name, and "${symbol}" is not one. locate_term finds notations.`,
    );
  const located = await query(call, spelling, place, ['Locate'], symbol);
  if (located.status !== 'ok') return located;
  const entries = readLocated(located.output ?? '');
  const path = (entries.find(({ visible }) => visible) ?? entries[0])?.path;
  if (!path)
    throw new Fault(
      'unknown_name',
      `Rocq knows nothing called ${symbol} there. search_lemmas finds names by a fragment.`,
    );
  const file = await call.file(spelling);
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const unit = await graph.unit(file);
    const loadPath = [...installedLoadPath(unit.toolchain), ...unit.flags.loadPath];
    const parts = path.split('.');
    const own = unit.module.join('.');
    for (let length = parts.length; length > 0; length--) {
      const library = parts.slice(0, length).join('.');
      const provided =
        library === own
          ? { source: file }
          : graph.loadPaths.resolve({ name: library }, loadPath).find(({ module }) => module.length === length);
      if (provided) return use({ path, library, inner: parts.slice(length), source: provided.source }, graph, unit);
    }
    // A hypothesis or a section variable has no path.
    return use({ path, library: own, inner: parts, source: file }, graph, unit);
  });
}

/** What a functor or an `Include` declared has no line of its own; then the nearest enclosing name answers. */
function definingLine({ items, source }: Document, inner: readonly string[]): number {
  for (let length = inner.length; length > 0; length--) {
    const name = inner[length - 1] ?? '';
    const stem = name.replace(/_(?:ind|rect|rec|sind|obligation_\d+)$|^Build_/, '');
    const matches = (wanted: string): typeof items =>
      items.filter((item) =>
        qualifiedNames(item).some(
          (each) =>
            lastPart(each) === wanted &&
            each
              .split('.')
              .slice(0, -1)
              .every((module) => inner.includes(module)),
        ),
      );
    const [spelt, candidates] = matches(name).length > 0 ? [name, matches(name)] : [stem, matches(stem)];
    const depth = (item: (typeof items)[number]): number => item.blocks.filter(({ kind }) => kind === 'Module').length;
    const item = candidates.toSorted((a, b) => depth(a) - depth(b)).at(-1);
    if (!item) continue;
    // A constructor or a field is on a line of its own.
    const [first, last] = [item.statement.line, source.lineOf(item.statement.end)];
    for (let line = first; line <= last; line++) if (identifiers(source.lineText(line)).includes(spelt)) return line;
    return first;
  }
  return 1;
}

async function mayUse(graph: Graph, file: string, { source }: Symbol): Promise<boolean> {
  try {
    const unit = await graph.unit(file);
    return (
      !source ||
      isWithin(unit.toolchain.library, source) ||
      (await graph.closure([unit])).order.some((each) => each.file === source)
    );
  } catch (error) {
    // One root's trouble stays in that root.
    if (error instanceof Fault && !error.data.retryable) return false;
    throw error;
  }
}

function referencesIn({ file, output }: Unit, { library, inner }: Symbol, compiled: boolean): Location[] {
  const source = new Source(read(file), file);
  const name = inner.at(-1) ?? lastPart(library);
  const glob = output.replace(/vo$/, 'glob');
  if (!compiled || !statOf(glob)) {
    const uses = new Document(source.bytes, file).sentences.filter(
      (sentence) => identifiers(sentence.code).includes(name) && !declaredNames(sentence).includes(name),
    );
    const lines = uses.flatMap(({ line, text }) =>
      text.split('\n').flatMap((part, index) => (identifiers(part).includes(name) ? [line + index] : [])),
    );
    return [...new Set(lines)].map((line) => ({ ...locationOf(source, line), approximate: true }));
  }
  const lines = [...readFileSync(glob, 'utf8').matchAll(/^R(\d+):\d+ (\S+) (\S+) (\S+) /gm)].flatMap(
    ([, offset, from, modules = '', used]) => {
      const path = [modules, used].filter((part) => part !== '<>').join('.');
      return from === library && path === inner.join('.') ? [source.lineOf(source.start + Number(offset))] : [];
    },
  );
  return [...new Set(lines)].sort((a, b) => a - b).map((line) => locationOf(source, line));
}

function locationOf(source: Source, line: number): Location {
  return { file: source.file, line, text: source.lineText(line).trim().slice(0, 160) };
}
