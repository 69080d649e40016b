// Says which variables of its sections a declaration takes as arguments once they have ended.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { sectionContext } from '../script/sequent.js';
import { identifiers } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { inspectorAt } from './inspector.js';

export const sectionArguments: Handler<'sectionArguments'> = async ({ runner, document }, { declarations }) => {
  const found: string[][] = [];
  for (const { index, name } of declarations) {
    const closer = document.items[index]?.blocks.find(({ kind }) => kind === 'Section')?.closer;
    const stateAfter = async (at: number): Promise<State> => (await reach(runner, document, at + 1)).state;
    const [inside, outside] = [
      await stateAfter(index),
      await stateAfter(document.items.findIndex(({ statement }) => statement === closer)),
    ];
    const [before, after] = [await argumentsAt(runner, inside, name), await argumentsAt(runner, outside, name)];
    const variables = (await sectionContext(runner, inside)).map((each) => each.name);
    found.push(after.slice(0, after.length - before.length).filter((each) => variables.includes(each)));
  }
  return { outcome: { kind: 'sectionArguments', variables: found } };
};

/** `Check` would drop the name of an argument that nothing depends on. */
async function argumentsAt(runner: Runner, state: State, name: string): Promise<string[]> {
  const about = await (await inspectorAt(runner, state)).ask(`About ${name}.`);
  const [, line = ''] = /^Arguments \S+([^,:/\n]*(?:\/[^,:\n]*)?)/m.exec(about.replace(/\n +/g, ' ')) ?? [];
  return identifiers(line.replace(/%\w+/g, '')).filter((each) => each !== '_');
}
