// Gives open goals an `admit` each, under bullets or braces that fit where they stand.

import type { OpenGoal } from '../prover/prover.js';
import { BRACE, type Focus, freeBullet, innerMargin, type Level } from '../syntax/focus.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';

/** One line of generated script: a closing brace, or a goal behind whatever opens it. */
export interface SlotLine {
  margin: string;
  /** A bullet, `{`, `2: {`, `}` or nothing. */
  mark: string;
  slot?: { goal: OpenGoal; focus: Focus };
}

/** The scripts that stand in some slots in place of `admit.` */
export type Snippets = ReadonlyMap<SlotLine, string>;

export interface Point {
  state: State;
  focus: Focus;
  margin: string;
}

export function render(pieces: readonly SlotLine[], snippets?: Snippets): string {
  const lines = pieces.map((piece) => {
    const snippet = piece.slot ? (snippets?.get(piece) ?? 'admit.') : '';
    return [piece.mark, snippet, piece.mark.endsWith(BRACE) ? '}' : ''].filter(Boolean).join(' ');
  });
  return lines.map((line, index) => (index === 0 ? line : `\n${pieces[index]?.margin}${line}`)).join('');
}

/** The script that leads into a piece's slot. */
export function leadingTo(piece: SlotLine, pieces: readonly SlotLine[], snippets?: Snippets): string {
  return `${render(pieces.slice(0, pieces.indexOf(piece)), snippets)} ${piece.mark}`;
}

export function slotMargin({ mark, margin }: SlotLine): string {
  return mark ? innerMargin({ mark: mark.endsWith(BRACE) ? BRACE : mark, margin }) : margin;
}

/** mathcomp turns bullets into decoration. */
export async function bulletsFocus(runner: Runner, state: State): Promise<boolean> {
  return !(await runner.printed(state, 'Test Bullet Behavior.')).includes('None');
}

/** A slot for each of the `wanted` goals in focus. */
export async function slotsFor(
  runner: Runner,
  { state, focus, margin }: Point,
  wanted: readonly OpenGoal[],
  braces = false,
): Promise<SlotLine[]> {
  const focused = await runner.focused(state);
  const slot = (goal: OpenGoal, mark: string, level?: string): SlotLine => ({
    margin,
    mark,
    slot: { goal, focus: level ? [...focus, { mark: level, margin }] : focus },
  });
  if (!braces && focused.length === 1) return wanted.map((goal) => slot(goal, ''));
  if (!braces && wanted.length > 1 && wanted.length === focused.length && (await bulletsFocus(runner, state))) {
    const bullet = freeBullet(focus);
    return wanted.map((goal) => slot(goal, bullet, bullet));
  }
  return wanted.map((goal, done) => {
    const position = focused.findIndex(({ id }) => id === goal.id) + 1 - done;
    return slot(goal, position === 1 ? BRACE : `${position}: {`, BRACE);
  });
}

export interface Refocused extends Point {
  closingBraces: SlotLine[];
  /** The bullet that was due; `state` is the one after it. */
  bullet?: Level;
}

/** From a point with no goal in focus, moves on to the next goal without ending the first `floor` levels. */
export async function refocus(runner: Runner, from: Point, floor = 0): Promise<Refocused> {
  const closingBraces: SlotLine[] = [];
  let { state, focus, margin } = from;
  for (let level; focus.length > floor && (level = focus.at(-1));) {
    const run = await runner.run(state, level.mark === BRACE ? '}' : level.mark);
    const found = !run.failure && (await runner.focused(run.state)).length > 0;
    if (found && level.mark !== BRACE)
      return { state: run.state, focus, margin: innerMargin(level), closingBraces, bullet: level };
    if (level.mark === BRACE) {
      if (run.failure) break;
      state = run.state;
      closingBraces.push({ margin: level.margin, mark: '}' });
    }
    [focus, margin] = [focus.slice(0, -1), level.margin];
    if (found) break;
  }
  return { state, focus, margin, closingBraces };
}

/** Seals every goal that is open inside the first `floor` levels, and closes the braces on the way. */
export async function seal(runner: Runner, from: Point, floor: number): Promise<{ pieces: SlotLine[]; state: State }> {
  const pieces: SlotLine[] = [];
  for (let point = from; ;) {
    const goals = await runner.focused(point.state);
    let added: SlotLine[];
    let script: string;
    if (goals.length > 0) {
      added = await slotsFor(runner, point, goals);
      script = render(added);
    } else {
      const next = await refocus(runner, point, floor);
      const [goal] = await runner.focused(next.state);
      pieces.push(...next.closingBraces);
      point = next;
      if (!goal) return { pieces, state: point.state };
      if (!next.bullet) continue;
      added = [{ ...next.bullet, slot: { goal, focus: next.focus } }];
      script = 'admit.';
    }
    const run = await runner.run(point.state, script);
    if (run.failure) return { pieces, state: point.state };
    pieces.push(...added);
    point = { ...point, state: run.state };
  }
}
