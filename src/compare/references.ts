// Finds the notations, tactics and commands whose text is the same and whose names now mean something else.

import { hasErrors } from '../build/overlay.js';
import { readGlob } from '../declarations/glob.js';
import type { FileDeclarations, Tables } from '../declarations/tables.js';
import { remember } from '../messages/remember.js';
import type { Finding } from '../messages/review.js';
import { paced } from '../process/turns.js';
import { Document } from '../syntax/document.js';
import { spanAt } from '../syntax/ordered.js';
import { lastPart, renamed, type Sentence } from '../syntax/sentence.js';
import type { Builds, Comparison } from './builds.js';
import { differingParts } from './excerpts.js';

/** The commands whose names are in no declaration. */
const KEEPS_NAMES =
  /^(?:Notation|Abbreviation|Infix|Ltac2?|Tactic|Hint|Existing|Coercion|Canonical|Include|Arguments|Opaque|Transparent|Strategy|Typeclasses|Print|About|Check|Compute|Eval)$/;

type Macros = FileDeclarations['macros'];

/** The number in which Rocq ends the name of a tactic's notation, and the library that Rocq 9 adds to a notation. */
const INCIDENTAL = /_[\dA-F]{8}\b|(?<!:=) \(from [^\s)]+\)(?= Notation "| ?$)/g;

/** For two builds of one tree. */
export async function referencesChanged(
  { old, now }: Builds,
  { before, after, matching }: Comparison,
): Promise<Finding[]> {
  // Within its own library a `.glob` file gives wrong modules, so what has moved is known by that and its short name.
  const homes = new Map<string, string[]>();
  for (const [was, is] of matching.pairs)
    if (was.id !== is.id) remember(homes, lastPart(was.path), () => []).push(was.path.slice(0, -was.name.length));
  // A tactic or an abbreviation that has moved is in no row, but its sentence is now in another file.
  const successors = [...matching.pairs].flatMap(([was, is]) => (was.id === is.id ? [] : lastPart(is.path)));
  const left = movedMacros(before, after);
  const macros = [...left, ...movedMacros(after, before)].flatMap(
    ([code]) => /(?:Ltac|Notation|Abbreviation) ([^\s":]+)/.exec(code)?.[1] ?? [],
  );
  const moved = new Set([...homes.keys(), ...successors, ...macros]);
  const modules = new Set(
    [...matching.pairs].flatMap((pair) => {
      const names = pair.map(({ path }) => lastPart(path));
      return /^(?:module|signature)$/.test(pair[0].kind) && names[0] !== names[1] ? names : [];
    }),
  );
  const withoutModules = (path = ''): string =>
    path.replace(/[^.:]+(?=\.)/g, (part) => (modules.has(part) ? '_' : part));
  const hasMoved = (path: string): boolean => !!homes.get(lastPart(path))?.some((library) => path.startsWith(library));
  const [origins, destinations] = await Promise.all([
    librariesLosing(old, before, after),
    librariesLosing(now, after, before),
  ]);
  const isMovedMacro = (was: string, is = ''): boolean =>
    origins.some((library) => {
      const rest = was.startsWith(`${library}.`) && was.slice(library.length);
      return (
        rest &&
        (rest.includes(':') || macros.includes(lastPart(rest))) &&
        destinations.some((each) => is === each + rest)
      );
    });
  const [findings, later] = [[] as Finding[], new Map(after.map((each) => [each.file, each]))];
  const earlier = new Map(before.map(({ file, macros }) => [file, macros]));
  for await (const today of paced(after)) {
    const had = earlier.get(today.file) ?? [];
    const wasBroken = !!had[0] && hasErrors((await old.build.run([today.file])).get(today.file));
    const defined = had.filter(
      ([code, printed]) => !wasBroken || !isGained(printed, today.macros.find(([each]) => each === code)?.[1]),
    );
    findings.push(...macrosChanged([...defined, ...left], today, moved, withoutModules));
  }
  for await (const then of paced(before)) {
    const today = later.get(then.file);
    const had = new Map<string, string[][]>();
    for (const [{ code }, paths] of await referencesIn(old, then)) remember(had, code, () => []).push(paths);
    for (const [{ code, line }, paths] of today ? await referencesIn(now, today) : []) {
      const was = had.get(code)?.shift() ?? paths;
      const at = was.findIndex(
        (path, index) =>
          withoutModules(path) !== withoutModules(paths[index]) && !hasMoved(path) && !isMovedMacro(path, paths[index]),
      );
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

/** Whether a notation has all the meanings that it had, as when its sentence used to fail. */
function isGained(before: string, after = ''): boolean {
  const meaningsIn = (printed: string): string[] =>
    printed
      .replace(INCIDENTAL, '')
      .replaceAll(' (default interpretation)', '')
      .split(/ ?\bNotation (?=")/)
      .slice(1);
  return after.startsWith('Notation "') && meaningsIn(before).every((each) => meaningsIn(after).includes(each));
}

function movedMacros(before: readonly FileDeclarations[], after: readonly FileDeclarations[]): Macros {
  const kept = new Set(after.flatMap(({ file, macros }) => macros.map(([code]) => `${file} ${code}`)));
  return before.flatMap(({ file, macros }) => macros.filter(([code]) => !kept.has(`${file} ${code}`)));
}

/** Those of one side that have a notation or a tactic which they lack on the other. */
async function librariesLosing(
  { build }: Tables,
  side: readonly FileDeclarations[],
  other: readonly FileDeclarations[],
): Promise<string[]> {
  const twins = new Map(other.map((each) => [each.file, [each]]));
  const losing = side.filter((each) => movedMacros([each], twins.get(each.file) ?? [])[0]);
  return Promise.all(losing.map(async ({ file }) => (await build.graph.unit(file)).module.join('.')));
}

/** A `.glob` file has no tactics and no numerals. `moved` are the old and new short names of what the edit is about. */
function macrosChanged(
  old: Macros,
  now: FileDeclarations,
  moved: ReadonlySet<string>,
  withoutModules: (path: string) => string,
): Finding[] {
  const printed = new Map(old.toReversed());
  return [...new Map(now.macros.toReversed())].flatMap(([code, after]): Finding[] => {
    // An import shortens names.
    const plain = (text: string): string =>
      renamed(text.replace(INCIDENTAL, ''), (name) =>
        moved.has(lastPart(name)) ? '_' : text.startsWith('Notation "') ? lastPart(name) : withoutModules(name),
      );
    const before = printed.get(code);
    if (!before || !after || plain(before) === plain(after)) return [];
    const line = now.document.sentences.find((each) => each.code === code)?.line ?? 1;
    const [was, is] = differingParts(before, after);
    return [{ kind: 'meaning_changed', file: now.file, line, name: code, before: was, after: is }];
  });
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
