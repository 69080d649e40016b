// Ports the files that others only `Load`. Such a file means nothing alone, so it is ported below the text that loads it.

import { loadedBy } from '../../declarations/written.js';
import { remember } from '../../messages/remember.js';
import { Document } from '../../syntax/document.js';
import type { Sentence } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import { Draft, type Edited } from './draft.js';

const [START, END] = ['(* rocq-quarry loads', '(* rocq-quarry has loaded *)'];
const INLINED = /\(\* rocq-quarry loads ([^]*?) \*\).*?\(\* rocq-quarry has loaded \*\)/g;

type Port = (draft: Draft) => Promise<unknown>;

export class LoadedFiles {
  /** By path. The first file that fails to load one decides how it is ported. */
  readonly #ported = new Map<string, Promise<Bytes>>();

  /** Of those that have changed. */
  count = 0;

  constructor(private readonly onPorted: (edited: Edited) => void) {}

  /** The draft's text, in which the ported code of each such file stands on the line of its `Load`. */
  async inlinedIn({ build, unit, document }: Draft, port: Port): Promise<Bytes> {
    const inputs = Object.keys((await build.graph.links(unit)).inputs);
    const loadsIn = ({ sentences }: Document): Sentence[] => sentences.filter(({ keyword }) => keyword === 'Load');
    for (const fromEnd of loadsIn(document).map((_, index, all) => index - all.length)) {
      const load = loadsIn(document).at(fromEnd);
      const file = load && loadedBy(load, inputs);
      if (!file || !build.graph.snapshot.content(file) || (await build.graph.unit(file)).listed) continue;
      const above = new Draft(build, unit, document.source.bytes.slice(0, load.start) as Bytes);
      const now = await remember(this.#ported, file, () => this.#portBelow(above, file, port));
      const code = new Document(now).sentences.map((sentence) => sentence.code).join(' ');
      const text = `${START} ${load.text} *) ${code} ${END}`;
      if (now !== build.bytesOf(file)) document = document.edit([{ start: load.start, end: load.end, text }]);
    }
    return document.source.bytes;
  }

  async #portBelow(above: Draft, file: string, port: Port): Promise<Bytes> {
    const old = above.build.bytesOf(file);
    await port(above);
    const draft = new Draft(above.build, above.unit, `${above.bytes}${END}${old}` as Bytes);
    await port(draft);
    const bytes = draft.bytes.slice(draft.bytes.lastIndexOf(END) + END.length) as Bytes;
    if (bytes === old) return old;
    const linesAbove = above.document.source.lineOf(above.bytes.length) - 1;
    const rewritten = draft.rewritten.map((each) => ({ ...each, file, line: each.line - linesAbove }));
    this.count++;
    this.onPorted({ file, bytes, substituted: draft.substituted, rewritten });
    return bytes;
  }
}

/** The text with each `Load` back in its place. */
export function withLoadsBack(bytes: Bytes): Bytes {
  return bytes.replace(INLINED, '$1') as Bytes;
}
