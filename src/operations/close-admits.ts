// Tries automation on the admits of a proof or of a file, for one slice of a job's time.

import { Closer } from '../automation/closer.js';
import type { AdmitReport, Solved } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Exposed } from '../messages/request.js';
import { type Admit, NO_GOAL, reportAdmit } from '../script/admits.js';
import { examine, type ExaminedProof } from '../script/examination.js';
import { Filling } from '../script/filling.js';
import { isClaim } from '../script/propositions.js';
import { admitsAt, examineAt } from '../script/target.js';
import { type Ending, settleTerminator } from '../script/terminator.js';
import { isAborted, isFinished, type Item, type Proof } from '../syntax/document.js';
import { using } from '../syntax/layout.js';
import type { Splice } from '../syntax/source.js';
import type { Handler } from './context.js';
import { exposureOf, typeChangeIn } from './exposure.js';
import { relianceOf, relianceOfSolved } from './reliance.js';
import { Diagnoser } from './report.js';
import { sweep } from './sweep.js';

type Lists = Required<
  Pick<Outcome<'closedAdmits'>, 'solved' | 'suggestions' | 'admits' | 'removed' | 'diagnostics' | 'notices'>
>;

export const closeAdmits: Handler<'closeAdmits'> = async ({ runner, document, request, digests }, operation) => {
  const { name, keep } = operation;
  const hashes = operation.hashes?.map((address) => address.trim().toLowerCase());
  const closer = new Closer(runner, request, operation, digests);
  const visited: string[] = [];
  const lists: Lists = { solved: [], suggestions: [], admits: [], removed: [], diagnostics: [], notices: [] };
  const unmatched = new Set(hashes);
  const revisions = new Map<number, Item>();
  const exposed: Exposed[] = [];

  const accept = async (ending: Ending, old: Proof, filling: Filling): Promise<ExaminedProof> => {
    const { examined, refusal, notices } = ending;
    const exposure = !isFinished(old) || typeChangeIn(ending) ? await exposureOf(runner, ending) : undefined;
    if (exposure) exposed.push(exposure);
    if (!old.nestedAfter) revisions.set(old.index, examined.proof);
    lists.removed.push(...filling.removed());
    lists.notices.push(...notices);
    if (refusal)
      lists.diagnostics.push(
        await new Diagnoser(runner).describe(refusal, examined.name, examined.proof.terminator?.line),
      );
    return examined;
  };

  const visit = async (examined: ExaminedProof): Promise<ExaminedProof> => {
    const { proof } = examined;
    const written = document.items[proof.index];
    // A proof that only this call has broken is not for it to rewrite.
    const mayBeHarmed = exposed[0] && isFinished(proof) && written?.kind === 'proof';
    if (mayBeHarmed && (await examine(runner, document, written)).closed) return examined;
    let isHarmful = keep?.left?.includes(examined.name);
    const wanted = examined.admits.filter((admit) => {
      const addresses = [admit.hash, `${admit.hash}#${admit.index}`].filter((address) => hashes?.includes(address));
      for (const address of addresses) unmatched.delete(address);
      return !isHarmful && !obstacleTo(admit) && (!hashes || addresses.length > 0);
    });
    // An earlier slice may have filled it.
    for (const address of name === undefined || operation.tried[0] ? [] : unmatched) admitsAt(examined, address);
    const above = (): Item[] =>
      examined.document.items.slice(0, proof.index).map((item) => revisions.get(item.index) ?? item);
    const statesClaim = !!wanted[0] && !!examined.start && (await isClaim(runner, examined.start));
    const filling = new Filling(runner, examined, wanted);
    const values = new Set<string>();
    const solved: Solved[] = [];
    for (const admit of wanted) {
      const point = await filling.pointAt(admit);
      // `auto` would define any `nat -> nat` as the identity. Which value a definition has is for its author to say.
      const isValue = !statesClaim && !(await isClaim(runner, point.state));
      const isLeft = isValue && name === undefined;
      if (isLeft && !closer.given) {
        values.add(admit.hash);
        continue;
      }
      const fill = async (script: string): Promise<boolean> =>
        !(await filling.fill(admit, script, { seal: false, closeWith: [] }));
      const tactic = await closer.close({ examined, above, point, goal: admit.goal, fill }, !isLeft);
      if (tactic) solved.push({ ...entry(examined, admit, tactic), ...(isValue && { value: true }) });
    }
    if (!closer.hasPaused) visited.push(examined.name);

    await filling.passOnRest();
    const splices = filling.splices();
    if (splices.length > 0) {
      const isKept = keep?.names.includes(examined.name);
      const settle = (from: ExaminedProof, some: readonly Splice[]): Promise<Ending> =>
        settleTerminator(runner, proof, from, some, isKept && keep?.opaque ? 'Qed.' : undefined, request.terminators);
      let ending = await settle(examined, splices);
      const change = typeChangeIn(ending);
      // An admitted lemma need not take every variable of its section, and then its proof may give it one more premise.
      isHarmful = !!change && change.after.length > change.before.length;
      if (isKept && change) ending = await settle(ending.examined, [using(ending.examined.proof, 'All')]);
      if (isHarmful) solved.length = 0;
      else examined = await accept(ending, proof, filling);
    }
    const reliance = solved[0] && (await relianceOfSolved(runner, examined, above(), !!closer.searcher));
    lists.solved.push(...solved.map((each) => ({ ...each, ...reliance })));
    if (examined.start && !examined.admits[0] && !isFinished(examined.proof) && !isAborted(examined.proof))
      lists.notices.push({ kind: 'admittedWithoutGoal', name: examined.name });
    if (!examined.start) lists.diagnostics.push(...(await new Diagnoser(runner).all(examined.errors, examined.name)));
    for (const admit of examined.admits) {
      const tried = isHarmful ? {} : closer.recall(examined.name, admit.goal);
      const { counterexample, partial, suggestion } = tried ?? {};
      if (suggestion) lists.suggestions.push({ ...entry(examined, admit, suggestion.tactic), ...suggestion });
      lists.admits.push({
        ...reportAdmit(admit),
        skipped: values.has(admit.hash) ? 'value' : isHarmful ? 'changes_others' : obstacleTo(admit),
        counterexample,
        partial,
        file: request.file,
        proof: examined.name,
      });
    }
    return examined;
  };

  const one = name === undefined ? undefined : await visit(await examineAt(runner, document, { name }));
  const swept = one ? undefined : await sweep(runner, document, visit, { isOver: () => closer.hasPaused });
  const bytes = swept?.bytes ?? one?.proof.statement.source.bytes;
  const left = one
    ? { closed: one.closed !== undefined, reliance: await relianceOf(runner, one) }
    : { broken: swept?.broken, obligations: swept?.obligations, checksOff: swept?.checksOff };
  return {
    outcome: {
      kind: 'closedAdmits',
      ...lists,
      ...left,
      notices: [...lists.notices, ...closer.notices],
      unknownHashes: closer.hasPaused ? [] : [...unmatched],
      examples: closer.searcher?.examplesOf(document),
    },
    bytes: lists.solved.length > 0 ? bytes : undefined,
    exposed,
    slice: { tried: [...closer.tried], visited, hasPaused: closer.hasPaused },
  };
};

function obstacleTo({ gap, goal }: Admit): AdmitReport['skipped'] {
  if (gap.mayFollow) return 'follows_another';
  return goal === NO_GOAL ? 'no_goal' : gap.layOut ? undefined : 'not_addressable';
}

function entry({ document, name }: ExaminedProof, { hash, gap }: Admit, tactic: string): Solved {
  return { file: document.source.file, proof: name, hash, line: gap.line, tactic };
}
