// Reads text that a caller supplies, and refuses whatever is not what it claims to be.

import { Fault } from '../messages/fault.js';
import type { Problems } from '../messages/remarks.js';
import { DEFINITIONS, EXTERNAL, NAVIGATION, QUERIES, THEOREMS } from './keywords.js';
import { type Joins, splitText } from './lexer.js';
import type { Sentence } from './sentence.js';

export interface Script {
  header?: string;
  /** Tactics, bullets, braces and queries, with the caller's comments and layout. */
  text: string;
  terminator?: string;
}

/** Splits the text, adding the final period if it is missing. */
export function completed(text: string, joins?: Joins): Sentence[] {
  const sentences = splitText(text, joins);
  const last = sentences.at(-1);
  if (!last?.lacks) return sentences;
  if (last.lacks !== 'period') throw new Fault('invalid_argument', { kind: 'unclosedText', lacks: last.lacks });
  const { source, end } = last;
  const rest = source.text(end, Infinity);
  const closing = /\s*\}$/.exec(last.text);
  // In `{ auto }` the period belongs before the brace.
  const unopened = closing && !last.code.includes('{');
  const code = source.text(0, end);
  const at = code.length - (unopened ? closing[0].length : 0);
  const after = code.slice(at) + rest;
  return splitText(
    `${code.slice(0, at)}${code.endsWith('.') ? ' .' : '.'}${/^\S/.test(after) ? ' ' : ''}${after}`,
    joins,
  );
}

export function readScript(text: string, joins?: Joins): Script {
  const sentences = completed(text, joins);
  const source = sentences[0]?.source;
  const header = sentences[0]?.isHeader ? sentences.shift() : undefined;
  const terminator = /^(?:Qed|Defined|Admitted) ?\.$/.test(sentences.at(-1)?.code ?? '') ? sentences.pop() : undefined;
  for (const sentence of header ? [header, ...sentences] : sentences) {
    refuseExternal(sentence);
    if (sentence !== header && sentence.head.keyword && !QUERIES.has(sentence.head.keyword)) throw misplaced(sentence);
  }
  const inner = sentences.length > 0 ? source?.text(header?.end ?? 0, terminator?.start ?? Infinity) : '';
  return {
    header: header?.text,
    text: (header ? inner?.replace(/^[ \t]+/, '') : inner) ?? '',
    terminator: terminator?.code,
  };
}

/** Any sentences whose effects stay inside the prover. */
export function readCommands(text: string, joins?: Joins): Sentence[] {
  const sentences = completed(text, joins);
  sentences.forEach(refuseExternal);
  return sentences;
}

function refuseExternal({ code, hidesSentence, head: { keyword, rest, controls } }: Sentence): void {
  if (hidesSentence) throw new Fault('command_refused', { kind: 'hiddenSentence', code });
  const namesFile = rest.includes('"');
  const external =
    (EXTERNAL.has(keyword) && !(keyword === 'Extraction' && /^\S+ ?\.$/.test(rest) && !namesFile)) ||
    controls.some((control) => control === 'Redirect' || control === 'Profile') ||
    (keyword === 'Print' && namesFile && /^(?:Sorted )?Universes\b/.test(rest)) ||
    (keyword === 'Recursive' && /^Extraction Library\b/.test(rest)) ||
    (keyword === 'Declare' && rest.startsWith('ML ')) ||
    (keyword === 'Set' && /Dump|Profil(?:e|ing) File|NativeCompute Profiling|Output Directory|Ltac2? Debug/.test(rest));
  if (external) throw new Fault('command_refused', { kind: 'externalCommand', code });
}

function misplaced({ code, head: { keyword } }: Sentence): Fault {
  let is: Problems['notATactic']['is'] = 'command';
  if (THEOREMS.has(keyword)) is = 'theorem';
  if (DEFINITIONS.has(keyword)) is = 'definition';
  if (keyword === 'Require' || keyword === 'From') is = 'import';
  if (keyword === 'Abort' || NAVIGATION.has(keyword)) is = 'navigation';
  if (/^(?:Proof|Qed|Defined|Admitted)$/.test(keyword)) is = 'delimiter';
  return new Fault('command_refused', { kind: 'notATactic', code, is });
}

/** A term or a pattern, without the period that callers tend to add. */
export function fragment(text: string): string {
  return text.trim().replace(/(?<!\.)\.$/, '');
}
