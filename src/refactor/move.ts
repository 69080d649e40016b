// Plans the move of declarations to another file, with the imports of both files and of every user.

import type { Graph } from '../build/graph.js';
import type { OverlayBuild } from '../build/overlay.js';
import type { Unit } from '../build/unit.js';
import { read } from '../files/access.js';
import { readGlob } from '../index/glob.js';
import { placeOfUse } from '../index/origin.js';
import { declaredTarget, type Use } from '../index/uses.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { Document, endOf, type Item } from '../syntax/document.js';
import { isRequire, requireSentence } from '../syntax/imports.js';
import { afterRemarks } from '../syntax/layout.js';
import { ambiguousName, declarationsNamed, endsHidingModule, qualifiedNames, unknownName } from '../syntax/names.js';
import { isName, lastPart, type Sentence } from '../syntax/sentence.js';
import { type Bytes, encode, Source, type Splice } from '../syntax/source.js';
import { type Cargo, cargoOf, layOut, type Piece } from './cargo.js';
import { familyOf, sibling } from './family.js';
import { importAfter, importAtTop, imports, importsFor, loadedBy } from './requires.js';
import { needsReference, pastAlias, sectionAliases } from './section-aliases.js';
import { meaningsChanged, type Refactoring, refusal, type Repository, tryOut, usesInFile } from './trial.js';

export interface MoveRequest {
  file: string;
  names: string[];
  to: string;
  after?: string;
}

/** What the target gets, and where. */
interface Arrival {
  at: number;
  imports: string[];
  text: string;
}

interface Side {
  document: Document;
  unit: Unit;
  library: string;
}

export async function planMove(repository: Repository, request: MoveRequest): Promise<Refactoring> {
  const { file, to } = request;
  const { build: base } = repository;
  const isNew = !base.graph.snapshot.content(to);
  const graph = isNew ? base.graph.with(new Map([[to, encode('')]])) : base.graph;
  const sideOf = async (path: string): Promise<Side> => {
    const unit = await graph.unit(path);
    return { document: new Document(read(graph.snapshot, path), path), unit, library: unit.module.join('.') };
  };
  const [source, target] = [await sideOf(file), await sideOf(to)];
  if (file === to || !target.unit.module.every(isName))
    throw new Fault('invalid_argument', { kind: 'badDestination', path: to, same: file === to });
  const moved = [...new Set(request.names.map((name) => itemNamed(source.document, name)))].sort(
    (a, b) => a.index - b.index,
  );
  const hidden = moved.find(({ blocks }) =>
    source.document.items.some(
      (item) => endsHidingModule(item) && blocks.some(({ closer }) => closer === item.statement),
    ),
  );
  if (hidden)
    return refusal(
      errorAt(file, hidden.statement.line, { kind: 'boundToModule', name: qualifiedNames(hidden)[0] ?? '' }),
    );

  const users = [file, ...(await repository.dependents([file]))];
  const above = new Set([to, ...(isNew ? [] : await repository.dependents([to]))]);
  const files = [...new Set([...users, ...above])];
  const status = (await base.run(files.filter((each) => each !== to || !isNew))).get(file);
  if (status && 'culprit' in status) return { outcome: { kind: 'blocked', ...status }, changes: [] };
  const targets = moved.flatMap((item) =>
    qualifiedNames(item).flatMap((name) => {
      const path = declaredTarget(source.library, item, lastPart(name)) ?? '';
      return [...familyOf(item, lastPart(name), '').keys()].map((short) => sibling(path, short));
    }),
  );
  const uses = new Map<string, Use[]>();
  for (const user of users)
    uses.set(
      user,
      (await usesInFile(base, user, targets)).filter((use) => targets.includes(use.target ?? '')),
    );
  return new Move(base, graph, source, target, { moved, uses, above, files, anchor: request.after }).plan();
}

function itemNamed(document: Document, name: string): Item {
  const [item, ...others] = declarationsNamed(document, name);
  if (!item || /^(?:Section|Module)$/.test(item.statement.keyword)) throw unknownName(document, name);
  if (others[0]) throw ambiguousName(name, [item, ...others]);
  return item;
}

class Move {
  constructor(
    private readonly base: OverlayBuild,
    private readonly graph: Graph,
    private readonly source: Side,
    private readonly target: Side,
    private readonly facts: {
      moved: Item[];
      /** Of the moved names, by file. */
      uses: Map<string, Use[]>;
      /** The target and what imports it, none of which it can import. */
      above: Set<string>;
      files: string[];
      anchor?: string;
    },
  ) {}

