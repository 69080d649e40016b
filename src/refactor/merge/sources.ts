// Merges the sources of two branches by declaration. It only proposes texts, and Rocq has yet to accept them.

import type { Conflict, Decision, Decisions, Side } from '../../messages/merging.js';
import type { Tagged } from '../../messages/remarks.js';
import { isConflictMarker, withMarkers } from '../../syntax/conflict-markers.js';
import { isRequire } from '../../syntax/imports.js';
import { lastPart } from '../../syntax/sentence.js';
import { type Bytes, decode } from '../../syntax/source.js';
import type { Facts } from './facts.js';
import { commentAbove, type Histories, OTHER, type Placed, SIDES, type Versions } from './histories.js';
import { layOut } from './layout.js';
import { type MergedPiece, mergePiece, type PieceVersions, type Renamed } from './piece-merge.js';
import { hoist, orderOf } from './placement.js';
import { isNameReused } from './reuse.js';
import { RenameReach } from './reach.js';
import { withRenames } from './renames.js';
import type { Twins } from './twins.js';

export interface MergedSources {
  /** Undefined for a file that goes. A conflict stands between git's markers. */
  texts: Map<string, Bytes | undefined>;
  conflicts: Conflict[];
  /** `id` is that of the piece. */
  decisions: (Decision & { id: string })[];
}

export interface MergeChoices {
  twins: readonly Twins[];
  /** By piece: the side whose proof has turned out not to run. */
  failed: ReadonlyMap<string, Side>;
  /** The files in which an import that one side has dropped stays, since the other's text needs it. */
  keepsImportsIn?: ReadonlySet<string>;
}

type Places = Map<string, Pick<Decision, 'file' | 'line'>>;
type Unplaced = Tagged<Decisions> & { id: string; name?: string };

export class SourceMerge {
  readonly #texts = new Map<string, Bytes>();
  readonly #conflicts: Conflict[] = [];
  readonly #decisions: Unplaced[] = [];
  readonly #reach: RenameReach;

  constructor(
    private readonly all: readonly Versions[],
    private readonly histories: Histories,
    private readonly facts: Facts,
    private readonly choices: MergeChoices = { twins: [], failed: new Map() },
  ) {
    this.#reach = new RenameReach(histories);
  }

