// What a merge of two branches has decided, and what it leaves to a person.

import type { Tagged } from './remarks.js';

export type Side = 'ours' | 'theirs';

interface Place {
  file: string;
  line: number;
  name?: string;
}

export interface Decisions {
  /** Of two proofs of one statement. */
  proof: {
    kept: Side;
    because: 'finished' | 'assumesLess' | 'transparent' | 'shorter' | 'further' | 'fitsStatement' | 'runs' | 'same';
    /** It ends in `Qed`, and the other in `Defined`. */
    hidesBody?: boolean;
    /** Those that the other side has written into its script. */
    comments?: string[];
  };
  /** Each side has added a lemma that says this, and `dropped` is the name of the one that has gone. */
  same_lemma: { dropped: string; comment?: string };
  /** Both have changed a list of imports or hints. */
  united: object;
  /** A rename by one side has reached the other's text. */
  renamed: { from: string; to: string };
  /** A move by one side has taken the other's text along. */
  moved: { from: string };
  repaired: { before: string; after: string };
}

export type Decision = Tagged<Decisions> & Place;

/** A side has no text if it has removed the declaration. `line` is in our file. */
export interface Conflict extends Place {
  /** `meaning`: the texts merge, but the declaration would then say what neither side has said. */
  kind: 'statement' | 'definition' | 'removed' | 'renamed' | 'moved' | 'text' | 'meaning';
  ours?: string;
  theirs?: string;
  merged?: string;
}
