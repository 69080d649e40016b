// One file's part in close_admits. It goes in slices of time, and what a slice has found is written before the next.

import { unprovedOf } from '../build/source.js';
import { isFault } from '../messages/fault.js';
import type { Location, Solved } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Notice } from '../messages/remarks.js';
import type { Kept, Operations, SearchOptions, Slicing } from '../messages/request.js';
import type { Snapshot } from '../files/snapshot.js';
import { unchangedLines } from '../syntax/alignment.js';
import { Document } from '../syntax/document.js';
import type { Bytes } from '../syntax/source.js';
import { abbreviates } from '../syntax/names.js';
import { withoutIdleNotices } from './aftermath.js';
import { type Answer, askWorker, type Question, whenPrepared } from './ask.js';
import type { Call } from './call.js';
import { withSearch } from './search-sources.js';
import { sparingUsers } from './sparing-users.js';
import { inTurn, write } from './writing.js';

export type CloseOptions = Pick<Operations['closeAdmits'], 'name' | 'hashes' | 'tactics'> & {
  searchMs?: number;
  dryRun: boolean;
};

const SLICE_MS = 2000;

export class FileClosing {
  /** The proofs that it is done with. */
  readonly visited = new Set<string>();
  isDone = false;
  #tried: Slicing['tried'] = [];
  /** The proofs that stay admitted, because the gate has refused what was found for them. */
  #harmful: string[] = [];
  #sharing: Question['sharing'] = 'yields';
  /** A slice is at least as long as the gate has taken, so that the gate takes at most half of the time. */
  #sliceMs = SLICE_MS;
  #last?: Answer<'closeAdmits'>['outcome'];
  #written = { solved: [] as Solved[], removed: [] as Location[], notices: [] as Notice[] };

  constructor(
    readonly file: string,
    private readonly options: CloseOptions,
  ) {}

