// Edits to many files: planned, put through the gate, and then written as one.

import { dirname, relative } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Gate, Intent } from '../compare/gate.js';
import { type Id, pathIn } from '../declarations/tables.js';
import type { Change } from '../files/change.js';
import { canBeLocked } from '../files/change-set.js';
import { unlessLasting } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operation } from '../messages/request.js';
import type { Toolchain } from '../project/toolchain.js';
import { cluesFrom } from '../refactor/repair/clues.js';
import type { MoveRequest } from '../refactor/move/facts.js';
import { planMove } from '../refactor/move/move.js';
import { planRename, type RenameRequest } from '../refactor/rename/rename.js';
import { planRepairs } from '../refactor/repair/plan.js';
import type { PortRequest, Watch } from '../refactor/repair/repairs.js';
import { planReplacement, type ReplaceRequest } from '../refactor/replace/replace.js';
import { type Refactoring, refusal } from '../refactor/planning.js';
import { changedSince } from '../review/history.js';
import { Document } from '../syntax/document.js';
import { writesProgram } from '../syntax/outline.js';
import { lastPart } from '../syntax/sentence.js';
import { decode } from '../syntax/source.js';
import { ask } from './ask.js';
import type { Call } from './call.js';
import { Job } from './job.js';
import { withGate } from './overlays.js';
import { gitOf } from './reviewing.js';
import { builtAmong, filesUnder, unitsUnder } from './survey.js';
import { inTurn, withListings, write } from './writing.js';

export async function renameSymbol(
  call: Call,
  { namesakes, ...request }: RenameRequest & { namesakes: boolean },
  dryRun: boolean,
): Promise<Outcome> {
  const file = await call.file(request.file);
  return refactor(call, file, dryRun, async (gate) => {
    const { graph } = gate.build;
    const { units = [] } = namesakes ? await unitsUnder(call, graph, graph.root(file).folder) : {};
    const namesakesIn = namesakes ? (await builtAmong(graph, units)).map((unit) => unit.file) : undefined;
    return planRename(gate, { ...request, file, namesakesIn });
  });
}

export async function moveDeclaration(call: Call, request: MoveRequest, dryRun: boolean): Promise<Outcome> {
  const [file, to] = [await call.file(request.file), await call.file(request.to)];
  return refactor(call, file, dryRun, (gate) => planMove(gate, { ...request, file, to }));
}

export async function replaceDeclaration(call: Call, request: ReplaceRequest, dryRun: boolean): Promise<Outcome> {
  const file = await call.file(request.file);
  return refactor(call, file, dryRun, (gate) => planReplacement(gate, { ...request, file }));
}

const [SEARCH_MS, LONG_SEARCH_MS] = [10_000, 60_000];

/** `file` limits the repairs to itself, and `project` to what is below it. */
export async function repairProofs(
  call: Call,
  {
    project,
    file: spelling,
    searchMs,
    budgetMs,
    ...port
  }: { project?: string; file?: string; searchMs?: number; budgetMs?: number } & Pick<
    PortRequest,
    'renames' | 'warnings'
  >,
  dryRun: boolean,
): Promise<Outcome> {
  const file = spelling === undefined ? undefined : await call.file(spelling);
  const folder = file === undefined ? await call.folder(project) : dirname(file);
  if (file) call.read(file);
  const attempt = async (call: Call, watch: Watch, endsAt: number, reached: Set<string>): Promise<Outcome> => {
    const graph = call.graph();
    const { units, diagnostics } = file
      ? { units: [await graph.unit(file)], diagnostics: [] }
      : await unitsUnder(call, graph, folder);
    const files = (file ? units : await builtAmong(graph, units)).map((unit) => unit.file);
    const revision = await unlessLasting(changedSince(gitOf(call), folder));
    const request = { searchMs: searchMs ?? SEARCH_MS, endsAt, ...cluesFrom(call.snapshot, revision) };
    // If committed sources fail, Rocq or a library has changed. That is rare, and so may take longer.
    const longSearchMs = searchMs === undefined && revision?.files.size === 0 ? LONG_SEARCH_MS : undefined;
    const { settings, toolchains } = call.services;
    const toolchainIn = async (bin?: string): Promise<Toolchain | undefined> =>
      bin && units[0] ? toolchains.of(call.snapshot, { ...units[0].root, settings: { bin } }) : undefined;
    const others = { from: await toolchainIn(settings.from), also: await toolchainIn(settings.also) };
    const plan = (gate: Gate): Promise<Refactoring> =>
      planRepairs(gate, new Set(files), request, watch, { ...port, ...others, longSearchMs });
    const { outcome, changes } = await withGate(call, files, plan, reached);
    return conclude(
      call,
      { outcome: { ...outcome, diagnostics: [...diagnostics, ...(outcome.diagnostics ?? [])] }, changes },
      dryRun,
    );
  };
  return Job.run(call, { tool: 'repair_proofs', path: file ?? folder, budgetMs }, async (job) => {
    const watch: Watch = { tried: [], isStopped: () => !!job.stopped, advance: (progress) => job.advance(progress) };
    const outcome = await job.step(
      (step) =>
        contesting(step, dryRun, (reached) => {
          call.snapshot = step.snapshot;
          return attempt(step, watch, Date.now() + job.leftMs, reached);
        }),
      () => !!watch.hasResults,
    );
    if (outcome) return outcome.notReached ? { ...outcome, stopped: job.stopped } : outcome;
    const notReached = (file ? [file] : filesUnder(call, folder)).map((each) => ({ file: each, line: 1 }));
    const soFar = (call.snapshot.holds() ? watch.soFar?.() : undefined) ?? {
      kind: 'repaired',
      repaired: [],
      proofs: [],
      blocked: 0,
      notReached,
    };
    return { ...soFar, stopped: job.stopped, dryRun };
  });
}

