// Finds which of some optional commands the declarations below them need.

import { reach } from '../engine/reach.js';
import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Item } from '../syntax/document.js';
import type { Handler } from './context.js';
import { inspectorAt } from './inspector.js';
import { errorIn } from './report.js';

export const prune: Handler<'prune'> = async ({ runner, document }, { from, optional, names }) => {
  const { items } = document;
  const first = items.findIndex(({ statement }) => statement.start >= from);
  const stretch = items.slice(first);
  const { state: start } = await reach(runner, document, first);
  const pieceOf = ({ statement }: Item): number =>
    optional.findIndex(({ start, end }) => start <= statement.start && statement.start < end);
  const runWith = (kept: ReadonlySet<number>): Promise<Run> =>
    runner.run(
      start,
      stretch.flatMap((item) => (pieceOf(item) < 0 || kept.has(pieceOf(item)) ? item.sentences : [])),
    );

  let kept = new Set(optional.keys());
  let run: Run;
  while ((run = await runWith(kept)).failure) {
    const { sentence, message } = run.failure;
    const item = stretch.find(({ sentences }) => sentences.includes(sentence));
    if (!item || !kept.delete(pieceOf(item)))
      return { outcome: { kind: 'pruned', kept: [], diagnostics: [errorIn(sentence, message)] } };
  }
  const wanted = await fingerprint(runner, run.state, names);
  const drop = async (pieces: readonly number[]): Promise<void> => {
    const fewer = new Set([...kept].filter((piece) => !pieces.includes(piece)));
    const { state, failure } = await runWith(fewer);
    if (!failure && (await fingerprint(runner, state, names)) === wanted) kept = fewer;
    else if (pieces.length > 1)
      for (const half of [pieces.slice(pieces.length >> 1), pieces.slice(0, pieces.length >> 1)]) await drop(half);
  };
  await drop([...kept]);
  return { outcome: { kind: 'pruned', kept: [...kept] } };
};

/** What their users can observe of the declarations. */
async function fingerprint(runner: Runner, state: State, names: readonly string[]): Promise<string> {
  const inspector = await inspectorAt(runner, state);
  const parts: unknown[] = [];
  for (const name of names) {
    const { type, body } = (await inspector.describe(name)) ?? {};
    parts.push([type, body].map((term) => [term?.digest, term?.globals, term?.universes]));
    const about = await inspector.ask(`About ${name}.`);
    parts.push(/\nArguments \S+(.*)/.exec(about)?.[1]?.replace(/%\w+|[()\s]/g, ''));
    // An abbreviation or a tactic has no term, but its text was read under the scopes and notations in force.
    parts.push(/^(?:Notation|Abbreviation) [^]*?(?=Expands to|$)/.exec(about)?.[0].replace(/\s+/g, ' '));
    for (const kind of type ? [] : ['Ltac', 'Ltac2']) parts.push(await inspector.ask(`Print ${kind} ${name}.`));
  }
  return JSON.stringify(parts);
}
