(** A language of numbers and of vectors whose type holds their length, and its type safety. *)

Inductive ty : Type :=
| Nat
| Vec (n : nat).

Inductive tm : Type :=
| Zero
| Succ (t : tm)
| Nil
| Cons (x xs : tm)
| Head (xs : tm)
| Tail (xs : tm).

Inductive value : tm -> Prop :=
| V_Zero : value Zero
| V_Succ t : value t -> value (Succ t)
| V_Nil : value Nil
| V_Cons x xs : value x -> value xs -> value (Cons x xs).

(** [Head] and [Tail] ask for a vector that is not empty, so neither gets stuck on [Nil]. *)
Inductive typed : tm -> ty -> Prop :=
| T_Zero : typed Zero Nat
| T_Succ t : typed t Nat -> typed (Succ t) Nat
| T_Nil : typed Nil (Vec 0)
| T_Cons x xs n : typed x Nat -> typed xs (Vec n) -> typed (Cons x xs) (Vec (S n))
| T_Head xs n : typed xs (Vec (S n)) -> typed (Head xs) Nat
| T_Tail xs n : typed xs (Vec (S n)) -> typed (Tail xs) (Vec n).

Inductive step : tm -> tm -> Prop :=
| S_Succ t t' : step t t' -> step (Succ t) (Succ t')
| S_ConsLeft x x' xs : step x x' -> step (Cons x xs) (Cons x' xs)
| S_ConsRight x xs xs' : value x -> step xs xs' -> step (Cons x xs) (Cons x xs')
| S_Head xs xs' : step xs xs' -> step (Head xs) (Head xs')
| S_HeadCons x xs : value (Cons x xs) -> step (Head (Cons x xs)) x
| S_Tail xs xs' : step xs xs' -> step (Tail xs) (Tail xs')
| S_TailCons x xs : value (Cons x xs) -> step (Tail (Cons x xs)) xs.

#[local] Hint Constructors value typed step : core.

Theorem preservation : forall t t' A, step t t' -> typed t A -> typed t' A.
Proof.
Admitted.

Theorem progress : forall t A, typed t A -> value t \/ exists t', step t t'.
Proof.
Admitted.
