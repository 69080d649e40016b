// Finds the goal that builds a project whose default goal compiles nothing, as when it prints help.

import { COMPILER } from './commands.js';
import { type Rule, withPrerequisites } from './database.js';

const USUAL = ['all', 'build', 'coq', 'rocq', 'proofs', 'proof', 'theories', 'vo'];
/** Files, make's special targets, and goals that do something else with a build. */
const NO_BUILD = /[./%]|clean|install|dist|doc|html/i;
const MOST_GOALS = 8;

/** The likeliest come first. */
export function compilingGoals(rules: ReadonlyMap<string, Rule>): string[] {
  const others = [...rules].filter(([, { wanted }]) => !wanted);
  const mayCompile = ({ recipe = '' }: Partial<Rule> = {}): boolean =>
    COMPILER.test(recipe) || /\$[({](?:MAKE|COQC|ROCQ)[)}]|\bmake\b/.test(recipe);
  const unusual = others.flatMap(([path, rule]) => {
    if (NO_BUILD.test(rule.name)) return [];
    const needed = withPrerequisites([path], rules);
    return mayCompile(rule) || needed.some((each) => each.endsWith('.vo') || mayCompile(rules.get(each)))
      ? rule.name
      : [];
  });
  const usual = USUAL.filter((goal) => others.some(([, { name }]) => name === goal));
  return [...new Set([...usual, ...unusual.sort()])].slice(0, MOST_GOALS);
}
