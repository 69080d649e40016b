// Plans the move of a whole file, with every import of it, the names that it qualifies, and the lists that name it.

import { basename } from 'node:path';
import type { Graph } from '../../build/graph.js';
import type { Unit } from '../../build/unit.js';
import type { Gate, Intent } from '../../compare/gate.js';
import { Fault } from '../../messages/fault.js';
import { errorAt } from '../../messages/findings.js';
import { paced } from '../../process/turns.js';
import { relisting } from '../../project/file-list.js';
import { Document } from '../../syntax/document.js';
import { takesModules } from '../../syntax/effects.js';
import { type Import, importsIn, isRequire, withLibraries } from '../../syntax/imports.js';
import { indentationAt } from '../../syntax/layout.js';
import { fitForCoqdep } from '../../syntax/mark.js';
import { namesIn } from '../../syntax/mentions.js';
import { qualifiedNames } from '../../syntax/names.js';
import type { Sentence } from '../../syntax/sentence.js';
import type { Bytes, Splice } from '../../syntax/source.js';
import { type Refactoring, refusal } from '../planning.js';
import { requireDestination } from './facts.js';

/** The file in the graph as it is, and in the one in which it has moved. */
interface Relocation {
  old: { graph: Graph; unit: Unit };
  now: { graph: Graph; unit: Unit };
  /** The first parts of the names that it declares. */
  members: ReadonlySet<string>;
}

export async function planFileMove(gate: Gate, file: string, to: string): Promise<Refactoring> {
  const { build: base } = gate;
  if (base.graph.snapshot.content(to)) throw new Fault('invalid_argument', { kind: 'destinationExists', path: to });
  const bytes = base.bytesOf(file);
  const graph = base.graph.with(
    new Map([
      [file, undefined],
      [to, bytes],
    ]),
  );
  const [old, now] = [
    { graph: base.graph, unit: await base.graph.unit(file) },
    { graph, unit: await graph.unit(to) },
  ];
  requireDestination(file, now.unit, true);
  if (old.unit.root.marked && !now.unit.root.marked && !now.unit.plan)
    return refusal(errorAt(file, 1, { kind: 'inNoProject', path: to }));
  const { changes: lists, byHand } = relisting(base.graph.snapshot, old.unit.root, file, now.unit.root, to);
  if (byHand) return refusal(errorAt(byHand, 1, { kind: 'namedByHand', name: basename(file) }));

  const importers = await gate.dependents([file]);
  const status = (await base.run([file, ...importers])).get(file);
  if (status && 'culprit' in status) return { outcome: { kind: 'blocked', ...status }, changes: [] };
  const declared = (await gate.tables.of(file))?.declarations.map(({ name }) => name) ?? [];
  const names = [...declared, ...new Document(bytes).items.flatMap(qualifiedNames)];
  const relocation = { old, now, members: new Set(names.map((name) => name.split('.', 1).join())) };

  const texts = new Map<string, Bytes | undefined>([[file, undefined]]);
  for await (const user of paced([file, ...importers])) {
    const { sentences, source } = new Document(base.bytesOf(user), user);
    const units = { old: await old.graph.unit(user), now: user === file ? now.unit : await graph.unit(user) };
    const splices: Splice[] = [];
    for (const sentence of sentences)
      splices.push(
        ...(isRequire(sentence) ? await reimported(sentence, units, relocation) : requalified(sentence, relocation)),
      );
    texts.set(user === file ? to : user, splices[0] ? fitForCoqdep(undefined, source.splice(splices)) : source.bytes);
  }
  const allows: Intent['allows'] = ({ kind, old: was, subject }) =>
    kind === 'moved' && was?.origin.file === file && subject.origin.file === to;
  const { errors, changes } = await gate.check(texts, { allows });
  if (errors[0]) return refusal(...errors);
  return { outcome: { kind: 'moved', names: [file], to, approximate: [] }, changes: [...changes, ...lists] };
}

/** Each library keeps its place in the order of the imports, and as much of its spelling as still leads to it. */
async function reimported(
  sentence: Sentence,
  units: { old: Unit; now: Unit },
  { old, now }: Relocation,
): Promise<Splice[]> {
  const imports = importsIn(sentence);
  const leadsTo = async (graph: Graph, unit: Unit, wanted: Import): Promise<Unit | undefined> => {
    const { units: links } = await graph.resolve(unit, [wanted]);
    return links[1] ? undefined : links[0]?.unit;
  };
  const [respelt, inFull] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const wanted of imports) {
    const was = await leadsTo(old.graph, units.old, wanted);
    const is = was === old.unit ? now.unit : was;
    if (!is) continue;
    const suffixes = is.module.map((_, index) => is.module.slice(-index - 1).join('.'));
    const isFull = wanted.name === was?.module.join('.') && !!was.module[1];
    let spelling: string | undefined;
    for (const name of isFull
      ? suffixes.slice(-1)
      : [wanted.name, ...suffixes.slice(wanted.name.split('.').length - 1)])
      if (!spelling && (await leadsTo(now.graph, units.now, { ...wanted, name }))?.file === is.file) spelling = name;
    if (!spelling) inFull.set(wanted.name, [is.module.join('.')]);
    else if (spelling !== wanted.name) respelt.set(wanted.name, [spelling]);
  }
  if (inFull.size === 0) return respelt.size > 0 ? [withLibraries(sentence, respelt)] : [];
  // The library has left the project that `From` names, so each gets a sentence of its own.
  const verb = /\bRequire(?: (?:Import|Export))?/.exec(sentence.code)?.[0] ?? 'Require';
  const lines = imports.map(({ from, name }) => {
    const full = inFull.get(name)?.join();
    return full ? `${verb} ${full}.` : `${from ? `From ${from} ` : ''}${verb} ${respelt.get(name)?.join() ?? name}.`;
  });
  const { source, start, end } = sentence;
  return [{ start, end, text: lines.join(`\n${indentationAt(source, start)}`) }];
}

/** Names that begin with the end of the library's path, and go on with something that it declares. */
function requalified(sentence: Sentence, { old, now, members }: Relocation): Splice[] {
  const [was, is] = [old.unit.module, now.unit.module];
  const namesModules =
    takesModules(sentence) || /^(?:Import|Export|Print) |^Search.* (?:inside|outside) /.test(sentence.code);
  return namesIn(sentence).flatMap(({ name, start, end }) => {
    const parts = name.split('.');
    const length = was
      .map((_, index) => index + 1)
      .findLast((count) => parts.slice(0, count).join() === was.slice(-count).join());
    const member = length && parts[length];
    if (!length || !(member ? members.has(member) : namesModules)) return [];
    const qualifier = length === was.length && length > 1 ? is : is.slice(-length);
    const text = [...qualifier, ...parts.slice(length)].join('.');
    return text === name ? [] : { start, end, text };
  });
}
