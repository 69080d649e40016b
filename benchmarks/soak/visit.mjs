// One caller's stay in one root: a random mix of calls, each with an answer that is known beforehand.
import assert from 'node:assert/strict';
import { ANCHOR, LEDGER_END } from './root.mjs';

const NEEDS_IMPREDICATIVE_SET = 'Definition identity : Set := forall A : Set, A -> A.\n';

/** The edits that prove a lemma. Each is unique text, and leaves the admits listed. */
function plan(id) {
  const [x, y] = [`x_${id}`, `y_${id}`];
  return [
    { mark: `Lemma l_${id} `, admits: [`forall ${x} ${y} : nat, ${x} = ${x} /\\ ${y} = ${y}`] },
    { mark: `intros ${x} ${y}; split.`, admits: [`${x} = ${x}`, `${y} = ${y}`] },
    { mark: `exact (eq_refl ${x}).`, admits: [`${y} = ${y}`] },
    { mark: `exact (eq_refl ${y}).`, admits: [] },
  ];
}

export class Visit {
  /** The lemma in hand: its name, its plan, how many steps of that are written, and its first admit's hash. */
  #lemma;
  #state;

  /** `fresh` gives a word that no other edit uses. */
  constructor(trial, root, random, fresh) {
    Object.assign(this, { trial, root, random, fresh });
  }

  step() {
    const always = [this.advance, this.advance, this.note, this.flagVerdict, this.explore, this.inspect, this.undo];
    const open = [this.focus, this.focus, this.attempt, this.attempt, this.refused];
    const { steps, done } = this.#lemma ?? {};
    return this.random
      .pick([...always, ...(steps ? [this.check] : []), ...(done < steps?.length ? open : [])])
      .call(this);
  }

  /** States a lemma, takes it one step towards Qed, or deletes it once it is proved. */
  async advance() {
    const lemma = this.#lemma;
    if (!lemma) {
      const id = this.fresh();
      const [name, steps] = [`l_${id}`, plan(id)];
      const result = await this.#edit('add_lemma', { name, statement: steps[0].admits[0] }, [steps[0].mark], 1);
      this.#lemma = { name, steps, done: 1 };
      this.#expectAdmits(result);
    } else if (lemma.done < lemma.steps.length) {
      const { mark } = lemma.steps[lemma.done++];
      const result = await this.#edit(
        'insert_tactic',
        { name: lemma.name, admit_hash: lemma.hash, tactic: mark },
        [mark],
        1,
      );
      this.#expectAdmits(result);
      assert.equal(result.closed, lemma.done === lemma.steps.length);
    } else {
      this.#lemma = undefined;
      await this.#edit(
        'delete_lemma',
        { name: lemma.name },
        lemma.steps.map(({ mark }) => mark),
        0,
      );
    }
  }

  /** An edit that would succeed a second time, so that a replay would show. */
  async note() {
    const mark = `(* ${this.fresh()} *)`;
    await this.#edit('edit_file', { find: LEDGER_END, replace: `${mark}\n${LEDGER_END}` }, [mark], 1);
    return mark;
  }

  /** All callers are one MCP client with one undo history, so this needs the file to itself. */
  async undo() {
    if (this.root.visitors > 1) return;
    const undone = (async () => {
      const before = this.root.text;
      await this.#edit('undo_step', {}, [await this.note()], 0);
      assert.equal(this.root.text, before);
    })();
    this.root.reserved = Promise.allSettled([undone]);
    await undone;
  }

  async focus() {
    this.#expectAdmits(await this.#call('focus_proof', { name: this.#lemma.name }));
  }

  async attempt() {
    const { name, hash } = this.#lemma;
    // New text each time, so that the answer comes from the prover and not from a cache.
    const tactic = [`pose (${this.fresh()} := 0); auto.`, `exact (fun ${this.fresh()} : bool => I).`];
    const { attempts } = await this.#call('try_step', { name, admit_hash: hash, tactic });
    assert.deepEqual(
      attempts?.map(({ outcome }) => outcome),
      ['closes', 'fails'],
    );
  }

  async refused() {
    const { name, hash } = this.#lemma;
    const tactic = `exact (fun ${this.fresh()} : bool => I).`;
    const { status, written } = await this.#call('insert_tactic', { name, admit_hash: hash, tactic });
    assert.deepEqual({ status, written }, { status: 'rejected', written: false });
    this.#expectMarks([tactic], 0);
  }

  async check() {
    const { name, steps, done } = this.#lemma;
    const { status, proofs } = await this.#call('check_file');
    assert.equal(status, 'ok');
    assert.equal(proofs.find((proof) => proof.name === name)?.status, done === steps.length ? 'proved' : 'admitted');
  }

  async flagVerdict() {
    const { impredicative, rewrites } = this.root;
    const { status } = await this.#call('check_file', { source: NEEDS_IMPREDICATIVE_SET });
    // If the project file changed under the call, either verdict was true at some moment of it.
    if (this.root.rewrites > rewrites) assert.match(status, /^(?:ok|rejected)$/);
    else assert.equal(status, impredicative ? 'ok' : 'rejected');
  }

  /** The state number is kept for the whole visit, through whatever restarts come. */
  async explore() {
    this.#state ??= (await this.#call('snap_state', { position: ANCHOR })).state_id;
    const name = this.fresh();
    const { goals } = await this.trial.call(this.root, 'exec_tactic', {
      state_id: this.#state,
      tactic: `intros ${name}.`,
    });
    assert.deepEqual(goals, [{ hyps: [`${name} : nat`], conclusion: `${name} = ${name}` }]);
  }

  async inspect() {
    const name = this.fresh();
    const { output } = await this.#call('inspect_term', { term: `fun ${name} : bool => last` });
    assert.match(output ?? '', /: bool -> nat$/);
  }

  #call(tool, args) {
    return this.trial.call(this.root, tool, { file: this.root.file, ...args });
  }

  async #edit(tool, args, marks, count) {
    const result = await this.#call(tool, args);
    this.#expectMarks(marks, count);
    assert.equal(result.written, true);
    // A text edit is written before it is checked, and the trial has already judged a check that faults cut short.
    assert.notEqual(result.status, 'rejected');
    return result;
  }

  #expectMarks(marks, count) {
    for (const mark of marks) this.root.marks.set(mark, count);
    this.trial.misses.edits.push(...this.root.discrepancies(marks));
  }

  #expectAdmits({ status, admits }) {
    const { steps, done } = this.#lemma;
    assert.equal(status, 'ok');
    assert.deepEqual(
      admits.map(({ conclusion }) => conclusion),
      steps[done - 1].admits,
    );
    this.#lemma.hash = admits[0]?.hash;
  }
}
