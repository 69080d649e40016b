// Reads what `Locate` prints.

export interface Located {
  kind: string;
  path: string;
  /** Whether the name that was asked about means this, as it stands. */
  visible: boolean;
}

const LOCATED = /^(Constant|Inductive|Constructor|Notation|Abbreviation|Ltac|Module(?: Type)?|Variable) +([^\s"]+)/;

/** Rocq indents the lines that continue an entry, but for the type of a section variable and, in coqidetop, a `match`. */
export function entriesOf(answer: string): string[] {
  return answer
    .trim()
    .replace(/\n+[ \t]+|\n(?=[:|] |(?:end|with|for)(?![\w'.]))/g, ' ')
    .split(/\n+/);
}

/** What the name means in each namespace. A qualified one that is longer than it need be still means something. */
export function meaningsOf(name: string, answer: string): Located[] {
  const spare = /\s+\(shorter\s+name\s[^()]*?(\S+?)(?:\)|,)/g;
  const trimmed = answer.replace(spare, (remark, shorter: string) => (name.endsWith(`.${shorter}`) ? '' : remark));
  return readLocated(trimmed).filter(({ visible }) => visible);
}

export function readLocated(answer = ''): Located[] {
  return entriesOf(answer.replace(/\s+\(/g, ' (')).flatMap((entry) => {
    const [, kind, path] = LOCATED.exec(entry) ?? [];
    return kind && path ? [{ kind, path, visible: !entry.includes('(shorter name') }] : [];
  });
}
