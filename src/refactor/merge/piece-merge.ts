// Merges the two sides' versions of one declaration, command or comment.

import { mergeLines } from '../../files/line-merge.js';
import type { Conflict, Decisions, Side } from '../../messages/merging.js';
import type { Tagged } from '../../messages/remarks.js';
import { Document, isAborted } from '../../syntax/document.js';
import { commentSpans } from '../../syntax/layout.js';
import { type Bytes, decode, Source } from '../../syntax/source.js';
import type { Facts } from './facts.js';
import { OTHER, type Placed, SIDES } from './histories.js';
import { addedToImport, isImport, isList, uniteCommands } from './lists.js';
import { betterOf } from './rivals.js';

const ADMIT = 'admit.';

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

interface Choices {
  /** The side whose proof has turned out not to run in the merged text. */
  failed?: Side;
  keepsImports?: boolean;
}

export async function mergePiece(
  versions: PieceVersions,
  facts: Facts,
  { failed, keepsImports }: Choices,
): Promise<MergedPiece> {
  const { base, ours, theirs } = versions;
  const isUnchanged = (own?: Renamed): boolean => own?.piece.text === base?.piece.text || own?.text === base?.text;
  const [one, other = one] = [ours, theirs].flatMap((each) => each?.text ?? []);
  if (keepsImports && base && one && other && isImport(base.piece) && ours?.text !== theirs?.text) {
    const all = uniteCommands(base.text, one, other, { dropsNothing: true });
    if (all) return { text: all, decision: { kind: 'united' } };
  }
  if (ours?.text === theirs?.text) return { text: ours?.text };
  if (theirs?.piece.text === base?.piece.text) return { text: ours?.text };
  if (isUnchanged(ours)) return { text: theirs?.text };
  if (isUnchanged(theirs)) return { text: ours?.text };
  // What one side has added to an import stays, although the other has dropped or respelt the rest.
  const added = (!ours || !theirs) && base && one && isImport(base.piece) && addedToImport(base.text, one);
  if (added) return { text: added, decision: { kind: 'united' } };
  if (!ours || !theirs) return { conflict: 'removed' };
  if ([ours, theirs].filter(({ piece: { item } }) => item && isAborted(item)).length === 1)
    return { conflict: 'removed' };
  if (ours.piece.script && theirs.piece.script) return mergeProofs({ base, ours, theirs }, facts, failed);
  if (!ours.piece.item) return byLines(base, ours, theirs) ?? { conflict: 'text' };
  const united = base && isList(ours.piece) && uniteCommands(base.text, ours.text, theirs.text);
  if (united) return { text: united, decision: { kind: 'united' } };
  const [was, our, their] = [base, ours, theirs].map((each) => each && codeOf(each.text));
  // One side at least has changed only the layout or the comments.
  if (was === our || was === their) return byLines(base, ours, theirs) ?? { conflict: 'text' };
  return wordsOf(our) === wordsOf(their)
    ? (byLines(base, ours, theirs) ?? { text: ours.text })
    : { conflict: 'definition' };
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
  const commenter = steps === ourSteps ? 'ours' : steps === theirSteps && 'theirs';
  const isOpen = known.every(({ isFinished }) => !isFinished);
  const together = !failed && (isOpen || commenter) && (byLines(base, ours, theirs) ?? byAdmits(base, ours, theirs));
  if (together) return together;
  const commentsOnlyIn = (side: Side): string[] =>
    commentsOf(parts[side].script).filter(
      (each) => !was?.script.includes(each) && !parts[OTHER[side]].script.includes(each),
    );
  if (commenter) {
    // The steps that those comments stood beside have changed, so they go above the script.
    return { text: ([statement, ...commentsOnlyIn(commenter)].join(' ') + parts[OTHER[commenter]].script) as Bytes };
  }
  const areValues = known.every(({ isFinished }) => isFinished) && known.some(({ isProof }) => !isProof);
  if (areValues && ourSteps !== theirSteps) return { conflict: 'definition' };
  const fits = restater && !restaters[1] && known[SIDES.indexOf(restater)]?.isFinished;
  const { kept, because }: Decisions['proof'] = failed
    ? { kept: OTHER[failed], because: 'runs' }
    : fits
      ? { kept: restater, because: 'fitsStatement' }
      : await betterOf(rivals, facts);
  const endsIn = (side: Side): string | undefined => rivals[side].item?.sentences.at(-1)?.keyword;
  const hidesBody = endsIn(kept) === 'Qed' && endsIn(OTHER[kept]) === 'Defined';
  const comments = commentsOnlyIn(OTHER[kept]).map(decode);
  return { text: withScriptOf(kept), decision: { kind: 'proof', kept, because, hidesBody, comments } };
}

function commentsOf(text: Bytes): string[] {
  return commentSpans(new Source(text), { start: 0, end: text.length }).map(({ start, end }) => text.slice(start, end));
}

function byLines(base: Renamed | undefined, ours: Renamed, theirs: Renamed): MergedPiece | undefined {
  const merge = base && mergeLines(theirs.text, base.text, ours.text);
  return merge && !merge.overlaps[0] ? { text: merge.merged } : undefined;
}

/** For two sides that have filled different admits, and changed nothing else. */
function byAdmits(base: Renamed | undefined, ours: Renamed, theirs: Renamed): MergedPiece | undefined {
  const fixed = base?.text.split(ADMIT) ?? [];
  const fillingsOf = ({ text }: Renamed): string[] | undefined => {
    const fillings: string[] = [];
    let at = 0;
    for (const [index, part] of fixed.entries()) {
      const next =
        index === fixed.length - 1 ? text.length - part.length : index && text.indexOf(part, text.indexOf('.', at));
      if (next < at || !text.startsWith(part, next)) return undefined;
      if (index > 0) fillings.push(text.slice(at, next));
      at = next + part.length;
    }
    return fillings;
  };
  const [our, their] = fixed[2] === undefined ? [] : [ours, theirs].map(fillingsOf);
  const chosen = our?.map((one, at) =>
    one === ADMIT ? their?.[at] : (their?.[at] === ADMIT || their?.[at] === one) && one,
  );
  if (!chosen?.every(Boolean)) return undefined;
  return { text: fixed.map((part, at) => part + (chosen[at] || '')).join('') as Bytes };
}

function partsOf(text: Bytes): { statement: string; code?: string; script: Bytes } {
  const [first] = new Document(text).sentences;
  return { statement: text.slice(0, first?.end), code: first?.code, script: text.slice(first?.end) as Bytes };
}

/** A space counts only between two letters or two symbols, where it may part two tokens. */
function wordsOf(code = ''): string {
  return code.replace(/(?<=[\p{L}\d_']) (?=[-+*/=<>:,()|])|(?<=[-+*/=<>:,()|]) (?=[\p{L}\d_'])/gu, '');
}

function codeOf(text: Bytes): string {
  return new Document(text).sentences.map(({ code }) => code).join(' ');
}
