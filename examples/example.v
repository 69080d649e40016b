(** A small case for each tool. example.json holds the calls that finish this file. *)

Fixpoint double (n : nat) : nat :=
  match n with
  | 0 => 0
  | S m => S (S (double m))
  end.

(** Goals that read alike share a hash, so one call fills them all. *)
Lemma nested : (True /\ True) /\ True.
Proof.
Admitted.

(** Candidates are tried without writing, and a failing tactic writes nothing. *)
Lemma and_swap : forall P Q : Prop, P /\ Q -> Q /\ P.
Proof.
Admitted.

(** A numbered state is a place to explore from. *)
Lemma negb_twice : forall b, negb (negb b) = b.
Proof.
  intros b.
Admitted.

(** The library has the lemma that this induction needs. *)
Lemma double_plus : forall n, double n = n + n.
Proof.
  induction n as [| n IH]; simpl.
  - reflexivity.
  - admit.
Admitted.

(** The last step is a wrong turn. *)
Lemma or_swap : forall P Q : Prop, P \/ Q -> Q \/ P.
Proof.
  intros P Q H.
  left.
Admitted.

(** The whole script is a wrong turn, and the right one needs a lemma. *)
Lemma double_sum : forall n m, double (n + m) = double m + double n.
Proof.
  intros n m.
  destruct m.
Admitted.

(** The statement is false until it is edited. *)
Lemma double_two : double 2 = 5.
Proof.
Admitted.

(** Automation is enough. *)
Lemma double_zero : forall n, n = 0 -> double n = 0 /\ n <= 1.
Proof.
  intros n ->.
  split.
Admitted.

Lemma unused : double 1 = 1.
Proof.
Admitted.
