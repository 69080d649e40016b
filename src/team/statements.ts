// Tells from the text whether a proof has the same statement in two worktrees, whatever either has renamed.

import { basename } from 'node:path';
import { memoized, type Snapshot } from '../files/snapshot.js';
import { remember } from '../messages/remember.js';
import { Document, type Item } from '../syntax/document.js';
import { shortNamesOf } from '../syntax/effects.js';
import { importsIn } from '../syntax/imports.js';
import { THEOREMS, VARIABLES } from '../syntax/keywords.js';
import { isInModuleType, titleOf } from '../syntax/names.js';
import { lastPart, NAME } from '../syntax/sentence.js';
import { encode } from '../syntax/source.js';
import type { ListedProof } from './proofs.js';

const WORD = new RegExp(`${NAME}|\\S`, 'gu');
const AFFECTS_READING = /^(?:Notation|Infix|Open|Close|Bind|Delimit|Implicit|Coercion|Canonical)$/;
const MAY_BE_ADDED = /^(?:Import|Export|Instance|Existing)$/;

/** An item with as much of its text as others can rest on. */
interface Declared {
  file: string;
  line: number;
  title?: string;
  names: string[];
  words: string[];
  /** The lines that open the sections around it. */
  sections: number[];
  /** The lines that open the modules around it. */
  modules: number[];
  /** It opens, applies or includes a module, and so rests on all of each module that it names. */
  takesModules: boolean;
  /** Whether it is part of what its module means to such a command. */
  isMember: boolean;
  isVariable: boolean;
  affectsReading: boolean;
  mayBeAdded: boolean;
  /** The short names of the libraries that it requires. */
  imports: string[];
}

const declaredIn = memoized((snapshot, file): Declared[] =>
  new Document(snapshot.content(file)?.bytes ?? encode('')).items.flatMap((item) =>
    /^(?:Section|End)$/.test(item.statement.keyword) ? [] : asDeclared(item, file),
  ),
);

function asDeclared(item: Item, file: string): Declared {
  const { statement, sentences, blocks } = item;
  const [sections = [], modules = []] = ['Section', 'Module'].map((wanted) =>
    blocks.flatMap(({ kind, opener }) => (kind === wanted && opener !== statement ? opener.line : [])),
  );
  const isValue = !THEOREMS.has(statement.keyword) && sentences.at(-1)?.keyword === 'Defined';
  return {
    file,
    line: statement.line,
    title: item.kind === 'proof' ? titleOf(item) : undefined,
    names: shortNamesOf(item),
    words: (isValue ? sentences : [statement]).flatMap(({ code }) => code.match(WORD) ?? []),
    sections,
    modules,
    takesModules: /^(?:Module|Include|Declare)$/.test(statement.keyword),
    isMember: isInModuleType(item) || !THEOREMS.has(statement.keyword),
    isVariable: !!sections[0] && VARIABLES.has(statement.keyword),
    affectsReading: AFFECTS_READING.test(statement.keyword),
    mayBeAdded: MAY_BE_ADDED.test(statement.keyword),
    imports: importsIn(statement).map(({ name }) => lastPart(name)),
  };
}

/** The declarations of one worktree. */
export class Statements {
  #byName?: Map<string, Declared[]>;
  readonly #imported = new Map<string, Set<string>>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly sources: () => readonly string[],
  ) {}

  /** The other worktree may have no hypothesis more, no other notations or scopes, and no other text for what is named. */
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
        // A name that both still declare has not been renamed.
        if (word !== theirWord && other.#meantBy(word, their)[0] && this.#meantBy(theirWord, our)[0]) return false;
        const matched = these.filter((one) =>
          those.some(
            (each) =>
              one.names.indexOf(word) === each.names.indexOf(theirWord) &&
              isSame(one, each) &&
              (!our.takesModules || one === our || areSame(this.#membersOf(one), other.#membersOf(each))),
          ),
        );
        return matched.length >= Math.min(these.length, those.length);
      };
      const holds =
        our.words.length === their.words.length &&
        our.words.every(isAlike) &&
        areSame(this.#modulesAround(our), other.#modulesAround(their));
      if (!holds) partners.delete(their);
      return holds;
    };
    const areSame = (these: readonly Declared[], those: readonly Declared[]): boolean =>
      these.length === those.length && these.every((one, at) => !!those[at] && isSame(one, those[at]));
    const [our, their] = [this.#find(ours), other.#find(theirs)];
    if (!our || !their) return false;
    const variables = this.#above(our).filter(({ isVariable }) => isVariable);
    const isOurs = (each: Declared): boolean => !each.isVariable || variables.some((one) => isSame(one, each));
    const [these, those] = [
      this.#readingOf(our, other.#importedBy(their.file)),
      other.#readingOf(their, this.#importedBy(our.file)),
    ];
    const isKept = (one: Declared): boolean => those.some((each) => isSame(one, each));
    const isOld = (each: Declared): boolean => these.some((one) => isSame(one, each));
    const differing = [these.filter((one) => !isKept(one)), those.filter((each) => !isOld(each))];
    // Proofs often need another instance or module, so one side may have more of those.
    const isReadAlike = differing.some((some) => !some[0]) && differing.flat().every(({ mayBeAdded }) => mayBeAdded);
    return isSame(our, their) && isReadAlike && other.#above(their).every(isOurs);
  }

  /** The commands that decide how a statement is read. A file that only one worktree imports is left out. */
  #readingOf(user: Declared, theirImports: ReadonlySet<string>): Declared[] {
    const shared = new Set([...theirImports].map((file) => basename(file)));
    const files = [...this.#importedBy(user.file)].filter((file) => shared.has(basename(file)));
    return [...this.#above(user), ...files.flatMap((file) => declaredIn(this.snapshot, file))].filter(
      (each) => each !== user && (each.affectsReading || each.mayBeAdded),
    );
  }

  /** At any remove. Every source with the short name of a library counts as that library. */
  #importedBy(file: string): Set<string> {
    return remember(this.#imported, file, () => {
      const [files, sources] = [new Set([file]), this.sources()];
      for (const each of files) {
        const names = new Set(declaredIn(this.snapshot, each).flatMap(({ imports }) => imports));
        for (const source of sources) if (names.has(basename(source, '.v'))) files.add(source);
      }
      files.delete(file);
      return files;
    });
  }

  #find({ file, name, line }: ListedProof): Declared | undefined {
    return declaredIn(this.snapshot, file).find((each) => each.line === line && each.title === name);
  }

  /** Only those with parameters, since a plain module is no more than a prefix. */
  #modulesAround({ file, modules }: Declared): Declared[] {
    return declaredIn(this.snapshot, file).filter(
      ({ line, takesModules, words }) => takesModules && modules.includes(line) && words.includes('('),
    );
  }

  #membersOf({ file, line, takesModules }: Declared): Declared[] {
    return takesModules
      ? declaredIn(this.snapshot, file).filter((each) => each.isMember && each.modules.includes(line))
      : [];
  }

  #above(user: Declared): Declared[] {
    const all = declaredIn(this.snapshot, user.file);
    return all.slice(0, all.indexOf(user) + 1).filter((each) => isInSight(each, user));
  }

  /** The nearest declaration above, or else all those of the imported files. */
  #meantBy(name: string, user: Declared): Declared[] {
    this.#byName ??= this.#index();
    const all = this.#byName.get(name) ?? [];
    const near = all.findLast((each) => each.file === user.file && each.line <= user.line && isInSight(each, user));
    return near ? [near] : all.filter(({ file, isVariable }) => !isVariable && this.#importedBy(user.file).has(file));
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
