// The lemmas and tactics that a source declares, with what each statement is about and what each proof uses.

import { ABSTRACT_MODULE } from '../syntax/declarations.js';
import { endOf, isAborted, isUnfinished, type Item } from '../syntax/document.js';
import { AXIOMS } from '../syntax/keywords.js';
import { namesIn } from '../syntax/mentions.js';
import { qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { digestOfProof } from './examples.js';
import { featuresOf, nameFeatures } from './features.js';

export interface Theorem {
  file: string;
  line: number;
  /** With the modules around it. */
  name: string;
  kind: 'lemma' | 'tactic';
  statement: string;
  features: string[];
  /** Present if it is proved. */
  script?: string;
  admitted: boolean;
  /** Of its text, which is how its examples are found. */
  digest?: string;
  /** The names in its script, as they are spelt. */
  used: string[];
  /** In a functor or a module type, where it has no name for an importer. */
  hidden: boolean;
}

const LONGEST_SCRIPT = 1200;

export function theoremsAmong(items: readonly Item[]): Theorem[] {
  return items.flatMap((item): Theorem[] => {
    const { keyword, code, head, line, end, source } = item.statement;
    const isTactic = /^(?:Ltac|Tactic)$/.test(keyword);
    const spelt = isTactic ? /^Notation (?:\(.*?\) )?"(\w+)"/.exec(head.rest)?.slice(1) : undefined;
    const names = spelt ?? qualifiedNames(item);
    if (isAborted(item) || !(isTactic || item.kind === 'proof' || AXIOMS.has(keyword))) return [];
    const proof = item.kind === 'proof' && !isUnfinished(item) ? item : undefined;
    const rest = head.rest.slice(lastPart(names[0] ?? '').length);
    return names.map((name) => ({
      file: source.file,
      line,
      name,
      kind: isTactic ? 'tactic' : 'lemma',
      statement: code,
      features: isTactic ? [] : [...featuresOf(rest), ...nameFeatures(name)],
      script: proof && source.text(end, Math.min(endOf(proof), end + LONGEST_SCRIPT)).trim(),
      admitted: item.kind === 'proof' && !proof,
      digest: proof && digestOfProof(proof),
      used: [
        ...new Set(
          proof?.sentences
            .slice(1)
            .flatMap(namesIn)
            .map((each) => each.name),
        ),
      ],
      hidden: item.blocks.some(({ opener }) => ABSTRACT_MODULE.test(opener.code)),
    }));
  });
}
