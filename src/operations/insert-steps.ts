// Puts the caller's tactics into several proofs of a file, from the top down, and keeps those that pass.

import { Fault, isLasting } from '../messages/fault.js';
import { errorAt } from '../messages/findings.js';
import { insertedIn, mergeInserted, nothingInserted } from '../messages/inserted.js';
import type { Outcome } from '../messages/outcome.js';
import type { Exposed, OutcomeOf, Place, Step } from '../messages/request.js';
import { examine } from '../script/examination.js';
import { admitsAt, locate, type Sites, sitesOf } from '../script/target.js';
import type { Document, Proof } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import { readScript } from '../syntax/script.js';
import type { Context, Handler } from './context.js';
import { closedBy, insertInto } from './insert.js';
import { describeProof } from './report.js';

/** Steps that are made together: all those with a hash in one proof, or one that has none. */
interface Round {
  proof: Proof;
  steps: [Step, ...Step[]];
}

export const insertSteps: Handler<'insertSteps'> = async (context, { place, steps, listsProofs, ...options }) => {
  const { runner, document: original } = context;
  const { rounds, lost } = await roundsOf(context, steps, place);
  const [only] = rounds;
  if (lost[0] && !only && !listsProofs) throw lost[0];
  if (!listsProofs && !rounds[1] && !lost.some(({ code }) => code === 'ambiguous_name')) {
    return insertInto(context, { ...options, steps }, async () =>
      only && !place ? { document: original, proof: only.proof } : locate(runner, original, place ?? steps[0] ?? {}),
    );
  }

  let document = original;
  const parts = lost.map((fault) => refusal(original, fault));
  const [reopened, exposed] = [{} as Record<string, string>, [] as Exposed[]];
  /** By where it started, how far each proof has moved. */
  const shifts = new Map<number, { bytes: number; lines: number }>();
  for (const { proof, steps: own } of rounds) {
    const [{ source }, { start, line }] = [document, proof.statement];
    const shift = shifts.get(start) ?? {
      bytes: source.bytes.length - original.source.bytes.length,
      lines: source.lineCount - original.source.lineCount,
    };
    shifts.set(start, shift);
    const moved = own.map((step) => ({ ...step, line: step.line && step.line + shift.lines }));
    const found = document.proofAt(start + shift.bytes);
    const isThere = found?.statement.start === start + shift.bytes && found.statement.code === proof.statement.code;
    try {
      const response = await insertInto(
        { ...context, document },
        { ...options, steps: moved, body: own[0].body, isOneOfMany: true, atFirst: proof },
        () =>
          // An obligation that has not been started is not in the text.
          isThere && original.proofs.includes(proof)
            ? Promise.resolve({ document, proof: found })
            : locate(runner, document, { name: own[0].name ?? place?.name, hash: own[0].hash }),
      );
      parts.push(partOf(response.outcome, source.file, line + shift.lines, own[0]));
      if (!response.bytes) continue;
      document = runner.session.parse(response.bytes);
      Object.assign(reopened, response.reopened);
      // The main thread looks for the users of one proof only, so here the rest of the file is always checked.
      exposed.push(...(response.exposed ?? []).map((each) => ({ ...each, toUsers: false })));
    } catch (error) {
      if (!isCallersFault(error)) throw error;
      const report = isThere ? await describeProof(runner, await examine(runner, document, found)) : undefined;
      const { proofs = [] } = report
        ? partOf({ kind: 'proof', ...report }, source.file, line + shift.lines, own[0])
        : {};
      // To mend a lemma can mend its users too.
      const isNeedless = error.code === 'unknown_admit' && document !== original && !!report?.closedBy;
      parts.push({ ...(isNeedless ? nothingInserted() : refusal(document, error, line + shift.lines)), proofs });
    }
  }
  return {
    outcome: mergeInserted(parts),
    bytes: document === original ? undefined : document.source.bytes,
    reopened,
    exposed,
  };
};

/** In the order of the file. `lost` says why the other steps have no proof. */
async function roundsOf(
  context: Context,
  steps: readonly Step[],
  place: Place | undefined,
): Promise<{ rounds: Round[]; lost: Fault[] }> {
  const { runner, document } = context;
  const [rounds, lost] = [[] as Round[], [] as Fault[]];
  const isBare = ({ name, hash, line }: Step): boolean => !place && hash !== undefined && (name ?? line) === undefined;
  const proofsOf = async (step: Step): Promise<Proof[]> => {
    const { name, hash, line, shownIn } = step;
    if (hash === undefined || !isBare(step))
      return [
        (await locate(runner, document, name === undefined ? (place ?? { hash, line }) : { name, line, hash })).proof,
      ];
    const alike = steps.filter((each) => isBare(each) && each.hash === hash);
    // Of a hash that the caller was never shown, the proof of the step before is the likeliest.
    const likeliest = shownIn ?? (alike[1] ? [] : rounds.slice(-1).map(({ proof }) => titleOf(proof)));
    const sites = await sitesOf(runner, document, hash, likeliest, alike.length);
    const each = sites.flatMap(({ proof, count }) => Array<Proof>(count).fill(proof));
    if (each.length === alike.length) return each.filter((_, at) => alike[at] === step);
    return sites[1] ? closedAmong(context, sites, hash, step.tactic) : [sites[0].proof];
  };
  for (const step of steps) {
    try {
      for (const proof of await proofsOf(step)) {
        const round = rounds.find((each) => each.proof === proof && each.steps[0].hash !== undefined);
        if (round && step.hash !== undefined) round.steps.push(step);
        else rounds.push({ proof, steps: [step] });
      }
    } catch (error) {
      if (!isCallersFault(error)) throw error;
      lost.push(error);
    }
  }
  return { rounds: rounds.sort((a, b) => a.proof.statement.start - b.proof.statement.start), lost };
}

/** Only a tactic that closes a goal shows which of several proofs it is meant for. */
async function closedAmong(
  { runner, document }: Context,
  sites: readonly Sites[],
  hash: string,
  tactic: string,
): Promise<Proof[]> {
  const { text } = readScript(tactic, runner.session.joins);
  const [closed, candidates] = [[] as Proof[], [] as { name: string; line: number }[]];
  for (const { proof } of sites) {
    const examined = await examine(runner, document, proof);
    if ((await closedBy(runner, examined, admitsAt(examined, hash), text))[0]) closed.push(proof);
    candidates.push({ name: examined.name, line: proof.statement.line });
  }
  if (!closed[0]) throw new Fault('ambiguous_name', { kind: 'ambiguousHash', hash, candidates });
  return closed;
}

function isCallersFault(error: unknown): error is Fault {
  return isLasting(error) && error.category === 'validation';
}

function refusal({ source }: Document, { reason }: Fault, line = 1): Outcome<'inserted'> {
  return { ...nothingInserted(), refused: 1, diagnostics: [errorAt(source.file, line, reason)] };
}

function partOf(outcome: OutcomeOf<'insert'>, file: string, line: number, { hash }: Step): Outcome<'inserted'> {
  const edited = outcome.kind === 'edited' ? outcome : undefined;
  // Whoever has sent a whole script that fails needs its error, and not the goal that it started from.
  const admits = (edited ?? hash) ? outcome.admits : [];
  const refused = edited ? (edited.unfilled ?? 0) : 1;
  return { ...insertedIn({ ...outcome, admits }, file, line), refused, removed: edited?.removed ?? [] };
}
