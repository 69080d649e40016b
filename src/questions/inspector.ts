// Typed questions about declarations, for any Rocq that can be asked: a live prover, or a toplevel beside a compiled file.

import { remember } from '../messages/remember.js';
import { type Entry, readAssumptions } from './listings.js';
import { meaningsOf } from './located.js';
import { AUXILIARY } from '../syntax/made-up-names.js';
import { identifiers, lastPart, namesOf } from '../syntax/sentence.js';
import { type Constraint, Constraints } from './constraints.js';
import { Levels, levelsIn } from './levels.js';
import { type Globals, type Term, termOf } from './shapes.js';
import { normalise, withoutProofs } from './terms.js';

/** Gives what the question prints, or nothing if Rocq refuses it. `setUp` runs first, and may define what it names. */
export type Ask = (question: string, setUp?: string) => Promise<string>;

const LONG_LINES = 'Set Printing Width 1000000.';
/** What must be set wherever an inspector asks. */
export const INSPECTION_SETTINGS = `Set Printing All. Set Printing Universes. Set Printing Depth 1000000. Set Short Module Printing. ${LONG_LINES}`;

export interface Described {
  /** Whether it has a body, and whether `Qed` seals that. A type and its constructors are transparent. */
  status: 'transparent' | 'opaque' | 'assumed';
  /** Whether its type is a proposition. */
  proof: boolean;
  /** Whether its type ends in a sort, so that it stands for a statement or a type. */
  isType?: boolean;
  /** Whether it is a record with a proposition or a predicate as a field. */
  holdsStatement?: boolean;
  type: Term;
  /** Rocq's `Arguments` sentence for it, if that makes any implicit. */
  implicits?: string;
  /** Missing for what is assumed, and for an opaque proof. That of an inductive type lists its constructors and fields. */
  body?: Term;
  /** Of a value that holds proofs, which its `body` leaves out: the body with all but those that Rocq has named. */
  withProofs?: Term;
}

export interface Assumed extends Entry {
  path: string;
  /** Whether Rocq has no name for it, as for what a sealed module hides. It then prints the path. */
  hidden: boolean;
}

