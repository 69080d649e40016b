// Finds what imports a file, at any remove and in any root.

import { basename, dirname } from 'node:path';
import type { Graph } from '../build/graph.js';
import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import type { Change } from '../files/change.js';
import { stampOf } from '../files/disk.js';
import type { Snapshot } from '../files/snapshot.js';
import { Fault, unlessLasting } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import { isWithin } from '../process/paths.js';
import { paced } from '../process/turns.js';
import { otherNames, ownSources } from '../project/links.js';
import { isWalked } from '../project/walk.js';
import { Document } from '../syntax/document.js';
import { fullName } from '../syntax/imports.js';
import { noticeableIn } from '../syntax/interface-changes.js';
import { possibleMentionsOf } from '../syntax/mentions.js';
import { isUnder, lastPart } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';
import type { Call } from './call.js';
import { filesUnder } from './survey.js';

/** The workspace, if the files are in it, and the roots outside it that they or this server know. */
export async function foldersAround(call: Call, graph: Graph, files: readonly string[]): Promise<string[]> {
  const { access, supervisor } = call.services;
  const { order } = await graph.closure(await Promise.all(files.map((file) => graph.unit(file))));
  const listed = [...new Set(order.flatMap((unit) => graph.listedOutside(unit)).map(dirname))];
  const folders = new Set([
    ...(files.some((file) => isWithin(access.workspaceRoot, file)) ? [access.workspaceRoot] : []),
    ...order.map(({ root }) => root.folder),
    ...listed,
    ...supervisor.folders,
  ]);
  const covers = (outer: string, inner: string): boolean =>
    outer !== inner && isWithin(outer, inner) && (!listed.includes(inner) || isWalked(outer, inner));
  return [...folders].filter((each) => ![...folders].some((other) => covers(other, each)));
}

export async function filesAround(call: Call, graph: Graph, files: readonly string[]): Promise<string[]> {
  const folders = await foldersAround(call, graph, files);
  return [...new Set(folders.flatMap((folder) => filesUnder(call, folder, graph.snapshot.unrecorded())))];
}

/**
 * Dependencies first, with the files themselves under the other names that links give them. Only a file that spells the name of one that is found is asked for its flags. Unless they are
 * looked for `among` some files, they include those that `--allow` rules out, since an edit can break those too.
 */
export async function dependentUnits(
  call: Call,
  graph: Graph,
  files: readonly string[],
  among?: readonly string[],
): Promise<Unit[]> {
  const folders = among ? [] : await foldersAround(call, graph, files);
  const { config } = call.services;
  const twins = graph.snapshot.observe((snapshot) => files.flatMap(otherNames(snapshot, folders, config)));
  // An edit to any other file starts nothing again.
  const candidates = graph.snapshot.observe((snapshot) => {
    const all = among ?? folders.flatMap((folder) => ownSources(snapshot, folder, config));
    const spellers = spellersAmong(snapshot, [...all, ...all.flatMap(otherNames(snapshot, folders, config))]);
    const reached = new Set([...files, ...twins]);
    for (const file of reached) for (const speller of spellers(file)) reached.add(speller);
    return [...reached];
  });
  // Nor does one that leaves the imports of a candidate as they are, unless that turns out to be an importer.
  graph.snapshot.observe((snapshot) =>
    candidates.map((file) => sourceOf(snapshot, file)?.imports.map(fullName).join() ?? ''),
  );
  const aside = graph.unrecorded();
  const spellers = spellersAmong(aside.snapshot, candidates);
  const found = new Set([...files, ...twins]);
  for (const file of found)
    for await (const speller of paced(spellers(file)))
      if (!found.has(speller) && (await reads(aside, speller, file))) found.add(speller);
  const units = await Promise.all([...found].slice(files.length).map((file) => graph.unit(file)));
  const wanted = new Set(units);
  return (await graph.closure(units)).order.filter((unit) => wanted.has(unit));
}

/** For a file, those whose imports spell its name. */
function spellersAmong(snapshot: Snapshot, files: readonly string[]): (file: string) => string[] {
  const spellers = new Map<string, string[]>();
  for (const file of files)
    for (const { name } of sourceOf(snapshot, file)?.imports ?? [])
      remember(spellers, lastPart(basename(name, '.v')), () => []).push(file);
  return (file) => spellers.get(basename(file, '.v')) ?? [];
}

/**
 * An import that gives the file's qualified name counts even if it is not found, since some build may give it other
 * flags. It does not if the importer's own load path has a place for that name.
 */
