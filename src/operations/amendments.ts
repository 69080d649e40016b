// Carries a declaration from the prover of its own file to one that has loaded the library without it.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { Amendments, Restated } from '../messages/amendments.js';
import { notWarm } from '../messages/fault.js';
import type { Request } from '../messages/request.js';
import type { Inspector } from '../questions/inspector.js';
import type { Term } from '../questions/shapes.js';
import { abbreviationCommand } from '../syntax/abbreviations.js';
import type { Document, Item } from '../syntax/document.js';
import { shortNamesOf, possiblySpeltIn, takesModules } from '../syntax/effects.js';
import { isKind } from '../syntax/errors.js';
import { isRequire, mayFilterImportOf } from '../syntax/imports.js';
import { identifiers, type Sentence } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { inspectorAt } from './inspector.js';

/** The module that holds what is added to a library, under that library's own path. */
const HOLDER = 'rocq_quarry_added';
const SHORT_NAMES = 'rocq_quarry_names';
/** It would find what has changed by its old statement. */
const SEARCH = /\bSearch(?:Pattern|Rewrite|Head)?\b(?! is:Conjecture\.$)/;
const SHOWS_ORIGIN = /\b(?:About|Locate|Print)\b(?! Assumptions)/;
const BINDERS = /(?:[({[∀∃λ]|\b(?:forall|exists2?|fun|let) )([\p{L}\p{N}_' ]+)(?=[:,|]|=>)/gu;
const withoutHolder = (path: string): string => path.replace(new RegExp(`^.*${HOLDER}\\d+\\.`), '');
const AS_WRITTEN = 'Local Set Warnings "-all". Local Unset Implicit Arguments. Local Unset Universe Polymorphism.';

export const restate: Handler<'restate'> = async ({ runner }, { text, names }) => {
  const document = runner.session.parse(text);
  const { state, failures, trusted } = await reach(runner, document, document.items.length);
  // A proof that fails is admitted, and then takes every variable of its section.
  const isSound = !failures[0] && ![...trusted.values()].some(({ failed }) => failed);
  const inspector = await inspectorAt(runner, state, withoutHolder);
  const declarations: Restated[] = [];
  const items = new Map(document.items.flatMap((item) => shortNamesOf(item).map((name) => [name, item] as const)));
  for (const name of isSound ? names : []) {
    const item = items.get(name);
    const found = await describe(inspector, runner.session.environment.module, name);
    if (item && found && keepsBinderNames(item, found)) declarations.push(found);
  }
  return { outcome: { kind: 'restated', declarations } };
};

/** Rocq prints `_` for a variable that nothing uses, and yet `intros` gives it the name that the source did. */
function keepsBinderNames({ statement }: Item, { sentences }: Restated): boolean {
  const [declaration = ''] = sentences.split(' Arguments ');
  const printed = new Set(identifiers(declaration));
  if (!printed.has('_')) return true;
  const bound = [...statement.code.matchAll(BINDERS)].flatMap(([, names = '']) => identifiers(names));
  // A value can get names from a tactic or a notation.
  return (
    !identifiers(declaration.replace(/^.*?(?: := |$)/, '')).includes('_') && bound.every((name) => printed.has(name))
  );
}

async function describe(inspector: Inspector, module: readonly string[], name: string): Promise<Restated | undefined> {
  const path = [...module, name].join('.');
  const { status, type, body, implicits } = (await inspector.describe(path)) ?? {};
  const value = status === 'transparent' ? body : undefined;
  if (!type || type.cut || value?.cut || / is universe polymorphic/.test(await inspector.ask(`About ${path}.`)))
    return undefined;
  const written = ({ text }: Term): string => text.replace(/@\{[^}]*\}/g, '');
  const declaration = value
    ? `Definition ${name} : ${written(type)} := ${written(value)}.`
    : `Axiom ${name} : ${written(type)}.`;
  return {
    name,
    sentences: implicits ? `${declaration} Arguments ${name} ${implicits}.` : declaration,
    shape: JSON.stringify([type, value].map((term) => [term?.digest, term?.globals])),
  };
}

/** Lets the prover stand in for one that has today's libraries. Where it may answer otherwise, this or its runner throws. */
export async function applyAmendments(
  runner: Runner,
  document: Document,
  { trust, operation }: Request,
): Promise<void> {
  const amendments = trust?.amendments;
  runner.session.amend(JSON.stringify(amendments));
  if (!amendments) return;
  const { libraries, withdrawn, modules } = amendments;
  const spells = (names: readonly string[], ...sentences: Pick<Sentence, 'code'>[]): boolean => {
    const spelt = possiblySpeltIn(names[0] ? sentences : []);
    return names.some((name) => spelt.has(name));
  };
  if (spells(withdrawn, ...document.sentences) || spells(modules, ...document.sentences.filter(takesModules)))
    throw notWarm();
  const isStale = (code: string): boolean => !!withdrawn[0] && (SEARCH.test(code) || spells(withdrawn, { code }));
  runner.refuseIf(isStale);
  if (libraries[0]) await declareAdded(runner, document, libraries);
  const added = operation.kind === 'restate' ? [] : libraries.flatMap((each) => each.added.map(({ name }) => name));
  runner.refuseIf((code) => isStale(code) || (SHOWS_ORIGIN.test(code) && spells([...added, ...modules], { code })));
}

/** For what a caller asks, and for the answer. Throws if a prover with today's libraries might have it otherwise. */
export function requireAsToday<T>({ trust }: Request, value: T): T {
  const text = trust?.onlyWarm ? JSON.stringify(value) : '';
  // Rocq prints our modules where a short name is hidden, and the loaded libraries may hold constraints that have gone.
  if (text.includes(HOLDER) || text.includes(SHORT_NAMES) || isKind(text, 'universes')) throw notWarm();
  return value;
}

/** Just below the file's imports. */
async function declareAdded(runner: Runner, document: Document, libraries: Amendments['libraries']): Promise<void> {
  const { items, source } = document;
  const body = items.findIndex((item) => item.kind === 'proof' || item.blocks[0]);
  const end = items.slice(0, body < 0 ? undefined : body).findLastIndex(isImport) + 1;
  const [header, later] = [items.slice(0, end).flatMap(({ sentences }) => sentences), items.slice(end)];
  const { state: loaded, failure } = await runner.run(runner.root, header);
  if (failure ?? later.some(({ sentences }) => sentences.some(isRequire))) throw notWarm();

  const [before, above] = [await inspectorAt(runner, loaded), possiblySpeltIn(header)];
  let state = loaded;
  for (const [index, { module, landmarks, added }] of libraries.entries()) {
    const isImported = await hasImported(before, module, landmarks);
    // Such a sentence might import the library after all, or take the holder for it.
    const confuses = (item: Item): boolean =>
      (isImport(item) && !isImported) ||
      (/^(?:Import|Export|Include|Module)$/.test(item.statement.keyword) &&
        identifiers(item.statement.code).some((word) => module.includes(word)));
    if (later.some(confuses) || mayFilterImportOf(module.at(-1) ?? '', source.bytes)) throw notWarm();
    // Which of two namesakes wins depends on the order in which Rocq loads and imports their libraries.
    for (const { name } of added) {
      const hasNamesake = libraries.slice(0, index).some((other) => other.added.some((each) => each.name === name));
      const isTaken = (await before.pathOf(name)) ?? (await before.pathOf(`${module.at(-1)}.${name}`));
      if (hasNamesake || isTaken || above.has(name)) throw notWarm();
    }

    const run = await runner.run(
      state,
      declaring(`${HOLDER}${index}`, module, added, isImported ? runner.session.environment.version : undefined),
    );
    const after = await inspectorAt(runner, run.state, withoutHolder);
    for (const { name, shape } of added)
      if (run.failure ?? (await describe(after, module, name))?.shape !== shape) throw notWarm();
    ({ state } = run);
  }
  runner.goOnFrom(loaded, state);
}

function isImport({ statement }: Item): boolean {
  return isRequire(statement) || /^(?:Import|Export)$/.test(statement.keyword);
}

async function hasImported(
  inspector: Inspector,
  module: readonly string[],
  landmarks: readonly string[],
): Promise<boolean> {
  const paths = await Promise.all(landmarks.map((name) => inspector.pathOf(name)));
  if (paths.every((path, index) => path === [...module, landmarks[index]].join('.'))) return true;
  if (paths.some(Boolean)) throw notWarm();
  return false;
}

/**
 * To import each of the nested modules makes one more of a name's qualifiers optional. With a `version`, the short names
 * come too. They are abbreviations, because Rocq would not give a hypothesis the name of a constant of this file.
 */
function declaring(holder: string, module: readonly string[], added: readonly Restated[], version?: string): string {
  const within = (modules: readonly string[], sentences: readonly string[]): string[] => [
    ...modules.map((name) => `Module ${name}.`),
    ...sentences,
    ...modules.map((name) => `End ${name}.`).reverse(),
  ];
  const short = version
    ? added.map(({ name }) => `${abbreviationCommand(version)} ${name} := ${[...module, name].join('.')}.`)
    : [];
  const declared = within(
    module,
    added.map(({ sentences }) => sentences),
  );
  const paths = module.map((_, depth) => [holder, ...module.slice(0, depth)].join('.'));
  return [
    ...within([holder], [AS_WRITTEN, ...declared, ...within([SHORT_NAMES], short)]),
    `Import ${paths.join(' ')} ${holder}.${SHORT_NAMES}.`,
  ].join(' ');
}
