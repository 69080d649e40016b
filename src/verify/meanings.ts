// What a name means at the end of the file.

import { readTyped } from '../questions/listings.js';
import { type Located, readLocated } from '../questions/located.js';
import { itemsByName } from '../syntax/names.js';
import { identifiers, isName, lastPart } from '../syntax/sentence.js';
import type { VerificationJob } from './job.js';
import { endOfFile, OUTSIDE } from './position.js';
import type { Probe } from './probe.js';

export type Meaning = Located | 'none' | 'unanswered';

export function readTerms(answer: string): Located[] {
  return readLocated(answer).filter(({ kind }) => !/^(?:Ltac|Module)/.test(kind));
}

export function isAbbreviation({ kind }: Located): boolean {
  return kind === 'Notation' || kind === 'Abbreviation';
}

export async function meaningOf(probe: Probe, name: string): Promise<Meaning> {
  if (!name.split('.').every(isName)) return 'none';
  const answer = await askAtEnd(probe, `Locate ${name}.`);
  return answer ? (readTerms(answer).find(({ visible }) => visible) ?? 'none') : 'unanswered';
}

/** Saves compiling a copy: nothing can shadow a declaration of the file that has no namesake in all that is loaded. */
export async function meaningOfDeclared(probe: Probe, name: string): Promise<Meaning> {
  const { document, library } = probe.job;
  if (itemsByName(document).has(name) && !mayBeLocalAbbreviation(probe.job, name)) {
    const [only, namesake] = readTerms(await probe.ask(OUTSIDE, `Locate ${name}.`));
    if (only?.path === `${library}.${name}` && !namesake) return only;
  }
  return meaningOf(probe, name);
}

/** Such a one does not show outside the file. */
export function mayBeLocalAbbreviation({ document }: VerificationJob, name: string): boolean {
  return document.sentences.some(
    ({ keyword, head }) =>
      keyword === 'Load' ||
      (/^(?:Notation|Abbreviation)$/.test(keyword) && identifiers(head.rest)[0] === lastPart(name)),
  );
}

/** Follows an abbreviation, if it stands for a name. */
export async function expand(probe: Probe, meaning: Meaning): Promise<Meaning> {
  if (typeof meaning === 'string' || !isAbbreviation(meaning)) return meaning;
  const answer = await askAtEnd(probe, `Check @${meaning.path}.`, 'Set Printing All.');
  const target = await meaningOf(probe, readTyped(answer)?.term.replace(/^@/, '') ?? '');
  return typeof target === 'string' ? meaning : target;
}

/** Names do not depend on proofs. But a lemma that is admitted takes all of its section's variables, which may break the rest. */
async function askAtEnd(probe: Probe, question: string, setUp?: string): Promise<string> {
  const { tables, document } = probe.job;
  const answer = await probe.ask(endOfFile(probe.job), question, { setUp, skipsProofs: true });
  if (answer || 'culprit' in (await tables.build.library(document.source.file))) return answer;
  return probe.ask(endOfFile(probe.job), question, { setUp });
}
