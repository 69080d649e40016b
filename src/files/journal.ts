// Each client's edits to each file, so that they can be taken back without losing anyone else's.

import { LRUCache } from 'lru-cache';
import { Fault } from '../messages/fault.js';
import type { Notice } from '../messages/remarks.js';
import type { Operations } from '../messages/request.js';
import type { Bytes } from '../syntax/source.js';
import type { Change } from './change.js';
import { merge } from './merge.js';

const MOST_EDITS = 100;
const MOST_BYTES_PER_FILE = 48 * 1024 * 1024;
const MOST_BYTES = 128 * 1024 * 1024;

export interface Edit extends Omit<Change, 'path'> {
  /** For an insertion: what was asked, in which proof, and the text without it. */
  insertion?: { request: Operations['insert']; proof: string; base: Bytes };
  /** For an edit of several files or writes: all its changes, oldest first, in one list that the histories share. */
  together?: readonly Change[];
  /** Those that it made. */
  folders?: readonly string[];
  /** Takes back what it has done besides writing files. */
  onUndone?: () => Promise<Notice[]>;
}

export class Journal {
  /** For each edit, its place among those of all clients. */
  readonly #order = new WeakMap<Edit, number>();
  #recorded = 0;
  readonly #histories = new LRUCache<string, Edit[]>({ max: 4096, maxSize: MOST_BYTES, sizeCalculation: weigh });

  history(client: string, path: string): readonly Edit[] {
    return this.#histories.get(`${client} ${path}`) ?? [];
  }

  record(client: string, path: string, edit: Edit): void {
    const history = this.history(client, path);
    const begun = edit.together && history.find(({ together }) => together === edit.together);
    const edits = begun
      ? history.map((each) => (each === begun ? { ...each, after: edit.after } : each))
      : [...history, edit].slice(-MOST_EDITS);
    for (const each of edits) if (!this.#order.has(each)) this.#order.set(each, ++this.#recorded);
    while (edits.length > 1 && weigh(edits) > MOST_BYTES_PER_FILE) edits.shift();
    this.#histories.set(`${client} ${path}`, edits);
  }

  /** Makes the edit with that change the client's latest, although it has made others while that call was pending. */
  raise(client: string, change: Change): void {
    const history = this.history(client, change.path);
    const edit = history.findLast(({ after, together }) => together?.includes(change) ?? after === change.after);
    if (edit) this.#histories.set(`${client} ${change.path}`, [...history.filter((each) => each !== edit), edit]);
  }

  /** The changes that take back the file's last `count` edits, in every file that those reached. */
  undoing(client: string, path: string, count: number, read: (path: string) => Bytes | undefined): Change[] {
    const edits = this.history(client, path);
    if (count > edits.length)
      throw new Fault('nothing_to_undo', { kind: 'nothingToUndo', path, edits: edits.length, wanted: count });
    const changes = new Map([[path, { path, before: read(path), after: read(path) }]]);
    for (const edit of edits.slice(-count).reverse()) {
      for (const part of edit.together?.toReversed() ?? [{ ...edit, path }]) {
        const { before, after } = changes.get(part.path) ?? { before: read(part.path), after: read(part.path) };
        changes.set(part.path, { path: part.path, before, after: withoutListing(part, after) ?? revert(part, after) });
      }
    }
    const own = changes.get(path);
    if (own?.before !== own?.after && edits.slice(-count).some((edit) => this.#wasTakenOut(edit, client, path)))
      throw new Fault('undo_conflict', { kind: 'undoConflict' });
    return [...changes.values()];
  }

  /** If another client has taken an edit out, text that reads like it is not that edit's. */
  #wasTakenOut(edit: Edit, client: string, path: string): boolean {
    const [change, place] = [{ ...edit, path }, this.#order.get(edit) ?? Infinity];
    return [...this.#histories.entries()]
      .flatMap(([key, edits]) => (key.endsWith(` ${path}`) && key !== `${client} ${path}` ? edits : []))
      .some(
        (other) =>
          (this.#order.get(other) ?? 0) > place && !isUndone(change, other.before) && isUndone(change, other.after),
      );
  }

  forget(client: string, path: string, count: number): void {
    const keep = (file: string, edits: Edit[]): void => void this.#histories.set(`${client} ${file}`, edits);
    const history = this.history(client, path);
    for (const { together } of history.slice(-count))
      for (const other of together ?? [])
        keep(
          other.path,
          this.history(client, other.path).filter((edit) => edit.together !== together),
        );
    keep(path, history.slice(0, -count));
  }
}

function weigh(edits: readonly Edit[]): number {
  return edits.reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 1);
}

/** In a list of sources each line stands alone, so one that was appended can go whatever has come to stand beside it. */
function withoutListing({ path, before, after }: Change, current: Bytes | undefined): Bytes | undefined {
  const line =
    !path.endsWith('.v') && before?.endsWith('\n') && after?.startsWith(before) && after.slice(before.length);
  return line && current?.includes(`\n${line}`) ? (current.replace(`\n${line}`, '\n') as Bytes) : undefined;
}

/** Takes an edit out of a text that others may have changed since. */
export function revert({ path, before, after }: Change, current: Bytes | undefined): Bytes | undefined {
  if (current === after) return before;
  const merged =
    before !== undefined && after !== undefined && current !== undefined
      ? merge(path, current, after, before)
      : undefined;
  if (merged !== undefined) return merged;
  throw new Fault('undo_conflict', { kind: 'undoConflict' });
}

/** Whether nothing of the edit is left in the text. */
export function isUndone({ path, before, after }: Change, current: Bytes | undefined): boolean {
  if (before === undefined || after === undefined || current === undefined) return current === before;
  return merge(path, current, after, before) === current;
}
