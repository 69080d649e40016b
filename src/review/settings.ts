// Finds what a change does beside its declarations: checks that it switches off, and what extraction is told to write.

import { basename } from 'node:path';
import type { Unit } from '../build/unit.js';
import type { Affected, Builds } from '../compare/builds.js';
import type { Matching } from '../compare/matching.js';
import type { Declaration, FileDeclarations } from '../declarations/tables.js';
import type { Finding } from '../messages/review.js';
import type { Document } from '../syntax/document.js';
import { checksOffIn, isCheckOff, writesProgram } from '../syntax/outline.js';
import { identifiers, lastPart, renamed } from '../syntax/sentence.js';

/** The one flag that makes the kernel accept less. */
const STRICT = '-indices-matter';

/** Rocq does not list `Extract` commands, and `Print Assumptions` misses some ways of turning a check off. */
export function sentencesChanged(
  before: readonly FileDeclarations[],
  after: readonly FileDeclarations[],
  matching: Matching,
): Finding[] {
  const names = new Map([...matching.pairs].map(([old, now]) => [lastPart(old.path), lastPart(now.path)]));
  const sentencesOf = ({ file, document }: FileDeclarations): (Finding & { after: string })[] => [
    ...checksOffIn(document.source).map(({ line, text = '' }) => ({
      kind: 'check_disabled' as const,
      file,
      line,
      after: text,
    })),
    ...extractCommandsIn(document).map((each) => ({ kind: 'meaning_changed' as const, file, ...each })),
  ];
  const had = before.flatMap(sentencesOf);
  const fresh = after.flatMap(sentencesOf).filter(({ after: text, file, kind }) => {
    const isSame = (old: Finding & { after: string }): boolean =>
      (old.after === text || renamed(old.after, (name) => names.get(name)) === text) &&
      (kind !== 'check_disabled' || old.file === file || !after.some((each) => each.file === old.file));
    const index = had.findIndex(isSame);
    return index < 0 || !had.splice(index, 1);
  });
  const gone = had.filter(
    (old) => old.kind !== 'check_disabled' && !fresh.some((each) => each.file === old.file && each.kind === old.kind),
  );
  // A command that writes a program may come to write more.
  const programs = after.flatMap(({ document }) =>
    document.sentences.filter(writesProgram).map(({ code }) => wordsOf(code)),
  );
  const lost = before.flatMap(({ file, document }) =>
    document.sentences.filter(writesProgram).flatMap(({ code, line }) => {
      const isKept = (words: readonly string[]): boolean =>
        wordsOf(code).every((word) => words.includes(word) || words.includes(names.get(word) ?? word));
      return programs.some(isKept) ? [] : [{ kind: 'meaning_changed' as const, file, line, after: code }];
    }),
  );
  return [
    ...fresh,
    ...[...gone, ...lost].map(({ after: text, ...place }) => ({ ...place, before: text })),
    ...leftExtractedLibrary(after, matching),
  ];
}

/** `Extraction Library` writes all of one library, so a value that moves out of it leaves the program. */
function leftExtractedLibrary(after: readonly FileDeclarations[], { pairs }: Matching): Finding[] {
  const commands = after.flatMap(({ document }) =>
    document.sentences.filter(({ code }) => /Extraction Library /.test(code)),
  );
  const isExtracted = ({ origin }: Declaration): boolean =>
    commands.some(({ code }) => identifiers(code).includes(basename(origin.file, '.v')));
  return [...(commands[0] ? pairs : [])].flatMap(([old, now]): Finding[] =>
    !old.proof && now.item && isExtracted(old) && !isExtracted(now)
      ? [
          {
            kind: 'meaning_changed',
            file: now.origin.file,
            line: now.item.statement.line,
            name: now.name,
            after: { kind: 'notExtracted' },
          },
        ]
      : [],
  );
}

function wordsOf(code: string): string[] {
  return code.match(/"[^"]*"|[^\s."]+/g) ?? [];
}

/** One counts only for the programs that are written below it. Of two about one name, the last counts. */
function extractCommandsIn({ sentences }: Document): { line: number; after: string }[] {
  const commands = sentences.filter(({ code }) => /^Extract(?: |ion (?:Language|Implicit) )/.test(code));
  return commands
    .filter(
      ({ code }, index) =>
        !commands.slice(index + 1).some((later) => later.code.split('=>')[0] === code.split('=>')[0]),
    )
    .map(({ code, line, start }) => {
      const earlier = sentences.findLast((each) => each.start < start && writesProgram(each));
      return { line, after: earlier ? `${code} (* below ${wordsOf(earlier.code).slice(0, 2).join(' ')} *)` : code };
    });
}

/** A new file is held to the flags of its project's other files. */
export async function flagsChanged(
  { old, now, inOld = (file) => file }: Builds,
  affected: readonly Affected[],
): Promise<Finding[]> {
  const unsafe = ({ flags }: Unit): string[][] =>
    flags.options.filter((option) => isCheckOff(option) || option[0] === '-impredicative-set');
  const isStrict = ({ flags }: Unit): boolean => flags.options.some(([flag]) => flag === STRICT);
  const findings = new Map<string, Finding>();
  const { graph } = now.build;
  for (const { file, was } of affected.filter(({ is }) => is)) {
    const unit = await graph.unit(file);
    if (was && !isStrict(unit) && isStrict(await old.build.graph.unit(inOld(file)))) {
      const path = unit.plan?.makefile ?? unit.root.projectFile?.path ?? file;
      findings.set(`${path} ${STRICT}`, { kind: 'check_disabled', file: path, line: 1, before: STRICT });
    }
    const had = unsafe(unit)[0] ? unsafe(await old.build.graph.unit(inOld(file), [])).map(String) : [];
    for (const option of unsafe(unit).filter((each) => !had.includes(String(each)))) {
      const word = (option.at(-1) ?? '').replace(/=.*/, '');
      const places = [...(unit.plan?.written ?? []), ...unit.root.watched].map((path) => ({
        file: path,
        line:
          (graph.snapshot.text(path) ?? '').split('\n').findIndex((line) => line.replace(/[#;].*/, '').includes(word)) +
          1,
      }));
      const place = places.find(({ line }) => line > 0) ?? { file, line: 1 };
      findings.set(`${place.file} ${word}`, { kind: 'check_disabled', ...place, after: option.join(' ') });
    }
  }
  return [...findings.values()];
}
