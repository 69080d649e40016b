// What others can notice of a new proof.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Exposed } from '../messages/request.js';
import { type Constraint, Constraints } from '../questions/constraints.js';
import {
  boundsGained,
  PROOF_UNIVERSES_QUERY,
  type ProofUniverses,
  readProofUniverses,
  requiredOrder,
  UNIVERSES_QUERY,
} from '../questions/universes.js';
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
import { isUnder } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { inspectorAt } from './inspector.js';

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
  const universes = await runner.printed(end.state, PROOF_UNIVERSES_QUERY);
  const addsConstraints =
    /[<=] /.test(universes.replaceAll('|=', '')) && universes !== (await runner.printed(start, PROOF_UNIVERSES_QUERY));
  if (!isTypeKnown || (addsConstraints && (await mayBindUsers(runner, ending.examined))))
    return { name, toUsers: false };
  return addsConstraints || typeChangeIn(ending) || !isOpaque(proof) ? { name, toUsers: true } : undefined;
}

export function typeChangeIn({ notices }: Ending): { before: string; after: string } | undefined {
  return notices.find((notice) => notice.kind === 'typeChanged');
}

/** Whether a closed proof orders two universes that were there before it in a new way, or Rocq does not say. */
export async function ordersEarlierUniverses(runner: Runner, { proof, end, reached }: ExaminedProof): Promise<boolean> {
  const universes = proof.terminator?.keyword !== 'Proof' && (await universesAt(runner, end.state));
  return !universes || isNewAt(runner, reached.state, requiredOrder(universes));
}

/** Whether an open proof has, by that state, put a universe of an import below another in a new way. */
export async function ordersImportedUniverses(
  runner: Runner,
  { reached }: ExaminedProof,
  state: State,
): Promise<boolean> {
  const [universes, own] = [await universesAt(runner, state), runner.session.environment.module.join('.')];
  const required = universes ? requiredOrder(universes) : [];
  const isImported = (level: string): boolean => level.includes('.') && !isUnder(own, level);
  return isNewAt(
    runner,
    reached.state,
    required.filter(({ lower }) => isImported(lower)),
  );
}

async function isNewAt(runner: Runner, state: State, required: readonly Constraint[]): Promise<boolean> {
  const earlier = new Constraints(required[0] ? await runner.printed(state, UNIVERSES_QUERY) : '');
  return !required.every((each) => earlier.entails(each));
}

/** Whether a closed proof orders earlier universes, or keeps a `Type` of its statement from taking a declared type. */
export async function mayBindUsers(runner: Runner, examined: ExaminedProof): Promise<boolean> {
  const { start, end, reached } = examined;
  if (!start || (await ordersEarlierUniverses(runner, examined))) return true;
  const atEnd = await universesAt(runner, end.state);
  const atStart = atEnd?.constraints.lowers[0] && (await universesAt(runner, start));
  const added = atStart ? boundsGained(atStart, atEnd) : [];
  if (!added[0]) return false;
  const inspector = await inspectorAt(runner, reached.state);
  const earlier = await inspector.constraints(true);
  for (const level of new Set(added.flatMap((each) => [each, ...earlier.above(each).map(({ upper }) => upper)])))
    if (await inspector.isBelowItsType(level)) return true;
  return false;
}

async function universesAt(runner: Runner, state: State): Promise<ProofUniverses | undefined> {
  return readProofUniverses(await runner.printed(state, PROOF_UNIVERSES_QUERY));
}
