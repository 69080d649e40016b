(** PCF with references: a step keeps the type of a term and a well-typed heap. *)

From Coq Require Import Arith Lia List.
Import ListNotations.

(** * Syntax *)

Inductive ty : Type :=
| TNat
| TBool
| TUnit
| TArrow (A B : ty)
| TRef (A : ty).

(** Variables are de Bruijn indices, and a location is a position in the heap. *)
Inductive tm : Type :=
| Var (x : nat)
| Num (n : nat)
| Bool (b : bool)
| Unit
| Succ (t : tm)
| Pred (t : tm)
| IsZero (t : tm)
| If (c t e : tm)
| Lam (A : ty) (body : tm)
| App (f a : tm)
| Fix (f : tm)
| Ref (t : tm)
| Deref (r : tm)
| Assign (r t : tm)
| Loc (l : nat).

Inductive value : tm -> Prop :=
| V_Num n : value (Num n)
| V_Bool b : value (Bool b)
| V_Unit : value Unit
| V_Lam A body : value (Lam A body)
| V_Loc l : value (Loc l).

(** Rebuilds a term, with [f k x] for the variable [x] under [k] binders. *)
Fixpoint map_vars (f : nat -> nat -> tm) (k : nat) (t : tm) : tm :=
  match t with
  | Var x => f k x
  | Num _ | Bool _ | Unit | Loc _ => t
  | Succ t => Succ (map_vars f k t)
  | Pred t => Pred (map_vars f k t)
  | IsZero t => IsZero (map_vars f k t)
  | If c t e => If (map_vars f k c) (map_vars f k t) (map_vars f k e)
  | Lam A body => Lam A (map_vars f (S k) body)
  | App g a => App (map_vars f k g) (map_vars f k a)
  | Fix g => Fix (map_vars f k g)
  | Ref t => Ref (map_vars f k t)
  | Deref r => Deref (map_vars f k r)
  | Assign r t => Assign (map_vars f k r) (map_vars f k t)
  end.

(** [shift d k t] adds [d] to every variable from [k] on. *)
Definition shift (d : nat) : nat -> tm -> tm :=
  map_vars (fun k x => if x <? k then Var x else Var (d + x)).

(** [subst s k t] puts [s] for the variable [k], and closes the gap. *)
Definition subst (s : tm) : nat -> tm -> tm :=
  map_vars (fun k x => if x <? k then Var x else if x =? k then shift k 0 s else Var (x - 1)).

(** * Evaluation *)

Definition heap := list tm.

Fixpoint update (h : heap) (l : nat) (v : tm) : heap :=
  match h, l with
  | [], _ => []
  | _ :: rest, 0 => v :: rest
  | cell :: rest, S l => cell :: update rest l v
  end.

