// The two steps of a search for a goal's lemmas that need a prover: what Rocq itself finds, and what really runs.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import type { SearchHit } from '../messages/findings.js';
import { EXPLICIT, sequentAt } from '../script/sequent.js';
import { cursorAt } from '../script/target.js';
import { requireSentence } from '../syntax/imports.js';
import { readTyped } from '../syntax/listings.js';
import { lastPart } from '../syntax/sentence.js';
import { normalise } from '../syntax/terms.js';
import type { Handler } from './context.js';
import { readHit } from './patterns.js';
import { withImports } from './query.js';
import { publicGoal, wayTo } from './report.js';

const MOST_CONSTANTS = 6;
const MOST_HITS = 400;
const TRIAL_MS = 300;
/** Almost every statement has them. */
const COMMON = /^(?:eq|and|or|not|iff|ex|is_true|true|nat|bool|list|O|S)$/;

/** Lemmas in scope that mention all of the conclusion's constants, or all but one. They include what functors have made. */
export const survey: Handler<'survey'> = async ({ runner, document }, { place }) => {
  const { state, examined } = await cursorAt(runner, document, place);
  const introduced = (await runner.run(state, '1: intros.')).state;
  const [goal] = await runner.focused(state);
  if (!goal || !examined) throw new Fault('no_target', { kind: 'noGoalToSearch' });
  const { context, conclusion } = await sequentAt(runner, introduced, EXPLICIT);
  const globals = [...new Set(normalise(conclusion).names)].filter(
    (name) => !context.some((each) => each.name === name),
  );
  const telling = globals.filter((name) => !COMMON.test(lastPart(name)));
  const constants = (telling[0] ? telling : globals).slice(0, MOST_CONSTANTS);
  const hits = new Map<string, SearchHit>();
  for (const some of constants[0]
    ? [constants, ...(constants[1] ? constants.map((_, index) => constants.toSpliced(index, 1)) : [])]
    : []) {
    const answer = hits.size < MOST_HITS ? await runner.query(state, `Search ${some.join(' ')}.`) : [];
    for (const hit of Array.isArray(answer) ? answer.flatMap(readHit) : []) hits.set(hit.name, hit);
  }
  const { name, proof } = examined;
  return {
    outcome: { kind: 'surveyed', name, line: proof.statement.line, goal: publicGoal(goal), hits: [...hits.values()] },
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

/** A library that is loaded but not imported needs a qualifier, which `Locate` gives. */
async function spellingOf(runner: Runner, state: State, name: string): Promise<SearchHit | undefined> {
  for (const spelling of [name, undefined]) {
    const shortest =
      spelling ?? /context is\s+([^\s),]+)/.exec(await runner.printed(state, `Locate Term ${lastPart(name)}.`))?.[1];
    const typed = shortest && readTyped(await runner.printed(state, `Check @${shortest}.`));
    if (shortest && typed) return { name: shortest, type: typed.type };
  }
  return undefined;
}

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
