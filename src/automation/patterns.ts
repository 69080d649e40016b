// Changes to the names that a step gives, for a constructor or a lemma whose arguments are no longer the same.

import { nameIn } from '../syntax/errors.js';
import { identifiers } from '../syntax/sentence.js';

const OPENS_PATTERN = /\b(?:as|intros?)\b|=>/;
/** One branch of a pattern that holds nothing but names. */
const BRANCH = /(?<=[[|])[\p{L}\p{N}_'? ]*(?=[\]|])/gu;

/** With one name more in a branch, or one fewer. */
export function* repatterned(text: string): Generator<string> {
  const start = OPENS_PATTERN.exec(text)?.index ?? Infinity;
  for (const { 0: branch, index } of text.matchAll(BRANCH)) {
    const names: string[] = branch.match(/\S+/g) ?? [];
    if (index < start || !names[0]) continue;
    const put = (some: readonly string[]): string =>
      text.slice(0, index) + branch.replace(branch.trim(), () => some.join(' ')) + text.slice(index + branch.length);
    for (const at of names.keys()) yield put(names.toSpliced(at, 0, '?'));
    for (const at of names.keys()) yield put(names.toSpliced(at, 1));
  }
}

/** `with (x := ...)` with each name that Rocq offers in the place of one that the lemma has no more. */
export function withBinders(text: string, message: string): string[] {
  const [gone, offered] = [nameIn(message, 'unknownBinder'), nameIn(message, 'binderNames')];
  const given = new RegExp(`(?<=\\(\\s*)${gone}(?=\\s*:=)`, 'g');
  return gone ? identifiers(offered ?? '').map((name) => text.replace(given, name)) : [];
}
