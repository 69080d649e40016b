// Turns the canonical structures of MathComp 1 into instances of Hierarchy Builder, which MathComp 2 needs.

import type { Location } from '../../messages/findings.js';
import type { Document, Item } from '../../syntax/document.js';
import { importsIn, isRequire } from '../../syntax/imports.js';
import { commentsIn, indentationAt, removal } from '../../syntax/layout.js';
import { coversLine } from '../../syntax/names.js';
import { renamed, type Sentence } from '../../syntax/sentence.js';
import { masked } from '../../syntax/tokens.js';
import type { Draft, Edit } from './draft.js';
import { type Instance, instanceFor } from './factories.js';

const BUILDER = 'From HB Require Import structures.';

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
  /** For one that needs no command: a question that fails unless its instance is there. */
  question?: string;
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
    failures.flatMap(({ item }) => definitionIn(item.statement) ?? []),
    isUsed,
  );
  if (!all[0]) return false;
  const onTheirLines = editsFor(document, all.map(asked), ' ').map((edit) => ({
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

function asked(conversion: Conversion): Conversion {
  return conversion.question ? { ...conversion, commands: [conversion.question] } : conversion;
}

function conversionsOf(definitions: readonly Definition[], isUsed: (name: string) => boolean): Conversion[] {
  const carriers = new Map<string, string>();
  return definitions.flatMap(({ sentence, name, binders, body }, index) => {
    if (sentence.keyword !== 'Canonical') return [];
    let mixin: Sentence | undefined;
    const unfold = (reference: string): string | undefined => {
      const found = definitions.slice(0, index).findLast((each) => each.name === reference);
      mixin = found?.sentence;
      return found?.body;
    };
    const instance = instanceFor(
      renamed(body, (each) => carriers.get(each)),
      unfold,
    );
    if (!instance) return [];
    if (instance.carrier && !binders) carriers.set(name, instance.carrier);
    const commands = commandsFor(instance, binders, isUsed(name) ? name : undefined);
    const question = `Check fun${binders} (_ : unit) => (${instance.carrier} : ${instance.type}).`;
    return { sentence, mixin, commands, question: commands[0] ? undefined : question };
  });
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
