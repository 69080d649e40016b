// One pass through a file that runs everything, and stops at each proof that is unfinished or broken.

import type { Reached } from '../engine/file-session.js';
import { admitProof } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Location } from '../messages/findings.js';
import type { Admissions, Leftovers } from '../messages/outcome.js';
import { type ExaminedProof, examineFrom } from '../script/examination.js';
import { ownerOf, unsolvedObligations } from '../script/obligations.js';
import { startOverIfOpens } from '../script/openers.js';
import { completeItems, type Document, isUnfinished, type Item, type Proof } from '../syntax/document.js';
import { checksOffIn } from '../syntax/outline.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import { forceEnd } from './force-end.js';

export interface Failed {
  item: Item;
  at: Sentence;
  /** What a proof has been admitted with, if more than its own header. */
  script?: string;
}

/**
 * `visit` returns the proof as it leaves it. Only that proof is read again, so the pass stays linear.
 * Once it `isOver`, the rest of the file is not run. A proof that `isWanted` is visited although it passes.
 */
export async function sweep(
  runner: Runner,
  document: Document,
  visit: (examined: ExaminedProof, failedAbove: readonly Failed[]) => Promise<ExaminedProof>,
  { isOver, isWanted }: { isOver?: () => boolean; isWanted?: (proof: Proof) => boolean } = {},
): Promise<Leftovers & { bytes: Bytes; failed: Failed[] }> {
  const { file } = document.source;
  let { source } = document;
  let state = runner.root;
  const [broken, failed] = [[] as Location[], [] as Failed[]];
  const trusted: Reached['trusted'] = new Map();
  const passed: { item: Item; before: State; line: number }[] = [];
  const growth = (): number => source.bytes.length - document.source.bytes.length;

  const stopAt = async (proof: Proof, start: number): Promise<ExaminedProof> => {
    const reached: Reached = { state, skipped: false, failures: [], trusted };
    const examined = await examineFrom(runner, { document, reached }, document.reread(proof, source, start));
    const left = await visit(examined, failed);
    ({ source } = left.proof.statement);
    return left;
  };

  for (let item of document.items) {
    const start = item.statement.start + growth();
    const line = source.lineOf(start);
    let name: string | undefined;
    passed.push({ item, before: state, line });
    await runner.lookAhead(state, finishedScripts(document, item));
    if (item.kind === 'proof') {
      const nested = item.nested.filter(isUnfinished);
      for (const proof of nested) await stopAt(proof, proof.statement.start + growth());
      if (nested[0]) item = document.reread(item, source, start);
      if (isUnfinished(item) || isWanted?.(item) || (await runner.run(state, item.sentences)).failure)
        ({ proof: item, name } = await stopAt(item, start));
    }
    if (isOver?.()) return { bytes: source.bytes, broken, failed };
    const { state: after, failure } = await runner.run(state, item.sentences);
    if (failure) broken.push({ file, name, line: name ? failure.sentence.line : line, text: failure.message });
    const isUnended = item.kind === 'proof' && !item.terminator;
    const admitted =
      item.kind === 'proof' && (failure ?? isUnended) ? await admitProof(runner, state, item) : undefined;
    if (failure ?? isUnended)
      failed.push({
        item,
        at: failure?.sentence ?? item.sentences[1] ?? item.statement,
        script: admitted?.script,
      });
    if (failure && item.kind === 'proof') trusted.set(item.index, { before: state, failed: true });
    if (item.kind === 'proof') state = admitted?.state ?? after;
    else state = failure && item.statement.keyword === 'End' ? await forceEnd(runner, state, item) : after;
  }

  if (await runner.goals(state))
    for (const { item, before } of passed.toReversed()) await startOverIfOpens(runner, before, item);
  const obligations = (await unsolvedObligations(runner, state)).map((name) => {
    const owner = ownerOf(document, name)[0];
    return { file, name, line: passed.find(({ item }) => item === owner)?.line ?? source.lineCount };
  });
  return { bytes: source.bytes, broken, failed, obligations, checksOff: checksOffIn(source) };
}

function* finishedScripts({ items }: Document, first: Item): Generator<Sentence[]> {
  for (const item of completeItems(items, first.index)) {
    if (item.kind === 'proof' && isUnfinished(item)) return;
    yield item.sentences;
  }
}

export function scriptsByLine(failed: readonly Failed[]): Admissions['scripts'] {
  return Object.fromEntries(failed.flatMap(({ item, script }) => (script ? [[item.statement.line, script]] : [])));
}
