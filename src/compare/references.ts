// Finds the notations, tactics and hints whose text is the same and whose names now mean something else. No table has them.

import { readGlob } from '../declarations/glob.js';
import type { FileDeclarations, Tables } from '../declarations/tables.js';
import type { Finding } from '../messages/review.js';
import { Document } from '../syntax/document.js';
import { lastPart, type Sentence } from '../syntax/sentence.js';
import type { Builds, Comparison } from './builds.js';

const KEEPS_NAMES = /^(?:Notation|Abbreviation|Infix|Ltac2?|Tactic|Hint|Existing|Coercion|Canonical)$/;

/** For two builds of one tree. */
export async function referencesChanged(
  { old, now }: Builds,
  { before, after, matching }: Comparison,
): Promise<Finding[]> {
  // Within its own library a `.glob` file gives wrong modules, so what has moved is known by its short name.
  const moved = new Set([...matching.pairs].flatMap(([was, is]) => (was.id === is.id ? [] : [lastPart(was.path)])));
  const findings: Finding[] = [];
  for (const then of before) {
    const today = after.find(({ file }) => file === then.file);
    const [had, has] = [await referencesIn(old, then), today && (await referencesIn(now, today))];
    for (const [{ code, line }, paths] of has ?? []) {
      const [twin, was = paths] = [...had].find(([each]) => each.code === code) ?? [];
      if (twin) had.delete(twin);
      const at = was.findIndex((path, index) => path !== paths[index] && !moved.has(lastPart(path)));
      if (at >= 0 && paths[0])
        findings.push({
          kind: 'meaning_changed',
          file: then.file,
          line,
          name: code,
          before: was[at],
          after: paths[at],
        });
    }
  }
  return findings;
}

async function referencesIn({ build }: Tables, { file }: FileDeclarations): Promise<Map<Sentence, string[]>> {
  const { sentences, source } = new Document(build.bytesOf(file), file);
  const keeping = sentences.filter(({ keyword }) => KEEPS_NAMES.test(keyword));
  const references = readGlob((keeping[0] && (await build.globOf(file))) ?? '', source).filter(
    ({ library, bound }) => library && !bound,
  );
  const pathsIn = ({ start, end }: Sentence): string[] =>
    references.flatMap((each) => (start <= each.start && each.start < end ? [`${each.library}.${each.path}`] : []));
  return new Map(keeping.map((sentence) => [sentence, pathsIn(sentence)]));
}
