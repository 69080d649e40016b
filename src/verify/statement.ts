// Decides whether a declaration has a statement, in which the libraries' names and notations keep their meaning.

import type { Objection, Reading } from '../messages/verification.js';
import { Inspector } from '../questions/inspector.js';
import { readTyped } from '../questions/listings.js';
import { abbreviationCommand } from '../syntax/abbreviations.js';
import { isUnder, lastPart, QUALIFIED_NAME } from '../syntax/sentence.js';
import { type Dependencies, type Dependency, distinct, isPremise, judge } from './assumptions.js';
import { examine, type Subject } from './examination.js';
import { orphansIn } from './instances.js';
import { readTerms } from './meanings.js';
import { endOfBlock, type Inside, modulesOf, type Outside, pathOf, type Position } from './position.js';
import { type Probe, quoted } from './probe.js';
import { fallbackPath, namesIn, ownReferences, type References, spell, trustedImports } from './vocabulary.js';

export type Match = { reading: Reading; dependencies: Dependencies } | { reason: Objection };

/** The statement in the hands of the installed libraries. */
interface Trusted {
  position: Outside;
  /** Its names that they define. */
  names: Set<string>;
  /** The explicit term, if the statement makes sense there. */
  term?: string;
}

const EXPLICIT = 'Set Printing All.';
const LITERAL = /"[^"]*"|(?<![\p{L}\p{N}_'])\d+/gu;

export class Statement {
  readonly #type: string;
  readonly #witness: string;

  constructor(
    private readonly probe: Probe,
    private readonly text: string,
  ) {
    this.#type = `${probe.prefix}_type`;
    this.#witness = `${probe.prefix}_witness`;
  }

  /** Outside the file if it can be; inside, where it needs a section, a hidden name or the project's notations. */
  async match(declaration: Subject): Promise<Match> {
    const { probe } = this;
    const imports: Outside = { kind: 'outside', preamble: trustedImports(probe.job) };
    const { names, aliases } = await this.#sortNames(imports);
    const command = abbreviationCommand(probe.job.prepared.unit.toolchain.version);
    const abbreviations = [...aliases].flatMap(([name, path]) =>
      name.includes('.') ? [] : [`Local ${command} ${name} := ${path} (only parsing).`],
    );
    const position: Outside = { kind: 'outside', preamble: [...imports.preamble, ...abbreviations] };
    const spelt = this.text.replace(
      new RegExp(`"[^"]*"|${QUALIFIED_NAME}`, 'gu'),
      (word) => (word.includes('.') && aliases.get(word)) || word,
    );
    const visible = declaration.enclosure === undefined;
    const witness = this.#witnessOf(spelt, declaration.path);
    const read = visible ? await this.#define(position, witness, aliases) : undefined;
    if (read && 'names' in read) {
      const [dependencies, reason] = await Promise.all([
        this.#dependencies(position, this.#witness, witness),
        this.#explicit(position, spelt).then((explicit) => this.#orphans(position, explicit, read)),
      ]);
      return reason ? { reason } : { reading: readingOf(read), dependencies };
    }

    const trusted = { position, names, term: await this.#explicit(position, spelt) };
    let refusal = trusted.term ? read : undefined;
    for (const inside of this.#positionsFor(declaration, visible && trusted.term !== undefined)) {
      const match = await this.#matchInside(inside, declaration, trusted);
      if ('reading' in match || match.reason.kind !== 'otherStatement') return match;
      refusal ??= match;
    }
    return refusal ?? { reason: { kind: 'otherStatement' } };
  }

  /** A name that a library has keeps that meaning. Any other may stand for one of the project's. */
  async #sortNames(position: Outside): Promise<{ names: Set<string>; aliases: Map<string, string> }> {
    const [names, aliases] = [new Set<string>(), new Map<string, string>()];
    const sort = async (word: string): Promise<void> => {
      const found = readTerms(await this.probe.ask(position, `Locate ${word}.`));
      if (found.some(({ visible }) => visible)) return void names.add(word);
      const path = found[0] && (await fallbackPath(this.probe, word, found));
      if (path) aliases.set(word, path);
    };
    await Promise.all(namesIn(this.text).map(sort));
    return { names, aliases };
  }

