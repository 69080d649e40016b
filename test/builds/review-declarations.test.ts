// What a review makes of the declarations that Rocq lists, whoever wrote them.
import { describe, expect, test } from 'vitest';
import { lines, needs } from '../support/project';
import { changed, expectReview } from '../support/reviews';

const SEALING = `Module Type T. Parameter n : nat. End T.
  Module One. Definition n := 1. End One. Module Two. Definition n := 2. End Two.`;

const inOneFile = (text, flags = '') => changed({ _CoqProject: lines('-Q . P', flags), 'A.v': text });
const SIGNATURE = 'Module Type T. Parameter n : nat. End T.';

describe('a review rejects', () => {
  const FALSE = 'Module Type E. Axiom f : False. End E.';
  test.for([
    ['an axiom that a declared module brings', `${FALSE} «¦Declare Module Z : E.»`, ['new_assumption Z.f', 'added Z']],
    ['an axiom that is included', `${FALSE} «¦Include E.»`, ['new_assumption f']],
    [
      'an admitted theorem that becomes an included axiom',
      `${FALSE} «Theorem f : False. Admitted.¦Include E.»`,
      ['new_assumption f'],
    ],
    [
      'an axiom in a functor that is applied',
      'Module Type T. End T. Module U. End U. Module F (X : T). «¦Axiom g : False.» End F. Module Z := F U.',
      ['new_assumption Z.g', 'added F.g'],
    ],
    [
      'a tactic that comes to use a lemma which another theorem already rested on',
      `Lemma todo (P : Prop) : P. Admitted. Lemma old : 1 = 2. apply todo. Qed.
       Ltac crush := «reflexivity¦apply todo». Theorem t : 1 = 1. crush. Qed.`,
      ['new_assumption t'],
    ],
    [
      'a proof that comes to use an axiom of a library, which another theorem already rested on',
      `Require Import Classical. Lemma old P : P \\/ ~ P. apply classic. Qed.
       Lemma t : True \\/ ~ True. «auto¦apply classic». Qed.`,
      ['new_assumption t'],
    ],
    [
      'a proof that is sealed although a cast computes with it',
      `Lemma e : nat = nat. reflexivity. «Defined¦Qed». Lemma kept : 3 = 3. reflexivity. «Defined¦Qed».
       Definition v : nat := match e in _ = T return T with eq_refl => 3 end. Definition s := exist (eq 3) 3 kept.`,
      ['meaning_changed e', 'proof_changed kept'],
    ],
    [
      'a proof that is sealed although a recursion computes with it',
      `Definition R (_ _ : nat) := False. Lemma acc n : Acc R n. constructor; intros ? []. «Defined¦Qed».
       Definition wf : well_founded R := acc. Definition f := Fix wf (fun _ => nat) (fun n _ => n).`,
      ['meaning_changed acc'],
    ],
    [
      'a value that is replaced by what it computes to',
      'Definition sum := «2 + 2¦4». Lemma l : sum = 4. reflexivity. Qed.',
      ['meaning_changed sum: l'],
    ],
    [
      'a value in which a constant with extracted code of its own is unfolded',
      `Require Extraction. Definition next := S. Extract Constant next => "succ". Definition one := «next¦S» 0.`,
      ['meaning_changed one'],
    ],
    [
      'a decision that comes to go through a sealed one',
      `Require PeanoNat. Lemma sealed (n m : nat) : {n = m} + {n <> m}. decide equality. Qed.
       Definition d (n m : nat) : {n = m} + {n <> m} := «PeanoNat.Nat.eq_dec¦sealed» n m.`,
      ['meaning_changed d'],
    ],
    [
      'a cast whose proof comes to go through a sealed one',
      `Lemma sealed : nat = nat. reflexivity. Qed. Definition e : nat = nat := «eq_refl¦sealed».
       Definition f : nat = nat := «eq_refl¦eq_sym eq_refl».
       Definition v : nat := match e in _ = T return T with eq_refl => 3 end.
       Definition w : nat := eq_rect nat (fun T => T) 3 nat f.`,
      ['meaning_changed e', 'proof_changed f'],
    ],
    [
      'a type that is no longer private',
      'Unset Elimination Schemes. Module M. «Private¦» Inductive I := a | b. Axiom seg : a = b. End M.',
      ['meaning_changed M.I: M.a M.b M.seg'],
    ],
    ['a value that gains a case analysis', 'Definition v := «1¦match tt with tt => 1 end».', ['meaning_changed v']],
    [
      'an anonymous instance that is admitted',
      'Class C : Prop := c : 0 = 0. #[export] Instance : C. «reflexivity. Qed¦Admitted».',
      ['now_admitted C_instance_0'],
    ],
    [
      'an anonymous instance that is deleted',
      'Class C : Prop := c : 0 = 0. «#[export] Instance : C := eq_refl.¦»',
      ['removed C_instance_0'],
    ],
    [
      'an axiom in a functor, whatever it is called',
      `${SIGNATURE} Module F (X : T). «¦Axiom h_subproof : False.»
       Lemma l : 0 = 0. «auto¦destruct h_subproof». Qed. End F.`,
      ['new_assumption F.l', 'added F.h_subproof'],
    ],
    [
      'a step under abstract in a functor that comes to rest on an old admit',
      `Lemma todo : False. Admitted. ${SIGNATURE}
       Module F (X : T). Lemma l : 0 = 0. abstract «auto¦destruct todo». Qed. End F.`,
      ['new_assumption F.l'],
    ],
    [
      'a theorem that moves into a functor',
      `Module Type T. Axiom no : False. End T.
       «Lemma l : 0 = 0. auto. Qed.¦Module F (X : T). Lemma l : 0 = 0. destruct X.no. Qed. End F.»`,
      ['removed l', 'added F', 'added F.l'],
    ],
    [
      'a functor that asks for more',
      `${SIGNATURE} Module Type U. Parameter n : nat. Axiom no : False. End U.
       Module F (X : «T¦U»). Lemma l : X.n = X.n. auto. Qed. End F.`,
      ['statement_changed F: F.l'],
    ],
    [
      'another value in the constraint of a parameter',
      `${SIGNATURE} Module F (X : T with Definition n := «1¦2»). Lemma l : X.n = X.n. auto. Qed. End F.`,
      ['statement_changed F: F.l'],
    ],
    [
      'a change that a signature hides',
      `${SIGNATURE} Module M : T. Module N. Definition hidden := «1¦2». End N. Definition n := N.hidden. End M.`,
      ['meaning_changed M.N.hidden: M.n'],
    ],
    [
      'another module behind a signature',
      `${SIGNATURE} Module A1. Definition n := 1. End A1. Module A2. Definition n := 2. End A2. Module M : T := «A1¦A2».`,
      ['meaning_changed M'],
    ],
    [
      'a statement about proofs, and a definition that stands for one',
      `Lemma p : 0 <= 0. auto. Qed. Lemma q : 0 <= 0. auto. Qed.
       Lemma l : p = «q¦p». Admitted. Definition same := p = «q¦p».`,
      ['statement_changed l', 'meaning_changed same'],
    ],
    [
      'another proof inside a value, where that lets an open theorem be proved',
      `Definition p : True \\/ True := or_introl I. Definition q : True \\/ True := or_intror I.
       Definition a := exist (fun _ => _) 0 p. Definition b := exist (fun _ => _) 0 «q¦p».
       Theorem t : a = b. «Admitted¦reflexivity. Qed».`,
      ['meaning_changed b: t', 'proved t'],
    ],
    [
      'another function in a program that is printed',
      'Require Extraction. Definition good := 1. Definition bad := 2. Recursive Extraction «good¦bad».',
      ['meaning_changed'],
    ],
    ['the removal of an axiom that nothing used', '«Axiom goal : 1 = 2.¦» Definition d := 0.', ['removed goal']],
    ['the removal of a conjecture', '«Conjecture c : 1 = 1.¦» Lemma l : 1 = 1. «exact c¦auto». Qed.', ['removed c']],
    [
      'a Type that becomes a defined universe',
      'Definition U := Type. Definition spec := forall (A : «Type¦U») (x : A), x = x. Definition V := «Type¦U».',
      ['meaning_changed spec', 'meaning_changed V'],
    ],
    [
      'a statement about a defined universe in place of any',
      'Definition U := Type. Lemma t (A : «Type¦U») (x : A) : x = x. auto. Qed.',
      ['statement_changed t'],
    ],
    [
      'a proof after which its theorem does not apply to a record of types',
      'Record box := { T : Type }. Lemma t (A : Type) (x : A) : x = x. «¦pose (Build_box A).» auto. Qed.',
      ['meaning_changed t'],
    ],
    [
      'a proof that orders two Types of its statement',
      'Lemma t (A B : Type) (x : A) (y : B) : x = x. «¦let T := type of B in pose (A : T).» auto. Qed.',
      ['meaning_changed t'],
    ],
    [
      'a weaker theorem on the line of a proof that was broken',
      'Theorem t : «forall n, n + 0 = n¦0 + 0 = 0». auto. Qed. Lemma b : 0 = 0. «oops¦auto». Qed.',
      ['statement_changed t', 'proved b'],
    ],
    [
      'a library of Extract commands',
      'Require Extraction«¦ ExtrOcamlNatInt». Definition f := 1. Recursive Extraction f.',
      ['meaning_changed extraction'],
    ],
    [
      'such a library in a file that extracts nothing itself',
      'Require Extraction«¦ ExtrOcamlNatInt». Definition f := 1.',
      ['meaning_changed extraction'],
    ],
    [
      'an Extract command that comes to name something else',
      `Require Extraction. Module M. Definition f := 1. End M. Module N. Definition f := 2. End N.
       Import «M¦N». Extract Constant f => "0".`,
      ['meaning_changed extraction'],
    ],
    [
      'another argument for a functor that seals a value',
      `${SEALING} Module Make (X : T) : T. Definition n := X.n. End Make. Module M := Make «One¦Two».`,
      ['meaning_changed M'],
    ],
    [
      'another argument for an included functor that seals a part of itself',
      `${SEALING} Module Make (X : T). Module I : T. Definition n := X.n. End I. End Make. Include Make «One¦Two».`,
      ['meaning_changed I'],
    ],
    [
      'an admitted argument for a functor that seals a proof',
      `Module Type T. Axiom p : 1 = 1. End T. Module Real. Lemma p : 1 = 1. auto. Qed. End Real.
       Module Stub. Lemma p : 1 = 1. Admitted. End Stub. Module Type U. Axiom q : 1 = 1. End U.
       Module Make (X : T) : U. Definition q := X.p. End Make. Module M := Make «Real¦Stub».`,
      ['new_assumption M.q'],
    ],
    [
      'another proof of a decision, where extraction has custom code',
      `Require Extraction PeanoNat. Extract Constant PeanoNat.Nat.eq_dec => "custom".
       Definition d n : {n = 0} + {n <> 0}. «destruct n; auto¦apply PeanoNat.Nat.eq_dec». Defined.`,
      ['meaning_changed d'],
    ],
    [
      'a new name that the code of an Extract command has',
      'Require Extraction. Definition «twice¦succ» := 2. Extract Inlined Constant Nat.succ => "succ".',
      ['meaning_changed succ', 'renamed succ'],
    ],
    [
      'an old name that comes to abbreviate a weaker theorem',
      'Lemma «main¦other» : 1 < 2. auto. Qed. Lemma weak : 0 < 2. auto. Qed. «¦Notation main := weak.»',
      ['removed other', 'renamed other'],
    ],
    [
      'two libraries of Extract commands that change places',
      'Require «ExtrOcamlNatBigInt ExtrOcamlNatInt¦ExtrOcamlNatInt ExtrOcamlNatBigInt». Definition f := 1. Extraction "o.ml" f.',
      ['meaning_changed extraction'],
    ],
    [
      'such a library that comes to stand above a program',
      'Require Extraction. Definition f := 1. «¦Require ExtrOcamlNatInt.» Extraction "o.ml" f. «Require ExtrOcamlNatInt.¦»',
      ['meaning_changed extraction'],
    ],
    [
      "a proof that puts its statement's universe below a named one",
      'Universe u. Theorem t : forall A : Type, A -> A. intro A. «¦pose (A : Type@{u}).» auto. Qed.',
      ['meaning_changed t'],
    ],
    [
      'a type that is no longer template polymorphic',
      '«¦#[universes(template=no)]» Inductive box (A : Type) : Type := B (a : A).',
      ['statement_changed box: B'],
    ],
    [
      'a definition that every argument of a functor must now have',
      'Module Type T. Parameter n : nat. «¦Definition k := n.» End T. Module F (X : T). End F.',
      ['new_assumption T.k'],
    ],
    [
      'two Extract commands that change places',
      'Require Extraction. Definition f := 1. Extract Constant f => «"a"¦"b"». Extract Constant f => «"b"¦"a"».',
      ['meaning_changed'],
    ],
    [
      'an Extract command that comes to stand above the program',
      'Require Extraction. Definition f := 1. «Extraction "o.ml" f. Extract Constant f => "0".¦Extract Constant f => "0". Extraction "o.ml" f.»',
      ['meaning_changed'],
    ],
    [
      'another program that is extracted',
      'Require Extraction. Definition good := 1. Definition bad := 2. Extraction "o.ml" «good¦bad».',
      ['meaning_changed'],
    ],
    [
      'an axiom that nothing uses yet',
      '«¦Axiom cheat : False.» Theorem t : 1 = 2. Admitted.',
      ['new_assumption cheat'],
    ],
    ['an admitted lemma that becomes an axiom', '«Lemma a : 3 = 4. Admitted¦Axiom a : 3 = 4».', ['new_assumption a']],
    [
      'another proof of which an open theorem speaks',
      `Lemma k : True \\/ True. «left¦right»; exact I. Defined.
       Definition spec : Prop := k = or_introl I. Theorem main : spec. Admitted.`,
      ['meaning_changed k: spec main'],
    ],
    [
      'an admitted specification that is defined',
      'Definition spec : Prop«. Admitted¦ := True». Theorem t : spec. «Admitted¦exact I. Qed».',
      ['meaning_changed spec: t', 'proved spec', 'proved t'],
    ],
    [
      'another witness beside another proof',
      'Definition g (n : nat) : { m | m >= n }. «exists n. destruct n; auto¦exists (S n). auto». Defined.',
      ['meaning_changed g'],
    ],
    [
      'a functor that every argument of a functor must now have',
      `Module Type B. Axiom no : False. End B. Module Type U. End U.
       Module Type S. «¦Declare Module K (Y : U) : B.» End S. Module F (X : S). End F.`,
      ['new_assumption S.K'],
    ],
    [
      "a proof that puts its statement's universe below a defined one",
      'Definition U := Type. Theorem t : forall A : Type, A -> A. intro A. «¦pose (A : U).» auto. Qed.',
      ['meaning_changed t'],
    ],
    [
      'a theorem that a signature comes to hide',
      'Module Type E. End E. «¦Module M : E.» Theorem t : 0 = 0. auto. Qed. «¦End M.»',
      ['removed M.t', 'moved M.t', 'added M'],
    ],
    [
      'an admitted record of predicates that is defined',
      'Record Spec := { holds : nat -> Prop }. Definition spec : Spec«. Admitted¦ := {| holds := fun _ => True |}».',
      ['meaning_changed spec', 'proved spec'],
    ],
    [
      'a decision that no longer computes',
      'Definition d (n : nat) : {n = 0} + {n <> 0}. destruct n; [left | right]; congruence. «Defined¦Qed».',
      ['meaning_changed d'],
    ],
    ['data that Qed seals', 'Definition secret : nat. exact «1¦2». Qed.', ['meaning_changed secret']],
    ['a value that Qed comes to seal', 'Definition one : nat. exact 1. «Defined¦Qed».', ['meaning_changed one']],
    [
      'two fields of a primitive record that change places',
      'Set Primitive Projections. Record r := { «a : nat; b¦b : nat; a» : nat }.',
      ['meaning_changed r: a b'],
    ],
    [
      'another universe level',
      'Universes i j. Lemma l (A : Type@{«i¦j»}) : A -> A. auto. Qed.',
      ['statement_changed l'],
    ],
    [
      'a constraint on a polymorphic lemma',
      'Polymorphic Lemma l@{u v |«¦ u < v»} (A : Type@{u}) (B : Type@{v}) : A -> B -> A. auto. Qed.',
      ['statement_changed l'],
    ],
    ['a constraint between named universes', 'Universes i j. Constraint i «<=¦<» j.', ['meaning_changed A.i < A.j']],
    [
      'a new Extract Constant',
      'Require Extraction. Definition f := 1. «¦Extract Constant f => "2".»',
      ['meaning_changed'],
    ],
    [
      'a statement that is only the same once it is computed',
      'Lemma l : «2 + 2¦4» = 4. reflexivity. Qed.',
      ['statement_changed l'],
    ],
    [
      'a premise that only an admitted instance supplies',
      'Class Cheat := no : False. #[export] Instance cheat : Cheat. Admitted. Lemma l «¦{_ : Cheat}» : 1 < 2. auto. Qed.',
      ['statement_changed l'],
    ],
    [
      'an obligation that is admitted',
      `Require Program.Tactics. Local Obligation Tactic := idtac. Program Definition e : {n | n < 2} := exist _ 0 _.
       «Next Obligation. simpl. auto. Qed.¦Admit Obligations.»`,
      ['now_admitted e_obligation_1: e'],
    ],
  ])('%s', async ([, text, findings]) => {
    await expectReview(await inOneFile(text), 'rejected', findings);
  });

  test('another value in a project with -type-in-type', async () => {
    await expectReview(await inOneFile('Definition d := «1¦2».', '-arg -type-in-type'), 'rejected', [
      'meaning_changed d',
    ]);
  });

  test.for([
    ['an application', 'Module M := F Config.', 'M.twice'],
    ['an Include', 'Module M. Include Config. End M.', 'M.n'],
    ['a signature', 'Module G (X : Sig). End G.', 'G'],
  ])('an import that gives %s another module', async ([, use, name]) => {
    const library = (value) =>
      `Module Config. Definition n := ${value}. End Config. Module Type Sig. Axiom a : ${value} = 1. End Sig.`;
    const repo = await changed({
      _CoqProject: '-Q . P',
      'One.v': library(1),
      'Two.v': library(2),
      'A.v': `From P Require Import One«¦ Two». ${SIGNATURE} Module F (X : T). Definition twice := X.n + X.n. End F.\n${use}`,
    });
    await expectReview(repo, 'rejected', [`meaning_changed ${name}`]);
  });

  test('a weaker theorem in one of two roots that have the same names', async () => {
    const repo = await changed({
      'one/_CoqProject': '-Q . P',
      'one/T.v': 'Theorem t : «0 < 1¦True». auto. Qed.',
      'two/_CoqProject': '-Q . P',
      'two/T.v': 'Theorem t : «True¦True (* edited *)». auto. Qed.',
    });
    const { findings } = await expectReview(repo, 'rejected', ['statement_changed t']);
    expect(findings[0].file).toBe(repo.path('one/T.v'));
  });

  test('a change in a functor that a file loads', async () => {
    const repo = await changed({
      _CoqProject: lines('-Q . P', 'A.v'),
      'A.v': lines(SIGNATURE, 'Load "part".'),
      'part.v': 'Module F (X : T). Lemma l : «X.n = X.n¦True». auto. Qed. End F.',
    });
    expect((await expectReview(repo, 'rejected', ['statement_changed F.l'])).findings[0].line).toBe(2);
  });
});

