// The edits that may get a script past its first error, in groups from the smallest to the largest.

import type { Runner } from '../engine/runner.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import type { OpenGoal } from '../prover/prover.js';
import { NO_GOAL, without } from '../script/admits.js';
import { analyse } from '../script/analysis.js';
import { Filling } from '../script/filling.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { isFinished, type Proof } from '../syntax/document.js';
import { speltIn } from '../syntax/effects.js';
import { lostNameIn, nameIn } from '../syntax/errors.js';
import { caseEnd, type Focus, focusAfter } from '../syntax/focus.js';
import { removal } from '../syntax/layout.js';
import { namesIn } from '../syntax/mentions.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';
import type { Span, Splice } from '../syntax/source.js';
import { flipAbove, withEqRect, withEveryHint, withoutBinderNumbers } from '../syntax/tactics.js';
import { rebranchings, withNewBranch } from './branchings.js';
import { readBinder } from './goal-parts.js';
import type { GoalSolver } from './goal-solver.js';
import { repatterned, withBinders } from './patterns.js';
import { successorsOf } from './successors.js';
import { halved, modernised, refitted, sparing, variantsOf } from '../syntax/variants.js';

/** A script as far as it runs. */
export interface Breakage {
  proof: Proof;
  /** Before each sentence, up to the one that fails. */
  states: State[];
  failure: SentenceFailure;
}

export interface Edit {
  splices: Splice[];
  /** A name that has gone, and the one that is tried for it. */
  renaming?: [string, string];
  /** It only gives a name its known successor, or fits the arguments to that. */
  isSuccession?: boolean;
  /** It counts only if it mends the whole proof by itself. */
  isFinal?: boolean;
}

type Edits = AsyncIterable<Edit> | Iterable<Edit>;

/** An error often shows some sentences after its cause. */
const MOST_SUSPECTS = 4;
const SIDE_SOLVERS = ['assumption.', 'auto.', 'easy.', 'lia.', 'congruence.', 'simpl in *; auto.', 'eauto with *.'];
const MOST_NEIGHBOURS = 4;
const MOST_SIDE_GOALS = 12;
const HALVES = [false, true].flatMap((binds) =>
  [0, 1, 2, 3, 4].flatMap((arity) => ['proj1', 'proj2'].map((half) => ({ binds, arity, half }))),
);

export class Remedies {
  readonly #failing: Sentence;
  /** The sentences of the script up to the failing one, the likeliest cause first. */
  readonly #suspects: Sentence[];

  constructor(
    private readonly runner: Runner,
    private readonly breakage: Breakage,
    private readonly clues: Clues,
  ) {
    const { proof, failure } = breakage;
    this.#failing = failure.sentence;
    const ran = proof.body.filter(({ start, structure }) => start <= failure.sentence.start && !structure).reverse();
    const named = ran.filter(({ code }) => identifiers(code).some((name) => clues.changed.includes(name)));
    this.#suspects = [...new Set([...named, ...ran.slice(0, MOST_SUSPECTS)])];
  }

  /** The script that fails may be right, and only meet the goal of a case that has no bullet. */
  missingCases(): Edits {
    return this.#refilled(true);
  }

