// Finds the files that are not Rocq's and rely on a name that an edit takes away: a program that calls extracted code,
// and the expected output of a test. They can be neither edited nor built, so any such mention refuses the edit.

import { dirname, join, parse } from 'node:path';
import type { Declaration, FileDeclarations } from '../declarations/tables.js';
import type { Snapshot } from '../files/snapshot.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { walk } from '../project/walk.js';
import { writesProgram } from '../syntax/outline.js';
import { identifiers, lastPart, namesOf, type Sentence } from '../syntax/sentence.js';
import type { Difference } from './differences.js';

const EXPECTED_OUTPUT = ['.ref', '.out', '.expected', '.v.ref', '.v.out', '.v.expected'];

/** `files` are all that the edit reaches, and programs are looked for below `folders`. */
export function foreignUses(
  snapshot: Snapshot,
  folders: readonly string[],
  files: readonly FileDeclarations[],
  differences: readonly Difference[],
): Diagnostic[] {
  const gone = differences.flatMap(({ kind, old, subject }) =>
    old && (kind === 'renamed' || kind === 'moved') ? [{ old, now: subject, isMove: kind === 'moved' }] : [],
  );
  const mentionIn = (path: string, name: string, isUse: (word: string) => boolean): Diagnostic[] => {
    const line = (snapshot.text(path) ?? '').split('\n').findIndex((text) => namesOf(text).some(isUse));
    return line < 0 ? [] : [errorAt(path, line + 1, { kind: 'usedOutsideRocq', name })];
  };
  const outputs = gone[0] ? files.flatMap(({ file }) => EXPECTED_OUTPUT.map((end) => file.slice(0, -2) + end)) : [];
  const found = gone.flatMap(({ old: { path }, now, isMove }) => {
    const isUse = (word: string): boolean =>
      `.${path}`.endsWith(`.${word}`) && !(isMove && `.${now.path}`.endsWith(`.${word}`));
    return outputs.flatMap((output) => mentionIn(output, lastPart(path), isUse));
  });

  for (const { file, document } of gone[0] ? files : [])
    for (const { code, line } of document.sentences.filter(({ keyword }) => keyword === 'Extract')) {
      const words = namesOf(code.match(/"[^"]*"/g)?.join() ?? '');
      for (const { old, isMove } of gone.filter((each) => !each.old.proof)) {
        const name = lastPart(old.path);
        const isUse = (word: string): boolean =>
          spellingsOf(name).includes(lastPart(word)) && (!isMove || moduleOf(word) === moduleOf(old.origin.file));
        if (words.some(isUse)) found.push(errorAt(file, line, { kind: 'usedOutsideRocq', name }));
      }
    }

  const commands = gone[0] ? files.flatMap(({ document }) => document.sentences.filter(writesProgram)) : [];
  for (const { old, now } of gone.filter((each) => each.isMove && !each.old.proof))
    for (const { file, document } of files)
      found.push(...boundToLibrary(snapshot, file, document.sentences.filter(writesProgram), old, now));
  const targets = commands.map(({ code }) => /"(.*?)"/.exec(code)?.[1]);
  const whole = targets.flatMap((target) => (target ? [moduleOf(target)] : []));
  const written = new Set([...whole, ...files.map(({ file }) => moduleOf(file))]);
  for (const program of commands[0] ? programsBelow(snapshot, folders) : []) {
    if (written.has(moduleOf(program))) continue;
    const words = namesOf(snapshot.text(program) ?? '');
    const modules = new Set(words.flatMap((word) => word.split('.')).map(moduleOf));
    for (const { old, now, isMove } of gone.filter((each) => !each.old.proof)) {
      const [name, from, to] = [lastPart(old.path), moduleOf(old.origin.file), moduleOf(now.origin.file)];
      // Without a target, each library becomes a module of its own. Only then does a move change a name.
      const homes = [...(isMove ? [] : whole), ...(targets.includes(undefined) ? [from] : [])];
      const isUse = (word: string): boolean => {
        const [first = '', ...rest] = word.split('.');
        if (!spellingsOf(name).includes(rest.at(-1) ?? first)) return false;
        if (rest[0] && homes.includes(moduleOf(first))) return true;
        return homes.some((home) => modules.has(home)) && !(isMove && modules.has(to));
      };
      found.push(...mentionIn(program, name, isUse));
    }
  }
  return found;
}

/** `Extraction Library` writes all of one library, and dune must be told of each module that an extraction writes. */
function boundToLibrary(
  snapshot: Snapshot,
  file: string,
  commands: readonly Sentence[],
  old: Declaration,
  now: Declaration,
): Diagnostic[] {
  const names = (text: string, { origin }: Declaration): boolean => identifiers(text).includes(parse(origin.file).name);
  const [dune, problem] = [join(dirname(file), 'dune'), { kind: 'usedOutsideRocq', name: lastPart(old.path) } as const];
  const listed = /\(extracted_modules[^)]*/.exec(snapshot.text(dune) ?? '')?.[0] ?? '';
  const whole = commands.filter(({ code }) => /Extraction Library /.test(code));
  const lost = whole.some(({ code }) => names(code, now)) ? [] : whole.filter(({ code }) => names(code, old));
  return [
    ...lost.map(({ line }) => errorAt(file, line, problem)),
    ...(commands[0] && names(listed, old) && !names(listed, now) ? [errorAt(dune, 1, problem)] : []),
  ];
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

function moduleOf(file: string): string {
  return parse(file).name.toLowerCase();
}

/** Extraction changes the case of a first letter that the language does not allow, or puts a prefix before it. */
function spellingsOf(name: string): string[] {
  const [first, rest] = [name.slice(0, 1), name.slice(1)];
  return [first.toLowerCase() + rest, first.toUpperCase() + rest, `coq_${name}`, `Coq_${name}`];
}
