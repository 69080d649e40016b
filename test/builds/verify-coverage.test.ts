import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const SOUND = 'Lemma sound : True. exact I. Qed.';
const SIGNATURE = 'Module Type T. Parameter n : nat. Parameter positive : n > 0. End T.';
const EMPTY = 'Module Type E. End E.';
const BAD_TYPE = '#[bypass_check(positivity)] Variant bad := make.';

const verify = async (text, args = {}) => (await document(text)).call('verify_proof', args);
const refused = ({ proofs }) => proofs.filter(({ verified }) => !verified).map(({ name }) => name);

describe('verify_proof on a whole file refuses', () => {
  test.each([
    ['an Example', 'Axiom a : False. Example t : 1 = 2 := match a with end.', ['a', 't']],
    ['a Definition', 'Axiom a : False. Definition t : 1 = 2 := match a with end.', ['a', 't']],
    ['a nested lemma', 'Set Nested Proofs Allowed. Goal True. Lemma t : False. Admitted. exact I. Qed.', ['t']],
    ['an anonymous proof', 'Goal False. Admitted.', ['Unnamed_thm']],
    ['a local lemma', 'Module M. Local Lemma t : False. Admitted. End M.', ['M.t']],
    ['a name that Search hides', 'Add Search Blacklist "gap". Axiom gap_subproof : False.', ['gap_subproof']],
    ['a type with a check switched off', BAD_TYPE, ['bad']],
    ['such a type in a functor', `${EMPTY} Module F (X : E). ${BAD_TYPE} End F.`, ['F.bad']],
    ['an aborted theorem', 'Theorem t : False. Abort.', ['t']],
    ['a hidden admitted lemma', `${EMPTY} Module M : E. Lemma t : False. Admitted. End M.`, ['M.t']],
    [
      'an axiom hidden in a module type',
      `${EMPTY} Module Type T. Module M : E. Axiom a : False. End M. End T.`,
      ['T.M.a'],
    ],
    ['an admitted lemma of a module type', 'Module Type T. Lemma t : False. Admitted. End T.', ['T.t']],
    [
      "a functor's axiom, and what rests on it",
      `${SIGNATURE} Module F (Import X : T). Axiom a : False. Lemma t : n = 0. case a. Qed.
       Lemma u : n > 0. exact positive. Qed. End F.`,
      ['F.a', 'F.t'],
    ],
    [
      "a functor's lemma that rests on a sealed admit",
      `${SIGNATURE} Module M : T. Definition n := 0. Lemma positive : n > 0. Admitted. End M.
       Module F (X : T). Lemma t : M.n > 0. exact M.positive. Qed. End F.`,
      ['M.positive', 'F.t'],
    ],
    [
      'an axiom in a module that takes the name of a parameter',
      `${EMPTY} Module F (X : E). Module X. Axiom a : False. End X. End F.`,
      ['F.X.a'],
    ],
    [
      'an admit behind printing settings and a notation for let',
      `${EMPTY} Module F (X : E). Lemma t : False. Admitted. Definition d := 0. Global Set Printing Depth 1.
       Notation "'let' '_' ':=' a 'in' b" := b (at level 200, only parsing). End F.`,
      ['F.t'],
    ],
  ])('%s', async (_, text, names) => {
    const result = await verify(lines(SOUND, text));
    expect(result, result.text).toMatchObject({ status: 'rejected', verified: false });
    expect(refused(result).sort(), result.text).toEqual(names.sort());
    expect(result.proofs[0]).toMatchObject({ name: 'sound', verified: true });
    expect(result.proofs.filter(({ line }) => line === 1)).toHaveLength(1);
  });

  test.each([
    ['nothing', 'Require Import List.', /declares nothing/],
    ['only an aborted theorem', 'Theorem t : False. Abort.', /t ends in Abort/],
    ['only an aborted Goal', 'Definition d := 0. Goal False. Abort.', /ends in Abort/],
  ])('a file with %s', async (_, text, summary) => {
    expect(await verify(text)).toMatchObject({ verified: false, summary: expect.stringMatching(summary) });
  });

  test('what Load brings in', async () => {
    const { call } = await project({
      _CoqProject: '-Q . P',
      'Part.v': `Lemma gap : False. Admitted. ${BAD_TYPE} ${EMPTY} Module F (X : E). Axiom a : False. End F.`,
      'A.v': lines(SOUND, 'Load "./Part".'),
    });
    const result = await call('verify_proof', { file: 'A.v' });
    expect(refused(result).sort(), result.text).toEqual(['F.a', 'bad', 'gap']);
  });

  test.each([
    ['what a loaded module hides', 'Load "./Part".', 'M.a'],
    ['a sealed module from one of two loaded files of a name', 'Load "./sub/Part". Load "./Part".', 'M'],
  ])('%s', async (_, text, name) => {
    const { call } = await project({
      _CoqProject: '-Q . P',
      'Part.v': `${EMPTY} Module M : E. Axiom a : False. End M.`,
      'sub/Part.v': 'Definition zero := 0.',
      'A.v': lines(SOUND, text),
    });
    expect(refused(await call('verify_proof', { file: 'A.v' }))).toEqual([name]);
  });

  test.for([
    ['proof', 'Equations? low (n : nat) : { m | m < n } := low n := exist _ n _. Proof. Admitted.'],
    ['proof without Proof', 'Equations? low (n : nat) : { m | m < n } := low n := exist _ n _. Admitted.'],
    ['obligation', 'Equations low (n : nat) : { m | m < n } := low n := exist _ n _. Admit Obligations.'],
  ])('an admitted %s of Equations', async ([, text], { skip }) => {
    const header = 'From Equations Require Import Equations.';
    const doc = await document(header);
    skip(!doc.coqc().ok, 'Equations is not installed');
    doc.write(lines(header, text, SOUND));
    skip(doc.coqc().stderr.includes('Anomaly'), 'this version of Equations crashes on it');
    const result = await doc.call('verify_proof');
    expect(result.verified).toBe(false);
    expect(result.proofs[0], result.text).toMatchObject({
      name: expect.stringMatching(/^low/),
      line: 2,
      verified: false,
    });
  });

  test('only the lemmas that rest on an admit, among hundreds', async () => {
    const many = Array.from(
      { length: 300 },
      (_, at) => `Lemma t${at} : True. exact ${at % 100 === 7 ? 'gap' : 'I'}. Qed.`,
    );
    const result = await verify(lines('Lemma gap : True. Admitted.', ...many));
    expect(result.summary).toMatch(/gap rests on .*\(and 3 more\)/);
    expect(refused(result).slice(0, 3)).toEqual(['gap', 't7', 't107']);
  });

  test('an admitted field of a sealed module, even if it is listed', async () => {
    const text = `${SIGNATURE} Module M : T. Definition n := 0. Lemma positive : n > 0. Admitted. End M.`;
    expect((await verify(text, { allow_axioms: ['Doc.M.positive'] })).assumptions).toMatchObject([
      { kind: 'admitted' },
    ]);
  });
});

