// Has the projects' own builds generate their sources, since those may import what an edit or a change reaches.

import { basename, dirname, join } from 'node:path';
import type { Graph } from '../build/graph.js';
import { unlessLasting } from '../messages/fault.js';
import { stanzasOf } from '../project/dune-file.js';
import { inBuildFolder } from '../project/dune-theory.js';
import { buildFilesOf } from '../project/makefile.js';
import { atomsOf } from '../project/sexp.js';
import type { Bytes } from '../syntax/source.js';
import type { Call } from './call.js';
import { filesAround } from './dependents.js';

/** Those of dune's theories, and of the roots whose build files name a folder of `files`. No other Makefile is run. */
export async function filesThatMaySee(call: Call, graph: Graph, files: readonly string[]): Promise<string[]> {
  const homes = new Set(files.map((file) => graph.root(file).folder));
  const maySee = (file: string): boolean => {
    const root = graph.readableRoot(file);
    if (!root || root.theory || homes.has(root.folder)) return !!root;
    const texts = [...root.watched, ...buildFilesOf(graph.snapshot, root.makefiles)].map((path) =>
      graph.snapshot.text(path),
    );
    return [...homes].some((home) => texts.some((text) => text?.includes(basename(home))));
  };
  const around = await filesAround(call, graph, files);
  return [...new Map(around.map((file) => [dirname(file), file])).values()].filter(maySee);
}

/** For the folders of `files`. make writes its own into the tree; dune's are returned, as if they stood beside the others. */
export async function generateSources(call: Call, graph: Graph, files: readonly string[]): Promise<Map<string, Bytes>> {
  const { snapshot } = graph;
  const texts = new Map<string, Bytes>();
  for (const [folder, file] of new Map(files.map((each) => [dirname(each), each]))) {
    const { theory, makefiles = [] } = graph.readableRoot(file) ?? {};
    const rules = theory
      ? stanzasOf(snapshot, folder, theory.workspace).stanzas.filter((each) => each[0] === 'rule')
      : [];
    const named = rules.flatMap(atomsOf).flatMap((atom) => (/^[\w']+\.v$/.test(atom) ? [join(folder, atom)] : []));
    const missing = [...new Set(named)].filter((path) => !snapshot.kind(path));
    const mayGenerate = buildFilesOf(snapshot, makefiles).some((path) =>
      /^[^\t#=\n]*(?:\.v|\))\s*:(?!=)/m.test(snapshot.text(path) ?? ''),
    );
    const unit = (missing[0] ?? mayGenerate) && (await unlessLasting(graph.unit(file)));
    if (unit && unit.plan) await graph.generateAll([unit], dirname(unit.plan.makefile));
    if (!unit || !unit.theory || !missing[0] || !call.services.settings.build) continue;
    const { workspace } = unit.theory;
    const outputs = missing.map((path) => inBuildFolder(workspace, path));
    await call.services.dune.build(workspace, unit.toolchain, outputs, { alone: true }, call.caller.signal);
    for (const path of missing) {
      const bytes = snapshot.renewed().content(inBuildFolder(workspace, path))?.bytes;
      if (bytes !== undefined) texts.set(path, bytes);
    }
  }
  return texts;
}
