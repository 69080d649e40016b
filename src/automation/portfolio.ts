// The tactics that `close_admits` tries on a goal, cheapest first. One that the file has not loaded fails at once.

import type { Goal } from '../messages/findings.js';
import { declaredNames } from '../syntax/declarations.js';
import { isFinished, type Item, type Proof } from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import { identifiers, lastPart } from '../syntax/sentence.js';
import { hasCases, isFunction, quantified, readBinder } from './goal-parts.js';

/**
 * A placeholder stands for names in the goal: `$x` for each variable in turn, `$xs` for all of them, `$H` for each
 * recent hypothesis, `$defs` for the file's own definitions, and `$lemma` for each of its lemmas that read most alike.
 */
const PORTFOLIO: readonly string[] = [
  'reflexivity.',
  'assumption.',
  'discriminate.',
  'auto.',
  'done.',
  'easy.',
  'congruence.',
  'tauto.',
  'lia.',
  'lra.',
  'intros; ring.',
  'eauto.',
  'simpl; congruence.',
  'simpl in *; lia.',
  'intros; f_equal; auto.',
  'intros; simpl in *; subst; eauto.',
  'repeat constructor; auto.',
  'econstructor; eauto.',
  'now destruct $xs.',
  'now inversion 1.',
  'inversion 1; subst; eauto.',
  'now inversion $H.',
  'inversion $H; subst; eauto.',
  'intros; apply $lemma; auto.',
  'induction $x; simpl; intros; f_equal; auto.',
  'induction $x; simpl; lia.',
  'induction 1; simpl; eauto.',
  'induction 1; econstructor; eauto.',
  'set_solver.',
  'auto with *.',
  'simpl; intuition (subst; auto with *).',
  'naive_solver.',
  'destruct $xs; naive_solver.',
  'induction $x; simpl in *; intuition (subst; eauto; congruence).',
  'induction $H; simpl; eauto with *.',
  'induction 1; simpl; intuition eauto with *.',
  'firstorder.',
  'unfold $defs in *; firstorder.',
  'firstorder (subst; eauto; congruence).',
  'nia.',
];

/** Solvers from the standard library, and the goals on which it is worth loading it to try them. */
export const IMPORTED_SOLVERS: readonly { library: string; tactics: [string, ...string[]]; suits: RegExp }[] = [
  {
    library: 'Lia',
    tactics: ['lia.', 'simpl in *; lia.', 'nia.'],
    suits: /^(?=[^]*(?:\b(?:nat|Z|N|positive)\b|\b\d))[^]*\s(?:[<>]=?|[-+*≤≥])\s/,
  },
  { library: 'Lra', tactics: ['lra.', 'intros; lra.', 'intros; nra.'], suits: /[:%] ?[RQ]\b/ },
];

const MOST_VARIABLES = 3;
const MOST_HYPOTHESES = 2;
const MOST_LEMMAS = 5;

/** `above` are the items before the proof. A choice is worked out only once a tactic needs it. */
export function* portfolioFor(goal: Goal, above: () => readonly Item[], proof: Proof): Generator<string> {
  const context = goal.hyps.flatMap(readBinder);
  const mentioned = new Set([goal.conclusion, ...context.map(({ type }) => type)].flatMap(identifiers));
  const inConclusion = new Set(identifiers(goal.conclusion));
  const variables = [...context, ...quantified(goal.conclusion)]
    .filter(({ name, type }) => inConclusion.has(name) && hasCases(type, context))
    .map(({ name }) => name)
    .slice(0, MOST_VARIABLES);
  const hypotheses = context.filter(({ name, type }) => !mentioned.has(name) && !isFunction(type));
  const unfoldable = (): string[] =>
    above()
      .filter(({ kind, statement }) => kind === 'command' && statement.keyword === 'Definition')
      .flatMap((item) => nameAt(proof, item))
      .filter((name) => mentioned.has(lastPart(name)));
  const together = (names: string[]): string[] => (names.length > 0 ? [names.join(', ')] : []);
  const choices: Record<string, () => string[]> = {
    $x: () => variables,
    $xs: () => together(variables),
    $H: () =>
      hypotheses
        .map(({ name }) => name)
        .slice(-MOST_HYPOTHESES)
        .reverse(),
    $defs: () => together(unfoldable()),
    $lemma: () => likeliestLemmas(goal, above()).flatMap((item) => nameAt(proof, item)),
  };
  for (const template of PORTFOLIO) {
    const [placeholder] = /\$\w+/.exec(template) ?? [];
    yield* placeholder
      ? (choices[placeholder]?.() ?? []).map((choice) => template.replace(placeholder, choice))
      : [template];
  }
}

/** Those whose statements have the largest share of their words in the goal. An admitted one would prove nothing. */
function likeliestLemmas({ hyps, conclusion }: Goal, items: readonly Item[]): Item[] {
  const inGoal = new Set([...hyps, conclusion].flatMap(identifiers));
  return items
    .filter((item) => item.kind === 'proof' && isFinished(item) && THEOREMS.has(item.statement.keyword))
    .map((item) => {
      const words = [...new Set(identifiers(item.statement.head.rest).slice(1))];
      return { item, likeness: words.filter((word) => inGoal.has(word)).length / (words.length + 1) };
    })
    .sort((a, b) => b.likeness - a.likeness || b.item.index - a.item.index)
    .slice(0, MOST_LEMMAS)
    .map(({ item }) => item);
}

/** The item's name, if it has one, qualified by the modules that have ended before the proof. */
function nameAt(proof: Proof, { statement, blocks }: Item): string[] {
  const ended = blocks.filter((block) => block.kind === 'Module' && !proof.blocks.includes(block));
  return declaredNames(statement)
    .slice(0, 1)
    .map((name) => [...ended.map((block) => block.name), name].join('.'));
}
