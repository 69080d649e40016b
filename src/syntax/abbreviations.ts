// The command that gives a term another name.

/** Rocq 9.2 deprecates `Notation` for that. */
export function abbreviationCommand(version: string): string {
  return /^(?:8\.|9\.[01]\b)/.test(version) ? 'Notation' : 'Abbreviation';
}
