// A text edit, or an undo: it is written, and then checked.

import { readIfPresent } from '../files/access.js';
import type { Change } from '../files/change.js';
import { removeEmpty } from '../files/change-set.js';
import { withOldLineEnds } from '../files/line-ends.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { type Replacement, withReplacements } from '../syntax/changes.js';
import { fitForCoqdep } from '../syntax/mark.js';
import { type Bytes, encode, type Position, Source } from '../syntax/source.js';
import { noteUnnamedEffects, overwrittenBy, reopenedBy } from './aftermath.js';
import type { Call } from './call.js';
import { check } from './checking.js';
import { describeProjectFile, editableFile, vetProjectFile } from './project-edits.js';
import {
  glimpse,
  hasSeen,
  hasSeenText,
  hasWrittenWhole,
  requireSeen,
  see,
  withUnseen,
  refuseLossOnce,
} from './seen.js';
import { inTurn, requireHistory, withListings, write } from './writing.js';

export type TextEdit =
  | { replacements: Replacement[] }
  | { edits: { range: { start: Position; end: Position }; newText: string }[] }
  | { content: string };

export async function editText(call: Call, spelling: string, edit: TextEdit): Promise<Outcome> {
  const file = await editableFile(call, spelling);
  if ('content' in edit) return writeContent(call, file, edit.content);
  const change = await rewrite(call, file, (before) => {
    const source = new Source(before ?? call.read(file), file);
    if ('replacements' in edit) return withReplacements(source, edit.replacements);
    const splices = edit.edits.map(({ range, newText }) => ({
      start: source.offsetOf(range.start),
      end: source.offsetOf(range.end),
      text: newText,
    }));
    requireSeen(call, file, source.bytes, Math.max(...splices.map(({ end }) => end)));
    const after = source.splice(splices);
    refuseLossOnce(call, { path: file, before: source.bytes, after });
    return after;
  });
  return checkAfter(call, file, change, true);
}

async function writeContent(call: Call, file: string, content: string): Promise<Outcome> {
  let given = encode(content);
  const [isUnseen, knewText, hasWritten] = [!hasSeen(call, file), hasSeenText(call, file), hasWrittenWhole(call, file)];
  const change = await rewrite(call, file, (before) => {
    if (before === undefined) return given;
    given = fitForCoqdep(before, withOldLineEnds(before, new Source(before).withContent(content)));
    refuseLossOnce(call, { path: file, before, after: given });
    return withUnseen(call, file, before, given);
  });
  see(call, file, given);
  if (knewText && change.before === undefined) call.notices.push({ kind: 'wasRemoved', path: file });
  // A first call on the file has not shown its text, which the client may have read before someone added to it.
  const { lost = [], reproved = [] } = hasWritten ? {} : overwrittenBy(change);
  const names = [...new Set([...lost, ...(isUnseen ? reproved : [])])];
  if (names[0]) call.notices.push({ kind: 'replacedUnseen', path: file, names });
  if (change.after !== given) call.notices.push({ kind: 'keptOthers', path: file });
  const outcome = await checkAfter(call, file, change, true);
  // The old text of such a proof may have been someone else's, which this client has never read.
  const failing = new Set(outcome.diagnostics?.filter(isError).map(({ proof }) => proof));
  const broken = reproved.filter((name) => failing.has(name));
  const reopened = [
    ...new Set([...((isUnseen && names[0] ? reopenedBy([change], true) : outcome.reopened) ?? []), ...broken]),
  ];
  return { ...outcome, reopened: reopened[0] ? reopened : undefined };
}

export async function undo(call: Call, spelling: string, count: number): Promise<Outcome> {
  const file = await editableFile(call, spelling);
  requireHistory(call);
  const { journal } = call.services;
  const [client, path] = [call.caller.client.id, call.snapshot.realPath(file)];
  const { own, others, merged } = await inTurn(call, file, false, async () => {
    const [own, ...others] = journal.undoing(client, path, count, (each) => call.snapshot.content(each)?.bytes);
    // Others may have come to rely on what is taken back, so the files that they have edited since are checked too.
    const merged = others.filter(
      (each) =>
        each.after && each.path.endsWith('.v') && each.before !== journal.history(client, each.path).at(-1)?.after,
    );
    const changes = [...(own ? [{ ...own, path: file }] : []), ...others];
    for (const change of changes) call.services.ledger.forgetReport(change.path);
    await write(call, changes, { journalled: false, mayBreak: true });
    const edits = journal.history(client, path).slice(-count);
    await removeEmpty(edits.flatMap(({ folders = [] }) => folders));
    journal.forget(client, path, count);
    for (const { onUndone } of edits) call.notices.push(...((await onUndone?.()) ?? []));
    return { own, others, merged };
  });
  if (!call.changes[0]) call.notices.push({ kind: 'nothingLeftToUndo' });
  const changed = call.changes.length > 1 ? call.changes.map((change) => change.file) : undefined;
  const outcome = await checkAfter(call, file, own);
  const diagnostics = [...(outcome.diagnostics ?? [])];
  for (const each of merged)
    diagnostics.push(...((await check(call, { file: each.path })).diagnostics?.filter(isError) ?? []));
  const reopened = own && others[0] ? reopenedBy([own, ...others]) : outcome.reopened;
  return {
    ...outcome,
    diagnostics: merged[0] ? diagnostics : outcome.diagnostics,
    undone: call.changes[0] && count,
    changed,
    reopened,
  };
}

export function rewrite(
  call: Call,
  file: string,
  change: (before: Bytes | undefined) => Bytes | Promise<Bytes>,
): Promise<Change> {
  return inTurn(call, file, false, async () => {
    const before = readIfPresent(call.snapshot, file);
    glimpse(call, file);
    const after = await change(before);
    const done = { path: file, before, after: before && file.endsWith('.v') ? fitForCoqdep(before, after) : after };
    if (!file.endsWith('.v')) vetProjectFile(call, done);
    await write(call, withListings(call, [done]), { mayBreak: true });
    return done;
  });
}

export async function checkAfter(call: Call, file: string, change?: Change, suggests = false): Promise<Outcome> {
  if (change?.after === undefined) return { kind: 'removed', file };
  if (!file.endsWith('.v')) return describeProjectFile(call, { ...change, path: file });
  const checked = await check(call, { file, proving: call.options.pastBroken }, { previous: change.before, suggests });
  await noteUnnamedEffects(call, { ...change, path: file });
  const isOneClosedProof = checked.kind === 'proof' && !!checked.closedBy;
  const outcome = { ...checked, reopened: isOneClosedProof ? undefined : reopenedBy([change]) };
  return outcome.kind === 'checked'
    ? { ...outcome, proofs: outcome.proofs?.filter(({ status }) => status !== 'proved') }
    : outcome;
}