  /** These keep what the script does. */
  slight(): Edits[] {
    const gone = lostNameIn(this.breakage.failure.message);
    const successors = this.clues.renamed.get(lastPart(gone ?? '')) ?? [];
    if (gone)
      return [
        this.#succeeded(gone, successors),
        this.#rewritten([this.#failing], modernised),
        this.#needless(isFinished(this.breakage.proof) ? [this.#failing] : []),
        this.#guessed(gone),
      ];
    const isChanged = (name: string): boolean => this.clues.changed.includes(lastPart(name));
    return [
      this.#throughout(withEveryHint),
      this.#throughout(withEqRect),
      this.#throughout(withoutBinderNumbers),
      // `auto using` takes a name that has gone without a word.
      ...[...this.clues.certain].map(([old, name]) => this.#renamed(old, [name])),
      this.#rewritten([this.#failing], (text) => withBinders(text, this.breakage.failure.message)),
      this.#rewritten(this.#suspects, (text) => variantsOf(text, isChanged)),
      this.#withFreeName(),
      this.#rebranched(),
      this.#rewritten(this.#introductions(), repatterned),
      this.#ofLemmas(isChanged),
    ];
  }

  /** These add or drop steps, which only a final `Qed` can judge. */
  further(): Edits[] {
    const stronger = this.#rewritten(this.#suspects.slice(0, MOST_SUSPECTS), modernised);
    const weaker = this.#rewritten(this.#suspects, (text) => sparing(text, this.breakage.proof.body));
    return [
      weaker,
      this.#sideGoals(),
      this.#dropped(),
      this.#needless(this.#suspects),
      stronger,
      this.#refilled(false),
    ];
  }

  *#renamed(gone: string, successors: readonly string[]): Iterable<Edit> {
    const mentions = this.breakage.proof.sentences
      .slice(1)
      .flatMap(namesIn)
      .filter(({ name }) => name === gone);
    const qualifier = gone.slice(0, gone.lastIndexOf('.') + 1);
    for (const successor of mentions[0] ? successors : [])
      for (const text of new Set([qualifier + lastPart(successor), successor]))
        yield {
          splices: mentions.map(({ start, end }) => ({ start, end, text })),
          renaming: [lastPart(gone), successor],
        };
  }

  /** A successor often states its equation the other way round, takes other arguments, or is an equivalence. */
  async *#succeeded(gone: string, successors: readonly string[]): AsyncIterable<Edit> {
    const { body } = this.breakage.proof;
    const isSuccession = !this.clues.withLastResort.includes(gone);
    const flips = body.flatMap((each) =>
      namesIn(each).flatMap((mention) => (mention.name === gone && flipAbove(each, mention)) || []),
    );
    for (const edit of this.#renamed(gone, successors)) {
      yield { ...edit, isSuccession };
      if (flips[0]) yield { ...edit, splices: [...flips, ...edit.splices], isSuccession };
    }
    const users = body.filter((each) => namesIn(each).some(({ name }) => name === gone));
    for (const successor of successors.filter((each) => each !== gone)) {
      const type = await this.runner.printed(this.#before(this.#failing), `Check ${successor}.`);
      const ways = type.includes('<->') ? HALVES.map((way) => ({ ...way, gone, successor })) : [];
      const scripts = new Map(
        ways.map((way) => users.map(({ text }) => halved(text, way))).map((texts) => [texts.join(), texts]),
      );
      const { start, end, text: own } = this.#failing;
      for (const text of body.includes(this.#failing) ? new Set(refitted(own, gone, successor)) : [])
        yield { splices: [{ start, end, text }], isSuccession };
      for (const texts of scripts.values())
        yield {
          isSuccession,
          splices: users.map(({ start, end }, at) => ({ start, end, text: texts[at] ?? '' })),
          renaming: [lastPart(gone), successor],
        };
    }
  }

  async *#guessed(gone: string): AsyncIterable<Edit> {
    yield* this.#renamed(gone, await successorsOf(this.runner, this.#before(this.#failing), gone));
  }

  *#rewritten(sentences: readonly Sentence[], variants: (text: string) => Iterable<string>): Iterable<Edit> {
    for (const { start, end, text: own } of sentences.filter((each) => this.breakage.proof.body.includes(each)))
      for (const text of new Set(variants(own))) yield { splices: [{ start, end, text }] };
  }

