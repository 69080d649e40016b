// Inside its section a declaration does not take the section's variables; anywhere else it does. When a move parts a
// declaration from a user in its section, an abbreviation lets the user's text stay as it is.

import type { OverlayBuild } from '../../build/overlay.js';
import { abbreviationCommand } from '../../syntax/abbreviations.js';
import { declaredNames } from '../../syntax/declarations.js';
import type { Block, Document, Item } from '../../syntax/document.js';
import { DEFINITIONS, THEOREMS, TYPES } from '../../syntax/keywords.js';
import { indentationAt } from '../../syntax/layout.js';
import type { Mention } from '../../syntax/mentions.js';
import { identifiers } from '../../syntax/sentence.js';
import type { Splice } from '../../syntax/source.js';

const UNFOLDING = /\b(?:unfold\s+(?:[^,;.|]+,)*\s*|(?:cbn|cbv|lazy|delta|compute)\s*-?\[[^\]]*)$/;

/** By the declaring item. */
export type Aliases = ReadonlyMap<Item, string>;

export async function sectionAliases(
  build: OverlayBuild,
  { items, source }: Document,
  moved: readonly Item[],
): Promise<Aliases> {
  const sectionOf = ({ blocks }: Item): Block | undefined => blocks.find(({ kind }) => kind === 'Section');
  const sections = new Set(moved.map(sectionOf));
  const inside = items.filter((item) => sectionOf(item) && sections.has(sectionOf(item)));
  const spelt = (some: readonly Item[]): Set<string> =>
    new Set(some.flatMap(({ sentences }) => sentences.flatMap(({ code }) => identifiers(code))));
  const staying = inside.filter((item) => !moved.includes(item));
  const byMoved = spelt([...moved, ...staying.filter((item) => !outlivesSection(item))]);
  const byStaying = spelt(staying.filter((item) => item.index > (moved[0]?.index ?? 0)));
  const parted = inside.filter(outlivesSection).flatMap((item) =>
    declaredNames(item.statement)
      .filter((name) => (moved.includes(item) ? byStaying : byMoved).has(name))
      .map((name) => ({ item, name })),
  );
  const declarations = parted.map(({ item, name }) => ({ index: item.index, name }));
  const answer = parted[0] && (await build.ask(source.file, { kind: 'sectionArguments', declarations }));
  const command = abbreviationCommand((await build.graph.unit(source.file)).toolchain.version);
  const aliases = new Map<Item, string>();
  for (const [index, { item, name }] of parted.entries()) {
    const variables = answer && 'outcome' in answer ? answer.outcome.variables[index] : undefined;
    // A pattern takes no parameters.
    const isConstructor =
      /^(?:Inductive|CoInductive|Variant)$/.test(item.statement.keyword) && name !== declaredNames(item.statement)[0];
    const line = `${indentationAt(source, item.statement.start)}Local ${command} ${name} := (@${name} ${variables?.map((each) => (isConstructor ? '_' : each)).join(' ')}).`;
    if (variables?.[0]) aliases.set(item, [aliases.get(item), line].filter(Boolean).join('\n'));
  }
  return aliases;
}

function outlivesSection({ statement: { keyword } }: Item): boolean {
  return keyword !== 'Let' && [THEOREMS, DEFINITIONS, TYPES].some((words) => words.has(keyword));
}

/** Hints and `unfold` take a bare name, and no abbreviation that applies it. */
export function needsReference({ sentence, start, name }: Mention): boolean {
  const before = sentence.source.text(sentence.start, start);
  return (
    !name.includes('.') &&
    (/^(?:Hint|Arguments|Opaque|Transparent|Typeclasses)$/.test(sentence.keyword) || UNFOLDING.test(before))
  );
}

export function pastAlias({ start, end, name }: Mention, module: string): Splice {
  return { start, end, text: `${module}.${name}` };
}
