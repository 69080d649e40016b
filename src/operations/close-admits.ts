// Tries a portfolio of tactics on every admit of a proof or of a file.

import { counterexampleTo } from '../automation/counterexample.js';
import { speaksLtac2, throughLtac1 } from '../automation/ltac2.js';
import { IMPORTED_SOLVERS, portfolioFor } from '../automation/portfolio.js';
import { Searcher } from '../automation/search/searcher.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { standardLibrary } from '../messages/environment.js';
import type { AdmitReport, Counterexample, PartialProof, Solved } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Exposed } from '../messages/request.js';
import { type Admit, NO_GOAL, reportAdmit } from '../script/admits.js';
import { examine, type ExaminedProof } from '../script/examination.js';
import { Filling } from '../script/filling.js';
import { isClaim } from '../script/propositions.js';
import type { Point } from '../script/slots.js';
import { firstSolver, SOLVER_TIMEOUT_MS, solves } from '../script/solving.js';
import { admitsAt, examineAt } from '../script/target.js';
import { type Ending, settleTerminator } from '../script/terminator.js';
import { isAborted, isFinished, type Item, type Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { requireSentence } from '../syntax/imports.js';
import { restoringComments, using } from '../syntax/layout.js';
import { readScript } from '../syntax/script.js';
import type { Splice } from '../syntax/source.js';
import type { Handler } from './context.js';
import { exposureOf, typeChangeIn } from './exposure.js';
import { type Proved, writeFound } from './prove.js';
import { relianceOf, relianceOfSolved } from './reliance.js';
import { Diagnoser } from './report.js';
import { sweep } from './sweep.js';

type Lists = Required<
  Pick<Outcome<'closedAdmits'>, 'solved' | 'suggestions' | 'admits' | 'removed' | 'diagnostics' | 'notices'>
>;

/** For each tactic of the portfolio. The search tries the slow ones again. */
const BEFORE_SEARCH_MS = 100;
/** Most false goals fail for the very smallest values, but the longer the search, the more it costs to miss one. */
const refutingMs = (searchMs = 0): number => Math.max(250, searchMs / 80);

export const closeAdmits: Handler<'closeAdmits'> = async (
  { runner, document, request, digests },
  { name, tactics, search, keep, ...rest },
) => {
  const given = tactics?.map((tactic) => readScript(tactic, runner.session.joins).text.trim());
  const hashes = rest.hashes?.map((address) => address.trim().toLowerCase());
  const timeoutMs =
    request.callerTimeoutMs ?? (given ? runner.callerTimeoutMs : search ? BEFORE_SEARCH_MS : SOLVER_TIMEOUT_MS);
  const searcher = search && new Searcher(runner, search, digests);
  const lists: Lists = { solved: [], suggestions: [], admits: [], removed: [], diagnostics: [], notices: [] };
  const unmatched = new Set(hashes);
  const revisions = new Map<number, Item>();
  const exposed: Exposed[] = [];

  const accept = async (ending: Ending, old: Proof, filling: Filling): Promise<ExaminedProof> => {
    const { examined, refusal, notices } = ending;
    const exposure = !isFinished(old) || typeChangeIn(ending) ? await exposureOf(runner, ending) : undefined;
    if (exposure) exposed.push(exposure);
    if (!old.nestedAfter) revisions.set(old.index, examined.proof);
    lists.removed.push(...filling.removed());
    lists.notices.push(...notices);
    if (refusal)
      lists.diagnostics.push(
        await new Diagnoser(runner).describe(refusal, examined.name, examined.proof.terminator?.line),
      );
    return examined;
  };

  const visit = async (examined: ExaminedProof): Promise<ExaminedProof> => {
    const { proof } = examined;
    const written = document.items[proof.index];
    // A proof that only this call has broken is not for it to rewrite.
    const mayBeHarmed = exposed[0] && isFinished(proof) && written?.kind === 'proof';
    if (mayBeHarmed && (await examine(runner, document, written)).closed) return examined;
    let isHarmful = keep?.left?.includes(examined.name);
    const wanted = examined.admits.filter((admit) => {
      const addresses = [admit.hash, `${admit.hash}#${admit.index}`].filter((address) => hashes?.includes(address));
      for (const address of addresses) unmatched.delete(address);
      return !isHarmful && !obstacleTo(admit) && (!hashes || addresses.length > 0);
    });
    for (const address of name === undefined ? [] : unmatched) admitsAt(examined, address);
    const above = (): Item[] =>
      examined.document.items.slice(0, proof.index).map((item) => revisions.get(item.index) ?? item);
    const statesClaim = !!wanted[0] && !!examined.start && (await isClaim(runner, examined.start));
    const filling = new Filling(runner, examined, wanted);
    const refute = ({ state }: Point, mostMs = Infinity): Promise<Counterexample | undefined> =>
      counterexampleTo(runner, proof, state, examined.reached.state, Math.min(mostMs, request.refuteWithinMs));
    const partials = new Map<string, PartialProof | undefined>();
    const values = new Set<string>();
    const solved: Solved[] = [];
    for (const admit of wanted) {
      const point = await filling.pointAt(admit);
      const dialects = await dialectsAt(runner, examined.reached.state);
      // `auto` would define any `nat -> nat` as the identity. Which value a definition has is for its author to say.
      const isValue = !statesClaim && !(await isClaim(runner, point.state));
      const isLeft = isValue && name === undefined;
      if (isLeft && !given) {
        values.add(admit.hash);
        continue;
      }
      const fill = async (script: string): Promise<boolean> =>
        !(await filling.fill(admit, script, { seal: false, closeWith: [] }));
      const portfolio = given ?? inEach(dialects, portfolioFor(admit.goal, above, proof));
      const tactic = await fillWithFirst(runner, point, portfolio, timeoutMs, fill);
      let proved: Proved = tactic ? { tactic } : {};
      if (!tactic && searcher && !isLeft && !(await refute(point, refutingMs(search?.budgetMs)))) {
        const searched = await searcher.search(examined, above(), point, admit.goal);
        proved = await writeFound(runner, point, searched, fill);
      }
      if (proved.tactic) solved.push({ ...entry(examined, admit, proved.tactic), ...(isValue && { value: true }) });
      else {
        partials.set(admit.hash, proved.partial);
        if (!given) lists.suggestions.push(...(await suggest(runner, point, examined, admit, dialects, timeoutMs)));
      }
    }

    await filling.passOnRest();
    const splices = filling.splices();
    if (splices.length > 0) {
      const isKept = keep?.names.includes(examined.name);
      const settle = (from: ExaminedProof, some: readonly Splice[]): Promise<Ending> =>
        settleTerminator(runner, proof, from, some, isKept && keep?.opaque ? 'Qed.' : undefined, request.terminators);
      let ending = await settle(examined, splices);
      const change = typeChangeIn(ending);
      // An admitted lemma need not take every variable of its section, and then its proof may give it one more premise.
      isHarmful = filling.removesCommand() || (!!change && change.after.length > change.before.length);
      if (isKept && change) ending = await settle(ending.examined, [using(ending.examined.proof, 'All')]);
      const comments = restoringComments(proof, ending.examined.proof);
      if (comments[0]) ending = await settle(ending.examined, comments);
      if (isHarmful) solved.length = 0;
      else examined = await accept(ending, proof, filling);
    }
    const reliance = solved[0] && (await relianceOfSolved(runner, examined, above(), !!searcher));
    lists.solved.push(...solved.map((each) => ({ ...each, ...reliance })));
    if (examined.start && !examined.admits[0] && !isFinished(examined.proof) && !isAborted(examined.proof))
      lists.notices.push({ kind: 'admittedWithoutGoal', name: examined.name });
    if (!examined.start) lists.diagnostics.push(...(await new Diagnoser(runner).all(examined.errors, examined.name)));
    for (const admit of examined.admits) {
      const isOpen =
        !isHarmful && wanted.some(({ hash }) => hash === admit.hash) && admit.gap.layOut && !values.has(admit.hash);
      const point = isOpen && (await new Filling(runner, examined, [admit]).pointAt(admit));
      const counterexample = point ? await refute(point) : undefined;
      lists.admits.push({
        ...reportAdmit(admit),
        skipped: values.has(admit.hash) ? 'value' : isHarmful ? 'changes_others' : obstacleTo(admit),
        counterexample,
        partial: counterexample ? undefined : partials.get(admit.hash),
        file: request.file,
        proof: examined.name,
      });
    }
    return examined;
  };

  const one = name === undefined ? undefined : await visit(await examineAt(runner, document, { name }));
  const { bytes, ...left } = one
    ? {
        bytes: one.proof.statement.source.bytes,
        closed: one.closed !== undefined,
        reliance: await relianceOf(runner, one),
      }
    : await sweep(runner, document, visit);
  return {
    outcome: {
      kind: 'closedAdmits',
      ...lists,
      ...left,
      unknownHashes: [...unmatched],
      examples: searcher?.examplesOf(document),
    },
    bytes: lists.solved.length > 0 ? bytes : undefined,
    exposed,
  };
};

function obstacleTo({ gap, goal }: Admit): AdmitReport['skipped'] {
  return goal === NO_GOAL ? 'no_goal' : gap.layOut ? undefined : 'not_addressable';
}

/** The ways to write an Ltac tactic here. Ltac2 has a few of its own under the same names, and those read better. */
type Dialects = (tactic: string) => string[];

async function dialectsAt(runner: Runner, state: State): Promise<Dialects> {
  return (await speaksLtac2(runner, state)) ? (tactic) => [tactic, throughLtac1(tactic)] : (tactic) => [tactic];
}

function* inEach(dialects: Dialects, tactics: Iterable<string>): Generator<string> {
  for (const tactic of tactics) yield* dialects(tactic);
}

async function fillWithFirst(
  runner: Runner,
  point: Point,
  tactics: Iterable<string>,
  timeoutMs: number,
  fill: (script: string) => Promise<boolean>,
): Promise<string | undefined> {
  for (const tactic of tactics)
    if ((await solves(runner, point, tactic, timeoutMs)) && (await fill(tactic))) return tactic;
  return undefined;
}

/** A solver that one more import would allow. */
async function suggest(
  runner: Runner,
  point: Point,
  examined: ExaminedProof,
  admit: Admit,
  dialects: Dialects,
  timeoutMs: number,
): Promise<Solved[]> {
  for (const { library, tactics, suits } of IMPORTED_SOLVERS) {
    if (!suits.test([...admit.goal.hyps, admit.goal.conclusion].join('\n'))) continue;
    const [first = '', ...others] = tactics.flatMap((tactic) => dialects(tactic).slice(-1));
    const { failure } = await runner.attempt(point.state, first, timeoutMs);
    const isImported = !failure || !isKind(failure.message, 'unknownName');
    if (isImported) continue;
    const require = requireSentence(`${standardLibrary(runner.session.environment.version)}.${library}`);
    const loaded = await runner.run(point.state, require);
    const tactic =
      !loaded.failure && (await firstSolver(runner, { ...point, state: loaded.state }, [first, ...others], timeoutMs));
    if (tactic) return [{ ...entry(examined, admit, tactic), require }];
  }
  return [];
}

function entry({ document, name }: ExaminedProof, { hash, gap }: Admit, tactic: string): Solved {
  return { file: document.source.file, proof: name, hash, line: gap.line, tactic };
}
