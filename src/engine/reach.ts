// Gets to a place in a file quickly, by admitting the earlier proofs that cannot affect it.

import type { Reason } from '../messages/remarks.js';
import { type Document, isFinished, type Item, type Proof, sectionsWithVariables } from '../syntax/document.js';
import { outlastsProof } from '../syntax/effects.js';
import { isKind } from '../syntax/errors.js';
import {
  hasKnownVariables,
  MOST_HIDING,
  OPTION_QUERIES,
  placesToAsk,
  type ProofOptions,
  readOptions,
} from '../syntax/interface.js';
import { type Reached, StartOver } from './file-session.js';
import type { Runner } from './runner.js';
import { likelyVariables, SectionVariables } from './section-variables.js';
import { ABORT, admission, ADMITTED, expectedScripts, planSkips, provedOnWarmRoute } from './skip-plan.js';
import type { SentenceFailure, State } from './state-tree.js';

const MOST_DESTINATIONS = 16;

/**
 * The state before the item with that index; the item count means the end of the file.
 * `needed` marks proofs whose terms the caller is going to look at.
 */
export async function reach(
  runner: Runner,
  document: Document,
  index: number,
  needed?: (proof: Proof) => boolean,
): Promise<Reached> {
  const target = needed ? undefined : document.items[index];
  const destinations = runner.session.reached;
  const prefix = document.source.bytes.slice(0, target?.statement.start);
  const known = target && destinations.get(prefix.length);
  if (known?.prefix === prefix && known.reached.state.warm) return known.reached;

  const items = document.items.slice(0, index);
  let options = MOST_HIDING;
  let plan = planSkips(runner.session.skippingHarms ? [] : items, options);
  const whole: Item[] = needed ? document.proofs.filter(needed) : [];
  for (const proof of whole) plan.delete(proof);
  for (const proof of provedOnWarmRoute(runner, items, plan)) if (plan.delete(proof)) whole.push(proof);
  const asksAt = placesToAsk(items, plan);
  const reached: Reached = { state: runner.root, skipped: false, failures: [], trusted: new Map() };
  const variables = new SectionVariables(runner);
  for (const item of items) {
    const earlier = options;
    if (asksAt.has(item)) options = await optionsAt(runner, reached.state);
    if (options.bodiesShow !== earlier.bodiesShow || options.defaultUsing !== earlier.defaultUsing) {
      plan = planSkips(items, options);
      for (const proof of whole) plan.delete(proof);
    }
    let skip = plan.has(item);
    const ended = plan.get(item);
    if (item.kind === 'command' || item.statement.keyword === 'Let') variables.pass(item.statement, reached.state);
    else if (skip && ended) skip = await variables.allNeeded(item, ended, reached.state);
    await runner.lookAhead(reached.state, expectedScripts(items, item, skip, plan, asksAt));
    const run = skip ? undefined : await runner.run(reached.state, item.sentences);
    if (run?.failure) startOverIfHarmed(runner, reached, run.failure);
    if (run?.failure?.sentence === item.statement) reached.failures.push(run.failure);
    else if (run && !run.failure && (item.kind === 'command' || item.terminator)) reached.state = run.state;
    else if (item.kind === 'proof') {
      const admitted = await admitProof(runner, reached.state, item, !skip);
      if (admitted.failure) startOverIfHarmed(runner, reached, admitted.failure);
      if (admitted.failure) reached.failures.push(admitted.failure);
      reached.trusted.set(item.index, { before: reached.state, failed: !skip });
      if (!item.terminator && !admitted.failure) reached.unended ??= item.statement;
      reached.state = admitted.state;
      reached.skipped ||= skip;
    }
  }
  if (target && reached.failures.length === 0) {
    if (destinations.size >= MOST_DESTINATIONS) destinations.clear();
    destinations.set(prefix.length, { prefix, reached });
  }
  return reached;
}

/** Takes a proof's statement on trust. If it `hasFailed`, `script` is what has had to run between that and `Admitted`. */
export async function admitProof(
  runner: Runner,
  from: State,
  proof: Proof,
  hasFailed = true,
): Promise<{ state: State; failure?: SentenceFailure; script?: string }> {
  const isOpen = hasFailed && !proof.program && (await scriptDecidesVariables(runner, from, proof));
  const variables = isOpen ? await likelyVariables(runner, from, proof) : undefined;
  const commands = hasFailed && !proof.nested[0] ? proof.body.filter(outlastsProof) : [];
  const sentences = admission(proof, variables).toSpliced(-1, 0, ...commands);
  const fitted = (variables ?? commands[0]) && (await runner.run(from, sentences));
  if (fitted && !fitted.failure)
    return {
      state: fitted.state,
      script: sentences
        .slice(1, -1)
        .map(({ code }) => code)
        .join(' '),
    };
  const run = await runner.run(from, admission(proof));
  if (!run.failure) return run;
  const [stated] = run.states;
  if (!stated) return { state: from, failure: run.failure };
  // The `Proof` sentence is at fault, or the statement opened no proof after all.
  const bare = await runner.run(stated, ADMITTED);
  if (!bare.failure) return bare;
  return { state: (await runner.run(stated, ABORT)).state };
}

/** Whether it is finished, and takes whichever of its sections' variables its script uses. */
export async function scriptDecidesVariables(runner: Runner, from: State, proof: Proof): Promise<boolean> {
  return (
    isFinished(proof) && !!sectionsWithVariables(proof)[0] && !hasKnownVariables(proof, await optionsAt(runner, from))
  );
}

export function startOverIfHarmed(runner: Runner, reached: Reached, { message }: { message: Reason }): void {
  if (reached.skipped && isKind(message, 'harmedBySkipping')) startOverWithoutSkipping(runner);
}

export function startOverWithoutSkipping({ session }: Runner): never {
  session.skippingHarms = true;
  session.reached.clear();
  throw new StartOver();
}

export async function optionsAt(runner: Runner, state: State): Promise<ProofOptions> {
  let output = '';
  for (const query of OPTION_QUERIES) output += await runner.printed(state, query);
  return readOptions(output);
}
