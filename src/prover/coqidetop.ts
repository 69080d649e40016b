// Drives coqidetop, which serves one file and keeps one line of history.

import { type Environment, flagArguments } from '../messages/environment.js';
import type { Span } from '../syntax/source.js';
import { type Answer, expected, type Host, ProverProcess, tidy, timed } from './process.js';
import {
  backtrackingOptions,
  type Failure,
  type Goals,
  type Handle,
  type Limits,
  type LossReason,
  type Message,
  type OpenGoal,
  openGoal,
  type Prover,
  type Run,
  type Step,
} from './prover.js';
import { bool, type Element, elementReader, find, pair, render, renderIndented, stateId, string, tag } from './xml.js';

// The default format elides deep terms; Ppcmds does not.
const ARGUMENTS = ['-main-channel', 'stdfds', '-async-proofs', 'off', '-q', '--xml_format=Ppcmds'];

/** The answers to come for one sentence: `Add` mostly only parses and numbers it, and `Status` makes it run. */
interface Submission {
  added: Promise<Answer<Element>>;
  ran: Promise<Answer<Element>>;
  /** Where the sentence is said to stand. No two overlap, so a place in a tactic's definition is never taken for one in its call. */
  span: Span;
}

export class Coqidetop implements Prover {
  readonly #process: ProverProcess;
  readonly #history: Handle[] = [];
  /** Whether a sentence that failed or was interrupted may still follow the history. */
  #untidy = false;
  #bytesSent = 0;
  /** The sentence of a run that has been sent before its turn. Rocq does not run it if the one before fails. */
  #ahead?: Submission;
  /** The calls that have been sent and not answered, oldest first. */
  readonly #calls: { messages: Message[]; settle: (value: Element) => void }[] = [];

