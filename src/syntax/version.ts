// One version of a source as a row of pieces, and how two such rows are laid together.

import { remember } from '../messages/remember.js';
import type { Piece } from './pieces.js';

export class Version<P extends Piece = Piece> {
  readonly #places: Map<string, number>;

  constructor(readonly pieces: readonly P[]) {
    this.#places = new Map(pieces.map(({ id }, index) => [id, index]));
  }

  get(id: string): P | undefined {
    return this.pieces[this.#places.get(id) ?? -1];
  }

  /** The piece directly before it, which for the first is the empty id. */
  before(id: string): string {
    return this.pieces[(this.#places.get(id) ?? 0) - 1]?.id ?? '';
  }

  /** The nearest piece above it that the other version has too. */
  above(id: string, other: Version): string {
    return this.pieces.slice(0, this.#places.get(id)).findLast((each) => other.get(each.id))?.id ?? '';
  }

  reorders(old: Version): boolean {
    const starts = this.pieces.flatMap(({ id }) => old.get(id)?.start ?? []);
    return starts.some((start, index) => start < (starts[index - 1] ?? 0));
  }

  /** Its pieces in order. Those that only the other has come after the piece that they follow there, or before the next. */
  orderWith(other: Version, side: 'after' | 'before' = 'after'): string[] {
    const inTurn = <T>(list: readonly T[]): T[] => (side === 'after' ? [...list] : list.toReversed());
    const added = new Map<string, string[]>();
    let anchor = '';
    for (const { id } of inTurn(other.pieces))
      if (this.get(id)) anchor = id;
      else remember(added, anchor, () => []).push(id);
    return inTurn([
      ...(added.get('') ?? []),
      ...inTurn(this.pieces).flatMap(({ id }) => [id, ...(added.get(id) ?? [])]),
    ]);
  }
}

/** The space before a piece is that of a version in which it follows the same piece, and of one that has changed it. */
export function leadOf(
  id: string,
  previous: string,
  { old, ours, theirs }: Record<'old' | 'ours' | 'theirs', Version>,
  newline: string,
): string {
  const fitting = [ours, theirs].flatMap((each) => (each.before(id) === previous ? (each.get(id)?.lead ?? []) : []));
  const piece = ours.get(id) ?? theirs.get(id);
  const own = (previous ? piece : ours.pieces[0])?.lead ?? '';
  const stranded = previous && piece?.text && !own.includes('\n') ? newline : own;
  return fitting.find((lead) => lead !== old.get(id)?.lead) ?? fitting[0] ?? stranded;
}
