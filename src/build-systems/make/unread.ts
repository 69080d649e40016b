// Tells whether a Makefile that may not be run could give the compiler options that the project file does not.

import type { Snapshot } from '../../files/snapshot.js';
import { buildFilesOf, isScript } from '../../project/makefile.js';
import { asProjectFile, type ProjectFile } from '../../project/project-file.js';

const NAMES_OPTIONS = /\b(?:COQ|ROCQ|OTHER)(?!DOC|CHK|DEP)\w*(?:FLAGS|OPTS|OPTIONS)\b|\s-arg\s/;
const COMPILER_ARGUMENTS = /(?:\bcoqc\b|\brocq"? +c(?:ompile)?\b|\$[({](?:COQC|ROCQ)[)}]|\bCOQC *\+=)([^;&|)\n]*)/g;
/** The load path, the source, and questions about the installation. */
const HARMLESS =
  /\s(?:-[QR]\s+\S+\s+\S+|-I\s+\S+|-q|-where|-config|--?(?:print-)?v(?:ersion)?|\$[<*]\S*|\S+\.v)(?!\S)/g;

/** The first of the Makefiles, or of the files that they name, that may. */
export function fileGivingOptions(
  snapshot: Snapshot,
  makefiles: readonly string[],
  own?: ProjectFile,
): string | undefined {
  const optionsOf = (list?: ProjectFile): string => JSON.stringify(list?.flags.options ?? []);
  return buildFilesOf(snapshot, makefiles).find((path) => {
    if (!isScript(snapshot, path)) {
      const list = asProjectFile(snapshot, path);
      return !!list?.flags.loadPath[0] && optionsOf(list) !== optionsOf(own);
    }
    const text = (snapshot.text(path) ?? '').replace(/\\\n/g, ' ').replace(/^\s*#.*/gm, '');
    const calls = [...text.matchAll(COMPILER_ARGUMENTS)];
    return NAMES_OPTIONS.test(text) || calls.some(([, words = '']) => /[-$`]/.test(words.replace(HARMLESS, '')));
  });
}
