// A verified optimiser and compiler in three roots, as an agent would come to write it.
//
// `«wrong¦right»` is a first attempt that fails. `⟦before¦after⟧` is what a new constructor in the middle of `expr`
// changes. Each declaration is a paragraph.

export const PROJECT_FILES = {
  'base/_CoqProject': '-Q . Base\n',
  'lang/_CoqProject': '-Q ../base Base\n-Q . Lang\n',
  'app/_CoqProject': '-Q ../base Base\n-Q ../lang Lang\n-Q . App\n',
};

/** The constructor is added once these are finished. */
export const FIRST_HALF = {
  'base/Sums.v': String.raw`Require Import Arith Lia List.
Import ListNotations.

Fixpoint sum (l : list nat) : nat := match l with [] => 0 | x :: r => x + sum r end.

Fixpoint count (x : nat) (l : list nat) : nat :=
  match l with [] => 0 | y :: r => (if x =? y then 1 else 0) + count x r end.

Fixpoint top (l : list nat) : nat := match l with [] => 0 | x :: r => max x (top r) end.

Lemma sum_app a b : sum (a ++ b) = sum a + sum b.
Proof. induction a as [|x a IH]; simpl; lia. Qed.

Lemma sum_rev l : sum (rev l) = sum l.
Proof.
  induction l as [|x l IH]; simpl.
  - reflexivity.
  - «rewrite IH¦rewrite sum_app, IH; simpl». lia.
Qed.

Lemma sum_repeat x n : sum (repeat x n) = n * x.
Proof. induction n; simpl; lia. Qed.

Lemma sum_in x l : In x l -> x <= sum l.
Proof. induction l as [|y l IH]; simpl; intuition lia. Qed.

Lemma count_app x a b : count x (a ++ b) = count x a + count x b.
Proof. induction a; simpl; lia. Qed.

Lemma count_in x l : In x l -> 0 < count x l.
Proof.
  induction l as [|y l IH]; simpl; [easy|].
  intros [->|H].
  - «lia¦rewrite Nat.eqb_refl; lia».
  - specialize (IH H). lia.
Qed.

Lemma count_bound x l : count x l <= length l.
Proof. induction l as [|y l IH]; simpl; [lia|]. destruct (x =? y); lia. Qed.

Lemma top_app a b : top (a ++ b) = max (top a) (top b).
Proof. induction a; simpl; lia. Qed.

Lemma top_in x l : In x l -> x <= top l.
Proof. induction l as [|y l IH]; simpl; intuition lia. Qed.

Lemma top_fresh l : ~ In (S (top l)) l.
Proof. intro H. apply top_in in H. lia. Qed.
`,
  'base/Env.v': String.raw`Require Import Arith.

Definition env := nat -> nat.

Definition set (s : env) (x v : nat) : env := fun y => if x =? y then v else s y.

Lemma set_same s x v : set s x v x = v.
Proof. unfold set. now rewrite «Nat.eqb_eq¦Nat.eqb_refl». Qed.

Lemma set_other s x v y : x <> y -> set s x v y = s y.
Proof. intro H. unfold set. apply Nat.eqb_neq in H. now rewrite H. Qed.

Lemma set_twice s x v w y : set (set s x v) x w y = set s x w y.
Proof. unfold set. now destruct (x =? y). Qed.

Lemma set_own s x y : set s x (s x) y = s y.
Proof. unfold set. destruct (Nat.eqb_spec x y); congruence. Qed.

Lemma set_swap s x y v w z : x <> y -> set (set s x v) y w z = set (set s y w) x v z.
Proof. intro H. unfold set. destruct (Nat.eqb_spec y z), (Nat.eqb_spec x z); congruence. Qed.
`,
  'lang/Expr.v': String.raw`Require Import Arith Lia List.
From Base Require Import Sums Env.
Import ListNotations.

Inductive expr := Num (n : nat) | Var (x : nat) | Add (a b : expr) ⟦| Mul (a b : expr)¦| Sub (a b : expr) | Mul (a b : expr)⟧.

Fixpoint eval (s : env) (e : expr) : nat :=
  match e with
  | Num n => n
  | Var x => s x
  | Add a b => eval s a + eval s b
  ⟦| Mul a b => eval s a¦| Sub a b => eval s a - eval s b
  | Mul a b => eval s a⟧ * eval s b
  end.

Fixpoint size (e : expr) : nat :=
  match e with Num _ | Var _ => 1 | Add a b ⟦| Mul a b => 1¦| Sub a b | Mul a b => 1⟧ + size a + size b end.

Fixpoint vars (e : expr) : list nat :=
  match e with Num _ => [] | Var x => [x] | Add a b ⟦| Mul a b => vars¦| Sub a b | Mul a b => vars⟧ a ++ vars b end.

Fixpoint subst (x : nat) (v e : expr) : expr :=
  match e with
  | Num n => Num n
  | Var y => if x =? y then v else Var y
  | Add a b => Add (subst x v a) (subst x v b)
  ⟦| Mul a b => Mul¦| Sub a b => Sub (subst x v a) (subst x v b)
  | Mul a b => Mul⟧ (subst x v a) (subst x v b)
  end.

Lemma size_pos e : 0 < size e.
Proof. destruct e; simpl; lia. Qed.

Lemma vars_size e : sum (map (fun _ => 1) (vars e)) <= size e.
Proof. induction e; simpl; «lia¦rewrite ?map_app, ?sum_app; lia». Qed.

Lemma eval_agree s t e : (forall x, In x (vars e) -> s x = t x) -> eval s e = eval t e.
Proof.
  induction e; simpl; intro H.
  - reflexivity.
  - auto.
  - rewrite IHe1, IHe2; auto using in_or_app.⟦¦
  - rewrite IHe1, IHe2; auto using in_or_app.⟧
  - rewrite IHe1, IHe2; auto using in_or_app.
Qed.

Lemma eval_unused s x v e : ~ In x (vars e) -> eval (set s x v) e = eval s e.
Proof. intro H. apply eval_agree. intros y Hy. apply set_other. congruence. Qed.

Lemma eval_fresh s v e : eval (set s (S (top (vars e))) v) e = eval s e.
Proof. apply eval_unused, top_fresh. Qed.

Lemma eval_closed s t e : vars e = [] -> eval s e = eval t e.
Proof. intro H. apply eval_agree. now rewrite H. Qed.

Lemma eval_subst s x v e : eval s (subst x v e) = eval (set s x (eval s v)) e.
Proof.
  induction e as [n|y|a IHa b IHb⟦¦|a IHa b IHb⟧|a IHa b IHb]; simpl; try congruence.
  «reflexivity¦unfold set; now destruct (x =? y)».
Qed.

Lemma subst_self x e : subst x (Var x) e = e.
Proof.
  induction e; simpl.
  - reflexivity.
  - destruct (Nat.eqb_spec x x0); congruence.
  - now rewrite IHe1, IHe2.⟦¦
  - now rewrite IHe1, IHe2.⟧
  - now rewrite IHe1, IHe2.
Qed.

Lemma subst_size x v e : size e <= size (subst x v e).
Proof. induction e; simpl; try lia. destruct (x =? x0); [apply size_pos|auto]. Qed.
`,
  'lang/Opt.v': String.raw`Require Import Arith Lia.
From Base Require Import Env.
From Lang Require Import Expr.

Definition literal (e : expr) : option nat := match e with Num n => Some n | _ => None end.

Definition add (a b : expr) : expr :=
  match literal a, literal b with Some n, Some m => Num (n + m) | Some 0, _ => b | _, _ => Add a b end.

Definition mul (a b : expr) : expr :=
  match literal a, literal b with Some n, Some m => Num (n * m) | Some 0, _ => Num 0 | _, _ => Mul a b end.

Fixpoint opt (e : expr) : expr :=
  match e with Add a b => add (opt a) (opt b) ⟦| Mul¦| Sub a b => Sub (opt a) (opt b) | Mul⟧ a b => mul (opt a) (opt b) | _ => e end.

Definition equiv (a b : expr) : Prop := forall s, eval s a = eval s b.

Lemma literal_eval s e n : literal e = Some n -> eval s e = n.
Proof. destruct e; simpl; congruence. Qed.

Lemma add_eval s a b : eval s (add a b) = eval s a + eval s b.
Proof.
  unfold add. destruct (literal a) as [n|] eqn:A; [|reflexivity].
  rewrite (literal_eval s a n A). destruct (literal b) as [m|] eqn:B.
  - rewrite (literal_eval s b m B). now destruct n.
  - destruct n; simpl; «reflexivity¦rewrite ?(literal_eval s a _ A); reflexivity».
Qed.

Lemma mul_eval s a b : eval s (mul a b) = eval s a * eval s b.
Proof.
  unfold mul. destruct (literal a) as [n|] eqn:A; [|reflexivity].
  rewrite (literal_eval s a n A). destruct (literal b) as [m|] eqn:B.
  - rewrite (literal_eval s b m B). now destruct n.
  - destruct n; simpl; rewrite ?(literal_eval s a _ A); reflexivity.
Qed.

Lemma add_size a b : size (add a b) <= 1 + size a + size b.
Proof. unfold add. destruct (literal a) as [[|n]|], (literal b); simpl; lia. Qed.

Lemma mul_size a b : size (mul a b) <= 1 + size a + size b.
Proof. unfold mul. destruct (literal a) as [[|n]|], (literal b); simpl; lia. Qed.

Theorem opt_sound e : equiv (opt e) e.
Proof.
  intro s. induction e; simpl.
  - reflexivity.
  - reflexivity.
  - rewrite add_eval. congruence.⟦¦
  - congruence.⟧
  - rewrite «mul_evals¦mul_eval». congruence.
Qed.

Theorem opt_size e : size (opt e) <= size e.
Proof.
  induction e; simpl.
  - lia.
  - lia.
  - pose proof (add_size (opt e1) (opt e2)). lia.⟦¦
  - lia.⟧
  - pose proof (mul_size (opt e1) (opt e2)). lia.
Qed.

Lemma equiv_trans a b c : equiv a b -> equiv b c -> equiv a c.
Proof. intros H K s. now rewrite H. Qed.

Lemma opt_twice e : equiv (opt (opt e)) e.
Proof. eapply equiv_trans; apply opt_sound. Qed.
`,
};

