// The part of one file's repair that needs no search, and the proofs that it mends.

import type { Gate } from '../../compare/gate.js';
import type { Repair } from '../../messages/changing.js';
import { type Document, scriptOf } from '../../syntax/document.js';
import { titleOf } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import type { Draft } from '../port/draft.js';
import { Porting } from '../port/porting.js';
import { TACTICS } from '../port/removed.js';
import type { Known } from '../port/successors.js';
import { MissingImports } from './imports.js';

export class FilePort {
  /** The proofs that failed before a tactic of the file got its successor. */
  readonly withOtherSolver: string[] = [];
  readonly #imports: MissingImports;
  readonly #porting: Porting;

  /** `renamed` is what the search has learnt of names that have gone. */
  constructor(
    private readonly draft: Draft,
    known: Known,
    gateFor: (text: Bytes) => Gate,
    renamed: () => [string, string[]][],
    isStopped: () => boolean,
  ) {
    this.#imports = new MissingImports(draft, gateFor, () => new Map([...renamed(), ...this.likely]), known);
    this.#porting = new Porting(draft, known, () => this.#imports.add(), isStopped);
  }

  /** By the short name that has gone: the lemmas that the search should try first. */
  get likely(): [string, string[]][] {
    return [...this.#porting.successors].flatMap(([name, { likely }]) => (likely[0] ? [[lastPart(name), likely]] : []));
  }

  /** The short names for which Rocq knows several successors. */
  get ambiguous(): string[] {
    return [...this.#porting.successors].flatMap(([name, { isAmbiguous }]) => (isAmbiguous ? lastPart(name) : []));
  }

  get withLastResort(): string[] {
    return [...this.#porting.successors].flatMap(([name, { lastResort }]) => (lastResort ? name : []));
  }

  /** Undefined if it has changed nothing. */
  async run(usesLastResorts: boolean): Promise<Repair[] | undefined> {
    const { draft } = this;
    const old = draft.document;
    if (!(await this.#porting.run(usesLastResorts))) return undefined;
    const [broken = [], left = []] = [await draft.broken(old.source.bytes), await draft.broken()];
    if (draft.substituted.some(({ from }) => TACTICS.has(from)))
      this.withOtherSolver.push(...broken.flatMap(({ name }) => name ?? []));
    const byImport = this.#imports.added.splice(0);
    const mended = broken.flatMap(({ file, name, line }) => {
      const isNews = name && !left.some((each) => each.name === name) && !byImport.some(({ proof }) => proof === name);
      return isNews
        ? { file, proof: name, line, before: scriptIn(old, name), after: scriptIn(draft.document, name) }
        : [];
    });
    return [...byImport, ...mended];
  }
}

function scriptIn({ proofs }: Document, name: string): string {
  const proof = proofs.find((each) => titleOf(each) === name);
  return proof ? scriptOf(proof) : '';
}
