// Plans the deletion of a declaration whose uses all go to another that exists.

import type { OverlayBuild } from '../../build/overlay.js';
import type { Gate, Intent } from '../../compare/gate.js';
import { type Origin, originOf, placeOfUse } from '../../declarations/origin.js';
import { type Declaration, pathIn } from '../../declarations/tables.js';
import { TACTIC, type Use } from '../../declarations/uses.js';
import { providersOf } from '../../index/providers.js';
import { Fault } from '../../messages/fault.js';
import { errorAt } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import { paced } from '../../process/turns.js';
import type { Term } from '../../questions/shapes.js';
import { Document, isModuleOrSection, type Item } from '../../syntax/document.js';
import { lastPart, renamed } from '../../syntax/sentence.js';
import { type Bytes, encode, type Splice } from '../../syntax/source.js';
import { familyOf, sibling } from '../family.js';
import { requireLike } from '../import-form.js';
import { importAtTop } from '../move/requires.js';
import { locateIn, type Refactoring, refusal, usesInFile } from '../planning.js';
import { type Declared, declarationOf } from '../rename/declared.js';
import { removalOf, requireWhole } from './removal.js';

export interface ReplaceRequest {
  file: string;
  name: string;
  replacement: string;
}

export async function planReplacement(gate: Gate, request: ReplaceRequest): Promise<Refactoring> {
  const { build: base } = gate;
  const declared = await declarationOf(gate, request.file, request.name);
  if ('culprit' in declared) return { outcome: { kind: 'blocked', ...declared }, changes: [] };
  const { document, item, target } = declared;
  const home = document.source.file;
  if (isModuleOrSection(item)) throw new Fault('invalid_argument', { kind: 'isModule', name: request.name });
  requireWhole(item, [target]);
  const successor = await originOfReplacement(base, request);
  if (target.replace(TACTIC, '') === successor.path)
    return refusal(errorAt(home, item.statement.line, { kind: 'replacesItself', name: successor.path }));

  const files = [home, ...(await gate.dependents([home]))];
  await base.run(files);
  const [texts, replaced] = [new Map<string, Bytes>(), [] as Use[]];
  let addsImport = false;
  for await (const file of paced(files)) {
    const own = file === home ? document : new Document(base.bytesOf(file), file);
    const uses = (await usesInFile(base, file, [target]))
      .filter((use) => use.target === target && !use.declares)
      .map((use) => ({ ...use, item: own.items[use.item.index] ?? use.item }));
    // A hint goes to the replacement, since proofs may rely on it.
    const settings = uses.filter(({ sentence }) => sentence.keyword !== 'Hint');
    const removal = file === home ? removalOf(own, [item], settings) : [];
    const staying = uses.filter((use) => !removal.some(({ start, end }) => start <= use.start && use.start < end));
    const splices = await spelling(base, own, staying, successor, request.replacement);
    addsImport ||= splices.length > staying.length;
    replaced.push(...staying);
    texts.set(file, own.source.splice([...removal, ...splices]));
  }

  const gone = new Set([...familyOf(await gate.tables.of(home), target).keys()].map((name) => sibling(target, name)));
  const isSameValue = await areConvertible(base, declared, successor);
  const replaceIn = (path: string): string => (path === target ? successor.path : path);
  const follows = (was?: Term, is?: Term): boolean =>
    was?.digest === is?.digest
      ? was?.globals.map(pathIn).map(replaceIn).join() === is?.globals.map(pathIn).join()
      : // A term that had both names has one global fewer, and so another shape.
        !!was && !was.cut && renamed(was.text, replaceIn) === is?.text;
  const isOnlyReplaced = (old: Declaration, now: Declaration): boolean =>
    isSameValue && follows(old.type, now.type) && (!!old.proof || follows(old.body, now.body));
  const allows: Intent['allows'] = ({ kind, old, subject, part }) =>
    kind === 'removed' || kind === 'assumption_dropped'
      ? subject.origin.file === home && (subject.item?.index === item.index || gone.has(subject.path))
      : !!old && (part === 'type' || part === 'body') && isOnlyReplaced(old, subject);
  const { errors, changes } = await gate.check(texts, { allows, moves: addsImport ? [] : undefined });
  if (errors[0]) return refusal(...errors);
  const approximate = replaced.filter((use) => use.approximate).map(placeOfUse);
  return {
    outcome: { kind: 'renamed', path: target, name: successor.path, uses: replaced.length, approximate },
    changes,
  };
}

