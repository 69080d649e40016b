// Continues a script where it ends, with the bullet or the braces that are due.

import { freeBullet, innerMargin, type Level, levelsKept } from '../syntax/focus.js';
import { indentationAt } from '../syntax/layout.js';
import type { Splice } from '../syntax/source.js';
import type { Analysis } from './analysis.js';
import { type SnippetOptions, type Refusal, runSnippet } from './snippet.js';
import { continuation } from './filling.js';
import type { Runner } from '../engine/runner.js';
import { bulletsFocus, type SlotLine, type Point, type Refocused, refocus } from './slots.js';

/** The ways to begin `script` at a point, in the order in which to try them. */
export async function entrances(runner: Runner, point: Point, script: string): Promise<[Refocused, Refocused?]> {
  const [first] = runner.split(script);
  const plain = { ...point, closingBraces: [] };
  if (first?.structure && first.structure !== 'open') {
    return [{ ...plain, margin: point.focus[levelsKept(point.focus, first) ?? Infinity]?.margin ?? point.margin }];
  }
  const goals = await runner.focused(point.state);
  if (goals.length === 0) {
    const next = await refocus(runner, point);
    return [(await runner.focused(next.state)).length > 0 ? next : plain];
  }
  const addressesOneGoal = first && !first.structure && !/^(?:all|par|[\d ,-]+|\[[^\]]*\]) ?:|^[A-Z]/.test(first.code);
  if (goals.length === 1 || !addressesOneGoal || !(await bulletsFocus(runner, point.state))) return [plain];
  const bullet: Level = { mark: freeBullet(point.focus), margin: point.margin };
  const { state } = await runner.run(point.state, bullet.mark);
  return [{ state, focus: [...point.focus, bullet], margin: innerMargin(bullet), closingBraces: [], bullet }, plain];
}

/** With `verbatim`, no bullet is added. */
export async function append(
  runner: Runner,
  analysis: Analysis,
  script: string,
  options: SnippetOptions,
  verbatim = false,
): Promise<Splice | Refusal> {
  const enter = async (way: Refocused): Promise<Splice | Refusal> => {
    const snippet = await runSnippet(runner, way, script, options);
    if (typeof snippet !== 'string') return snippet;
    const last = way.bullet
      ? { margin: way.bullet.margin, mark: `${way.bullet.mark} ${snippet}` }
      : { margin: way.margin, mark: snippet };
    return appendLines(analysis, [...way.closingBraces, last]);
  };
  const [preferred, fallback] = verbatim
    ? [{ ...analysis.end, closingBraces: [] }]
    : await entrances(runner, analysis.end, script);
  const outcome = await enter(preferred);
  return fallback && 'stop' in outcome && !outcome.stop.timedOut ? enter(fallback) : outcome;
}

export function appendLines({ proof }: Analysis, lines: readonly SlotLine[]): Splice {
  const previous = proof.body.at(-1) ?? proof.header ?? proof.statement;
  const text = lines.map(({ margin, mark }, index) => (index === 0 ? mark : margin + mark)).join('\n');
  return continuation(previous, lines[0]?.margin ?? '', text, indentationAt(previous.source, proof.statement.start));
}
