// Fills the admits of one proof, one after another, keeping only fillings with which the rest still runs.

import { Fault } from '../messages/fault.js';
import type { Location } from '../messages/findings.js';
import { remember } from '../messages/remember.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { type Salvage, salvage } from './salvage.js';
import { fitted } from '../syntax/bullets.js';
import { outlastsProof } from '../syntax/effects.js';
import {
  indentationAt,
  insertAfter,
  marginAt,
  reindent,
  removal,
  sparingComments,
  startsLine,
} from '../syntax/layout.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Span, Splice } from '../syntax/source.js';
import type { Analysis } from './analysis.js';
import { type SnippetOptions, type Refusal, runSnippet } from './snippet.js';
import { solves } from './solving.js';
import type { Runner } from '../engine/runner.js';
import { leadingTo, type SlotLine, type Point, render, slotMargin } from './slots.js';
import { type Admit, NO_GOAL, type Gap, type Step } from './admits.js';

const MOST_SKIPPED = 24;

export class Filling {
  readonly #layouts = new Map<Step, SlotLine[]>();
  readonly #snippets = new Map<SlotLine, string>();
  readonly #filled = new Set<Step>();
  /** Of each broken case, the sentences after the failing one that no filling has kept or dropped yet. */
  readonly #rest = new Map<Step, Sentence[]>();
  readonly #dropped = new Map<Step, Sentence[]>();
  /** The caller's own scripts. */
  readonly #given = new Map<Step, { piece?: SlotLine; script: string }[]>();

  constructor(
    private readonly runner: Runner,
    private readonly analysis: Analysis,
    /** Every admit that is going to be tried. */
    private readonly wanted: readonly Admit[],
  ) {}

