// Keeps a project file that lists its sources in step with a source that is created.

import { dirname, join, relative, sep } from 'node:path';
import type { Change } from '../files/change-set.js';
import type { Snapshot } from '../files/snapshot.js';
import { isWithin } from '../process/paths.js';
import { type Bytes, encode, Source } from '../syntax/source.js';
import { hasModule, type Theory } from './dune-theory.js';
import type { ProjectFile } from './project-file.js';
import type { Root } from './root.js';

/** A `modules` field that is a plain list, with nothing before it in its stanza that starts another. */
const MODULES = /^(\((?:coq|rocq)\.theory\b(?:(?!^\()[^])*?\(modules\b[^()\\]*?)(\s*\))/m;

/** `unlisted` is a list that should name the file, and that only a person can make do so. */
export function listing(
  snapshot: Snapshot,
  { projectFile, theory }: Root,
  file: string,
): { changes: Change[]; unlisted?: { path: string; line: string } } {
  const changes = projectFile && isLeftOut(projectFile, file) ? [withLine(snapshot, projectFile.path, file)] : [];
  if (!theory || hasModule(theory, file)) return { changes };
  const { path, before, after, module } = withModule(snapshot, theory, file);
  return after === before
    ? { changes, unlisted: { path, line: module } }
    : { changes: [...changes, { path, before, after }] };
}

function isLeftOut({ listed }: ProjectFile, file: string): boolean {
  return listed.some((entry) => entry.endsWith('.v')) && !listed.some((entry) => isWithin(entry, file));
}

function withLine(snapshot: Snapshot, path: string, file: string): Change {
  const before = snapshot.content(path)?.bytes ?? encode('');
  const name = relative(dirname(path), file);
  const text = `${/[^\n\r]$/.test(before) ? '\n' : ''}${/^-|[\s#]/.test(name) ? `"${name}"` : name}\n`;
  return { path, before, after: new Source(before).splice([{ start: before.length, end: before.length, text }]) };
}

function withModule(snapshot: Snapshot, { folder }: Theory, file: string): Change & { module: string } {
  const path = join(folder, 'dune');
  const module = relative(folder, file).slice(0, -'.v'.length).replaceAll(sep, '.');
  const before = snapshot.content(path)?.bytes;
  const after = before?.replace(MODULES, (_, list: string, end: string) => `${list} ${encode(module)}${end}`);
  return { path, before, after: after as Bytes | undefined, module };
}
