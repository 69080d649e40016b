// Closes the admits of one file, and gives a search all that it may learn from.

import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { workingFolderOf } from '../build/working-folder.js';
import type { Intent } from '../compare/gate.js';
import type { Content } from '../files/disk.js';
import { asInstalled } from '../index/learner.js';
import { sourcesLoadedBy } from '../index/theorems.js';
import type { Exposed, Kept, LoadedSource, Operation, Operations } from '../messages/request.js';
import { withIdleCores } from '../machine/cores.js';
import { Document } from '../syntax/document.js';
import { mentionsOf } from '../syntax/mentions.js';
import { lastPart } from '../syntax/sentence.js';
import { type Answer, ask, type Question } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits } from './dependents.js';
import { editProof } from './editing.js';
import { withGate } from './overlays.js';

export type CloseOptions = Omit<Operations['closeAdmits'], 'search'> & { searchMs?: number; dryRun: boolean };

const MOST_HELPERS = 3;
/** The nearest teach most. The rest still give their statements and scripts. */
const MOST_LEARNT = { project: 64, installed: 16 };

export async function closeFileAdmits(
  call: Call,
  spelling: string,
  { searchMs: budgetMs, dryRun, ...request }: CloseOptions,
): Promise<Answer<'closeAdmits'>['outcome']> {
  if (!budgetMs) return editProof(call, spelling, { kind: 'closeAdmits', ...request }, dryRun, sparingUsers);
  const { learner, compiler } = call.services;
  const file = await call.file(spelling);
  const { version, sources, unlearnt } = await call.retryOnChange(() => importsOfFile(call, file));
  const { text: examples } = await learner.recall(version, file);
  const outcome = await withIdleCores(compiler.jobs.machine, MOST_HELPERS, (idleCores) =>
    editProof(
      call,
      file,
      { kind: 'closeAdmits', ...request, search: { budgetMs, idleCores, sources, examples } },
      dryRun,
      sparingUsers,
    ),
  );
  if (outcome.kind !== 'closedAdmits') return outcome;
  if (outcome.examples) await learner.keep(version, file, outcome.examples);
  const snapshot = call.snapshot.unrecorded();
  const coming = unlearnt.filter(({ unit, content }) =>
    learner.follow(unit, content, workingFolderOf(snapshot, unit, sourceOf(snapshot, unit.file)?.paths ?? [])),
  );
  if (coming[0]) call.notices.push({ kind: 'learning', count: coming.length });
  return outcome;
}

/**
 * A proof in the place of `Admitted` may take other variables of its section, be unfolded, or order universes. If
 * anything can notice, the gate says whether that does harm. Then the lemma keeps its type and, if need be, stays
 * opaque. If that is not enough, it stays admitted.
 */
async function sparingUsers(
  call: Call,
  question: Question,
  operation: Operation<'closeAdmits'>,
): Promise<Answer<'closeAdmits'>> {
  const { file } = question;
  const allows: Intent['allows'] = ({ kind, old, assumption }) =>
    kind === 'generalised' || !!assumption || !old || old.status === 'assumed';
  const attempt = async (keep?: Kept): Promise<{ answer: Answer<'closeAdmits'>; suspects: string[] }> => {
    const answer = await ask(call, question, { ...operation, keep });
    const { bytes, exposed = [] } = answer;
    const { noticed = [], inMacros = [] } = bytes && exposed[0] ? await noticedAmong(call, file, exposed) : {};
    // No build shows that a tactic or a notation has stopped working.
    if (!keep && inMacros[0]) return { answer, suspects: inMacros };
    const trial =
      bytes && noticed[0] && (await withGate(call, [file], (gate) => gate.check(new Map([[file, bytes]]), { allows })));
    return { answer, suspects: trial && trial.errors[0] ? noticed : [] };
  };
  let { answer, suspects } = await attempt();
  const names: string[] = [];
  for (const opaque of [false, false, true]) {
    if (!suspects[0]) return answer;
    if (!opaque && suspects.every((name) => names.includes(name))) continue;
    names.push(...suspects);
    ({ answer, suspects } = await attempt({ names, opaque }));
  }
  if (!suspects[0]) return answer;

  let left: string[] = [];
  while (suspects[0]) {
    left = [...left, ...suspects];
    ({ answer, suspects } = await attempt({ names, opaque: true, left }));
  }
  // Most of those are innocent, so each half of them gets another try.
  for (const groups = halvesOf(left); groups[0];) {
    const group = groups.shift() ?? [];
    const rest = left.filter((name) => !group.includes(name));
    const next = await attempt({ names, opaque: true, left: rest });
    if (next.suspects[0]) groups.push(...halvesOf(group));
    else [answer, left] = [next.answer, rest];
  }
  return answer;
}

function halvesOf(names: readonly string[]): string[][] {
  return names[1] ? [names.slice(0, names.length / 2), names.slice(names.length / 2)] : [];
}

/** `inMacros` are named by a tactic or a notation. An instance is used without being named. */
async function noticedAmong(
  call: Call,
  file: string,
  exposed: readonly Exposed[],
): Promise<{ noticed: string[]; inMacros: string[] }> {
  const importers = await dependentUnits(call, call.graph(), [file]);
  const documents = [file, ...importers.map((unit) => unit.file)].map((each) => new Document(call.read(each), each));
  const [noticed, inMacros] = [[] as string[], [] as string[]];
  for (const { name, toUsers } of exposed) {
    const [declaring, ...users] = documents.flatMap((each) => mentionsOf(each, new Set([lastPart(name)])));
    if (!toUsers || users[0] || !declaring || declaring.sentence.keyword === 'Instance') noticed.push(name);
    if (users.some(({ sentence }) => /^(?:Ltac2?|Tactic|Notation|Abbreviation)$/.test(sentence.keyword)))
      inMacros.push(name);
  }
  return { noticed, inMacros };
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
