// Tries a portfolio of tactics on every admit of a proof or of a file.

import { standardLibrary } from '../messages/environment.js';
import type { Solved } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { isUnfinished } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { requireSentence } from '../syntax/imports.js';
import { THEOREMS } from '../syntax/keywords.js';
import { readScript } from '../syntax/script.js';
import { SOLVER_TIMEOUT_MS, solves, firstSolver } from '../script/solving.js';
import { settleTerminator } from '../script/terminator.js';
import { Filling } from '../script/filling.js';
import { IMPORTED_SOLVERS, portfolioFor } from '../automation/portfolio.js';
import { Diagnoser } from './report.js';
import type { Runner } from '../engine/runner.js';
import { type Admit, NO_GOAL, reportAdmit } from '../script/admits.js';
import type { State } from '../engine/state-tree.js';
import { counterpart, examine, admitsAt, locate, type ExaminedProof } from '../script/target.js';
import type { Handler } from './context.js';

type Lists = Required<Pick<Outcome<'closedAdmits'>, 'solved' | 'suggestions' | 'admits' | 'diagnostics' | 'notices'>>;

/** Types that say what their values must satisfy, although they are not propositions. */
const SPECIFICATION = /\{|Decision|reflect/;

export const closeAdmits: Handler<'closeAdmits'> = async (
  { runner, document: original, request },
  { name, tactics, ...rest },
) => {
  const given = tactics?.map((tactic) => readScript(tactic, runner.session.joins).text.trim());
  const hashes = rest.hashes?.map((address) => address.trim().toLowerCase());
  const timeoutMs = request.callerTimeoutMs ?? (given ? runner.callerTimeoutMs : SOLVER_TIMEOUT_MS);
  const named = name === undefined ? undefined : await locate(runner, original, { name });
  let document = named?.document ?? original;
  const result: Lists = { solved: [], suggestions: [], admits: [], diagnostics: [], notices: [] };
  const unmatched = new Set(hashes);
  let closed = true;

  // In file order, so that the states before each proof are still good; proofs keep their rank through the edits.
  for (const rank of (named ? [named.proof] : document.proofs.filter(isUnfinished)).map((proof) =>
    document.proofs.indexOf(proof),
  )) {
    const proof = document.proofs[rank];
    if (!proof) continue;
    let examined = await examine(runner, document, proof);
    const wanted = examined.admits.filter((admit) => {
      const addresses = [admit.hash, `${admit.hash}#${admit.index}`].filter((address) => hashes?.includes(address));
      for (const address of addresses) unmatched.delete(address);
      return admit.site.layOut && admit.goal !== NO_GOAL && (!hashes || addresses.length > 0);
    });
    for (const address of named ? unmatched : []) admitsAt(examined, address);
    const filling = new Filling(runner, examined, wanted);
    for (const admit of wanted) {
      const { state } = await filling.pointAt(admit);
      if (!given && (await asksForValue(runner, state, examined, admit))) continue;
      const portfolio = given ?? portfolioFor(admit.goal, document, proof);
      const tactic = await fillWithFirst(runner, filling, admit, state, portfolio, timeoutMs);
      if (tactic) result.solved.push(entry(examined, admit, tactic));
      else if (!given) result.suggestions.push(...(await suggest(runner, state, examined, admit, timeoutMs)));
    }

    const splices = filling.splices();
    if (splices.length > 0) {
      const edited = document.edit(splices);
      const ending = await settleTerminator(
        runner,
        counterpart(document, proof),
        edited,
        undefined,
        request.terminators,
      );
      ({ examined } = ending);
      ({ document } = examined);
      result.notices.push(...ending.notices);
      if (ending.refusal)
        result.diagnostics.push(
          await new Diagnoser(runner).describe(ending.refusal, examined.name, examined.proof.terminator?.line),
        );
    }
    if (!examined.start) result.diagnostics.push(...(await new Diagnoser(runner).all(examined.errors, examined.name)));
    closed &&= examined.closed !== undefined;
    result.admits.push(
      ...examined.admits.map((admit) => ({ ...reportAdmit(admit), file: request.file, proof: examined.name })),
    );
  }

  runner.session.expect(document);
  return {
    outcome: { kind: 'closedAdmits', ...result, unknownHashes: [...unmatched], closed: named && closed },
    bytes: result.solved.length > 0 ? document.source.bytes : undefined,
  };
};

/** `auto` would define any `nat -> nat` as the identity. Which value a definition has is for its author to say. */
async function asksForValue(runner: Runner, state: State, { proof }: ExaminedProof, { goal }: Admit): Promise<boolean> {
  if (THEOREMS.has(proof.statement.keyword) || SPECIFICATION.test(goal.conclusion)) return false;
  return (await runner.run(state, 'match goal with |- ?G => pose (G : Prop) end.')).failure !== undefined;
}

async function fillWithFirst(
  runner: Runner,
  filling: Filling,
  admit: Admit,
  state: State,
  tactics: readonly string[],
  timeoutMs: number,
): Promise<string | undefined> {
  for (const tactic of tactics) {
    if (
      (await solves(runner, state, tactic, timeoutMs)) &&
      !(await filling.fill(admit, tactic, { seal: false, closeWith: [] }))
    )
      return tactic;
  }
  return undefined;
}

/** A solver that one more import would allow. */
async function suggest(
  runner: Runner,
  state: State,
  examined: ExaminedProof,
  admit: Admit,
  timeoutMs: number,
): Promise<Solved[]> {
  for (const { library, tactics, suits } of IMPORTED_SOLVERS) {
    if (!suits.test([...admit.goal.hyps, admit.goal.conclusion].join('\n'))) continue;
    const { failure } = await runner.attempt(state, tactics[0], timeoutMs);
    const isImported = !failure || !isKind(failure.message, 'unknownName');
    if (isImported) continue;
    const require = requireSentence(`${standardLibrary(runner.session.environment.version)}.${library}`);
    const loaded = await runner.run(state, require);
    const tactic = !loaded.failure && (await firstSolver(runner, loaded.state, tactics, timeoutMs));
    if (tactic) return [{ ...entry(examined, admit, tactic), require }];
  }
  return [];
}

function entry({ document, name }: ExaminedProof, { hash, site }: Admit, tactic: string): Solved {
  return { file: document.source.file, proof: name, hash, line: site.line, tactic };
}
