// How today's libraries differ from those that a prover has loaded.

/** A declaration, in a form that means the same in any file. */
export interface Restated {
  name: string;
  /** They declare it again, as an axiom unless it is transparent. */
  sentences: string;
  /** Equal for two that have the same type and, if they are transparent, the same body. */
  shape: string;
}

export interface Amendments {
  /** `landmarks` are older names of the library, which show whether a file has imported it. */
  libraries: { module: string[]; landmarks: string[]; added: Restated[] }[];
  /** The short names of what has changed or gone, and of all that rests on it. No sentence may spell one. */
  withdrawn: string[];
  /** The short names of the libraries and modules that hold something new or withdrawn. */
  modules: string[];
}
