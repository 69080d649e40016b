// Plans the move of declarations to another file, with the imports of both files and of every user.

import type { Gate, Intent } from '../../compare/gate.js';
import type { Registration } from '../../compare/in-force.js';
import { read } from '../../files/access.js';
import { readGlob, type Reference } from '../../declarations/glob.js';
import { placeOfUse } from '../../declarations/origin.js';
import { declaredTarget, type Use } from '../../declarations/uses.js';
import { type Diagnostic, errorAt } from '../../messages/findings.js';
import { isWithin } from '../../process/paths.js';
import { paced } from '../../process/turns.js';
import { mappingOf } from '../../project/flags.js';
import { declaredNames } from '../../syntax/declarations.js';
import { Document, isInBlockOf, isLocal, isModuleOrSection } from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf } from '../../syntax/effects.js';
import { isKind, nameIn } from '../../syntax/errors.js';
import { VARIABLES } from '../../syntax/keywords.js';
import { endsHidingModule, qualifiedNames } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import { encode, Source, type Span, type Splice } from '../../syntax/source.js';
import { type Addition, additionFor, targetText } from './addition.js';
import { type MovedDeclarations, movedDeclarations } from './moved-text.js';
import { familyOf, sibling } from '../family.js';
import { type Move, type MoveRequest, requireDestination, selected, type Side, withNotations } from './facts.js';
import { userSplices } from './requires.js';
import { needsReference, pastAlias, sectionAliases } from './section-aliases.js';
import { planFileMove } from './whole-file.js';
import { planReordering } from './within-file.js';
import { type Refactoring, refusal, usesInFile } from '../planning.js';

export async function planMove(gate: Gate, request: MoveRequest): Promise<Refactoring> {
  const { file, to } = request;
  if (!request.names && !request.lines) return planFileMove(gate, file, to);
  if (file === to) return planReordering(gate, request);
  const document = new Document(gate.build.bytesOf(file), file);
  const { moved, range } = selected(document, request);
  const extended = range ? moved : withNotations(document, moved);
  const first = await planFor(gate, request, document, { moved: extended, range });
  if (first.changes[0] ?? extended.length === moved.length) return first;
  return planFor(gate, request, document, { moved });
}

async function planFor(
  gate: Gate,
  request: MoveRequest,
  document: Document,
  { moved, range }: Pick<Move, 'moved' | 'range'>,
): Promise<Refactoring> {
  const [{ build: base }, { file, to }] = [gate, request];
  const isNew = !base.graph.snapshot.content(to);
  const graph = isNew ? base.graph.with(new Map([[to, encode('')]])) : base.graph;
  const sideOf = async (path: string): Promise<Side> => {
    const unit = await graph.unit(path);
    return { document: new Document(read(graph.snapshot, path), path), unit, library: unit.module.join('.') };
  };
  const [source, target] = [{ ...(await sideOf(file)), document }, await sideOf(to)];
  requireDestination(file, target.unit, isNew);
  const hidden = moved.find(({ blocks }) =>
    source.document.items.some(
      (item) =>
        endsHidingModule(item) && !moved.includes(item) && blocks.some(({ closer }) => closer === item.statement),
    ),
  );
  if (hidden)
    return refusal(
      errorAt(file, hidden.statement.line, { kind: 'boundToModule', name: qualifiedNames(hidden)[0] ?? '' }),
    );

  const users = [file, ...(await gate.dependents([file]))];
  const above = new Set([to, ...(isNew ? [] : await gate.dependents([to]))]);
  const files = [...new Set([...users, ...above])];
  const status = (await base.run(files.filter((each) => each !== to || !isNew))).get(file);
  if (status && 'culprit' in status) return { outcome: { kind: 'blocked', ...status }, changes: [] };
  const table = await gate.tables.of(file);
  const targets = moved.flatMap((item) =>
    (isSectionVariable(item) && (range ?? isInBlockOf(item, moved)) ? [] : qualifiedNames(item)).flatMap((name) => {
      const path = declaredTarget(source.library, item, lastPart(name));
      return path === undefined ? [] : [...familyOf(table, path).keys()].map((short) => sibling(path, short));
    }),
  );
  const uses = new Map<string, Use[]>();
  for await (const user of paced(users))
    uses.set(
      user,
      (await usesInFile(base, user, targets)).filter((use) => targets.includes(use.target ?? '')),
    );
  const move = { gate, base, graph, source, target, moved, range, targets, uses, above, anchor: request.after };
  const result = await attempt(move);
  // A scope or a notation of the target may be what gives the text another meaning.
  const setting = target.document.items.find(({ statement }) =>
    /^(?:Open|Notation|Infix|Set|Import)$/.test(statement.keyword),
  );
  const other =
    !result.changes[0] && setting && request.after === undefined && (await attempt({ ...move, limit: setting }));
  if (other && other.changes[0]) return other;
  // Rocq's own complaint would be about an import that nobody has written.
  const stranded = result.outcome.diagnostics?.find(({ message }) => isKind(message, 'missingLibrary'))?.file;
  const isUnmapped = stranded && !mappingOf((await graph.unit(stranded)).flags.loadPath, target.unit.output);
  if (source.unit.root.marked && !target.unit.root.marked && !target.unit.plan)
    return refusal(errorAt(file, 1, { kind: 'inNoProject', path: to }));
  if (source.unit.theory && !target.unit.theory && isWithin(source.unit.theory.folder, to))
    return refusal(errorAt(file, 1, { kind: 'inNoTheory', path: to }));
  return isUnmapped ? refusal(errorAt(stranded, 1, { kind: 'unmappedDestination', path: to })) : result;
}

