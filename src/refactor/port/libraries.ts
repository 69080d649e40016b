// Mends the imports of libraries that have gone or moved.

import { installedLoadPath, librariesIn } from '../../build/load-path.js';
import type { Document } from '../../syntax/document.js';
import { possiblySpeltIn, shortNamesOf } from '../../syntax/effects.js';
import { fullName, type Import, importsIn, isRequire, withLibraries } from '../../syntax/imports.js';
import { indentationAt } from '../../syntax/layout.js';
import { namesIn } from '../../syntax/mentions.js';
import { isUnder, lastPart, type Sentence } from '../../syntax/sentence.js';
import { Draft, type Edit } from './draft.js';
import { FAMILIES, type Libraries, librariesInPlaceOf, namesRemovedFrom } from './removed.js';

const STANDARD = /^(?:Coq|Stdlib)\b/;

/** A library that is only not installed stays as it is. */
export async function mendLibraries(draft: Draft): Promise<void> {
  const { build, unit } = draft;
  const isMissing = async (wanted: Import): Promise<boolean> =>
    !!(await build.graph.resolve(unit, [wanted])).missing[0];
  const [edits, moved] = [[] as Edit[], new Map<string, string>()];
  const loaded = new Set(draft.document.sentences.flatMap(importsIn).map(({ name }) => lastPart(name)));
  if (loaded.has('Arith')) loaded.add('Arith_base');
  for (const sentence of draft.document.sentences.filter((each) => isRequire(each) && !each.undone)) {
    const [successors, loads] = [new Map<string, string[]>(), new Set<string>()];
    for (const wanted of importsIn(sentence)) {
      const found = (await isMissing(wanted)) ? successorsOf(draft, wanted) : undefined;
      const missing = await Promise.all(found?.imports.map((name) => isMissing({ ...wanted, name })) ?? []);
      if (!found || missing.includes(true)) continue;
      const name = await uncoveredBy(draft, edits, sentence, wanted);
      if (name) draft.notices.set(wanted.name, { kind: 'wouldUncover', path: unit.file, library: wanted.name, name });
      if (name) continue;
      successors.set(wanted.name, found.imports);
      const [only, other] = found.imports;
      if (only && !other && lastPart(only) === lastPart(wanted.name))
        moved.set(fullName(wanted), fullName({ ...wanted, name: only }));
      if (found.loads && !loaded.has(found.loads)) loads.add(found.loads);
    }
    if (successors.size === 0) continue;
    const edit = withLibraries(sentence, successors);
    const margin = indentationAt(sentence.source, sentence.start);
    edits.push({
      ...edit,
      sentence,
      text: [edit.text, ...[...loads].map((name) => `Require ${name}.`)].join(`\n${margin}`),
    });
    for (const name of loads) loaded.add(name);
  }
  draft.apply([...edits, ...requalified(draft, moved)]);
}

/**
 * A name of the library that hid another, which would take its place without an error. An importer may have such a
 * namesake too, if the library is exported.
 */
export async function uncoveredBy(
  draft: Draft,
  edits: readonly Edit[],
  sentence: Sentence,
  wanted: Import,
): Promise<string | undefined> {
  const { build, unit, document } = draft;
  const openers = [sentence, ...openersOf(document, wanted)];
  const verbs = openers.flatMap(({ code }) => /\b(?:Import|Export)\b/.exec(code) ?? []);
  const names = verbs[0] ? await namesRemovedFrom(wanted.name) : [];
  for (const name of verbs.includes('Export') ? names : []) if (await draft.isOffered(name)) return name;

  const spelt = possiblySpeltIn(document.sentences.filter(({ start }) => start > sentence.start));
  const imports = importsIn(sentence).map(({ name }) => name);
  const later = imports.filter((name, at) => at >= imports.indexOf(wanted.name) || librariesInPlaceOf(name));
  const { start, end, text } = withLibraries(sentence, new Map(later.map((name) => [name, []])));
  const rest = { start: Math.max(end, sentence.end), end: document.source.bytes.length, text: '' };
  const above = new Draft(build, unit, document.source.splice([...edits, { start, end, text }, rest]));
  for (const name of names.filter((each) => spelt.has(each))) {
    const meaning = await above.meaningOf(name);
    if (meaning && !FAMILIES.Coq.test(meaning.path)) return name;
  }
  // What stands between a `Require` and a later `Import` may be hidden too.
  for (const name of openers[1] ? names.filter((each) => spelt.has(each)) : [])
    if (document.items.flatMap(shortNamesOf).includes(name) || (await draft.isOffered(name))) return name;
  return undefined;
}

/** The `Import` and `Export` commands that name the library. */
function openersOf({ sentences }: Document, wanted: Import): Sentence[] {
  const isIt = ({ name }: { name: string }): boolean => lastPart(name) === lastPart(wanted.name);
  return sentences.filter((each) => /^(?:Import|Export)$/.test(each.keyword) && namesIn(each).some(isIt));
}

/** The names that begin with the old path of a library. */
function requalified({ document }: Draft, moved: ReadonlyMap<string, string>): Edit[] {
  const sentences = moved.size > 0 ? document.sentences.filter((each) => !isRequire(each)) : [];
  return sentences.flatMap(namesIn).flatMap(({ name: from, start, end }) => {
    const [old, now] = [...moved].find(([path]) => path === from || isUnder(path, from)) ?? [];
    return old && now ? { start, end, text: now + from.slice(old.length), from } : [];
  });
}

function successorsOf({ build, unit }: Draft, wanted: Import): Libraries | undefined {
  const [name, short] = [fullName(wanted), lastPart(wanted.name)];
  const listed = (name === short || STANDARD.test(name)) && librariesInPlaceOf(name);
  if (listed) return listed;
  // It has moved to another folder of the same project, if that has just one library of the name.
  const [top = ''] = name.split('.');
  const loadPath = [...installedLoadPath(unit.toolchain), ...unit.flags.loadPath];
  const namesakes = librariesIn(build.graph.snapshot.unrecorded(), loadPath)
    .filter(({ module }) => module[0] === top && module.at(-1) === short && name !== short)
    .map(({ module }) => module.join('.'));
  const [only, other] = new Set(namesakes);
  const prefix = wanted.from ? `${wanted.from}.` : '';
  return only?.startsWith(prefix) && !other ? { imports: [only.slice(prefix.length)] } : undefined;
}
