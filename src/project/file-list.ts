// Keeps the lists of sources that a build reads in step with a source that is created or moved.

import { basename, dirname, extname, join, relative, resolve, sep } from 'node:path';
import type { Change } from '../files/change.js';
import type { Snapshot } from '../files/snapshot.js';
import { ancestors, isWithin } from '../process/paths.js';
import { removal } from '../syntax/layout.js';
import { isName } from '../syntax/sentence.js';
import { type Bytes, decode, encode, Source, type Span, type Splice } from '../syntax/source.js';
import { hasModule, type Theory } from './dune-theory.js';
import { buildFilesOf, isScript } from './makefile.js';
import { asProjectFile, type ProjectFile } from './project-file.js';
import type { Root } from './root.js';
import { sourceFiles } from './walk.js';

/** A `modules` field that is a plain list, with nothing before it in its stanza that starts another. */
const MODULES = /^\((?:coq|rocq)\.theory\b(?:(?!^\()[^])*?\(modules\b[^()\\]*?(?=\s*\))/m;

interface Listed {
  changes: Change[];
  /** A list that should name the file, and that only a person can make do so. */
  unlisted?: { path: string; line: string };
}

/** `coq_makefile` refuses a whole list for one file that cannot be a library, or whose path has a character that make would act on. */
export function mayBeListed({ folder, theory }: Root, file: string): boolean {
  return isName(basename(file, '.v')) && (!!theory || !/[\s\\'"#$%]/.test(relative(folder, file)));
}

export function listing(snapshot: Snapshot, root: Root, file: string): Listed {
  const { projectFile, theory } = root;
  const { lists, unlisted } = listsOfMakefiles(snapshot.unrecorded(), root, file);
  const all = [...lists, ...(projectFile ? [projectFile] : [])].filter((list) => isLeftOut(list, file));
  const distinct = new Map(all.map(({ path }) => [snapshot.realPath(path), path]));
  const changes = [...distinct.values()].map((path) => withLine(snapshot, path, file));
  if (!theory || hasModule(theory, file)) return { changes, unlisted };
  const { path, before, after, module } = withModule(snapshot, theory, file);
  return after === before
    ? { changes, unlisted: { path, line: module } }
    : { changes: [...changes, { path, before, after }], unlisted };
}

/**
 * Takes a file that moves out of the lists that name it, or within one root gives them its new name in the same place.
 * `byHand` is a build file that names it in any other way.
 */
export function relisting(
  snapshot: Snapshot,
  root: Root,
  file: string,
  newRoot: Root,
  to: string,
): { changes: Change[]; byHand?: string } {
  const { projectFile, theory, makefiles } = root;
  const others = buildFilesOf(snapshot, makefiles);
  const paths = new Set([
    ...(projectFile ? [projectFile.path] : []),
    ...others.filter((path) => !isScript(snapshot, path)),
  ]);
  const isKept = root.folder === newRoot.folder;
  const changes = [...paths].flatMap((path) => {
    const isOld = (word: string): boolean => resolve(dirname(path), word.replaceAll('"', '')) === file;
    return withWord(snapshot, path, /#.*|"[^"]*"|[^\s"#]+/g, isOld, isKept ? spelling(path, to) : '');
  });
  if (theory) {
    const isOld = (word: string): boolean => word === moduleIn(theory, file);
    const successor = newRoot.theory?.folder === theory.folder ? moduleIn(theory, to) : '';
    changes.push(
      ...withWord(
        snapshot,
        join(theory.folder, 'dune'),
        /;.*|\((?:name|theories|package)\b[^)]*|[^\s();]+/g,
        isOld,
        successor,
      ),
    );
  }
  const stem = basename(file, '.v');
  const names = (path: string): boolean =>
    !!snapshot
      .text(path)
      ?.match(/[\w']+(?=\.vo?\b)/g)
      ?.includes(stem);
  return { changes, byHand: others.find((path) => !paths.has(path) && names(path)) };
}

/** Without a successor, a word that is alone on its line takes that along. */
function withWord(
  snapshot: Snapshot,
  path: string,
  words: RegExp,
  isOld: (word: string) => boolean,
  text: string,
): Change[] {
  const before = snapshot.content(path)?.bytes;
  const source = new Source(before ?? encode(''));
  const spans = [...source.bytes.matchAll(words)].flatMap(({ 0: word, index: start }) =>
    isOld(decode(word)) ? { start, end: start + word.length } : [],
  );
  const removed = ({ start, end }: Span): Splice =>
    source.bytes[start - 1] === ' ' && source.bytes[end] === ')'
      ? { start: start - 1, end, text: '' }
      : removal(source, { start, end });
  const after = source.splice(spans.map((span) => (text ? { ...span, text } : removed(span))));
  return spans[0] ? [{ path, before, after }] : [];
}

function spelling(list: string, file: string): string {
  const name = relative(dirname(list), file);
  return /^-|[\s#]/.test(name) ? `"${name}"` : name;
}

function moduleIn({ folder }: Theory, file: string): string {
  return relative(folder, file).slice(0, -'.v'.length).replaceAll(sep, '.');
}

/** Of the files that the root's Makefiles name, those that list the closest neighbours of the file. */
function listsOfMakefiles(
  snapshot: Snapshot,
  { folder, makefiles, projectFile }: Root,
  file: string,
): Pick<Listed, 'unlisted'> & { lists: ProjectFile[] } {
  const above = [...ancestors(dirname(file))].filter((each) => isWithin(dirname(makefiles[0] ?? file), each));
  const paths = buildFilesOf(snapshot, makefiles, above);
  const others = paths[0] ? sourceFiles(snapshot, folder).filter((each) => each !== file) : [];
  const hasMapping = ({ flags }: ProjectFile): boolean => flags.loadPath.some(({ name }) => name !== 'Top');
  const lists = paths
    .flatMap((path) => (isScript(snapshot, path) ? [] : (asProjectFile(snapshot, path) ?? [])))
    .filter((list) => hasMapping(list) || list.listed.every((entry) => entry.endsWith('.v')));
  for (const near of above) {
    const neighbours = others.filter((each) => isWithin(near, each));
    const share = ({ listed }: ProjectFile): number =>
      neighbours.filter((each) => listed.some((entry) => isWithin(entry, each))).length;
    const most = Math.max(1, ...lists.map(share));
    // A bare list of only some of them may be of those to leave out.
    const isCertain = (list: ProjectFile): boolean =>
      list.path === projectFile?.path || hasMapping(list) || most === neighbours.length;
    const certain = lists.filter((list) => share(list) === most && isCertain(list));
    if (certain[0]) return { lists: certain };
    const names = new Set(neighbours.map((each) => basename(each, '.v')));
    const path = paths.find((each) =>
      snapshot
        .text(each)
        ?.match(/[\w']+(?=\.vo?\b)/g)
        ?.some((name) => names.has(name)),
    );
    if (path && !lists.some(({ listed }) => listed.some((entry) => isWithin(entry, file))))
      return { lists: [], unlisted: { path, line: relative(dirname(path), file) } };
  }
  return { lists: [] };
}

function isLeftOut({ listed }: ProjectFile, file: string): boolean {
  return listed.some((entry) => ['.v', ''].includes(extname(entry))) && !listed.some((entry) => isWithin(entry, file));
}

function withLine(snapshot: Snapshot, path: string, file: string): Change {
  const before = snapshot.content(path)?.bytes ?? encode('');
  const text = `${/[^\n\r]$/.test(before) ? '\n' : ''}${spelling(path, file)}\n`;
  return { path, before, after: new Source(before).splice([{ start: before.length, end: before.length, text }]) };
}

function withModule(snapshot: Snapshot, theory: Theory, file: string): Change & { module: string } {
  const [path, module] = [join(theory.folder, 'dune'), moduleIn(theory, file)];
  const before = snapshot.content(path)?.bytes;
  const found = MODULES.exec(before?.replace(/;.*/g, (comment) => ' '.repeat(comment.length)) ?? '');
  const end = found && found.index + found[0].length;
  const after = before && end ? `${before.slice(0, end)} ${encode(module)}${before.slice(end)}` : before;
  return { path, before, after: after as Bytes | undefined, module };
}
