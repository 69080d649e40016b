// Reads what `Locate` prints.

export interface Located {
  kind: string;
  path: string;
  /** Whether the name that was asked about means this, as it stands. */
  visible: boolean;
}

export function readLocated(answer: string): Located[] {
  const entries = answer.replace(/\s+\(/g, ' (').split('\n');
  return entries.flatMap((entry) => {
    const [, kind, path] =
      /^(Constant|Inductive|Constructor|Notation|Abbreviation|Ltac|Module(?: Type)?|Variable) ([^\s"]+)/.exec(entry) ??
      [];
    return kind && path ? [{ kind, path, visible: !entry.includes('(shorter name') }] : [];
  });
}
