// Removes the deprecation warnings of a file. Each item keeps the first proposals with which the file still passes.

import { type Diagnostic, isError } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import { shiftBy } from '../../syntax/changes.js';
import type { Item } from '../../syntax/document.js';
import { isKind } from '../../syntax/errors.js';
import { type Bytes, Source, type Span } from '../../syntax/source.js';
import { type Proposal, Proposals } from './deprecations.js';
import type { Draft, Edit } from './draft.js';
import type { Known } from './successors.js';

type Batch = [Item, Proposal[]][];

export class WarningRemoval {
  readonly #proposals: Proposals;
  /** The keys of the proposals that have been made or refused. */
  readonly #settled = new Set<string>();
  /** By their statements: the items in which several proposals have failed together, and which now get one at a time. */
  readonly #cautious = new Set<string>();
  /** An edit has broken another item than its own, so items are tried one at a time too. */
  #isOneByOne = false;
  #diagnostics: Diagnostic[] = [];

  constructor(
    private readonly draft: Draft,
    known: Known,
    /** The errors of a text under a second toolchain. */
    private readonly errorsElsewhere?: (file: string, bytes: Bytes) => Promise<Diagnostic[]>,
  ) {
    this.#proposals = new Proposals(draft, known);
  }

  /** Says how many there were, and how many are left. */
  async run(isStopped: () => boolean): Promise<{ before: number; after: number }> {
    const count = (): number =>
      new Set(this.#diagnostics.filter(isDeprecation).map((each) => JSON.stringify(each))).size;
    this.#diagnostics = await this.#check(this.draft.bytes);
    const before = count();
    for (let batch; !isStopped() && (batch = await this.#nextBatch())[0];) await this.#try(batch);
    return { before, after: count() };
  }

  /** What a command changes can reach everything, so proofs go first. */
  async #nextBatch(): Promise<Batch> {
    const { items, source } = this.draft.document;
    const chosen = new Map<Item, Proposal[]>();
    for (const warning of this.#diagnostics.filter(isDeprecation)) {
      const at = offsetOf(warning, source);
      const item = items.findLast(({ statement }) => statement.start <= at);
      const all = item ? await this.#proposals.at(item, spanOf(warning, source), warning.message as string) : [];
      const next = all.find(({ key }) => !this.#settled.has(key));
      if (!item || !next) continue;
      const own = remember(chosen, item, () => []);
      if (!own[0] || (!this.#cautious.has(item.statement.code) && !own.some((each) => overlap(each, next))))
        own.push(next);
    }
    const proofs = [...chosen].filter(([item]) => item.kind === 'proof');
    return (proofs[0] ? proofs : [...chosen]).slice(0, this.#isOneByOne ? 1 : undefined);
  }

  async #try(batch: Batch): Promise<void> {
    const { draft } = this;
    const { items, source } = draft.document;
    const editsOf = (some: Batch): Edit[] => some.flatMap(([, proposals]) => proposals.flatMap(({ edits }) => edits));
    const edited = new Source(source.splice(editsOf(batch)));
    const diagnostics = await this.#check(edited.bytes);
    const failing = (
      some: readonly Diagnostic[],
      text: Source,
      moved = (offset: number): number => offset,
    ): (Item | undefined)[] =>
      some
        .filter(isError)
        .map((error) => items.findLast(({ statement }) => moved(statement.start) <= offsetOf(error, text)));
    const [before, after] = [
      failing(this.#diagnostics, source),
      failing(diagnostics, edited, shiftBy(source, editsOf(batch))),
    ];
    const harmsOthers = after.some((item) => !before.includes(item) && !batch.some(([each]) => each === item));
    if (harmsOthers && batch[1]) return void (this.#isOneByOne = true);

    // One error can hide the next, so a batch is kept only whole. Its other items come again in the next one.
    const atFault = batch.filter(([item]) => harmsOthers || after.includes(item));
    for (const [item, proposals] of atFault[0] ? atFault : batch) {
      if (atFault[0] && proposals[1]) this.#cautious.add(item.statement.code);
      else for (const { key } of proposals) this.#settled.add(key);
    }
    if (atFault[0]) return;
    draft.apply(editsOf(batch));
    this.#diagnostics = diagnostics;
  }

  async #check(bytes: Bytes): Promise<Diagnostic[]> {
    const answer = await this.draft.build.ask(this.draft.unit.file, { kind: 'check' }, bytes);
    const { diagnostics = [] } = 'culprit' in answer ? answer : answer.outcome;
    return [...diagnostics, ...((await this.errorsElsewhere?.(this.draft.unit.file, bytes)) ?? [])];
  }
}

function offsetOf({ line, column }: Pick<Diagnostic, 'line' | 'column'>, source: Source): number {
  return source.offsetOf({ line: line - 1, character: column - 1 });
}

function spanOf(warning: Diagnostic, source: Source): Span {
  const { line, column, endLine, endColumn } = warning.span ?? {
    ...warning,
    endLine: warning.line,
    endColumn: warning.column,
  };
  return { start: offsetOf({ line, column }, source), end: offsetOf({ line: endLine, column: endColumn }, source) };
}

function overlap(one: Proposal, other: Proposal): boolean {
  return one.edits.some(({ start, end }) => other.edits.some((each) => each.start < end && start < each.end));
}

function isDeprecation({ severity, message }: Diagnostic): boolean {
  return severity === 'warning' && isKind(message, 'deprecation');
}
