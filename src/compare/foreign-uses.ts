// Finds what relies on a name that an edit takes away, although Rocq does not resolve it: a program that calls extracted
// code, the expected output of a test, and a tactic that looks the name up when it runs. Any of these refuses the edit.

import { dirname, join, parse } from 'node:path';
import type { Declaration, FileDeclarations } from '../declarations/tables.js';
import type { Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { walk } from '../project/walk.js';
import { abbreviates } from '../syntax/names.js';
import { writesProgram } from '../syntax/outline.js';
import { identifiers, lastPart, namesOf } from '../syntax/sentence.js';
import type { Difference } from './differences.js';

const LOOKS_UP = /\bEnv\b|\bcoq\.locate/;
const SPELT_NAME = /(?<=@)[^\s;()[\]@]+(?= ?\]| ?::)|(?<=ident:\()[^()]+|(?<=")[^\s"]+(?=")/g;

/** A declaration that is renamed or moved. */
interface Gone {
  old: Declaration;
  now: Declaration;
  name: string;
  isMove: boolean;
}

/** `files` are all that the edit reaches, and programs are looked for below `folders`. */
export function foreignUses(
  snapshot: Snapshot,
  folders: readonly string[],
  files: readonly FileDeclarations[],
  differences: readonly Difference[],
): Diagnostic[] {
  const gone = differences.flatMap(({ kind, old, subject: now }): Gone[] =>
    old && (kind === 'renamed' || kind === 'moved')
      ? [{ old, now, name: lastPart(old.path), isMove: kind === 'moved' }]
      : [],
  );
  const values = gone.filter(({ old }) => !old.proof);
  const inEach = files.flatMap((file) => [
    ...gone.flatMap((each) => [...inExpectedOutput(snapshot, file, each), ...inLookUps(file, each)]),
    ...values.flatMap((each) => [...inCustomCode(file, each), ...inListOfLibraries(snapshot, file, each)]),
  ]);
  // Of two that are extracted under one name, one gets another. A program may then call the renamed one.
  const rivals = values.flatMap(({ now, isMove }) =>
    (isMove ? [] : files)
      .flatMap(({ declarations }) => declarations)
      .filter(({ path }) => path !== now.path && spellingsOf(lastPart(now.path)).includes(lastPart(path)))
      .map((old): Gone => ({ old, now: old, name: lastPart(old.path), isMove })),
  );
  return [...inEach, ...(values[0] ? inPrograms(snapshot, folders, files, [...values, ...rivals]) : [])];
}

function inExpectedOutput(
  snapshot: Snapshot,
  { file }: FileDeclarations,
  { old, now, name, isMove }: Gone,
): Diagnostic[] {
  const isUse = (word: string): boolean => abbreviates(word, old.path) && !(isMove && abbreviates(word, now.path));
  const { dir, name: stem } = parse(file);
  const outputs = snapshot.expectedOutputs(dir).filter((each) => each.replace(/(?:\.v)?\.\w+$/, '') === stem);
  return outputs.flatMap((output) => firstUseIn(snapshot, join(dir, output), name, isUse));
}

/** Ltac2 spells a path as `[@A; @name]` or as a string, and Elpi as a string. */
function inLookUps({ file, document }: FileDeclarations, { name }: Gone): Diagnostic[] {
  if (!LOOKS_UP.test(document.source.bytes)) return [];
  const spells = (code: string): boolean => !!code.match(SPELT_NAME)?.some((each) => lastPart(each.trim()) === name);
  return document.sentences.filter(({ code }) => spells(code)).map(({ line }) => useAt(file, line, name));
}

function inCustomCode({ file, document }: FileDeclarations, { old, name, isMove }: Gone): Diagnostic[] {
  const isUse = (word: string): boolean =>
    spellingsOf(name).includes(lastPart(word)) && (!isMove || moduleOf(word) === moduleOf(old.origin.file));
  return document.sentences
    .filter(({ keyword, code }) => keyword === 'Extract' && namesOf(code.match(/"[^"]*"/g)?.join() ?? '').some(isUse))
    .map(({ line }) => useAt(file, line, name));
}

/** `Extraction Library` writes all of one library, and dune must be told of each module that an extraction writes. */
function inListOfLibraries(
  snapshot: Snapshot,
  { file, document }: FileDeclarations,
  { old, now, name, isMove }: Gone,
): Diagnostic[] {
  const commands = isMove ? document.sentences.filter(writesProgram) : [];
  if (!commands[0]) return [];
  const names = (text: string, { origin }: Declaration): boolean => identifiers(text).includes(parse(origin.file).name);
  const dune = join(dirname(file), 'dune');
  const listed = /\(extracted_modules[^)]*/.exec(snapshot.text(dune) ?? '')?.[0] ?? '';
  const whole = commands.filter(({ code }) => /Extraction Library /.test(code));
  const lost = whole.some(({ code }) => names(code, now)) ? [] : whole.filter(({ code }) => names(code, old));
  return [
    ...lost.map(({ line }) => useAt(file, line, name)),
    ...(names(listed, old) && !names(listed, now) ? [useAt(dune, 1, name)] : []),
  ];
}

function inPrograms(
  snapshot: Snapshot,
  folders: readonly string[],
  files: readonly FileDeclarations[],
  values: readonly Gone[],
): Diagnostic[] {
  const commands = files.flatMap(({ document }) => document.sentences.filter(writesProgram));
  const targets = commands.map(({ code }) => /"(.*?)"/.exec(code)?.[1]);
  const whole = targets.flatMap((target) => (target ? [moduleOf(target)] : []));
  const extracted = new Set([...whole, ...files.map(({ file }) => moduleOf(file))]);
  const programs = commands[0] ? [...programsBelow(snapshot, folders)] : [];
  return programs
    .filter((program) => !extracted.has(moduleOf(program)))
    .flatMap((program) => {
      const words = namesOf(snapshot.text(program) ?? '');
      const modules = new Set(words.flatMap((word) => word.split('.')).map(moduleOf));
      return values.flatMap(({ old, now, name, isMove }) => {
        // Without a target, each library becomes a module of its own. Only then does a move change a name.
        const homes = [...(isMove ? [] : whole), ...(targets.includes(undefined) ? [moduleOf(old.origin.file)] : [])];
        const mayBeOpen =
          homes.some((home) => modules.has(home)) && !(isMove && modules.has(moduleOf(now.origin.file)));
        const isUse = (word: string): boolean =>
          spellingsOf(name).includes(lastPart(word)) &&
          (mayBeOpen || (word.includes('.') && homes.includes(moduleOf(word))));
        return firstUseIn(snapshot, program, name, isUse);
      });
    });
}

function firstUseIn(snapshot: Snapshot, path: string, name: string, isUse: (word: string) => boolean): Diagnostic[] {
  const line = (snapshot.text(path) ?? '').split('\n').findIndex((text) => namesOf(text).some(isUse));
  return line < 0 ? [] : [useAt(path, line + 1, name)];
}

function useAt(path: string, line: number, name: string): Diagnostic {
  return errorAt(path, line, { kind: 'usedOutsideRocq', name });
}

function programsBelow(snapshot: Snapshot, tops: readonly string[]): Set<string> {
  const isVisible = (name: string): boolean => !name.startsWith('.');
  return new Set(
    tops.flatMap((top) =>
      [...walk(snapshot, top, isVisible, (folder) => snapshot.programSources(folder))].map(({ folders, name }) =>
        join(top, ...folders, name),
      ),
    ),
  );
}

/** Of a file, or of a name with one qualifier. */
function moduleOf(file: string): string {
  return parse(file).name.toLowerCase();
}

/** Extraction changes the case of a first letter that the language does not allow, or puts a prefix before it. */
function spellingsOf(name: string): string[] {
  const [first, rest] = [name.slice(0, 1), name.slice(1)];
  return [first.toLowerCase() + rest, first.toUpperCase() + rest, `coq_${name}`, `Coq_${name}`];
}
