// Plans the renaming of a declaration and of every use, and has Rocq confirm that each name still means what it did.

import type { Blocked } from '../build/freshness.js';
import { isInstalled } from '../build/load-path.js';
import type { OverlayBuild } from '../build/overlay.js';
import { originOf, placeOfUse } from '../index/origin.js';
import { declaredTarget, TACTIC, type Target, type Use } from '../index/uses.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { shifted } from '../syntax/changes.js';
import { Document, endOf, isAborted, type Item } from '../syntax/document.js';
import { nameIn } from '../syntax/errors.js';
import { indentationAt, insertAfter } from '../syntax/layout.js';
import { quotationsOf } from '../syntax/mentions.js';
import { abbreviates, ambiguousName } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { encode, Source, type Splice } from '../syntax/source.js';
import { familyOf, sibling } from './family.js';
import { locateIn, type Refactoring, refusal, type Repository, tryOut, usesInFile } from './trial.js';

export interface RenameRequest {
  file: string;
  symbol: string;
  newName: string;
  deprecate: boolean;
}

interface Declared {
  document: Document;
  item: Item;
  target: Target;
  version: string;
}

export async function planRename(repository: Repository, request: RenameRequest): Promise<Refactoring> {
  const { build: base } = repository;
  const { newName, deprecate } = request;
  const declared = await declarationOf(base, request);
  if ('culprit' in declared) return { outcome: { kind: 'blocked', ...declared }, changes: [] };
  const { document, item, target } = declared;
  const { file: home } = document.source;
  const shadowed = await shadowedBy(base, declared, newName);
  if (shadowed)
    return refusal(errorAt(home, item.statement.line, { kind: 'wouldShadow', name: newName, path: shadowed }));

  const names = familyOf(item, lastPart(target), newName);
  const targets = new Set([...names.keys()].map((name) => sibling(target, name)));
  const watched = [...targets, ...[...names.values()].map((name) => sibling(target, name))];
  const files = [home, ...(await repository.dependents([home]))];
  await base.run(files);
  const uses = new Map<string, Use[]>();
  for (const file of files) uses.set(file, await usesInFile(base, file, watched));
  const renamed = (path: Target | undefined): Target | undefined =>
    path && targets.has(path) ? sibling(path, names.get(lastPart(path)) ?? '') : path;

  for (;;) {
    const splices = new Map(files.map((file) => [file, splicesFor(base, file, uses.get(file) ?? [], targets, names)]));
    if (deprecate) splices.get(home)?.push(deprecation(declared, newName));
    const texts = new Map([...splices].map(([file, some]) => [file, new Source(base.bytesOf(file)).splice(some)]));
    const { build, changes, errors } = await tryOut(base, texts, files);
    const lost = errors[0] ? errors.flatMap((error) => lostBy(error, uses.get(error.file) ?? [])) : [];
    for (const file of errors[0] ? [] : files)
      lost.push(
        ...strayed(uses.get(file) ?? [], splices.get(file) ?? [], await usesInFile(build, file, watched), renamed),
      );
    // `Include` and functors give a declaration further paths. One that goes with the old name was such a path.
    const aliases = lost.flatMap((use) =>
      use.target && names.has(lastPart(use.target)) && !targets.has(use.target) ? [use.target] : [],
    );
    for (const alias of aliases) targets.add(alias);
    if (aliases[0]) continue;
    if (errors[0]) return refusal(...errors);
    if (lost[0]) return refusal(...lost.map((use) => captureAt(use, newName)));
    const own = [...uses.values()].flat().filter((use) => targets.has(use.target ?? '') && !use.declares);
    const approximate = own.filter((use) => use.approximate).map(placeOfUse);
    return { outcome: { kind: 'renamed', path: target, name: newName, uses: own.length, approximate }, changes };
  }
}

/** A name that means nothing at the end of the file may abbreviate one of its declarations, as of a section's variable. */
async function declarationOf(base: OverlayBuild, { file, symbol }: RenameRequest): Promise<Declared | Blocked> {
  const located = await locateIn(base, file, symbol);
  const unit = await base.graph.unit(file);
  const [meant] = 'culprit' in located ? [] : located;
  const found = meant && originOf(base.graph.snapshot, unit, meant.path);
  if (found && (!found.source || isInstalled(base.graph.snapshot, unit.toolchain, found.source)))
    throw new Fault('invalid_argument', { kind: 'installedSymbol', name: found.path });
  const home = await base.graph.unit(found?.source ?? file);
  const document = new Document(base.bytesOf(home.file), home.file);
  const candidates = document.items.flatMap((item) => {
    const target = !isAborted(item) && declaredTarget(home.module.join('.'), item, lastPart(symbol));
    return target ? [{ document, item, target, version: home.toolchain.version }] : [];
  });
  const exact = candidates.find(({ target }) => target === (meant?.kind === 'Ltac' ? TACTIC : '') + meant?.path);
  const others = meant ? candidates : candidates.filter(({ target }) => abbreviates(symbol, target));
  if (!exact && others[1])
    throw ambiguousName(
      symbol,
      others.map(({ item }) => item),
    );
  const declared = exact ?? others[0] ?? ('culprit' in located ? located : undefined);
  if (declared) return declared;
  throw new Fault(
    'unknown_name',
    meant ? { kind: 'notDeclaredInText', name: meant.path } : { kind: 'unknownSymbol', name: symbol },
  );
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
  targets: ReadonlySet<Target>,
  names: ReadonlyMap<string, string>,
): Splice[] {
  const isOurs = (use: Use): boolean => targets.has(use.target ?? '');
  const bytes = base.bytesOf(file);
  const quoted = [...names.keys()]
    .flatMap((old) => (bytes.includes(`${encode(old)}]`) ? quotationsOf(new Document(bytes), old) : []))
    .filter(({ name, start }) => {
      // A comment speaks of what the code nearest to it does.
      const [nearest] = uses
        .filter((use) => lastPart(use.name) === lastPart(name))
        .sort((a, b) => Math.abs(a.start - start) - Math.abs(b.start - start));
      const fits = [...targets].some((target) => abbreviates(name, target));
      return fits && (name.includes('.') || !nearest || isOurs(nearest));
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
  const command = /^(?:8\.|9\.[01]\b)/.test(version) ? 'Notation' : 'Abbreviation';
  const old = lastPart(target);
  const alias = target.startsWith(TACTIC) ? `Ltac ${old} := ${name}.` : `${command} ${old} := ${name} (only parsing).`;
  const attribute = `#[deprecated(since="${new Date().toISOString().slice(0, 10)}", note="Use ${name} instead.")]`;
  return insertAfter(source, section?.closer?.end ?? endOf(last), `\n${margin}${attribute}\n${margin}${alias}`, margin);
}

/** The uses that an error says have nothing to refer to. */
function lostBy({ message, line }: Diagnostic, uses: readonly Use[]): Use[] {
  const name = nameIn(message, 'unknownName');
  const [nearest] = uses
    .filter((use) => use.name === name)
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
  return before.filter(({ start, target, approximate, sentence }) => {
    const moved = now.get(shifted(sentence.source, splices, start));
    return !approximate && moved?.target !== expected(target);
  });
}

function captureAt({ sentence, start, name: spelt }: Use, name: string): Diagnostic {
  return { ...sentence.source.locate(start), severity: 'error', message: { kind: 'wouldCapture', name, spelt } };
}
