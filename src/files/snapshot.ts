// A call's one way to the disk: it gives the same answer throughout, and records what was read.

import type { Stats } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { remember } from '../messages/remember.js';
import { isWithin } from '../process/paths.js';
import { type Bytes, toBuffer } from '../syntax/source.js';
import { Content, type Listing, listingOf, sameStats } from './disk.js';
import { type Answer, type Memo, type Noted, type ReadKind, Reads, type Table } from './memo.js';

const decoder = new TextDecoder();

/** The disk at one moment, which the views of a snapshot share. */
class Moment {
  readonly answers: Partial<Record<ReadKind, Map<string, Answer>>> = {};
  readonly verdicts = new Map<Reads, boolean>();
  readonly asked = new Map<object, Promise<boolean>>();
  /** For each value that was observed: whether a later moment gives it too. */
  readonly observations: ((later: Moment) => boolean)[] = [];
  /** What the call itself has written. */
  readonly written = new Map<string, Bytes | undefined>();

  constructor(
    readonly memo: Memo,
    readonly overlay?: { under: Moment; files: ReadonlyMap<string, Bytes | undefined> },
  ) {}

  answer(kind: ReadKind, path: string): Answer {
    const answers = (this.answers[kind] ??= new Map<string, Answer>());
    let answer = answers.get(path);
    if (answer === undefined && !answers.has(path)) answers.set(path, (answer = this.#look(kind, path)));
    return answer;
  }

  /** Reads of the `exempt` paths are not compared, and they may have come to be in their folders. */
  agreesWith(reads: Reads, exempt?: ReadonlyMap<string, unknown>): boolean {
    const known = this.verdicts.get(reads);
    if (known !== undefined) return known;
    let agrees = !reads.revoked;
    for (const { kind, path, answer } of reads.direct.values()) {
      if (exempt?.has(path)) continue;
      const now = this.answer(kind, path);
      if (!(agrees &&= isSame(answer, now) || (!!exempt && onlyGained(path, answer, now, [...exempt.keys()])))) break;
    }
    for (const nested of reads.nested) agrees &&= this.agreesWith(nested, exempt);
    this.verdicts.set(reads, agrees);
    return agrees;
  }

  observe(isSameAt: (later: Moment) => boolean): void {
    if (!this.overlay) return void this.observations.push(isSameAt);
    const { under, files } = this.overlay;
    under.observe((later) => isSameAt(new Moment(this.memo, { under: later, files })));
  }

  /** The paths about which it gives another answer than was read. A value that was revoked counts as ''. */
  driftFrom(reads: Reads): string[] {
    if (this.agreesWith(reads)) return [];
    const own = [...reads.direct.values()].filter(({ kind, path, answer }) => !isSame(answer, this.answer(kind, path)));
    const nested = [...reads.nested].flatMap((each) => this.driftFrom(each));
    return [...new Set([...(reads.revoked ? [''] : []), ...own.map(({ path }) => path), ...nested])];
  }

  /** The sources that have appeared in the folders that were listed. */
  gainedOver(reads: Reads): string[] {
    if (this.agreesWith(reads)) return [];
    const below = (folder: string, had: readonly string[] = []): string[] =>
      ((this.answer('listing', folder) as Listing | undefined)?.names ?? [])
        .filter((name) => !had.includes(name))
        .flatMap((name) =>
          name.endsWith('.v') ? join(folder, name) : name.endsWith('/') ? below(join(folder, name)) : [],
        );
    const own = [...reads.direct.values()].flatMap(({ kind, path, answer }) =>
      kind === 'listing' && answer && !isSame(answer, this.answer(kind, path))
        ? below(path, (answer as Listing).names)
        : [],
    );
    return [...own, ...[...reads.nested].flatMap((each) => this.gainedOver(each))];
  }

  forget(path: string): void {
    for (const answers of Object.values(this.answers)) if (answers.delete(path)) this.verdicts.clear();
  }

  #look(kind: ReadKind, path: string): Answer {
    if (!this.overlay) return this.memo.disk[kind](path);
    const { under, files } = this.overlay;
    const bytes = files.get(path);
    if (kind === 'content' && files.has(path)) return bytes === undefined ? undefined : new Content(bytes);
    if (kind === 'kind' && files.has(path)) return bytes === undefined ? undefined : 'file';
    const inside = kind === 'listing' || kind === 'kind' ? [...files].filter(([file]) => isWithin(path, file)) : [];
    const saved = under.answer(kind, path);
    if (inside.length === 0) return saved;
    if (kind === 'kind') return saved ?? (inside.some(([, text]) => text !== undefined) ? 'folder' : undefined);
    const { inode = path, names: listed, links } = (saved as Listing | undefined) ?? {};
    const names = new Set(listed);
    for (const [file, text] of inside) {
      const [name = '', below] = relative(path, file).split(sep);
      if (text !== undefined) names.add(below ? `${name}/` : name);
      else if (!below) names.delete(name);
    }
    return listingOf(
      inode,
      [...names].filter((name) => /(?:\/|\.vo?)$/.test(name)),
      links,
    );
  }
}

export class Snapshot {
  private constructor(
    private readonly moment: Moment,
    private readonly reads = new Reads(),
  ) {}

