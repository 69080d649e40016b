(** An application whose proof depends on how the library defines [size]. *)

From Lib Require Import Tree.

Fixpoint spine (n : nat) : tree :=
  match n with
  | 0 => Leaf
  | S m => Node (spine m) n Leaf
  end.

Theorem size_spine : forall n, size (spine n) = n.
Proof.
Admitted.
