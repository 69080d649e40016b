// The sources of a merge as pieces, each of which has one id in the base and on both sides, wherever it has gone.

import { basename } from 'node:path';
import type { Side } from '../../messages/merging.js';
import { remember } from '../../messages/remember.js';
import { isRequire } from '../../syntax/imports.js';
import { type Piece, piecesOf } from '../../syntax/pieces.js';
import { lastPart } from '../../syntax/sentence.js';
import { type Bytes, encode, Source } from '../../syntax/source.js';
import { isRenamingOf, type Rename, renamesBetween, withRenames } from './renames.js';

export const SIDES = ['ours', 'theirs'] as const;
export const OTHER = { ours: 'theirs', theirs: 'ours' } as const;

/** One file in the base and on both sides. `path` is where it ends up, and a version that is missing has no such file. */
export interface Versions extends Partial<Record<'base' | Side, { path: string; bytes: Bytes }>> {
  path: string;
}

/** `home` is the `path` of its file's `Versions`, and `file` that file's path in this version. */
export interface Placed extends Piece {
  home: string;
  file: string;
}

export interface History {
  /** By `home`. A byte-order mark is no piece. */
  files: Map<string, Placed[]>;
  byId: Map<string, Placed>;
}

export interface Histories extends Record<'base' | Side, History> {
  renames: Record<Side, Rename[]>;
}

/** A definition and its lemmas may all be renamed at once, and each round finds those that mention the last. */
const MOST_ROUNDS = 4;

export function historiesOf(all: readonly Versions[]): Histories {
  const base = historyOf(all, 'base', (bytes) => piecesOf(bytes).pieces);
  const [ours, theirs] = [trace(all, base, 'ours'), trace(all, base, 'theirs')];
  return { base, ours: ours.history, theirs: theirs.history, renames: { ours: ours.renames, theirs: theirs.renames } };
}

function historyOf(
  all: readonly Versions[],
  version: 'base' | Side,
  cut: (bytes: Bytes, versions: Versions) => Piece[],
): History {
  const files = new Map(
    all.map((versions) => {
      const { path: home, [version]: own } = versions;
      const pieces = own ? cut(plain(own.bytes, versions), versions) : [];
      // Every version has the empty piece that ends a file.
      const idOf = ({ id, text }: Piece): string => `${home} ${text ? id : 'end'}`;
      return [home, pieces.map((piece) => ({ ...piece, id: idOf(piece), home, file: own?.path ?? home }))];
    }),
  );
  return { files, byId: new Map([...files.values()].flat().map((piece) => [piece.id, piece])) };
}

/** That of the side which has changed it. */
export function newlineOf({ base, ours, theirs }: Versions): string {
  const [was, our, their] = [base, ours, theirs].map((each) => each && /\r?\n/.exec(each.bytes)?.[0]);
  return (our === was ? (their ?? our) : (our ?? their)) ?? '\n';
}

/** Without a byte-order mark, and with the line ends that the merged file is to have. */
function plain(bytes: Bytes, versions: Versions): Bytes {
  const [text, newline] = [bytes.slice(new Source(bytes).start), newlineOf(versions)];
  return (/\r?\n/.exec(text)?.[0] === newline ? text : text.replace(/\r?\n/g, newline)) as Bytes;
}

function trace(all: readonly Versions[], base: History, side: Side): { history: History; renames: Rename[] } {
  const renames = all.flatMap(({ base: was, [side]: now, path }): Rename[] => {
    const [from = '', to = ''] = [was, now].map((each) => each && basename(each.path, '.v'));
    return from && to && from !== to ? [{ from, to, home: path, isModule: true, qualifiers: [] }] : [];
  });
  for (let round = 1; ; round++) {
    const history = historyOf(all, side, (bytes, versions) =>
      piecesOf(withRenames(plain(versions.base?.bytes ?? encode(''), versions), renames)).piecesIn(bytes),
    );
    relocate(history, base, renames);
    const known = renames.length;
    for (const [id, now] of history.byId) {
      const was = base.byId.get(id);
      const found = was ? renamesBetween(was, now, renames) : [];
      const isKnown = ({ from, home, isModule }: Rename): boolean =>
        renames.some((each) => each.from === from && each.home === home && each.isModule === isModule);
      renames.push(...found.filter((each) => !isKnown(each)));
    }
    if (renames.length === known || round === MOST_ROUNDS) return { history, renames };
  }
}

/** A piece that has gone from one place, and is new in another under its name or with its text, has been moved. */
function relocate(history: History, base: History, renames: readonly Rename[]): void {
  const gone = [...base.byId.values()].filter(({ id, item }) => item && !history.byId.has(id));
  const fresh = [...history.byId.values()].filter(({ id, item }) => item && !base.byId.has(id));
  const keyOf = ({ name, item, text }: Placed): string =>
    name ? `${item?.statement.keyword === 'Section'} ${lastPart(name)}` : withRenames(text, renames);
  const groups = new Map<string, { was: Placed[]; now: Placed[] }>();
  for (const [list, pieces] of [['was', gone] as const, ['now', fresh] as const])
    for (const piece of pieces.filter(({ item }) => item && !isRequire(item.statement)))
      remember(groups, keyOf(piece), () => ({ was: [], now: [] }))[list].push(piece);
  const adopt = (now: Placed, was: Placed): void => {
    history.byId.delete(now.id);
    history.byId.set((now.id = was.id), now);
    const [comment, old] = now.item ? [commentAbove(history, now), commentAbove(base, was)] : [];
    if (comment && old && !base.byId.has(comment.id) && !history.byId.has(old.id)) adopt(comment, old);
  };
  for (const { was, now } of groups.values()) if (was[0] && now[0] && !was[1] && !now[1]) adopt(now[0], was[0]);
  // One that has been moved and renamed has only its text to show that.
  for (const was of gone.filter(({ id, name }) => name && !history.byId.has(id))) {
    const [now, other] = fresh.filter((each) => !base.byId.has(each.id) && isRenamingOf(was, each, renames));
    if (now && !other) adopt(now, was);
  }
}

/** A declaration's comment stands directly above it, on lines of its own. */
export function commentAbove({ files }: History, piece: Placed): Placed | undefined {
  const pieces = files.get(piece.home) ?? [];
  const above = pieces[pieces.indexOf(piece) - 1];
  const isAttached = above && !above.item && !/\n\s*\n/.test(piece.lead);
  return isAttached && (above === pieces[0] || above.lead.includes('\n')) ? above : undefined;
}