Inductive step : tm -> heap -> tm -> heap -> Prop :=
| S_Succ t h t' h' : step t h t' h' -> step (Succ t) h (Succ t') h'
| S_SuccNum n h : step (Succ (Num n)) h (Num (S n)) h
| S_Pred t h t' h' : step t h t' h' -> step (Pred t) h (Pred t') h'
| S_PredNum n h : step (Pred (Num n)) h (Num (n - 1)) h
| S_IsZero t h t' h' : step t h t' h' -> step (IsZero t) h (IsZero t') h'
| S_IsZeroNum n h : step (IsZero (Num n)) h (Bool (n =? 0)) h
| S_If c t e h c' h' : step c h c' h' -> step (If c t e) h (If c' t e) h'
| S_IfTrue t e h : step (If (Bool true) t e) h t h
| S_IfFalse t e h : step (If (Bool false) t e) h e h
| S_AppLeft f a h f' h' : step f h f' h' -> step (App f a) h (App f' a) h'
| S_AppRight f a h a' h' : value f -> step a h a' h' -> step (App f a) h (App f a') h'
| S_Beta A body v h : value v -> step (App (Lam A body) v) h (subst v 0 body) h
| S_Fix f h f' h' : step f h f' h' -> step (Fix f) h (Fix f') h'
| S_Unroll A body h : step (Fix (Lam A body)) h (subst (Fix (Lam A body)) 0 body) h
| S_Ref t h t' h' : step t h t' h' -> step (Ref t) h (Ref t') h'
| S_Alloc v h : value v -> step (Ref v) h (Loc (length h)) (h ++ [v])
| S_Deref r h r' h' : step r h r' h' -> step (Deref r) h (Deref r') h'
| S_Read l v h : nth_error h l = Some v -> step (Deref (Loc l)) h v h
| S_AssignLeft r t h r' h' : step r h r' h' -> step (Assign r t) h (Assign r' t) h'
| S_AssignRight r t h t' h' : value r -> step t h t' h' -> step (Assign r t) h (Assign r t') h'
| S_Write l v h : value v -> l < length h -> step (Assign (Loc l) v) h Unit (update h l v).

(** * Typing *)

(** [G] gives the types of the variables, and the store typing [ST] those of the locations. *)
Inductive typed (ST : list ty) : list ty -> tm -> ty -> Prop :=
| T_Var G x A : nth_error G x = Some A -> typed ST G (Var x) A
| T_Num G n : typed ST G (Num n) TNat
| T_Bool G b : typed ST G (Bool b) TBool
| T_Unit G : typed ST G Unit TUnit
| T_Succ G t : typed ST G t TNat -> typed ST G (Succ t) TNat
| T_Pred G t : typed ST G t TNat -> typed ST G (Pred t) TNat
| T_IsZero G t : typed ST G t TNat -> typed ST G (IsZero t) TBool
| T_If G c t e A : typed ST G c TBool -> typed ST G t A -> typed ST G e A -> typed ST G (If c t e) A
| T_Lam G A body B : typed ST (A :: G) body B -> typed ST G (Lam A body) (TArrow A B)
| T_App G f a A B : typed ST G f (TArrow A B) -> typed ST G a A -> typed ST G (App f a) B
| T_Fix G f A : typed ST G f (TArrow A A) -> typed ST G (Fix f) A
| T_Ref G t A : typed ST G t A -> typed ST G (Ref t) (TRef A)
| T_Deref G r A : typed ST G r (TRef A) -> typed ST G (Deref r) A
| T_Assign G r t A : typed ST G r (TRef A) -> typed ST G t A -> typed ST G (Assign r t) TUnit
| T_Loc G l A : nth_error ST l = Some A -> typed ST G (Loc l) (TRef A).

#[local] Hint Constructors typed : core.

Definition extends (ST' ST : list ty) : Prop := exists more, ST' = ST ++ more.

(** Each cell holds a closed term of the type that the store typing gives it. *)
Definition heap_typed (ST : list ty) (h : heap) : Prop := Forall2 (typed ST []) h ST.

(** * Store extension *)

Lemma extends_refl ST : extends ST ST.
Proof.
Admitted.

Lemma extends_lookup ST' ST l A :
  extends ST' ST -> nth_error ST l = Some A -> nth_error ST' l = Some A.
Proof.
Admitted.

Lemma store_weakening ST' ST G t A : extends ST' ST -> typed ST G t A -> typed ST' G t A.
Proof.
Admitted.

(** * Shifting, weakening and substitution *)

Lemma shifting ST G1 D G2 t A :
  typed ST (G1 ++ G2) t A -> typed ST (G1 ++ D ++ G2) (shift (length D) (length G1) t) A.
Proof.
Admitted.

Lemma weakening ST D G t A : typed ST G t A -> typed ST (D ++ G) (shift (length D) 0 t) A.
Proof.
Admitted.

Lemma substitution ST G1 G2 s B t A :
  typed ST (G1 ++ B :: G2) t A -> typed ST G2 s B -> typed ST (G1 ++ G2) (subst s (length G1) t) A.
Proof.
Admitted.

(** * The heap *)

Lemma heap_lookup ST h l v A :
  heap_typed ST h -> nth_error h l = Some v -> nth_error ST l = Some A -> typed ST [] v A.
Proof.
Admitted.

Lemma heap_update ST h l v A :
  heap_typed ST h -> nth_error ST l = Some A -> typed ST [] v A -> heap_typed ST (update h l v).
Proof.
Admitted.

Lemma heap_alloc ST h v A :
  heap_typed ST h -> typed ST [] v A ->
  heap_typed (ST ++ [A]) (h ++ [v]) /\ nth_error (ST ++ [A]) (length h) = Some A.
Proof.
Admitted.

(** * Preservation *)

Theorem preservation t h t' h' ST A :
  step t h t' h' -> typed ST [] t A -> heap_typed ST h ->
  exists ST', extends ST' ST /\ typed ST' [] t' A /\ heap_typed ST' h'.
Proof.
Admitted.