  /** Rocq may now give a hypothesis the name that a step chooses. The step's own gets another, to the end of its case. */
  *#withFreeName(): Iterable<Edit> {
    const { proof, failure } = this.breakage;
    const [taken, { body }] = [nameIn(failure.message, 'nameInUse'), proof];
    const at = body.indexOf(this.#failing);
    if (!taken || at < 0) return;
    const spelt = speltIn(proof.sentences);
    let free = `${taken}'`;
    while (spelt.has(free)) free += "'";
    const rest = body.slice(at, caseEnd(body, at, body.slice(0, at).reduce(focusAfter, [])));
    const mentions = rest.flatMap(namesIn).filter(({ name }) => name === taken);
    if (mentions[0]) yield { splices: mentions.map(({ start, end }) => ({ start, end, text: free })) };
  }

  /** Where one variant lets every old case stay with its constructor, no other is tried. */
  async *#rebranched(): AsyncIterable<Edit> {
    const [{ runner }, failing, { body }] = [this, this.#failing, this.breakage.proof];
    const [state, next] = [this.#before(failing), body.indexOf(failing) + 1];
    const variants = await rebranchings(runner, state, failing.text);
    const rest = body.slice(next, caseEnd(body, next, body.slice(0, next).reduce(focusAfter, [])));
    const branched = await withNewBranch(runner, state, variants, rest);
    yield* this.#rewritten([failing], () => (branched ? [branched.variant] : variants));
  }

  /** With no clue to go by, any global name or hypothesis may be the one that has changed. */
  async *#ofLemmas(tried: (name: string) => boolean): AsyncIterable<Edit> {
    for (const sentence of this.#suspects.slice(0, MOST_SUSPECTS)) {
      const proofs = new Set<string>();
      for (const name of new Set(namesIn(sentence).map((each) => each.name)))
        if (
          !tried(name) &&
          (await this.runner.printed(this.#before(sentence), `Check (fun (P : Prop) (_ : P) => P) _ (@${name}).`))
        )
          proofs.add(name);
      yield* this.#rewritten([sentence], (text) => variantsOf(text, (name) => proofs.has(name)));
    }
  }

  /** A sentence may leave a goal more than it did: a new premise, or a new case. */
  async *#sideGoals(): AsyncIterable<Edit> {
    const { runner } = this;
    const { proof } = this.breakage;
    const splitting = proof.body.filter(
      ({ code, start }) => start < this.#failing.start && /\b(?:induction|destruct|case|elim|inversion)\b/.test(code),
    );
    for (const sentence of new Set([...this.#suspects, ...splitting.reverse().slice(0, MOST_SUSPECTS)])) {
      const after = this.breakage.states[proof.sentences.indexOf(sentence) + 1];
      if (!after) continue;
      const all = await runner.focused(after);
      const made = without(all, (await runner.focused(this.#before(sentence))).slice(1));
      const isLast = proof.sentences[proof.sentences.indexOf(sentence) + 1] === this.#failing;
      for (const goal of made.length > 1 || isLast ? made.slice(-MOST_SIDE_GOALS).reverse() : []) {
        const selector = all.length > 1 ? `${all.indexOf(goal) + 1}: ` : '';
        const { state } = await runner.run(after, `${selector}{`);
        const point = { state, focus: [], margin: '' };
        // Automation that has grown weaker leaves a goal just before the step that fails.
        const isLeftOver =
          isLast && goal === made[0] && /\b(?:e?auto|intuition|firstorder|trivial)\b/.test(sentence.code);
        const solver = await this.clues.solve(
          point,
          [...SIDE_SOLVERS, ...neighboursOf(proof), ...(isLast ? byHypotheses(goal) : [])],
          isLeftOver ? goal : undefined,
        );
        const bare = solver && !runner.split(solver)[1] && (!selector || !solver.includes(';'));
        if (solver)
          yield {
            splices: [
              {
                start: sentence.end,
                end: sentence.end,
                text: ` ${selector}${bare ? solver : `{ ${solver} }`}`,
              },
            ],
          };
      }
    }
  }

  /** For a step that does less than it did and yet passes, so that the goal which it leaves may show much later. */
  *#throughout(restored: (text: string) => string): Iterable<Edit> {
    const splices = this.breakage.proof.body.flatMap(({ start, end, text }) =>
      restored(text) === text ? [] : [{ start, end, text: restored(text) }],
    );
    if (splices[0]) yield { splices };
  }

  /** The nearest steps that name what a constructor holds. */
  #introductions(): Sentence[] {
    const ran = this.breakage.proof.body.filter(({ start }) => start <= this.#failing.start);
    return ran
      .filter(({ code }) => !repatterned(code).next().done)
      .reverse()
      .slice(0, MOST_SUSPECTS);
  }

  #needless(steps: readonly Sentence[]): Edit[] {
    const { body, statement } = this.breakage.proof;
    const own = steps.filter((step) => body.includes(step) && !step.structure);
    return own.map((step) => ({ splices: [removal(statement.source, step)], isFinal: true }));
  }

  /** A step that is needless now, or a case that has gone. */
  *#dropped(): Iterable<Edit> {
    const { body, statement } = this.breakage.proof;
    if (body.includes(this.#failing) && !this.#failing.structure)
      yield { splices: [removal(statement.source, this.#failing)] };
    for (const span of casesOf(body)
      .filter(({ start }) => start <= this.#failing.start)
      .reverse()
      .slice(0, MOST_SUSPECTS))
      yield { splices: [removal(statement.source, span)] };
  }

  /** A case that is `missing` gets a bullet, or else the broken one is proved anew from where it stops. */
  async *#refilled(missing: boolean): AsyncIterable<Edit> {
    const { runner } = this;
    const { proof, states } = this.breakage;
    const analysis = await analyse(runner, states[0] ?? runner.root, proof);
    const admits = analysis.admits.filter(({ step, gap }) => step === analysis.admits[0]?.step && gap.layOut);
    if (!!admits[0]?.gap.missing !== missing) return;
    const filling = new Filling(runner, analysis, admits);
    for (const admit of admits) {
      const point = await filling.pointAt(admit);
      const solver = admit.goal === NO_GOAL ? '' : await this.clues.solve(point, neighboursOf(proof), admit.goal);
      if (solver === undefined || (await filling.fill(admit, solver, { seal: false, closeWith: [] }))) return;
    }
    yield { splices: filling.splices() };
  }

  #before(sentence: Sentence): State {
    const { proof, states } = this.breakage;
    return states[proof.sentences.indexOf(sentence)] ?? this.runner.root;
  }
}

export interface Clues {
  /** Short names whose statements or constructors have changed. */
  changed: readonly string[];
  renamed: Map<string, string[]>;
  withLastResort: readonly string[];
  /** The new names of declarations that are otherwise the very same. */
  certain: ReadonlyMap<string, string>;
  solve: GoalSolver['solve'];
}

/** `apply` computes where `auto` does not. */
function byHypotheses({ hyps }: OpenGoal): string[] {
  const recent = hyps.flatMap(readBinder).slice(-MOST_SUSPECTS).reverse();
  return recent.map(({ name }) => `now apply ${name}.`);
}

/** Each bullet with its script. */
function casesOf(body: readonly Sentence[]): (Span & { script: Sentence[] })[] {
  let focus: Focus = [];
  return body.flatMap((sentence, index) => {
    focus = focusAfter(focus, sentence);
    const script = sentence.structure === 'bullet' ? body.slice(index + 1, caseEnd(body, index + 1, focus)) : [];
    return script[0] ? [{ start: sentence.start, end: script.at(-1)?.end ?? sentence.end, script }] : [];
  });
}

/** The shortest scripts of the proof's other cases. */
export function neighboursOf({ body }: Proof): string[] {
  const scripts = casesOf(body).filter(
    ({ script }) => !script.some((each) => each.structure === 'bullet' || mentionsAdmit(each)),
  );
  const texts = new Set(scripts.map(({ script }) => script.map(({ code }) => code).join(' ')));
  return [...texts].sort((a, b) => a.length - b.length).slice(0, MOST_NEIGHBOURS);
}
