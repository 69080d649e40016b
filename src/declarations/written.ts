// Finds the sentence that wrote a declaration. Rocq keeps no such record, so this only ever serves to show or to propose.

import type { Snapshot } from '../files/snapshot.js';
import type { PrintedModule } from '../questions/modules.js';
import type { Term } from '../questions/shapes.js';
import { opensBlock, parametersOf } from '../syntax/declarations.js';
import { Document, isAborted, type Item } from '../syntax/document.js';
import { importsIn } from '../syntax/imports.js';
import { UNNAMED_GOAL } from '../syntax/made-up-names.js';
import { qualifiedNames } from '../syntax/names.js';
import { identifiers, lastPart, type Sentence } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import { masked } from '../syntax/tokens.js';

/** The text with each `Load` replaced, on its own line, by what it loads. `inputs` are the files that it reads. */
export function withLoads(snapshot: Snapshot, bytes: Bytes, file: string, inputs: readonly string[]): Document {
  const document = new Document(bytes, file);
  const splices = document.sentences.flatMap((sentence) => {
    const path = loadedBy(sentence, inputs);
    const loaded = path && snapshot.content(path)?.bytes;
    if (!path || !loaded) return [];
    const { sentences } = withLoads(
      snapshot,
      loaded,
      path,
      inputs.filter((each) => each !== path),
    );
    return [{ start: sentence.start, end: sentence.end, text: sentences.map(({ code }) => code).join(' ') }];
  });
  return document.edit(splices);
}

/** Which of a file's `inputs` the sentence loads, if it is a `Load` and only one has that name. */
export function loadedBy(sentence: Sentence, inputs: readonly string[]): string | undefined {
  const name = sentence.keyword === 'Load' && importsIn(sentence)[0]?.name.replace(/^(?:\.\.?\/)+|\.v$/g, '');
  const [path, namesake] = name ? inputs.filter((each) => `/${each}`.endsWith(`/${name}.v`)) : [];
  return namesake ? undefined : path;
}

/** Without an item, the best guess is where the stem of its name appears. `name` is its path within the file. */
export function lineOf({ items }: Document, { name, item }: { name: string; item?: Item }): number {
  if (item) return item.statement.line;
  const [own = '', ...modules] = name.split('.').reverse();
  const isModule = ({ statement }: Item): boolean => /^(?:Module|Declare)$/.test(statement.keyword);
  const pathOf = (each: Item): string | undefined => qualifiedNames(each)[0] ?? declaredModuleOf(each);
  const copying = items.find(
    (each) => isModule(each) && !opensBlock(each.statement) && `${name}.`.startsWith(`${pathOf(each)}.`),
  );
  if (copying) return copying.statement.line;
  const inModule = items.filter(
    (each) => each.blocks.findLast(({ kind }) => kind === 'Module')?.name === modules[0] && !isAborted(each),
  );
  const unnamed = UNNAMED_GOAL.exec(own)?.[1];
  const goals = inModule.filter(({ statement }) => statement.keyword === 'Goal');
  let found = unnamed === undefined ? undefined : goals[unnamed ? Number(unnamed) + 1 : 0];
  for (const stem of stemsOf(own)) {
    if (found) break;
    const mentioning = inModule.filter(({ sentences }) => sentences.some(({ code }) => mentions(code, stem)));
    const anonymous = mentioning.filter((each) => each.statement.keyword === 'Instance' && !qualifiedNames(each)[0]);
    found = anonymous[Number(/_instance_(\d+)$/.exec(own)?.[1])] ?? mentioning[0];
  }
  found ??= inModule.find(({ statement }) => /^(?:Load|Include)$/.test(statement.keyword));
  found ??= items.find((each) => qualifiedNames(each).some((known) => modules.includes(lastPart(known))));
  return found?.statement.line ?? 1;
}

/** Made-up names put words after the user's, as `f_obligation_1` does, or one before it. The longest come first. */
function stemsOf(name: string): string[] {
  const words = name.split('_');
  const beginnings = words.map((_, dropped) => words.slice(0, words.length - dropped).join('_'));
  return [...beginnings, words.slice(1).join('_')].filter(Boolean).sort((a, b) => b.length - a.length);
}

