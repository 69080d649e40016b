// Which of its sections' variables a lemma takes, which is part of its type once those have ended.

import type { Block, Proof } from '../syntax/document.js';
import { nameIn } from '../syntax/errors.js';
import { titleOf } from '../syntax/names.js';
import { identifiers, namesOf, type Sentence, withoutStrings } from '../syntax/sentence.js';
import type { Runner } from './runner.js';
import type { State } from './state-tree.js';

const EVERY_HYPOTHESIS = '1: try match goal with H : _ |- _ => idtac H; fail end.';
const CLEARABLE_HYPOTHESES = '1: try match goal with H : _ |- _ => clear H; idtac H; fail end.';

/** An admitted lemma takes every section variable. That changes nothing if its statement already needs them all. */
export class SectionVariables {
  /** The state before each section, by its opener. */
  readonly #before = new Map<Sentence, State>();
  /** The state before the first proof since the variables may last have changed. */
  #sinceLastCommand?: State;

  constructor(private readonly runner: Runner) {}

  /** To be told of every command on the way, with the state before it. */
  pass(command: Sentence, state: State): void {
    if (command.keyword === 'Section') this.#before.set(command, state);
    this.#sinceLastCommand = undefined;
  }

  /** Whether the statement needs every variable of `section` and of the sections inside it. */
  async allNeeded(proof: Proof, section: Block, state: State): Promise<boolean> {
    const outside = this.#before.get(section.opener);
    if (!outside || proof.statement.keyword === 'Goal') return false;
    const outer = await this.#hypotheses(outside, 'Goal True.', EVERY_HYPOTHESIS);
    const all = await this.#hypotheses((this.#sinceLastCommand ??= state), 'Goal True.', EVERY_HYPOTHESIS);
    const unneeded = await this.#hypotheses(state, [proof.statement], CLEARABLE_HYPOTHESES);
    if (!outer || !all || !unneeded) return false;
    return !unneeded.some((name) => all.includes(name) && !outer.includes(name));
  }

  async #hypotheses(from: State, opener: Sentence[] | string, probe: string): Promise<string[] | undefined> {
    const { state, failure } = await this.runner.run(from, opener);
    const answer = failure ?? (await this.runner.query(state, probe));
    return Array.isArray(answer) ? answer : undefined;
  }
}

/**
 * For a `Proof using` in place of a proof that fails: what its script names, what it has used before it fails, and
 * what it took when it last passed. Without one the lemma would take every variable, and its users would fail too.
 * Undefined if Rocq does not say.
 */
export async function likelyVariables(runner: Runner, from: State, proof: Proof): Promise<string | undefined> {
  const { sentences, body } = proof;
  const term = await runner.printed((await runner.run(from, sentences)).state, 'Show Proof.');
  // A proof of `True` that mentions all of those takes their variables, and Rocq lists any that it has not declared.
  const opened = await runner.run(from, 'Goal True. Proof using Type.');
  if (opened.failure) return undefined;
  let { state } = opened;
  const former = (await formerVariables(runner, state, proof)).join(' ');
  for (const name of namesOf(withoutStrings([...body.map(({ code }) => code), term, former].join(' '))))
    ({ state } = await runner.run(state, `generalize (@${name}).`));
  const { failure } = await runner.run(state, 'intros; exact I. Qed.');
  return failure ? nameIn(failure.message, 'undeclaredVariables')?.replaceAll(',', '').replace(/\s+/g, ' ') : 'Type';
}

/** Where as many variables are spelt only by their declarations as have gone from the record, they are taken for renamed. */
async function formerVariables(runner: Runner, inProof: State, proof: Proof): Promise<string[]> {
  const { formerVariables: record = {} } = runner.session.environment;
  const own = namesOf(record[titleOf(proof)] ?? '').filter((name) => name !== 'Type');
  const present = own[0] ? (await runner.printed(inProof, EVERY_HYPOTHESIS)).split('\n') : [];
  const gone = own.filter((name) => !present.includes(name));
  const words = gone[0] ? identifiers(proof.statement.source.text(0, proof.statement.source.bytes.length)) : [];
  const fresh = present.filter((name) => words.filter((word) => word === name).length === 1);
  return gone.length === fresh.length ? [...own, ...fresh] : own;
}
