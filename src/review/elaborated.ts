// The declarations of a compiled file: what Rocq has made of each, and what the text says of it.

import type { OverlayBuild } from '../build/overlay.js';
import type { Meaning } from '../messages/meaning.js';
import type { Operation, OutcomeOf } from '../messages/request.js';
import { declaredNames, opensBlock } from '../syntax/declarations.js';
import { Document, isFinished, isOpaque, type Item } from '../syntax/document.js';
import { AXIOMS } from '../syntax/keywords.js';
import { endsHidingModule, itemsByName, qualifiedNames } from '../syntax/names.js';
import { encode } from '../syntax/source.js';
import { lineOf } from '../verify/declarations.js';

export interface Elaborated extends Meaning {
  file: string;
  line: number;
  /** The path without the file's logical name. */
  name: string;
  /** Missing for what is generated or included. */
  item?: Item;
  /** The `End` before which alone it has a name. */
  site?: number;
  /** Its proof is admitted or broken, or it is an axiom. */
  assumed: boolean;
}

/** Undefined if Rocq does not list them. The statements of `broken` proofs are on those lines. */
export async function elaborate(
  build: OverlayBuild,
  file: string,
  broken: readonly number[] = [],
): Promise<Elaborated[] | undefined> {
  const document = new Document(build.bytesOf(file), file);
  const library = (await build.graph.unit(file)).module.join('.');
  const items = itemsByName(document);
  const pathsOf = (test: (item: Item) => boolean): string[] =>
    [...items].flatMap(([name, item]) => (test(item) ? [`${library}.${name}`] : []));
  const declared = pathsOf(() => true);
  const copies = modulesOfCopies(document);
  const theorems = pathsOf((item) => item.kind === 'proof' && isOpaque(item));
  const found = new Map<string, Elaborated>();
  const ends = document.items.filter(endsHidingModule);
  // What a module hides is seen best from inside it.
  for (const end of [undefined, ...ends]) {
    const namespace = [library, ...(end?.blocks ?? []).map(({ name }) => name)].join('.');
    const answer = await askAt(build, file, end?.index, {
      kind: 'meanings',
      namespace,
      declared,
      theorems,
      copies: end ? undefined : copies,
    });
    if (!answer?.meanings) return undefined;
    for (const meaning of answer.meanings) {
      const name = meaning.path.slice(library.length + 1);
      const item = items.get(name);
      const site = found.has(meaning.path) ? found.get(meaning.path)?.site : end?.index;
      const assumed = !!item && (isAssumed(item) || broken.includes(item.statement.line));
      found.set(meaning.path, { ...meaning, file, name, item, site, assumed, line: lineOf(document, { name, item }) });
    }
  }
  return [...found.values(), ...document.items.flatMap((item) => headingOf(library, item))].sort(
    (a, b) => a.line - b.line,
  );
}

/** Before the item at `site`, or else outside the file, where none of its notations or settings apply. */
export async function askAt<K extends 'meanings' | 'assumptions'>(
  build: OverlayBuild,
  file: string,
  site: number | undefined,
  operation: Operation<K>,
): Promise<OutcomeOf<K> | undefined> {
  const bytes = encode(`Require ${(await build.graph.unit(file)).module.join('.')}.`);
  const answer = await build.ask<K>(
    file,
    { ...operation, before: site },
    site === undefined ? { bytes, outside: true } : {},
  );
  return 'culprit' in answer ? undefined : answer.outcome;
}

function isAssumed(item: Item): boolean {
  const { keyword } = item.statement;
  return item.kind === 'proof' ? !isFinished(item) : AXIOMS.has(keyword) || keyword === 'Declare';
}

/** The modules in which whatever the text does not name is a copy. The empty name is the library itself. */
function modulesOfCopies({ items }: Document): string[] {
  const unnamed = items.filter(
    (item) => (item.kind === 'proof' || item.statement.keyword === 'Instance') && !declaredNames(item.statement)[0],
  );
  return items.filter(copiesModule).flatMap(({ statement, blocks }) => {
    if (statement.keyword !== 'Include') return declaredNames(statement).slice(0, 1);
    const module = blocks.at(-1);
    return unnamed.some((item) => !module || item.blocks.includes(module)) ? [] : [module?.name ?? ''];
  });
}

function copiesModule({ statement }: Item): boolean {
  return statement.keyword === 'Include' || (statement.keyword === 'Module' && !opensBlock(statement));
}

/** What a module takes, includes or must match decides what all in it says. Such sentences are compared as they are written. */
function headingOf(library: string, item: Item): Elaborated[] {
  const { keyword, code, line, source, head } = item.statement;
  if (!copiesModule(item) && (keyword !== 'Module' || !/\(|[^<]:/.test(head.rest))) return [];
  const type = { shape: code.replace(/ /g, ''), globals: [], text: code };
  const name = qualifiedNames(item)[0] ?? [...item.blocks.map((block) => block.name), head.rest.slice(0, -1)].join('.');
  return [
    {
      path: `${keyword} ${library}.${name}`,
      kind: 'module',
      type,
      file: source.file,
      line,
      name,
      item,
      assumed: false,
    },
  ];
}
