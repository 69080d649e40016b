// Works out what a prover that has loaded the old libraries must be told, to stand in for one that would load today's.

import type { Amendments, Restated } from '../messages/amendments.js';
import { paced } from '../process/turns.js';
import { Document, endOf, type Item } from '../syntax/document.js';
import {
  declaredBy,
  effectOf,
  outsideOf,
  shortNamesOf,
  possiblySpeltIn,
  takesModules,
  typeOfScheme,
} from '../syntax/effects.js';
import { mayFilterImportOf } from '../syntax/imports.js';
import { changedItems, type ChangedItems } from '../syntax/interface-changes.js';
import {
  hiddenProofs,
  interfaceOf,
  MOST_HIDING,
  type ProofOptions,
  readOptions,
  withOptionQueries,
} from '../syntax/interface.js';
import { USUAL_FOR_HYPOTHESIS } from '../syntax/item-keys.js';
import { THEOREMS } from '../syntax/keywords.js';
import { type Bytes, encode } from '../syntax/source.js';
import type { Compiler } from './compiler.js';
import type { Prepared } from './plan.js';
import type { Unit } from './unit.js';

/** Has the file's prover run a text, and describe those of the names that it can at the end. */
export type Restate = (file: string, text: Bytes, names: string[]) => Promise<Restated[]>;

/** Beyond this many, a build of interfaces is as quick. */
const MOST_RESTATED = 40;
const LANDMARKS = 3;

/** The sources of the libraries that a prover has loaded, or ones with the same interfaces, and what it must be told. */
export interface Amended {
  basis: Prepared['basis'];
  amendments?: Amendments;
}

/** `units` has dependencies first. Undefined if a change may reach text that does not name it. */
export async function amend(
  { compiler, restate, signal }: { compiler: Compiler; restate: Restate; signal: AbortSignal },
  old: Prepared,
  today: Prepared['basis'],
  units: readonly Unit[],
): Promise<Amended | undefined> {
  if (old.basis.rest !== today.rest) return undefined;
  const sources = new Map(today.sources);
  const reach = new ReachOfChanges();
  const libraries: Amendments['libraries'] = [];
  for await (const unit of paced(units)) {
    const [before, after] = [old.basis.sources.get(unit.file), today.sources.get(unit.file)];
    if (before === undefined || after === undefined) return undefined;
    if (before === after && !reach.mayEnter(after)) continue;
    const [is, name] = [new Document(after), unit.module.at(-1) ?? ''];
    const was = before === after ? is : new Document(before);
    const viewed = { ...unit, flags: old.view?.flags(unit.flags) ?? unit.flags };
    if (await haveSameInterface(was, is, () => optionsIn(compiler, viewed, is, signal))) {
      if (!reach.pass(name, is)) return undefined;
      continue;
    }
    const changes = changedItems(was, is);
    if (!changes) return undefined;
    const { added, unchanged } = await examine(changes, (text, names) => restate(unit.file, text, names), was, is);
    const landmarks = was.items.filter(isRestatable).slice(-LANDMARKS).flatMap(shortNamesOf);
    const isDeclarable = landmarks[0] && ![...today.sources.values()].some((text) => mayFilterImportOf(name, text));
    const declared = isDeclarable ? added : new Map<Item, Restated>();
    if (!reach.pass(name, is, changes, new Set([...declared.keys(), ...unchanged]))) return undefined;
    if (declared.size > 0) libraries.push({ module: unit.module, landmarks, added: [...declared.values()] });
    sources.set(unit.file, before);
  }
  for (const library of libraries) library.added = library.added.filter(({ name }) => !reach.withdrawn.has(name));
  const withdrawn = [...reach.withdrawn];
  return {
    basis: { ...today, sources },
    amendments: (libraries[0] ?? withdrawn[0]) ? { libraries, withdrawn, modules: [...reach.modules] } : undefined,
  };
}

/** Follows changes through the files in their order, by the names that each item spells. */
class ReachOfChanges {
  /** The declarations that have changed or gone, and those that rest on one. */
  readonly withdrawn = new Set<string>();
  /** Those, and the new names, which may shadow others. */
  readonly #names = new Set<string>();
  /** The libraries and modules that hold any of them. */
  readonly modules = new Set<string>();

