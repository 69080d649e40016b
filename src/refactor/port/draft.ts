// The text of one file while it is ported, with what Rocq says of it and what has been changed in it.

import type { OverlayBuild } from '../../build/overlay.js';
import type { Unit } from '../../build/unit.js';
import { providersOf } from '../../index/providers.js';
import type { Repair, Substitution } from '../../messages/changing.js';
import type { Location } from '../../messages/findings.js';
import type { Notice } from '../../messages/remarks.js';
import type { Place, Query } from '../../messages/request.js';
import { type Located, meaningsOf } from '../../questions/located.js';
import { titleOf } from '../../syntax/names.js';
import { Document, endOf, type Item } from '../../syntax/document.js';
import { namesOf, type Sentence } from '../../syntax/sentence.js';
import type { Bytes, Splice } from '../../syntax/source.js';

/** A change to one place. It puts one name for another, or rewrites a command or a tactic. */
export type Edit = Splice & ({ from: string } | { sentence: Sentence });

interface InScript {
  script?: string;
}

export type Edited = Pick<Draft, 'file' | 'bytes' | 'substituted' | 'rewritten'>;

const MOST_HITS = 8;

export class Draft {
  document: Document;
  /** Each with the title of the proof whose script it is in, if any. */
  substituted: (Substitution & InScript)[] = [];
  rewritten: (Repair & InScript)[] = [];
  /** By the library that each is about. */
  readonly notices = new Map<string, Notice>();
  readonly #original: Document;

  constructor(
    readonly build: OverlayBuild,
    readonly unit: Unit,
    bytes: Bytes,
  ) {
    this.document = this.#original = new Document(bytes, unit.file);
  }

  get file(): string {
    return this.unit.file;
  }

  get bytes(): Bytes {
    return this.document.source.bytes;
  }

  apply(edits: readonly Edit[]): void {
    const { source } = this.document;
    for (const edit of edits) {
      const proof = this.document.proofAt(edit.start);
      const script = proof && edit.start >= proof.statement.end ? titleOf(proof) : undefined;
      if ('from' in edit) this.substituted.push({ from: edit.from, to: edit.text, count: 1, script });
      else {
        const { start, end, line, keyword, text: before } = edit.sentence;
        const after = source.text(start, edit.start) + edit.text + source.text(edit.end, end);
        const earlier = this.rewritten.find((each) => each.line === line && each.after === before);
        if (earlier) earlier.after = after;
        else
          this.rewritten.push({
            file: source.file,
            proof: keyword || 'tactic',
            line,
            before,
            after,
            isCommand: true,
            script,
          });
      }
    }
    this.document = this.document.edit(edits);
  }

  /** Gives those proofs their old scripts again, or with no titles the whole file its old text. */
  restore(titles?: readonly string[]): void {
    const stays = ({ script = '' }: InScript): boolean => !!titles && !titles.includes(script);
    [this.substituted, this.rewritten] = [this.substituted.filter(stays), this.rewritten.filter(stays)];
    const [old = [], now = []] = [this.#original, this.document].map(({ proofs }) =>
      proofs.filter((proof) => titles?.includes(titleOf(proof))),
    );
    const { source } = this.#original;
    const splices = now.flatMap((proof, index) => {
      const was = old[index];
      return was
        ? { start: proof.statement.end, end: endOf(proof), text: source.text(was.statement.end, endOf(was)) }
        : [];
    });
    this.document = titles ? this.document.edit(splices) : this.#original;
  }

  /** The first error of each proof and command. Undefined if an import does not build. */
  async broken(bytes = this.bytes): Promise<Location[] | undefined> {
    const answer = await this.build.ask(this.unit.file, { kind: 'admits' }, bytes);
    return 'culprit' in answer ? undefined : (answer.outcome.broken ?? []);
  }

  /** Rocq's answer above the item or else at the end, or nothing if it refuses. */
  async query(command: Query, argument: string, item?: Item): Promise<string> {
    const operation = {
      kind: 'query' as const,
      place: item ? above(item) : {},
      commands: [command],
      argument,
      imports: [],
    };
    const answer = await this.build.ask(this.unit.file, operation, this.bytes);
    return 'culprit' in answer || answer.outcome.kind !== 'answered' ? '' : answer.outcome.output;
  }

  /** The names of the best few that `Search` finds above the item. */
  async search(pattern: string, item: Item): Promise<string[]> {
    const operation = {
      kind: 'search' as const,
      place: above(item),
      pattern,
      imports: [],
      from: [],
      projectModules: [],
    };
    const answer = await this.build.ask(this.unit.file, operation, this.bytes);
    const hits = 'culprit' in answer || answer.outcome.kind !== 'found' ? [] : answer.outcome.results;
    return hits.slice(0, MOST_HITS).map(({ name }) => name);
  }

  /** Whether one of the project's own libraries declares it, so that only an import is missing. */
  async isOffered(name: string): Promise<boolean> {
    return (await providersOf(this.build.graph, this.unit, name)).some((each) => each.name === name && each.isOwn);
  }

  async meaningOf(name: string, item?: Item): Promise<Located | undefined> {
    return meaningsOf(name, await this.query('Locate', name, item))[0];
  }

  /**
   * The name, or a longer one where a binder of the item or a nearer declaration may hide it. `path` is what it must
   * mean. Undefined if no spelling is safe.
   */
  async spellingIn(item: Item, name: string, path?: string): Promise<string | undefined> {
    const mayBeBound = !name.includes('.') && item.sentences.some(({ code }) => namesOf(code).includes(name));
    const meant = (path ?? mayBeBound) ? (await this.meaningOf(name, item))?.path : undefined;
    if (!mayBeBound && (meant ?? path) === path) return name;
    const parts = (path ?? meant)?.split('.') ?? [];
    for (let count = 2; count <= parts.length; count++) {
      const longer = parts.slice(-count).join('.');
      if ((await this.meaningOf(longer, item))?.path === parts.join('.')) return longer;
    }
    return undefined;
  }
}

function above({ statement: { source, start } }: Item): Place {
  const { line, column } = source.locate(start);
  return { position: { line: line - 1, character: column - 1 } };
}

/** One entry for each pair of names. */
export function totalled(substitutions: readonly Substitution[]): Substitution[] {
  const totals = new Map<string, Substitution>();
  for (const { from, to, count } of substitutions)
    totals.set(`${from} ${to}`, { from, to, count: count + (totals.get(`${from} ${to}`)?.count ?? 0) });
  return [...totals.values()];
}
