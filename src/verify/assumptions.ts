// Finds what declarations rest on, many at a time, and judges each assumption.

import type { Assumption, Premise } from '../messages/verification.js';
import { type Entry, readAssumptions } from '../questions/listings.js';
import { readLocated } from '../questions/located.js';
import { abbreviates } from '../syntax/names.js';
import { identifiers, isUnder } from '../syntax/sentence.js';
import { mentionsAll, readMeaning, wordsOf } from './answers.js';
import type { Subject } from './declarations.js';
import { isOwn } from './library.js';
import type { Probe } from './probe.js';
import { isModuleType, modulesOf, pathOf, type Position } from './position.js';

export type Dependency = Assumption | Premise;

/** Undefined if Rocq did not say. */
export type Dependencies = Dependency[] | undefined;

/** What is known of the names that Rocq prints at one position. */
interface Names {
  parameters: Promise<Set<string>>;
  admitted?: Promise<Set<string> | undefined>;
  judged: Map<string, Promise<Dependencies>>;
}

const PRIMITIVE = /^(?:Coq|Corelib|Stdlib)\.[\w.]*\.Prim(?:Int63|Float|String|Array)\./;
const STANDARD = /^(?:Coq|Corelib|Stdlib)\./;
/** A group up to this size is split into single declarations. */
const SMALL_GROUP = 24;
const SEARCH_ALL_NAMES = [
  'Set Search Output Name Only.',
  'Unset Search Blacklist Locals.',
  'Remove Search Blacklist "_subterm" "_subproof" "Private_".',
];

export function isPremise(dependency: Dependency): dependency is Premise {
  return !('allowed' in dependency);
}

export function refusedAmong(dependencies: readonly Dependency[]): Assumption[] {
  const refused = dependencies.flatMap((each) => (isPremise(each) || each.allowed ? [] : [each]));
  return distinct(refused);
}

export function distinct<T extends Dependency>(dependencies: readonly T[]): T[] {
  return [...new Map(dependencies.map((each) => [each.name, each])).values()];
}

export class Assumptions {
  readonly #names = new Map<Position, Names>();

  constructor(
    private readonly probe: Probe,
    private readonly declarations: ReadonlyMap<string, Subject>,
    private readonly allowed: readonly string[],
  ) {}

