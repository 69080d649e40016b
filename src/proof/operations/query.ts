// Asks Rocq about terms, and runs whatever stays inside the prover from a state that the caller holds.

import { Fault } from '../../messages/fault.js';
import type { Outcome } from '../../messages/request.js';
import { counted, type Result } from '../../messages/result.js';
import type { Proof } from '../../syntax/document.js';
import { qualifiedNames } from '../../syntax/names.js';
import { fragment, readCommands } from '../../syntax/script.js';
import { identifiers, lastPart, type Sentence } from '../../syntax/sentence.js';
import { openGoals } from '../analysis.js';
import { checkedBy, Diagnoser, noticesOf, publicGoal } from '../report.js';
import { outputOf, type Runner, type Stop } from '../runner.js';
import { refocus } from '../sealing.js';
import type { State } from '../state.js';
import { type Spot, spotAt } from '../target.js';
import { focusAfter } from '../../syntax/focus.js';
import type { Handler } from './context.js';

export const query: Handler<'query'> = async ({ runner, document }, { place, commands, argument, imports }) => {
  // A skipped proof would show as an axiom.
  const mentioned = new Set(identifiers(argument));
  const looksInside = commands.includes('About') || commands.includes('Print');
  const needed = (proof: Proof): boolean => qualifiedNames(proof).some((name) => mentioned.has(lastPart(name)));
  const spot = await spotAt(runner, document, place, { needed: looksInside ? needed : undefined });
  const { state, failure } = await withImports(runner, spot.state, imports);
  if (failure) return rejection(runner, spot, state, failure);

  const outputs: string[] = [];
  for (const command of commands) {
    const sentence = await oneSentence(runner, state, `${command} ${fragment(argument)}.`, 'term');
    const answer = await runner.query(state, sentence.code);
    if (!Array.isArray(answer)) return rejection(runner, spot, state, { ...answer, sentence });
    const missing = answer.find((text) => /^\S+ not a defined object/.test(text));
    if (missing) return rejection(runner, spot, state, { message: missing, timedOut: false, sentence });
    outputs.push(...answer);
  }
  return { result: { ...answeredAt(spot), output: outputs.join('\n') } };
};

export const explore: Handler<'explore'> = async ({ runner, document }, { position, history, tactic }) => {
  const scripts = [...history, tactic ?? ''].map((text) => readCommands(text, runner.session.joins));
  const printsTerms = scripts.flat().some(({ head }) => /^(?:Print|About|Extraction|Recursive)$/.test(head.keyword));
  const spot = await spotAt(runner, document, { position }, { needed: printsTerms ? () => true : undefined });
  const sentences = scripts.pop() ?? [];
  const past = await runner.run(spot.state, scripts.flat());
  if (past.failure)
    throw new Fault(
      'unknown_state',
      `That state no longer exists: "${past.failure.sentence.code}" now fails. Call snap_state again.`,
    );
  const run = await runner.attempt(past.state, sentences);
  if (run.failure) return rejection(runner, spot, run.state, run.failure);

  const goals = await runner.goals(run.state);
  const ran = [...scripts.flat(), ...sentences];
  let finished = !goals && /^(?:Qed|Defined|Save)$/.test(ran.at(-1)?.keyword ?? '');
  let summary = goals
    ? `${counted(goals.focused.length, 'goal')} in focus, ${goals.background.flat().length} waiting.`
    : 'No proof is open.';
  if (goals && [...openGoals(goals), ...goals.shelved, ...goals.givenUp].length === 0) {
    const { state } = await refocus(runner, { ...spot, state: run.state, focus: ran.reduce(focusAfter, spot.focus) });
    const { failure } = await runner.run(state, 'Qed.');
    finished = !failure;
    summary = failure
      ? `No goal is left, but Rocq refuses \`Qed.\`: ${failure.message}`
      : 'No goal is left, and Rocq accepts `Qed.`';
  }
  const output = run.states.flatMap(({ messages }) => outputOf(messages)).join('\n') || undefined;
  return {
    result: {
      ...answeredAt(spot),
      summary,
      name: spot.subject?.name,
      goals: goals?.focused.map(publicGoal) ?? [],
      proof_finished: finished,
      output,
    },
  };
};

/** The sentence that the caller's text is part of. It must not have ended that sentence and begun another. */
export async function oneSentence(runner: Runner, state: State, text: string, argument: string): Promise<Sentence> {
  const [first, second] = runner.split(text);
  if (first && !first.lacks) readCommands(first.text);
  // Only Rocq can tell whether the period belongs to a notation; if it does, the operation starts over.
  if (first && second) await runner.attempt(state, [first]);
  if (!first || first.lacks || second) {
    throw new Fault(
      'invalid_argument',
      `\`${argument}\` must be part of exactly one sentence: no period that ends one, and no open comment or string.`,
    );
  }
  return first;
}

export function withImports(
  runner: Runner,
  state: State,
  libraries: readonly string[],
): Promise<{ state: State; failure?: Stop }> {
  return runner.run(state, libraries.map((library) => `Require Import ${library}.`).join(' '));
}

export function answeredAt({ subject, reached }: Spot): Result {
  return {
    status: 'ok',
    summary: subject ? `In ${subject.name}.` : 'At the top level.',
    checked: checkedBy(reached),
    notices: noticesOf(reached),
  };
}

export async function rejection(runner: Runner, spot: Spot, state: State, stop: Stop): Promise<Outcome> {
  const line = spot.subject?.proof.sentences.at(-1)?.line;
  const diagnostic = await new Diagnoser(runner).describe(
    { stop, before: { ...spot, state } },
    spot.subject?.name,
    line,
  );
  return {
    result: { ...answeredAt(spot), status: 'rejected', summary: 'Rocq rejected that.', diagnostics: [diagnostic] },
  };
}
