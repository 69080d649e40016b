// Where a file gets a new import, and which imports a text takes to another file.

import type { Graph } from '../../build/graph.js';
import type { Unit } from '../../build/unit.js';
import type { Use } from '../../declarations/uses.js';
import { Document, isModuleOrSection, isSymbolicNotation } from '../../syntax/document.js';
import { importsIn, isRequire } from '../../syntax/imports.js';
import { indentationAt, insertAfter, removal, startWithComment } from '../../syntax/layout.js';
import { sparingCoqdep } from '../../syntax/mark.js';
import { mentionsOf } from '../../syntax/mentions.js';
import { abbreviates, qualifiedNames } from '../../syntax/names.js';
import { lastPart, type Sentence } from '../../syntax/sentence.js';
import { decode, type Splice } from '../../syntax/source.js';
import { requireLike } from '../import-form.js';
import { type Move, nameAfterMove } from './facts.js';

/** The last of the imports with which a file opens, or else a place before its first command and any comment on that. */
export function importAtTop({ items, source }: Document, lines: readonly string[], limit = Infinity): Splice[] {
  const opening = items.findIndex(
    ({ statement }) =>
      statement.start >= limit || !/^(?:Require|From|Import|Export|Set|Unset|Declare)$/.test(statement.keyword),
  );
  const last = items.slice(0, opening < 0 ? undefined : opening).findLast(({ statement }) => isRequire(statement));
  if (last) return [importAfter(last.statement, lines)];
  const start = items[0] ? startWithComment(source, items[0], undefined) : source.bytes.length;
  return sparingCoqdep(source, [{ start, end: start, text: `${lines.join('\n')}\n\n` }]);
}

function importAfter({ source, start, end }: Sentence, lines: readonly string[]): Splice {
  const margin = indentationAt(source, start);
  return insertAfter(source, end, lines.map((line) => `\n${margin}${line}`).join(''), margin);
}

/** A file with no import of the project follows the source, or else one of its users. */
export function importIn({ graph, base, source, uses }: Move, document: Document, library: string): Promise<string> {
  const user = [...uses.keys()].find((file) => file !== source.unit.file);
  const models = [document, source.document, ...(user ? [new Document(base.bytesOf(user), user)] : [])];
  return requireLike(graph, library, models);
}

/** The project files that a sentence of the unit names, and those that it loads at any remove. */
async function loadedBy(graph: Graph, unit: Unit, sentence: Sentence): Promise<{ named: string[]; all: string[] }> {
  const units = (await graph.resolve(unit, importsIn(sentence))).units.map((link) => link.unit);
  return { named: units.map(({ file }) => file), all: (await graph.closure(units)).order.map(({ file }) => file) };
}

function imports({ code }: Sentence): boolean {
  return /\bRequire (?:Import|Export)\b/.test(code);
}

/** A sentence for each library that the source requires above `limit`, and that `target` can. */
export async function importsFor(
  graph: Graph,
  { document, unit, limit }: { document: Document; unit: Unit; limit: number },
  target: Unit,
  barred: ReadonlySet<string>,
): Promise<string[]> {
  const lines: string[] = [];
  for (const sentence of document.sentences.filter((each) => each.start < limit && isRequire(each) && !each.undone)) {
    for (const wanted of importsIn(sentence)) {
      const [link] = (await graph.resolve(unit, [wanted])).units.slice(-1);
      const spelt =
        link && target.root.folder !== unit.root.folder
          ? { ...wanted, from: undefined, name: link.unit.module.join('.') }
          : wanted;
      if ((link && barred.has(link.unit.file)) || (await graph.resolve(target, [spelt])).problems[0]) continue;
      lines.push(
        `${spelt.from ? `From ${spelt.from} ` : ''}Require ${imports(sentence) ? 'Import ' : ''}${spelt.name}.`,
      );
    }
  }
  return lines;
}