  /** The end of its section, then of its module, then the outermost position at which it has a name. */
  #positionsFor({ item, enclosure }: Subject, sectionOnly: boolean): Inside[] {
    const { job } = this.probe;
    const enclosed = job.document.items.find(({ blocks }) => pathOf(job, blocks) === enclosure?.path);
    const section = item?.blocks.at(-1)?.kind === 'Section' ? [item.blocks] : [];
    const modules = [...(item ? [modulesOf(item)] : []), enclosed?.blocks ?? []];
    const positions = [...section, ...(sectionOnly ? [] : modules)].map((blocks) => endOfBlock(job, blocks));
    return positions.filter(({ offset }, index) => offset !== positions[index - 1]?.offset);
  }

  async #matchInside(position: Inside, { path }: Subject, trusted: Trusted): Promise<Match> {
    const inSection = position.blocks.at(-1)?.kind === 'Section';
    const witness = this.#witnessOf(
      this.text,
      inSection ? `${pathOf(this.probe.job, position.blocks)}.${lastPart(path)}` : path,
    );
    const read = await this.#define(position, witness);
    if ('reason' in read) return read;
    const [explicit, mentioned, dependencies, redefined] = await Promise.all([
      this.#explicit(position, this.text),
      this.#dependenciesInside(position, this.#type, this.#typeOf(this.text)),
      this.#dependenciesInside(position, this.#witness, witness),
      this.#redefined(position, read, trusted),
    ]);
    if (!explicit || !mentioned || !dependencies) return { reason: { kind: 'unanswered' } };
    // A section variable binds its name as `forall` would, unless the statement makes sense without it.
    const captured = mentioned.filter(
      ({ kind, name }) => kind === 'variable' && trusted.term && trusted.names.has(name),
    );
    const spellings = [...new Set([...redefined, ...captured.map(({ name }) => name)])];
    if (spellings.length > 0) return { reason: { kind: 'redefined', spellings } };

    // A statement that mentions no premise is a claim about the world, and must hold as it stands.
    if (!mentioned.some(isPremise)) {
      const premises = distinct(dependencies.filter(isPremise));
      if (premises.length > 0) return { reason: { kind: 'hypothetical', premises } };
      if (trusted.term && unqualified(trusted.term) !== unqualified(explicit))
        return { reason: { kind: 'otherStatement' } };
    }
    const reason = await this.#orphans(position, explicit, read);
    if (reason) return { reason };
    const names = read.names.filter(
      ({ name }) => !mentioned.some((each) => each.kind === 'variable' && each.name === name),
    );
    return {
      reading: { ...readingOf({ ...read, names }), explicit },
      dependencies: [...mentioned.filter(isPremise), ...dependencies],
    };
  }

  /** A notation of the project's may stand for any of its globals, and is listed as such. */
  async #orphans(
    position: Position,
    explicit: string | undefined,
    { names, notations }: References,
  ): Promise<Objection | undefined> {
    if (!explicit) return { kind: 'unanswered' };
    const paths = notations[0]
      ? []
      : await orphansIn(
          this.probe,
          position,
          explicit,
          names.map(({ path }) => path),
        );
    return paths[0] ? { kind: 'orphans', paths, explicit } : undefined;
  }

  /** The names, notations and literals to which the project gives a meaning although the libraries give one. */
  async #redefined(position: Inside, { names, notations }: References, trusted: Trusted): Promise<string[]> {
    const { probe } = this;
    const takenNotations = notations.map(async (notation) => {
      const answer = await probe.ask(trusted.position, `Locate ${quoted(notation.key)}.`);
      const hidesWord = notation.symbols.some((symbol) => trusted.names.has(symbol) || /^\d+$/.test(symbol));
      const free = !trusted.term && !hidesWord && answer.trim() === 'Unknown notation';
      return notation.custom || free ? [] : [spell(notation)];
    });
    // The `.glob` file does not say who gave a literal its meaning.
    const takenLiterals = [...new Set(this.text.match(LITERAL))].map(async (literal) => {
      const answers = await Promise.all(
        [position, trusted.position].map((at) => probe.ask(at, `Check ${literal}.`, { setUp: EXPLICIT })),
      );
      const [here, there] = answers.map((answer) => readTyped(unqualified(answer)));
      return here?.type === there?.type && here?.term !== there?.term ? [literal] : [];
    });
    const takenNames = names.flatMap(({ name }) => (trusted.names.has(name) ? [name] : []));
    return [...takenNames, ...(await Promise.all([...takenNotations, ...takenLiterals])).flat()];
  }

  async #define(
    position: Position,
    witness: string,
    aliases?: Map<string, string>,
  ): Promise<References | { reason: Objection }> {
    const done = `${this.#witness}_done`;
    const { errors, glob } = await this.probe.run(position, `${witness} Definition ${done} := Prop.`);
    // A copy that is cut short fails at its end, so an error alone says nothing.
    if (!glob.includes(` ${done}\n`)) return { reason: { kind: 'otherStatement', rocqMessage: errors[0]?.message } };
    const written = witness.slice(witness.indexOf(this.#witness), witness.lastIndexOf(':='));
    return ownReferences(this.probe.job, glob, written, aliases) ?? { reason: { kind: 'unanswered' } };
  }

  async #dependencies(position: Position, name: string, definition: string): Promise<Dependencies> {
    const inspector = new Inspector((question, setUp) => this.probe.ask(position, question, { setUp }));
    return judge(this.probe.job, inspector, await inspector.assumptionsOfOne(name, definition));
  }

  /** There the fields of a module type, and of a sealed module beside the open one, look like axioms. The table knows. */
  async #dependenciesInside(position: Inside, name: string, definition: string): Promise<Dependencies> {
    const { job } = this.probe;
    const found = await this.#dependencies(position, name, definition);
    // A path through an open section is not the final one, and may be that of a later module.
    const depth = position.blocks.findIndex(({ kind }) => kind === 'Section');
    const section = depth < 0 ? '' : pathOf(job, position.blocks.slice(0, depth + 1));
    const isDoubtful = ({ kind, name }: Dependency): boolean =>
      kind === 'axiom' && isUnder(job.library, name) && !isUnder(section, name);
    const paths = found?.filter(isDoubtful).map((each) => each.name) ?? [];
    if (!found || paths.length === 0) return found;
    const listing = await examine(job, { dependencies: ({ path }) => paths.includes(path) });
    return found.flatMap((each) => (isDoubtful(each) && listing?.declarations.get(each.name)?.dependencies) || each);
  }

  async #explicit(position: Position, text: string): Promise<string | undefined> {
    const answer = await this.probe.ask(position, `Check ${this.#type}.`, {
      setUp: `${this.#typeOf(text)} ${EXPLICIT}`,
    });
    return /^forall _ : (.+), Type$/.exec(readTyped(answer)?.type ?? '')?.[1];
  }

  /** `Check` would let coercions and unresolved instances through; a definition does not. */
  #witnessOf(text: string, path: string): string {
    return `Definition ${this.#witness} : (${text}) := @${path}.`;
  }

  #typeOf(text: string): string {
    return `Definition ${this.#type} (_ : (${text})) := Prop.`;
  }
}

function readingOf({ names, notations }: References): Reading {
  return { ownNames: names, ownNotations: notations.map(spell) };
}

/** Two positions qualify one name differently, so terms are compared without qualifiers. */
function unqualified(term: string): string {
  return term.replace(new RegExp(QUALIFIED_NAME, 'gu'), lastPart);
}
