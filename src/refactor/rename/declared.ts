// Finds the sentence that declares what a name means at the end of a file.

import type { Blocked } from '../../build/freshness.js';
import { isInstalled } from '../../build/load-path.js';
import type { Gate } from '../../compare/gate.js';
import { originOf } from '../../declarations/origin.js';
import { declaredTarget, TACTIC, type Target } from '../../declarations/uses.js';
import { Fault } from '../../messages/fault.js';
import { Document, isAborted, isModuleOrSection, type Item } from '../../syntax/document.js';
import { isSectionVariable, shortNamesOf } from '../../syntax/effects.js';
import { UNDERSTOOD } from '../../syntax/keywords.js';
import { abbreviates, ambiguousName } from '../../syntax/names.js';
import { identifiers, lastPart } from '../../syntax/sentence.js';
import { locateIn } from '../planning.js';

export interface Declared {
  document: Document;
  item: Item;
  target: Target;
  version: string;
  /** Present if a plugin's command declares it: every path that the plugin has given it. */
  copies?: Target[];
}

/** A name that means nothing at the end of the file may abbreviate one of its declarations, as of a section's variable. */
export async function declarationOf(
  { build, tables }: Gate,
  file: string,
  symbol: string,
  orFirstVariable = false,
): Promise<Declared | Blocked> {
  const located = await locateIn(build, file, symbol);
  const unit = await build.graph.unit(file);
  const [meant] = 'culprit' in located ? [] : located;
  const modules = meant ? [] : await locateIn(build, file, symbol, undefined, true);
  const [module] = 'culprit' in modules ? [] : modules;
  const known = meant ?? module;
  const found = known && originOf(build.graph.snapshot, unit, known.path);
  if (found && (!found.source || isInstalled(build.graph.snapshot, unit.toolchain, found.source)))
    throw new Fault('invalid_argument', { kind: 'installedSymbol', name: found.path });
  const home = await build.graph.unit(found?.source ?? file);
  const [document, { version }, short] = [
    new Document(build.bytesOf(home.file), home.file),
    home.toolchain,
    lastPart(symbol),
  ];
  const candidates = document.items.flatMap((item) => {
    const target = !isAborted(item) && declaredTarget(home.module.join('.'), item, short);
    return target ? [{ document, item, target, version }] : [];
  });
  const exact = candidates.find(({ target }) => target === (meant?.kind === 'Ltac' ? TACTIC : '') + meant?.path);
  const others = meant ? candidates : candidates.filter(({ target }) => abbreviates(symbol, target));
  if (!exact && others[1] && !(orFirstVariable && others.every(({ item }) => isSectionVariable(item))))
    throw ambiguousName(
      symbol,
      others.map(({ item }) => item),
    );
  const declared = exact ?? others[0] ?? ('culprit' in located ? located : undefined);
  if (declared) return declared;

  const blocks = (meant ? [] : document.items.filter(isModuleOrSection)).flatMap((item) => {
    const target = [...home.module, ...item.blocks.map(({ name }) => name), ...shortNamesOf(item)].join('.');
    return (module ? target === module.path : abbreviates(symbol, target)) ? { document, item, target, version } : [];
  });
  if (blocks[1])
    throw ambiguousName(
      symbol,
      blocks.map(({ item }) => item),
    );
  if (blocks[0]) return blocks[0];
  const item = document.items.find(
    ({ statement }) => !UNDERSTOOD.has(statement.keyword) && identifiers(statement.code).includes(short),
  );
  const copies = (item && (await tables.of(home.file)))?.declarations.flatMap(({ path }) =>
    lastPart(path) === short ? [path] : [],
  );
  const target = meant?.path ?? copies?.find((path) => abbreviates(symbol, path));
  if (item && target && copies?.[0]) return { document, item, target, version, copies };
  throw new Fault(
    'unknown_name',
    meant ? { kind: 'notDeclaredInText', name: meant.path } : { kind: 'unknownSymbol', name: symbol },
  );
}
