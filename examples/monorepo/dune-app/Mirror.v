(** An application that dune builds, and whose proof uses a theorem of the library. *)

From Lib Require Import Tree.

Theorem mirror_injective : forall s t, mirror s = mirror t -> s = t.
Proof.
Admitted.