  async plan(): Promise<Refactoring> {
    const { base, source, target, facts } = this;
    const [from, to] = [source.unit.file, target.unit.file];
    const own = (facts.uses.get(from) ?? []).map((use) => ({
      ...use,
      item: source.document.items[use.item.index] ?? use.item,
    }));
    const aliases = await sectionAliases(base, source.document, facts.moved);
    const whole = cargoOf(source.document, facts.moved, own, { aliases });
    const outside = ({ splices }: Cargo): Use[] =>
      own.filter((use) => !splices.some((span) => span.start <= use.start && use.start < span.end));
    const mayImportSource = !facts.above.has(from) && !outside(whole)[0];
    const needs = await this.#needs(whole);
    const obstacle = needs.find(({ file }) =>
      file === from ? !mayImportSource : file !== to && facts.above.has(file ?? ''),
    );
    if (obstacle)
      return refusal(
        errorAt(from, obstacle.line, {
          kind: obstacle.file === from ? 'leftBehind' : 'moveCycle',
          name: obstacle.path,
          path: to,
        }),
      );

    const needsSource = needs.some(({ file }) => file === from);
    let refused: Refactoring | undefined;
    for (const withSource of needsSource ? [true] : mayImportSource ? [false, true] : [false]) {
      const cargo = withSource
        ? whole
        : cargoOf(source.document, facts.moved, own, { aliases, keepsLocal: !mayImportSource });
      const build = withSource ? base.with(new Map([[from, source.document.source.splice(cargo.splices)]])) : base;
      const arrival = await this.#arrival(
        build,
        cargo,
        withSource,
        needs.flatMap(({ file, library }) => (file === from || file === to ? [] : [library])),
      );
      const result = Array.isArray(arrival)
        ? refusal(...arrival)
        : await this.#carryOut(cargo, arrival, outside(cargo));
      if (result.changes[0]) return result;
      refused ??= result;
    }
    return refused ?? refusal();
  }

  /** What the cargo refers to outside itself, as far as the compiler has noted. */
  async #needs({ splices, names }: Cargo): Promise<{ path: string; library: string; file?: string; line: number }[]> {
    const { document, unit, library: own } = this.source;
    const { order } = await this.graph.closure([unit]);
    const files = new Map(order.map(({ module, file }) => [module.join('.'), file]));
    const derived = new Set(
      this.facts.moved.flatMap((item) => names.flatMap((name) => [...familyOf(item, name, '').keys()])),
    );
    return readGlob((await this.base.globOf(unit.file)) ?? '', document.source).flatMap(
      ({ library, path, start, bound, kind }) => {
        if (!library || bound || !splices.some((span) => span.start <= start && start < span.end)) return [];
        // Variables and notations may be ones that can be copied.
        if (library === own && (/^(?:var|not|abbrev|syndef)$/.test(kind) || derived.has(lastPart(path)))) return [];
        return [{ path: `${library}.${path}`, library, file: files.get(library), line: document.source.lineOf(start) }];
      },
    );
  }

  /** Rocq says which of the source's imports and settings the cargo needs in its new place. */
  async #arrival(
    build: OverlayBuild,
    cargo: Cargo,
    withSource: boolean,
    referred: readonly string[],
  ): Promise<Arrival | Diagnostic[]> {
    const { source, target, facts, graph } = this;
    const limit = facts.moved.at(-1)?.statement.start ?? 0;
    const modules = facts.moved[0]?.blocks.filter(({ kind }) => kind === 'Module').map(({ name }) => name) ?? [];
    const wanted = [
      ...[...new Set(referred)].filter((library) => !/^(?:Coq|Corelib)\.Init\./.test(library)).map(requireSentence),
      ...(await importsFor(graph, { ...source, limit }, target.unit, facts.above)),
      ...(withSource ? [requireSentence(source.library)] : []),
    ];
    const settings = [
      ...(target.document.source.bytes.includes('Set Implicit Arguments') ? ['Unset Implicit Arguments.'] : []),
      ...(withSource
        ? modules.map((_, index) => `Import ${[lastPart(source.library), ...modules.slice(0, index + 1)].join('.')}.`)
        : []),
    ];
    const pieces: Piece[] = [
      ...wanted.map((text): Piece => ({ text, role: 'import' })),
      ...settings.map((text): Piece => ({ text, role: 'context' })),
      ...cargo.pieces,
    ];
    const at = this.#place();
    let bytes = `${target.document.source.bytes.slice(0, at)}\n`;
    const spans = pieces.map(({ text }) => ({ start: bytes.length, end: (bytes += `${encode(text)}\n`).length }));
    const optional = [...pieces.keys()].filter((index) => /^(?:import|context)$/.test(pieces[index]?.role ?? ''));
    const operation = {
      kind: 'prune' as const,
      from: at,
      optional: optional.flatMap((index) => spans[index] ?? []),
      names: cargo.names,
    };
    const file = target.unit.file;
    const answer = await build.with(new Map([[file, bytes as Bytes]])).ask(file, operation);
    if ('culprit' in answer) return answer.diagnostics;
    const { kept, diagnostics } = answer.outcome;
    if (diagnostics) return diagnostics;
    const left = pieces.filter((_, index) => !optional.includes(index) || kept.includes(optional.indexOf(index)));
    return {
      at,
      imports: left.flatMap(({ role, text }) => (role === 'import' ? [text] : [])),
      text: layOut(left.filter(({ role }) => role !== 'import')),
    };
  }

  /** At the top level: after the anchor, or else before the target's first use, or else at the end. */
  #place(): number {
    const { document, unit } = this.target;
    const { items, source } = document;
    if (this.facts.anchor !== undefined) {
      const anchor = itemNamed(document, this.facts.anchor);
      return afterRemarks(source, anchor.blocks[0]?.closer?.end ?? endOf(anchor));
    }
    const user = this.facts.uses.get(unit.file)?.[0]?.item;
    const start = user?.blocks[0]?.opener.start ?? user?.statement.start;
    const previous = start === undefined ? undefined : items.findLast((item) => endOf(item) <= start);
    return previous ? afterRemarks(source, endOf(previous)) : source.bytes.replace(/[ \t\r\n]+$/, '').length;
  }

  /** A file that fails may rely on a hint or an instance that it never names, and so gets the import too. */
  async #carryOut(cargo: Cargo, arrival: Arrival, staying: readonly Use[]): Promise<Refactoring> {
    const { base, source, target, facts } = this;
    const [from, to] = [source.unit.file, target.unit.file];
    const uses = new Map([...facts.uses, [from, staying]]);
    const importers = new Set([...uses].flatMap(([file, some]) => (some[0] && file !== to ? [file] : [])));
    const hasAlias = cargo.splices.some(({ text }) => text);
    const past = staying
      .filter((use) => hasAlias && use.item.blocks[0] && needsReference(use))
      .map((use) => pastAlias(use, lastPart(target.library)));
    for (let atTop = true; ;) {
      const texts = new Map([[to, this.#targetText(arrival, uses.get(to) ?? [], atTop)]]);
      for (const file of new Set([from, ...importers])) {
        const splices = importers.has(file) ? await this.#userSplices(file, uses.get(file) ?? []) : [];
        if (file === from) splices.push(...cargo.splices, ...past);
        texts.set(file, new Source(base.bytesOf(file)).splice(splices));
      }
      const trial = await tryOut(base, texts, facts.files);
      const errors = trial.errors[0] ? trial.errors : await meaningsChanged(base, trial.build, [...texts.keys()]);
      const silent = errors.filter(
        ({ file, message }) => typeof message === 'string' && file !== to && uses.has(file) && !importers.has(file),
      );
      for (const { file } of silent) importers.add(file);
      if (silent[0]) continue;
      if (atTop && arrival.imports[0] && errors.some(({ file }) => file === to)) atTop = false;
      else if (errors[0]) return refusal(...errors);
      else {
        const approximate = [...uses.values()]
          .flat()
          .filter((use) => use.approximate)
          .map(placeOfUse);
        return { outcome: { kind: 'moved', names: cargo.names, to, approximate }, changes: trial.changes };
      }
    }
  }

  /** Imports go to the top, unless they have been seen to disturb what is there. */
  #targetText({ at, imports, text }: Arrival, uses: readonly Use[], atTop: boolean): Bytes {
    const { document } = this.target;
    const { source, items } = document;
    const hoisted = atTop && imports[0] && items[0];
    const block = [hoisted ? '' : imports.join('\n'), text].filter(Boolean).join('\n\n');
    const following = /^[ \t]*(\r?\n)?/.exec(source.bytes.slice(at))?.[1];
    return source.splice([
      ...(hoisted ? [importAtTop(document, imports, at)] : []),
      { start: at, end: at, text: `${at > source.start ? '\n\n' : ''}${block}${following ? '' : '\n'}` },
      ...uses.map(({ start, end, name }) => ({ start, end, text: lastPart(name) })),
    ]);
  }

  /** The import comes right after the one through which the names came, so that whatever shadowed them still does. */
  async #userSplices(file: string, uses: readonly Use[]): Promise<Splice[]> {
    const { graph, source, target } = this;
    const document = new Document(this.base.bytesOf(file), file);
    const unit = await graph.unit(file);
    const limit = uses[0]?.start ?? Infinity;
    const plain = !uses[0] || uses.some(({ name }) => !name.includes('.'));
    let [anchor, present] = [undefined as Sentence | undefined, false];
    for (const { statement, blocks } of document.items.filter(
      (item) => item.statement.start < limit && isRequire(item.statement),
    )) {
      const { named, all } = await loadedBy(graph, unit, statement);
      present ||= named.includes(target.unit.file) && !blocks[0] && (!plain || imports(statement));
      if (named.includes(source.unit.file) || (!anchor && all.includes(source.unit.file))) anchor = statement;
    }
    const lines = [plain ? requireSentence(target.library) : `Require ${target.library}.`];
    const requalified = uses
      .filter(({ name }) => name.includes('.'))
      .map(({ start, end, name }) => {
        const inFull = source.library.includes('.') && name.startsWith(`${source.library}.`);
        return { start, end, text: `${inFull ? target.library : lastPart(target.library)}.${lastPart(name)}` };
      });
    return present
      ? requalified
      : [anchor ? importAfter(anchor, lines) : importAtTop(document, lines, limit), ...requalified];
  }
}
