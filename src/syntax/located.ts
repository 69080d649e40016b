// Reads what `Locate` prints.

export interface Located {
  kind: string;
  path: string;
  /** Whether the name that was asked about means this, as it stands. */
  visible: boolean;
}

const LOCATED = /^(Constant|Inductive|Constructor|Notation|Abbreviation|Ltac|Module(?: Type)?|Variable) +([^\s"]+)/;

/** Rocq indents the lines that continue an entry, but for the type of a section variable. */
export function entriesOf(answer: string): string[] {
  return answer
    .trim()
    .replace(/\n+[ \t]+|\n(?=: )/g, ' ')
    .split(/\n+/);
}

export function readLocated(answer = ''): Located[] {
  return entriesOf(answer.replace(/\s+\(/g, ' (')).flatMap((entry) => {
    const [, kind, path] = LOCATED.exec(entry) ?? [];
    return kind && path ? [{ kind, path, visible: !entry.includes('(shorter name') }] : [];
  });
}
