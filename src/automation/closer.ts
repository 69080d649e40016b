// Looks for the proof of one goal: the portfolio, then a search. It remembers what it has found, for later requests.

import type { Runner } from '../engine/runner.js';
import { standardLibrary } from '../messages/environment.js';
import type { Counterexample, Goal } from '../messages/findings.js';
import type { Notice } from '../messages/remarks.js';
import type { Operations, Request, Tried } from '../messages/request.js';
import type { ExaminedProof } from '../script/examination.js';
import type { Point } from '../script/slots.js';
import { firstSolver, SOLVER_TIMEOUT_MS, solves } from '../script/solving.js';
import type { OpenGoal } from '../prover/prover.js';
import type { Item } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { requireSentence } from '../syntax/imports.js';
import { readScript } from '../syntax/script.js';
import { counterexampleTo } from './counterexample.js';
import { speaksLtac2, throughLtac1 } from './ltac2.js';
import { IMPORTED_SOLVERS, portfolioFor } from './portfolio.js';
import { writeFound } from './search/found.js';
import type { Digests } from './search/knowledge.js';
import { Searcher } from './search/searcher.js';

/** For each tactic of the portfolio. The search tries the slow ones again. */
const BEFORE_SEARCH_MS = 100;
/** Most false goals fail for the very smallest values, but the longer the search, the more it costs to miss one. */
const refutingMs = (searchMs: number): number => Math.max(250, searchMs / 80);
/** What a search leaves for shortening its proof, or else for a suggestion and a counterexample. */
const reserveMs = (searchMs: number): number => Math.min(1200, searchMs / 5);

export interface Task {
  examined: ExaminedProof;
  /** The items before the proof. */
  above: () => Item[];
  point: Point;
  goal: OpenGoal;
  /** Puts a script in the goal's place, and says whether the proof still runs. */
  fill: (script: string) => Promise<boolean>;
}

/** The ways to write an Ltac tactic here. Ltac2 has a few of its own under the same names, and those read better. */
type Dialects = (tactic: string) => string[];

export class Closer {
  readonly tried: Map<string, Tried>;
  readonly searcher?: Searcher;
  /** The caller's own tactics. */
  readonly given?: string[];
  /** Whether it has left a goal for the next request, since the time of this one is over. */
  hasPaused = false;
  /** By tactic: Rocq's message, which is empty once the tactic could be read on some goal. */
  readonly #unreadable = new Map<string, string>();
  readonly #timeoutMs: number;
  #pausesAt?: number;
  /** Whether this request has found something, which is lost if the job stops before the request ends. */
  #hasFound = false;

  constructor(
    private readonly runner: Runner,
    private readonly request: Request,
    private readonly operation: Operations['closeAdmits'],
    digests: Digests,
  ) {
    const { tactics, search, tried, sliceMs } = operation;
    this.tried = new Map(tried);
    this.searcher = search && new Searcher(runner, search, digests);
    this.given = tactics?.map((tactic) => readScript(tactic, runner.session.joins).text.trim());
    this.#timeoutMs =
      request.callerTimeoutMs ?? (tactics ? runner.callerTimeoutMs : search ? BEFORE_SEARCH_MS : SOLVER_TIMEOUT_MS);
    if (sliceMs === 0) this.#pausesAt = 0;
  }

  recall(proof: string, goal: Goal): Tried | undefined {
    return this.tried.get(keyOf(proof, goal));
  }

