// What a proof rests on that is not proved: lemmas that are admitted, here or in another file, or whose proofs fail.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Reliance } from '../messages/outcome.js';
import type { ExaminedProof } from '../script/examination.js';
import { isFinished, type Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';

/** A closed proof may rest on most of its file, and the caller is waiting. */
const BUDGET_MS = 2000;

/** An open proof is judged by the names in its script. Of a closed one Rocq is asked, so hints and instances count. */
export async function relianceOf(runner: Runner, examined: ExaminedProof): Promise<Reliance> {
  const { admitted: elsewhere } = runner.trust ?? runner.session.environment;
  if (doubtfulProofs(examined).length + elsewhere.length === 0) return { admitted: [], failed: [] };
  const { admitted, failed, incomplete } = await foundationsOf(
    runner,
    examined,
    examined.closed,
    examined.proof.sentences.slice(1),
  );
  return { admitted, failed, incomplete };
}

function doubtfulProofs({ document, proof, reached }: ExaminedProof): Proof[] {
  return document.proofs.filter(
    (each) =>
      each.index < proof.index &&
      each.terminator?.keyword !== 'Abort' &&
      (!isFinished(each) || reached.trusted.has(each.index)),
  );
}

/** Of `script` in the proof's place. `ended` is the state after its `Qed`, if it has one. */
export async function foundationsOf(
  runner: Runner,
  examined: ExaminedProof,
  ended: State | undefined,
  script: readonly Sentence[],
): Promise<Reliance & { axioms: string[] }> {
  const { reached } = examined;
  const { module } = runner.session.environment;
  const { admitted: elsewhere } = runner.trust ?? runner.session.environment;
  // What is taken on trust has no proofs that Rocq could look through.
  const closed = runner.trust ? undefined : ended;
  const doubtful = doubtfulProofs(examined);
  const [admitted, failed, assumed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  /** By index: the proofs that were skipped, and must be run to know. */
  const skipped = new Map<number, Proof>();
  const note = (lemma: Proof, name: string): void => {
    if (!isFinished(lemma)) admitted.add(name);
    else if (reached.trusted.get(lemma.index)?.failed) failed.add(name);
    else if (closed) skipped.set(lemma.index, lemma);
  };
  const named = new Set(script.flatMap(({ code }) => identifiers(code)));
  for (const lemma of doubtful.filter(
    (each) => !isFinished(each) || (!closed && reached.trusted.get(each.index)?.failed),
  ))
    for (const name of qualifiedNames(lemma)) if (named.has(lastPart(name))) note(lemma, name);
  for (const path of closed ? [] : elsewhere) if (named.has(lastPart(path))) admitted.add(path);
  if (!closed) return { admitted: [...admitted], failed: [...failed], axioms: [], incomplete: ended && true };

  const deadline = performance.now() + BUDGET_MS;
  const left = (): number => Math.ceil(deadline - performance.now());
  /** Says whether it got an answer. */
  const follow = async (state: State, name: string): Promise<boolean> => {
    const axioms = left() > 0 ? await axiomsOf(runner, state, name, left()) : undefined;
    for (const axiom of axioms ?? []) {
      const means = (each: string): boolean => abbreviates(axiom, `${module.join('.')}.${each}`);
      const lemma = doubtful.findLast(
        (each) => each.statement.code.includes(lastPart(axiom)) && qualifiedNames(each).some(means),
      );
      if (lemma) note(lemma, qualifiedNames(lemma).find(means) ?? axiom);
      else if (await isAdmitted(runner, state, axiom))
        admitted.add(elsewhere.find((path) => abbreviates(axiom, path)) ?? axiom);
      else assumed.add(axiom);
    }
    return axioms !== undefined;
  };

  let complete = await follow(closed, await constantOf(runner, examined.start ?? closed));
  // Last first: a lemma rests only on earlier ones, and coqidetop forgets all that follows a state to which it returns.
  while (complete && skipped.size > 0) {
    const index = Math.max(...skipped.keys());
    const [lemma, before] = [skipped.get(index), reached.trusted.get(index)?.before];
    skipped.delete(index);
    if (!lemma || !before) continue;
    const { state, failure } = await runner.attempt(before, lemma.sentences, Math.max(left(), 1));
    if (!failure) complete = await follow(state, lastPart(qualifiedNames(lemma)[0] ?? ''));
    else if (failure.timedOut || isKind(failure.message, 'harmedBySkipping')) complete = false;
    else for (const name of qualifiedNames(lemma)) failed.add(name);
  }
  return { admitted: [...admitted], failed: [...failed], axioms: [...assumed], incomplete: !complete };
}

/** The name under which the open proof will be saved. */
async function constantOf(runner: Runner, state: State): Promise<string> {
  return identifiers(await runner.printed(state, 'Show Conjectures.'))[0] ?? '';
}

/** Undefined if there was no time. A proof that declares no such name, as some plugins' do, has none to ask about. */
async function axiomsOf(runner: Runner, state: State, name: string, timeoutMs: number): Promise<string[] | undefined> {
  const answer = await runner.query(state, `Print Assumptions ${name}.`, timeoutMs);
  if (!Array.isArray(answer)) return answer.timedOut ? undefined : [];
  const [, axioms = ''] = answer.join('\n').split(/^Axioms:$/m);
  return axioms.match(/^[^\s:]+(?=\s+:)/gm) ?? [];
}

async function isAdmitted(runner: Runner, state: State, axiom: string): Promise<boolean> {
  const found = await runner.printed(state, `Search is:Conjecture "${lastPart(axiom)}".`);
  return found.split('\n').some((line) => line.startsWith(`${axiom}:`));
}
