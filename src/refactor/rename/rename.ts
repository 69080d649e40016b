// Plans the renaming of a declaration and of every use.

import type { OverlayBuild } from '../../build/overlay.js';
import type { Gate, Intent } from '../../compare/gate.js';
import { placeOfUse } from '../../declarations/origin.js';
import { TACTIC, type Target, type Use } from '../../declarations/uses.js';
import { Fault } from '../../messages/fault.js';
import { type Diagnostic, errorAt } from '../../messages/findings.js';
import { paced } from '../../process/turns.js';
import { abbreviationCommand } from '../../syntax/abbreviations.js';
import { shiftBy } from '../../syntax/changes.js';
import { Document, endOf, isModuleOrSection } from '../../syntax/document.js';
import { isSectionVariable } from '../../syntax/effects.js';
import { nameIn } from '../../syntax/errors.js';
import { indentationAt, insertAfter } from '../../syntax/layout.js';
import { quotationsOf } from '../../syntax/mentions.js';
import { abbreviates, coversLine } from '../../syntax/names.js';
import { countWhile } from '../../syntax/ordered.js';
import { lastPart } from '../../syntax/sentence.js';
import { encode, Source, type Splice } from '../../syntax/source.js';
import { namesDatabase } from '../../syntax/tactics.js';
import { type Declared, declarationOf } from './declared.js';
import { planModuleRename } from './module.js';
import { behindUnknownNamesake } from './namesakes.js';
import { inUsingClauses, namesArgumentInTactic, variablesNamedAs } from './section-variables.js';
import { familyOf, sibling } from '../family.js';
import { locateIn, type Refactoring, refusal, usesInFile, usesInLoaded } from '../planning.js';

export interface RenameRequest {
  file: string;
  symbol: string;
  newName: string;
  deprecate: boolean;
  /** The files in which the section variables of the same name are renamed too. */
  namesakesIn?: string[];
}

