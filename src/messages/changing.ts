// What crosses between threads when a repository is refactored, repaired or profiled.

/** A name in a file's text, of which the compiler has not said what it means. */
export interface UnresolvedName {
  name: string;
  start: number;
  end: number;
  /** It is known to be no local name. */
  global?: boolean;
}

/** What a name means where it stands. With neither path it is local, or is being bound. */
export interface Binding {
  term?: string;
  tactic?: string;
  /** A variable of a section. */
  variable?: boolean;
}

export interface Repair {
  file: string;
  proof: string;
  line: number;
  before: string;
  after: string;
  /** One sentence was rewritten, and `proof` is its keyword. */
  isCommand?: boolean;
}

export interface Timing {
  line: number;
  ms: number;
  proof?: string;
  sentence: string;
}

export interface Substitution {
  from: string;
  to: string;
  count: number;
}
