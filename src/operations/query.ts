// Asks Rocq about terms, and runs whatever stays inside the prover from a state that the caller holds.

import { outputOf, type Runner } from '../engine/runner.js';
import type { SentenceFailure, State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { openGoals } from '../script/analysis.js';
import { refocus } from '../script/slots.js';
import { type Cursor, cursorAt } from '../script/target.js';
import type { Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { focusAfter } from '../syntax/focus.js';
import { qualifiedNames } from '../syntax/names.js';
import { fragment, readCommands } from '../syntax/script.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { Diagnoser, goalsAt, wayTo } from './report.js';
import { describeTactic } from './tactic-forms.js';

export const query: Handler<'query'> = async ({ runner, document }, { place, commands, argument, imports }) => {
  // A skipped proof would show as an axiom.
  const mentioned = new Set(identifiers(argument));
  const looksInside = commands.includes('About') || commands.includes('Print');
  const needed = (proof: Proof): boolean => qualifiedNames(proof).some((name) => mentioned.has(lastPart(name)));
  const cursor = await cursorAt(runner, document, place, { needed: looksInside ? needed : undefined });
  const { state, failure } = await withImports(runner, cursor.state, imports);
  if (failure) return rejection(runner, cursor, state, failure);

  const answered = (outputs: string[]): { outcome: Outcome<'answered'> } => ({
    outcome: { kind: 'answered', ...wayTo(cursor.reached), name: cursor.examined?.name, output: outputs.join('\n') },
  });
  const outputs: string[] = [];
  for (const command of commands) {
    const sentence = await oneSentence(runner, state, `${command} ${fragment(argument)}.`, 'term');
    const answer = await runner.query(await runner.withPrinting(state), sentence.code);
    const missing = Array.isArray(answer) && answer.find((text) => isKind(text, 'undefinedObject'));
    const mayBeTactic =
      Array.isArray(answer) &&
      (missing || answer.some((text) => isKind(text, command === 'About' ? 'onlyTactic' : 'notLocated')));
    const tactic = mayBeTactic && (await describeTactic(runner, state, argument.trim()));
    if (tactic) return answered([tactic]);
    if (!Array.isArray(answer)) return rejection(runner, cursor, state, { ...answer, sentence });
    if (missing) return rejection(runner, cursor, state, { message: missing, timedOut: false, sentence });
    outputs.push(...answer);
  }
  return answered(outputs);
};

export const explore: Handler<'explore'> = async ({ runner, document }, { position, history, tactic }) => {
  const scripts = [...history, tactic ?? ''].map((text) => readCommands(text, runner.session.joins));
  const printsTerms = scripts.flat().some(({ head }) => /^(?:Print|About|Extraction|Recursive)$/.test(head.keyword));
  const cursor = await cursorAt(runner, document, { position }, { needed: printsTerms ? () => true : undefined });
  const sentences = scripts.pop() ?? [];
  const past = await runner.run(cursor.state, scripts.flat());
  if (past.failure) throw new Fault('unknown_state', { kind: 'lostState', code: past.failure.sentence.code });
  const run = await runner.attempt(past.state, sentences);
  if (run.failure) return rejection(runner, cursor, run.state, run.failure);

  const goals = await runner.goals(run.state);
  const ran = [...scripts.flat(), ...sentences];
  let qed: { refusal?: string } | undefined;
  if (goals && [...openGoals(goals), ...goals.shelved, ...goals.givenUp].length === 0) {
    const { state } = await refocus(runner, {
      ...cursor,
      state: run.state,
      focus: ran.reduce(focusAfter, cursor.focus),
    });
    qed = { refusal: (await runner.run(state, 'Qed.')).failure?.message };
  }
  const finished = qed ? !qed.refusal : !goals && /^(?:Qed|Defined|Save)$/.test(ran.at(-1)?.keyword ?? '');
  const output = run.states.flatMap(({ messages }) => outputOf(messages)).join('\n') || undefined;
  const name = cursor.examined?.name;
  return { outcome: { kind: 'explored', ...wayTo(cursor.reached), ...goalsAt(goals), name, finished, qed, output } };
};

/** The sentence that the caller's text is part of. It must not have ended that sentence and begun another. */
export async function oneSentence(runner: Runner, state: State, text: string, argument: string): Promise<Sentence> {
  const [first, second] = runner.split(text);
  if (first && !first.lacks) readCommands(first.text);
  // Only Rocq can tell whether the period belongs to a notation; if it does, the operation starts over.
  if (first && second) await runner.attempt(state, [first]);
  if (!first || first.lacks || second) throw new Fault('invalid_argument', { kind: 'notOneSentence', argument });
  return first;
}

export function withImports(
  runner: Runner,
  state: State,
  libraries: readonly string[],
): Promise<{ state: State; failure?: SentenceFailure }> {
  return runner.run(state, libraries.map((library) => `Require Import ${library}.`).join(' '));
}

export async function rejection(
  runner: Runner,
  cursor: Cursor,
  state: State,
  stop: SentenceFailure,
): Promise<{ outcome: Outcome<'queryRefused'> }> {
  const { examined, reached } = cursor;
  const line = examined?.proof.sentences.at(-1)?.line;
  const diagnostic = await new Diagnoser(runner).describe({ stop, before: { ...cursor, state } }, examined?.name, line);
  return { outcome: { kind: 'queryRefused', ...wayTo(reached), diagnostics: [diagnostic] } };
}
