// Writes hypotheses, as Rocq prints them, as the binders of a lemma.

import type { Hypothesis } from './hypotheses.js';
import { tokenTree } from './tokens.js';

export function lemmaOver(
  name: string,
  context: readonly Hypothesis[],
  conclusion: string,
  quantified: boolean,
): string {
  const binders = context.map((each, index) => {
    const joined = (other?: Hypothesis): boolean => other?.rest === each.rest && !each.rest.startsWith(':=');
    return `${joined(context[index - 1]) ? '' : '('}${each.name}${joined(context[index + 1]) ? '' : ` ${binding(each.rest)})`}`;
  });
  const words = quantified ? [':', 'forall', ...binders, ','] : [...binders, ':'];
  const line = `Lemma ${name} ${words.join(' ')} ${conclusion}.`;
  return line.length <= 100
    ? line
    : `Lemma ${name} ${words.join(' ').replace(/\) \((?=[^():]* :)/g, ')\n    (')}\n  ${conclusion}.`;
}

/** Rocq prints `:= body : type`. As a binder that would be a cast, which stays in the body. */
export function binding(rest: string): string {
  if (!rest.startsWith(':=')) return rest;
  const [body, type] = splitAtCast(rest.slice(2));
  return type ? `: ${type} := ${body}` : rest;
}

/** The colons of a `forall`, a `fun`, a `let` or a `fix` come before that binder's own comma, arrow or `:=`. */
function splitAtCast(text: string): [string, string?] {
  let [isBinding, last] = [false, -1];
  for (const { text: token, start } of tokenTree(text)) {
    if (/^(?:forall|exists|fun|let|fix|cofix|[∀∃λ])$/.test(token)) isBinding = true;
    else if (/^(?:,|=>|:=)$/.test(token)) isBinding = false;
    else if (!isBinding && text.startsWith(' : ', start - 1)) last = start - 1;
  }
  return last < 0 ? [text] : [text.slice(0, last).trim(), text.slice(last + ' : '.length)];
}
