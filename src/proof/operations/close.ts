// Tries a portfolio of tactics on every admit of a proof or of a file.

import { standardLibrary } from '../../messages/environment.js';
import { closedSummary, counted, type Result, type Solved } from '../../messages/result.js';
import { unknownName } from '../../syntax/errors.js';
import { requireSentence } from '../../syntax/imports.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { readScript } from '../../syntax/script.js';
import { CLOSER_TIMEOUT_MS, closes, firstCloser } from '../closers.js';
import { conclude } from '../closing.js';
import { Filling } from '../filling.js';
import { IMPORTED_CLOSERS, portfolioFor } from '../portfolio.js';
import { admitOf, Diagnoser } from '../report.js';
import type { Runner } from '../runner.js';
import { type Hole, NO_GOAL } from '../sites.js';
import type { State } from '../state.js';
import { counterpart, examine, holesFor, locate, type Subject, unfinishedProofs } from '../target.js';
import type { Handler } from './context.js';

type Lists = Required<Pick<Result, 'solved' | 'suggestions' | 'admits' | 'diagnostics' | 'notices'>>;

/** Types that say what their values must satisfy, although they are not propositions. */
const SPECIFICATION = /\{|Decision|reflect/;

export const close: Handler<'close'> = async ({ runner, document: original, request }, { name, tactics, ...rest }) => {
  const given = tactics?.map((tactic) => readScript(tactic, runner.session.joins).text.trim());
  const hashes = rest.hashes?.map((address) => address.trim().toLowerCase());
  const timeoutMs = request.callerTimeoutMs ?? (given ? runner.callerTimeoutMs : CLOSER_TIMEOUT_MS);
  const named = name === undefined ? undefined : await locate(runner, original, { name });
  let document = named?.document ?? original;
  const result: Lists = { solved: [], suggestions: [], admits: [], diagnostics: [], notices: [] };
  const unmatched = new Set(hashes);
  let closed = true;

  // In file order, so that the states before each proof are still good; proofs keep their rank through the edits.
  for (const rank of (named ? [named.proof] : unfinishedProofs(document)).map((proof) =>
    document.proofs.indexOf(proof),
  )) {
    const proof = document.proofs[rank];
    if (!proof) continue;
    let subject = await examine(runner, document, proof);
    const wanted = subject.holes.filter((hole) => {
      const addresses = [hole.hash, `${hole.hash}#${hole.index}`].filter((address) => hashes?.includes(address));
      for (const address of addresses) unmatched.delete(address);
      return hole.site.layOut && hole.goal !== NO_GOAL && (!hashes || addresses.length > 0);
    });
    for (const address of named ? unmatched : []) holesFor(subject, address);
    const filling = new Filling(runner, subject, wanted);
    for (const hole of wanted) {
      const { state } = await filling.pointAt(hole);
      if (!given && (await asksForValue(runner, state, subject, hole))) continue;
      const portfolio = given ?? portfolioFor(hole.goal, document, proof);
      const tactic = await fillWithFirst(runner, filling, hole, state, portfolio, timeoutMs);
      if (tactic) result.solved.push(entry(subject, hole, tactic));
      else if (!given) result.suggestions.push(...(await suggest(runner, state, subject, hole, timeoutMs)));
    }

    const splices = filling.splices();
    if (splices.length > 0) {
      const edited = document.edit(splices);
      const ending = await conclude(runner, counterpart(document, proof), edited, undefined, request.terminators);
      ({ subject } = ending);
      ({ document } = subject);
      result.notices.push(...ending.notices);
      if (ending.refusal)
        result.diagnostics.push(
          await new Diagnoser(runner).describe(ending.refusal, subject.name, subject.proof.terminator?.line),
        );
    }
    if (!subject.start) result.diagnostics.push(...(await new Diagnoser(runner).all(subject.setbacks, subject.name)));
    closed &&= subject.closed !== undefined;
    result.admits.push(...subject.holes.map((hole) => ({ ...admitOf(hole), file: request.file, proof: subject.name })));
  }

  runner.session.expect(document);
  const summary = closedSummary(counted(result.solved.length, 'admit'), result.admits.length, [...unmatched]);
  return {
    result: { status: result.diagnostics.length > 0 ? 'rejected' : 'ok', summary, ...result, closed: named && closed },
    bytes: result.solved.length > 0 ? document.source.bytes : undefined,
  };
};

/** `auto` would define any `nat -> nat` as the identity. Which value a definition has is for its author to say. */
async function asksForValue(runner: Runner, state: State, { proof }: Subject, { goal }: Hole): Promise<boolean> {
  if (THEOREMS.has(proof.statement.keyword) || SPECIFICATION.test(goal.conclusion)) return false;
  return (await runner.run(state, 'match goal with |- ?G => pose (G : Prop) end.')).failure !== undefined;
}

async function fillWithFirst(
  runner: Runner,
  filling: Filling,
  hole: Hole,
  state: State,
  tactics: readonly string[],
  timeoutMs: number,
): Promise<string | undefined> {
  for (const tactic of tactics) {
    if (
      (await closes(runner, state, tactic, timeoutMs)) &&
      !(await filling.fill(hole, tactic, { seal: false, closeWith: [] }))
    )
      return tactic;
  }
  return undefined;
}

/** A closer that one more import would allow. */
async function suggest(
  runner: Runner,
  state: State,
  subject: Subject,
  hole: Hole,
  timeoutMs: number,
): Promise<Solved[]> {
  for (const { library, tactics, suits } of IMPORTED_CLOSERS) {
    if (!suits.test([...hole.goal.hyps, hole.goal.conclusion].join('\n'))) continue;
    const { failure } = await runner.attempt(state, tactics[0], timeoutMs);
    const isImported = !failure || !unknownName(failure.message);
    if (isImported) continue;
    const require = requireSentence(`${standardLibrary(runner.session.environment.version)}.${library}`);
    const loaded = await runner.run(state, require);
    const tactic = !loaded.failure && (await firstCloser(runner, loaded.state, tactics, timeoutMs));
    if (tactic) return [{ ...entry(subject, hole, tactic), require }];
  }
  return [];
}

function entry({ document, name }: Subject, { hash, site }: Hole, tactic: string): Solved {
  return { file: document.source.file, proof: name, hash, line: site.line, tactic };
}
