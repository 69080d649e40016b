// What a proof rests on that is not proved: lemmas that are admitted, here or in another file, or whose proofs fail.

import { startOverWithoutSkipping } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import { Fault } from '../messages/fault.js';
import type { Solved } from '../messages/findings.js';
import type { Reliance } from '../messages/outcome.js';
import { meaningsOf } from '../questions/located.js';
import { admittedAt, assumptionsOf, constantOf } from '../script/assumptions.js';
import { examine, type ExaminedProof } from '../script/examination.js';
import { trialQed } from '../script/guard.js';
import { isAborted, isFinished, type Item, mayDoAnything, type Proof } from '../syntax/document.js';
import { isKind } from '../syntax/errors.js';
import { isRequire } from '../syntax/imports.js';
import { UNNAMED_PROOF } from '../syntax/made-up-names.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { mayAssume } from '../syntax/outline.js';
import { identifiers, isUnder, lastPart } from '../syntax/sentence.js';
import { ordersEarlierUniverses } from './exposure.js';

/** A closed proof may rest on most of its file, and the caller is waiting. */
const BUDGET_MS = 2000;

/** An open proof is judged by the names in its script. Of a closed one Rocq is asked, so hints and instances count. */
export async function relianceOf(runner: Runner, examined: ExaminedProof): Promise<Reliance> {
  await confirmUniverses(runner, examined);
  const above = examined.document.items.slice(0, examined.proof.index);
  if (!examined.closed) return namedIn(runner, examined, above);
  if (!(await mayRestOnUnproved(runner, examined, above))) return { admitted: [], failed: [] };
  const { admitted, failed, axioms, incomplete } = await assumedBy(runner, examined, above);
  return { admitted, failed, axioms, incomplete };
}

/** What `solved` says of a proof in which goals have been closed, whether or not others are left. `withAxioms` adds those of libraries. */
export async function relianceOfSolved(
  runner: Runner,
  examined: ExaminedProof,
  above: readonly Item[],
  withAxioms: boolean,
): Promise<Pick<Solved, 'admitted' | 'axioms' | 'unexamined'>> {
  if (!withAxioms && !(await mayRestOnUnproved(runner, examined, above))) return {};
  const { allAxioms, incomplete, ...lemmas } = await assumedBy(runner, examined, above);
  const axioms = withAxioms ? allAxioms : lemmas.axioms;
  const admitted = [...lemmas.admitted, ...lemmas.failed];
  return {
    ...(admitted[0] && { admitted }),
    ...(axioms?.[0] && { axioms }),
    ...(incomplete && { unexamined: true }),
  };
}

/**
 * A skipped proof leaves no universe constraints. Those that it should have left can contradict a closed proof only if
 * that orders two earlier universes in a new way, and then the skipped proofs are run after all. An interface lacks
 * them too, so the call then waits for the exact build.
 */
async function confirmUniverses(runner: Runner, examined: ExaminedProof): Promise<void> {
  const { closed, reached, document, proof } = examined;
  if (!closed || !(reached.skipped || runner.trust) || !(await ordersEarlierUniverses(runner, examined))) return;
  if (runner.trust) throw new Fault('interrupted', { kind: 'needsExactBuild' });
  if (!(await examine(runner, document, proof, () => true)).closed) startOverWithoutSkipping(runner);
  runner.session.reached.clear();
}

function admittedElsewhere({ trust, session }: Runner): string[] {
  return (trust ?? session.environment).admitted;
}

function uncheckedProofs({ reached }: ExaminedProof, above: readonly Item[]): Proof[] {
  const proofs: Proof[] = [];
  for (const item of above)
    for (const proof of item.kind === 'proof' ? [item, ...item.nested] : [])
      if (!isAborted(proof) && (!isFinished(proof) || reached.trusted.has(proof.index))) proofs.push(proof);
  return proofs;
}

/** `Print Assumptions` takes a third of a second after `lia`, which is spared where the project admits and assumes nothing. */
async function mayRestOnUnproved(runner: Runner, examined: ExaminedProof, above: readonly Item[]): Promise<boolean> {
  if (admittedElsewhere(runner)[0] ?? uncheckedProofs(examined, above)[0]) return true;
  if (runner.session.environment.assuming[0] ?? mayAssume(examined.document.source.bytes)) return true;
  const commands = above.filter(({ kind }) => kind === 'command');
  if (commands.some((item) => /^(?:Admit|Conjectures?)$/.test(item.statement.keyword) || mayDoAnything(item)))
    return true;
  const { session } = runner;
  const imports = commands.flatMap(({ statement }) => (isRequire(statement) ? statement.code : [])).join();
  if (imports && session.libraries?.imports !== imports)
    session.libraries = { imports, admit: !!(await admittedAt(runner, examined.closed ?? examined.end.state))[0] };
  return !!imports && !!session.libraries?.admit;
}

