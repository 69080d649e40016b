// Writes hypotheses, as Rocq prints them, as the binders of a lemma.

import type { Hypothesis } from './hypotheses.js';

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
  let [depth, open, last] = [0, 0, -1];
  for (const { 0: token, index } of text.matchAll(
    /[([{]|[)\]}]|\b(?:match|end|forall|exists|fun|let|fix|cofix)\b|[∀∃λ,]|=>|:=| : /g,
  )) {
    if (/^(?:[([{]|match)$/.test(token)) depth++;
    else if (/^(?:[)\]}]|end)$/.test(token)) depth--;
    else if (depth > 0) continue;
    else if (/^(?:,|=>|:=)$/.test(token)) open = 0;
    else if (token !== ' : ') open = 1;
    else if (open === 0) last = index;
  }
  return last < 0 ? [text] : [text.slice(0, last).trim(), text.slice(last + ' : '.length)];
}
