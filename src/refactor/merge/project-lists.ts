// Holds a merged project file's list of sources to the merged files. Under make, no build of unsaved text sees that list.

import type { Graph } from '../../build/graph.js';
import type { Texts } from '../../compare/gate.js';
import { type Diagnostic, errorAt } from '../../messages/findings.js';

/** By each project file that the texts are in or below, its sources. */
function listsOf(graph: Graph, texts: Texts): Map<string, string[]> {
  const projectFiles = [...texts.keys()].flatMap((path) => graph.readableRoot(path)?.projectFile ?? []);
  return new Map(projectFiles.map(({ path, listed }) => [path, listed.filter((file) => file.endsWith('.v'))]));
}

export function newlyListed(old: Graph, now: Graph, texts: Texts): string[] {
  const before = new Set([...listsOf(old, texts).values()].flat());
  return [...listsOf(now, texts).values()].flat().filter((file) => !before.has(file));
}

/** One side may list a source that the other has removed, or import one that the other no longer lists. */
export async function listErrors(old: Graph, now: Graph, texts: Texts): Promise<Diagnostic[]> {
  const keyOf = ({ file, message }: Diagnostic): string => JSON.stringify([file, message]);
  const known = new Set((await errorsIn(old, texts)).map(keyOf));
  return (await errorsIn(now, texts)).filter((each) => !known.has(keyOf(each)));
}

async function errorsIn(graph: Graph, texts: Texts): Promise<Diagnostic[]> {
  const errors: Diagnostic[] = [];
  for (const [list, listed] of listsOf(graph, texts))
    for (const file of listed) {
      const isThere = !!graph.snapshot.content(file);
      if (!isThere) errors.push(errorAt(list, 1, { kind: 'listedButMissing', path: file }));
      for (const { unit, line } of isThere ? (await graph.links(await graph.unit(file))).units : [])
        if (!unit.theory && unit.root.projectFile?.path === list && !listed.includes(unit.file))
          errors.push(errorAt(file, line, { kind: 'importsUnlisted', path: unit.file, list }));
    }
  return errors;
}