  constructor({ command, flags, module, workingFolder }: Environment, host: Host) {
    const argv = [
      ...command.argv,
      ...ARGUMENTS,
      ...flagArguments(flags),
      ...backtrackingOptions(flags).flat(),
      '-top',
      module.join('.'),
    ];
    this.#process = new ProverProcess({ ...command, argv }, workingFolder, host, () =>
      this.#process.child.signal('SIGINT'),
    );
    const feed = elementReader((element) => this.#receive(element));
    this.#process.child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      try {
        feed(chunk);
      } catch {
        void this.stop('crash');
      }
    });
  }

  get pid(): number | undefined {
    return this.#process.child.pid;
  }

  get alive(): boolean {
    return this.#process.alive;
  }

  async initial(_module: readonly string[], limits: Limits): Promise<Handle> {
    if (this.#history[0]) return this.#history[0];
    const answer = await this.#process.ask(() => this.#call('Init', tag('option', '', 'none')), limits);
    return this.#push(expected(answer, 'start'));
  }

  async run(from: Handle, sentences: readonly string[], limits: Limits): Promise<Run> {
    const steps: Step[] = [];
    let tip = from;
    for (const [index, sentence] of sentences.entries()) {
      limits.running?.(index);
      const answer = await this.#process.ask(() => this.#execute(tip, sentence, sentences[index + 1], limits), limits);
      if (!('value' in answer)) return { steps, failure: answer };
      tip = this.#push(answer.value);
      steps.push({ handle: tip, messages: answer.messages });
    }
    return { steps };
  }

  async query(at: Handle, sentence: string, limits: Limits): Promise<Message[] | Failure> {
    const argument = pair(tag('route_id', '', 0), pair(string(timed(sentence, limits.timeoutMs)), stateId(at.id)));
    const answer = await this.#process.ask(() => this.#call('Query', argument), limits);
    return 'value' in answer ? answer.messages : answer;
  }

  async goals(at: Handle, focusedOnly: boolean, limits: Limits): Promise<Goals | undefined> {
    const wanted = tag('goal_flags', string('full') + bool(true) + bool(!focusedOnly).repeat(3));
    const answer = await this.#process.ask(
      async () => (await this.#goBack(at)) ?? this.#call('Subgoals', wanted),
      limits,
    );
    const lists = find(expected(answer, 'show the goals'), 'goals')?.children;
    if (!lists) return undefined;
    const [focused, background, shelved, givenUp] = lists;
    return {
      focused: readGoals(focused),
      background: (background?.children ?? []).map(({ children: [before, after] }) => [
        ...readGoals(before).reverse(),
        ...readGoals(after),
      ]),
      shelved: readGoals(shelved),
      givenUp: readGoals(givenUp),
    };
  }

  stop(reason: LossReason = 'stopped'): Promise<void> {
    return this.#process.stop(reason);
  }

  /** Sends `next` while `sentence` runs, so that the prover does not wait for us between the two. */
  async #execute(from: Handle, sentence: string, next: string | undefined, limits: Limits): Promise<Answer<Element>> {
    const refusal = await this.#goBack(from);
    if (refusal) return refusal;
    const submission = this.#ahead ?? this.#submit(from.id, sentence, limits);
    this.#untidy = true;
    const added = await submission.added;
    this.#ahead = next && 'value' in added ? this.#submit(stateIn(added.value), next, limits) : undefined;
    const ran = await submission.ran;
    if ('value' in added && 'value' in ran && !limits.signal.aborted) {
      const messages = [...added.messages, ...ran.messages];
      return {
        value: added.value,
        messages: messages.map((each) => ({ ...each, place: within(submission.span, each) })),
      };
    }
    // The run ends here, and nothing that it sent may outlive its clock.
    await this.#ahead?.ran;
    this.#ahead = undefined;
    const failed = [added, ran].find((answer) => 'error' in answer);
    return failed ? { ...failed, place: within(submission.span, failed) } : { error: 'Cancelled.', interrupted: true };
  }

  #submit(parent: number, sentence: string, { timeoutMs }: Limits): Submission {
    const text = timed(sentence, timeoutMs);
    const [zero, one, offset] = [tag('int', 0), tag('int', 1), tag('int', this.#bytesSent)];
    const end = (this.#bytesSent += Buffer.byteLength(text));
    const edit = pair(pair(string(text), zero), pair(stateId(parent), bool(false)));
    const { stdin } = this.#process.child;
    stdin.cork();
    const added = this.#call('Add', pair(pair(edit, offset), pair(one, offset)));
    const ran = this.#call('Status', bool(false));
    stdin.uncork();
    return { added, ran, span: { start: end - Buffer.byteLength(sentence), end } };
  }

  /** Makes `state` the tip, which forgets every later one. Returns only a failure. */
  async #goBack(state: Handle): Promise<Answer<never> | undefined> {
    if (this.#history.at(-1) === state && !this.#untidy) return undefined;
    this.#untidy = true;
    for (const later of this.#history.splice(this.#history.lastIndexOf(state) + 1)) later.kept = false;
    const answer = await this.#call('Edit_at', stateId(state.id));
    if ('error' in answer) return answer;
    this.#untidy = false;
    return undefined;
  }

  #push(value: Element): Handle {
    const handle = { prover: this, id: stateIn(value), kept: true };
    this.#history.push(handle);
    this.#untidy = false;
    return handle;
  }

  async #call(name: string, argument: string): Promise<Answer<Element>> {
    const messages: Message[] = [];
    const value = await new Promise<Element>((settle) => {
      this.#calls.push({ messages, settle });
      this.#process.child.stdin.write(tag('call', argument, name));
    });
    if (value.attributes.val === 'good') return { value, messages };
    const error = render(find(value, 'ppdoc'));
    return { error, interrupted: error.trim() === 'User interrupt.', place: placeIn(value) };
  }

  #receive(element: Element): void {
    if (element.name === 'value') return this.#calls.shift()?.settle(element);
    const message = find(element, 'message');
    const level = find(message, 'message_level')?.attributes.val;
    if (level === 'warning' || level === 'notice' || level === 'info') {
      this.#calls[0]?.messages.push({
        level: level === 'warning' ? level : 'output',
        text: tidy(render(find(message, 'ppdoc'))),
        place: placeIn(element),
      });
    }
  }
}

/** As the compiler does, it blames the whole sentence unless the place is inside it. */
function within(sentence: Span, { place }: { place?: Span }): Span {
  const { start, end } = place && place.start >= sentence.start && place.end <= sentence.end ? place : sentence;
  return { start: start - sentence.start, end: end - sentence.start };
}

function stateIn(value: Element): number {
  return Number(find(value, 'state_id')?.attributes.val);
}

function readGoals(list: Element | undefined): OpenGoal[] {
  return (list?.children ?? []).map(({ children: [id, hyps, conclusion] }) =>
    openGoal(Number(id?.text), hyps?.children.map(renderIndented) ?? [], renderIndented(conclusion)),
  );
}

/** Coq 8.16 gives an error's place in its own attributes. */
function placeIn(element: Element): Span | undefined {
  const { loc_s, loc_e, start = loc_s, stop = loc_e } = (find(element, 'loc') ?? element).attributes;
  return start && stop ? { start: Number(start), end: Number(stop) } : undefined;
}
