// Turns the canonical structures of MathComp 1 into instances of Hierarchy Builder, which MathComp 2 needs.

import type { Location } from '../../messages/findings.js';
import type { Document, Item } from '../../syntax/document.js';
import { importsIn, isRequire } from '../../syntax/imports.js';
import { commentsIn, indentationAt, removal } from '../../syntax/layout.js';
import { coversLine } from '../../syntax/names.js';
import { identifiers, renamed, type Sentence } from '../../syntax/sentence.js';
import { masked } from '../../syntax/tokens.js';
import type { Draft, Edit } from './draft.js';
import { type Instance, instanceFor } from './factories.js';

const BUILDER = 'From HB Require Import structures.';
const BINDER_TYPE = /:(?:[^(){}]|\([^()]*\))*/g;

interface Definition {
  sentence: Sentence;
  name: string;
  binders: string;
  body: string;
}

/** The new commands for one structure, and the definition of a mixin that they have taken in. */
interface Conversion {
  sentence: Sentence;
  commands: string[];
  /** These fail unless the type gets the very instance that it had. */
  trial: string[];
  mixin?: Sentence;
}

/** Those that Rocq then accepts are kept. A structure keeps its name only if that `isUsed`. */
export async function mendStructures(
  draft: Draft,
  failures: readonly (Location & { item: Item })[],
  isUsed: (name: string) => boolean,
): Promise<boolean> {
  const { document } = draft;
  const all = conversionsOf(
    document,
    failures.flatMap(({ item }) => definitionIn(item.statement) ?? []),
    isUsed,
  );
  if (!all[0]) return false;
  const onTheirLines = editsFor(
    document,
    all.map((each) => ({ ...each, commands: each.trial })),
    ' ',
  ).map((edit) => ({
    start: edit.sentence.start,
    end: edit.sentence.end,
    text: edit.text + edit.sentence.text.replace(/[^\n]/g, ''),
  }));
  const left = await draft.broken(document.source.splice(onTheirLines));
  const fails = ({ sentence }: Conversion): boolean =>
    document.items.some((item) => item.statement === sentence && left?.some(({ line }) => coversLine(item, line)));
  const kept = left ? all.filter((each) => !fails(each)) : [];
  if (!kept[0]) return false;
  draft.apply(editsFor(document, kept, '\n'));
  return true;
}

function conversionsOf(
  { sentences }: Document,
  definitions: readonly Definition[],
  isUsed: (name: string) => boolean,
): Conversion[] {
  const carriers = new Map<string, string>();
  return definitions.flatMap((structure) => {
    const { sentence, name, binders, body } = structure;
    if (sentence.keyword !== 'Canonical') return [];
    // Any other command between the two could give the mixin's text another meaning.
    const above = sentences
      .slice(0, sentences.indexOf(sentence))
      .map((each) => definitions.find((one) => one.sentence === each));
    const adjacent = above.slice(above.lastIndexOf(undefined) + 1);
    let mixin: Definition | undefined;
    const unfold = ([reference, ...args]: string[]): string | undefined =>
      (mixin = adjacent.findLast((each) => each?.name === reference)) && applied(mixin, args, structure);
    const instance = instanceFor(
      renamed(body, (each) => carriers.get(each)),
      unfold,
    );
    if (!instance) return [];
    if (instance.carrier && !binders) carriers.set(name, instance.carrier);
    const commands = commandsFor(instance, binders, isUsed(name) ? name : undefined);
    const question = `Check fun${binders} (_ : unit) => (${instance.carrier} : ${instance.type}).`;
    const trial = [
      `Set Warnings "${instance.hasData ? '+' : '-'}HB.no-new-instance".`,
      ...(commands[0] ? commands : [question]),
    ];
    return { sentence, mixin: mixin?.sentence, commands, trial };
  });
}

/** The mixin's body with those arguments, unless one of the structure's binders would capture a name in it. */
function applied(mixin: Definition, args: readonly string[], structure: Definition): string | undefined {
  const [own = [], others = []] = [mixin, structure].map(({ binders }) =>
    identifiers(binders.replace(BINDER_TYPE, '')),
  );
  const isCaptured = (name: string): boolean => others.includes(name) && !own.includes(name);
  const isImplicit = !args[0] && mixin.binders === structure.binders;
  if (identifiers(mixin.body).some(isCaptured) || !(isImplicit || args.length === own.length)) return undefined;
  return renamed(mixin.body, (name) => args[own.indexOf(name)]);
}

function commandsFor({ factory, carrier, type }: Instance, binders: string, name?: string): string[] {
  return [
    ...(factory ? [`HB.instance Definition _${binders} := ${factory}.`] : []),
    ...(name && carrier ? [`Definition ${name}${binders} : ${type} := ${carrier}.`] : []),
  ];
}

function editsFor(
  { sentences, source }: Document,
  conversions: readonly Conversion[],
  separator: string,
): (Edit & { sentence: Sentence })[] {
  const mixins = conversions.flatMap(({ mixin }) => (mixin ? [[mixin, [] as string[]] as const] : []));
  const wanted = new Map([...mixins, ...conversions.map(({ sentence, commands }) => [sentence, commands] as const)]);
  const edits = [...wanted].map(([sentence, commands]) => {
    const { start, end } = sentence;
    const lines = [...commands, ...commentsIn(source, sentence).map((each) => each.replace(/\s+/g, ' '))];
    const text = lines.join(separator + indentationAt(source, start));
    return { ...(text ? { start, end, text } : removal(source, sentence)), sentence };
  });
  // The libraries after it keep the last word on names and notations.
  const first = sentences.find(isRequire);
  const hasBuilder = sentences.flatMap(importsIn).some(({ name }) => /^(?:HB\.)?structures$/.test(name));
  if (!first || hasBuilder) return edits;
  return [{ start: first.start, end: first.end, text: BUILDER + separator + first.text, sentence: first }, ...edits];
}

function definitionIn(sentence: Sentence): Definition | undefined {
  const { code } = sentence;
  const [head, name] = /^(?:Definition|Let|Canonical(?: Structure)?) ([^\s:({]+)/.exec(code) ?? [];
  const outline = masked(code);
  const [colon, sign] = [outline.indexOf(':'), outline.indexOf(':=')];
  if (!head || !name || sign < 0) return undefined;
  const body = code.slice(sign + 2, -1).replace(/^\s*Eval \w+ in /, '');
  return { sentence, name, binders: code.slice(head.length, colon).trimEnd(), body: body.trim() };
}