export const SECOND_HALF = {
  'app/Machine.v': String.raw`Require Import Lia List.
From Base Require Import Env.
Import ListNotations.

Inductive instr := Push (n : nat) | Load (x : nat) | Op (f : nat -> nat -> nat).

Definition step (s : env) (k : list nat) (i : instr) : list nat :=
  match i, k with
  | Push n, _ => n :: k
  | Load x, _ => s x :: k
  | Op f, b :: a :: r => f a b :: r
  | Op _, _ => k
  end.

Fixpoint run (s : env) (p : list instr) (k : list nat) : list nat :=
  match p with [] => k | i :: r => run s r (step s k i) end.

Lemma run_app s p q k : run s (p ++ q) k = run s q (run s p k).
Proof. «induction p; simpl; congruence¦revert k; induction p; simpl; auto». Qed.

Lemma run_one s i k : run s [i] k = step s k i.
Proof. reflexivity. Qed.

Lemma run_last s p i k : run s (p ++ [i]) k = step s (run s p k) i.
Proof. now rewrite run_app. Qed.

Lemma step_grows s k i : length (step s k i) <= S (length k).
Proof. destruct i; simpl; try lia. destruct k as [|b [|a r]]; simpl; lia. Qed.

Lemma step_keeps s k i : k <> [] -> step s k i <> [].
Proof. destruct i, k as [|b [|a r]]; simpl; congruence. Qed.

Lemma run_grows s p k : length (run s p k) <= length p + length k.
Proof.
  revert k. induction p as [|i p IH]; simpl; intro k; [lia|].
  specialize (IH (step s k i)). pose proof (step_grows s k i). lia.
Qed.

Lemma run_keeps s p k : k <> [] -> run s p k <> [].
Proof. revert k. induction p; simpl; auto using step_keeps. Qed.

Lemma step_agree s t k i : (forall x, s x = t x) -> step s k i = step t k i.
Proof. intro H. destruct i; simpl; congruence. Qed.

Lemma run_agree s t p k : (forall x, s x = t x) -> run s p k = run t p k.
Proof. intro H. revert k. induction p; simpl; intro k; [easy|]. now rewrite (step_agree s t). Qed.
`,
  'app/Compile.v': String.raw`Require Import Lia List.
From Base Require Import Env.
From Lang Require Import Expr Opt.
From App Require Import Machine.
Import ListNotations.

Fixpoint compile (e : expr) : list instr :=
  match e with
  | Num n => [Push n]
  | Var x => [Load x]
  | Add a b => compile a ++ compile b ++ [Op Nat.add]
  | Sub a b => compile a ++ compile b ++ [Op Nat.sub]
  | Mul a b => compile a ++ compile b ++ [Op Nat.mul]
  end.

Lemma length_both (p q : list instr) : length (p ++ q) = length p + length q.
Proof. induction p; simpl; auto. Qed.

Theorem compile_sound s e k : run s (compile e) k = eval s e :: k.
Proof. revert k. induction e; intro k; simpl; «rewrite ?run_app, ?IHe1¦rewrite ?run_app, ?IHe1, ?IHe2»; reflexivity. Qed.

Lemma compile_length e : length (compile e) = size e.
Proof. induction e; simpl; rewrite ?length_both; simpl; lia. Qed.

Lemma compile_not_empty e : compile e <> [].
Proof. intro H. pose proof (compile_length e) as L. rewrite H in L. pose proof (size_pos e). simpl in L. lia. Qed.

Theorem optimised_sound s e : run s (compile (opt e)) [] = [eval s e].
Proof. now rewrite compile_sound, opt_sound. Qed.

Theorem optimised_shorter e : length (compile (opt e)) <= length (compile e).
Proof. rewrite «compile_length¦!compile_length». apply opt_size. Qed.

Lemma compile_equiv s a b k : equiv a b -> run s (compile a) k = run s (compile b) k.
Proof. intro H. now rewrite !compile_sound, H. Qed.

Lemma compile_subst s x v e : run s (compile (subst x v e)) [] = run (set s x (eval s v)) (compile e) [].
Proof. now rewrite !compile_sound, eval_subst. Qed.
`,
};
