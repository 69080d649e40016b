// The moves that the form of a goal suggests: introductions, cases, induction, unfolding, and its own hypotheses.

import { type Binder, constantsOf, hasCases, isFunction, localsOf, readBinder } from '../goal-parts.js';
import type { Goal } from '../../messages/findings.js';
import { identifiers, isName } from '../../syntax/sentence.js';
import type { Move } from './graph.js';

const [MOST_VARIABLES, MOST_HYPOTHESES, MOST_CONSTANTS] = [4, 8, 6];
const RELATION = /\s(?:=|==|<->|↔|≡|=1|=i|⊣⊢)\s/;

const at =
  (cost: number) =>
  (tactic: string, rank = 0): Move => ({ tactic, cost: cost + 0.15 * rank });

export function isRewritable(type: string): boolean {
  return RELATION.test(type);
}

export function backwards(rule: string, ssreflect: boolean): string {
  return `rewrite ${ssreflect ? '-' : '<- '}${rule}`;
}

/** Those that seldom do harm. */
export function tidyingMoves({ hyps, conclusion }: Goal): Move[] {
  return [
    at(isFunction(conclusion) ? 0.1 : 0.7)(isFunction(conclusion) ? 'intros' : 'intro'),
    ...(/\/\\|∧|<->|↔/.test(conclusion) ? [at(0.3)('split')] : []),
    at(0.4)(hyps[0] ? 'simpl in *' : 'simpl'),
    at(0.3)('subst'),
  ];
}

export function hypothesisMoves(goal: Goal, ssreflect: boolean): Move[] {
  return hypothesesOf(goal).flatMap(({ name, type }, rank) => [
    ...(isRewritable(type)
      ? [at(0.5)(`rewrite ${name}`, rank / 2), at(0.8)(backwards(name, ssreflect), rank / 2)]
      : []),
    at(0.6)(`apply ${name}`, rank / 2),
    ...(isFunction(type)
      ? [at(0.8)(`eapply ${name}; eauto`, rank / 2), at(1.4)(`edestruct ${name}; eauto`, rank / 2)]
      : [
          at(/\/\\|\\\/|[∧∨∃]|exists/.test(type) ? 0.3 : 1.3)(`destruct ${name}`, rank / 2),
          at(1)(`inversion ${name}; subst; clear ${name}`, rank / 2),
        ]),
  ]);
}

export function caseMoves(goal: Goal): Move[] {
  const context = goal.hyps.flatMap(readBinder);
  const variables = variablesOf(goal);
  const scrutinees = [goal.conclusion, ...goal.hyps.toReversed()].flatMap(scrutineesIn).slice(0, MOST_VARIABLES);
  return [
    ...scrutinees.map((term, rank) => at(0.4)(isName(term) ? `destruct ${term}` : `destruct (${term}) eqn:?`, rank)),
    ...variables.flatMap((name, rank) => {
      const isLocal = context.some((each) => each.name === name);
      const others = isLocal
        ? variables.filter((other) => other !== name && context.some((each) => each.name === other))
        : [];
      return [
        at(0.7)(`induction ${name}; simpl in *`, rank),
        at(0.9)(`destruct ${name}; simpl in *`, rank),
        ...(others[0]
          ? [
              at(0.8)(
                `revert dependent ${others.join('; revert dependent ')}; induction ${name}; intros; simpl in *`,
                rank,
              ),
            ]
          : []),
      ];
    }),
    ...(/->|→/.test(goal.conclusion) ? [at(0.8)('induction 1')] : []),
    ...hypothesesOf(goal).flatMap(({ name, type }, rank) =>
      isFunction(type) || isRewritable(type) || rank > 2 ? [] : [at(1.2)(`induction ${name}`, rank)],
    ),
  ];
}