  /** Gives the script with which it has filled the goal. */
  async close(task: Task, searches: boolean): Promise<string | undefined> {
    const { examined, point, goal, fill } = task;
    const known = this.recall(examined.name, goal);
    if (known && !known.tactic) return undefined;
    const { runner } = this;
    if (
      known?.tactic &&
      (await solves(runner, point, known.tactic, runner.callerTimeoutMs)) &&
      (await fill(known.tactic))
    )
      return known.tactic;
    this.tried.delete(keyOf(examined.name, goal));
    this.#pausesAt ??= performance.now() + this.operation.sliceMs;
    if (this.#isLate || this.hasPaused) return void (this.hasPaused = true);
    const tried = await this.#try(task, searches);
    if (!tried) return void (this.hasPaused = true);
    this.tried.set(keyOf(examined.name, goal), tried);
    this.#hasFound ||= !!tried.tactic;
    return tried.tactic;
  }

  /** The caller's tactics that had a syntax error or an unknown name on every goal. */
  get notices(): Notice[] {
    return [...this.#unreadable].flatMap(([tactic, message]) =>
      message ? { kind: 'tacticUnreadable', tactic, message } : [],
    );
  }

  async #runs({ state }: Point, tactic: string): Promise<boolean> {
    const { failure } = await this.runner.attempt(state, tactic, this.#timeoutMs);
    const message = failure?.message ?? '';
    const isUnreadable = isKind(message, 'syntax') || isKind(message, 'unknownName');
    if (this.#unreadable.get(tactic) !== '') this.#unreadable.set(tactic, isUnreadable ? message : '');
    return !failure;
  }

  get #isLate(): boolean {
    return performance.now() > (this.#pausesAt ?? Infinity);
  }

  /** Undefined if the goal takes long, and what has been found should be written first. */
  async #try(task: Task, searches: boolean): Promise<Tried | undefined> {
    const [{ runner, given, searcher }, { examined, above, point, goal, fill }] = [this, task];
    const searchMs = (searches && this.operation.search?.budgetMs) || Infinity;
    const started = performance.now();
    const leftMs = (): number => started + searchMs - performance.now();
    const refute = (mostMs: number): Promise<Counterexample | undefined> =>
      counterexampleTo(
        runner,
        examined.proof,
        point.state,
        examined.reached.state,
        Math.min(mostMs, this.request.refuteWithinMs),
      );
    const dialects: Dialects = (await speaksLtac2(runner, examined.reached.state))
      ? (tactic) => [tactic, throughLtac1(tactic)]
      : (tactic) => [tactic];

    for (const tactic of given ?? inEach(dialects, portfolioFor(goal, above, examined.proof))) {
      if (!given && performance.now() - started > Math.max(1000, searchMs / 4)) break;
      if (this.#hasFound && this.#isLate) return undefined;
      if (given && !(await this.#runs(point, tactic))) continue;
      if ((await solves(runner, point, tactic, this.#timeoutMs)) && (await fill(tactic))) return { tactic };
    }
    let tried: Tried = {};
    if (searcher && searches) {
      const counterexample = await refute(refutingMs(searchMs));
      if (counterexample) return { counterexample };
      if (this.#hasFound) return undefined;
      const budgetMs = Math.max(searchMs / 2, leftMs() - reserveMs(searchMs));
      tried = await writeFound(runner, point, await searcher.search(examined, above(), point, goal, budgetMs), fill);
      if (tried.tactic) return tried;
    }
    const suggestion = given ? undefined : await this.#suggest(task, dialects);
    const counterexample = suggestion || leftMs() <= 0 ? undefined : await refute(leftMs());
    return counterexample ? { counterexample } : { ...tried, suggestion };
  }

  /** A solver that one more import would allow. */
  async #suggest({ point, goal }: Task, dialects: Dialects): Promise<Tried['suggestion']> {
    const [{ runner }, timeoutMs] = [this, this.#timeoutMs];
    for (const { library, tactics, suits } of IMPORTED_SOLVERS) {
      if (!suits.test([...goal.hyps, goal.conclusion].join('\n'))) continue;
      const [first = '', ...others] = tactics.flatMap((tactic) => dialects(tactic).slice(-1));
      const { failure } = await runner.attempt(point.state, first, timeoutMs);
      const isImported = !failure || !isKind(failure.message, 'unknownName');
      if (isImported) continue;
      const require = requireSentence(`${standardLibrary(runner.session.environment.version)}.${library}`);
      const loaded = await runner.run(point.state, require);
      const tactic =
        !loaded.failure &&
        (await firstSolver(runner, { ...point, state: loaded.state }, [first, ...others], timeoutMs));
      if (tactic) return { tactic, require };
    }
    return undefined;
  }
}

function keyOf(proof: string, { hyps, conclusion }: Goal): string {
  return [proof, ...hyps, conclusion].join('\n');
}

function* inEach(dialects: Dialects, tactics: Iterable<string>): Generator<string> {
  for (const tactic of tactics) yield* dialects(tactic);
}