  static of(memo: Memo): Snapshot {
    return new Snapshot(new Moment(memo));
  }

  stat(path: string): Stats | undefined {
    return this.#read('stat', path);
  }

  kind(path: string): Answer<'kind'> {
    return this.#read('kind', path);
  }

  realPath(path: string): string {
    return this.#read('realPath', path);
  }

  content(path: string): Content | undefined {
    return this.#read('content', path);
  }

  listing(folder: string): Listing | undefined {
    return this.#read('listing', folder);
  }

  makefile(folder: string): string | undefined {
    return this.#read('makefile', folder)?.names[0];
  }

  ocamlSources(folder: string): string[] {
    return this.#read('ocamlSources', folder)?.names ?? [];
  }

  programSources(folder: string): string[] {
    return this.#read('programSources', folder)?.names ?? [];
  }

  expectedOutputs(folder: string): string[] {
    return this.#read('expectedOutputs', folder)?.names ?? [];
  }

  compiledFiles(folder: string): string[] {
    return this.#read('compiledFiles', folder)?.names ?? [];
  }

  /** A configuration file. */
  text(path: string): string | undefined {
    const content = this.content(path);
    return content && decoder.decode(toBuffer(content.bytes));
  }

  slice(path: string, start: number, length: number): Buffer | undefined {
    return this.stat(path) && this.moment.memo.disk.slice(path, start, length);
  }

  /** A view with unsaved text laid over the disk; undefined stands for no file. It records nothing here. */
  with(files: ReadonlyMap<string, Bytes | undefined>): Snapshot {
    return new Snapshot(new Moment(this.moment.memo, { under: this.moment, files }));
  }

  /** A view whose reads count for this one, and can also be checked or kept by themselves. */
  nested(): Snapshot {
    const view = this.unrecorded();
    this.include(view);
    return view;
  }

  /** Makes the reads of a view count for this one after all. */
  include(view: Snapshot): void {
    this.reads.nested.add(view.reads);
  }

  /** A view for reads that the answer does not rest on. */
  unrecorded(): Snapshot {
    return new Snapshot(this.moment);
  }

  /** A snapshot of a later moment. */
  renewed(): Snapshot {
    return Snapshot.of(this.moment.memo);
  }

  /** For a compiled file, which builds replace while the call runs. */
  restat(path: string): Stats | undefined {
    this.moment.forget(path);
    return this.stat(path);
  }

  /** The folders that come to lead to the file are no change to what was read. */
  willCreate(path: string): void {
    this.moment.written.set(path, undefined);
  }

  /** Makes the call's own write part of the snapshot. */
  wrote(path: string, bytes: Bytes | undefined): void {
    this.moment.written.set(path, bytes);
    // The write was planned on them, and may itself change them.
    this.moment.observations.length = 0;
    for (const changed of [path, dirname(path)]) this.moment.forget(changed);
  }

