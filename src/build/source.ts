// What a source's text says of what it needs, and of what it leaves unproved.

import { memoized } from '../files/snapshot.js';
import { importsOf, pathsIn } from '../syntax/imports.js';
import { unprovedIn } from '../syntax/outline.js';
import { encode, Source } from '../syntax/source.js';

export const sourceOf = memoized((snapshot, file) => {
  const content = snapshot.content(file);
  if (!content) return undefined;
  const { digest, bytes } = content;
  return { digest, imports: importsOf(new Source(bytes)), paths: pathsIn(bytes), mayAdmit: bytes.includes('Admit') };
});

export const unprovedOf = memoized((snapshot, file) => unprovedIn(snapshot.content(file)?.bytes ?? encode(''), file));
