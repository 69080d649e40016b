// What a move adds to its target, and where.

import type { OverlayBuild } from '../../build/overlay.js';
import type { Use } from '../../declarations/uses.js';
import type { Diagnostic } from '../../messages/findings.js';
import { shiftBy } from '../../syntax/changes.js';
import { endOf } from '../../syntax/document.js';
import { afterRemarks } from '../../syntax/layout.js';
import { abbreviates } from '../../syntax/names.js';
import { identifiers, lastPart } from '../../syntax/sentence.js';
import { type Bytes, decode, encode } from '../../syntax/source.js';
import { type MovedDeclarations, layOut, type Piece } from './moved-text.js';
import { endWithBlock, itemNamed, type Move, nameAfterMove } from './facts.js';
import { importAtTop, importIn, importsFor } from './requires.js';

/** What the target gets, and where. */
export interface Addition {
  at: number;
  imports: string[];
  text: Bytes;
}

/** Rocq says which of the source's imports and settings the moved text needs in its new place. */
export async function additionFor(
  move: Move,
  build: OverlayBuild,
  leaving: MovedDeclarations,
  withSource: boolean,
  referred: readonly string[],
): Promise<Addition | Diagnostic[]> {
  const { source, target, graph } = move;
  const limit = move.moved.at(-1)?.statement.start ?? 0;
  const modules = move.moved[0]?.blocks.filter(({ kind }) => kind === 'Module').map(({ name }) => name) ?? [];
  const own = await importsFor(graph, { ...source, limit }, target.unit, move.above);
  // The source's imports keep their order, since in another one their notations may clash.
  const isIndirect = (library: string): boolean =>
    !/^(?:Coq|Corelib)\.Init\./.test(library) && !own.some((line) => identifiers(line).at(-1) === lastPart(library));
  const importOf = (library: string): Promise<string> => importIn(move, target.document, library);
  const wanted = [
    ...(await Promise.all([...new Set(referred)].filter(isIndirect).map(importOf))),
    ...own,
    ...(withSource ? [await importOf(source.library)] : []),
  ];
  const settings = [
    ...(target.document.source.bytes.includes('Set Implicit Arguments') ? ['Unset Implicit Arguments.'] : []),
    ...(withSource
      ? modules.map((_, index) => `Import ${[lastPart(source.library), ...modules.slice(0, index + 1)].join('.')}.`)
      : []),
  ];
  const pieces: Piece[] = [
    ...wanted.map((text): Piece => ({ text: encode(text), role: 'import' })),
    ...settings.map((text): Piece => ({ text: encode(text), role: 'context' })),
    ...leaving.pieces,
  ];
  const at = placeIn(move);
  let bytes = `${target.document.source.bytes.slice(0, at)}\n`;
  const spans = pieces.map(({ text }) => ({ start: bytes.length, end: (bytes += `${text}\n`).length }));
  const optional = [...pieces.keys()].filter((index) => /^(?:import|context)$/.test(pieces[index]?.role ?? ''));
  const operation = {
    kind: 'prune' as const,
    from: at,
    optional: optional.flatMap((index) => spans[index] ?? []),
    names: leaving.names,
  };
  const file = target.unit.file;
  const answer = await build.with(new Map([[file, bytes as Bytes]])).ask(file, operation);
  if ('culprit' in answer) return answer.diagnostics;
  const { kept, diagnostics } = answer.outcome;
  if (diagnostics) return diagnostics;
  // Nothing shows which instances and hints a tactic will need, so it takes every import.
  const isTactic = move.moved.some(({ statement }) => /^(?:Ltac2?|Tactic)$/.test(statement.keyword));
  const left = pieces.filter(
    ({ role }, index) =>
      !optional.includes(index) || (isTactic && role === 'import') || kept.includes(optional.indexOf(index)),
  );
  return {
    at,
    imports: left.flatMap(({ role, text }) => (role === 'import' ? [decode(text)] : [])),
    text: layOut([...left.filter(({ role }) => role !== 'import'), ...restoringChecks(left)]),
  };
}

/** A check of the kernel that the moved text needs off is on again below it. */
function restoringChecks(pieces: readonly Piece[]): Piece[] {
  const checks = pieces.flatMap(
    ({ role, text }) => (role === 'context' && /^\s*Unset (\w+ Checking)/.exec(text)?.[1]) || [],
  );
  return [...new Set(checks)].map((check) => ({ text: encode(`Set ${check}.`), role: 'context' }));
}

/** At the top level: after the anchor, or else before the target's first use, or else at the end. */
function placeIn(move: Move): number {
  const { document, unit } = move.target;
  const { items, source } = document;
  if (move.anchor !== undefined) {
    const anchor = itemNamed(document, move.anchor);
    return afterRemarks(source, anchor.blocks[0]?.closer?.end ?? endWithBlock(document, anchor));
  }
  const first = move.uses.get(unit.file)?.[0]?.item;
  const user = move.limit && move.limit.index < (first?.index ?? Infinity) ? move.limit : first;
  const start = user?.blocks[0]?.opener.start ?? user?.statement.start;
  const previous = start === undefined ? undefined : items.findLast((item) => endOf(item) <= start);
  if (previous) return afterRemarks(source, endOf(previous));
  return user && user === move.limit ? source.start : source.bytes.replace(/[ \t\r\n]+$/, '').length;
}

/** Imports go to the top, unless they have been seen to disturb what is there. */
export function targetText(move: Move, { at, imports, text }: Addition, uses: readonly Use[], atTop: boolean): Bytes {
  const { document } = move.target;
  const { source, items } = document;
  // A new file gets the line ends of the source, which a string may hold.
  const newline = (source.bytes ? source : move.source.document.source).adopt('\n');
  const hoisted = atTop && imports[0] && items[0];
  const following = /^[ \t]*\r?\n/.test(source.bytes.slice(at));
  const lead = `${at > source.start ? '\n\n' : ''}${hoisted || !imports[0] ? '' : `${imports.join('\n')}\n\n`}`;
  const splices = [
    ...(hoisted ? importAtTop(document, imports, at) : []),
    { start: at, end: at, text: lead },
    ...uses.map(({ start, end, name, target }) => {
      const inner = nameAfterMove(move, target ?? name);
      return { start, end, text: abbreviates(name, inner) ? name : inner };
    }),
  ];
  const [bytes, offset] = [source.splice(splices), shiftBy(source, splices)(at)];
  const leaving = `${text}${following ? '' : '\n'}`.replaceAll('\n', newline);
  const above = source.bytes ? bytes.slice(0, offset) : bytes.slice(0, offset).replaceAll('\n', newline);
  return (above + leaving + bytes.slice(offset)) as Bytes;
}
