// Decides whether a repaired script proves the same lemma as the old one: the same value, from the same assumptions.

import { diffArrays } from 'diff';
import { optionsAt, scriptDecidesVariables } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { analyse } from '../script/analysis.js';
import { assumptionsOf, constantOf } from '../script/assumptions.js';
import { trialQed } from '../script/guard.js';
import { arePropositions, hasOneAnswer, leavesPropositions } from '../script/propositions.js';
import { EXPLICIT, sectionContext, sequentAt } from '../script/sequent.js';
import type { Point } from '../script/slots.js';
import { mentionsAdmit } from '../syntax/admit-forms.js';
import { parametersOf } from '../syntax/declarations.js';
import { declaresUsing, isFinished, isOpaque, opening, type Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { hasKnownVariables } from '../syntax/interface.js';
import { lastPart, namesOf, renamed, type Sentence } from '../syntax/sentence.js';
import { cutsAtSemicolons, withEveryHint } from '../syntax/tactics.js';
import { meaningsOf } from '../questions/located.js';
import { freeNamesIn } from '../questions/terms.js';

/** A stretch in which two scripts differ. `at` is its index among the new sentences, and `added` their number. */
interface Difference {
  at: number;
  added: number;
}

export class Vetting {
  /** The section variables, axioms and admitted lemmas that the old proof is known to have needed. */
  #needed?: Promise<Set<string>>;

  /** `from` is the state before the old proof. `certain` has the new names of declarations that are otherwise the same. */
  constructor(
    private readonly runner: Runner,
    private readonly from: State,
    private readonly old: Proof,
    private readonly certain: ReadonlyMap<string, string>,
  ) {}

  /** Of a script that runs to its end. */
  async accepts(edited: Proof): Promise<boolean> {
    const { runner, from, old } = this;
    const claimOf = ({ statement, terminator, body }: Proof): string =>
      [statement.code, terminator?.keyword, body.filter(mentionsAdmit).length].join();
    if (claimOf(old) !== claimOf(edited)) return false;
    const differences = this.#differences(edited);
    if (!differences[0]) return true;
    if (declaresUsing(old) && differences[0].at < opening(old).length) return false;

    const { states, state: closed } = await runner.run(from, edited.sentences);
    const [stated = from] = states;
    // Nothing computes with a sealed decision. One that is not sealed may only get back the hints that it had.
    const restoresHints = edited.sentences.every(
      ({ code }, at) => code === withEveryHint(old.sentences[at]?.code ?? ''),
    );
    const mayDecideAnew = isOpaque(old) || restoresHints;
    if (!(await arePropositions(runner, stated)) && !(mayDecideAnew && (await hasOneAnswer(runner, stated))))
      for (const { at, added } of differences)
        for (let index = at; index < at + Math.max(added, 1); index++) {
          const isStep = added === 0 || !edited.sentences[index]?.structure;
          const isHarmless =
            !isStep ||
            // A step that is dropped where no goal is left has chosen nothing.
            (added === 0 && !(await runner.focused(states[index - 1] ?? from))[0]) ||
            (await arePropositions(runner, states[index - 1] ?? from)) ||
            (await this.#editsOnlyProofs(edited, index, states));
          if (!isHarmless) return false;
        }
    // An admitted lemma is the same whatever its script.
    if (!isFinished(edited)) return true;
    const entries = await assumptionsOf(runner, closed, await constantOf(runner, stated, edited));
    for (const { kind, name } of entries ?? []) if (kind !== 'variable' && !(await this.#mayRestOn(name))) return false;
    return !!entries && this.#takesNoNewVariable(edited, differences, stated);
  }

  /** If an accepted script takes fewer of its section's variables than the old one needed: all that it should take. */
  async variablesToKeep(edited: Proof): Promise<string[] | undefined> {
    const { runner, from } = this;
    if (!(await scriptDecidesVariables(runner, from, edited))) return undefined;
    const { states, state: closed } = await runner.run(from, edited.sentences);
    const taken = await assumptionsOf(runner, closed, await constantOf(runner, states[0] ?? from, edited));
    const isTaken = (name: string): boolean => !!taken?.some((each) => each.name === name);
    const [needed, context] = [await this.#oldNeeds(), await sectionContext(runner, from)];
    const stated = namesOf(edited.statement.code);
    const variables = context.map(({ name }) => name).filter((name) => needed.has(name) || isTaken(name));
    return variables.some((name) => !isTaken(name) && !stated.includes(name)) ? variables : undefined;
  }

  /** Whether a tactic that closes the goal there brings in nothing that the old proof is not known to need. */
  async acceptsStep(point: Point, tactic: string): Promise<boolean> {
    const after = await this.#restsOn({ ...point, state: (await this.runner.run(point.state, `{ ${tactic} }`)).state });
    const added: string[] = [];
    for (const name of after) if (!(await this.#mayRestOn(name))) added.push(name);
    const before = added[0] ? await this.#restsOn(point) : [];
    return added.every((name) => before.includes(name));
  }

  /** Whether the sentence begins as it did, that much leaves only propositions, and the rest proves them all. */
  async #editsOnlyProofs({ sentences }: Proof, index: number, states: readonly State[]): Promise<boolean> {
    const { runner, old } = this;
    const [before, after] = [states[index - 1], states[index]];
    if (sentences.length !== old.sentences.length || !before || !after) return false;
    const [was = [], is = []] = [old.sentences, sentences].map((each) =>
      cutsAtSemicolons(each[index]?.code ?? '').map(([head]) => head),
    );
    const head = is.findLast((each) => was.includes(each));
    const closesGoal = (await runner.focused(after)).length === (await runner.focused(before)).length - 1;
    return !!head && closesGoal && (await leavesPropositions(runner, before, head));
  }

  /** A certain rename is none, unless the old script already used the new name for something. */
  #differences(edited: Proof): Difference[] {
    const used = new Set(this.old.sentences.flatMap(({ code }) => namesOf(code)));
    const rename = (name: string): string | undefined => {
      const successor = this.certain.get(lastPart(name));
      return successor && !used.has(successor) ? name.slice(0, -lastPart(name).length) + successor : undefined;
    };
    const codesOf = ({ sentences }: Proof): string[] => sentences.map(({ code }) => renamed(code, rename));
    const differences: Difference[] = [];
    let at = 0;
    for (const { added, removed, count } of diffArrays(codesOf(this.old), codesOf(edited))) {
      if (added && differences.at(-1)?.at === at) differences.pop();
      if (added || removed) differences.push({ at, added: added ? count : 0 });
      if (!removed) at += count;
    }
    return differences;
  }

  /** Rocq decides that, by a `Proof using` with the variables that the old proof needed. */
  async #takesNoNewVariable(edited: Proof, differences: readonly Difference[], stated: State): Promise<boolean> {
    const { runner, from } = this;
    const isInSection = edited.blocks.some(({ kind }) => kind === 'Section');
    const variables = isInSection ? (await sectionContext(runner, from)).map(({ name }) => name) : [];
    if (!variables[0] || hasKnownVariables(edited, await optionsAt(runner, from))) return true;
    const { header, body, terminator } = edited;
    const ending = terminator?.keyword === 'Proof' ? `exact (${terminator.head.rest.slice(0, -1)}). Qed.` : 'Qed.';
    const runsUsing = async (allowed: readonly string[]): Promise<boolean> => {
      const using = `Proof using ${['Type', ...allowed].join(' + ')} ${header?.head.rest ?? '.'}`;
      return !(await runner.attempt(stated, [...runner.split(using), ...body, ...runner.split(ending)])).failure;
    };
    const needed = await this.#oldNeeds();
    const allowed = variables.filter((name) => needed.has(name));
    if (await runsUsing(allowed)) return true;

    // A step of the old script may need a variable that it does not name. After a dropped step it meets another goal.
    const dropped = differences.find(({ added }) => added === 0)?.at ?? Infinity;
    const isOld = (sentence: Sentence): boolean => {
      const index = edited.sentences.indexOf(sentence);
      return (
        body.includes(sentence) &&
        index < dropped &&
        !differences.some(({ at, added }) => at <= index && index < at + added)
      );
    };
    for (const name of variables.filter((each) => !needed.has(each))) {
      const clearing = runner.split(`${header?.code ?? ''} all: clear dependent ${name}.`);
      const { failure } = await runner.attempt(stated, [...clearing, ...body]);
      // Whatever depends on the variable has been cleared with it, and a lemma that takes that takes this too.
      if ((failure && isOld(failure.sentence)) || (await this.#failsOtherwiseAfter(clearing, stated)))
        allowed.push(name);
    }
    return runsUsing(allowed);
  }

  /** Whether the old step that fails gets less far without what is cleared, as `etransitivity` does without its instance. */
  async #failsOtherwiseAfter(clearing: readonly Sentence[], stated: State): Promise<boolean> {
    const { runner, old } = this;
    const { failure: own } = await runner.attempt(stated, old.sentences.slice(1));
    const { failure: other } = await runner.attempt(stated, [...clearing, ...old.body]);
    if (!own || own.sentence !== other?.sentence || own.timedOut || other.timedOut) return false;
    return isKind(other.message, 'noInstance') && !isKind(own.message, 'noInstance');
  }

  /** A functor asks for all the members of its parameters, whichever a proof uses. */
  async #mayRestOn(name: string): Promise<boolean> {
    const { runner, from, old } = this;
    const parameters = old.blocks.flatMap(({ opener }) => parametersOf(opener));
    const [meaning] = parameters[0] ? meaningsOf(name, await runner.printed(from, `Locate Term ${name}.`)) : [];
    return parameters.some((each) => meaning?.path.startsWith(`${each.name}.`)) || (await this.#oldNeeds()).has(name);
  }

  #oldNeeds(): Promise<Set<string>> {
    return (this.#needed ??= this.#findOldNeeds());
  }

  /** What its names lead to, and what those of its steps that still run rest on. */
  async #findOldNeeds(): Promise<Set<string>> {
    const { runner, from, old } = this;
    const { start = from, end } = await analyse(runner, from, old);
    const needed = new Set(await this.#restsOn(end));
    const { context, conclusion } = await sequentAt(runner, start, EXPLICIT);
    const variables = (await sectionContext(runner, from)).map(({ name }) => name);
    const own = context.filter(({ name }) => !variables.includes(name));
    const inScript = old.sentences.slice(1).flatMap(({ code }) => namesOf(code));
    const inStatement = [conclusion, ...own.map(({ rest }) => rest)].flatMap((term) => freeNamesIn(term));
    for (const name of new Set([...inStatement, ...inScript])) {
      if (variables.includes(name)) needed.add(name);
      const successor = this.certain.get(lastPart(name));
      for (const each of successor ? [name, name.slice(0, -lastPart(name).length) + successor] : [name])
        for (const entry of (await assumptionsOf(runner, from, each)) ?? []) needed.add(entry.name);
    }
    return needed;
  }

  /** With every goal that is still open taken for proved. */
  async #restsOn(point: Point): Promise<string[]> {
    const { runner, old } = this;
    const name = await constantOf(runner, point.state, { ...old, terminator: undefined });
    const { state, failure } = await trialQed(runner, point);
    return (failure ? undefined : await assumptionsOf(runner, state, name))?.map((entry) => entry.name) ?? [];
  }
}
