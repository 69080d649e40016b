// Plans the renaming of a module, a module type or a section, in every name that it qualifies.

import type { OverlayBuild } from '../../build/overlay.js';
import type { Gate, Intent } from '../../compare/gate.js';
import type { Location } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import { paced } from '../../process/turns.js';
import { meaningsOf } from '../../questions/located.js';
import { closerOf, Document, type Item } from '../../syntax/document.js';
import { shortNamesOf, takesModules } from '../../syntax/effects.js';
import { isRequire } from '../../syntax/imports.js';
import { type Mention, namesIn } from '../../syntax/mentions.js';
import { abbreviates } from '../../syntax/names.js';
import { identifiers, isUnder, lastPart } from '../../syntax/sentence.js';
import { type Bytes, encode, type Splice } from '../../syntax/source.js';
import { sibling } from '../family.js';
import { type Refactoring, refusal } from '../planning.js';
import type { Declared } from './declared.js';

/** Only these can change what a qualified name means. */
const CHANGES_QUALIFIERS = /^(?:Module|Section|End|Include|Declare|Import|Export|Require|From|Load)$/;

export async function planModuleRename(gate: Gate, declared: Declared, newName: string): Promise<Refactoring> {
  const [{ build: base }, { document, target }] = [gate, declared];
  const [home, short] = [document.source.file, lastPart(target)];
  const files = [home, ...(await gate.dependents([home]))];
  const statuses = await base.run(files);
  // `Include` and functors copy a module, and the copies follow it.
  const tables = await Promise.all(files.map((file) => gate.tables.of(file)));
  const copies = tables
    .flatMap((table) => table?.declarations ?? [])
    .filter(({ kind, path, item }) => /^(?:module|signature)$/.test(kind) && lastPart(path) === short && !item);
  const paths = [target, ...copies.map(({ path }) => path)];

  const [texts, approximate] = [new Map<string, Bytes>(), [] as Location[]];
  let uses = 0;
  for await (const file of paced(files)) {
    if (!base.bytesOf(file).includes(encode(short))) continue;
    const own = file === home ? document : new Document(base.bytesOf(file), file);
    const splices = await qualifiersIn(base, own, paths, newName);
    if ('culprit' in (statuses.get(file) ?? {}))
      approximate.push(...splices.map(({ start }) => ({ file, line: own.source.lineOf(start) })));
    uses += splices.length;
    texts.set(file, own.source.splice([...splices, ...(file === home ? headingsOf(declared, newName) : [])]));
  }
  const renamed = (path: string): string => {
    const module = paths.find((each) => each === path || isUnder(each, path));
    return module ? sibling(module, newName) + path.slice(module.length) : path;
  };
  const intent: Intent = {
    nameOf: ({ path }) => (paths.includes(path) ? newName : undefined),
    allows: ({ kind, old, subject }) => /^(?:moved|renamed)$/.test(kind) && renamed(old?.path ?? '') === subject.path,
  };
  const { errors, changes } = await gate.check(texts, intent);
  return errors[0]
    ? refusal(...errors)
    : { outcome: { kind: 'renamed', path: target, name: newName, uses, approximate }, changes };
}

/** The name after `Module` or `Section`, and the one after its `End`. */
function headingsOf({ document, item, target }: Declared, text: string): Splice[] {
  const closer = closerOf(document, item);
  return [item.statement, ...(closer ? [closer] : [])].flatMap((sentence) => {
    const { start, end } = namesIn(sentence).find(({ name }) => name === lastPart(target)) ?? {};
    return start === undefined || end === undefined ? [] : { start, end, text };
  });
}

/** A name is the end of its full path, so that path shows which of the name's parts is one of the modules. */
async function qualifiersIn(
  base: OverlayBuild,
  document: Document,
  modules: readonly string[],
  text: string,
): Promise<Splice[]> {
  const short = lastPart(modules[0] ?? '');
  const [splices, known] = [[] as Splice[], new Map<string, Promise<string | undefined>>()];
  for (const item of document.items) {
    for (const mention of mentionsIn(item, short)) {
      const parts = mention.name.split('.');
      const isModule = namesModules(mention);
      if (!isModule && !parts.slice(0, -1).includes(short)) continue;
      const path = await remember(known, `${isModule} ${mention.name}`, () => pathOf(base, mention, modules));
      const module = modules.find((each) => each === path || isUnder(each, path ?? ''));
      const below = module && path ? path.split('.').length - module.split('.').length : parts.length;
      if (below >= parts.length) continue;
      const end = mention.start + encode(parts.slice(0, parts.length - below).join('.')).length;
      splices.push({ start: end - encode(short).length, end, text });
    }
    if (CHANGES_QUALIFIERS.test(item.statement.keyword)) known.clear();
  }
  return splices;
}

/** Without the name that a sentence declares or ends, a library's, and those of a functor's parameter. */
function mentionsIn(item: Item, short: string): Mention[] {
  return item.sentences.flatMap((sentence) => {
    const { keyword, code } = sentence;
    if (!code.includes(short) || keyword === 'End' || keyword === 'Section' || isRequire(sentence)) return [];
    const parameters = keyword === 'Module' ? (code.match(/\([^():]*:/g) ?? []).flatMap(identifiers) : [];
    const found = namesIn(sentence).filter(
      ({ name }) => name.split('.').includes(short) && !parameters.includes(name.split('.', 1).join()),
    );
    const declares = /^(?:Module|Declare)$/.test(keyword) && shortNamesOf(item)[0] === short;
    return found.slice(Number(declares)).map((each) => ({ ...each, sentence, item }));
  });
}

function namesModules({ sentence }: Mention): boolean {
  return takesModules(sentence) || /^(?:Import|Export|Print|Search|Locate)$/.test(sentence.keyword);
}

/** Where no prover can load the file's imports, only the spelling is left to go by. */
async function pathOf(base: OverlayBuild, mention: Mention, modules: readonly string[]): Promise<string | undefined> {
  const { name, item } = mention;
  const { file, line, column } = item.statement.source.locate(item.statement.start);
  const place = { position: { line: line - 1, character: column - 1 } };
  const answer = await base.ask(file, { kind: 'query', place, commands: ['Locate'], argument: name, imports: [] });
  if ('culprit' in answer) {
    const parts = name.split('.');
    const qualifier = parts.slice(0, parts.indexOf(lastPart(modules[0] ?? '')) + 1).join('.');
    const module = modules.find((each) => abbreviates(qualifier, each));
    return module && module + name.slice(qualifier.length);
  }
  const located = answer.outcome.kind === 'answered' ? meaningsOf(name, answer.outcome.output) : [];
  const isModule = ({ kind }: { kind: string }): boolean => kind.startsWith('Module');
  return (located.find((each) => isModule(each) === namesModules(mention)) ?? located[0])?.path;
}
