// Says what names mean where they stand, for those that a `.glob` file leaves out.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Binding, UnresolvedName } from '../messages/changing.js';
import { endOf } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { readHypothesis } from '../syntax/hypotheses.js';
import { meaningsOf } from '../questions/located.js';
import { countWhile } from '../syntax/ordered.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Handler } from './context.js';

export const bindings: Handler<'bindings'> = async ({ runner, document }, { unresolved }) => {
  const found: Binding[] = [];
  /** Names that their sentence has bound, by where it starts. */
  const bound = new Set<string>();
  for (const mention of unresolved) {
    const item = document.items[countWhile(document.items, (each) => endOf(each) <= mention.start)];
    const sentence = item?.sentences.find(({ end }) => mention.start < end);
    if (!item || !sentence) throw new Error('An unresolved name is in a sentence.');
    const before = (await reach(runner, document, item.index)).state;
    const { state } = await runner.run(before, item.sentences.slice(0, item.sentences.indexOf(sentence)));
    const key = `${sentence.start} ${mention.name}`;
    const meaning = await meaningOf(runner, state, mention.name);
    const local = !mention.global && (bound.has(key) || (await isLocal(runner, state, sentence, mention, meaning)));
    if (local) bound.add(key);
    found.push(local ? {} : meaning);
  }
  return { outcome: { kind: 'bindings', bindings: found } };
};

async function meaningOf(runner: Runner, state: State, name: string): Promise<Binding> {
  const visible = meaningsOf(name, await runner.printed(state, `Locate ${name}.`));
  const term = visible.find(({ kind }) => !/^(?:Ltac|Module)/.test(kind));
  return {
    term: term?.path,
    tactic: visible.find(({ kind }) => kind === 'Ltac')?.path,
    variable: term?.kind === 'Variable',
  };
}

/** Wherever Rocq expects a reference it takes the full path too, and wherever it binds a name it does not. */
async function isLocal(
  runner: Runner,
  state: State,
  sentence: Sentence,
  mention: UnresolvedName,
  meaning: Binding,
): Promise<boolean> {
  const { name, start, end } = mention;
  const path = meaning.tactic ?? meaning.term;
  if (!path || name.includes('.') || meaning.variable || sentence.isHeader) return false;
  const hypotheses = (await runner.focused(state)).flatMap(({ hyps }) => hyps.flatMap(readHypothesis));
  if (hypotheses.some((each) => each.name === name)) return true;
  const { source } = sentence;
  const { failure } = await runner.run(
    state,
    source.text(sentence.start, start) + path + source.text(end, sentence.end),
  );
  if (!failure) return false;
  // Of a sentence that fails as it is, only the grammar can tell.
  return isKind(failure.message, 'syntax') || !(await runner.run(state, [sentence])).failure;
}
