// Reads the errors and warnings that coqc prints, also when dune relays them.

import type { Diagnostic } from '../messages/findings.js';
import { opensBlock } from '../syntax/declarations.js';
import { Document, type Item } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import type { Source } from '../syntax/source.js';

const PLACE = /^File "(.*)", lines? (\d+)(?:-(\d+))?, characters (-?\d+)-(\d+)/s;
/** The name of a file may itself hold a line break. */
const LINE = /(?<=^|\n)(?:File "[^"]*", line)?[^\n]*/g;
const SEVERITY = /^(Error|Warning):\s*/;

/** `locate` turns a path as printed into the user's file. A message without a place is put in `file`. */
export function readDiagnostics(
  output: string,
  file: string,
  sourceOf: (file: string) => Source | undefined = () => undefined,
  locate: (printed: string) => string = () => file,
): Diagnostic[] {
  const diagnostics: (Diagnostic & { message: string })[] = [];
  let place: Pick<Diagnostic, 'file' | 'line' | 'column' | 'span' | 'excerpt'> = { file, line: 1, column: 1 };
  let current: (typeof diagnostics)[number] | undefined;
  for (const line of output.match(LINE) ?? []) {
    const [, path, number, lastNumber = number, character, end] = PLACE.exec(line) ?? [];
    const severity = SEVERITY.exec(line);
    if (path) {
      place = { file: locate(path), line: Number(number), column: Math.max(0, Number(character)) + 1 };
      const source = sourceOf(place.file);
      const offset = (line: unknown, bytes: unknown): number => (source?.lineStart(Number(line)) ?? 0) + Number(bytes);
      place = { ...place, ...source?.excerpt({ start: offset(number, character), end: offset(lastNumber, end) }) };
      current = undefined;
    } else if (severity) {
      current = {
        ...place,
        severity: severity[1] === 'Error' ? 'error' : 'warning',
        message: line.slice(severity[0].length),
      };
      diagnostics.push(current);
      place = { file, line: 1, column: 1 };
    } else if (/^\s+coqc |^\(cd _build|^File "/.test(line)) {
      current = undefined;
    } else if (current) {
      current.message += `\n${line}`;
    }
  }
  return diagnostics.map((each) => {
    const isAtEnd = !each.span && each.line === 1 && isKind(each.message, 'leftOpen');
    return { ...each, line: isAtEnd ? lineLeftOpen(sourceOf(each.file)) : each.line, message: each.message.trim() };
  });
}

/** coqc gives no place for a proof, a section or a module that is open at the end of the file. */
function lineLeftOpen(source?: Source): number {
  const items = source ? new Document(source.bytes).items : [];
  const last = items.at(-1);
  const block = items.findLast((item) => opensBlock(item.statement) && isLeftOpen(item, items));
  const proof = items.findLast((item) => item.kind === 'proof' && !item.terminator);
  return (proof ?? block ?? last)?.statement.line ?? 1;
}

function isLeftOpen({ index }: Item, items: readonly Item[]): boolean {
  return !items[index + 1]?.blocks.at(-1)?.closer;
}