function mentions(code: string, name: string): boolean {
  return code.includes(name) && identifiers(code).includes(name);
}

/** The short names that a text gives to universes. `Definition U := Type` gives `U.u0`. */
export function universesIn({ sentences }: Document): string[] {
  return sentences.flatMap(({ keyword, code }) => {
    const defined = /(?:^| )Definition (\S+)(?: ?: ?Type)? ?:= ?Type ?\.$/.exec(code)?.[1];
    if (defined) return [`${defined}.u0`];
    const spelling = /^(?:Universes?|Constraint)$/.test(keyword) ? [code] : (code.match(/@\{[^}]*\}/g) ?? []);
    return spelling.flatMap(identifiers).filter((name) => !/^(?:_|max|Set|Universes?|Constraint)$/.test(name));
  });
}

/** The sentences that define a tactic or a notation, each with the question to which Rocq prints what it has read there. */
export function macrosIn({ items }: Document, library: string): [code: string, question: string][] {
  return items.flatMap((item): [string, string][] => {
    const [{ keyword, code }, [name]] = [item.statement, qualifiedNames(item)];
    const key = /^(?:Notation|Infix)$/.test(keyword) && /\b(?:Notation|Infix) ("(?:[^"]|"")*")/.exec(code)?.[1];
    if (key) return [[code, `Locate ${key}.`]];
    if (!name || !/^(?:Ltac|Notation|Abbreviation)$/.test(keyword)) return [];
    return [[code, `Print ${keyword === 'Ltac' ? 'Ltac ' : ''}${library}.${name}.`]];
  });
}

/** By path: the parameters of each functor that has a body of its own, and no signature that seals it. */
export function functorsIn({ items }: Document, library: string): Map<string, PrintedModule['parameters']> {
  const functors = items.flatMap((item) => {
    const { code } = item.statement;
    if (opensBlock(item.statement)?.kind !== 'Module' || /(?<!<):(?!=)/.test(masked(code))) return [];
    const parameters = parametersOf(item.statement);
    return parameters[0] ? [[`${library}.${qualifiedNames(item)[0]}`, parameters] as const] : [];
  });
  return new Map(functors);
}

export function extractedIn({ sentences }: Document): string[] {
  return sentences.flatMap(
    ({ code }) =>
      /^Extract (?:Inlined |Foreign )?(?:Constant|Inductive) ([^\s"=]+)/.exec(code)?.slice(1).map(lastPart) ?? [],
  );
}

/** The text up to the end of a module, without the signatures of that module and of those around it. */
export function unsealed({ items, source }: Document, name: string): Bytes | undefined {
  const closer = items.find(
    ({ statement, blocks }) =>
      blocks.at(-1)?.closer === statement && blocks.map((block) => block.name).join('.') === name,
  );
  if (!closer) return undefined;
  const { blocks, statement } = closer;
  const headings = blocks.map(({ opener }) => {
    let depth = 0;
    const marks = [...opener.code.matchAll(/[()]|<?:/g)];
    const seal = marks.find(([mark]) => (depth += Number(mark === '(') - Number(mark === ')')) === 0 && mark !== ')');
    return { start: opener.start, end: opener.end, text: seal ? `${opener.code.slice(0, seal.index)}.` : opener.code };
  });
  const ends = blocks
    .slice(0, -1)
    .reverse()
    .map((block) => ` End ${block.name}.`);
  return source.splice([...headings, { start: statement.end, end: source.bytes.length, text: `${ends.join('')}\n` }]);
}

/** For a sealed module that an `Include` may have copied, of which Rocq says nothing more: those commands, as its body. */
export function inclusionsAbove({ items }: Document, name: string): Term {
  const text = items
    .filter(
      ({ statement, blocks }) =>
        statement.keyword === 'Include' && name.startsWith(blocks.map((block) => `${block.name}.`).join('')),
    )
    .map(({ statement }) => statement.code)
    .join(' ');
  return { digest: text, globals: [], universes: '', text };
}

function declaredModuleOf({ statement, blocks }: Item): string | undefined {
  const [, name] = /^Declare Module (?:(?:Import|Export) )?([^\s:(]+)/.exec(statement.code) ?? [];
  return name && [...blocks.map((block) => block.name), name].join('.');
}