async function attempt(move: Move): Promise<Refactoring> {
  const { base, source, target } = move;
  const [from, to] = [source.unit.file, target.unit.file];
  const own = (move.uses.get(from) ?? []).map((use) => ({
    ...use,
    item: source.document.items[use.item.index] ?? use.item,
  }));
  const aliases = await sectionAliases(base, source.document, move.moved);
  const whole = movedDeclarations(source.document, move.moved, own, { aliases, range: move.range });
  const outside = ({ splices }: MovedDeclarations): Use[] =>
    own.filter((use) => !splices.some((span) => span.start <= use.start && use.start < span.end));
  const mayImportSource = !move.above.has(from) && !outside(whole)[0];
  const needs = await needsOf(move, whole);
  const obstacle = needs.find(({ file }) =>
    file === from ? !mayImportSource : file !== to && move.above.has(file ?? ''),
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
    const leaving = withSource
      ? whole
      : movedDeclarations(source.document, move.moved, own, {
          aliases,
          range: move.range,
          keepsLocal: !mayImportSource,
        });
    const build = withSource ? base.with(new Map([[from, source.document.source.splice(leaving.splices)]])) : base;
    const addition = await additionFor(
      move,
      build,
      leaving,
      withSource,
      needs.flatMap(({ file, library }) => (file === from || file === to ? [] : [library])),
    );
    const result = Array.isArray(addition)
      ? refusal(...addition)
      : await carryOut(move, leaving, addition, outside(leaving));
    if (result.changes[0]) return result;
    refused ??= result;
  }
  return refused ?? refusal();
}

/** What the moved text refers to outside itself, as far as the compiler has noted. */
async function needsOf(
  move: Move,
  { splices }: MovedDeclarations,
): Promise<{ path: string; library: string; file?: string; line: number }[]> {
  const { document, unit, library: own } = move.source;
  const { order } = await move.graph.closure([unit]);
  const files = new Map(order.map(({ module, file }) => [module.join('.'), file]));
  const derived = new Set(
    [...move.targets, ...move.moved.filter(isModuleOrSection).flatMap(qualifiedNames)].map(lastPart),
  );
  const local = new Set(
    document.items
      .filter(({ statement }) => statement.keyword === 'Let')
      .flatMap(qualifiedNames)
      .map(lastPart),
  );
  const references = readGlob((await move.base.globOf(unit.file)) ?? '', document.source);
  const spans: Span[] = [...splices];
  const isCopied = ({ start }: Span): boolean => spans.some((span) => span.start <= start && start < span.end);
  // A section's variable goes along, and so what its type refers to is needed too.
  const sections = new Set(move.moved.flatMap(({ blocks }) => blocks));
  for (const { statement, blocks } of document.items.toReversed()) {
    if (!VARIABLES.has(statement.keyword) || !blocks.slice(-1).some((each) => sections.has(each))) continue;
    const names = declaredNames(statement);
    const isUsed = (each: Reference): boolean =>
      each.kind === 'var' &&
      !each.bound &&
      each.start > statement.end &&
      names.includes(lastPart(each.path)) &&
      isCopied(each);
    if (references.some(isUsed)) spans.push(statement);
  }
  return references.filter(isCopied).flatMap(({ library, path, start, bound, kind }) => {
    if (!library || bound) return [];
    // Variables and notations may be ones that can be copied.
    if (
      library === own &&
      (/^(?:var|not|abbrev|syndef)$/.test(kind) || derived.has(lastPart(path)) || local.has(lastPart(path)))
    )
      return [];
    return [{ path: `${library}.${path}`, library, file: files.get(library), line: document.source.lineOf(start) }];
  });
}

