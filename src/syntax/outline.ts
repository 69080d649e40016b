// What a file declares and what it leaves unproved, read from its text alone.

import type { Declaration, Location } from '../messages/findings.js';
import { declaredNames } from './declarations.js';
import { Document, endOf, isUnfinished } from './document.js';
import { AXIOMS, VARIABLES } from './keywords.js';
import { split } from './lexer.js';
import { isInModuleType, qualifiedNames, titleOf } from './names.js';
import { lastPart, namesOf, type Sentence } from './sentence.js';
import type { Bytes, Source } from './source.js';

export function declarationsOf({ items, source }: Document, withSource = false): Declaration[] {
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
    const closer = closers.get(statement);
    const entry = {
      kind: statement.keyword,
      line: statement.line,
      endLine: source.lineOf((closer?.end ?? endOf(item)) - 1),
      statement: statement.code,
      source: withSource ? source.text(statement.start, endOf(item)) : undefined,
    };
    return names.flatMap((name) => (name ? [{ name, ...entry }] : []));
  });
}

export interface Unproved {
  proofs: Required<Pick<Location, 'file' | 'name' | 'line'>>[];
  axioms: Required<Pick<Location, 'file' | 'name' | 'line'>>[];
  checksOff: Location[];
}

export function unprovedIn(bytes: Bytes, file: string): Unproved {
  const document = new Document(bytes, file);
  const proofs = document.proofs
    .filter(isUnfinished)
    .map((proof) => ({ file, name: titleOf(proof), line: proof.statement.line }));
  const unproved: Unproved = { proofs, axioms: [], checksOff: checksOffIn(document.source) };
  const signatures = new Set<string>();
  for (const item of document.items) {
    const { statement, blocks } = item;
    const { keyword, head } = statement;
    if (keyword === 'Admit') unproved.proofs.push({ file, name: statement.code.slice(0, -1), line: statement.line });
    if (keyword === 'Module' && head.rest.startsWith('Type ')) signatures.add(declaredNames(statement)[0] ?? '');
    const included = keyword === 'Include' ? head.rest.split('<+').map((part) => lastPart(namesOf(part)[0] ?? '')) : [];
    const assumesModule =
      (keyword === 'Declare' && head.rest.startsWith('Module ')) || included.some((name) => signatures.has(name));
    if (assumesModule && !isInModuleType(item))
      unproved.axioms.push({ file, name: statement.code.slice(0, -1), line: statement.line });
    const assumes =
      AXIOMS.has(keyword) ||
      (keyword === 'Declare' && head.rest.startsWith('Instance ')) ||
      (VARIABLES.has(keyword) && blocks.at(-1)?.kind !== 'Section');
    // In a module type they only describe what a module must provide.
    if (assumes && !isInModuleType(item)) {
      unproved.axioms.push(...qualifiedNames(item).map((name) => ({ file, name, line: statement.line })));
    }
  }
  unproved.proofs.sort((a, b) => a.line - b.line);
  return unproved;
}

/** A quick test for whether it may declare an axiom or turn a check off. */
export function mayAssume(bytes: Bytes): boolean {
  const keywords = /\b(?:Axiom|Parameter|Conjecture|Declare|Include)s?\b|Checking|bypass_check/;
  return keywords.test(bytes) || (!bytes.includes('Section') && /\b(?:Variable|Hypothes|Context)/.test(bytes));
}

const CHECK = '(?:Guard|Positivity|Universe) Checking';
const SWITCHES_OFF = new RegExp(`^Unset ${CHECK}|bypass_check ?\\((?![^,)]*= ?no ?\\))`);

/** The sentences that turn one of the kernel's checks off. */
export function checksOffIn(source: Source): Location[] {
  const last = Math.max(source.bytes.lastIndexOf('Checking'), source.bytes.lastIndexOf('bypass_check'));
  return split(source, undefined, last)
    .filter(
      ({ keyword, head }) =>
        keyword &&
        (SWITCHES_OFF.test(head.attributes) || (keyword === 'Unset' && SWITCHES_OFF.test(`Unset ${head.rest}`))),
    )
    .map(({ line, code }) => ({ file: source.file, line, text: code.slice(0, 160) }));
}

/** The compiler's options that do so. */
export function isCheckOff([flag, value = '']: readonly string[]): boolean {
  return flag === '-type-in-type' || new RegExp(`^(?:-unset ${CHECK}|-set ${CHECK}=false)$`).test(`${flag} ${value}`);
}

/** Whether it extracts a whole program, into files or to the output that a build can redirect. */
export function writesProgram({ code }: Sentence): boolean {
  return /^(?:Extraction ?"|(?:Separate|Recursive) Extraction |Extraction Library )/.test(code);
}
