// Puts the caller's tactics into a proof.

import { startOverIfHarmed } from '../engine/reach.js';
import { Fault } from '../messages/fault.js';
import type { Diagnostic, Instantiation } from '../messages/findings.js';
import type { Outcome, ProofReport } from '../messages/outcome.js';
import type { Insertion, Operations, OutcomeOf, Response } from '../messages/request.js';
import { publicGoal } from '../prover/prover.js';
import type { Admit } from '../script/admits.js';
import { openGoals } from '../script/analysis.js';
import { append, entrances } from '../script/appending.js';
import { casesAround, rehome } from '../script/displaced.js';
import { examine, type ExaminedProof, examineFrom, revised } from '../script/examination.js';
import { Filling, unaddressable } from '../script/filling.js';
import { instantiatedBy } from '../script/instantiation.js';
import type { Refusal, SnippetOptions } from '../script/snippet.js';
import { admitsAt, locate, noOpenGoal } from '../script/target.js';
import { bareMark, type Ending, settleTerminator } from '../script/terminator.js';
import { type Placement, verbatimAmong } from '../script/verbatim.js';
import { type Document, isFinished, isOpaque, type Proof } from '../syntax/document.js';
import { outlastsProof } from '../syntax/effects.js';
import { heading, removal, terminate } from '../syntax/layout.js';
import { readScript, type Script } from '../syntax/script.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Splice } from '../syntax/source.js';
import type { Context, Handler } from './context.js';
import { mayBindUsers } from './exposure.js';
import { describeProof, Diagnoser } from './report.js';

type Entry = Insertion & { script: Script };

interface Failed extends Refusal {
  line: number;
}

export const insert: Handler<'insert'> = (context, operation) =>
  insertInto(context, operation, () => locate(context.runner, context.document, operation.place));

export async function insertInto(
  context: Context,
  operation: Omit<Operations['insert'], 'place'> & { isOneOfMany?: boolean; atFirst?: Proof },
  find: () => Promise<{ document: Document; proof: Proof }>,
): Promise<Response<OutcomeOf<'insert'>>> {
  const { runner, request } = context;
  const entries = operation.steps.map((step) => ({ ...step, script: readScript(step.tactic, runner.session.joins) }));
  const header = entries.find(({ script }) => script.header)?.script.header;
  const terminator = entries.find(({ script }) => script.terminator)?.script.terminator;
  const { document, proof } = await find();

  const emptied = revised(document, proof, operation.body ? emptying(proof) : []);
  const prepared = revised(document, emptied, header ? withHeader(emptied, header) : []);
  const examined = await examine(runner, document, prepared);
  if (!examined.start) return { outcome: { kind: 'proof', ...(await describeProof(runner, examined)) } };

  const upset = prepared !== emptied && (await headerObjection(context, examined, emptied));
  if (upset) return { outcome: upset };

  const closed: string[] = [];
  const {
    splices,
    failed,
    displaced = [],
    ...done
  } = await place(context, examined, entries, operation, (solver) => closed.push(solver));
  for (const { stop } of failed) startOverIfHarmed(runner, examined.reached, stop);
  const diagnoser = new Diagnoser(runner);
  const diagnostics: Diagnostic[] = [];
  for (const failure of failed) diagnostics.push(await diagnoser.describe(failure, examined.name, failure.line));

  const refuse = async (
    why: Pick<Outcome<'insertionRefused'>, 'culprit' | 'ran'> & Partial<ProofReport>,
  ): Promise<Response<Outcome<'insertionRefused'>>> => {
    const unchanged = prepared === proof ? examined : await examineFrom(runner, examined, proof);
    return { outcome: { kind: 'insertionRefused', ...(await describeProof(runner, unchanged)), diagnostics, ...why } };
  };
  const [first] = failed;
  if (first && splices.length === 0) {
    const goals = (await runner.focused(first.before.state)).map(publicGoal);
    return refuse({ culprit: 'tactic', goals, ran: first.prefix });
  }

  const settle = (from: ExaminedProof, edits: readonly Splice[]): Promise<Ending> =>
    settleTerminator(runner, proof, from, edits, terminator, request.terminators, operation.atFirst);
  let ending = await settle(examined, splices);
  const rehomed = await rehome(runner, ending.examined, displaced);
  if (rehomed.splices[0]) ending = await settle(ending.examined, rehomed.splices);
  done.removed &&= [
    ...done.removed.filter(({ line }) => !rehomed.kept.some((each) => each.line === line)),
    ...rehomed.dropped.map(({ source, line, text }) => ({ file: source.file, line, text })),
  ];
  // Otherwise the script is written, and admitted: what is wrong with it may lie in a part that was there before.
  if (ending.refusal && (operation.isOneOfMany || (operation.body && isFinished(proof)))) {
    diagnostics.push(await diagnoser.describe(ending.refusal, examined.name, proof.terminator?.line));
    return refuse({ culprit: 'terminator' });
  }
  const { outcome, ...proposal } = await finished(context, ending);
  diagnostics.push(...(outcome.diagnostics ?? []));
  return {
    ...proposal,
    outcome: { ...outcome, ...done, unfilled: failed.length, solvers: closed, diagnostics },
  };
}