export async function planRename(gate: Gate, request: RenameRequest): Promise<Refactoring> {
  const { build: base } = gate;
  const { newName, deprecate, namesakesIn } = request;
  const declared = await declarationOf(gate, request.file, request.symbol, !!namesakesIn);
  if ('culprit' in declared) return { outcome: { kind: 'blocked', ...declared }, changes: [] };
  const { document, item, target, copies = [] } = declared;
  const { file: home } = document.source;
  if (namesakesIn && !isSectionVariable(item))
    throw new Fault('invalid_argument', { kind: 'noSectionVariable', name: request.symbol });
  if (isModuleOrSection(item)) {
    if (deprecate) throw new Fault('invalid_argument', { kind: 'isModule', name: request.symbol });
    return planModuleRename(gate, declared, newName);
  }
  const all = [declared, ...(await variablesNamedAs(base, declared, namesakesIn ?? []))];
  for (const each of all) {
    const [path, { source, line }] = [await shadowedBy(base, each, newName), each.item.statement];
    if (path) return refusal(errorAt(source.file, line, { kind: 'wouldShadow', name: newName, path }));
  }

  const names = familyOf(await gate.tables.of(home), target, newName);
  const targets = new Set([
    ...copies,
    ...[...names.keys()].flatMap((name) => all.map((each) => sibling(each.target, name))),
  ]);
  const watched = [...targets, ...[...names.values()].map((name) => sibling(target, name))];
  const homes = all.map((each) => each.document.source.file);
  const files = [...new Set([...homes, ...(await gate.dependents(homes))])];
  await base.run(files);
  const uses = new Map<string, Use[]>();
  for await (const file of paced(files)) uses.set(file, await usesInFile(base, file, watched));
  for (const file of files)
    for (const [loaded, some] of await usesInLoaded(base, file, [...targets]))
      if (!uses.has(loaded)) uses.set(loaded, some);
  /** Mentions that are no references, and follow all the same. */
  const followers = new Set([...uses.values()].flat().filter((use) => all.some((each) => follows(use, each))));
  const isOurs = (use: Use): boolean => targets.has(use.target ?? '') || followers.has(use);
  const doubtful = await behindUnknownNamesake(gate, home, uses, isOurs, [lastPart(target), newName]);
  if (doubtful) return refusal(doubtful);
  const renamed = (path: Target | undefined): Target | undefined =>
    path && targets.has(path) ? sibling(path, names.get(lastPart(path)) ?? '') : path;
  const intent: Intent = {
    nameOf: ({ path }) => names.get(lastPart(path)),
    allows: ({ kind, old, subject }) =>
      kind === 'renamed' && names.get(lastPart(old?.path ?? '')) === lastPart(subject.path),
  };

  for (let first: Diagnostic[] | undefined; ;) {
    const splices = new Map(
      [...uses].map(([file, some]) => [file, splicesFor(base, file, some, isOurs, targets, names)]),
    );
    for (const each of all) splices.get(each.document.source.file)?.push(...inUsingClauses(each, newName));
    if (deprecate) splices.get(home)?.push(deprecation(declared, newName));
    const texts = new Map([...splices].map(([file, some]) => [file, new Source(base.bytesOf(file)).splice(some)]));
    const { build, changes, errors, builds } = await gate.check(texts, intent);
    const lost = builds
      ? [...uses.values()].flatMap((some) => besideNamesake(some, isOurs, newName))
      : errors.flatMap((error) => lostBy(error, uses.get(error.file) ?? []));
    for await (const file of paced(builds ? files : [])) {
      const references = (uses.get(file) ?? []).filter((use) => !followers.has(use));
      lost.push(...strayed(references, splices.get(file) ?? [], await usesInFile(build, file, watched), renamed));
    }
    // `Include` and functors give a declaration further paths. One that goes with the old name was such a path.
    const aliases = lost.flatMap((use) =>
      use.target && names.has(lastPart(use.target)) && !targets.has(use.target) ? [use.target] : [],
    );
    for (const alias of aliases) targets.add(alias);
    if (aliases[0]) continue;
    const named = builds
      ? []
      : errors.flatMap((error) => argumentsIn(error, uses.get(error.file) ?? [], lastPart(target)));
    if (!builds) first ??= errors;
    if (named.some((use) => !isOurs(use))) for (const use of named) followers.add(use);
    else if (!builds) return refusal(...(first ?? []));
    else if (lost[0] ?? errors[0]) return refusal(...(lost[0] ? lost.map((use) => captureAt(use, newName)) : errors));
    else {
      const own = [...uses.values()].flat().filter((use) => isOurs(use) && !use.declares);
      const approximate = own.filter((use) => use.approximate).map(placeOfUse);
      return {
        outcome: {
          kind: 'renamed',
          path: isSectionVariable(item) ? lastPart(target) : target,
          name: newName,
          uses: own.length,
          approximate,
        },
        changes,
      };
    }
  }
}

/** A plugin's command declares the name however it spells it, and `Equations` gives it to a hint database too. */
function follows(use: Use, declared: Declared): boolean {
  const { name, item, sentence, start } = use;
  if (name !== lastPart(declared.target)) return false;
  if (isSectionVariable(declared.item)) return namesArgumentInTactic(use, declared);
  if (declared.copies)
    return sentence.source.file === declared.document.source.file && item.index === declared.item.index;
  return declared.item.statement.keyword === 'Equations' && namesDatabase(sentence.source.text(sentence.start, start));
}

/** The mentions in a failing sentence that are the name of an argument, or stand in the filter of an import. */
function argumentsIn({ line }: Diagnostic, uses: readonly Use[], old: string): Use[] {
  return uses.filter(({ name, item, sentence, end }) => {
    const isArgument =
      /^(?:Arguments|Require|From|Import|Export)$/.test(sentence.keyword) ||
      /^\s*:=/.test(sentence.source.bytes.slice(end, end + 20));
    return name === old && isArgument && coversLine(item, line);
  });
}

