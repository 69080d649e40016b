// Runs sentences through the state tree, asking the prover only for what the tree does not know.

import { notWarm } from '../messages/fault.js';
import { remember } from '../messages/remember.js';
import type { Printing } from '../messages/request.js';
import { timeout } from '../prover/process.js';
import type { Failure, Goals, Message, OpenGoal, Run as ProverRun } from '../prover/prover.js';
import { extractingInPlace } from '../syntax/extraction-paths.js';
import { isKind } from '../syntax/errors.js';
import { importsIn, isRequire } from '../syntax/imports.js';
import { splitText } from '../syntax/lexer.js';
import type { Sentence } from '../syntax/sentence.js';
import { type FileSession, StartOver } from './file-session.js';
import { isNavigation, navigate } from './navigation.js';
import { settingsFor, shownAs } from './printing.js';
import { MADE_IN_PROOF } from '../syntax/made-up-names.js';
import { privateNameIn } from './private-names.js';
import type { Replayer } from './replayer.js';
import { shortestWay } from './skip-plan.js';
import { type SentenceFailure, State } from './state-tree.js';

export interface Run {
  /** After the last sentence that succeeded. */
  state: State;
  /** After each sentence that succeeded. */
  states: State[];
  failure?: SentenceFailure;
}

export const NO_GOALS: Goals = { focused: [], background: [], shelved: [], givenUp: [] };

const SENTENCES_AHEAD = 96;
/** For a sentence that has overrun before. An edit above it may have mended that. */
const RETRY_MS = 2000;
/** As the compiler words it; a prover would wait for more text. */
const LACKS = {
  period: 'Syntax error: the sentence has no final period.',
  quote: 'Syntax error: unterminated string.',
  'comment end': 'Syntax error: unterminated comment.',
};
const notFound = (name: string): string => `The reference ${name} was not found in the current environment.`;

export class Runner {
  /** Failures that hold for this operation alone. */
  readonly #passing: [State, string][] = [];
  readonly #reprinted = new Map<State, Goals>();
  readonly #detours = new Map<State, State>();
  #needsOtherLibraries?: (code: string) => boolean;

  constructor(
    readonly session: FileSession,
    private readonly replayer: Replayer,
    /** Bounds each sentence that the caller supplied. */
    readonly callerTimeoutMs: number,
    /** How the caller wants terms printed. */
    readonly printing: readonly Printing[] = [],
  ) {}

  get trust(): Replayer['trust'] {
    return this.replayer.trust;
  }

  get root(): State {
    return this.session.tree.root;
  }

  /** A sentence that leads to `state` now leads on to `later`. */
  goOnFrom(state: State, later: State): void {
    this.#detours.set(state, later);
  }

  /** For the sentences to which the loaded libraries would give another answer than today's. */
  refuseIf(test: (code: string) => boolean): void {
    this.#needsOtherLibraries = test;
  }