/** Takes the moved names out of the filter that an import gives the source, as in `Import A(a, b)`. */
function withoutFiltered(sentence: Sentence, { source, targets }: Move): Splice[] {
  if (!/^(?:Require|From|Import|Export)$/.test(sentence.keyword)) return [];
  const filter = new RegExp(`(?<=\\b${lastPart(source.library)} ?\\()(?:[^()]|\\(\\.\\.\\))*(?=\\))`);
  const found = filter.exec(sentence.source.bytes.slice(sentence.start, sentence.end));
  const names = found ? decode(found[0]).split(',') : [];
  const kept = names.filter((name) => !targets.some((path) => lastPart(path) === name.replace('(..)', '').trim()));
  if (!found || kept.length === names.length) return [];
  const start = sentence.start + found.index;
  if (kept[0]) return [{ start, end: start + found[0].length, text: kept.join().trim() }];
  // Rocq has no empty filter.
  if (/^(?:Import|Export) [^ (]+ ?\((?:[^()]|\(\.\.\))*\) ?\.$/.test(sentence.code))
    return [removal(sentence.source, sentence)];
  const [, require, library] =
    /^(.*Require )(?:Import|Export) ([^ (]+) ?\((?:[^()]|\(\.\.\))*\) ?\.$/.exec(sentence.code) ?? [];
  return library ? [{ start: sentence.start, end: sentence.end, text: `${require}${library}.` }] : [];
}

/** The mentions of a module that moves, where they are qualified by its library. */
function movedModulesIn(document: Document, { source, moved }: Move): Use[] {
  const paths = moved
    .filter(isModuleOrSection)
    .flatMap(qualifiedNames)
    .map((name) => `${source.library}.${name}`);
  return mentionsOf(document, new Set(paths.map(lastPart))).flatMap((mention) => {
    const target = paths.find((path) => abbreviates(mention.name, path));
    return target && !isRequire(mention.sentence) ? { ...mention, target } : [];
  });
}

/** The import comes right after the one through which the names came, so that whatever shadowed them still does. */
export async function userSplices(move: Move, file: string, uses: readonly Use[]): Promise<Splice[]> {
  const { graph, source, target } = move;
  const document = new Document(move.base.bytesOf(file), file);
  const unit = await graph.unit(file);
  const limit = uses.find(({ sentence }) => !isRequire(sentence))?.start ?? Infinity;
  const plain =
    !uses[0] ||
    move.moved.some(isSymbolicNotation) ||
    uses.some(({ name, target: path }) => abbreviates(name, nameAfterMove(move, path ?? name)));
  let [anchor, present] = [undefined as Sentence | undefined, false];
  for (const { statement, blocks } of document.items.filter(
    (item) => item.statement.start < limit && isRequire(item.statement),
  )) {
    const { named, all } = await loadedBy(graph, unit, statement);
    present ||= named.includes(target.unit.file) && !blocks[0] && (!plain || imports(statement));
    if (named.includes(source.unit.file) || (!anchor && all.includes(source.unit.file))) anchor = statement;
    // In the source itself the names shadowed all that was imported above them.
    if (file === source.unit.file && !blocks[0] && statement.start < (move.moved[0]?.statement.start ?? 0))
      anchor = statement;
  }
  const lines = [plain ? await importIn(move, document, target.library) : `Require ${target.library}.`];
  const requalified: Splice[] = [...uses, ...movedModulesIn(document, move)]
    .filter(({ name }) => name.includes('.'))
    .flatMap(({ start, end, name, target: path }) => {
      const inner = nameAfterMove(move, path ?? name);
      if (abbreviates(name, inner)) return [];
      const inFull = source.library.includes('.') && name.startsWith(`${source.library}.`);
      return { start, end, text: `${inFull ? target.library : lastPart(target.library)}.${inner}` };
    });
  const filters = document.sentences.flatMap((sentence) => withoutFiltered(sentence, move));
  requalified.push(...filters);
  return present
    ? requalified
    : [...(anchor ? [importAfter(anchor, lines)] : importAtTop(document, lines, limit)), ...requalified];
}
