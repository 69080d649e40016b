// Where a name is defined and used. Rocq resolves the name; sources and `.glob` files say where it stands.

import { Build } from '../build/build.js';
import type { Graph } from '../build/graph.js';
import { installedLoadPath, resolveLibrary } from '../build/load-path.js';
import type { Unit } from '../build/unit.js';
import { read } from '../files/access.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault, isLasting } from '../messages/fault.js';
import type { Location } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Place } from '../messages/request.js';
import { isWithin } from '../process/paths.js';
import { readLocated } from '../syntax/located.js';
import { declaredNames } from '../syntax/declarations.js';
import { Document } from '../syntax/document.js';
import { qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import { encode, Source } from '../syntax/source.js';
import type { Call } from './call.js';
import { query } from './queries.js';
import { filesUnder } from './survey.js';

interface Symbol {
  /** The full path, and its two halves: the library, and the name inside it. */
  path: string;
  library: string;
  inner: string[];
  source?: string;
}

export function findDefinition(call: Call, spelling: string, symbol: string, place: Place): Promise<Outcome> {
  return withSymbol(call, spelling, symbol, place, (found) => {
    const document = found.source && new Document(call.read(found.source), found.source);
    const locations = document ? [locationOf(document.source, definingLine(document, found.inner))] : [];
    return { kind: 'definition', symbol, ...found, locations };
  });
}

export function findReferences(call: Call, spelling: string, symbol: string, place: Place): Promise<Outcome> {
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
      if (call.snapshot.content(file)?.bytes.includes(spelt) && (await mayUse(graph, file, found)))
        units.push(await graph.unit(file));
    }
    const statuses = await new Build(call.services, graph, call.buildOptions).run(units.filter(({ listed }) => listed));
    const locations = units.flatMap((unit) =>
      referencesIn(call.snapshot, unit, found, 'compiled' in (statuses.get(unit) ?? {})),
    );
    return { kind: 'references', path: found.path, locations };
  });
}

async function withSymbol(
  call: Call,
  spelling: string,
  symbol: string,
  place: Place,
  use: (found: Symbol, graph: Graph, unit: Unit) => Outcome | Promise<Outcome>,
): Promise<Outcome> {
  const located = await query(call, spelling, place, ['Locate'], symbol);
  if (located.kind !== 'answered') return located;
  const entries = readLocated(located.output);
  const path = (entries.find(({ visible }) => visible) ?? entries[0])?.path;
  if (!path) throw new Fault('unknown_name', { kind: 'unknownSymbol', name: symbol });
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
          : resolveLibrary(call.snapshot, { name: library }, loadPath).find(({ module }) => module.length === length);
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
    if (isLasting(error)) return false;
    throw error;
  }
}

function referencesIn(
  snapshot: Snapshot,
  { file, output }: Unit,
  { library, inner }: Symbol,
  compiled: boolean,
): Location[] {
  const source = new Source(read(snapshot, file), file);
  const name = inner.at(-1) ?? lastPart(library);
  const glob = compiled && snapshot.text(output.replace(/vo$/, 'glob'));
  if (!glob) {
    const uses = new Document(source.bytes, file).sentences.filter(
      (sentence) => identifiers(sentence.code).includes(name) && !declaredNames(sentence).includes(name),
    );
    const lines = uses.flatMap(({ line, text }) =>
      text.split('\n').flatMap((part, index) => (identifiers(part).includes(name) ? [line + index] : [])),
    );
    return [...new Set(lines)].map((line) => ({ ...locationOf(source, line), approximate: true }));
  }
  const lines = [...glob.matchAll(/^R(\d+):\d+ (\S+) (\S+) (\S+) /gm)].flatMap(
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
