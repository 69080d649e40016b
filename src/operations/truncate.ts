// Takes the end of a script away, or all of it.

import { reach } from '../engine/reach.js';
import { Fault } from '../messages/fault.js';
import type { Sentence } from '../syntax/sentence.js';
import { settleTerminator } from '../script/terminator.js';
import { locate } from '../script/target.js';
import type { Handler } from './context.js';
import { emptying, finished } from './insert.js';

export const truncate: Handler<'truncate'> = async (context, { place, lines }) => {
  const { runner, request } = context;
  const { document, proof } = await locate(runner, context.document, place);
  if (lines !== undefined && proof.body.length === 0) throw new Fault('no_target', { kind: 'emptyScript' });
  const kept = lines === undefined ? 0 : (lineStarts(proof.body).at(-lines) ?? 0);
  const terminator = proof.terminator?.keyword === 'Abort' ? undefined : 'Admitted.';
  const from = { document, proof, reached: await reach(runner, document, proof.index) };
  return finished(
    context,
    await settleTerminator(runner, proof, from, emptying(proof, kept), terminator, request.terminators),
  );
};

/** The indices of the sentences that do not share a line with the one before. */
function lineStarts(body: readonly Sentence[]): number[] {
  return body.flatMap((sentence, index) => {
    const previous = body[index - 1];
    return previous && sentence.source.lineOf(previous.end - 1) === sentence.line ? [] : [index];
  });
}
