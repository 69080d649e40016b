// Reads the errors and warnings that coqc prints, also when dune relays them.

import type { Diagnostic } from '../messages/findings.js';

const PLACE = /^File "(.*)", line (\d+), characters (-?\d+)-/;
const SEVERITY = /^(Error|Warning):\s*/;

/** `locate` turns a path as printed into the user's file. A message without a place is put in `file`. */
export function readDiagnostics(
  output: string,
  file: string,
  locate: (printed: string) => string = () => file,
): Diagnostic[] {
  const diagnostics: (Diagnostic & { message: string })[] = [];
  let place = { file, line: 1, column: 1 };
  let current: (typeof diagnostics)[number] | undefined;
  for (const line of output.split('\n')) {
    const [, path, number, character] = PLACE.exec(line) ?? [];
    const severity = SEVERITY.exec(line);
    if (path) {
      place = { file: locate(path), line: Number(number), column: Math.max(0, Number(character)) + 1 };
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
  return diagnostics.map((diagnostic) => ({ ...diagnostic, message: diagnostic.message.trim() }));
}
