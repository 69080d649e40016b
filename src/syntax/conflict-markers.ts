// The lines that git leaves in a file which it could not merge.

import { split } from './lexer.js';
import { spanAt } from './ordered.js';
import { type Bytes, Source } from './source.js';

/** The line of equals signs is left out, since a notation for inference rules may have one. */
const MARKER = /^(?:<{7}|>{7})(?: |\r?$)/gm;

/** The line of the first that Rocq would read. One in a comment or a string harms nothing. */
export function conflictMarkerIn(bytes: Bytes): number | undefined {
  if (!bytes.includes('<<<<<<<') && !bytes.includes('>>>>>>>')) return undefined;
  const source = new Source(bytes);
  const sentences = split(source);
  const isRead = (at: number): boolean => {
    const sentence = spanAt(sentences, at);
    return !!sentence && !spanAt(sentence.enclosures, at);
  };
  const marker = [...bytes.slice(source.start).matchAll(MARKER)].find(({ index }) => isRead(source.start + index));
  return marker && source.lineOf(source.start + marker.index);
}

/** The line of the first, even one that Rocq would not read. */
export function anyConflictMarkerIn(bytes: Bytes): number | undefined {
  const at = bytes.includes('<<<<<<<') ? bytes.search(MARKER) : -1;
  return at < 0 ? undefined : new Source(bytes).lineOf(at);
}

export function isConflictMarker(line: string): boolean {
  return line.search(MARKER) === 0;
}

/** As git writes a conflict. */
export function withMarkers(ours: string, theirs: string, newline: string): string {
  return ['<<<<<<< ours', ours, '=======', theirs, '>>>>>>> theirs'].filter(Boolean).join(newline);
}
