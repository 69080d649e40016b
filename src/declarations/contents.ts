// Lists all that a compiled file declares, by asking Rocq for the members of each module. A functor is applied to
// declared parameters and a module type is declared as a module, so that their members have names too.

import type { Jobs } from '../machine/jobs.js';
import type { Unit } from '../build/unit.js';
import { type Ask, INSPECTION_SETTINGS, Inspector } from '../questions/inspector.js';
import { readLocated } from '../questions/located.js';
import { listsMembers, type Member, type PrintedModule, readMembers, readModule } from '../questions/modules.js';
import { isUnder, renamed } from '../syntax/sentence.js';
import { withToplevel } from './toplevel.js';

/** A functor's parameters have no path, so each is known by its depth and its place. */
export const PARAMETER = 'parameter_';
const INSTANCE = /^(?:Rocq_quarry\.)?rocq_quarry_module_\d+\.[^.]+/;
/** Rocq prints a parameter whose module type takes arguments under a name that it makes up. */
const UNNAMED = /\bFAKETOP\d*/g;

export interface Entry {
  kind: Member['kind'] | 'constructor';
  path: string;
  /** The name under which it can be asked about. */
  reference: string;
  /** The paths of the functors and module types around it. */
  within: string[];
  /** The references of those, and of their parameters, by path. */
  scope: ReadonlyMap<string, string>;
  /** Of a module: its parameters and the module type that seals it, and what is behind that. */
  heading?: string;
  implementation?: string;
  /** Of a module that a functor has made: that functor with its arguments. */
  application?: string;
}

type Parameters = PrintedModule['parameters'];
type Position = Pick<Entry, 'path' | 'reference' | 'within' | 'scope'>;

export interface Contents {
  inspector: Inspector;
  /** By path, in the order of the file. */
  entries: ReadonlyMap<string, Entry>;
}

export interface Library {
  /** Its load path leads to the compiled file. */
  unit: Unit;
  /** The short names that its source, or one that it imports, gives to universes. */
  universes: ReadonlySet<string>;
  /** If it extracts a program or says how to: the short names that the `Extract` commands of those sources are about. */
  extracted: string[];
  /** Its tactics and notations, each with a question about it. */
  macros: [code: string, question: string][];
  /** By path: the parameters of each functor that no signature seals, as its source spells them. */
  functors: ReadonlyMap<string, Parameters>;
}

/** Undefined if Rocq does not list every module. */
export function withContents<T>(
  { jobs, signal }: { jobs: Jobs; signal: AbortSignal },
  { unit, universes, functors }: Library,
  use: (contents: Contents) => Promise<T>,
): Promise<T | undefined> {
  return withToplevel(jobs, unit, signal, async (ask) => {
    const lister = new Lister(ask, universes, functors);
    const path = unit.module.join('.');
    const entries = await lister.entriesOf('module', { path, reference: path, within: [], scope: new Map() });
    if (!entries.every((entry) => entry !== undefined)) return undefined;
    return use({ inspector: lister.inspector, entries: new Map(entries.slice(1).map((each) => [each.path, each])) });
  });
}

/** The name for a path, as seen from an entry. */
export function referenceTo(path: string, { scope }: Entry): string {
  const [prefix, reference] = [...scope].findLast(([each]) => isUnder(each, path)) ?? ['', ''];
  return reference + path.slice(prefix.length);
}

export function hidesMembers({ implementation }: Entry): boolean | undefined {
  return implementation?.startsWith('Struct ');
}

/** What Rocq prints, with the members of a functor or a module type under the names that they have inside it. */
export function withoutInstances(printed: string): string {
  return printed.replace(/(?:Rocq_quarry\.)?rocq_quarry_module_\d+\.(?:rocq_quarry_instance\.)?/g, '');
}

class Lister {
  readonly inspector: Inspector;
  /** By the reference of each module that has been declared here. */
  readonly #paths = new Map<string, string>();
  #modules = 0;