  /** What has been written, and how the last slice has left the rest. */
  get outcome(): Answer<'closeAdmits'>['outcome'] | undefined {
    const [last, { solved }] = [this.#last, this.#written];
    if (last?.kind !== 'closedAdmits' && !solved[0]) return last;
    const rest = last?.kind === 'closedAdmits' ? last : { ...nothingClosed(), diagnostics: last?.diagnostics };
    const isFilled = (address: string): boolean => solved.some(({ hash }) => address.includes(hash));
    return { ...rest, ...this.#written, unknownHashes: rest.unknownHashes.filter((each) => !isFilled(each)) };
  }

  /** As far as the text shows them. */
  notReached(snapshot: Snapshot): Location[] {
    const { name: wanted } = this.options;
    return (this.isDone ? [] : unprovedOf(snapshot, this.file).proofs).filter(
      ({ name }) => !this.visited.has(name) && (wanted === undefined || abbreviates(wanted, name)),
    );
  }

  /** The file is free for others while the slice works. If one of them edits it, what still fits is written again. */
  async slice(call: Call, mostMs: number): Promise<void> {
    const { file } = this;
    const sliceMs = Math.max(1, Math.min(this.#sliceMs, mostMs));
    const { searchMs, dryRun } = this.options;
    let planned: Answer<'closeAdmits'> | undefined = await call.retryOnChange(() =>
      this.#plan(call, () =>
        searchMs
          ? withSearch(call, file, searchMs, (search) => this.#ask(call, { sliceMs, search }))
          : this.#ask(call, { sliceMs }),
      ),
    );
    if (planned.bytes === undefined) return this.#record(planned);
    if (dryRun)
      return this.#record({ ...planned, outcome: onSavedLines(planned.outcome, call.read(file), planned.bytes) });
    await inTurn(call, file, false, async () => {
      const answer = planned ?? (await this.#plan(call, () => this.#ask(call, { sliceMs: 0 })));
      planned = undefined;
      if (answer.bytes !== undefined)
        await write(call, [{ path: file, before: call.read(file), after: answer.bytes }], { isComposed: true });
      this.#record({ ...answer, outcome: await withoutIdleNotices(call, file, answer.outcome) });
    });
  }

  async #plan(call: Call, first: () => Promise<Answer<'closeAdmits'>>): Promise<Answer<'closeAdmits'>> {
    const found = await first();
    const started = performance.now();
    const answer = await sparingUsers(call, this.file, async (keep) =>
      keep ? this.#ask(call, { sliceMs: 0, keep }) : found,
    );
    this.#sliceMs = Math.max(this.#sliceMs, performance.now() - started);
    return answer;
  }

  async #ask(
    call: Call,
    { keep, ...how }: { sliceMs: number; search?: SearchOptions; keep?: Kept },
  ): Promise<Answer<'closeAdmits'>> {
    const { name, hashes, tactics, searchMs } = this.options;
    const sharing = how.sliceMs > 0 || this.#sharing === 'apart' ? this.#sharing : undefined;
    const question = { file: this.file, edits: true, proving: true, sharing };
    const kept = { names: [], opaque: false, ...keep, left: [...this.#harmful, ...(keep?.left ?? [])] };
    // With no time for it, a search only says that what it has found rests on every axiom.
    const search = how.search ?? (searchMs ? { budgetMs: 0, idleCores: 0, sources: [], examples: '' } : undefined);
    const operation = { kind: 'closeAdmits', name, hashes, tactics, ...how, search, keep: kept } as const;
    return whenPrepared(call, question, async (prepared, bytes) => {
      try {
        const response = await askWorker(call, question, bytes, { ...operation, tried: this.#tried }, prepared);
        this.#tried = response.slice?.tried ?? this.#tried;
        return response;
      } catch (error) {
        // Someone else needs the file's prover.
        if (sharing && isFault(error, 'interrupted') && error.message === 'keepsChanging') this.#sharing = 'apart';
        throw error;
      }
    });
  }

  #record({ outcome, slice }: Answer<'closeAdmits'>): void {
    [this.#last, this.isDone] = [outcome, !slice?.hasPaused];
    for (const name of slice?.visited ?? []) this.visited.add(name);
    if (outcome.kind !== 'closedAdmits') return;
    this.#harmful = outcome.admits.flatMap(({ skipped, proof }) => (skipped === 'changes_others' && proof) || []);
    // On a dry run each slice finds again what those before it have.
    if (this.options.dryRun) this.#written = { solved: [], removed: [], notices: [] };
    // Someone may have reopened a proof that an earlier slice had closed.
    const isAgain = ({ proof, hash }: Solved): boolean =>
      outcome.solved.some((each) => each.proof === proof && each.hash === hash);
    this.#written.solved = [...this.#written.solved.filter((each) => !isAgain(each)), ...outcome.solved];
    this.#written.removed.push(...outcome.removed);
    this.#written.notices.push(...(outcome.notices ?? []));
  }
}

/** A dry run has worked on a text that nobody will see. */
function onSavedLines<T extends Outcome>(outcome: T, saved: Bytes, filled: Bytes): T {
  if (outcome.kind !== 'closedAdmits') return outcome;
  const [old, now] = [new Document(saved).proofs, new Document(filled).proofs];
  const kept = unchangedLines(saved, filled);
  // What was solved has its line from before its own proof was filled.
  const inProof = (line: number): number => {
    const index = now.findLastIndex(({ statement }) => statement.line <= line);
    return line - (now[index]?.statement.line ?? 0) + (old[index]?.statement.line ?? 0);
  };
  const left = <Each extends { line: number }>(each: Each): Each => ({
    ...each,
    line: kept.get(each.line) ?? inProof(each.line),
  });
  const filledOnes = <Each extends { line: number }>(each: Each): Each => ({ ...each, line: inProof(each.line) });
  const { solved, removed, admits, suggestions, broken } = outcome;
  return {
    ...outcome,
    solved: solved.map(filledOnes),
    removed: removed.map(filledOnes),
    admits: admits.map(left),
    suggestions: suggestions.map(left),
    broken: broken?.map(left),
  };
}

export function nothingClosed(): Outcome<'closedAdmits'> {
  return { kind: 'closedAdmits', solved: [], suggestions: [], admits: [], removed: [], unknownHashes: [] };
}
