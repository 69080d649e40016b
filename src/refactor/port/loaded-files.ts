// Ports the files that others only `Load`. Such a file means nothing alone, so it is ported below the text that loads it.

import { loadedBy } from '../../declarations/written.js';
import { remember } from '../../messages/remember.js';
import { Document, sectionsWithVariables } from '../../syntax/document.js';
import type { Sentence } from '../../syntax/sentence.js';
import { type Bytes, Source } from '../../syntax/source.js';
import { Draft, type Edited } from './draft.js';
import { TACTICS } from './removed.js';

const [START, END] = ['(* rocq-quarry loads', '(* rocq-quarry has loaded *)'];
const INLINED = /\(\* rocq-quarry loads ([^]*?) \*\)[^]*?\(\* rocq-quarry has loaded \*\)/g;

type Port = (draft: Draft) => Promise<unknown>;

export class LoadedFiles {
  /** By path: how each of the files that load it would have it. */
  readonly #wishes = new Map<string, Edited[]>();
  #isSettled = false;
  #hasInlined = false;

  /** The files on whose new text all their loaders agree. Undefined if no loader has been given a copy, or ever will be. */
  settle(): Edited[] | undefined {
    const wasSettled = this.#isSettled;
    this.#isSettled = true;
    if (wasSettled || !this.#hasInlined) return undefined;
    return [...this.#wishes.values()].flatMap(([first, ...others]) =>
      first && others.every(({ bytes }) => bytes === first.bytes) ? first : [],
    );
  }

  /** The draft's text, in which the ported code of each such file stands on the line of its `Load`. */
  async inlinedIn({ build, unit, document }: Draft, port: Port): Promise<Bytes> {
    if (this.#isSettled) return document.source.bytes;
    const inputs = Object.keys((await build.graph.links(unit)).inputs);
    for (const fromEnd of loadsIn(document).map((_, index, all) => index - all.length)) {
      const load = loadsIn(document).at(fromEnd);
      const file = load && loadedBy(load, inputs);
      if (!file || !build.graph.snapshot.content(file) || (await build.graph.unit(file)).listed) continue;
      const above = new Draft(build, unit, document.source.bytes.slice(0, load.start) as Bytes);
      const wish = await portedBelow(above, file, port);
      remember(this.#wishes, file, () => []).push(wish);
      if (wish.bytes === build.bytesOf(file)) continue;
      this.#hasInlined = true;
      const code = new Document(wish.bytes).sentences.map((sentence) => sentence.code).join(' ');
      const text = `${START} ${load.text} *) ${code} ${END}`;
      document = document.edit([{ start: load.start, end: load.end, text }]);
    }
    return document.source.bytes;
  }
}

/** Those that a comment can hold, and that no edit to a proof will move. */
function loadsIn({ items }: Document): Sentence[] {
  return items.flatMap(({ statement }) =>
    statement.keyword === 'Load' && !/\(\*|\*\)|\n/.test(statement.text) ? statement : [],
  );
}

async function portedBelow(above: Draft, file: string, port: Port): Promise<Edited> {
  const { bytes: old, start } = new Source(above.build.bytesOf(file));
  await port(above);
  const draft = new Draft(above.build, above.unit, `${above.bytes}${END}${old.slice(start)}` as Bytes);
  await port(draft);
  // `lia` might take more of a section's variables, and nothing here would clear them.
  const hasVariables = draft.document.items.some((item) => sectionsWithVariables(item)[0]);
  if (hasVariables && draft.substituted.some(({ from }) => TACTICS.has(from)))
    return { file, bytes: old, substituted: [], rewritten: [] };
  const bytes = (old.slice(0, start) + draft.bytes.slice(draft.bytes.lastIndexOf(END) + END.length)) as Bytes;
  const linesAbove = above.document.source.lineOf(above.bytes.length) - 1;
  const rewritten = draft.rewritten.map((each) => ({ ...each, file, line: each.line - linesAbove }));
  return { file, bytes, substituted: draft.substituted, rewritten };
}

/** The text with each `Load` back in its place. */
export function withLoadsBack(bytes: Bytes): Bytes {
  return bytes.replace(INLINED, '$1') as Bytes;
}
