// Tells from the text whether a proof has the same statement in two worktrees, whatever either has renamed.

import { memoized, type Snapshot } from '../files/snapshot.js';
import { remember } from '../messages/remember.js';
import { Document, type Item } from '../syntax/document.js';
import { shortNamesOf } from '../syntax/effects.js';
import { THEOREMS, VARIABLES } from '../syntax/keywords.js';
import { titleOf } from '../syntax/names.js';
import { NAME } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import type { ListedProof } from './proofs.js';

const WORD = new RegExp(`${NAME}|\\S`, 'gu');

/** An item with as much of its text as others can rest on. */
interface Declared {
  file: string;
  line: number;
  title?: string;
  names: string[];
  words: string[];
  /** The lines that open the sections around it. */
  sections: number[];
  isVariable: boolean;
}

const declaredIn = memoized((snapshot, file): Declared[] =>
  new Document(snapshot.content(file)?.bytes ?? encode('')).items.flatMap((item) =>
    /^(?:Section|End)$/.test(item.statement.keyword) ? [] : asDeclared(item, file),
  ),
);

function asDeclared(item: Item, file: string): Declared {
  const { statement, sentences, blocks } = item;
  const sections = blocks.flatMap(({ kind, opener }) => (kind === 'Section' ? opener.line : []));
  const isValue = !THEOREMS.has(statement.keyword) && sentences.at(-1)?.keyword === 'Defined';
  return {
    file,
    line: statement.line,
    title: item.kind === 'proof' ? titleOf(item) : undefined,
    names: shortNamesOf(item),
    words: (isValue ? sentences : [statement]).flatMap(({ code }) => code.match(WORD) ?? []),
    sections,
    isVariable: !!sections[0] && VARIABLES.has(statement.keyword),
  };
}

/** The declarations of one worktree. */
export class Statements {
  #byName?: Map<string, Declared[]>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly sources: () => readonly string[],
  ) {}

  /** The other worktree may have no hypothesis more, and no other text for anything that the statement names. */
  isSameIn(other: Statements, ours: ListedProof, theirs: ListedProof): boolean {
    const assumed = new Map<Declared, Set<Declared>>();
    const isSame = (our: Declared, their: Declared): boolean => {
      const partners = remember(assumed, our, () => new Set<Declared>());
      if (partners.has(their)) return true;
      partners.add(their);
      const isAlike = (word: string, at: number): boolean => {
        const theirWord = their.words[at] ?? '';
        const [these, those] = [this.#meantBy(word, our), other.#meantBy(theirWord, their)];
        if (!these[0] || !those[0]) return word === theirWord;
        const matched = these.filter((one) =>
          those.some((each) => one.names.indexOf(word) === each.names.indexOf(theirWord) && isSame(one, each)),
        );
        return matched.length >= Math.min(these.length, those.length);
      };
      const holds = our.words.length === their.words.length && our.words.every(isAlike);
      if (!holds) partners.delete(their);
      return holds;
    };
    const [our, their] = [this.#find(ours), other.#find(theirs)];
    if (!our || !their) return false;
    const variables = this.#above(our).filter(({ isVariable }) => isVariable);
    const isOurs = (each: Declared): boolean => !each.isVariable || variables.some((one) => isSame(one, each));
    return isSame(our, their) && other.#above(their).every(isOurs);
  }

  #find({ file, name, line }: ListedProof): Declared | undefined {
    return declaredIn(this.snapshot, file).find((each) => each.line === line && each.title === name);
  }

  #above(user: Declared): Declared[] {
    const all = declaredIn(this.snapshot, user.file);
    return all.slice(0, all.indexOf(user) + 1).filter((each) => isInSight(each, user));
  }

  /** The nearest declaration above, or else all those of other files, since imports are not followed. */
  #meantBy(name: string, user: Declared): Declared[] {
    this.#byName ??= this.#index();
    const all = this.#byName.get(name) ?? [];
    const near = all.findLast((each) => each.file === user.file && each.line <= user.line && isInSight(each, user));
    return near ? [near] : all.filter(({ file, isVariable }) => file !== user.file && !isVariable);
  }

  #index(): Map<string, Declared[]> {
    const byName = new Map<string, Declared[]>();
    for (const declared of this.sources().flatMap((file) => declaredIn(this.snapshot, file)))
      for (const name of declared.names) remember(byName, name, () => []).push(declared);
    return byName;
  }
}

function isInSight({ isVariable, sections }: Declared, user: Declared): boolean {
  return !isVariable || sections.every((line) => user.sections.includes(line));
}