async function reads(graph: Graph, importer: string, file: string): Promise<boolean> {
  const unit = await unlessLasting(graph.unit(importer));
  const links = unit && (await unlessLasting(graph.links(unit)));
  if (!links) return false;
  if (file in links.inputs || links.units.some((link) => link.unit.file === file)) return true;
  const module = links.missing[0] && (await unlessLasting(graph.unit(file)))?.module;
  if (!module?.[1] || unit.flags.loadPath.some(({ name }) => isUnder(name, module.join('.')))) return false;
  return links.missing.some((wanted) => fullName(wanted) === module.join('.'));
}

/**
 * Importers that an edit makes stale are named once, until the file is built again. Those that it may break are named
 * every time, unless they `areSpared` for certain: all of them, or those that the edit was checked with.
 * The edit is written, so nothing here may fail the call.
 */
export async function noteImporters(
  call: Call,
  edits: readonly (Change & { file: string })[],
  areSpared: boolean | ReadonlySet<string>,
): Promise<void> {
  const removed = new Map(edits.flatMap(({ file, before, after }) => (after === undefined ? [[file, before]] : [])));
  const newlyStale = edits.filter(({ file }) => {
    const compiled = call.snapshot.unrecorded().stat(`${file}o`);
    return call.services.ledger.isNewlyStale(file, compiled && stampOf(compiled));
  });
  const files = (areSpared === true ? newlyStale : edits).map(({ file }) => file);
  const importers = files[0] ? await importersAfterEdit(call, files, removed) : [];
  const atRisk =
    areSpared === true ? [] : importers.filter((file) => !areSpared || !areSpared.has(call.snapshot.realPath(file)));
  const changes = !atRisk[0] ? [] : edits.map(({ before, after }) => noticeableIn(before, after));
  const disk = call.snapshot.renewed();
  const spells = (names: ReadonlySet<string>, bytes = encode('')): boolean =>
    [...names].some((name) => bytes.includes(encode(name))) && !!possibleMentionsOf(new Document(bytes), names)[0];
  const exposed = atRisk.filter((file) =>
    changes.some((names) => names === 'anything' || spells(names, disk.content(file)?.bytes)),
  );
  const stale = newlyStale[0] ? importers.filter((file) => !exposed.includes(file)) : [];
  if (exposed[0]) call.notices.push({ kind: 'mayBreak', files: exposed });
  if (stale[0]) call.notices.push({ kind: 'madeStale', files: stale });
}

/** `removed` has the last text of each file that has gone. */
export async function importersAfterEdit(
  call: Call,
  files: readonly string[],
  removed: ReadonlyMap<string, Bytes | undefined> = new Map(),
): Promise<string[]> {
  const disk = call.graph(call.snapshot.renewed());
  try {
    return (await dependentUnits(call, removed.size > 0 ? disk.with(removed) : disk, files)).map(({ file }) => file);
  } catch (error) {
    if (!(error instanceof Fault) && !call.caller.signal.aborted) throw error;
    return [];
  }
}

/** For an edit whose effect on importers no name shows. It takes the place of what the call has said of them. */
export function noteExposed(call: Call, files: string[]): void {
  const isCovered = (each: Notice): boolean =>
    (each.kind === 'mayBreak' || each.kind === 'madeStale') && each.files.every((file) => files.includes(file));
  if (files[0])
    call.notices.splice(0, Infinity, ...call.notices.filter((each) => !isCovered(each)), { kind: 'mayBreak', files });
}

/** The files with an import that a new source has taken from another library, or has made ambiguous. */
export async function displacedBy(call: Call, file: string): Promise<string[]> {
  const now = call.graph(call.snapshot.renewed());
  const then = now.with(new Map([[file, undefined]]));
  const importsIn = async (graph: Graph, importer: string): Promise<string | undefined> => {
    const links = await unlessLasting(graph.unit(importer).then((unit) => graph.links(unit)));
    return links && !links.missing[0] && !links.problems[0]
      ? links.units.map(({ unit }) => unit.file).join()
      : undefined;
  };
  const found: string[] = [];
  for (const speller of spellersAmong(
    now.snapshot,
    (await unlessLasting(filesAround(call, now, [file]))) ?? [],
  )(file)) {
    const before = speller === file ? undefined : await importsIn(then, speller);
    if (before !== undefined && before !== (await importsIn(now, speller))) found.push(speller);
  }
  return found;
}
