// What a worker remembers about one file between operations.

import type { Environment, Library } from '../messages/environment.js';
import type { Outcome } from '../messages/outcome.js';
import type { Response } from '../messages/request.js';
import type { Prover } from '../prover/prover.js';
import { Document } from '../syntax/document.js';
import { type ItemKeys, keysOf } from '../syntax/item-keys.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import { type SentenceFailure, type State, StateTree } from './state-tree.js';

export interface Reached {
  state: State;
  skipped: boolean;
  /** Commands and statements on the way that failed, and so declared nothing. */
  failures: SentenceFailure[];
  /** The statement of the first proof on the way that has no `Qed` or the like. */
  unended?: Sentence;
  /** By index, the proofs that were admitted in place of their own ending: skipped, or else failed. */
  trusted: Map<number, { before: State; failed: boolean }>;
}

export class FileSession {
  tree = new StateTree();
  /** The prover that last ran this file. */
  prover?: Prover;
  /** Recent destinations by offset, each with the text before it, which is all that the way there depends on. */
  readonly reached = new Map<number, { prefix: string; reached: Reached }>();
  /** By the state in which a proof begins: the one after it, from which a check has gone on. */
  readonly checkedProofs = new Map<State, State>();
  /** The sessions of the provers that help to check the file; none once that has not worked. */
  checkers?: FileSession[];
  /** The sessions of the provers that help to search for proofs. */
  readonly helpers: FileSession[] = [];
  /** The last check of the whole file, if it found no error. */
  passed?: { bytes: Bytes; response: Response<Outcome<'checked'>> };
  /** The index at which each stretch of the file ends. */
  stretchEnds?: number[];
  /** Set once skipping earlier proofs has been seen to change what follows them. */
  skippingHarms = false;
  /** Whether the libraries that these sentences load have an admitted lemma. */
  libraries?: { imports: string; admit: boolean };
  visits = 0;
  #environment: Environment;
  #extraStamps = new Map<string, string>();
  #joins = new Set<string>();
  #openers = new Set<string>();
  #document?: Document;
  #amendments?: string;

  constructor(
    readonly file: string,
    environment: Environment,
  ) {
    this.#environment = environment;
  }

  get environment(): Environment {
    return this.#environment;
  }

  get joins(): ReadonlySet<string> {
    return this.#joins;
  }

  /** Forgets every state if the world in which they were reached has changed. */
  enter(environment: Environment, extraLibraries: Record<string, Library>): void {
    const extras = Object.entries(extraLibraries);
    const changed = extras.some(([path, { stamp }]) => (this.#extraStamps.get(path) ?? stamp) !== stamp);
    if (changed || environment.id !== this.#environment.id) {
      this.#environment = environment;
      this.#extraStamps.clear();
      this.forget();
    }
    for (const [path, { stamp }] of extras) this.#extraStamps.set(path, stamp);
    this.visits++;
  }

  /** The states stay right under other amendments to its libraries, but the same text leads to different ones. */
  amend(amendments: string | undefined): void {
    if (amendments === this.#amendments) return;
    [this.#amendments, this.passed] = [amendments, undefined];
    this.reached.clear();
  }

  leave(sentences = this.#document?.sentences.length ?? 0): void {
    if (!this.tree.prune(sentences)) return;
    this.reached.clear();
    this.checkedProofs.clear();
  }

  forget(): void {
    this.tree = new StateTree();
    this.reached.clear();
    this.checkedProofs.clear();
    this.checkers = this.stretchEnds = this.passed = this.libraries = undefined;
    this.#joins = new Set();
    this.#openers = new Set();
    this.#document = undefined;
  }

  parse(bytes: Bytes): Document {
    if (this.#document?.source.bytes === bytes) return this.#document;
    const document = new Document(bytes, this.file, { joins: this.#joins, openers: this.#openers });
    const { variables } = this.#environment;
    let keys: ItemKeys | undefined;
    for (const proof of variables ? document.proofs : [])
      proof.variables = () => variables?.[(keys ??= keysOf(document)).items.get(proof) ?? ''];
    return (this.#document = document);
  }

  /** Records that a piece of text is no whole sentence. Says whether that is news. */
  join(code: string): boolean {
    return this.#learn(this.#joins, code);
  }

  /** Records that a command opens a proof. Says whether that is news. */
  learnOpener(code: string): boolean {
    return this.#learn(this.#openers, code);
  }

  #learn(codes: Set<string>, code: string): boolean {
    if (codes.has(code)) return false;
    codes.add(code);
    this.#document = undefined;
    this.reached.clear();
    return true;
  }
}

/** Thrown when the session has learnt something that the running operation must start again with. */
export class StartOver extends Error {}
