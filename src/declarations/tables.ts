// The declarations of the files of one build: each table comes from the store or from Rocq, and is laid beside its text.

import type { Jobs } from '../machine/jobs.js';
import { fingerprintOf } from '../build/object-file.js';
import type { OverlayBuild } from '../build/overlay.js';
import type { Unit } from '../build/unit.js';
import { memoized } from '../files/snapshot.js';
import { remember } from '../messages/remember.js';
import { logicalName, mappingOf } from '../project/flags.js';
import { Turns } from '../process/turns.js';
import type { Customisation } from '../questions/extraction.js';
import type { Term } from '../questions/shapes.js';
import type { Store } from '../store/store.js';
import { Document, type Item } from '../syntax/document.js';
import { importsIn } from '../syntax/imports.js';
import { MADE_IN_PROOF } from '../syntax/made-up-names.js';
import { itemsByName, qualifiedNames } from '../syntax/names.js';
import { writesProgram } from '../syntax/outline.js';
import { isUnder, lastPart } from '../syntax/sentence.js';
import { type Contents, type Library, withContents } from './contents.js';
import { type Assumption, assumptionsOfEach, readTable, type Row, type Table, TABLE_FORMAT } from './table.js';
import { extractedIn, functorsIn, inclusionsAbove, macrosIn, universesIn, unsealed, withLoads } from './written.js';

export interface TableServices {
  jobs: Jobs;
  store?: Store;
  signal: AbortSignal;
}

/** A full path and then, unless it is installed, what declares it. A path alone is none: two roots can both have `P.T`. */
export type Id = string;

/** A row in which every path but its own is an `Id`. */
export interface Declaration extends Row {
  id: Id;
  /** The path without the file's logical name. */
  name: string;
  /** Missing for what Rocq or a plugin has named, and for a copy that `Include` or a functor has made. */
  item?: Item;
  /** Whether a signature hides it. */
  hidden: boolean;
  origin: FileDeclarations;
  /** Where Rocq can be asked about it. */
  library: Library;
}

export interface FileDeclarations extends Omit<Table, 'rows'> {
  file: string;
  /** With what it loads in place of each `Load`. */
  document: Document;
  declarations: Declaration[];
  idOf: (path: string) => Id;
}

interface Listing {
  rows: Pick<Row, 'path' | 'hides'>[];
}

/** What is read from the file, or from the copy that shows what one `module` hides. */
interface Part<T> {
  table: T;
  library: Library;
  module?: string;
}

export function pathIn(id: Id): string {
  return id.split(' ', 1)[0] ?? id;
}

/** Undefined for what is installed. */
export function ownerIn(id: Id): string | undefined {
  return id.includes(' ') ? id.slice(id.indexOf(' ') + 1) : undefined;
}

/** Such a command holds wherever its file is loaded, and Rocq does not list them all. */
const TUNES_EXTRACTION = /^Extraction (?:Implicit|(?:No)?Inline|Blacklist) /;

