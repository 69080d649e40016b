// What a file declares and what it leaves unproved, read from its text alone.

import type { Declaration, Location } from '../messages/findings.js';
import { Document, endOf, isUnfinished } from './document.js';
import { AXIOMS, VARIABLES } from './keywords.js';
import { qualifiedNames, titleOf } from './names.js';
import type { Bytes } from './source.js';

const LONGEST_STATEMENT = 500;

export function declarationsOf({ items, source }: Document): Declaration[] {
  const closers = new Map(items.flatMap(({ blocks }) => blocks.map(({ opener, closer }) => [opener, closer] as const)));
  return items.flatMap((item) => {
    const { statement } = item;
    const [main, ...others] = qualifiedNames(item);
    // Constructors and fields are part of their type's entry.
    const names =
      item.kind === 'proof'
        ? [titleOf(item), ...others]
        : AXIOMS.has(statement.keyword) || VARIABLES.has(statement.keyword)
          ? qualifiedNames(item)
          : [main];
    const text =
      statement.code.length > LONGEST_STATEMENT ? `${statement.code.slice(0, LONGEST_STATEMENT)} …` : statement.code;
    const closer = closers.get(statement);
    const entry = {
      kind: statement.keyword,
      line: statement.line,
      endLine: source.lineOf((closer?.end ?? endOf(item)) - 1),
      statement: text,
    };
    return names.flatMap((name) => (name ? [{ name, ...entry }] : []));
  });
}

export interface Unproved {
  proofs: Required<Pick<Location, 'file' | 'name' | 'line'>>[];
  axioms: Required<Pick<Location, 'file' | 'name' | 'line'>>[];
}

export function unprovedIn(bytes: Bytes, file: string): Unproved {
  const document = new Document(bytes, file);
  const proofs = document.proofs
    .filter(isUnfinished)
    .map((proof) => ({ file, name: titleOf(proof), line: proof.statement.line }));
  const unproved: Unproved = { proofs, axioms: [] };
  for (const item of document.items) {
    const { statement, blocks } = item;
    const { keyword, head } = statement;
    if (keyword === 'Admit') unproved.proofs.push({ file, name: statement.code.slice(0, -1), line: statement.line });
    const assumes =
      AXIOMS.has(keyword) ||
      (keyword === 'Declare' && head.rest.startsWith('Instance ')) ||
      (VARIABLES.has(keyword) && blocks.at(-1)?.kind !== 'Section');
    // In a module type they only describe what a module must provide.
    if (assumes && !blocks.some(({ opener }) => opener.head.rest.startsWith('Type '))) {
      unproved.axioms.push(...qualifiedNames(item).map((name) => ({ file, name, line: statement.line })));
    }
  }
  unproved.proofs.sort((a, b) => a.line - b.line);
  return unproved;
}
