// Merges the sources of two branches by declaration. It only proposes texts, and Rocq has yet to accept them.

import type { Conflict, Decision, Decisions, Side } from '../../messages/merging.js';
import type { Tagged } from '../../messages/remarks.js';
import { remember } from '../../messages/remember.js';
import { withMarkers } from '../../syntax/conflict-markers.js';
import { isRequire } from '../../syntax/imports.js';
import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { isUnder, lastPart } from '../../syntax/sentence.js';
import { type Bytes, decode, Source } from '../../syntax/source.js';
import { leadOf, Version } from '../../syntax/version.js';
import type { Facts } from './facts.js';
import { type Histories, newlineOf, OTHER, type Placed, SIDES, type Versions } from './histories.js';
import { type MergedPiece, mergePiece, type PieceVersions, type Renamed } from './piece-merge.js';
import { commentAbove, hoist, orderOf } from './placement.js';
import { type Rename, withRenames } from './renames.js';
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
}

type Unplaced = Tagged<Decisions> & { id: string; name?: string };

export class SourceMerge {
  readonly #texts = new Map<string, Bytes>();
  readonly #conflicts: Conflict[] = [];
  readonly #decisions: Unplaced[] = [];
  readonly #spelt = new Map<Placed, Set<string>>();

  constructor(
    private readonly all: readonly Versions[],
    private readonly histories: Histories,
    private readonly facts: Facts,
    private readonly choices: MergeChoices = { twins: [], failed: new Map() },
  ) {}

  async run(): Promise<MergedSources> {
    const { histories, choices } = this;
    const order = orderOf(histories);
    const dropped = new Set<string | undefined>();
    for (const { side, kept, dropped: piece } of choices.twins) {
      dropped.add(piece.id).add(commentAbove(histories, side, piece)?.id);
      this.#decide(kept, { kind: 'same_lemma', dropped: piece.name ?? '' });
    }
    await Promise.all([...order.values()].flat().flatMap((id) => (dropped.has(id) ? [] : this.#merge(id))));
    hoist(histories, order, this.#texts, new Set(choices.twins.map(({ kept }) => kept.id)));
    const places = new Map<string, Pick<Decision, 'file' | 'line'>>();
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
          SIDES.flatMap((side) => this.#renamesBy(side, base)),
        ),
      },
      ours: ours && this.#renamed('ours', ours),
      theirs: theirs && this.#renamed('theirs', theirs),
    };
    const isThreeWays = (part: (each: Placed) => string): boolean =>
      !!base && !!ours && !!theirs && new Set([base, ours, theirs].map(part)).size === 3;
    const apart = isThreeWays(({ home }) => home)
      ? 'moved'
      : isThreeWays(({ name = '' }) => lastPart(name)) && 'renamed';
    const merged: MergedPiece = apart
      ? { conflict: apart }
      : await mergePiece(versions, this.facts, this.choices.failed.get(id));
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
    let text = withRenames(piece.text, twins);
    for (const rename of this.#renamesBy(OTHER[side], piece)) {
      const now = withRenames(text, [rename]);
      if (isChanged && now !== text && !this.#decisions.some((each) => each.id === piece.id && each.kind === 'renamed'))
        this.#decide(piece, { kind: 'renamed', from: rename.from, to: rename.to });
      text = now;
    }
    return { piece, text };
  }

  /**
   * A name may mean something else in another place. So it is replaced only in the files where that side has replaced it
   * too, and not in a piece where it has left it. Elsewhere Rocq will say whether it is unknown.
   */
  #renamesBy(side: Side, piece: Placed): Rename[] {
    const { base, [side]: renamer, renames } = this.histories;
    const counterpart = renamer.byId.get(piece.id);
    const isIn = (pieces: readonly Placed[] = [], name: string): boolean =>
      pieces.some((each) => this.#spells(each, name));
    const declares = (each: Placed, name: string): boolean => !!each.item && shortNamesOf(each.item).includes(name);
    return renames[side].filter(({ from, to, home, isModule, scope }) => {
      if (isModule) return piece.home === home || !piece.item || !declares(piece, from);
      if (scope !== undefined && (piece.home !== home || !isUnder(scope, `${piece.scope}.`))) return false;
      if (counterpart && this.#spells(counterpart, from) && !this.#spells(counterpart, to)) return false;
      const own = this.histories[OTHER[side]].files.get(piece.home) ?? [];
      if (own.some((each) => !base.byId.has(each.id) && declares(each, from))) return false;
      return piece.home === home || (isIn(base.files.get(piece.home), from) && isIn(renamer.files.get(piece.home), to));
    });
  }

  #spells(piece: Placed, name: string): boolean {
    return remember(this.#spelt, piece, () => speltIn(piece.item?.sentences ?? [])).has(name);
  }

  #write(
    versions: Versions,
    ids: readonly string[],
    places: Map<string, Pick<Decision, 'file' | 'line'>>,
  ): Bytes | undefined {
    const { path, base, ours, theirs } = versions;
    const rowOf = (version: 'base' | Side): Version => new Version(this.histories[version].files.get(path) ?? []);
    const rows = { old: rowOf('base'), ours: rowOf('ours'), theirs: rowOf('theirs') };
    const markOf = (bytes?: Bytes): string | undefined => bytes?.slice(0, new Source(bytes).start);
    const [was, our, their] = [base, ours, theirs].map((each) => markOf(each?.bytes));
    const newline = newlineOf(versions);
    let [merged, previous, line] = [(our === was ? their : our) ?? '', '', 1];
    const imports = new Map<string, Side | undefined>();
    for (const id of ids) {
      const text = this.#texts.get(id);
      if (text === undefined || this.#repeatsImport(id, imports)) continue;
      const isHere = rows.ours.get(id) ?? rows.theirs.get(id);
      let lead = isHere ? leadOf(id, previous, rows, newline) : previous && newline + newline;
      // A marker must have its line to itself.
      if (previous && !lead.includes('\n') && (text.startsWith('<<<<<<<') || /\n>{7} theirs$/.test(merged.slice(-20))))
        lead = newline;
      if (text.startsWith('<<<<<<<')) lead = lead.replace(/[ \t]+$/, '');
      line += lead.split('\n').length - 1;
      places.set(id, { file: path, line });
      line += text.split('\n').length - 1;
      [merged, previous] = [merged + lead + text, id];
    }
    const isRemoved = base && (!ours || !theirs);
    if (!isRemoved) return merged as Bytes;
    // One side has removed the file. What the other has added there must not be lost.
    const left = ids.flatMap((id) => (this.#texts.get(id) && !this.#texts.get(id)?.startsWith('<<<<<<<') ? id : []));
    const pieces = left.flatMap((id) => rows.ours.get(id) ?? rows.theirs.get(id) ?? []) as Placed[];
    for (const piece of pieces.filter(({ item }) => !item || !isRequire(item.statement)))
      this.#conflict(piece, 'removed', ours && piece, theirs && piece);
    return undefined;
  }

  /** Whether the other side has added the same import further up. */
  #repeatsImport(id: string, seen: Map<string, Side | undefined>): boolean {
    const side = SIDES.find((each) => this.histories[each].byId.has(id));
    const { item, scope } = (side && this.histories[side].byId.get(id)) ?? {};
    if (!item || !isRequire(item.statement) || this.histories.base.byId.has(id)) return false;
    const key = `${scope} ${item.statement.code}`;
    return seen.has(key) ? seen.get(key) !== side : (seen.set(key, side), false);
  }
}
