// Mends the imports of libraries that have gone or moved.

import { installedLoadPath, librariesIn } from '../../build/load-path.js';
import { fullName, type Import, importsIn, isRequire } from '../../syntax/imports.js';
import { removal } from '../../syntax/layout.js';
import { namesIn } from '../../syntax/mentions.js';
import { lastPart, type Sentence } from '../../syntax/sentence.js';
import type { Draft, Edit } from './draft.js';
import { librariesInPlaceOf } from './removed.js';

const STANDARD = /^(?:Coq|Stdlib)\b/;

/** A library that is only not installed stays as it is. */
export async function mendLibraries(draft: Draft): Promise<void> {
  const { build, unit } = draft;
  const isMissing = async (wanted: Import): Promise<boolean> =>
    !!(await build.graph.resolve(unit, [wanted])).missing[0];
  const edits: Edit[] = [];
  for (const sentence of draft.document.sentences.filter((each) => isRequire(each) && !each.undone)) {
    const successors = new Map<string, string[]>();
    for (const wanted of importsIn(sentence)) {
      const found = (await isMissing(wanted)) ? successorsOf(draft, wanted) : undefined;
      const missing = await Promise.all(found?.map((name) => isMissing({ ...wanted, name })) ?? []);
      if (found && !missing.includes(true)) successors.set(wanted.name, found);
    }
    if (successors.size > 0) edits.push(withLibraries(sentence, successors));
  }
  draft.apply(edits);
}

function successorsOf({ build, unit }: Draft, wanted: Import): string[] | undefined {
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
  return only?.startsWith(prefix) && !other ? [only.slice(prefix.length)] : undefined;
}

/** The sentence with other libraries in the places of some. None is named twice in it. */
export function withLibraries(sentence: Sentence, successors: ReadonlyMap<string, readonly string[]>): Edit {
  const { source, start, end } = sentence;
  const listed = namesIn(sentence).filter(({ name }) => importsIn(sentence).some((each) => each.name === name));
  const named = new Set(listed.flatMap(({ name }) => (successors.has(name) ? [] : lastPart(name))));
  let [text, at] = ['', start];
  for (const each of listed.filter(({ name }) => successors.has(name))) {
    const fresh = successors.get(each.name)?.filter((name) => !named.has(lastPart(name))) ?? [];
    for (const name of fresh) named.add(lastPart(name));
    text += fresh[0] ? source.text(at, each.start) + fresh.join(' ') : source.text(at, each.start).trimEnd();
    at = each.end;
  }
  return named.size > 0
    ? { start, end, text: text + source.text(at, end), sentence }
    : { ...removal(source, sentence), sentence };
}
