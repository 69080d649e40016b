// The names that Rocq gives to declarations that nobody has named.

/** In any text: what `abstract` and `rewrite` declare inside a proof. */
export const MADE_IN_PROOF = /_sub(?:proof|term)\d*(?![\w'])|\binternal_\w+_(?:rew|sym)/;
/** What tactics, `Program` and `Hint Resolve ->` declare beside a proof. */
export const AUXILIARY = /(?:_subproof|_subterm|_obligation_|_proj_(?:l2r|r2l))\d*$|(?:^|\.)internal_[^.]+$/;
export const UNNAMED_GOAL = /(?:^|\.)Unnamed_thm(\d*)$/;
/** What is assumed under a name that Rocq made up was admitted, since an axiom gets its name from its author. */
export const UNNAMED_PROOF = new RegExp(`(?:_obligation_|_instance_)\\d+$|${UNNAMED_GOAL.source}`);

/** As `abstract tactic using name` does. */
export function givesNameToAbstract(code: string): boolean {
  if (!code.includes('abstract')) return false;
  if (/\babstract\b(?:[^.;|()[\]]|\.\S)*\busing\b/.test(code)) return true;
  const flatter = code.replace(/\([^()]*\)|\[[^[\]]*\]/g, ' _ ');
  return flatter !== code && givesNameToAbstract(flatter);
}