/** What the name means at the end of the file, or else in the only library that declares it, the project's first. */
async function originOfReplacement(base: OverlayBuild, { file, replacement }: ReplaceRequest): Promise<Origin> {
  const { graph } = base;
  const [unit, located] = [await graph.unit(file), await locateIn(base, file, replacement)];
  const [meant] = 'culprit' in located ? [] : located;
  const providers = meant ? [] : await providersOf(graph, unit, replacement, { mayBeLocal: false });
  const own = providers.filter(({ isOwn }) => isOwn);
  const paths = meant ? [meant.path] : (own[0] ? own : providers).map(({ library, name }) => `${library}.${name}`);
  if (paths[0] && !paths[1]) return originOf(graph.snapshot, unit, paths[0]);
  throw new Fault(paths[1] ? 'ambiguous_name' : 'unknown_name', {
    kind: 'unknownReplacement',
    name: replacement,
    paths,
  });
}

/** Each use gets the caller's spelling or the shortest that means the replacement there. With none, the file gets an import. */
async function spelling(
  base: OverlayBuild,
  document: Document,
  uses: readonly Use[],
  { path, library, inner, source }: Origin,
  given: string,
): Promise<Splice[]> {
  const { file } = document.source;
  const [parts, short] = [path.split('.'), inner.join('.')];
  // A binder would capture the short name, which `Locate` above the item does not show.
  const bound = (await usesInFile(base, file, [path])).filter(({ target }) => !target);
  const isBoundIn = ({ index }: Item, name: string): boolean =>
    bound.some((use) => use.item.index === index && use.name === name);
  const candidates = [given, ...parts.map((_, index) => parts.slice(-index - 1).join('.'))];
  const spellings = new Map<Item, Promise<string | undefined>>();
  const spellingIn = async (item: Item): Promise<string | undefined> => {
    for (const candidate of [...new Set(candidates)].filter((each) => !isBoundIn(item, each))) {
      const located = await locateIn(base, file, candidate, item.statement.line);
      if (!('culprit' in located) && located.some((each) => each.path === path)) return candidate;
    }
    return undefined;
  };
  const [splices, unloaded] = [[] as Splice[], [] as Use[]];
  for (const use of uses) {
    const text = await remember(spellings, use.item, () => spellingIn(use.item));
    if (!text && source !== file) unloaded.push(use);
    splices.push({
      start: use.start,
      end: use.end,
      text: text ?? (isBoundIn(use.item, short) ? `${lastPart(library)}.${short}` : short),
    });
  }
  return unloaded[0]
    ? [...importAtTop(document, [await requireLike(base.graph, library, [document])], unloaded[0].start), ...splices]
    : splices;
}

/** Only then may a statement or a value have the one for the other. */
async function areConvertible(base: OverlayBuild, { document, target }: Declared, successor: Origin): Promise<boolean> {
  const { bytes, file } = document.source;
  const text = successor.source === file ? bytes : ((bytes + encode(`\nRequire ${successor.library}.`)) as Bytes);
  const argument = `ltac:(unify (@${target}) (@${successor.path}); exact Prop)`;
  const answer = await base.ask(file, { kind: 'query', place: {}, commands: ['Check'], argument, imports: [] }, text);
  return !('culprit' in answer) && answer.outcome.kind === 'answered';
}
