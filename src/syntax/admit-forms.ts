// The ways of giving up a goal that can be rewritten into a proof of it.

import { type Sentence, withoutStrings } from './sentence.js';
import type { Span } from './source.js';

export interface AdmitForm {
  /** What is replaced. */
  span: Span;
  /** The sentence that remains when the admit is cut off its end. */
  lead?: string;
  /** The admit proves the lead's first goal, as in `have H : P by admit`. */
  justifies?: boolean;
}

const ADMIT = /(?<![\w'.])(?:admit|give_up)(?![\w'])/;
const ALONE = /^(?:(?:all|par|!|[\d ,-]+|\[[^\]]*\]) ?: ?)?(?:by |try )?(?:admit|give_up) ?\.$/;
const AT_END = /(?:(;)\s*(?:by\s+|try\s+)?|\sby\s+)(?:admit|give_up)\s*\.$/;
const ASSERTION = /^(?:have|assert|suff|suffices|enough|eassert|wlog)\b/;

export function mentionsAdmit(sentence: Sentence): boolean {
  const text = sentence.source.bytes.slice(sentence.start, sentence.end);
  const spelt = text.includes('admit') || text.includes('give_up');
  return spelt && !sentence.head.keyword && ADMIT.test(withoutStrings(sentence.code));
}

export function admitForm(sentence: Sentence): AdmitForm | undefined {
  const { code, source, start, end } = sentence;
  if (ALONE.test(code)) return { span: sentence };
  const [inCode, inBytes] = [AT_END.exec(code), AT_END.exec(source.bytes.slice(start, end))];
  if (!inCode || !inBytes) return undefined;
  const lead = code.slice(0, inCode.index).trimEnd();
  const justifies = inCode[1] === undefined;
  if (ADMIT.test(lead) || (justifies && !ASSERTION.test(lead))) return undefined;
  let cut = start + inBytes.index;
  while (' \t\r\n'.includes(source.bytes.charAt(cut - 1))) cut--;
  return { span: { start: cut, end }, lead: `${lead}.`, justifies };
}