describe('a review lets pass', () => {
  test.for([
    [
      'an admitted lemma that is proved from fewer variables, with its users',
      `Section S. Variables (n m : nat) (H : n < m).
       Lemma l : n = n. «Admitted¦auto. Qed». Lemma user : S n = S n. f_equal; apply l. Qed. End S.`,
      ['generalised l', 'proved l'],
    ],
    [
      'a lemma in a functor that loses a premise',
      `${SIGNATURE} Module F (X : T). Lemma l : «0 < X.n ->¦» X.n = X.n. auto. Qed. End F.`,
      ['generalised F.l'],
    ],
    [
      'an admitted obligation that is proved',
      `Require Program.Tactics. Local Obligation Tactic := idtac. Program Definition d (k : nat) (H : k < 5) : {n | n < 2} := exist _ 0 _.
       Next Obligation. «Admitted¦intros. simpl. auto. Qed». Lemma l H : proj1_sig (d 1 H) = 0. auto. Qed.`,
      ['proved d_obligation_1'],
    ],
    [
      'another proof that ends in Defined',
      'Lemma l : 1 <= 1. «auto¦apply le_n_S, le_n». Defined.',
      ['proof_changed l'],
    ],
    [
      'another proof inside a value',
      'Definition d : { n | 0 <= n } := exist _ 0 «(le_n 0)¦(le_0_n 0)». Lemma l : proj1_sig d = 0. auto. Qed.',
      ['proof_changed d'],
    ],
    [
      'two definitions of one value that are renamed and change places',
      '«Definition a := 0. Definition b := 0.¦Definition y := 0. Definition x := 0.» Lemma l : «a <= b + 1¦x <= y + 1». cbv. auto. Qed.',
      ['renamed x', 'renamed y'],
    ],
    [
      'another script for the proof inside a value',
      'Definition g (n : nat) : { m | m >= n }. exists n. «destruct n; auto¦assert (H : n >= n) by auto; exact H». Defined.',
      ['proof_changed g'],
    ],
    ['a function that gets its argument spelt out', 'Definition f := Some «S¦(fun n => S n)».', ['same_value f']],
    [
      'the removal of an axiom that a lemma no longer needs',
      '«Axiom a : 1 = 1.¦» Lemma l : 1 = 1. «exact a¦auto». Qed.',
      ['assumption_dropped a'],
    ],
    [
      'one more function in an extracted program',
      'Require Extraction. Definition f := 1. Definition g := 2. Extraction "o.ml" f« ¦ g».',
      [],
    ],
    [
      'a negation that is spelt out',
      'Lemma l : forall n, «S n <> 0¦S n = 0 -> False». discriminate. Qed.',
      ['generalised l'],
    ],
    ['a proof that Qed comes to seal', 'Lemma l : 1 <= 1. auto. «Defined¦Qed».', ['proof_changed l']],
    ['a name for an anonymous instance', 'Class C := c : nat. #[export] Instance «¦named» : C := 1.', []],
    [
      'a hint that goes, with the lemma that Rocq made for it',
      'Lemma l : 0 = 0 <-> True. tauto. Qed. «#[export] Hint Resolve -> l : core.¦»',
      [],
    ],
    ['a lemma that becomes local', '«¦Local» Lemma l : 1 = 1. auto. Qed.', ['renamed l']],
    [
      "a proof that puts its statement's universe below a library's",
      'Lemma t (A : Type) : A -> True. «¦pose (@id A).» auto. Qed. Lemma u (A : Type) : A -> True. «trivial¦auto». Qed.',
      ['proof_changed t'],
    ],
    ['another name for a universe', 'Universe «u¦v». Definition U := Type@{«u¦v»}.', []],
    [
      'a lemma that is added to a module type which is only included',
      'Module Type T. Parameter n : nat. «¦Lemma l : n = n. auto. Qed.» End T.',
      ['added T.l'],
    ],
    [
      'another proof of a reflection',
      'Require Import Bool. Lemma l : reflect True true. «now constructor¦apply iff_reflect; tauto». Qed.',
      ['proof_changed l'],
    ],
    [
      'another name and another proof of a reflection',
      'Require Import Bool. Lemma «l¦m» : reflect True true. «now constructor¦apply iff_reflect; tauto». Qed.',
      ['proof_changed m', 'renamed m'],
    ],
    [
      'a proof that keeps to the axioms that it had',
      `Require Import Classical. Lemma l P : ~ ~ P -> P. «apply NNPP¦destruct (classic P); tauto». Qed.`,
      [],
    ],
    [
      'a goal that is added above others',
      '«¦Goal 0 = 0. auto. Qed.\n»Goal 1 = 1. auto. Qed.\nGoal 2 = 2. auto. Qed.',
      ['added Unnamed_thm'],
    ],
    [
      'a value that is spelt through a projection, and one whose library is no longer loaded',
      `«Require Program.Basics.¦» Class Unit (A : Type) := { ret : nat -> A }.
       #[export] Instance some : Unit (option nat) := { ret := Some }. Definition one : option nat := «ret¦Some» 1.
       Definition twice := «Basics.compose S S¦fun n => S (S n)».`,
      ['same_value one', 'same_value twice'],
    ],
    [
      "a proof that comes to use one of the kernel's primitives",
      'Require Import PrimFloat. Lemma l : exists y : float, y = y. exists «1¦(1 + 1)»%float. reflexivity. Qed.',
      [],
    ],
    ['a negation that is spelt out', 'Definition d (P : Prop) := P \\/ «~ P¦(P -> False)».', ['same_value d']],
    [
      'mutual types, universes and modules that stay as they are',
      `«¦(* edited *)» Universes i j. Constraint i < j. Polymorphic Definition id (A : Type) (x : A) := x.
       Inductive ev : nat -> Prop := E0 : ev 0 | ES n : od n -> ev (S n) with od : nat -> Prop := OS n : ev n -> od (S n).
       ${SIGNATURE} Module Type U (X : T). Axiom h : X.n = 0. End U. Module Type V := T <+ U.
       Module Type W (X : T) (Y : U X). End W. Module G (X : T) (Y Z : U X) (V : W X Y). Definition g := Z.h. End G.
       Module F (X : T) (Y : U X) : T. Definition n := X.n. End F. Declare Module D : T. Module Partly := F D.`,
      [],
    ],
  ])('%s', async ([, text, findings]) => {
    await expectReview(await inOneFile(text), 'ok', findings);
  });

  test('a theorem that is proved from an old axiom, which it names', async () => {
    const repo = await inOneFile('Axiom cheat : False. Theorem t : 1 = 2. «Admitted¦destruct cheat. Qed».');
    expect((await expectReview(repo, 'ok', ['proved t'])).findings[0].after).toBe('It rests on P.A.cheat.');
  });

  test('in HoTT another proof about numbers, but not another path', async ({ skip }) => {
    needs('HoTT.Basics', skip);
    const source = (proof, path) =>
      lines(
        'From HoTT Require Import Basics Spaces.Nat.Core.',
        `Definition fact (n : nat) : n = n. ${proof} Defined.`,
        `Definition held (m : nat) : { n : nat & n = m }. exists m. ${proof.replace(' n;', ' m;')} Defined.`,
        `Definition loop (A : Type) (a : A) (p : a = a) : a = a := ${path}.`,
      );
    const repo = await inOneFile(
      [source('reflexivity.', 'p'), source('destruct n; reflexivity.', 'p')],
      '-arg -noinit -arg -indices-matter',
    );
    await expectReview(repo, 'ok', ['proof_changed fact', 'proof_changed held']);
    repo.write('A.v', source('reflexivity.', 'idpath'));
    await expectReview(repo, 'rejected', ['meaning_changed loop']);
    const cheat = 'Global Instance cheat (A : Type) : IsHProp A. Admitted.\nDefinition loop';
    repo.write('A.v', source('reflexivity.', 'idpath').replace('Definition loop', cheat));
    await expectReview(repo, 'rejected', ['meaning_changed loop', 'added cheat']);
  });

  test('in HoTT a value that held a proof which has gone', async ({ skip }) => {
    needs('HoTT.Basics', skip);
    const repo = await inOneFile(
      `From HoTT Require Import Basics Spaces.Nat.Core. «Definition fact (n : nat) : n = n := idpath.¦»
       Definition held (m : nat) : { n : nat & n = m } := (m; «fact m¦idpath»).`,
      '-arg -noinit -arg -indices-matter',
    );
    await expectReview(repo, 'rejected', ['removed fact', 'proof_changed held']);
  });
});

