// Tells the errors that merely follow from an earlier one.

import type { SentenceFailure } from '../engine/state-tree.js';
import { declaredNames, isProgram } from '../syntax/declarations.js';
import { isOpaque, type Item } from '../syntax/document.js';
import { isKind, nameIn } from '../syntax/errors.js';
import { isRequire } from '../syntax/imports.js';
import { identifiers } from '../syntax/sentence.js';

export class FollowOnErrors {
  /** Names that were never declared. */
  readonly #missing = new Set<string>();
  /** Names whose bodies were replaced by admits. */
  readonly #hollow = new Set<string>();
  /** Sections and modules whose own `End` failed. */
  readonly #unended = new Set<string>();
  readonly #missingSymbols: string[] = [];
  #missingLibrary = false;
  #missingProgram = false;
  /** The item before failed, so script that stands outside any proof probably belonged to it. */
  #afterFailure = false;

  succeeded(): void {
    this.#afterFailure = false;
  }

  failed(item: Item, { sentence, message }: SentenceFailure): void {
    const { statement } = item;
    this.#afterFailure = sentence === statement || item.kind === 'command' || !item.terminator;
    if (sentence !== statement) {
      if (item.kind === 'proof' && !isOpaque(item)) for (const name of declaredNames(statement)) this.#hollow.add(name);
      return;
    }
    if (!isKind(message, 'redeclared')) for (const name of declaredNames(statement)) this.#missing.add(name);
    const block = item.blocks.at(-1);
    if (block?.closer === statement) this.#unended.add(block.name);
    this.#missingLibrary ||= isRequire(statement);
    this.#missingProgram ||= isProgram(statement);
    if (/^(?:Notation|Infix|Reserved|Tactic)$/.test(statement.keyword)) {
      const symbols = /"([^"]*)"/.exec(statement.code)?.[1]?.split(' ') ?? [];
      const words = symbols.filter((symbol) => statement.keyword === 'Tactic' || !/^(?:\w+'*|\.\.|)$/.test(symbol));
      this.#missingSymbols.push(...words.map((symbol) => symbol.replaceAll("'", '')));
    }
  }

  leftOpen(block: string): boolean {
    return this.#unended.has(block);
  }

  explains({ kind, statement }: Item, { sentence, message }: SentenceFailure): boolean {
    // A comment or a string that never ends hides the rest of the file.
    if (sentence.lacks && sentence.lacks !== 'period') return false;
    if (this.leftOpen(nameIn(message, 'blockInTheWay') ?? '')) return true;
    const unknown = nameIn(message, 'unknownName');
    if (unknown) return this.#missingLibrary || unknown.split('.').some((part) => this.#missing.has(part));
    if (
      kind === 'command' &&
      this.#afterFailure &&
      (!statement.keyword || statement.isHeader || statement.isTerminator)
    )
      return true;
    if (/^(?:End|Import|Export|Include)$/.test(statement.keyword))
      return this.#missingLibrary || identifiers(statement.code).some((name) => this.#missing.has(name));
    if (/^(?:Next|Obligation|Final)$/.test(sentence.keyword)) return this.#missingProgram;
    if (isKind(message, 'unreadable'))
      return this.#missingLibrary || this.#missingSymbols.some((symbol) => sentence.code.includes(symbol));
    return identifiers(message).some((name) => this.#hollow.has(name));
  }
}