/** An import that would stand within the text that leaves takes its place. */
function outsideOf(leaving: readonly Span[], splice: Splice): Splice {
  const around = leaving.find(({ start, end }) => start < splice.start && splice.end < end);
  return around && splice.start === splice.end ? { ...splice, start: around.start, end: around.start } : splice;
}

/** Which instance of a proposition is found makes no difference. */
async function registrationsIn({ gate, source, targets }: Move, { text }: Addition): Promise<Registration[]> {
  const { declarations = [] } = (await gate.tables.of(source.unit.file)) ?? {};
  const hasValue = declarations.some(({ path, proof }) => !proof && targets.includes(path));
  const found = [
    /\bHint\b/.test(text) && 'hints',
    hasValue && /\bHint (?:Resolve|Immediate|Constructors|Extern)\b/.test(text) && 'values',
    hasValue && /\bInstances?\b/.test(text) && 'instances',
    /\b(?:Coercion|Canonical)\b/.test(text) && 'coercions',
  ] as const;
  return found.filter((each) => each !== false);
}

/** A file that fails or changes may rely on a hint or an instance that it never names, and so gets the import too. */
async function carryOut(
  move: Move,
  leaving: MovedDeclarations,
  addition: Addition,
  staying: readonly Use[],
): Promise<Refactoring> {
  const { base, source, target } = move;
  const [from, to] = [source.unit.file, target.unit.file];
  const uses = new Map([...move.uses, [from, staying]]);
  const importers = new Set([...uses].flatMap(([file, some]) => (some[0] && file !== to ? [file] : [])));
  const hasAlias = leaving.splices.some(({ text }) => text);
  // No import gives a local declaration its short name.
  const aliased = leaving.splices.flatMap(({ text }) => text.match(/(?<=\b(?:Notation|Abbreviation) )\S+/g) ?? []);
  const local = move.moved
    .filter(isLocal)
    .flatMap(shortNamesOf)
    .filter((name) => !aliased.includes(name));
  const past = staying
    .filter((use) => (hasAlias && use.item.blocks[0] && needsReference(use)) || local.includes(use.name))
    .map((use) => pastAlias(use, lastPart(target.library)));
  const allows: Intent['allows'] = ({ kind, old, subject }) =>
    kind === 'moved' && old?.origin.file === from && subject.origin.file === to;
  const moves = await registrationsIn(move, addition);
  const statuses = moves[0] ? await base.run([...uses.keys()]) : undefined;
  const unknown = [...uses.keys()].find((file) => !importers.has(file) && 'culprit' in (statuses?.get(file) ?? {}));
  if (unknown) return refusal(errorAt(unknown, 1, { kind: 'mayNeedMoved' }));
  /** An import that was added in vain may fail for a reason of its own, which says less. */
  let difference: Diagnostic[] | undefined;
  for (let atTop = true; ;) {
    const texts = new Map([[to, targetText(move, addition, uses.get(to) ?? [], atTop)]]);
    for await (const file of paced(new Set([from, ...importers]))) {
      let splices = importers.has(file) ? await userSplices(move, file, uses.get(file) ?? []) : [];
      if (file === from)
        splices = [...splices.map((each) => outsideOf(leaving.splices, each)), ...leaving.splices, ...past];
      // Both the text that leaves and a new import may take a byte-order mark away.
      texts.set(file, new Source(base.bytesOf(file)).splice([...new Set(splices)]));
    }
    const { errors, changes, builds } = await move.gate.check(texts, { allows, moves });
    if (builds) difference = errors;
    const silent = errors.filter(({ file }) => file !== to && uses.has(file) && !importers.has(file));
    for (const { file } of silent) importers.add(file);
    if (silent[0]) continue;
    if (atTop && addition.imports[0] && errors.some(({ file }) => file === to)) atTop = false;
    else if (errors[0]) return refusal(...(difference ?? errors.map((each) => blamingCopy(each, leaving.names))));
    else {
      const approximate = [...uses.values()]
        .flat()
        .filter((use) => use.approximate)
        .map(placeOfUse);
      return { outcome: { kind: 'moved', names: leaving.names, to, approximate }, changes };
    }
  }
}

/** A module that includes the source, or is another name for it, would lose a member. */
function blamingCopy(error: Diagnostic, moved: readonly string[]): Diagnostic {
  const name = nameIn(error.message, 'unknownName');
  return name?.includes('.') && moved.includes(lastPart(name))
    ? { ...error, message: { kind: 'usedThroughCopy', name } }
    : error;
}