test('a step under abstract in a loaded file is compared', async () => {
  const repo = await changed({
    _CoqProject: lines('-Q . P', 'A.v'),
    'A.v': 'Lemma todo : False. Admitted. Load "./Part".',
    'Part.v': 'Lemma l : 0 = 0. abstract «auto¦destruct todo». Qed.',
  });
  await expectReview(repo, 'rejected', ['new_assumption l']);
});

describe('a report stays short', () => {
  const many = (write) => lines(...Array.from({ length: 12 }, (_, at) => write(at)));

  test('for a file that is moved', async () => {
    const text = many((at) => `Lemma l${at} : ${at} = ${at}. auto. Qed.`);
    const repo = await changed({ _CoqProject: '-Q . P', 'A.v': [text, undefined], 'B.v': [undefined, text] });
    const { findings } = await expectReview(repo, 'ok', ['moved l0: l1 l2 l3 l4 l5']);
    expect(findings[0].affects.count).toBe(11);
  });

  test('for a file that stops its importers', async () => {
    const user = 'From P Require A.';
    const repo = await changed({ _CoqProject: '-Q . P', 'A.v': '«¦Nonsense.»', 'U.v': user, 'V.v': user });
    await expectReview(repo, 'rejected', [`broken: ${repo.path('U.v')} ${repo.path('V.v')}`]);
  });

  test('for a notation that changes many long statements, and shows the part that differs', async () => {
    const long = (at) => `Lemma l${at} : ${'0 = 0 -> '.repeat(30)} ${at} ~ ${at}. auto. Qed.`;
    const repo = await inOneFile(`Notation "x ~ y" := («x = y¦x <= y») (at level 70).\n${many(long)}`);
    const [finding] = (await expectReview(repo, 'rejected', ['meaning_changed l0: l1 l2 l3 l4 l5'])).findings;
    expect([finding.before, finding.after]).toEqual([
      expect.stringMatching(/^… .{0,40} @eq nat O O$/),
      expect.stringMatching(/^… .{0,40} le O O$/),
    ]);
  });
});