/** Between booleans and propositions, as ssreflect's libraries state most things. */
export function reflectionMoves(goal: Goal, ssreflect: boolean): Move[] {
  if (!ssreflect) return [];
  const views = hypothesesOf(goal).flatMap(({ name, type }) => [
    ...(type.includes('&&') ? [at(0.3)(`case/andP: ${name} => *`)] : []),
    ...(type.includes('||') ? [at(0.4)(`case/orP: ${name} => *`)] : []),
    ...(type.includes(' == ') ? [at(0.4)(`move/eqP: ${name} => ${name}; subst`)] : []),
    ...(/^~~| != |\\notin/.test(type) ? [at(0.5)(`rewrite (negbTE ${name})`)] : []),
    ...(isFunction(type) ? [] : [at(0.6)(`rewrite ${name}`)]),
  ]);
  return [
    ...views,
    ...['apply/andP; split', 'apply/eqP', 'rewrite !inE', 'case: ifP => *', 'case: eqP => *'].map((each) =>
      at(0.6)(each),
    ),
    at(1)('apply/idP/idP'),
    at(1)('congr (_ _)'),
  ];
}

export function unfoldingMoves(goal: Goal): Move[] {
  const given = hypothesesOf(goal).map(({ type }) => type);
  const constants = constantsOf(goal, [goal.conclusion, ...given].join(' ')).slice(0, MOST_CONSTANTS);
  return [
    ...constants.map((name, rank) =>
      at(0.6)(`unfold ${name}${given.some((type) => type.includes(name)) ? ' in *' : ''}`, rank),
    ),
    at(1)('red'),
    at(0.9)('constructor'),
    at(0.9)('econstructor; eauto'),
    at(0.9)('f_equal'),
    ...(/\\\/|∨|\} \+ \{/.test(goal.conclusion) ? ['left', 'right'].map((side) => at(0.8)(side)) : []),
    ...(/^(?:exists|∃)/.test(goal.conclusion)
      ? [
          at(0.7)('eexists; eauto'),
          ...goal.hyps
            .flatMap(readBinder)
            .slice(-MOST_HYPOTHESES)
            .map(({ name }) => at(1)(`exists ${name}`)),
        ]
      : []),
  ];
}

/** Ways to get more out of the hypotheses, or to turn the goal round. */
export function forwardMoves(goal: Goal): Move[] {
  const hypotheses = hypothesesOf(goal).slice(0, MOST_VARIABLES + 1);
  return [
    ...hypotheses.flatMap((rule) =>
      hypotheses.flatMap(({ name }) => [
        ...(name !== rule.name && isFunction(rule.type) ? [at(1.3)(`apply ${rule.name} in ${name}`)] : []),
        ...(name !== rule.name && isRewritable(rule.type) ? [at(1.3)(`rewrite ${rule.name} in ${name}`)] : []),
      ]),
    ),
    at(1.2)('intuition idtac'),
    at(1.6)('symmetry'),
    at(1.6)('hnf in *'),
    ...(hypotheses[0] ? [at(1.5)('etransitivity; eauto'), at(2)('exfalso')] : []),
  ];
}

/** What nothing else mentions, the latest first. */
export function hypothesesOf({ hyps, conclusion }: Goal, most = MOST_HYPOTHESES): Binder[] {
  const context = hyps.flatMap(readBinder);
  const mentioned = new Set([conclusion, ...context.map(({ type }) => type)].flatMap(identifiers));
  return context
    .filter(({ name, type }) => !mentioned.has(name) && !/^(?:.|Type|Prop|Set|nat|bool)$/.test(type))
    .slice(-most)
    .reverse();
}

function variablesOf(goal: Goal): string[] {
  const locals = localsOf(goal);
  const mentioned = new Set(identifiers(goal.conclusion));
  return locals
    .filter(({ name, type }) => mentioned.has(name) && hasCases(type, locals))
    .map(({ name }) => name)
    .slice(-MOST_VARIABLES);
}

/** The innermost terms on which the text branches. */
function scrutineesIn(text: string): string[] {
  const branchings = text.matchAll(
    /\b(?:if|match) ((?:(?!\b(?:if|match)\b).)+?) (?:then|with|is|as)\b|\blet '?\([^)]*\) := (.+?) in\b/g,
  );
  return [...branchings].map(([, tested, bound]) => tested ?? bound ?? '');
}