export async function extractLemma(
  call: Call,
  spelling: string,
  operation: Operation<'extract'>,
  dryRun: boolean,
): Promise<Outcome> {
  const file = await call.file(spelling);
  return inTurn(call, file, dryRun, async () => {
    const { outcome, bytes } = await ask(call, { file, edits: true }, operation);
    // The proof may now be finished, on the new lemma alone, and with only the section's variables that it needs.
    const allows: Intent['allows'] = ({ kind, old, subject, assumption }) => {
      const isNew = (id: Id): boolean => lastPart(pathIn(id)) === operation.name;
      if (!assumption) return kind === 'generalised' || (!old && isNew(subject.id));
      return isNew(assumption.path) && (old?.status === 'assumed' || !subject.mentions?.includes(assumption.path));
    };
    const { errors = [], changes = [] } = bytes
      ? await withGate(call, [file], (gate) => gate.check(new Map([[file, bytes]]), { allows }))
      : {};
    if (errors[0]) return shown(refusal(...errors).outcome, [], dryRun);
    if (!dryRun) await write(call, changes, { isComposed: true });
    return shown(outcome, changes, dryRun);
  });
}

function refactor(
  call: Call,
  file: string,
  dryRun: boolean,
  plan: (gate: Gate) => Promise<Refactoring>,
): Promise<Outcome> {
  const planned = async (gate: Gate): Promise<Refactoring> => {
    const { outcome, changes } = await plan(gate);
    const files = (changes[0] ? [file, ...(await gate.dependents([file]))] : []).filter((each) => {
      const bytes = gate.build.bytesOf(each);
      return bytes.includes('Extraction') && new Document(bytes).sentences.some(writesProgram);
    });
    return {
      outcome: files[0] ? { ...outcome, notices: [...(outcome.notices ?? []), { kind: 'extracts', files }] } : outcome,
      changes,
    };
  };
  call.isReport = true;
  return contesting(call, dryRun, async (reached) =>
    conclude(call, await withGate(call, [file], planned, reached), dryRun),
  );
}

/** A plan first counts on having its files to itself. Once it has been overtaken, other edits to them wait for it. */
export function contesting<T>(call: Call, dryRun: boolean, attempt: (reached: Set<string>) => Promise<T>): Promise<T> {
  const reached = new Set<string>();
  call.followsEdits = true;
  return call.retryOnChange(() =>
    call.services.locks.exclusively(dryRun ? [] : [...reached].filter(canBeLocked), call.caller.signal, () =>
      attempt(reached),
    ),
  );
}

/** Writes the changes, or on a dry run shows them. */
async function conclude(call: Call, { outcome, changes: planned }: Refactoring, dryRun: boolean): Promise<Outcome> {
  const changes = withListings(call, planned, outcome.kind === 'moved' ? outcome.to : undefined);
  const changed = changes.map(({ path }) => path);
  for (const path of changed.filter((each) => each.endsWith('.v'))) await call.file(path);
  if (!dryRun) await write(call, changes, { isComposed: true });
  if (!dryRun && outcome.kind === 'moved') await noteIfUnbuilt(call, outcome.to);
  return shown(outcome, changes, dryRun);
}

/** Only make can say whether a wildcard covers a new file. The edit is written, so nothing here may fail the call. */
async function noteIfUnbuilt(call: Call, file: string): Promise<void> {
  if (!call.changes.some((each) => each.file === file && each.before === undefined)) return;
  const [asked] = await Promise.allSettled([call.graph(call.snapshot.renewed()).unit(file)]);
  const { plan, listed } = asked.status === 'fulfilled' ? asked.value : {};
  if (plan && !listed && !call.notices.some(({ kind }) => kind === 'unlisted'))
    call.notices.push({ kind: 'unlisted', path: plan.makefile, line: relative(dirname(plan.makefile), file) });
}

export function shown(outcome: Outcome, changes: readonly Change[], dryRun: boolean): Outcome {
  const changed = changes.map(({ path }) => path);
  return dryRun ? { ...outcome, changed, dryRun, diff: changes.map(diffOf).join('') } : { ...outcome, changed };
}

function diffOf({ path, before, after }: Change): string {
  if (`${before}${after}`.includes('\0')) return `Binary file ${path} differs\n`;
  const [old, text] = [decode(before ?? ''), decode(after ?? '')];
  return createTwoFilesPatch(
    before === undefined ? '/dev/null' : path,
    after === undefined ? '/dev/null' : path,
    old,
    text,
    undefined,
    undefined,
    {
      context: 1,
      headerOptions: FILE_HEADERS_ONLY,
    },
  );
}
