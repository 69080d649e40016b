// The pieces from which random repositories are made. `«a¦b»` is a choice that an edit can change, and `#` stands for
// the piece's number, so every name occurs once in a repository.

const ENDING =
  '«auto using le_0_n. Qed.¦auto using le_0_n. Defined.¦crush. Qed.¦Admitted.¦apply todo. Qed.¦abstract auto using le_0_n. Qed.¦fail. Qed.»';

/** The first file opens with this. Its options reach the others through their imports. */
export const PRELUDE = {
  text: `Lemma todo (P : Prop) : P. Admitted.
Ltac crush := «auto using le_0_n¦solve [auto using le_0_n]¦apply todo».
Class Size := size : nat.
#[export] Instance usual : Size := «1¦2».
«¦#[export] Set Universe Polymorphism.¦#[export] Set Default Proof Using "All".¦#[export] Set Default Proof Using "Type".»`,
  proofs: ['todo'],
  values: ['usual'],
};

/**
 * Each takes a function that gives a number in scope. `values` and `proofs` are what the judge prints, after it has run
 * `observer`; `computed` values hold proofs, so only their results count. `numbers` may be used further down, and
 * `plain` names are written once at the top level, so that a tool can be asked to rename or move them.
 */
export const FEATURES = {
  definition: (number) => ({
    text: `Definition d# := ${number()} + «1¦2».
Lemma l# : «0 <= d#¦d# = d#¦True». Proof. ${ENDING}`,
    values: ['d#'],
    proofs: ['l#'],
    numbers: ['d#'],
    plain: ['d#', 'l#'],
  }),
  section: (number) => ({
    text: `Section S#. Variable n# : nat. Hypothesis H# : n# < 0.
Definition e# := n# + ${number()}.
Lemma s# : n# = n#. «Proof.¦Proof with auto using I.¦Proof using H#.» «reflexivity. Qed.¦inversion H#. Qed.¦Admitted.»
Lemma t# : S n# = S n#. Proof. «f_equal; exact s#¦reflexivity». Qed.
End S#.
Lemma u# : 0 = 0. Proof. «reflexivity¦exact (s# 0)¦exact (t# 0)». Qed.`,
    values: ['e#'],
    proofs: ['s#', 't#', 'u#'],
    plain: ['e#', 's#', 't#', 'u#'],
  }),
  modules: (number) => ({
    text: `Module One#. Module Config#. Definition c# := «1¦3». End Config#. End One#.
Module Two#. Module Config#. Definition c# := 2. End Config#. End Two#.
Import One#. «¦Import Two#.»
Module Wide#. Include Config#. Definition w# := c# + ${number()}. End Wide#.
Lemma m# : 0 <= Wide#.w#. Proof. ${ENDING}`,
    values: ['One#.Config#.c#', 'Two#.Config#.c#', 'Wide#.c#', 'Wide#.w#'],
    proofs: ['m#'],
    numbers: ['Wide#.w#'],
    plain: ['m#'],
  }),
  functor: (number) => ({
    text: `Module Type T#. Parameter p# : nat. «¦Axiom small# : p# < 9.» End T#.
Module F# (X : T#). Definition r# := X.p# + «${number()}¦7».
Lemma g# : «0 <= r#¦r# = r#». Proof. ${ENDING} End F#.
Module Low#. Definition p# := 1. Lemma small# : p# < 9. Proof. repeat constructor. Qed. End Low#.
Module High#. Definition p# := 5. Lemma small# : p# < 9. Proof. repeat constructor. Qed. End High#.
Module Made# := F# «Low#¦High#».`,
    observer: 'Declare Module Any# : T#. Module Seen# := F# Any#.',
    values: ['Made#.r#', 'Seen#.r#'],
    proofs: ['Made#.g#', 'Seen#.g#'],
    premises: ['Any#.small#'],
    numbers: ['Made#.r#'],
  }),
  sealed: () => ({
    text: `Module Type Face#. Parameter q# : nat. Axiom fine# : 0 <= q#. End Face#.
Module Sealed# : Face#. Definition q# := 3. Lemma fine# : 0 <= q#. Proof. ${ENDING.replace(/¦[^¦]*Defined\./, '')} End Sealed#.
Definition secret# : nat. Proof. exact «1¦2». Qed.`,
    values: ['secret#'],
    proofs: ['Sealed#.fine#'],
    numbers: ['Sealed#.q#', 'secret#'],
    plain: ['secret#'],
  }),
  instance: () => ({
    text: `«#[export]¦#[local]¦#[global]» Instance big# : Size := «5¦6».
Class Fine# : Prop := fine_of# : 0 <= 1.
#[export] Instance : Fine#. Proof. red. ${ENDING}`,
    values: ['big#'],
    proofs: ['Fine#_instance_0'],
    plain: ['big#'],
  }),
  implicit: () => ({
    text: `Definition chosen# : nat := size.
Lemma k# : size <= size. Proof. ${ENDING}`,
    values: ['chosen#'],
    proofs: ['k#'],
    numbers: ['chosen#'],
    plain: ['chosen#', 'k#'],
  }),
  universes: () => ({
    text: `«¦Polymorphic¦Monomorphic» Definition id# (A : Type) (x : A) := x.
Definition U# := Type. Definition V# := Type.
Lemma below# : True. Proof. «exact I¦pose (U# : V#); exact I». Qed.
Lemma above# : True. Proof. «exact I¦pose (V# : U#); exact I¦pose (id# _ id#); exact I». Qed.`,
    values: ['id#', 'U#', 'V#'],
    typings: ['U# : V#', 'V# : U#'],
    proofs: ['below#', 'above#'],
    plain: ['below#', 'above#'],
  }),
  program: (number) => ({
    text: `Require Coq.Program.Tactics. Local Obligation Tactic := idtac.
Program Definition o# (k : nat) (_ : k < 5) : { n : nat | 0 <= n } := exist _ (${number()} + «1¦2») _.
Next Obligation. intros; simpl. ${ENDING.replace(/¦abstract[^¦]*/, '')}`,
    computed: { 'o#': 'fun k h => proj1_sig (o# k h)' },
  }),
  type: (number) => ({
    text: `Inductive tree# := Leaf# | Node# (l : tree#)«¦ (r : nat)».
Fixpoint depth# (t : tree#) : nat := «match t with Leaf# => ${number()} | _ => 1 end¦0».
Local Notation "x ~# y" := («x <= y¦x = y») (at level 70).
Lemma same# t : depth# t ~# depth# t. Proof. ${ENDING}`,
    values: ['tree#', 'tree#_rect', 'depth#'],
    proofs: ['same#'],
    plain: ['tree#', 'Leaf#', 'depth#', 'same#'],
  }),
  load: () => ({
    text: 'Load part#.',
    part: `Definition loaded# := «1¦2». Lemma of_loaded# : 0 <= loaded#. Proof. ${ENDING}`,
    values: ['loaded#'],
    proofs: ['of_loaded#'],
    numbers: ['loaded#'],
  }),
};
