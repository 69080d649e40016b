// Searches for the proofs of one file's goals, on the file's prover and on as many more as there are idle cores.

import { setTimeout as sleep } from 'node:timers/promises';
import { FileSession } from '../../engine/file-session.js';
import type { Runner } from '../../engine/runner.js';
import type { State } from '../../engine/state-tree.js';
import type { SearchHit } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import type { SearchOptions } from '../../messages/request.js';
import type { OpenGoal } from '../../prover/prover.js';
import { digestOfProof, type Example, Examples } from '../../retrieval/examples.js';
import { nameFeatures, statementFeatures } from '../../retrieval/features.js';
import { Ranking } from '../../retrieval/ranking.js';
import type { Theorem } from '../../retrieval/theorems.js';
import type { ExaminedProof } from '../../script/examination.js';
import { sectionContext } from '../../script/sequent.js';
import type { Point } from '../../script/slots.js';
import type { Document, Item } from '../../syntax/document.js';
import { readHit } from '../../questions/listings.js';
import { qualifiedNames } from '../../syntax/names.js';
import { identifiers, lastPart } from '../../syntax/sentence.js';
import { withoutAmbient } from '../goal-parts.js';
import { tellingConstants } from '../scope.js';
import { SearchGraph, type Node } from './graph.js';
import { type Digests, habitsOf, type Knowledge, theoremsInBatches, theoremsOfSource } from './knowledge.js';
import { type SharedSearch, TacticRunner } from './tactic-runner.js';
import { Lemmas } from './lemmas.js';
import { replay } from './replay.js';
import { SearchGoal, STAGES, TWIN_STAGES } from './stages.js';
import { type Style, styleAt } from './writing.js';

/** Of the budget, for running the proofs above, for Rocq's own search for lemmas, and meanwhile for reading sources. */
const [REPLAY_SHARE, SURVEY_SHARE, READING_SHARE] = [0.1, 0.06, 0.25];
const MOST_REPLAYED = 96;
/** They give a goal up, hide it, or prove it from itself. */
const CHEATS = [
  'admit',
  'give_up',
  'shelve',
  'fix',
  'cofix',
  'exact_no_check',
  'vm_cast_no_check',
  'native_cast_no_check',
  'hammer',
];
const IDLE_MS = 5;

export interface Searched {
  root: Node;
  style: Style;
}

export class Searcher {
  readonly #examples: Examples;
  #learnt = false;

  constructor(
    private readonly runner: Runner,
    private readonly options: SearchOptions,
    private readonly digests: Digests,
  ) {
    this.#examples = new Examples(options.examples);
  }

  /** The file's examples, if there are new ones. */
  examplesOf(document: Document): string | undefined {
    return this.#learnt ? this.#examples.textFor(document) : undefined;
  }

  /** `above` are the items before the proof. */
  async search(
    examined: ExaminedProof,
    above: readonly Item[],
    point: Point,
    goal: OpenGoal,
    budgetMs: number,
  ): Promise<Searched> {
    const { runner, options } = this;
    const style = await styleAt(runner, point.state);
    const barred = new Set(CHEATS);
    const shared: SharedSearch = {
      graph: new SearchGraph(goal),
      deadline: performance.now() + budgetMs,
      say: style.say,
      isBarred: (tactic) => identifiers(tactic).some((name) => barred.has(name)),
      strikes: new Map(),
    };
    const knowing = this.#prepare(examined, above, point, goal, style, barred);
    const searchGoals = new Map<Node, SearchGoal>();
    const work = async (prover: TacticRunner): Promise<void> => explore(prover, shared, await knowing, searchGoals);
    const done = new AbortController();
    const helpers = Array.from({ length: options.idleCores }, (_, index) =>
      this.#help(index, point.state, done.signal, (helper, start) => work(new TacticRunner(helper, start, shared))),
    );
    try {
      await work(new TacticRunner(runner, point.state, shared));
    } finally {
      done.abort();
      await Promise.all(helpers);
    }
    return { root: shared.graph.root, style };
  }

