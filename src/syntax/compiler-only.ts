// What a file may hold on which only the compiler's verdict counts, because a prover treats it differently.

import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import type { Problem } from '../messages/remarks.js';
import { declaredNames } from './declarations.js';
import type { Document } from './document.js';
import { isRequire } from './imports.js';
import { NAVIGATION } from './keywords.js';
import { commentLikeTokens } from './lexer.js';
import { extractsOutside } from './extraction-paths.js';
import { givesNameToAbstract, MADE_IN_PROOF } from './made-up-names.js';
import { isName, type Sentence } from './sentence.js';
import { decode, toBuffer } from './source.js';

const DIFFERENT = /^(?:Cd|Load|Drop|Quit)$/;

/** The first words of the usual options that need no plugin. */
const OWN_OPTIONS =
  /^(?:Asymmetric|Bullet|Contextual|Default|Implicit|Keyed|Maximal|Primitive|Printing|Strict|Typeclasses|Universe|Warnings)\b/;

/** The lexer warns of such a string in a comment, which no prover is sent and no key covers. */
export function stringEndingComment({ source, sentences }: Document): RegExpExecArray | undefined {
  const inComment = (at: number): boolean =>
    sentences.every(
      ({ start, end, enclosures }) =>
        at < start || end <= at || enclosures.some((each) => each.comment && each.start <= at && at < each.end),
    );
  const strings = [...source.bytes.matchAll(/"[^"]*"/g)];
  return strings.find(({ 0: text, index }) => text.includes('*)') && inComment(index));
}

export function reasonForCompiler(document: Document): Problem | undefined {
  const { source, sentences, items } = document;
  if (!isName(basename(source.file, '.v'))) return { kind: 'oddFileName' };
  const closer = stringEndingComment(document);
  if (closer) return { kind: 'oddSentence', code: decode(closer[0]), line: source.lineOf(closer.index) };
  const odd =
    sentences.find((each) => differs(each) || extractsOutside(each.code)) ??
    namingAbstract(sentences) ??
    items.find((item, index) => {
      // A proof that begins or ends where we did not expect one may be a nested one.
      if (item.kind === 'command') return item.statement.isTerminator;
      return item.terminator ? item.body.some(({ isTerminator }) => isTerminator) : items[index + 1]?.kind === 'proof';
    })?.statement;
  return odd && quoted(odd);
}

/** A sentence that gives or spells the name of what `abstract` proves. rocq-lsp keeps that after the `Qed`, and coqc does not. */
export function namingAbstract(sentences: readonly Sentence[]): Sentence | undefined {
  const using = sentences.filter(({ code }) => /\babstract\b(?! ?:)/.test(code));
  return (
    using.find(({ code }) => givesNameToAbstract(code)) ??
    (using[0] ? sentences.find(({ code }) => MADE_IN_PROOF.test(code)) : takingNameOfPart(sentences))
  );
}

/** One that declares `t_subproof` below `t`, to whose proof a caller or an imported tactic may yet add an `abstract`. */
function takingNameOfPart(sentences: readonly Sentence[]): Sentence | undefined {
  const declared = new Set<string>();
  return sentences.find((sentence) => {
    const names = declaredNames(sentence);
    const isTaken = names.some((name) => MADE_IN_PROOF.test(name) && declared.has(name.replace(MADE_IN_PROOF, '')));
    for (const name of names) declared.add(name);
    return isTaken;
  });
}

/**
 * Where warnings may be errors, it matters that a prover which has once loaded a plugin keeps it. It then misses the
 * warning about an unknown option, and about a `Require` whose effect is taken back, as at the end of a section.
 */
export function missedWarning({ sentences, items }: Document, flagsMakeErrors: boolean): Problem | undefined {
  if (!flagsMakeErrors && !sentences.some(({ code }) => /\bSet Warnings "[^"]*\+/.test(code))) return undefined;
  const found =
    items
      .flatMap((item) =>
        item.kind === 'proof' || item.blocks.length > 0 || item.statement.undone ? item.sentences : [],
      )
      .find(isRequire) ??
    sentences.find(({ head }) => /^(?:Set|Unset|Test)$/.test(head.keyword) && !OWN_OPTIONS.test(head.rest));
  return found && quoted(found);
}

function quoted({ code, line }: Sentence): Problem {
  return { kind: 'oddSentence', code, line };
}

function differs(sentence: Sentence): boolean {
  const { head, source, enclosures } = sentence;
  if (sentence.hidesSentence || NAVIGATION.has(head.keyword) || DIFFERENT.test(head.keyword)) return true;
  if (head.keyword === 'Abort' && head.rest.startsWith('All')) return true;
  if (head.keyword === 'Add' && /^(?:Rec )?LoadPath|^ML/.test(head.rest)) return true;
  // rocq-lsp does not look for a plugin's file where the compiler does.
  if (head.keyword === 'Declare' && head.rest.startsWith('ML ')) return true;
  if (commentLikeTokens(sentence).length > 0) return true;
  return enclosures.some(({ start, end, comment }) => !comment && !isUtf8(toBuffer(source.bytes.slice(start, end))));
}
