// Finds the piece at which a compound tactic fails, by running its beginnings.

import type { Run, Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { FailedPart } from '../messages/findings.js';
import { publicGoal } from '../prover/prover.js';
import { isKind } from '../syntax/errors.js';
import { branchOf, cutsAtSemicolons, cutsOfRewrite, ONLY_IN_SSREFLECT } from '../syntax/tactics.js';
import type { ScriptError } from './admits.js';
import type { Point } from './slots.js';

export interface Narrowed extends FailedPart {
  /** The piece's own error, where its goal is alone in focus. */
  error: ScriptError;
}

const PIECE_MS = 1000;
/** They run what follows, and then must close every goal. */
const CLOSING = /^(by|now) (?!\[)(.*)$/;

export async function failedPart(runner: Runner, { stop, before }: ScriptError): Promise<Narrowed | undefined> {
  const { sentence, message } = stop;
  const tactic = sentence.code.replace(/\.$/, '');
  const [, selected = '1', bare = tactic] = /^(\d+|all) ?: ?(.*)$/.exec(tactic) ?? [];
  const isCompound = CLOSING.test(bare) || cutsAtSemicolons(bare)[0] || cutsOfRewrite(bare, true)[0];
  if (!isCompound || sentence.head.keyword || stop.timedOut || stop.problem || isKind(message, 'syntax'))
    return undefined;
  const found = await new Narrowing(runner, before).amongGoals(before.state, (index) =>
    selected === 'all' || index + 1 === Number(selected) ? bare : undefined,
  );
  // A piece that fails in another way has been cut out wrongly.
  const gist = (text: string): string => text.replace(/\?\S+|\s/g, '');
  const isCause =
    found && (/^(?:by|now)$/.test(found.tactic) || gist(message).includes(gist(found.error.stop.message)));
  return isCause && found.tactic !== bare ? found : undefined;
}

class Narrowing {
  constructor(
    private readonly runner: Runner,
    private readonly point: Point,
  ) {}

  /** In the first of the state's goals on which its tactic fails. */
  async amongGoals(
    state: State,
    tacticFor: (index: number, count: number) => string | undefined,
  ): Promise<Narrowed | undefined> {
    const goals = await this.runner.focused(state);
    for (const [index, goal] of goals.entries()) {
      const tactic = tacticFor(index, goals.length);
      const alone = tactic && (await this.runner.run(state, `${index + 1}: {`)).state;
      const stop = alone && (await this.#run(alone, tactic)).failure;
      if (!stop) continue;
      const error = { stop, before: { ...this.point, state: alone } };
      return (await this.#inside(alone, tactic)) ?? { tactic, goal: publicGoal(goal), error };
    }
    return undefined;
  }

  async #inside(state: State, tactic: string): Promise<Narrowed | undefined> {
    const [, closer = '', body] = CLOSING.exec(tactic) ?? [];
    if (body) {
      const run = await this.#run(state, body);
      if (run.failure) return this.amongGoals(state, () => body);
      const left = await this.amongGoals(run.state, () => (closer === 'by' ? 'by []' : 'easy'));
      return left && { ...left, tactic: closer };
    }
    const ssreflect = !(await this.#run(state, ONLY_IN_SSREFLECT)).failure;
    for (const [head, rest] of [...cutsAtSemicolons(tactic), ...cutsOfRewrite(tactic, ssreflect)]) {
      const run = await this.#run(state, head);
      if (run.failure && isKind(run.failure.message, 'syntax')) continue;
      return run.failure
        ? this.amongGoals(state, () => head)
        : this.amongGoals(run.state, (index, count) => branchOf(rest, index, count));
    }
    return undefined;
  }

  #run(state: State, tactic: string): Promise<Run> {
    return this.runner.attempt(state, `${tactic}.`, PIECE_MS);
  }
}