  /** `setUp` may define the name. */
  of(position: Position, name: string, setUp: readonly string[] = []): Promise<Dependencies> {
    return this.#judgeAll(
      position,
      this.probe.ask(position, [`Print Assumptions ${name}.`], setUp).then((answers) => answers?.[0]),
    );
  }

  /**
   * `Print Assumptions` walks all that lies under its term each time, so it is asked once about a term that mentions
   * every path. If nothing is refused, each path gets the dependencies of all; otherwise the group is split.
   */
  async ofEach(position: Position, paths: readonly string[]): Promise<Dependencies[]> {
    if (paths.length <= 1) return Promise.all(paths.map((path) => this.of(position, path)));
    const together = await this.#judgeAll(position, this.#askTogether(position, paths));
    if (together && refusedAmong(together).length === 0) return paths.map(() => together);
    const size = paths.length <= SMALL_GROUP ? 1 : Math.min(SMALL_GROUP, Math.ceil(Math.sqrt(paths.length)));
    const groups = Array.from({ length: Math.ceil(paths.length / size) }, (_, at) =>
      paths.slice(at * size, (at + 1) * size),
    );
    return (await Promise.all(groups.map((group) => this.ofEach(position, group)))).flat();
  }

  async #askTogether(position: Position, paths: readonly string[]): Promise<string | undefined> {
    const group = this.probe.prefix;
    const definition = `Definition ${group} := ${paths.map((path) => `let _ := @${path} in`).join('\n')} Prop.`;
    const question = `Print Assumptions ${group}.`;
    if (position.kind === 'outside') return (await this.probe.ask(position, [question], [definition]))?.[0];
    // The file's notations could make the term say something else, so it is read back.
    const questions = [question, 'Unset Printing Notations.', `Print ${group}.`];
    const [answer, , term = ''] = (await this.probe.ask(position, questions, [definition])) ?? [];
    return mentionsAll(term, paths) ? answer : undefined;
  }

  async #judgeAll(position: Position, answer: Promise<string | undefined>): Promise<Dependencies> {
    const names: Names = this.#names.get(position) ?? { parameters: this.#parametersAt(position), judged: new Map() };
    this.#names.set(position, names);
    const [printed = '', parameters] = await Promise.all([answer, names.parameters]);
    const judge = async ({ kind, name, type }: Entry): Promise<Dependencies> => {
      if (kind === 'variable') return [{ kind, name, type }];
      if (kind !== 'axiom') return [{ kind, name, allowed: kind === 'theory' }];
      if (parameters.has(name)) return [{ kind: 'parameter', name, type }];
      if (!names.judged.has(name)) names.judged.set(name, this.#judgeAxiom(position, names, name, type));
      return names.judged.get(name);
    };
    const entries = readAssumptions(printed);
    const judged = entries && (await Promise.all(entries.map(judge)));
    return judged?.every((each) => each !== undefined) ? judged.flat() : undefined;
  }

  /** The fields of the open functors' parameters. Of all modules, only those and libraries have a path of one part. */
  async #parametersAt(position: Position): Promise<Set<string>> {
    const headings = position.kind === 'inside' ? modulesOf(position).map(({ opener }) => opener.head.rest) : [];
    const binders = headings.flatMap((heading) => heading.match(/\([^:]*:/g) ?? []).flatMap(identifiers);
    const fields = binders.map(async (binder) => {
      const questions = [`Locate Module ${binder}.`, `Search _ inside ${binder}.`];
      const [located, found] = (await this.probe.ask(position, questions, SEARCH_ALL_NAMES)) ?? [];
      const isParameter = readLocated(located).find(({ visible }) => visible)?.path === binder;
      return isParameter && !this.probe.job.ownLibraries.includes(binder) ? wordsOf(found) : [];
    });
    return new Set((await Promise.all(fields)).flat());
  }

  async #judgeAxiom(position: Position, names: Names, printed: string, type: string): Promise<Dependencies> {
    const { probe } = this;
    names.admitted ??= probe
      .ask(position, ['Search is:Conjecture.'], SEARCH_ALL_NAMES)
      .then((answers) => answers && new Set(wordsOf(answers[0])));
    const [located, admitted] = await Promise.all([probe.ask(position, [`Locate ${printed}.`]), names.admitted]);
    if (!located || !admitted) return [{ name: printed, kind: 'axiom', allowed: false }];
    // What a sealed module hides has no name, and is printed by its path.
    const path = readMeaning(located[0])?.path ?? printed;
    const declaration = this.declarations.get(path);
    // From inside one module, Rocq takes the fields of a sealed module beside it for axioms.
    if (declaration && position.kind === 'inside' && !isUnder(pathOf(probe.job, modulesOf(position)), path))
      return this.of(declaration.position, path);
    // A signature hides from `Search` how its fields were made.
    const item = declaration?.item;
    if (
      admitted.has(printed) ||
      probe.job.admitted.includes(path) ||
      (item?.kind === 'proof' && item.terminator?.keyword === 'Admitted')
    )
      return [{ name: path, kind: 'admitted', allowed: false }];
    if (declaration && isModuleType(declaration.position)) return [{ kind: 'parameter', name: declaration.name, type }];
    return [judgeAxiom(path, isOwn(probe.job, path), this.allowed)];
  }
}

/**
 * An installed library's axiom may be allowed by a short name. Any other needs its full path, so that a project cannot
 * borrow a well-known name for an axiom of its own.
 */
function judgeAxiom(path: string, own: boolean, allowed: readonly string[]): Assumption {
  if (!own && PRIMITIVE.test(path)) return { name: path, kind: 'primitive', allowed: true };
  const matches = (name: string): boolean =>
    name === path || (!own && abbreviates(STANDARD.test(path) ? name.replace(STANDARD, '') : name, path));
  return { name: path, kind: 'axiom', allowed: allowed.some(matches) };
}
