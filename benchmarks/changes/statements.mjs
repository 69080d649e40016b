// Takes a lemma's statement apart, as far as seeded changes need.
import { endOf } from '../../dist/modules/src/syntax/document.js';
import { qualifiedNames } from '../../dist/modules/src/syntax/names.js';
import { lastPart } from '../../dist/modules/src/syntax/sentence.js';

/** With all that is in brackets blanked. */
export function outermost(text) {
  let depth = 0;
  return text.replace(/[^]/g, (character) => {
    depth += '([{'.includes(character) ? 1 : 0;
    const hidden = depth > 0;
    depth -= ')]}'.includes(character) ? 1 : 0;
    return hidden ? '#' : character;
  });
}

/** `head` runs up to the colon, `premises` up to the last arrow or leading quantifier, and `conclusion` is the rest. */
export function lemmasIn({ proofs }) {
  return proofs.flatMap((proof) => {
    const { code, keyword, start } = proof.statement;
    const plain = outermost(code);
    const colon = plain.indexOf(':') + 1;
    if (
      !/^(?:Lemma|Theorem|Corollary)$/.test(keyword) ||
      proof.terminator?.keyword !== 'Qed' ||
      /\b(?:let|match|if|fun|with|exists2?)\b|[∃λ↔]|<->/.test(plain)
    )
      return [];
    const split = colon + (/^.*(?:->|→|,)/.exec(plain.slice(colon))?.[0].length ?? 0);
    const [name] = qualifiedNames(proof);
    const parts = { head: code.slice(0, colon), premises: code.slice(colon, split), conclusion: code.slice(split, -1) };
    return [{ proof, name, short: lastPart(name), ...parts, code, as: (text) => [{ start, end: endOf(proof), text }] }];
  });
}