describe('a new bound on a Type', () => {
  const BIG = 'Record Big := { car : Type }.';
  const theorem = (step) => `Theorem t (A B : Type) (x : A) (y : B) : x = x. ${step} reflexivity. Qed.`;
  test.for([
    [
      'from a new import weakens',
      { 'B.v': BIG, 'A.v': `«¦Require P.B.» ${theorem('«¦pose (B.Build_Big A).»')}` },
      ['meaning_changed t'],
    ],
    [
      'from a later lemma weakens',
      {
        'A.v': `${theorem('')} Lemma z : True. «¦pose (u := Type). pose (t : forall (A B : u) (x : A) (y : B), x = x).» auto. Qed.`,
      },
      ['meaning_changed t'],
    ],
    [
      'from a tactic of another file weakens',
      { 'B.v': `${BIG} Ltac go A := «idtac¦pose (Build_Big A)».`, 'A.v': `Require Import P.B. ${theorem('go A.')}` },
      ['meaning_changed t'],
    ],
    [
      'in the definition that is its statement weakens',
      {
        'B.v': `${BIG} Definition Refl := forall (A : Type) (x : A), x = x.`,
        'A.v': 'Require Import P.B. Lemma t : Refl. intros A x. «¦pose (Build_Big A).» reflexivity. Qed.',
      },
      ['meaning_changed t'],
    ],
    [
      'is not seen in a new name for the old one',
      { 'A.v': `Record «Big¦Large» := mk { car : Type }. ${theorem('pose (mk A).')}` },
      [expect.stringMatching(/^renamed Large/)],
    ],
  ])('%s', async ([title, files, findings]) => {
    await expectReview(
      await changed({ _CoqProject: '-Q . P', ...files }),
      title.endsWith('weakens') ? 'rejected' : 'ok',
      findings,
    );
  });
});

test.for(['\n', ' '])('an option of extraction counts for the program below it, after %j', async (space) => {
  const repo = await inOneFile(
    `Require Extraction. Definition f : bool. exact true. Qed.\n«¦Unset Extraction AccessOpaque.»${space}Extraction "f.ml" f.\n`,
  );
  const { findings } = await expectReview(repo, 'rejected', ['meaning_changed Extraction "f.ml" f.']);
  expect(findings[0].after).toBe('Extraction AccessOpaque: off');
});

test('a new theorem is said to rest on an axiom that it brings from a library', async () => {
  const repo = await inOneFile(
    'Check 1. «¦Require Classical. Lemma t P : P \\/ ~ P. apply Classical_Prop.classic. Qed.»',
  );
  expect((await expectReview(repo, 'ok', ['added t'])).findings[0].after).toMatch(/rests on \S+\.classic/);
});

test('an implication that becomes an equivalence is more general', async () => {
  const repo = await inOneFile('Lemma v (a b : nat) : a = b «->¦<->» S a = S b. Proof. «¦split;» congruence. Qed.');
  await expectReview(repo, 'ok', ['generalised v']);
});
