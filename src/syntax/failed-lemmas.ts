// A lemma whose proof fails is admitted for the text below, with a guess at the variables that it takes from its
// section. This finds the proofs that may fail only because that guess is wrong.

import { declaresUsing, type Item, type Proof, sectionsWithVariables } from './document.js';
import { shortNamesOf, possiblySpeltIn } from './effects.js';
import { titleOf } from './names.js';
import type { Sentence } from './sentence.js';

/** The name of one of the `failed` proofs on whose type `proof` has relied by the time that it comes to `stop`. */
export function failedLemmaBehind(
  items: readonly Item[],
  failed: readonly Proof[],
  proof: Proof,
  stop: Sentence,
  imported: Readonly<Record<string, string>> = {},
): string | undefined {
  const used = possiblySpeltIn(proof.sentences.filter(({ start }) => start <= stop.start));
  const culprit = failed.find((lemma) => [...namesInDoubt(items, lemma, proof)].some((name) => used.has(name)));
  return culprit ? titleOf(culprit) : Object.entries(imported).find(([name]) => used.has(name))?.[1];
}

/** Its own short names and those of its users in its section, as seen by `user`, or else from another file. */
function namesInDoubt(items: readonly Item[], lemma: Proof, user?: Proof): Set<string> {
  // Inside its sections it has its own type.
  const section = sectionsWithVariables(lemma).find((each) => !user?.blocks.includes(each));
  if (!section || declaresUsing(lemma)) return new Set();
  const names = new Set(shortNamesOf(lemma));
  for (const item of items.filter(({ index, blocks }) => index > lemma.index && blocks.includes(section)))
    if ([...possiblySpeltIn(item.sentences)].some((name) => names.has(name)))
      for (const name of shortNamesOf(item)) names.add(name);
  return names;
}

/** For the importers of a file in which those proofs have been admitted: each name in doubt, with its cause. */
export function doubtsAbout(items: readonly Item[], failed: readonly Proof[]): Record<string, string> {
  return Object.fromEntries(
    failed.flatMap((lemma) => [...namesInDoubt(items, lemma)].map((name) => [name, titleOf(lemma)])),
  );
}