  /** Whether the disk still has all that was read, and all that the call wrote. It may have gained `irrelevant` sources. */
  holds(irrelevant?: (source: string) => boolean): boolean {
    const { memo, written, observations } = this.moment;
    const now = new Moment(memo);
    const intact = [...written].every(([path, bytes]) => memo.disk.content(path)?.bytes === bytes);
    const gained = irrelevant ? new Moment(memo).gainedOver(this.reads).filter(irrelevant) : [];
    const exempt = new Map<string, unknown>([...written, ...gained.map((path) => [path, undefined] as const)]);
    return intact && now.agreesWith(this.reads, exempt) && observations.every((isSameAt) => isSameAt(now));
  }

  /** The paths that are no longer as they were read. */
  drift(): string[] {
    return new Moment(this.moment.memo).driftFrom(this.reads);
  }

  /** Makes the call depend on a list alone, and not on all that is read to find it. */
  observe(look: (snapshot: Snapshot) => string[]): string[] {
    const found = look(this.unrecorded());
    this.moment.observe((later) => look(new Snapshot(later)).join('\0') === found.join('\0'));
    return found;
  }

  /** The value that was kept under the key, if all that it was derived from is as it was. */
  recall<T>(table: Table<T>, key: string): { value: T } | undefined {
    const entry = this.moment.memo.entries(table).get(key);
    if (!entry || !this.moment.agreesWith(entry.reads)) return undefined;
    this.reads.nested.add(entry.reads);
    return entry;
  }

  /** Keeps a value that follows from this view's reads. A promise that fails is not kept. */
  keep<T>(table: Table<T>, key: string, value: T): T {
    const entries = this.moment.memo.entries(table);
    entries.set(key, { value, reads: this.reads });
    if (value instanceof Promise) value.catch(() => entries.delete(key));
    return value;
  }

  discard(table: Table<unknown>, key: string): void {
    this.moment.memo.entries(table).delete(key);
  }

  /** For a question that the disk cannot answer, which is also put only once in a call. */
  once(question: object, ask: () => Promise<boolean>): Promise<boolean> {
    return remember(this.moment.asked, question, ask);
  }

  /** Ends every kept value that has included the view. */
  revoke(view: Snapshot): void {
    view.reads.revoked = true;
    this.moment.verdicts.clear();
  }

  #read<K extends ReadKind>(kind: K, path: string): Answer<K> {
    const answer = this.moment.answer(kind, path);
    this.reads.direct.set(`${kind} ${path}`, { kind, path, answer: answer instanceof Content ? answer.print : answer });
    return answer as Answer<K>;
  }
}

/** `derive` must read only through the snapshot that it is given, and `key` must determine its other arguments. */
export function memoized<Rest extends unknown[], T>(
  derive: (snapshot: Snapshot, key: string, ...rest: Rest) => T,
  most = 50_000,
): (snapshot: Snapshot, key: string, ...rest: Rest) => T {
  const table: Table<T> = { most };
  return (snapshot, key, ...rest) => {
    const known = snapshot.recall(table, key);
    if (known) return known.value;
    const view = snapshot.nested();
    return view.keep(table, key, derive(view, key, ...rest));
  };
}

function isSame(a: Noted, b: Answer): boolean {
  if (b instanceof Content && a === b.print) return true;
  if (a === b || typeof a !== 'object' || typeof b !== 'object') return a === b;
  return 'digest' in a ? a.digest === (b as Content | Listing).digest : sameStats(a, b as Stats);
}

/** Whether two answers about a folder differ only by those files, and by the folders that lead to them. */
function onlyGained(folder: string, before: Noted, now: Answer, files: readonly string[]): boolean {
  const gained = files.flatMap((file) => (isWithin(folder, file) ? relative(folder, file).split(sep, 1) : []));
  if (!gained[0] || typeof now !== 'object' || !('names' in now)) return !!gained[0] && now === 'folder';
  const others = ({ names }: Pick<Listing, 'names'> = { names: [] }): string =>
    names.filter((name) => !gained.includes(basename(name))).join();
  return others(before as Listing | undefined) === others(now);
}
