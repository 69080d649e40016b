// Reads the diagnostics that rocq-lsp publishes for a document.

import { encode, type Position, Source } from '../syntax/source.js';
import { tidy } from './process.js';
import type { Message } from './prover.js';

export interface Report {
  range: { start: Position; end: Position };
  severity: number;
  message: string;
}

export interface Published {
  uri: string;
  diagnostics: Report[];
}

/** Those of the sentence `last`, which begins a line after the text `above`. */
export function placed(reports: readonly Report[], above: string, last: string): Message[] {
  const firstLine = above.split('\n').length - 1;
  const sentence = new Source(encode(last));
  const offsetOf = ({ line, character }: Position): number =>
    sentence.offsetOf({ line: Math.min(line - firstLine, sentence.lineCount), character });
  return reports
    .filter(({ range, severity }) => range.start.line >= firstLine && severity <= 2)
    .map(({ range: { start, end }, severity, message }) => ({
      level: severity === 1 ? 'error' : 'warning',
      text: tidy(message),
      place: { start: offsetOf(start), end: offsetOf(end) },
    }));
}