  mayEnter(bytes: Bytes): boolean {
    return [...this.#names, ...this.modules].some((name) => bytes.includes(encode(name)));
  }

  /** Rocq has described the `known` ones among the changes. Says whether all that is reached acts by its names alone. */
  pass(library: string, document: Document, changes?: ChangedItems, known: ReadonlySet<Item> = new Set()): boolean {
    if (!changes && !this.mayEnter(document.source.bytes)) return true;
    const before = this.#names.size;
    const hidden = hiddenProofs(document, { bodiesShow: false, defaultUsing: false });
    const [added, reproved] = [new Set(changes?.added), new Set<Item>(changes?.reproved.keys())];
    for (const item of changes?.removed ?? []) if (!this.#withdraw(item)) return false;
    const lastKept = document.items.findLastIndex((item) => !added.has(item) && item.statement.keyword !== 'End');
    const isConfined = document.items.every((item) => {
      if (/^(?:End|Import|Export|Require|From)$/.test(item.statement.keyword)) return true;
      const isAboveOthers = added.has(item) && item.index < lastKept;
      if (isAboveOthers && shortNamesOf(item).some((name) => USUAL_FOR_HYPOTHESIS.test(name))) return false;
      if ((added.has(item) || reproved.has(item)) && !known.has(item)) return this.#withdraw(item);
      const spelt = possiblySpeltIn(hidden.has(item) || known.has(item) ? outsideOf(item) : item.sentences);
      if (takesModules(item.statement) && [...spelt].some((name) => this.modules.has(name))) return false;
      const harmful = added.has(item) ? this.withdrawn : this.#names;
      if ([...spelt].some((name) => harmful.has(name))) return this.#withdraw(item);
      if (added.has(item)) for (const name of shortNamesOf(item)) this.#names.add(name);
      return true;
    });
    if (changes ?? this.#names.size > before) this.modules.add(library);
    return isConfined;
  }

  #withdraw(item: Item): boolean {
    const names = declaredBy(item);
    for (const name of names) this.withdrawn.add(name);
    for (const { kind, name } of item.blocks) if (kind === 'Module') this.modules.add(name);
    for (const name of names) this.#names.add(name);
    return effectOf(item) === 'named' && !names.some(typeOfScheme);
  }
}

/** One lemma or definition, with a name that importers see as they see the file's others. */
function isRestatable(item: Item): boolean {
  const { keyword, head } = item.statement;
  const [name, other] = shortNamesOf(item);
  return (
    (THEOREMS.has(keyword) || /^(?:Definition|Example|Fixpoint)$/.test(keyword)) &&
    effectOf(item) === 'named' &&
    !head.attributes &&
    !!name &&
    !other &&
    !(item.kind === 'proof' && item.terminator?.keyword === 'Abort') &&
    item.blocks.every(({ kind }) => kind === 'Section')
  );
}

/** The new declarations as Rocq states them, and the lemmas to which another proof has left their type. */
async function examine(
  changes: ChangedItems,
  restate: (text: Bytes, names: string[]) => Promise<Restated[]>,
  was: Document,
  is: Document,
): Promise<{ added: Map<Item, Restated>; unchanged: Item[] }> {
  const describe = async ({ source }: Document, items: readonly Item[]): Promise<Map<Item, Restated>> => {
    const last = items.toSorted((a, b) => a.index - b.index).at(-1);
    if (!last || items.length > MOST_RESTATED) return new Map();
    const ends = last.blocks.map(({ name }) => ` End ${name}.`).reverse();
    const found = await restate(
      (source.bytes.slice(0, endOf(last)) + encode(ends.join(''))) as Bytes,
      items.flatMap(shortNamesOf),
    );
    return new Map(
      items.flatMap((item) => found.filter(({ name }) => name === shortNamesOf(item)[0]).map((each) => [item, each])),
    );
  };
  const reproved = [...changes.reproved].filter(([item]) => isRestatable(item));
  const gone = new Set(changes.removed.flatMap(shortNamesOf));
  const isNew = (item: Item): boolean =>
    isRestatable(item) && !shortNamesOf(item).some((name) => gone.has(name) || typeOfScheme(name));
  const now = await describe(is, [...changes.added.filter(isNew), ...reproved.map(([item]) => item)]);
  const then = await describe(
    was,
    reproved.flatMap(([item, old]) => (now.has(item) ? old : [])),
  );
  return {
    added: new Map([...now].filter(([item]) => changes.added.includes(item))),
    unchanged: reproved.flatMap(([item, old]) =>
      then.has(old) && then.get(old)?.shape === now.get(item)?.shape ? item : [],
    ),
  };
}

async function haveSameInterface(was: Document, is: Document, told: () => Promise<ProofOptions>): Promise<boolean> {
  const agree = (options: ProofOptions): boolean => interfaceOf(was, options) === interfaceOf(is, options);
  return was === is || agree({ bodiesShow: true, defaultUsing: false }) || (agree(MOST_HIDING) && agree(await told()));
}

/** Asked against the old libraries, whose options are today's. */
async function optionsIn(
  compiler: Compiler,
  unit: Unit,
  document: Document,
  signal: AbortSignal,
): Promise<ProofOptions> {
  const asking = withOptionQueries(document);
  const preamble = asking.bytes.slice(0, asking.end) as Bytes;
  // Before the first place there is no proof to skip.
  const how = { mirrored: { path: unit.home, folders: [], files: {} }, interfaceOnly: asking.places > 1 };
  return readOptions((await compiler.compile(unit, preamble, how, signal)).stdout, asking.places);
}