describe('verify_proof on a whole file accepts', () => {
  test('lemmas and definitions, and lists the proofs in order', async () => {
    const result = await verify(
      lines('Definition d := 0.', 'Lemma z : d = 0. reflexivity. Qed.', 'Definition a : nat. exact 1. Defined.', SOUND),
    );
    expect(result.summary).toContain('3 proofs and 1 other declaration, with no assumption');
    expect(result.proofs).toEqual([
      { name: 'z', line: 2, verified: true, type: 'Doc.d = 0' },
      { name: 'a', line: 3, verified: true, type: 'nat' },
      { name: 'sound', line: 4, verified: true, type: 'True' },
    ]);
  });

  test.each([
    ['a second attempt', `Lemma sound : False. Abort. ${SOUND}`, ['sound']],
    ['an aborted Goal beside a theorem', `Goal False. Abort. ${SOUND}`, ['sound']],
    ['anonymous proofs', 'Class C := c : True. #[local] Instance : C. exact I. Qed. Goal True. exact I. Qed.', []],
    ["a section's Let", `Section S. Let t : True. exact I. Qed. ${SOUND} End S.`, ['sound']],
    ['a hidden lemma', `${EMPTY} Module M : E. ${SOUND} End M.`, ['M.sound']],
    [
      "a lemma that has the name of a parameter's field",
      `${SIGNATURE} Module X. Lemma positive : True. exact I. Qed. End X.
       Module F (X : T). Lemma t : X.n > 0. exact X.positive. Qed. End F.`,
      ['X.positive', 'F.t'],
    ],
    ['a notation that takes a word of our questions', `Notation "'Namespace'" := 0. ${SOUND}`, ['sound']],
    [
      'lemmas in a module type, and in a functor that uses a sealed module',
      `Module Type T. Parameter n : nat. Parameter positive : n > 0. Lemma again : n > 0. exact positive. Qed. End T.
       Module Type U. Parameter one : 1 = 1. End U. Module M : U. Lemma one : 1 = 1. reflexivity. Qed. End M.
       Module F (Import X : T). Module G (Y : T).
       Lemma t : n > 0 /\\ Y.n > 0 /\\ 1 = 1. exact (conj again (conj Y.positive M.one)). Qed. End G. End F.`,
      ['T.again', 'M.one', 'F.G.t'],
    ],
  ])('%s', async (_, text, names) => {
    const result = await verify(text);
    expect(result, result.text).toMatchObject({ status: 'ok', verified: true, assumptions: [] });
    expect(result.proofs.map(({ name }) => name)).toEqual(names);
  });

  test("a library's axiom in a functor, once it is listed", async () => {
    const doc = await document(
      `Require Import Classical. ${EMPTY} Module F (X : E). Lemma t P : P \\/ ~ P. apply classic. Qed. End F.`,
    );
    expect(refused(await doc.call('verify_proof'))).toEqual(['F.t']);
    expect((await doc.call('verify_proof', { allow_axioms: ['classic'] })).verified).toBe(true);
  });
});