  /** Runs the file's sentences, or ours. A string is split first. */
  async run(from: State, script: readonly Sentence[] | string, timeoutMs?: number): Promise<Run> {
    const sentences = typeof script === 'string' ? this.split(script) : script;
    const states: State[] = [];
    let state = from;
    for (let sentence; (sentence = sentences[states.length]);) {
      const next = this.#known(state, sentence);
      if (!next) await this.#extend(state, sentences.slice(states.length), timeoutMs);
      else if (next instanceof State) states.push((state = next));
      else return { state, states, failure: this.#stop(sentence, next) };
    }
    return { state, states };
  }

  /** Runs the caller's sentences, under the caller's timeout. */
  attempt(from: State, script: readonly Sentence[] | string, timeoutMs = this.callerTimeoutMs): Promise<Run> {
    return this.run(from, script, timeoutMs);
  }

  /** Unless the tree knows the first of these scripts, runs it together with a few more, to save round trips. */
  async lookAhead(from: State, scripts: Iterable<readonly Sentence[]>): Promise<void> {
    let ahead: readonly Sentence[] = [];
    for (const script of scripts) {
      if (ahead.length === 0 && this.follow(from, script) !== undefined) return;
      ahead = ahead.concat(script);
      if (ahead.length >= SENTENCES_AHEAD) break;
    }
    await this.run(from, ahead);
  }

  split(text: string): Sentence[] {
    return splitText(text, this.session.joins);
  }

  /** What the tree knows of running the sentences: the state after them, or the index of the one that fails. */
  follow(from: State, sentences: readonly Sentence[]): State | number | undefined {
    let state = from;
    for (const [index, sentence] of sentences.entries()) {
      const next = this.#known(state, sentence);
      if (!(next instanceof State)) return next && index;
      state = next;
    }
    return state;
  }

  /** Undefined outside a proof. */
  async goals(state: State): Promise<Goals | undefined> {
    const goals = await this.#usualGoals(state);
    if (!goals || !this.printing[0]) return goals;
    const others = await this.#usualGoals(await this.withPrinting(state));
    return remember(this.#reprinted, state, () => shownAs(goals, others ?? goals));
  }

  async withPrinting(state: State): Promise<State> {
    return (await this.run(state, settingsFor(this.printing))).state;
  }

  async #usualGoals(state: State): Promise<Goals | undefined> {
    if (state.goals === undefined) {
      state.goals = (await this.#fetchGoals(state, false)) ?? null;
      state.focused = state.goals?.focused ?? [];
    }
    return state.goals ?? undefined;
  }

  /** Cheaper than `goals`. */
  async focused(state: State): Promise<OpenGoal[]> {
    if (this.printing[0] || this.session.environment.backend === 'rocq-lsp')
      return (await this.goals(state))?.focused ?? [];
    return (state.focused ??= (await this.#fetchGoals(state, true))?.focused ?? []);
  }

  /** What one sentence prints, or why it fails. */
  async query(state: State, code: string, timeoutMs = this.callerTimeoutMs): Promise<string[] | Failure> {
    this.#vet(code);
    let answer = state.answers?.get(code);
    if (!answer) {
      [this.replayer.running] = this.split(code);
      answer = await this.replayer.at<Message[] | Failure>(
        state,
        (handle) => handle.prover.query(handle, code, this.replayer.limits(timeoutMs)),
        () => timeout(timeoutMs),
      );
      if (Array.isArray(answer) || isLasting(answer)) {
        (state.answers ??= new Map()).set(code, answer);
        this.session.tree.grow(state, code.length + JSON.stringify(answer).length);
      }
    }
    return Array.isArray(answer) ? outputOf(answer) : answer;
  }

  /** What a query prints; nothing if it fails. */
  async printed(state: State, code: string): Promise<string> {
    const answer = await this.query(state, code, this.replayer.limits().timeoutMs);
    return Array.isArray(answer) ? answer.join('\n') : '';
  }

  /** The errors and warnings of a sentence with their places, from a prover that must run it again for those. */
  async located(state: State, code: string, timeoutMs: number): Promise<Message[]> {
    const key = `(* places *) ${code}`;
    const known = state.answers?.get(key);
    if (Array.isArray(known)) return known;
    const way = shortestWay(state, this.session.joins);
    if (!way || this.trust?.onlyWarm) return [];
    const { module } = this.session.environment;
    const messages = await this.replayer.at<Message[]>(
      this.root,
      async ({ prover }) => (await prover.locate?.(module, [...way, code], this.replayer.limits(timeoutMs))) ?? [],
      () => [],
    );
    if (messages[0]) (state.answers ??= new Map()).set(key, messages);
    return messages;
  }

  /** A runner on another prover, for the same operation. `signal` stops it alone. */
  fork(session: FileSession, proverNumber: number, signal: AbortSignal): Runner {
    return new Runner(session, this.replayer.fork(session, proverNumber, signal), this.callerTimeoutMs, this.printing);
  }

  /** The next sentence takes one again. */
  releaseProver(): void {
    this.replayer.release();
  }

  close(): void {
    for (const [state, code] of this.#passing) state.children.delete(code);
    this.replayer.release();
  }

  /** Where a sentence leads, if that can be said without a prover. */
  #known(from: State, sentence: Sentence): State | Failure | undefined {
    if (sentence.lacks) return { message: LACKS[sentence.lacks], timedOut: false };
    this.#vet(sentence.code);
    const child = isNavigation(sentence) ? navigate(from, sentence) : from.children.get(sentence.code);
    const next = (child instanceof State && this.#detours.get(child)) || child;
    if (next instanceof State) next.visit = this.session.visits;
    return next;
  }

  #vet(code: string): void {
    if (this.#needsOtherLibraries?.(code)) throw notWarm();
  }

  #stop(sentence: Sentence, failure: Failure): SentenceFailure {
    if (isKind(failure.message, 'cutShort') && this.session.join(sentence.code)) throw new StartOver();
    return { ...failure, sentence };
  }

  async #extend(from: State, sentences: readonly Sentence[], timeoutMs: number | undefined): Promise<void> {
    const { replayer } = this;
    const codes = [from.parent?.code, from.code, ...sentences.map(({ code }) => code)];
    const placeOf = (index: number): string => codes.slice(index, index + 3).join('\n');
    const hasOverrun = (index: number): boolean => !!replayer.overruns?.size && replayer.overruns.has(placeOf(index));
    const isRetry = timeoutMs === undefined && hasOverrun(0);
    const limits = replayer.limits(isRetry ? Math.min(RETRY_MS, replayer.limits().timeoutMs) : timeoutMs);
    const { backend, module } = this.session.environment;
    const mayBePrivate = ({ code }: Sentence): boolean => backend === 'rocq-lsp' && MADE_IN_PROOF.test(code);
    const ask = (question: string): Promise<string> => this.printed(from, question);
    const [first] = sentences;
    const name = first && mayBePrivate(first) && (await privateNameIn(ask, module.join('.'), from, first.code));
    if (name) return void from.children.set(first.code, { message: notFound(name), timedOut: false });
    const blocked = sentences.findIndex(
      (sentence, index) =>
        sentence.lacks !== undefined ||
        isNavigation(sentence) ||
        (index > 0 && (isRetry || hasOverrun(index) || mayBePrivate(sentence))),
    );
    const runnable = blocked < 0 ? sentences : sentences.slice(0, blocked);
    if (replayer.trust && runnable.some((sentence) => sentence.source.file && importsIn(sentence)[0]))
      replayer.aboutToLoad();
    // A batch that fails is run again, which the caller's own sentences too often would be.
    const batch = (): string[] =>
      runnable.slice(0, timeoutMs !== undefined || replayer.goesSingly ? 1 : undefined).map(({ code }) => code);
    const running = (index: number): void => void (replayer.running = runnable[index]);
    const killed = (): ProverRun => {
      if (batch().length === 1) return { steps: [], failure: timeout(limits.timeoutMs) };
      replayer.goesSingly = true;
      return { steps: [] };
    };
    const { steps, failure } = await replayer.at(
      from,
      (handle) =>
        handle.prover.run(
          handle,
          batch().map((code) => extractingInPlace(code)),
          { ...limits, running },
        ),
      killed,
    );

    let state = from;
    for (const [index, { code }] of runnable.entries()) {
      const step = steps[index];
      if (!step) break;
      state = this.session.tree.add(state, code, step.messages);
      state.handle = step.handle;
    }
    const failed = runnable[steps.length];
    if (!failure || !failed) return;
    if (failure.timedOut && timeoutMs === undefined) replayer.overruns?.add(placeOf(steps.length));
    state.children.set(failed.code, isRetry && failure.timedOut ? timeout(replayer.limits().timeoutMs) : failure);
    this.session.tree.grow(state, failed.code.length + failure.message.length);
    if (!isLasting(failure) || isRequire(failed)) this.#passing.push([state, failed.code]);
    if (failure.timedOut) replayer.distrustIfLoading();
  }

  async #fetchGoals(state: State, focusedOnly: boolean): Promise<Goals | undefined> {
    const goals = await this.replayer.at(state, (handle) =>
      handle.prover.goals(handle, focusedOnly, this.replayer.limits()),
    );
    const all = goals ? [...goals.focused, ...goals.background.flat(), ...goals.shelved, ...goals.givenUp] : [];
    const size = all
      .flatMap(({ hyps, conclusion }) => [...hyps, conclusion])
      .reduce((sum, text) => sum + text.length + 32, 0);
    this.session.tree.grow(state, size);
    return goals;
  }
}

function isLasting({ timedOut, message }: Failure): boolean {
  return !timedOut && !isKind(message, 'passing');
}

export function outputOf(messages: readonly Message[]): string[] {
  return messages.flatMap(({ level, text }) => (level === 'output' ? [text] : []));
}
