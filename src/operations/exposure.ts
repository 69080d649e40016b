// What others can notice of a new proof.

import type { Runner } from '../engine/runner.js';
import type { Exposed } from '../messages/request.js';
import { examine, type ExaminedProof } from '../script/examination.js';
import type { Ending } from '../script/terminator.js';
import {
  declaresUsing,
  Document,
  isFinished,
  isOpaque,
  type Proof,
  sectionsWithVariables,
} from '../syntax/document.js';
import { THEOREMS } from '../syntax/keywords.js';
import { boundsGained, entails, requiredOrder, UNIVERSES_QUERY } from '../syntax/universes.js';
import type { Handler } from './context.js';
import { inspectorAt } from './inspector.js';

const SHOW_UNIVERSES = 'Show Universes.';

/** Finds a proof that `previous` lacks, and that orders universes. */
export const exposure: Handler<'exposure'> = async ({ runner, document }, { previous }) => {
  const codeOf = ({ sentences }: Proof): string => sentences.map(({ code }) => code).join(' ');
  const old = new Set(new Document(previous).proofs.map(codeOf));
  for (const proof of document.proofs.filter((each) => isFinished(each) && !old.has(codeOf(each)))) {
    const examined = await examine(runner, document, proof);
    if (examined.closed && (await mayBindUsers(runner, examined)))
      return {
        outcome: { kind: 'examined' },
        exposed: [{ name: examined.name, toUsers: false, ordersUniverses: true }],
      };
  }
  return { outcome: { kind: 'examined' } };
};

/** It may take other variables of its section, be unfolded, or order universes. */
export async function exposureOf(runner: Runner, ending: Ending): Promise<Exposed | undefined> {
  const { name, proof, start, end, closed } = ending.examined;
  if (!closed || !start) return undefined;
  // Only the type of a theorem is looked at here. An obligation, a `Let` or an instance passes its variables on.
  const isTypeKnown = !sectionsWithVariables(proof)[0] || declaresUsing(proof) || THEOREMS.has(proof.statement.keyword);
  const universes = await runner.printed(end.state, SHOW_UNIVERSES);
  const addsConstraints =
    /[<=] /.test(universes.replaceAll('|=', '')) && universes !== (await runner.printed(start, SHOW_UNIVERSES));
  if (!isTypeKnown || (addsConstraints && (await ordersEarlierUniverses(runner, ending.examined, universes))))
    return { name, toUsers: false };
  return addsConstraints || typeChangeIn(ending) || !isOpaque(proof) ? { name, toUsers: true } : undefined;
}

export function typeChangeIn({ notices }: Ending): { before: string; after: string } | undefined {
  return notices.find((notice) => notice.kind === 'typeChanged');
}

/** Whether a closed proof orders two universes that were there before it in a new way, or Rocq does not say. */
export async function ordersEarlierUniverses(
  runner: Runner,
  { proof, end, reached }: ExaminedProof,
  shown?: string,
): Promise<boolean> {
  const isScript = proof.terminator?.keyword !== 'Proof';
  const required = isScript ? requiredOrder(shown ?? (await runner.printed(end.state, SHOW_UNIVERSES))) : undefined;
  return !required || (!!required[0] && !entails(await runner.printed(reached.state, UNIVERSES_QUERY), required));
}

/** Whether a closed proof orders earlier universes, or keeps a `Type` of its statement from taking a declared type. */
export async function mayBindUsers(runner: Runner, examined: ExaminedProof): Promise<boolean> {
  const { start, end, reached, proof } = examined;
  if (!start || proof.terminator?.keyword === 'Proof') return true;
  const shown = await runner.printed(end.state, SHOW_UNIVERSES);
  if (await ordersEarlierUniverses(runner, examined, shown)) return true;
  const added = /[<=] /.test(shown.replaceAll('|=', ''))
    ? boundsGained(await runner.printed(start, SHOW_UNIVERSES), shown)
    : [];
  if (!added[0]) return false;
  const inspector = await inspectorAt(runner, reached.state);
  const earlier = await inspector.constraints(true);
  const ceilings = added.flatMap((level) => [
    level,
    ...earlier.above(level, (above) => above).map((bound) => bound.split(' ')[1] ?? ''),
  ]);
  for (const level of new Set(ceilings)) if (await inspector.isBelowItsType(level)) return true;
  return false;
}