async function shadowedBy(
  base: OverlayBuild,
  { document, item, target }: Declared,
  name: string,
): Promise<string | undefined> {
  if (name === lastPart(target)) return target;
  const located = await locateIn(base, document.source.file, name, item.statement.line);
  return 'culprit' in located
    ? undefined
    : located.find(({ kind }) => (kind === 'Ltac') === target.startsWith(TACTIC))?.path;
}

function splicesFor(
  base: OverlayBuild,
  file: string,
  uses: readonly Use[],
  isOurs: (use: Use) => boolean,
  targets: ReadonlySet<Target>,
  names: ReadonlyMap<string, string>,
): Splice[] {
  const bytes = base.bytesOf(file);
  const quoted = [...names.keys()].flatMap((old) => {
    const namesakes = uses.filter((use) => lastPart(use.name) === old);
    return (bytes.includes(`${encode(old)}]`) ? quotationsOf(new Document(bytes), old) : []).filter(
      ({ name, start }) => {
        // A comment speaks of what the code nearest to it does.
        const above = countWhile(namesakes, (use) => use.start < start);
        const [nearest] = namesakes
          .slice(Math.max(0, above - 1), above + 1)
          .sort((a, b) => Math.abs(a.start - start) - Math.abs(b.start - start));
        const fits = [...targets].some((target) => abbreviates(name, target));
        return fits && (name.includes('.') || !nearest || isOurs(nearest));
      },
    );
  });
  return [...uses.filter(isOurs), ...quoted].map(({ name, end }) => {
    const old = lastPart(name);
    return { start: end - encode(old).length, end, text: names.get(old) ?? old };
  });
}

/** An abbreviation ends with its section, so it goes after the outermost. */
function deprecation({ document, item, target, version }: Declared, name: string): Splice {
  const { source, items } = document;
  const section = item.blocks.find(({ kind }) => kind === 'Section');
  const last =
    items.findLast((each) => each === item || (each.kind === 'proof' && each.program === lastPart(target))) ?? item;
  const margin = indentationAt(source, (section?.opener ?? item.statement).start);
  const command = abbreviationCommand(version);
  const old = lastPart(target);
  const alias = target.startsWith(TACTIC) ? `Ltac ${old} := ${name}.` : `${command} ${old} := ${name} (only parsing).`;
  const attribute = `#[deprecated(since="${new Date().toISOString().slice(0, 10)}", note="Use ${name} instead.")]`;
  return insertAfter(source, section?.closer?.end ?? endOf(last), `\n${margin}${attribute}\n${margin}${alias}`, margin);
}

/** Nothing can show what a use in a broken file will mean, if its declaration spells the new name too. */
function besideNamesake(uses: readonly Use[], isOurs: (use: Use) => boolean, name: string): Use[] {
  const items = new Set(uses.flatMap((use) => (use.approximate && use.name === name ? use.item : [])));
  return uses.filter((use) => items.has(use.item) && isOurs(use));
}

/** The uses that an error says have nothing to refer to. */
function lostBy({ message, line }: Diagnostic, uses: readonly Use[]): Use[] {
  const name = nameIn(message, 'unknownName');
  const [nearest] = uses
    .filter((use) => use.name === name && !use.declares)
    .map((use) => ({ use, away: Math.abs(use.sentence.source.lineOf(use.start) - line) }))
    .sort((a, b) => a.away - b.away);
  return nearest ? [nearest.use] : [];
}

/** The uses that, after the splices, mean something other than what they should. */
function strayed(
  before: readonly Use[],
  splices: readonly Splice[],
  after: readonly Use[],
  expected: (target: Target | undefined) => Target | undefined,
): Use[] {
  const now = new Map(after.map((use) => [use.start, use]));
  const shift = before[0] && shiftBy(before[0].sentence.source, splices);
  return before.filter(
    ({ start, target, approximate }) => !approximate && shift && now.get(shift(start))?.target !== expected(target),
  );
}

function captureAt({ sentence, start, name: spelt }: Use, name: string): Diagnostic {
  return { ...sentence.source.locate(start), severity: 'error', message: { kind: 'wouldCapture', name, spelt } };
}
