// The words with which Rocq's commands begin, by what the commands do.

const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

/** Always open a proof. */
export const THEOREMS = words('Lemma Theorem Fact Remark Corollary Proposition Property Goal');

/** Open a proof when they have no body. */
export const DEFINITIONS = words('Definition Example Fixpoint CoFixpoint Instance Let SubClass');

export const TYPES = words('Inductive CoInductive Variant Record Structure Class');

export const AXIOMS = words('Axiom Axioms Parameter Parameters Conjecture Conjectures');

export const VARIABLES = words('Variable Variables Hypothesis Hypotheses Context');

export const TERMINATORS = words('Qed Defined Admitted Abort Save');

export const QUERIES = words(`
  About Check Compute Eval Guarded Inspect Locate Print Search SearchHead SearchPattern SearchRewrite Show Test
  Validate`);

/** Commands that go back to an earlier state. */
export const NAVIGATION = words('Undo Restart Reset Back BackTo');

/** Commands that reach outside the prover: to the disk, or to the process itself. */
export const EXTERNAL = words('Cd Write Restore Drop Quit Load Extraction Separate Elpi QuickChick');

const OTHERS = words(`
  Abbreviation Add Admit Arguments Attributes Bind Canonical Close Coercion Collection Combined Comments Constraint
  Create Debug Declare Delimit Derive Disable Enable End Equations Existing Export Extract Final Format From Function
  Functional Generalizable Generate HB Hint Identity Implicit Import Include Infix Ltac Ltac2 Module Next Notation
  Number Obligation Obligations Opaque Open Prenex Preterm Primitive Proof Pwd Recursive Register Remove Require
  Reserved Rewrite Scheme Section Set Solve Sort Sorts Strategy String Symbol Symbols Tactic Transparent Type
  Typeclasses Undelimit Universe Universes Unset`);

export const COMMANDS: ReadonlySet<string> = new Set(
  [THEOREMS, DEFINITIONS, TYPES, AXIOMS, VARIABLES, TERMINATORS, QUERIES, NAVIGATION, EXTERNAL, OTHERS].flatMap(
    (group) => [...group],
  ),
);

/** The commands of which it is known when they open a proof. Any other may be a plugin's. */
export const UNDERSTOOD: ReadonlySet<string> = new Set(
  [THEOREMS, DEFINITIONS, TYPES, AXIOMS, VARIABLES, TERMINATORS, QUERIES, NAVIGATION]
    .flatMap((group) => [...group])
    .concat('Section', 'Module', 'End', 'Proof', 'Require', 'From'),
);
