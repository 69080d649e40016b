// Finds the notations, tactics and hints whose text is the same and whose names now mean something else. No table has them.

import { readGlob } from '../declarations/glob.js';
import type { FileDeclarations, Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import type { Finding } from '../messages/review.js';
import { Document } from '../syntax/document.js';
import { spanAt } from '../syntax/ordered.js';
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
  const [findings, later] = [[] as Finding[], new Map(after.map((each) => [each.file, each]))];
  for (const then of before) {
    const today = later.get(then.file);
    const had = new Map<string, string[][]>();
    for (const [{ code }, paths] of await referencesIn(old, then)) remember(had, code, () => []).push(paths);
    for (const [{ code, line }, paths] of today ? await referencesIn(now, today) : []) {
      const was = had.get(code)?.shift() ?? paths;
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
  const paths = new Map(keeping.map((sentence) => [sentence, [] as string[]]));
  for (const { start, library, path } of references) {
    const sentence = spanAt(keeping, start);
    if (sentence) paths.get(sentence)?.push(`${library}.${path}`);
  }
  return paths;
}
