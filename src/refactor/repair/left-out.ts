// Lets a repair go on past the commands that stay broken, and remembers what their importers lack as a result.

import { withAdmitted } from '../../build/broken-proofs.js';
import type { Outcome } from '../../messages/outcome.js';
import type { Document, Item } from '../../syntax/document.js';
import type { Bytes } from '../../syntax/source.js';
import type { Draft } from '../port/draft.js';

export class LeftOut {
  readonly #items = new Map<string, Item[]>();

  /** The text to compile in the file's place. */
  without({ source, items }: Document, found: Outcome<'admits'>): Bytes {
    const { proofs = [], commands = [] } = found.failing ?? {};
    if (!commands[0]) return withAdmitted(source.bytes, found);
    const starts = new Set(commands.map(({ start }) => start));
    this.#items.set(
      source.file,
      items.filter(({ statement }) => starts.has(statement.start)),
    );
    return source.splice([...proofs, ...commands]);
  }

  /** In all that the file imports. What fails for want of these may be right as it is, so it is not rewritten. */
  async above({ build, unit }: Draft): Promise<Item[]> {
    const { order } = await build.graph.closure([unit]);
    return order.flatMap(({ file }) => (file === unit.file ? [] : (this.#items.get(file) ?? [])));
  }
}