  /** Where the admit's goal is the only one in focus, given the fillings so far. */
  async pointAt(admit: Admit): Promise<Point> {
    return (await this.#enter(admit)).point;
  }

  /** Whether the script closes the goal, alone or with the rest of its broken case. */
  async closes(admit: Admit, script: string): Promise<boolean> {
    if (!admit.gap.layOut || admit.goal === NO_GOAL) return false;
    const point = await this.pointAt(admit);
    const rest = this.#restOf(admit.step).map(({ code }) => code);
    for (const text of new Set([script, [script, ...rest].join(' ')]))
      if (await solves(this.runner, point, text, this.runner.callerTimeoutMs)) return true;
    return false;
  }

  /** Returns why not, if the script does not fit there. */
  async fill(admit: Admit, script: string, options: SnippetOptions): Promise<Refusal | undefined> {
    const refusal = await this.#fill(admit, script, options);
    const { piece, point } = await this.#enter(admit);
    const given = { piece, script: fitted(this.runner.split(script), point.focus) };
    if (!refusal) remember(this.#given, admit.step, () => []).push(given);
    return refusal;
  }

  async #fill(admit: Admit, script: string, options: SnippetOptions): Promise<Refusal | undefined> {
    const { step } = admit;
    // Text that has no goal to work on can only be taken out.
    if (admit.goal === NO_GOAL) return void this.#filled.add(step);
    const { piece, point, refusal } = await this.#enter(admit);
    if (!piece) return refusal;
    const own = fitted(this.runner.split(script), point.focus);
    const kept = await this.#salvage(step, point, own);
    const whole =
      kept?.text && fitted(this.runner.split(joinedTo(own, kept.text, step, this.#restOf(step)[0])), point.focus);
    const longer = whole && (await this.#write(step, piece, point, whole, options));
    if (!whole || longer) return this.#write(step, piece, point, own, options);
    remember(this.#dropped, step, () => []).push(...kept.dropped);
    this.#rest.set(step, kept.rest);
    return undefined;
  }

  /** Gives what is left of each mended case to its other goals: first each stretch that proves one, and then the rest in turn. */
  async passOnRest(): Promise<void> {
    for (const mustProve of [true, false])
      for (const admit of this.analysis.admits) {
        const { step, goal } = admit;
        const pieces = this.#layouts.get(step) ?? [];
        const piece = pieces.find(({ slot }) => slot?.goal.id === goal.id);
        if (!piece || !this.#filled.has(step) || this.#snippets.has(piece) || !this.#restOf(step)[0]) continue;
        const { point, refusal } = await this.#enter(admit);
        const rest = refusal ? [] : this.#restOf(step);
        // The rest may begin with the old script of an earlier goal.
        for (const skipped of rest.slice(0, piece === pieces[0] ? 1 : MOST_SKIPPED).keys()) {
          const { text, isProof } = await salvage(this.runner, point.state, rest.slice(skipped));
          if (!text || (mustProve && !isProof)) continue;
          this.#rest.set(step, rest.slice(skipped));
          await this.#fill(admit, '', { seal: true, closeWith: [] });
          this.#rest.set(step, [...rest.slice(0, skipped), ...this.#restOf(step)]);
          break;
        }
      }
  }

  /** What the fillings take out of broken cases, beyond the sentences that failed. */
  removed(): Location[] {
    return this.#removed()
      .filter((each) => !outlastsProof(each))
      .sort((a, b) => a.start - b.start)
      .map(({ source, line, text }) => ({ file: source.file, line, text }));
  }

  #removed(): Sentence[] {
    return [...this.#filled].flatMap((step) => (this.#inPlace(step) === undefined ? this.#lostBy(step) : []));
  }

  #lostBy(step: Step): Sentence[] {
    return [...(this.#dropped.get(step) ?? []), ...this.#restOf(step)];
  }

  /**
   * The script to put in the place of the failing sentence alone, where admits would otherwise take the place of several
   * more. Those stay as they are, and are the next broken case.
   */
  #inPlace(step: Step): string | undefined {
    const [only, other] = this.#given.get(step) ?? [];
    const [first] = this.#layouts.get(step) ?? [];
    if (!only || other || only.piece !== first || step.sentences[0]?.structure || !this.#lostBy(step)[1])
      return undefined;
    const admitsIn = (text: string): number => this.runner.split(text).filter(mentionsAdmit).length;
    const had =
      admitsIn(only.script) +
      step.sentences.filter((each) => mentionsAdmit(each) && !this.#lostBy(step).includes(each)).length;
    return admitsIn(render(this.#layouts.get(step) ?? [], this.#snippets)) > had ? only.script : undefined;
  }

  #restOf(step: Step): Sentence[] {
    return (
      this.#rest.get(step) ?? (step.gap?.broken ? step.sentences.slice(step.gap.goals[0] === NO_GOAL ? 0 : 1) : [])
    );
  }

  async #salvage(step: Step, point: Point, script: string): Promise<Salvage | undefined> {
    const run = this.#restOf(step)[0] && (await this.runner.attempt(point.state, script));
    return run && !run.failure ? salvage(this.runner, run.state, this.#restOf(step)) : undefined;
  }

  async #write(
    step: Step,
    piece: SlotLine,
    point: Point,
    script: string,
    options: SnippetOptions,
  ): Promise<Refusal | undefined> {
    const snippet = await runSnippet(this.runner, point, script, options);
    if (typeof snippet !== 'string') return snippet;

    const wasFilled = this.#filled.has(step);
    this.#snippets.set(piece, snippet);
    this.#filled.add(step);
    const { state, failure } = await this.runner.run(
      this.analysis.start ?? point.state,
      this.#script(this.analysis.steps),
    );
    if (!failure) return undefined;
    this.#snippets.delete(piece);
    if (!wasFilled) this.#filled.delete(step);
    const problem = { kind: 'breaksLater', code: failure.sentence.code, message: failure.message } as const;
    return { stop: { ...failure, problem }, before: { ...point, state } };
  }

  splices(): Splice[] {
    const splices: Splice[] = [];
    let previous = this.analysis.proof.header ?? this.analysis.proof.statement;
    /** Surplus text that has just been removed, and so cannot be added to. */
    let vacated: Span | undefined;
    for (const step of this.analysis.steps) {
      const gap = this.#filled.has(step) ? step.gap : undefined;
      const [[failing], script] = [step.sentences, gap && this.#inPlace(step)];
      if (failing && script) splices.push(replacing(failing, script));
      else if (gap && !gap.span && vacated)
        splices.splice(-1, 1, this.#splice(step, { ...gap, span: vacated }, previous));
      else if (gap) splices.push(this.#splice(step, gap, previous));
      vacated = gap?.goals[0] === NO_GOAL ? gap.span : undefined;
      previous = step.sentences.at(-1) ?? previous;
    }
    const commands = this.#removed().filter(outlastsProof);
    return splices.flatMap((splice) => sparingComments(previous.source, splice, commands));
  }

  async #enter(admit: Admit): Promise<{ point: Point; piece?: SlotLine; refusal?: Refusal }> {
    const { step, gap } = admit;
    if (admit.goal === NO_GOAL) return { point: step.before };
    const wanted = this.wanted.flatMap((each) => (each.step === step ? [each.goal] : []));
    const pieces =
      this.#layouts.get(step) ?? (await gap.layOut?.(gap.goals.filter((goal) => wanted.includes(goal)))) ?? [];
    this.#layouts.set(step, pieces);
    const piece = pieces.find(({ slot }) => slot?.goal.id === admit.goal.id);
    if (!piece?.slot) throw unaddressable(admit);

    const { steps, start = step.before.state } = this.analysis;
    const lead = this.runner.split(`${gap.lead ?? ''} ${leadingTo(piece, pieces, this.#snippets)}`);
    const { state, failure } = await this.runner.run(start, [
      ...this.#script(steps.slice(0, steps.indexOf(step))),
      ...lead,
    ]);
    const point = { state, focus: piece.slot.focus, margin: slotMargin(piece) };
    return failure ? { point, refusal: { stop: failure, before: point } } : { point, piece };
  }

  /** What runs for these steps: fillings where there are any, and admits for broken cases. */
  #script(steps: readonly Step[]): Sentence[] {
    return steps.flatMap((step) => {
      const pieces = this.#filled.has(step) ? (this.#layouts.get(step) ?? []) : step.admitLines;
      return pieces ? this.runner.split(`${step.gap?.lead ?? ''} ${render(pieces, this.#snippets)}`) : step.sentences;
    });
  }

  #splice(step: Step, { span, lead, inline }: Gap, previous: Sentence): Splice {
    const { source } = previous;
    const pieces = this.#layouts.get(step) ?? step.admitLines ?? [];
    const text = render(pieces, this.#snippets);
    const { margin = '', mark = '' } = pieces[0] ?? {};
    if (!span) {
      const next = step.gap?.broken?.sentence;
      const following =
        next && next !== this.analysis.proof.terminator
          ? margin.slice(0, -2)
          : indentationAt(source, this.analysis.proof.statement.start);
      return continuation(previous, margin, lead ? `${lead}\n${margin}${text}` : text, following);
    }
    if (!text) return removal(source, span);
    if (lead) return { start: span.start, end: span.end, text: `.${inline ? ' ' : `\n${margin}`}${text}` };
    // A bullet starts a line, and nothing may be glued to the mark before it.
    if (/^[-+*]/.test(mark) && startsLine(source, span.start)) {
      return { start: source.lineStart(source.lineOf(span.start)), end: span.end, text: margin + text };
    }
    if (/^[-+*]/.test(mark)) {
      const start = source.bytes[span.start - 1] === ' ' ? span.start - 1 : span.start;
      return { start, end: span.end, text: `\n${margin}${text}` };
    }
    return { start: span.start, end: span.end, text: previous.end === span.start ? ` ${text}` : text };
  }
}

export function replacing({ source, start, end }: Sentence, script: string): Splice {
  return { start, end, text: reindent(script, marginAt(source, start)).trim() };
}

/** With the comments above `next`, where the rest starts. On one line, if the failing sentence shared its own. */
function joinedTo(script: string, rest: string, { sentences }: Step, next: Sentence | undefined): string {
  const previous = next && sentences[sentences.indexOf(next) - 1];
  if (!previous) return `${script} ${rest}`.trim();
  const between = previous.source.text(previous.end, next.start).replace(/\s*\n\s*/g, '\n');
  const gap = between.includes('\n') || !/^[-+*]/.test(rest) ? between || ' ' : `${between.trimEnd()}\n`;
  return `${reindent(script, '')}${gap}${rest}`.trimStart();
}

/** Adds text after a sentence: on its line if that is a bullet or a brace still waiting for a tactic, else below. */
export function continuation(previous: Sentence, margin: string, text: string, followingMargin: string): Splice {
  const waiting = previous.structure !== undefined && previous.structure !== 'close' && !/^[-+*]/.test(text);
  return insertAfter(previous.source, previous.end, waiting ? ` ${text}` : `\n${margin}${text}`, followingMargin);
}

export function unaddressable({ hash, gap }: Admit): Fault {
  const { line, runOnAt } = gap;
  return new Fault('no_target', runOnAt ? { kind: 'runsOn', line: runOnAt } : { kind: 'unaddressable', hash, line });
}
