(** Binary trees: the library that both applications import. *)

Inductive tree : Type :=
| Leaf
| Node (left : tree) (label : nat) (right : tree).

Fixpoint size (t : tree) : nat :=
  match t with
  | Leaf => 0
  | Node l _ r => S (size l + size r)
  end.

Fixpoint mirror (t : tree) : tree :=
  match t with
  | Leaf => Leaf
  | Node l x r => Node (mirror r) x (mirror l)
  end.

Theorem mirror_twice : forall t, mirror (mirror t) = t.
Proof.
Admitted.
