// Keeps the last checkout. Reviews mostly start from one commit, and learning a Makefile costs more than a small change.

import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stampOf } from '../files/disk.js';
import type { Snapshot } from '../files/snapshot.js';
import type { ChildRegistry } from '../process/child-registry.js';
import { Checkout, type Loan } from './checkout.js';
import type { WorkingTree } from './working-tree.js';

/** Hidden, or a workspace that holds the scratch folder would take in the copy, and all that is linked beside it. */
const PREFIX = '.revision-';

export class Checkouts {
  #spare?: { key: string; checkout: Checkout };

  constructor(private readonly children: ChildRegistry) {}

  /** One call has it at a time. */
  async with<T>(
    snapshot: Snapshot,
    tree: WorkingTree,
    loan: Loan,
    use: (checkout: Checkout) => Promise<T>,
  ): Promise<T> {
    const { commit, settings } = tree;
    const stamps = [...settings.files, ...loan.files].map((path) => {
      const stats = snapshot.unrecorded().stat(path);
      return stats && stampOf(stats);
    });
    const key = JSON.stringify([commit, settings, loan, stamps]);
    const spare = this.#spare?.key === key ? this.#spare.checkout : undefined;
    if (spare) this.#spare = undefined;
    /** The folder to remove afterwards: this one if anything fails, and else the one whose place it takes. */
    let scratch = spare?.scratch ?? (await mkdtemp(join(this.children.scratch, PREFIX)));
    try {
      await spare?.linkSurroundings();
      const checkout = spare ?? (await Checkout.of(tree, loan, scratch));
      const result = await use(checkout);
      [scratch, this.#spare] = [this.#spare?.checkout.scratch ?? '', { key, checkout }];
      return result;
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true });
    }
  }
}
