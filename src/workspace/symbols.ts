// Where a name is defined and used. Rocq resolves the name; sources and the index of uses say where it stands.

import { Build } from '../build/build.js';
import type { Graph } from '../build/graph.js';
import { isInstalled } from '../build/load-path.js';
import { globBeside, type Unit } from '../build/unit.js';
import { declarationAt, definingLine, type Origin, originOf, placeOfUse } from '../declarations/origin.js';
import { sourcesLoadedBy } from '../index/theorems.js';
import { declaredTarget, type IndexedFile, TACTIC, type Target, usesIn } from '../declarations/uses.js';
import { Fault, unlessLasting } from '../messages/fault.js';
import type { Location } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Place } from '../messages/request.js';
import { paced } from '../process/turns.js';
import { theoremsAmong } from '../retrieval/theorems.js';
import { Document, type Item } from '../syntax/document.js';
import { readLocated } from '../questions/located.js';
import { lastPart } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import { askWorker, whenPrepared } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits, filesAround } from './dependents.js';
import { query } from './queries.js';

type Found = Origin & { kind: string };

export function findDefinition(call: Call, spelling: string, symbol: string, place: Place): Promise<Outcome> {
  return withSymbol(
    call,
    spelling,
    symbol,
    place,
    (found) => {
      const document = found.source && new Document(call.read(found.source), found.source);
      const locations = document ? [declarationAt(document, definingLine(document, found.inner))] : [];
      return { ...found, kind: 'definition', symbol, locations };
    },
    tacticNotations,
  );
}

/** They have no name that Rocq could resolve, so each is looked for in the sources that the file loads. */
function tacticNotations(call: Call, file: string, symbol: string): Promise<Outcome> {
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const loaded = [file, ...(await sourcesLoadedBy(graph, await graph.unit(file)))];
    const spelling = loaded.filter((each) => call.snapshot.content(each)?.bytes.includes(encode(`"${symbol}"`)));
    const locations = spelling.flatMap((each) => {
      const document = new Document(call.read(each), each);
      return theoremsAmong(document.items)
        .filter(({ kind, name }) => kind === 'tactic' && name === symbol)
        .map(({ line }) => declarationAt(document, line));
    });
    return { kind: 'tacticNotations', symbol, locations };
  });
}

export function findReferences(call: Call, spelling: string, symbol: string, place: Place): Promise<Outcome> {
  return withSymbol(call, spelling, symbol, place, async (found, graph, asking) => {
    const spelt = encode(lastPart(found.path));
    const units = (await mayUse(call, graph, asking, found)).filter(({ file }) => call.read(file).includes(spelt));
    const statuses = await new Build(call.services, graph, call.buildOptions).run(units.filter(({ listed }) => listed));
    const { target, item } = targetOf(call, found, place);
    const locations: Location[] = [];
    for await (const unit of paced(units)) {
      const { file } = unit;
      const document = new Document(call.read(file), file);
      const glob = 'compiled' in (statuses.get(unit) ?? {}) ? call.snapshot.text(globBeside(unit)) : undefined;
      const indexed = { document, library: unit.module.join('.'), glob, ask: bindingsIn(call, file) };
      const uses = (await usesIn(indexed, [target])).filter((use) => use.target === target && !use.declares);
      // A line is listed once, with the column of its first use.
      const lines = new Map(uses.toReversed().map((use) => [document.source.lineOf(use.start), use]));
      locations.push(...[...lines.values()].reverse().map((use) => placeOfUse(use)));
    }
    const unnamed = item && /^(?:Instance|Canonical|Coercion)$/.test(item.statement.keyword);
    const registered = locations.some(({ text = '' }) =>
      /\b(?:Hint|Existing|Canonical|Coercion|Notation)\b/.test(text),
    );
    return { kind: 'references', path: found.path, locations, usedUnnamed: unnamed || registered };
  });
}

async function withSymbol(
  call: Call,
  spelling: string,
  symbol: string,
  place: Place,
  use: (found: Found, graph: Graph, unit: Unit) => Outcome | Promise<Outcome>,
  ofTactic?: typeof tacticNotations,
): Promise<Outcome> {
  const located = await query(call, spelling, place, ['Locate'], symbol);
  if (located.kind !== 'answered') return located;
  const entries = readLocated(located.output);
  const entry = entries.find(({ visible }) => visible) ?? entries[0];
  const isNotation = /^Tactic Notation /m.test(located.output);
  if (!entry && isNotation && ofTactic) return ofTactic(call, await call.file(spelling), symbol);
  if (!entry) throw new Fault('unknown_name', { kind: isNotation ? 'tacticNotation' : 'unknownSymbol', name: symbol });
  const file = await call.file(spelling);
  return call.retryOnChange(async () => {
    const graph = call.graph();
    const unit = await graph.unit(file);
    return use({ ...originOf(call.snapshot, unit, entry.path), kind: entry.kind }, graph, unit);
  });
}

/** Inside a section, the path that Rocq gives has the section's name in it, or nothing but the variable's. */
function targetOf(call: Call, found: Found, { line = Infinity }: Place): { target: Target; item?: Item } {
  const { source, library, inner, kind, path } = found;
  const own = (kind === 'Ltac' ? TACTIC : '') + path;
  const short = lastPart(path);
  const items = source ? new Document(call.read(source), source).items : [];
  const item =
    items.findLast((each) => declaredTarget(library, each, short) === own) ??
    items.findLast(
      (each) =>
        declaredTarget(library, each, short) &&
        (kind === 'Variable'
          ? each.statement.line <= line
          : each.blocks.map(({ name }) => name).join() === inner.slice(0, -1).join()),
    );
  return { target: (item && declaredTarget(library, item, short)) ?? own, item };
}

/** Any file may use what an installed library declares. */
async function mayUse(call: Call, graph: Graph, asking: Unit, { source, path }: Origin): Promise<Unit[]> {
  const files = await filesAround(call, graph, [asking.file]);
  if (source && !isInstalled(call.snapshot, asking.toolchain, source)) {
    const units = [await graph.unit(source), ...(await dependentUnits(call, graph, [source], files))];
    return units.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file));
  }
  const spelling = files.filter((file) => call.snapshot.content(file)?.bytes.includes(encode(lastPart(path))));
  return (await Promise.all(spelling.map((file) => unlessLasting(graph.unit(file))))).flatMap((unit) => unit ?? []);
}

function bindingsIn(call: Call, file: string): IndexedFile['ask'] {
  return async (unresolved) => {
    const answer = await unlessLasting(
      whenPrepared(call, { file }, (prepared, bytes) =>
        askWorker(call, { file }, bytes, { kind: 'bindings', unresolved }, prepared),
      ),
    );
    return answer?.outcome.kind === 'bindings' ? answer.outcome.bindings : undefined;
  };
}