/** A new header must not break the script that is already there, as losing a `with` would. */
async function headerObjection(
  { runner }: Context,
  examined: ExaminedProof,
  before: Proof,
): Promise<Outcome<'insertionRefused'> | undefined> {
  if (examined.errors.length === 0) return undefined;
  const earlier = await examineFrom(runner, examined, before);
  if (examined.errors.length <= earlier.errors.length) return undefined;
  const { diagnostics } = await describeProof(runner, examined);
  return { kind: 'insertionRefused', ...(await describeProof(runner, earlier)), culprit: 'header', diagnostics };
}

/** The response to any edit of a script. */
export async function finished(
  { runner, document }: Context,
  { examined, refusal, reopened, lacksHeader, notices }: Ending,
): Promise<Response<OutcomeOf<'truncate'>>> {
  const report = await describeProof(runner, examined);
  if (refusal)
    report.diagnostics = [
      await new Diagnoser(runner).describe(refusal, examined.name, examined.proof.terminator?.line),
    ];
  report.notices?.push(...notices);
  const { bytes } = examined.proof.statement.source;
  const outcome = {
    kind: 'edited' as const,
    ...report,
    refused: refusal?.stop.sentence.code,
    reopened: reopened && [examined.name],
  };
  const orders = !!examined.closed && (await mayBindUsers(runner, examined));
  const versions = [document.items[examined.proof.index], examined.proof].filter((each) => each?.kind === 'proof');
  const computes = versions.some((each) => isFinished(each) && !isOpaque(each));
  const commands = new Set(
    versions.map(({ body }) => body.flatMap((each) => (outlastsProof(each) ? each.code : [])).join()),
  );
  const reachesAll = orders || commands.size > 1;
  const exposed =
    reachesAll || computes ? [{ name: examined.name, toUsers: !reachesAll, ordersUniverses: orders }] : undefined;
  const remembered = lacksHeader ? { ...reopened, [bareMark(examined.proof)]: '' } : reopened;
  return { outcome, bytes: bytes === document.source.bytes ? undefined : bytes, reopened: remembered, exposed };
}

/** Takes the script out of a proof, which is left admitted. */
export function emptying(proof: Proof, kept = 0): Splice[] {
  const [first, last] = [proof.body[kept], proof.body.at(-1)];
  const script = first && last ? [removal(proof.statement.source, { start: first.start, end: last.end })] : [];
  return proof.terminator?.keyword === 'Proof' ? [...script, terminate(proof, 'Admitted.')] : script;
}

/** A bare `Proof.` is the caller's habit, not a request to drop the `using` or `with` of the header that is there. */
function withHeader(proof: Proof, header: string): Splice[] {
  return proof.header && /^Proof\s*\.$/.test(header) ? [] : [heading(proof, header)];
}

async function place(
  { runner }: Context,
  examined: ExaminedProof,
  entries: readonly Entry[],
  { body, seal, closeWith = [] }: Omit<Operations['insert'], 'place'>,
  onClosed: SnippetOptions['onClosed'],
): Promise<
  { splices: Splice[]; failed: Failed[]; displaced?: Sentence[][] } & Pick<
    Outcome<'edited'>,
    'filled' | 'removed' | 'instantiated'
  >
