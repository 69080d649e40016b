// Finds what changes an extracted program, although every value stays the same.

import { type FileDeclarations, pathIn, type Tables } from '../declarations/tables.js';
import type { Finding } from '../messages/review.js';
import type { Customisation } from '../questions/extraction.js';
import { meaningsOf } from '../questions/located.js';
import { startsLine } from '../syntax/layout.js';
import { writesProgram } from '../syntax/outline.js';
import { lastPart, namesOf, type Sentence, withoutStrings } from '../syntax/sentence.js';
import type { Difference } from './differences.js';
import type { Matching } from './matching.js';
import { printed } from './printed.js';

export const EXTRACTION = 'extraction';
const KEYWORD = /^(?:Extraction|Separate|Recursive|Library)$/;

/** The same `Extract` commands can come to be about other things, and an import can bring others. */
export function extractionChanged(
  old: FileDeclarations,
  { file, document, customised }: FileDeclarations,
  matching: Matching,
): Finding[] {
  const only = (some: readonly Customisation[], others: readonly Customisation[]): string | undefined =>
    some
      .filter(({ path, code }) => !others.some((other) => other.path === path && other.code === code))
      .map(({ path, code }) => `custom code for ${pathIn(path)}${code ? ` (${code})` : ''}`)
      .join(', ') || undefined;
  const was = old.customised.map((each) => ({ ...each, path: matching.idNow(each.path) }));
  const [before, after] = [only(was, customised), only(customised, was)];
  const line = document.sentences.find(({ code }) => /^(?:\w+ )?Extract/.test(code))?.line ?? 1;
  return (before ?? after) ? [{ kind: 'meaning_changed', file, line, name: EXTRACTION, before, after }] : [];
}

/** The code of an `Extract` command is copied as it stands, so a value that is renamed to one of its names captures that. */
export function namesCaptured(
  old: FileDeclarations,
  now: FileDeclarations,
  differences: readonly Difference[],
): Finding[] {
  const kept = now.customised.filter(({ code }) => code && old.customised.some((each) => each.code === code));
  const renames = kept[0] ? differences.filter(({ kind, subject }) => kind === 'renamed' && !subject.proof) : [];
  return renames.flatMap(({ old: was, subject: { origin, name, item, id } }): Finding[] => {
    const { code } = kept.find(({ path, code = '' }) => path !== id && namesOf(code).includes(lastPart(name))) ?? {};
    if (!code || was?.name === name) return [];
    return [
      {
        kind: 'meaning_changed',
        file: origin.file,
        line: item?.statement.line ?? 1,
        name,
        after: { kind: 'capturesInCode', name, code },
      },
    ];
  });
}

/** The same command can come to extract a namesake, or under other options. Only a prover can say. */
export async function subjectsChanged(
  { old, now, inOld }: { old: Tables; now: Tables; inOld: (file: string) => string },
  [then, today]: readonly [FileDeclarations, FileDeclarations],
  matching: Matching,
): Promise<Finding[]> {
  const meaningAt = async (tables: Tables, file: string, { line }: Sentence, name: string): Promise<string> =>
    meaningsOf(name, (await printed(tables, file, 'Locate', name, line)) ?? '')[0]?.path ?? '';
  const [findings, { file }] = [[] as Finding[], today];
  const earlier = new Map(then.document.sentences.filter(writesProgram).map((each) => [each.code, each]));
  for (const command of earlier.size > 0 ? today.document.sentences : []) {
    const twin = earlier.get(command.code);
    if (!twin) continue;
    const [had, has] = [await optionsAt(old, inOld(file), twin), await optionsAt(now, file, command)];
    const [was, is] = [had.find((each) => !has.includes(each)), has.find((each) => !had.includes(each))];
    if (was ?? is)
      findings.push({ kind: 'meaning_changed', file, line: command.line, name: command.code, before: was, after: is });
    for (const name of namesOf(withoutStrings(command.code)).filter((each) => !KEYWORD.test(each))) {
      const before = await meaningAt(old, inOld(file), twin, name);
      const after = await meaningAt(now, file, command, name);
      if (before && after && before !== after && matching.idNow(then.idOf(before)) !== today.idOf(after))
        findings.push({ kind: 'meaning_changed', file, line: command.line, name: command.code, before, after });
    }
  }
  return findings;
}

/** A prover is asked between lines, so below the command too if something stands before it on its own. */
async function optionsAt(tables: Tables, file: string, { source, start, line }: Sentence): Promise<string[]> {
  const at = startsLine(source, start) ? line : line < source.lineCount ? line + 1 : undefined;
  const options = (await printed(tables, file, 'Print', 'Options', at)) ?? '';
  // Rocq itself sets the output directory, to the folder in which it runs.
  return options.match(/(?<=^\s*)Extraction (?!Output Directory)[\w ]+:.*/gm) ?? [];
}
