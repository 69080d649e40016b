// The two steps of a search for a goal's lemmas that need a prover: what Rocq itself finds, and what really runs.

import { spellingOf, tellingConstants } from '../automation/scope.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import type { SearchHit } from '../messages/findings.js';
import { cursorAt } from '../script/target.js';
import { requireSentence } from '../syntax/imports.js';
import { readHit } from '../questions/listings.js';
import type { Handler } from './context.js';
import { withImports } from './query.js';
import { wayTo } from './report.js';

const MOST_HITS = 400;
const TRIAL_MS = 300;

/** Lemmas in scope that mention all of the conclusion's constants, or all but one. They include what functors have made. */
export const survey: Handler<'survey'> = async ({ runner, document }, { place }) => {
  const { state, examined } = await cursorAt(runner, document, place);
  const [goal] = await runner.focused(state);
  if (!goal || !examined) throw new Fault('no_target', { kind: 'noGoalToSearch' });
  const constants = await tellingConstants(runner, state);
  const hits = new Map<string, SearchHit>();
  for (const some of constants[0]
    ? [constants, ...(constants[1] ? constants.map((_, index) => constants.toSpliced(index, 1)) : [])]
    : []) {
    const answer = hits.size < MOST_HITS ? await runner.query(state, `Search ${some.join(' ')}.`) : [];
    for (const hit of Array.isArray(answer) ? answer.flatMap(readHit) : []) hits.set(hit.name, hit);
  }
  const { name, proof } = examined;
  return {
    outcome: { kind: 'surveyed', name, line: proof.statement.line, goal, hits: [...hits.values()] },
  };
};

/** Those that are lemmas here, or would be with their library, each with a tactic that runs. */
export const premises: Handler<'premises'> = async ({ runner, document }, { place, candidates, count }) => {
  const cursor = await cursorAt(runner, document, place);
  const results: SearchHit[] = [];
  for (const { name, library } of candidates) {
    if (results.length === count) break;
    const { state, failure } = await withImports(runner, cursor.state, library ? [library] : []);
    const found = failure ? undefined : await spellingOf(runner, state, name);
    if (!found || results.some((each) => each.name === found.name)) continue;
    const runs = await useOf(runner, state, found.name);
    results.push({ ...found, require: library && requireSentence(library), runs });
  }
  return { outcome: { kind: 'found', ...wayTo(cursor.reached), results } };
};

async function useOf(runner: Runner, state: State, name: string): Promise<string | undefined> {
  const forms = [`apply ${name}`, `rewrite ${name}`, `rewrite <- ${name}`, `eapply ${name}`];
  const [goal] = await runner.focused(state);
  const quantified = /^(?:forall|∀)|->|→/.test(goal?.conclusion ?? '');
  const tactics = [...forms, ...(quantified ? forms.map((form) => `intros; ${form}`) : [])];
  const trials = tactics.map((tactic, index) => `assert_succeeds (${tactic}); idtac "${index}"`);
  const answer = await runner.query(state, `1: first [${trials.join(' | ')}].`, TRIAL_MS);
  const tactic = Array.isArray(answer) ? tactics[Number(answer.at(-1))] : undefined;
  return tactic && `${tactic}.`;
}