> {
  const solvers = closeWith.map((tactic) => readScript(tactic, runner.session.joins).text.trim());
  const options = (byDefault: boolean): SnippetOptions => ({
    seal: seal ?? (byDefault || solvers.length > 0),
    closeWith: solvers,
    onClosed,
  });
  const jobs: Placement[] = [];
  for (const entry of body ? [] : entries) {
    const { text } = entry.script;
    const admits = targets(examined, entry);
    // As many steps of one hash as it has sites are one for each.
    const alike = entries.filter(({ hash, line }) => hash === entry.hash && line === entry.line);
    let own = alike.length === admits.length ? admits.filter((_, at) => alike[at] === entry) : admits;
    // A tactic that closes one site is not meant to take the place of the script of another.
    const closing = own[1] && own.some(({ gap }) => gap.broken) ? await closedBy(runner, examined, own, text) : [];
    if (closing[0]) own = own.filter((admit) => !admit.gap.broken || closing.includes(admit));
    jobs.push(...own.map((admit) => ({ admit, text })));
  }

  if (jobs.length === 0) {
    const text = entries[0]?.script.text ?? '';
    const outcome = text ? await append(runner, examined, text, options(false), body) : undefined;
    const line = (examined.proof.terminator ?? examined.proof.body.at(-1) ?? examined.proof.statement).line;
    if (outcome && 'stop' in outcome) return { splices: [], failed: [{ ...outcome, line }], filled: 0 };
    const instantiated =
      outcome && (await instantiatedBy(runner, (await entrances(runner, examined.end, text))[0], text));
    return { splices: outcome ? [outcome] : [], failed: [], filled: 0, instantiated };
  }

  const verbatim = await verbatimAmong(runner, jobs);
  const filled = new Set(jobs.flatMap(({ admit }) => (verbatim.has(admit.step) ? admit : [])));
  const filling = new Filling(
    runner,
    examined,
    jobs.flatMap(({ admit }) => (filled.has(admit) ? [] : admit)),
  );
  const refusals = new Map<Admit, Failed>();
  let instantiated: Instantiation | undefined;
  for (const { admit, text } of jobs.sort((a, b) => a.admit.index - b.admit.index)) {
    if (filled.has(admit)) continue;
    const values = await instantiatedBy(runner, await filling.pointAt(admit), text);
    const refusal = await filling.fill(admit, text, options(true));
    if (refusal) refusals.set(admit, { ...refusal, line: admit.gap.line });
    else filled.add(admit);
    if (values && !refusal) instantiated = { ...instantiated, ...values };
  }
  await filling.passOnRest();
  const failed = [...refusals].flatMap(([admit, failure]) => (filled.has(admit) ? [] : failure));
  const displaced = casesAround(
    examined,
    [...filled].filter(({ step }) => !verbatim.has(step)),
  );
  return {
    splices: [...verbatim.values(), ...filling.splices()],
    failed,
    displaced,
    filled: filled.size,
    removed: filling.removed(),
    instantiated,
  };
}

export async function closedBy(
  runner: Context['runner'],
  examined: ExaminedProof,
  admits: readonly Admit[],
  text: string,
): Promise<Admit[]> {
  const closed: Admit[] = [];
  for (const admit of admits) if (await new Filling(runner, examined, [admit]).closes(admit, text)) closed.push(admit);
  return closed;
}

/** The admits that an entry is meant for; none means the end of the script. */
function targets(examined: ExaminedProof, { hash, line, script }: Entry): Admit[] {
  const { admits, name } = examined;
  let chosen =
    hash === undefined ? admits.filter(({ gap }) => gap.line === line && gap.span) : admitsAt(examined, hash, line);
  if (hash === undefined && !script.text) return [];
  if (chosen.length === 0) {
    if (openGoals(examined.goals).length > 0 || /^\s*(?:\}|Unshelve)/.test(script.text)) return [];
    if (examined.closed) throw new Fault('no_target', { kind: 'alreadyClosed', name });
    if (admits.length > 1) throw noOpenGoal(examined);
    chosen = admits;
  }
  const addressable = chosen.filter(({ gap }) => gap.layOut);
  if (chosen[0] && addressable.length === 0) throw unaddressable(chosen[0]);
  return addressable;
}
