// Gives a search all that it may learn from, and keeps what it has learnt.

import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { workingFolderOf } from '../build/working-folder.js';
import type { Content } from '../files/disk.js';
import { asInstalled } from '../index/learner.js';
import { sourcesLoadedBy } from '../index/theorems.js';
import { withIdleCores } from '../machine/cores.js';
import type { LoadedSource, SearchOptions } from '../messages/request.js';
import type { Answer } from './ask.js';
import type { Call } from './call.js';

const MOST_HELPERS = 3;
/** The nearest teach most. The rest still give their statements and scripts. */
const MOST_LEARNT = { project: 64, installed: 16 };

export async function withSearch(
  call: Call,
  file: string,
  budgetMs: number,
  use: (search: SearchOptions) => Promise<Answer<'closeAdmits'>>,
): Promise<Answer<'closeAdmits'>> {
  const { learner, compiler } = call.services;
  const { version, sources, unlearnt } = await importsOfFile(call, file);
  const { text: examples } = await learner.recall(version, file);
  const answer = await withIdleCores(compiler.jobs.machine, MOST_HELPERS, (idleCores) =>
    use({ budgetMs, idleCores, sources, examples }),
  );
  const { outcome, slice } = answer;
  if (outcome.kind !== 'closedAdmits') return answer;
  if (outcome.examples) await learner.keep(version, file, outcome.examples);
  // Learning would take the cores from the searches that are still to come.
  if (slice?.hasPaused) return answer;
  const snapshot = call.snapshot.unrecorded();
  const coming = unlearnt.filter(({ unit, content }) =>
    learner.follow(unit, content, workingFolderOf(snapshot, unit, sourceOf(snapshot, unit.file)?.paths ?? [])),
  );
  if (coming[0]) call.notices.push({ kind: 'learning', count: coming.length });
  return answer;
}

async function importsOfFile(
  call: Call,
  file: string,
): Promise<{ version: string; sources: LoadedSource[]; unlearnt: { unit: Unit; content: Content }[] }> {
  call.read(file);
  const graph = call.graph(call.snapshot.unrecorded());
  const importer = await graph.unit(file);
  const { version } = importer.toolchain;
  const units = new Map((await graph.closure([importer])).order.map((unit) => [unit.file, unit]));
  const room = { ...MOST_LEARNT };
  const [sources, unlearnt] = [[] as LoadedSource[], [] as { unit: Unit; content: Content }[]];
  for (const path of await sourcesLoadedBy(graph, importer)) {
    const content = graph.snapshot.content(path);
    if (!content) continue;
    const isLearnt = content.bytes.includes('Qed') && room[units.has(path) ? 'project' : 'installed']-- > 0;
    const known = isLearnt ? await call.services.learner.recall(version, path) : undefined;
    sources.push({ file: path, digest: content.digest, bytes: content.bytes, examples: known?.text ?? '' });
    if (known && known.source !== content.digest)
      unlearnt.push({ unit: units.get(path) ?? asInstalled(path, importer), content });
  }
  return { version, sources, unlearnt };
}