  constructor(
    private readonly ask: Ask,
    universes: ReadonlySet<string>,
    private readonly functors: Library['functors'],
  ) {
    const rewrite = (path: string): string =>
      path.replace(INSTANCE, (module) => this.#paths.get(module.replace('Rocq_quarry.', '')) ?? module);
    this.inspector = new Inspector(ask, universes, rewrite);
  }

  /** The entry itself, and then its members. An undefined one stands for what Rocq has not listed. */
  async entriesOf(kind: Entry['kind'], position: Position): Promise<(Entry | undefined)[]> {
    if (kind === 'module' || kind === 'signature') return this.#module(kind, position);
    if (kind !== 'inductive') return [{ kind, ...position }];
    const entries: Entry[] = [];
    for (const type of [
      position,
      ...(await this.inspector.membersOf(position.reference)).mutual.map(beside(position)),
    ]) {
      const { constructors } = await this.inspector.membersOf(type.reference);
      entries.push(
        { kind, ...type },
        ...constructors.map((name): Entry => ({ kind: 'constructor', ...beside(type)(name) })),
      );
    }
    return entries;
  }

  async #module(kind: 'module' | 'signature', position: Position): Promise<(Entry | undefined)[]> {
    const print = `Print Module ${kind === 'signature' ? 'Type ' : ''}${position.reference}.`;
    const answer = await this.ask(print);
    const short = readModule(answer) ?? (await this.#asWritten(position));
    if (!short) return [undefined];
    // Only the long form has the terms of a `with Definition`.
    const long = (): Promise<string> =>
      this.ask(`Unset Short Module Printing. Unset Printing Universes. ${print} ${INSPECTION_SETTINGS}`);
    const { parameters } = (answer.includes(' with Definition ') && readModule(await long())) || short;
    const instance = (kind === 'signature' || parameters[0]) && (await this.#instance(kind, position, parameters));
    const { signature, implementation } = short;
    // What is left of a functor after some arguments may take a module type that has no name. Those two define it.
    if (instance === undefined && parameters[0])
      return [
        implementation && !listsMembers(implementation)
          ? { kind, ...position, heading: '', implementation: implementation.replace(UNNAMED, '_') }
          : undefined,
      ];
    const isSealed = !listsMembers(signature) || listsMembers(implementation);
    const entry: Entry = {
      kind,
      ...position,
      heading: headingOf(
        position,
        instance ? instance.parameters : [],
        isSealed ? signature.replace(UNNAMED, '_') : '',
      ),
      implementation: isSealed ? implementation?.replace(UNNAMED, '_') : undefined,
      application: implementation?.startsWith('(') ? implementation.replace(UNNAMED, '_') : undefined,
    };
    const inside = instance ? instance.position : position;
    const members = readMembers(short.signature) ?? (await this.#membersByInclusion(inside));
    const below = members?.map(({ kind, name }) =>
      this.entriesOf(kind, { ...inside, path: `${inside.path}.${name}`, reference: `${inside.reference}.${name}` }),
    );
    return [entry, ...(below ? (await Promise.all(below)).flat() : [undefined])];
  }

  /** Rocq 9.2 fails to print a functor that gives its parameter's inductive type a second name, but prints its instance. */
  async #asWritten({ path }: Position): Promise<PrintedModule | undefined> {
    const written = this.functors.get(path) ?? [];
    const parameters: Parameters = [];
    for (const { name, type } of written) {
      const [head = '', ...rest] = type.split(' ');
      const [only, other] = readLocated(await this.ask(`Locate Module ${head}.`)).filter(
        ({ kind }) => kind !== 'Module',
      );
      if (!only || other) return undefined;
      parameters.push({ name, type: [only.path, ...rest].join(' ') });
    }
    return parameters[0] && { parameters, signature: 'Struct ' };
  }

  /** Undefined if Rocq takes no reading of the parameters. */
  async #instance(
    kind: Entry['kind'],
    position: Position,
    printed: Parameters,
  ): Promise<{ position: Position; parameters: Parameters } | undefined> {
    const { path, reference, within } = position;
    for (const parameters of readingsOf(printed)) {
      const wrapper = `rocq_quarry_module_${this.#modules++}`;
      const [instance, applied] = [
        'rocq_quarry_instance',
        [reference, ...parameters.map(({ name }) => name)].join(' '),
      ];
      const sentences = [
        `Module ${wrapper}.`,
        ...parameters.map(({ name, type }) => `Declare Module ${name} : ${type}.`),
        kind === 'signature' ? `Declare Module ${instance} : ${applied}.` : `Module ${instance} := ${applied}.`,
        `End ${wrapper}.`,
      ];
      if (!(await this.ask(`Print Module ${wrapper}.${instance}.`, sentences.join('\n')))) continue;
      const own = [
        ...parameters.map(({ name }, index) => [parameterAt(position, index), `${wrapper}.${name}`] as const),
        [path, `${wrapper}.${instance}`] as const,
      ];
      for (const [each, declared] of own) this.#paths.set(declared, each);
      const scope = new Map([...position.scope, ...own]);
      return { position: { path, reference: `${wrapper}.${instance}`, within: [...within, path], scope }, parameters };
    }
    return undefined;
  }

  /** Rocq prints a module type that has a name by that name alone. */
  async #membersByInclusion({ reference }: Position): Promise<Member[] | undefined> {
    const copy = `rocq_quarry_module_${this.#modules++}`;
    const printed = await this.ask(`Print Module ${copy}.`, `Module ${copy}. Include ${reference}. End ${copy}.`);
    // An `Include` of what is not there fails, and leaves the copy empty.
    return (await this.ask(`Print Module ${reference}.`)) ? readMembers(readModule(printed)?.signature) : undefined;
  }
}

/** Each way to take the made-up names for earlier parameters, in the order of their numbers. The latest come first. */
function* readingsOf(parameters: Parameters, limit = parameters.length): Generator<Parameters> {
  const numbers = parameters.flatMap(({ type }) => type.match(UNNAMED) ?? []);
  const [last] = numbers.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  if (!last) return void (yield parameters);
  const withName = (name: string): Parameters =>
    parameters.map((each) => ({
      ...each,
      type: each.type.replace(UNNAMED, (found) => (found === last ? name : found)),
    }));
  const user = parameters.findIndex(({ type }) => type.match(UNNAMED)?.includes(last));
  for (let index = Math.min(limit, user) - 1; index >= 0; index--)
    yield* readingsOf(withName(parameters[index]?.name ?? ''), index);
}

function beside(position: Position): (name: string) => Position {
  const sibling = (path: string, name: string): string => path.slice(0, path.lastIndexOf('.') + 1) + name;
  return (name) => ({ ...position, path: sibling(position.path, name), reference: sibling(position.reference, name) });
}

function parameterAt({ within }: Position, index: number): string {
  return `${PARAMETER}${within.length + 1}_${index + 1}`;
}

/** With each parameter under the name that it has in its functor's members. */
function headingOf(position: Position, parameters: Parameters, signature: string): string {
  const names = new Map(parameters.map(({ name }, index) => [name, parameterAt(position, index)]));
  const text = [...parameters.map(({ type }) => `(${type})`), signature].join(' -> ');
  return renamed(text, (name) => name.replace(/^[^.]+/, (first) => names.get(first) ?? first));
}