  async run(): Promise<MergedSources> {
    const { histories, choices } = this;
    const order = orderOf(histories);
    const dropped = new Set<string>();
    for (const { side, kept, dropped: piece } of choices.twins) {
      const comment = commentAbove(histories[side], piece);
      const isOwn = comment && !histories.base.byId.has(comment.id) && !histories[OTHER[side]].byId.has(comment.id);
      for (const { id } of isOwn ? [piece, comment] : [piece]) dropped.add(id);
      this.#decide(kept, {
        kind: 'same_lemma',
        dropped: piece.name ?? '',
        comment: isOwn ? decode(comment.text) : undefined,
      });
    }
    await Promise.all([...order.values()].flat().flatMap((id) => (dropped.has(id) ? [] : this.#merge(id))));
    hoist(histories, order, this.#texts, new Set(choices.twins.map(({ kept }) => kept.id)));
    const places = new Map() as Places;
    const texts = new Map(this.all.map((each) => [each.path, this.#write(each, order.get(each.path) ?? [], places)]));
    const decisions = this.#decisions.flatMap((each) => {
      const place = places.get(each.id);
      return place ? { ...each, ...place } : [];
    });
    const byPlace = (a: Conflict | Decision, b: Conflict | Decision): number =>
      a.file.localeCompare(b.file) || a.line - b.line;
    return { texts, conflicts: this.#conflicts.sort(byPlace), decisions: decisions.sort(byPlace) };
  }

  async #merge(id: string): Promise<void> {
    const [base, ours, theirs] = (['base', ...SIDES] as const).map((each) => this.histories[each].byId.get(id));
    const piece = ours ?? theirs;
    if (!piece) return;
    const versions: PieceVersions = {
      base: base && {
        piece: base,
        text: withRenames(
          base.text,
          SIDES.flatMap((side) => this.#reach.of(side, base)),
        ),
      },
      ours: ours && this.#renamed('ours', ours),
      theirs: theirs && this.#renamed('theirs', theirs),
    };
    const { failed, keepsImportsIn } = this.choices;
    const isThreeWays = (part: (each: Placed) => string): boolean =>
      !!base && !!ours && !!theirs && new Set([base, ours, theirs].map(part)).size === 3;
    const apart = isThreeWays(({ home }) => home)
      ? 'moved'
      : isThreeWays(({ name = '' }) => lastPart(name))
        ? 'renamed'
        : !!base && isNameReused(this.histories, base) && 'meaning';
    const merged: MergedPiece = apart
      ? { conflict: apart }
      : await mergePiece(versions, this.facts, {
          failed: failed.get(id),
          keepsImports: keepsImportsIn?.has(piece.home),
        });
    if (merged.conflict) return this.#conflict(piece, merged.conflict, ours, theirs);
    if (merged.text === undefined) return;
    this.#texts.set(id, merged.text);
    if (merged.decision) this.#decide(piece, merged.decision);
    const mover = SIDES.find((side) => base && versions[side] && versions[side].piece.home !== base.home);
    const other = mover && versions[OTHER[mover]];
    if (base && other && other.piece.home === base.home && other.text !== versions.base?.text)
      this.#decide(piece, { kind: 'moved', from: base.file });
  }

  #decide({ id, name }: Placed, decision: Tagged<Decisions>): void {
    this.#decisions.push({ ...decision, id, name });
  }

  #conflict(piece: Placed, kind: Conflict['kind'], ours?: Placed, theirs?: Placed): void {
    const { id, file, name, start } = piece;
    const [our, their] = [ours, theirs].map((each) => {
      if (kind === 'moved') return each?.file;
      return each && (kind === 'statement' ? each.item?.statement.text : decode(each.text).replaceAll('\r\n', '\n'));
    });
    const pieces = this.histories[ours ? 'ours' : 'theirs'].files.get(piece.home) ?? [];
    const above = pieces.flatMap(({ start: at, lead, text }) => (at < start ? lead + text : [])).join('') + piece.lead;
    const [line, newline] = [above.split('\n').length, /\r?\n/.exec(above + piece.text)?.[0] ?? '\n'];
    this.#conflicts.push({ kind, file, line, name, ours: our, theirs: their });
    this.#texts.set(id, withMarkers(ours?.text ?? '', theirs?.text ?? '', newline) as Bytes);
  }

  #renamed(side: Side, piece: Placed): Renamed {
    const isChanged = piece.text !== this.histories.base.byId.get(piece.id)?.text;
    const twins = isChanged ? this.choices.twins.flatMap((each) => (each.side === side ? each.rename : [])) : [];
    let text = withRenames(
      piece.text,
      twins.filter((each) => this.#reach.isSafeIn(piece, each)),
    );
    for (const rename of this.#reach.of(OTHER[side], piece)) {
      const now = withRenames(text, [rename]);
      if (isChanged && now !== text && !this.#decisions.some((each) => each.id === piece.id && each.kind === 'renamed'))
        this.#decide(piece, { kind: 'renamed', from: rename.from, to: rename.to });
      text = now;
    }
    return { piece, text };
  }

  #write({ path, ...versions }: Versions, ids: readonly string[], places: Places): Bytes | undefined {
    const texts = ids.flatMap((id) => {
      const text = this.#texts.get(id);
      return text === undefined ? [] : [[id, text] as const];
    });
    const { base, ours, theirs } = versions;
    if (!base || (ours && theirs)) {
      const { bytes, lines } = layOut({ path, ...versions }, this.histories, texts);
      for (const [id, line] of lines) places.set(id, { file: path, line });
      return bytes;
    }
    // One side has removed the file. What the other has added there must not be lost.
    for (const [id, text] of texts) {
      const piece = this.histories[ours ? 'ours' : 'theirs'].byId.get(id);
      if (piece && text && !isConflictMarker(text) && !(piece.item && isRequire(piece.item.statement)))
        this.#conflict(piece, 'removed', ours && piece, theirs && piece);
    }
    return undefined;
  }
}
