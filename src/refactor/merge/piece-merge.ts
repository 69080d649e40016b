// Merges the two sides' versions of one declaration, command or comment.

import { mergeLines } from '../../files/line-merge.js';
import type { Conflict, Decisions, Side } from '../../messages/merging.js';
import type { Tagged } from '../../messages/remarks.js';
import { Document } from '../../syntax/document.js';
import type { Bytes } from '../../syntax/source.js';
import type { Facts } from './facts.js';
import { OTHER, type Placed, SIDES } from './histories.js';
import { isList, uniteCommands } from './lists.js';
import { betterOf } from './rivals.js';

/** A piece, and its text once the renames that it lacks are made. */
export interface Renamed {
  piece: Placed;
  text: Bytes;
}

export type PieceVersions = Partial<Record<'base' | Side, Renamed>>;

/** With neither a text nor a conflict, the piece goes. */
export interface MergedPiece {
  text?: Bytes;
  conflict?: Conflict['kind'];
  decision?: Tagged<Decisions, 'proof' | 'united'>;
}

/** `failed` is the side whose proof has turned out not to run in the merged text. */
export async function mergePiece(versions: PieceVersions, facts: Facts, failed?: Side): Promise<MergedPiece> {
  const { base, ours, theirs } = versions;
  const isUnchanged = (own?: Renamed): boolean => own?.piece.text === base?.piece.text || own?.text === base?.text;
  if (ours?.text === theirs?.text) return { text: ours?.text };
  if (theirs?.piece.text === base?.piece.text) return { text: ours?.text };
  if (isUnchanged(ours)) return { text: theirs?.text };
  if (isUnchanged(theirs)) return { text: ours?.text };
  if (!ours || !theirs)
    return (ours ?? theirs)?.piece.item ? { conflict: 'removed' } : { text: (ours ?? theirs)?.text };
  if (ours.piece.script && theirs.piece.script) return mergeProofs({ base, ours, theirs }, facts, failed);
  if (!ours.piece.item) return byLines(base, ours, theirs) ?? { conflict: 'text' };
  const united = base && isList(ours.piece) && uniteCommands(base.text, ours.text, theirs.text);
  if (united) return { text: united, decision: { kind: 'united' } };
  const [was, our, their] = [base, ours, theirs].map((each) => each && codeOf(each.text));
  // One side at least has changed only the layout or the comments.
  if (was === our || was === their) return byLines(base, ours, theirs) ?? { conflict: 'text' };
  return our === their ? (byLines(base, ours, theirs) ?? { text: ours.text }) : { conflict: 'definition' };
}

async function mergeProofs(
  versions: PieceVersions & Record<Side, Renamed>,
  facts: Facts,
  failed?: Side,
): Promise<MergedPiece> {
  const { base, ours, theirs } = versions;
  const [was, parts] = [base && partsOf(base.text), { ours: partsOf(ours.text), theirs: partsOf(theirs.text) }];
  const rivals = { ours: ours.piece, theirs: theirs.piece };
  const about = (): Promise<Awaited<ReturnType<Facts['about']>>[]> =>
    Promise.all(SIDES.map((side) => facts.about(side, rivals[side])));
  const restaters = SIDES.filter((side) => parts[side].code !== was?.code);
  const [restater] = parts.ours.code === parts.theirs.code ? [] : restaters;
  if (restater && restaters[1]) {
    const [our, their] = await about();
    if (!our?.meaning || our.meaning !== their?.meaning) return { conflict: 'statement' };
  }
  const statement = parts[restater ?? (parts.ours.statement === was?.statement ? 'theirs' : 'ours')].statement;
  // Two statements that say the same may name their variables differently, so each stays with its own script.
  const withScriptOf = (side: Side): Bytes =>
    (restater && restaters[1] ? versions[side].text : statement + parts[side].script) as Bytes;
  const provers = SIDES.filter((side) => parts[side].script !== was?.script);
  if (!provers[1] || parts.ours.script === parts.theirs.script) return { text: withScriptOf(provers[0] ?? 'ours') };

  const known = await about();
  const [steps, ourSteps, theirSteps] = [was, parts.ours, parts.theirs].map((each) => each && codeOf(each.script));
  const isOnlyLayout = steps === ourSteps || steps === theirSteps;
  const isOpen = known.every(({ isFinished }) => !isFinished);
  const together = !failed && (isOpen || isOnlyLayout) && byLines(base, ours, theirs);
  if (together) return together;
  const areValues = known.every(({ isFinished }) => isFinished) && known.some(({ isProof }) => !isProof);
  if (areValues && !isOnlyLayout && ourSteps !== theirSteps) return { conflict: 'definition' };
  const fits = restater && !restaters[1] && known[SIDES.indexOf(restater)]?.isFinished;
  const choice: Decisions['proof'] = failed
    ? { kept: OTHER[failed], because: 'runs' }
    : fits
      ? { kept: restater, because: 'fitsStatement' }
      : isOnlyLayout
        ? { kept: steps === ourSteps ? 'theirs' : 'ours', because: 'further' }
        : await betterOf(rivals, facts);
  return { text: withScriptOf(choice.kept), decision: { kind: 'proof', ...choice } };
}

function byLines(base: Renamed | undefined, ours: Renamed, theirs: Renamed): MergedPiece | undefined {
  const merge = base && mergeLines(theirs.text, base.text, ours.text);
  return merge && !merge.overlaps[0] ? { text: merge.merged } : undefined;
}

function partsOf(text: Bytes): { statement: string; code?: string; script: Bytes } {
  const [first] = new Document(text).sentences;
  return { statement: text.slice(0, first?.end), code: first?.code, script: text.slice(first?.end) as Bytes };
}

function codeOf(text: Bytes): string {
  return new Document(text).sentences.map(({ code }) => code).join(' ');
}
