// Gives a call a build in a scratch folder, with provers that see it.

import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { OverlayBuild, type OverlayOptions } from '../build/overlay.js';
import { leavingOutBroken } from '../build/broken-proofs.js';
import { Gate, type GateServices } from '../compare/gate.js';
import type { TableServices } from '../declarations/tables.js';
import { otherNames } from '../project/links.js';
import { PROJECT_FILES } from '../project/markers.js';
import { askWorker, type Question } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits, foldersAround } from './dependents.js';
import { filesThatMaySee, generateSources } from './generated.js';

/**
 * The call must start again if the disk has changed meanwhile, since the result may then mix two states of it. What
 * only `describes` sources is as true of them as they were read, so it names those that have changed and stands.
 */
export function withOverlay<T>(
  call: Call,
  { describes, ...how }: Pick<OverlayOptions, 'fallback' | 'distrusted'> & { describes?: boolean },
  use: (build: OverlayBuild) => Promise<T>,
): Promise<T> {
  const { services } = call;
  const options = { ...call.buildOptions, ...how, askWorker: askingFor(call) };
  return OverlayBuild.of(services, call.graph(), options, async (build) => {
    const result = await use(build);
    const files = describes ? call.snapshot.drift() : [];
    const isSourceOrList = (path: string): boolean =>
      path.endsWith('.v') || PROJECT_FILES.includes(basename(path)) || call.snapshot.kind(path) === 'folder';
    if (files[0] && files.every(isSourceOrList)) call.notices.push({ kind: 'editedMeanwhile', files });
    else call.confirm();
    return result;
  });
}

export function askingFor(call: Call): OverlayOptions['askWorker'] {
  const build = randomUUID();
  return (file, bytes, operation, prepared) => {
    const leave = call.services.supervisor.enter(prepared.unit.root);
    // A repair keeps what it finds for its next attempt, so an edit to the file must neither stop it nor wait for it.
    const question: Question = operation.kind === 'repair' ? { file, edits: true, sharing: 'apart' } : { file };
    return askWorker(call, { ...question, build }, bytes, operation, prepared).finally(leave);
  };
}

export function tableServices({ services: { compiler, store }, caller: { signal } }: Call): TableServices {
  return { jobs: compiler.jobs, store, signal };
}

/** `files` are those to be edited. Each file that the edit reaches is added to `reached`, and to the call's basis. */
export async function withGate<T>(
  call: Call,
  files: readonly string[],
  use: (gate: Gate) => Promise<T>,
  reached = new Set<string>(),
): Promise<T> {
  for (const file of files) reached.add(call.snapshot.realPath(file));
  const result = await withOverlay(call, { fallback: leavingOutBroken() }, async (build) => {
    const generated = await generateSources(call, build.graph, await filesThatMaySee(call, build.graph, files));
    const dependents: GateServices['dependents'] = async (graph, some) => {
      const found = (await dependentUnits(call, graph, some)).map(({ file }) => file);
      for (const file of [...some, ...found]) reached.add(call.snapshot.realPath(file));
      // Whoever creates a source adds it there, which would start the plan again.
      for (const { projectFile } of new Set(files.map((file) => graph.root(file))))
        if (projectFile) reached.add(call.snapshot.realPath(projectFile.path));
      return found;
    };
    // One that imports what the edit reaches is found as a dependent. Any other matters only if it may take an import.
    call.isIrrelevant = (source) => !build.graph.mayImport(basename(source, '.v'));
    const folders = await foldersAround(call, build.graph, files);
    const services = {
      ...tableServices(call),
      progress: call.caller.progress,
      dependents,
      generated: new Set(generated.keys()),
      folders,
      otherNames: otherNames(call.snapshot.unrecorded(), folders, call.services.config),
    };
    return use(new Gate(services, generated.size > 0 ? build.with(generated) : build));
  });
  call.basis = { files: [...reached], confirm: (): void => call.confirm() };
  return result;
}
