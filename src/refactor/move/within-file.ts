// Plans the move of declarations to another place in their own file.

import type { Gate } from '../../compare/gate.js';
import { errorAt } from '../../messages/findings.js';
import { Document } from '../../syntax/document.js';
import { afterRemarks } from '../../syntax/layout.js';
import { shiftBy } from '../../syntax/changes.js';
import type { Bytes } from '../../syntax/source.js';
import { type Refactoring, refusal } from '../planning.js';
import { mentionsBeside } from '../replace/removal.js';
import { endWithBlock, itemNamed, type MoveRequest, selected } from './facts.js';
import { layOut, movedDeclarations } from './moved-text.js';

/** They go directly after the anchor, in its section or module, or else to the end. Nothing may differ afterwards. */
export async function planReordering(gate: Gate, request: MoveRequest): Promise<Refactoring> {
  const { file, after } = request;
  const document = new Document(gate.build.bytesOf(file), file);
  const { source } = document;
  const { moved, range } = selected(document, request);
  const { splices, pieces, names } = movedDeclarations(document, moved, mentionsBeside(document, moved), {
    aliases: new Map(),
    range,
  });
  const anchor = after === undefined ? undefined : itemNamed(document, after);
  if (anchor && moved.includes(anchor))
    return refusal(errorAt(file, anchor.statement.line, { kind: 'anchorMoves', name: after ?? '' }));
  const left = source.splice(splices);
  const at = anchor
    ? shiftBy(source, splices)(afterRemarks(source, endWithBlock(document, anchor)))
    : left.trimEnd().length;
  const text = `\n\n${layOut(pieces.filter(({ role }) => role === 'moved'))}`.replaceAll('\n', source.adopt('\n'));
  const { errors, changes } = await gate.check(
    new Map([[file, (left.slice(0, at) + text + left.slice(at)) as Bytes]]),
    { moves: [] },
  );
  return errors[0] ? refusal(...errors) : { outcome: { kind: 'moved', names, to: file, approximate: [] }, changes };
}