const namesAt = memoized((snapshot, file) => {
  const bytes = snapshot.content(file)?.bytes;
  const document = bytes && /Universe|@\{|Extract|:=\s*Type\s*\./.test(bytes) ? new Document(bytes) : undefined;
  const tunesExtraction = document?.sentences.some(({ code }) => TUNES_EXTRACTION.test(code));
  return {
    universes: document ? universesIn(document) : [],
    extracted: document ? extractedIn(document) : [],
    tunesExtraction,
  };
});

export class Tables {
  readonly #files = new Map<string, Promise<FileDeclarations | undefined>>();
  readonly #turns = new Turns();

  constructor(
    private readonly services: TableServices,
    readonly build: OverlayBuild,
    /** For the build of a copy of the tree: the path in the tree for each of its own. */
    readonly original = (path: string): string => path,
  ) {}

  /** Undefined if the file does not build, or Rocq does not describe all of it. */
  of(file: string): Promise<FileDeclarations | undefined> {
    return remember(this.#files, file, async () => {
      await this.#turns.next();
      const { unit, order, document, names } = await this.#sourcesOf(file);
      const partsIn = (build: OverlayBuild): Promise<Part<Table>[] | undefined> =>
        this.#partsOf(build, document, names, (library, key) => this.#tableOf(library, key));
      let parts = await partsIn(this.build);
      // Under `Load`, Rocq keeps what `abstract` proves as an axiom, in 9.2 one without a name. In a copy it does not.
      const { bytes } = document.source;
      const isWhole = parts?.[0]?.table.assumptions.every(({ path }) => !MADE_IN_PROOF.test(path));
      if (!isWhole && bytes !== this.build.bytesOf(file) && !('culprit' in (await this.build.library(file))))
        parts = await partsIn(this.build.with(new Map([[file, bytes]])));
      const table = parts && this.#place(unit, document, parts, await this.#ownersIn(order));
      table?.customised.push(...this.#settingsOfPrograms(document, order, table));
      return table;
    });
  }

  /**
   * The rows with other columns than the stored ones. `read` sees the file, and then for each row that `hides` a copy
   * without that `module`'s signature. Undefined if one of those does not build, or is not listed in full.
   */
  async read<T extends Listing>(
    file: string,
    read: (contents: Contents, module?: string) => Promise<T>,
  ): Promise<Part<T>[] | undefined> {
    const { document, names } = await this.#sourcesOf(file);
    return this.#partsOf(this.build, document, names, (library, _key, module) =>
      withContents(this.services, library, (contents) => read(contents, module)),
    );
  }

  /** Puts questions to Rocq about some declarations. Those of a library that it does not list get no answer. */
  async ask<T>(
    declarations: readonly Declaration[],
    use: (contents: Contents, some: Declaration[]) => Promise<Iterable<readonly [Declaration, T]>>,
  ): Promise<Map<Declaration, T>> {
    const groups = new Map<Library, Declaration[]>();
    for (const each of declarations) remember(groups, each.library, () => []).push(each);
    const answers = [...groups].map(([library, some]) =>
      withContents(this.services, library, (found) => use(found, some)),
    );
    return new Map((await Promise.all(answers)).flatMap((some) => [...(some ?? [])]));
  }

  /** What each rests on, under `Id`s. This column is costly, since Rocq walks all that is beneath each of them. */
  assumptionsOf(
    declarations: readonly Declaration[],
    counts: (id: Id) => boolean = () => true,
  ): Promise<Map<Declaration, Assumption[]>> {
    return this.ask(declarations, async (contents, some) => {
      const found = await assumptionsOfEach(
        contents,
        some.map(({ path }) => path),
        ({ path }) => counts(some[0]?.origin.idOf(path) ?? path),
      );
      const withIds = ({ path, origin }: Declaration): Assumption[] =>
        (found?.get(path) ?? []).map((each) => ({ ...each, path: origin.idOf(each.path) }));
      return found ? some.map((each) => [each, withIds(each)] as const) : [];
    });
  }

  /** What Rocq does not tell of the programs that a file writes: which imports tune them, and which come too late to. */
  #settingsOfPrograms(
    { sentences }: Document,
    order: readonly Unit[],
    { customised }: FileDeclarations,
  ): Customisation[] {
    const first = sentences.findIndex(writesProgram);
    if (first < 0) return [];
    const tuning = order.slice(0, -1).filter(({ file }) => namesAt(this.build.graph.snapshot, file).tunesExtraction);
    const late = (tuning[0] ?? customised[0]) ? sentences.slice(first).flatMap(importsIn) : [];
    return [
      ...tuning.map(({ module }) => ({ path: module.join('.') })),
      ...late.map(({ name }) => ({ path: lastPart(name), code: 'only below a program' })),
    ];
  }

  async #sourcesOf(
    file: string,
  ): Promise<{ unit: Unit; order: Unit[]; document: Document; names: Omit<Library, 'unit'> }> {
    const { graph } = this.build;
    const unit = await graph.unit(file);
    const { order } = await graph.closure([unit]);
    const inputs = Object.keys((await graph.links(unit)).inputs);
    const document = withLoads(graph.snapshot, this.build.bytesOf(file), file, inputs);
    const named = [...order.map((each) => each.file), ...inputs].map((each) => namesAt(graph.snapshot, each));
    const extracts = document.sentences.some(({ code }) => /^(?:\w+ )?Extract(?:ion)? /.test(code));
    const names = {
      universes: new Set(named.flatMap(({ universes }) => universes)),
      macros: macrosIn(document, unit.module.join('.')),
      functors: functorsIn(document, unit.module.join('.')),
      extracted: extracts ? [...new Set(named.flatMap(({ extracted }) => extracted))] : [],
    };
    return { unit, order, document, names };
  }

  /** The file's table, and for each sealed module that of a copy in which it is not sealed. */
  async #partsOf<T extends Listing>(
    build: OverlayBuild,
    document: Document,
    names: Omit<Library, 'unit'>,
    read: (library: Library, key?: string, module?: string) => Promise<T | undefined>,
    module?: string,
  ): Promise<Part<T>[] | undefined> {
    const { file } = document.source;
    const compiled = await build.library(file);
    if ('culprit' in compiled) return undefined;
    const library = { ...names, unit: compiled.unit };
    const whole = await read(library, compiled.key, module);
    if (!whole) return undefined;
    const table = { ...whole, rows: whole.rows.filter(({ path }) => !module || isUnder(module, path)) };
    const parts: Part<T>[] = [{ table, library, module }];
    for (const { path } of table.rows.filter(({ hides }) => hides)) {
      const text = unsealed(document, path.slice(compiled.unit.module.join('.').length + 1));
      const inner =
        text && (await this.#partsOf(build.with(new Map([[file, text]])), new Document(text, file), names, read, path));
      if (text && !inner) return undefined;
      parts.push(...(inner || []));
    }
    return parts;
  }

  async #tableOf(library: Library, key: string | undefined): Promise<Table | undefined> {
    const { store } = this.services;
    const name = key && `${TABLE_FORMAT} ${key}`;
    const stored = name && (await store?.get('table', name))?.files?.json;
    if (stored) return JSON.parse(stored.toString()) as Table;
    const table = await withContents(this.services, library, (contents) => readTable(contents, library));
    if (name && table)
      await store?.put('table', name, { rows: table.rows.length, files: { json: Buffer.from(JSON.stringify(table)) } });
    return table;
  }

  /** By logical name: the source of each library, or the digest of one that is on the load path without a source. */
  async #ownersIn(units: readonly Unit[]): Promise<Map<string, string>> {
    const { graph } = this.build;
    const owners = new Map<string, string>();
    for (const unit of units) {
      owners.set(unit.module.join('.'), this.original(unit.file));
      for (const path of (await graph.links(unit)).prebuilt)
        if (mappingOf(unit.flags.loadPath, path) && !isUnderLibrary(unit, path))
          owners.set(logicalName(unit.flags.loadPath, path).join('.'), fingerprintOf(graph.snapshot, path) ?? path);
    }
    return owners;
  }

  #place(
    unit: Unit,
    document: Document,
    parts: readonly Part<Table>[],
    owners: ReadonlyMap<string, string>,
  ): FileDeclarations {
    const ids = new Map<string, Id>();
    const idOf = (path: string): Id =>
      remember(ids, path, () => {
        let library = path;
        while (library && !owners.has(library)) library = library.slice(0, Math.max(0, library.lastIndexOf('.')));
        return library ? `${path} ${owners.get(library)}` : path;
      });
    const withIds = (term: Term): Term => ({ ...term, globals: term.globals.map(idOf) });
    const assumptions = parts.flatMap(({ table }) =>
      table.assumptions.map((each) => ({ ...each, path: idOf(each.path) })),
    );
    const { customised = [], macros = [], universes = { names: [], constraints: [] } } = parts[0]?.table ?? {};
    const origin: FileDeclarations = {
      file: this.original(unit.file),
      document,
      declarations: [],
      assumptions,
      customised: customised.map((each) => ({ ...each, path: idOf(each.path) })),
      macros,
      universes,
      idOf,
    };
    const modules = document.items.filter(({ statement }) => statement.keyword === 'Module');
    const items = new Map([
      ...modules.map((item) => [qualifiedNames(item)[0], item] as const),
      ...itemsByName(document),
    ]);
    const byPath = new Map<string, Declaration>();
    for (const { table, library } of parts)
      for (const row of table.rows) {
        const name = row.path.slice(unit.module.join('.').length + 1);
        byPath.set(row.path, {
          ...row,
          type: withIds(row.type),
          body: row.hides && !items.has(name) ? inclusionsAbove(document, name) : row.body && withIds(row.body),
          withProofs: row.withProofs && withIds(row.withProofs),
          hidden: byPath.get(row.path)?.hidden ?? table !== parts[0]?.table,
          within: row.within.map(idOf),
          mentions: row.mentions?.map(idOf),
          ...{ id: idOf(row.path), name, item: items.get(name), origin, library },
        });
      }
    origin.declarations = [...byPath.values()];
    return origin;
  }
}

function isUnderLibrary({ toolchain }: Unit, path: string): boolean {
  return path.startsWith(`${toolchain.library}/`);
}