const ENDS_IN_SORT = /(?<![\w.'])(?:S?Prop|Set|Type)(?:@\{[^}]*\})?\s*$/;
/** Where the versions of Rocq declare it. */
export const REFLECT = ['Coq.Bool.Bool.reflect', 'Coq.Init.Datatypes.reflect', 'Corelib.Init.Datatypes.reflect'];
const SEARCH_ALL_NAMES =
  'Set Search Output Name Only. Unset Search Blacklist Locals. Remove Search Blacklist "_subterm" "_subproof" "Private_".';
const UNIVERSES = /@\{[^}]*\}/g;

export class Inspector {
  readonly #paths = new Map<string, Promise<string | undefined>>();
  readonly #proofs = new Map<string, Promise<boolean>>();
  #constraints?: Promise<Constraints>;
  #admitted?: Promise<string>;
  #libraries?: Promise<string>;
  #definitions = 0;

  constructor(
    readonly ask: Ask,
    /** The short names that sources give to universes. */
    private readonly universes: ReadonlySet<string> = new Set(),
    /** Rewrites the paths that Rocq gives. */
    private readonly rewrite = (path: string): string => path,
  ) {}

  /** The full path of a term, or else of a module, that has this name. */
  pathOf(name: string, namespace: 'Term' | 'Module' = 'Term'): Promise<string | undefined> {
    return remember(this.#paths, `${namespace} ${name}`, async () => {
      const [found] = meaningsOf(name, await this.ask(`Locate ${namespace} ${name}.`));
      return found && this.rewrite(found.path);
    });
  }

  /** By the sort of its type, since with `-type-in-type` any type can pass for a proposition. */
  isProof(name: string): Promise<boolean> {
    const sort = `let T := type of (@${name}) in let S := type of T in let S := eval hnf in S in exact S`;
    return remember(this.#proofs, name, async () => /^\s*S?Prop\b/.test(await this.ask(`Check ltac:(${sort}).`)));
  }

  /** Between all global universes. That can be megabytes, so they are not read unless a source names one or `isNeeded`. */
  async constraints(isNeeded = this.universes.size > 0): Promise<Constraints> {
    if (!isNeeded) return new Constraints('');
    return (this.#constraints ??= this.ask('Print Universes.').then((printed) => new Constraints(printed)));
  }

  /** For each `Type` in its statement: its level, and those above it. The nearest come first. */
  async ceilingsOf(name: string): Promise<{ level: string; bounds: Constraint[] }[]> {
    const [about, global] = await Promise.all([this.ask(`About ${name}.`), this.constraints(true)]);
    const [statement = '', own = ''] = about.split('\n\n', 1).join().split('(*');
    return levelsIn(statement).map((level) => ({
      level,
      bounds: [new Constraints(own), global].flatMap((each) => each.above(level)),
    }));
  }

  /** Whether the declaration after which Rocq has named a level is a type that lies above it, as a record of types does. */
  async isBelowItsType(level: string): Promise<boolean> {
    const owner = level.slice(0, level.lastIndexOf('.'));
    const [type = ''] = /\.u\d+$/.test(level) ? (await this.ask(`About ${owner}.`)).split('\n\n', 1) : [];
    return !!ENDS_IN_SORT.exec(type)?.[0].includes(`${level}+1`);
  }

  /** Undefined if Rocq gives no answer, or one that is not recognised. */
  async describe(name: string): Promise<Described | undefined> {
    const [about, proof] = await Promise.all([this.ask(`About ${name}.`), this.isProof(name)]);
    const [, bound = '', rest = ''] = /^[^\s@]+(@\{[^}]*\})?\s+:([^]*)$/.exec(about.trim()) ?? [];
    const [heading = '', ...paragraphs] = rest.split('\n\n');
    const [[printed, constraints = ''], remarks] = [heading.replace(/\*\)$/, '').split('(*'), paragraphs.join('\n')];
    const kind = /^Expands to: (Constant|Inductive|Constructor)\b/m.exec(remarks)?.[1];
    if (!printed?.trim() || !kind) return undefined;
    const seal = kind === 'Constant' ? / is (?:basically )?(transparent|opaque)\b/.exec(remarks)?.[1] : 'transparent';
    const status = (seal ?? 'assumed') as Described['status'];
    const levels = new Levels(identifiers(bound), this.universes);
    const type = await this.term(printed.trim(), { levels });
    const traits = [
      ...(constraints.split('|=')[0]?.match(/[*+=](?=\p{L})/gu) ?? []),
      ...(remarks.match(/(?<= is )template/) ?? []),
      ...levels.constraints(new Constraints(constraints), await this.constraints()),
    ];
    type.universes += traits.map((each) => `;${each}`).join('');
    const head: Described = { status, proof, isType: ENDS_IN_SORT.test(printed.slice(-200)) || undefined, type };
    head.implicits = /^Arguments \S+ (.*[[{].*)/m.exec(remarks)?.[1];
    if (kind === 'Constructor' || status === 'assumed' || (proof && status === 'opaque')) return head;
    const text = kind === 'Inductive' ? await this.#shapeOfType(name) : await this.#bodyOf(name);
    if (text === undefined) return undefined;
    const { parts, found } = await this.#read(text, true);
    const termWithout = (erases: (path: string) => boolean): Term => {
      const isErased = (part: string): boolean => !!found.get(part)?.proof && erases(part);
      return termOf(text, withoutProofs(parts, isErased), found, levels);
    };
    const first = parts[0]?.startsWith('#') && !proof ? await this.ask(`About ${parts[0].slice(1)}.`) : '';
    head.holdsStatement = (first.includes('Expands to: Constructor') && /\bProp[),]/.test(first)) || undefined;
    const withProofs = termWithout((part) => !proof && AUXILIARY.test(part));
    // A definition that stands for a statement may speak of proofs, as a statement may.
    const isWhole = proof || head.isType || ![...found.values()].some((each) => each.proof);
    if (isWhole) return { ...head, body: withProofs };
    return { ...head, body: termWithout(() => true), withProofs: { ...withProofs, text: '' } };
  }

  /** Of a type, or of an expression over modules. */
  async term(printed: string, { levels = new Levels([], this.universes), ofModules = false } = {}): Promise<Term> {
    const { parts, found } = await this.#read(printed, false, ofModules);
    return termOf(printed, parts, found, levels, true);
  }

  async #read(printed: string, findsProofs: boolean, ofModules = false): Promise<{ parts: string[]; found: Globals }> {
    const parts = normalise(printed);
    const found: Globals = new Map();
    const resolve = async (part: string): Promise<void> => {
      const name = part.slice(1);
      const [path, proof] = await Promise.all([this.pathOf(name), findsProofs && this.isProof(name)]);
      found.set(part, { path: (ofModules && (await this.pathOf(name, 'Module'))) || (path ?? name), proof });
    };
    await Promise.all([...new Set(parts)].filter((part) => part.startsWith('#')).map(resolve));
    return { parts, found };
  }

  /** The short names of its constructors, and of the types that are declared together with it. */
  async membersOf(type: string): Promise<{ constructors: string[]; mutual: string[] }> {
    const [cases, printed] = await Promise.all([this.ask(`Show Match ${type}.`), this.ask(`Print ${type}.`)]);
    const all = (text: string, pattern: RegExp): string[] => (text.match(pattern) ?? []).map(lastPart);
    return { constructors: all(cases, /(?<=\| )\S+/g), mutual: all(printed, /(?<=^ {2}with )[^\s@]+/gm) };
  }

  /** The paths of the globals in a constant's type and body, a sealed proof included. */
  async mentionsOf(name: string): Promise<string[] | undefined> {
    const printed = await this.#print(name);
    const paths = await Promise.all(namesOf(printed.replace(UNIVERSES, '')).map((each) => this.pathOf(each)));
    return printed.includes(lastPart(name)) ? paths.filter((path) => path !== undefined) : undefined;
  }

  /** What any of them rests on, by full path. One question serves all, since Rocq walks all that is beneath each time. */
  async assumptionsOf(names: readonly string[]): Promise<Assumed[] | undefined> {
    const [group, definition] = this.#groupOf(names);
    return (await this.assumptionsOfOne(group, definition))?.filter(({ name }) => name.split(' ')[0] !== group);
  }

  /** `setUp` may define the name. */
  async assumptionsOfOne(name: string, setUp?: string): Promise<Assumed[] | undefined> {
    const entries = readAssumptions(await this.ask(`Print Assumptions ${name}.`, setUp));
    const located = entries?.map(async (entry) => {
      // A check that is off is a sentence about its subject.
      const subject = entry.name.split(' ')[0] ?? '';
      const path = await this.pathOf(subject);
      return { ...entry, path: path ?? this.rewrite(subject), hidden: !path };
    });
    return located && Promise.all(located);
  }

  /** The constants beneath any of them that `Qed` seals, under the names that Rocq prints. */
  async sealedBeneath(names: readonly string[]): Promise<string[] | undefined> {
    const [group, definition] = this.#groupOf(names);
    const printed = await this.ask(`Print Opaque Dependencies ${group}.`, definition);
    return printed ? (printed.split('Opaque constants:')[1]?.match(/^\S+(?= :)/gm) ?? []) : undefined;
  }

  /** The admitted lemmas, under the names that Rocq prints. It does not find those behind a signature. */
  async admitted(): Promise<Set<string> | undefined> {
    // One of our own tells an empty list from a refusal.
    const own = 'rocq_quarry_admitted';
    this.#admitted ??= this.ask('Search is:Conjecture.', `Conjecture ${own} : Prop. ${SEARCH_ALL_NAMES}`);
    const names = new Set((await this.#admitted).match(/\S+/g));
    return names.has(own) ? names : undefined;
  }

  /** The logical names of those that are loaded. */
  async libraries(): Promise<string[] | undefined> {
    const printed = await (this.#libraries ??= this.ask('Print Libraries.'));
    return /^\s*Loaded library files:([^]*)$/.exec(printed)?.[1]?.trim().split(/\s+/);
  }

  /** A new name, and the sentence that defines it as a term which mentions all of these. */
  #groupOf(names: readonly string[]): [string, string] {
    const group = `rocq_quarry_group_${this.#definitions++}`;
    return [group, `Definition ${group} := ${names.map((name) => `let _ := @${name} in`).join('\n')} Prop.`];
  }

  /** On long lines, the indentation of a `match` can be a hundred times the size of the term. */
  async #print(constant: string): Promise<string> {
    const [printed] = await Promise.all([
      this.ask(`Print ${constant}.`, 'Set Printing Width 80.'),
      this.ask(LONG_LINES),
    ]);
    return printed;
  }

  /** Rocq 9 prints a primitive projection as its record, whose fields say which one it is. */
  async #bodyOf(constant: string): Promise<string | undefined> {
    const printed = (await this.#print(constant)).replace(/^Fetching opaque proofs .*$/gm, '').trimStart();
    if (/^(?:Record|Inductive|CoInductive|Variant|Class)\s/.test(printed)) return 'projection';
    const [start, end] = [/^[^\s@]+(?:@\{[^}]*\})?\s+=\s/.exec(printed)?.[0].length, printed.lastIndexOf('\n     : ')];
    return start && end > start ? printed.slice(start, end) : undefined;
  }

  async #shapeOfType(type: string): Promise<string | undefined> {
    const [{ constructors }, printed, refusal] = await Promise.all([
      this.membersOf(type),
      this.ask(`Print ${type}.`),
      // Only a refused case analysis shows that a type is private.
      this.ask(`Fail Scheme rocq_quarry_case := Case for ${type} Sort Prop.`),
    ]);
    const fields = printed.includes('primitive projections') ? (printed.match(/(?<=[{;]\s+)\S+(?= :)/g) ?? []) : [];
    const module = type.slice(0, type.lastIndexOf('.') + 1);
    const members = [...constructors, ...fields].map((name) => module + name).join(' | ');
    const traits = [refusal.includes('on a private') && 'private', fields[0] && 'primitive'].filter(Boolean);
    const sort = [...traits, /^\s*CoInductive/.test(printed) ? 'coinductive' : 'inductive'].join(' ');
    return printed ? `"${sort}" ${members}` : undefined;
  }
}
