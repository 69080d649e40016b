// Deletes declarations, as a text edit, unless what stays would come to mean something else.

import type { Outcome } from '../messages/outcome.js';
import { refusal } from '../refactor/planning.js';
import { mentionsBeside, removalOf, requireWhole } from '../refactor/replace/removal.js';
import { Document, endOf, type Item } from '../syntax/document.js';
import { outsideOf, possiblySpeltIn, shortNamesOf } from '../syntax/effects.js';
import { removalWithGap } from '../syntax/layout.js';
import { ambiguousName, declarationsNamed, unknownName } from '../syntax/names.js';
import { requirePeriods } from '../syntax/run-on.js';
import { lastPart } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';
import { ask } from './ask.js';
import type { Call } from './call.js';
import { check } from './checking.js';
import { dependentUnits } from './dependents.js';
import { checkAfter, rewrite } from './editing.js';
import { withGate } from './overlays.js';
import { shown } from './refactoring.js';

export async function deleteLemmas(
  call: Call,
  spelling: string,
  names: readonly string[],
  dryRun: boolean,
): Promise<Outcome> {
  const file = await call.file(spelling);
  const gone = new Set<string>();
  const without = async (before = call.read(file)): Promise<Bytes> => {
    const document = new Document(before, file);
    const named: Item[] = [];
    for (const name of names) named.push(await meantBy(call, document, name));
    const items = [...new Set(named)].filter(
      (item) => !named.some((outer) => outer !== item && outer.sentences.includes(item.statement)),
    );
    items.forEach(requirePeriods);
    for (const item of items) requireWhole(item, names);
    for (const name of items.flatMap(shortNamesOf)) gone.add(name);
    const { source } = document;
    const nested = items.filter((item) => !document.items.includes(item));
    const inner = nested.map((item) => removalWithGap(source, { start: item.statement.start, end: endOf(item) }));
    return source.splice([...inner, ...removalOf(document, items, mentionsBeside(document, items))]);
  };
  const refused = await call.retryOnChange(async () => refusalIfUncovering(call, file, await without(), gone));
  if (refused) return refused;
  if (dryRun) {
    const after = await without();
    return shown(await check(call, { file, unsaved: after }), [{ path: file, before: call.read(file), after }], true);
  }
  const change = await rewrite(call, file, without);
  const { reopened, ...outcome } = await checkAfter(call, file, change);
  // Mutual lemmas have one proof.
  const others = reopened?.filter((each) => !names.some((name) => lastPart(name) === lastPart(each)));
  return { ...outcome, reopened: others?.[0] ? others : undefined };
}

/** A statement or a value that spells a deleted name may go on to compile, with an older declaration of that name. */
async function refusalIfUncovering(
  call: Call,
  file: string,
  after: Bytes,
  gone: ReadonlySet<string>,
): Promise<Outcome | undefined> {
  const spellsOne = (bytes: Bytes): boolean => {
    const suspects = [...gone].filter((name) => bytes.includes(encode(name)));
    const spelt = possiblySpeltIn(suspects[0] ? new Document(bytes).items.flatMap(outsideOf) : []);
    return suspects.some((name) => spelt.has(name));
  };
  const importers = await dependentUnits(call, call.graph(call.snapshot.unrecorded()), [file]);
  const texts = importers.flatMap((unit) => call.snapshot.unrecorded().content(unit.file)?.bytes ?? []);
  if (![after, ...texts].some(spellsOne)) return undefined;
  const { builds, errors } = await withGate(call, [file], (gate) =>
    gate.check(new Map([[file, after]]), { allows: ({ kind }) => kind !== 'meaning_changed' }),
  );
  if (builds) return errors[0] && refusal(...errors).outcome;
  // The deletion then goes on as an edit that no gate has passed, and its reply names what it may break.
  call.basis = undefined;
  return undefined;
}

async function meantBy(call: Call, document: Document, name: string): Promise<Item> {
  const found = declarationsNamed(document, name);
  if (!found[0]) throw unknownName(document, name);
  if (found.length === 1) return found[0];
  const { outcome } = await ask(call, { file: document.source.file }, { kind: 'resolve', name });
  const meant = outcome.kind === 'resolved' && found.find(({ statement }) => statement.start === outcome.start);
  if (meant) return meant;
  throw ambiguousName(name, found);
}