  async #prepare(
    { name, reached }: ExaminedProof,
    items: readonly Item[],
    { state }: Point,
    goal: OpenGoal,
    { ssreflect }: Style,
    barred: Set<string>,
  ): Promise<Knowledge> {
    const { runner, options } = this;
    const failed = items.filter(({ index }) => reached.trusted.get(index)?.failed);
    const above = await theoremsInBatches(items.filter((item) => !failed.includes(item)));
    const ranking = new Ranking(above);
    const ambient = new Set((await sectionContext(runner, reached.state)).map((each) => each.name));
    const features = [...statementFeatures(withoutAmbient(goal, ambient)), ...nameFeatures(name)];
    const proofs = new Map(items.flatMap((item) => (item.kind === 'proof' ? [[digestOfProof(item), item]] : [])));
    const likest = ranking
      .neighbours(features, MOST_REPLAYED)
      .flatMap(({ item }) => proofs.get(item.digest ?? '') ?? []);

    const ask = async (): Promise<SearchHit[]> => {
      // Sources show every lemma but those that a functor has made, and these are about its module's constants.
      const constants = (await tellingConstants(runner, state)).filter((each) => /\.|^[lg][et]$/.test(each));
      const query = `Search [${constants.join(' | ')}].`;
      const answer = constants[0] && (await runner.query(state, query, Math.ceil(SURVEY_SHARE * options.budgetMs)));
      const until = performance.now() + REPLAY_SHARE * options.budgetMs;
      if (await replay(runner, reached.state, likest, this.#examples, until)) this.#learnt = true;
      return Array.isArray(answer) ? answer.flatMap(readHit) : [];
    };
    const read = async (): Promise<Theorem[][]> => {
      const all: Theorem[][] = [];
      const until = performance.now() + READING_SHARE * options.budgetMs;
      for (const source of options.sources)
        if (performance.now() < until || this.digests.has(source.digest))
          all.push(await theoremsOfSource(source, this.digests));
      return all;
    };
    const [hits, imported] = await Promise.all([ask(), read()]);
    for (const theorems of imported) ranking.add(theorems);
    ranking.addFound(hits);

    const unproved = [above, ...imported].flat().flatMap((each) => (each.admitted ? each.name : []));
    for (const each of [...unproved, ...failed.flatMap(qualifiedNames)]) barred.add(lastPart(each));
    const learnt = new Map<string, Examples>();
    const examplesOf = ({ file, digest }: Theorem): Example[] | undefined =>
      this.#examples.of(digest) ??
      remember(learnt, file, () => new Examples(options.sources.find((each) => each.file === file)?.examples)).of(
        digest,
      );
    const habits = habitsOf(name, ranking, features, above, examplesOf);
    return { name, habits, lemmas: new Lemmas(ranking, ssreflect), ssreflect, ambient };
  }

  /** Brings another prover to the same state. Whatever stops it, the search goes on without it. */
  async #help(
    index: number,
    state: State,
    signal: AbortSignal,
    work: (helper: Runner, start: State) => Promise<void>,
  ): Promise<void> {
    const { session } = this.runner;
    const own = (session.helpers[index] ??= new FileSession(session.file, session.environment));
    own.enter(session.environment, {});
    const helper = this.runner.fork(own, index + 1, signal);
    const way = state.ancestry.flatMap(({ code }) => this.runner.split(code));
    await helper
      .run(helper.root, way)
      .then((run) => (run.failure ? undefined : work(helper, run.state)))
      .catch(() => undefined);
    helper.close();
    own.leave(way.length);
  }
}

async function explore(
  prover: TacticRunner,
  { graph, deadline }: SharedSearch,
  knowledge: Knowledge,
  searchGoals: Map<Node, SearchGoal>,
): Promise<void> {
  while (!graph.root.proof && performance.now() < deadline) {
    const node = graph.next();
    if (!node) {
      if (![...searchGoals.keys()].some(({ busy }) => busy)) return;
      await sleep(IDLE_MS);
      continue;
    }
    const started = performance.now();
    node.busy = true;
    try {
      const stages = node.isTwin ? TWIN_STAGES : STAGES;
      const stage = stages[node.stage];
      node.stage = stages[node.stage + 1] ? node.stage + 1 : Infinity;
      await stage?.(
        prover,
        remember(searchGoals, node, () => new SearchGoal(node, knowledge)),
      );
    } finally {
      node.busy = false;
      node.spentMs += performance.now() - started;
    }
  }
}