function namedIn(runner: Runner, examined: ExaminedProof, above: readonly Item[]): Reliance {
  const named = new Set(examined.proof.sentences.slice(1).flatMap(({ code }) => identifiers(code)));
  const isNamed = (name: string): boolean => named.has(lastPart(name));
  const unchecked = uncheckedProofs(examined, above);
  const failed = unchecked.filter((each) => isFinished(each) && examined.reached.trusted.get(each.index)?.failed);
  const admitted = [
    ...unchecked.filter((each) => !isFinished(each)).flatMap(qualifiedNames),
    ...admittedElsewhere(runner),
  ];
  return { admitted: [...new Set(admitted.filter(isNamed))], failed: failed.flatMap(qualifiedNames).filter(isNamed) };
}

/** By `Print Assumptions`, after a trial `Qed` if the proof is open. */
async function assumedBy(
  runner: Runner,
  examined: ExaminedProof,
  above: readonly Item[],
): Promise<Reliance & { allAxioms: string[] }> {
  const { reached, document, proof } = examined;
  const { module, assuming } = runner.session.environment;
  const unchecked = uncheckedProofs(examined, above);
  const [admitted, failed] = [new Set<string>(), new Set<string>()];
  /** Each with whether it is the project's. */
  const axioms = new Map<string, boolean>();
  const isOwn = async (state: State, axiom: string): Promise<boolean> => {
    const [found] = meaningsOf(axiom, await runner.printed(state, `Locate Term ${axiom}.`));
    return !found || [module.join('.'), ...assuming].some((library) => isUnder(library, found.path));
  };
  /** By index: the proofs that were skipped, and must be run to know. */
  const skipped = new Map<number, Proof>();
  /** Skipped proofs that may be what Rocq calls admitted, under a name that their text does not show. */
  const suspects = new Set<number>();

  const deadline = performance.now() + BUDGET_MS;
  const left = (): number => Math.ceil(deadline - performance.now());
  /** Says whether it got an answer. */
  const follow = async (state: State, name: string): Promise<boolean> => {
    const entries = left() > 0 ? await assumptionsOf(runner, state, name, left()) : undefined;
    for (const { name: axiom } of entries?.filter(({ kind }) => kind !== 'variable') ?? []) {
      const means = (each: string): boolean => abbreviates(axiom, `${module.join('.')}.${each}`);
      const alike = unchecked.filter(
        (each) => !qualifiedNames(each)[0] || each.statement.code.includes(lastPart(axiom)),
      );
      const lemma = alike.findLast((each) => qualifiedNames(each).some(means));
      const own = (lemma && qualifiedNames(lemma).find(means)) ?? axiom;
      const path = admittedElsewhere(runner).find((each) => abbreviates(axiom, each));
      // A functor's lemma has another name in each module that is made from it.
      const inFunctor = alike.filter(
        (each) => each.blocks[0] && qualifiedNames(each).map(lastPart).includes(lastPart(axiom)),
      );
      const isCopy =
        axiom.includes('.') &&
        (inFunctor[0] ?? admittedElsewhere(runner).find((each) => lastPart(each) === lastPart(axiom)));
      if (lemma && !isFinished(lemma)) admitted.add(own);
      else if (lemma && reached.trusted.get(lemma.index)?.failed) failed.add(own);
      else if (lemma) skipped.set(lemma.index, lemma);
      // The lemmas of an interface all show as axioms, and those of old libraries may be proved by now.
      else if (runner.trust) for (const each of path ? [path] : []) admitted.add(each);
      // A signature hides from Rocq's search how its fields were made.
      else if (!path && !isCopy && !UNNAMED_PROOF.test(axiom) && !(await admittedAt(runner, state)).includes(axiom))
        axioms.set(axiom, await isOwn(state, axiom));
      else {
        admitted.add(path ?? axiom);
        for (const { index } of path ? [] : alike)
          if (reached.trusted.get(index)?.failed === false) suspects.add(index);
      }
    }
    return entries !== undefined;
  };

  const trial = examined.closed ? undefined : await trialQed(runner, examined.end);
  const ended = trial?.failure ? undefined : (trial?.state ?? examined.closed);
  let complete = !!ended && (await follow(ended, await constantOf(runner, examined.start ?? ended, proof)));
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
  if (suspects.size > 0) {
    const isNeeded = ({ index }: Proof): boolean => suspects.has(index) || !reached.trusted.has(index);
    return assumedBy(runner, await examine(runner, document, proof, isNeeded), above);
  }
  const incomplete = !complete || !!runner.trust;
  const named = incomplete ? namedIn(runner, examined, above) : { admitted: [], failed: [] };
  return {
    admitted: [...new Set([...admitted, ...named.admitted])],
    failed: [...new Set([...failed, ...named.failed])],
    axioms: [...axioms.keys()].filter((axiom) => axioms.get(axiom)),
    allAxioms: [...axioms.keys()],
    incomplete,
  };
}
