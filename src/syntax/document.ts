// A file as a sequence of commands and proofs, each in its sections and modules.

import { mentionsAdmit } from './admit-forms.js';
import {
  declaredNames,
  isFollowedByScript,
  isObligation,
  mayOweObligations,
  opensBlock,
  opensProof,
} from './declarations.js';
import { COMMANDS, EXTERNAL, QUERIES, VARIABLES } from './keywords.js';
import { type Joins, split } from './lexer.js';
import { identifiers, type Sentence } from './sentence.js';
import { type Bytes, Source, type Splice } from './source.js';

export interface Block {
  kind: 'Section' | 'Module';
  name: string;
  opener: Sentence;
  closer?: Sentence;
  hasVariables: boolean;
}

interface ItemBase {
  /** Its place among the document's items; a nested proof has that of the proof around it. */
  index: number;
  statement: Sentence;
  /** The statement and all that belongs to it. */
  sentences: Sentence[];
  blocks: readonly Block[];
  /** Kept by `qualifiedNames`. */
  names?: string[];
}

export interface Command extends ItemBase {
  kind: 'command';
}

export interface Proof extends ItemBase {
  kind: 'proof';
  header?: Sentence;
  body: Sentence[];
  terminator?: Sentence;
  /** For an obligation, the definition that owes it. */
  program?: string;
  /** Where the sentence after it starts. */
  limit: number;
  nested: Proof[];
  /** For a nested proof, the sentences of the outer one that come before it. */
  nestedAfter?: () => Sentence[];
  /** What a `Proof using` would have to list, if an earlier build has shown that. */
  variables?: () => string | undefined;
}

/** What Rocq has shown of a file's syntax, which no rule can know. */
export interface LearntSyntax {
  joins?: Joins;
  /** The codes of commands that open a proof. */
  openers?: ReadonlySet<string>;
}

export type Item = Command | Proof;

/** Each item holds the list of its blocks, so memory grows with the square of the depth. */
const DEEPEST_BLOCK = 1000;

export class Document {
  readonly source: Source;
  readonly sentences: Sentence[];
  readonly items: Item[] = [];
  /** Nested ones included. */
  readonly proofs: Proof[] = [];
  readonly #nesting: boolean;
  readonly #tokens = new Set<string>();

  constructor(
    bytes: Bytes,
    file = '',
    private readonly learnt: LearntSyntax = {},
  ) {
    this.source = new Source(bytes, file);
    this.sentences = split(this.source, learnt.joins, Infinity, this.source.start, this.#tokens);
    this.#nesting =
      bytes.includes('Nested') && this.sentences.some(({ code }) => /Set Nested Proofs Allowed/.test(code));
    this.#readItems();
  }

  edit(splices: readonly Splice[]): Document {
    return splices.length === 0 ? this : new Document(this.source.splice(splices), this.source.file, this.learnt);
  }

  /** The proof as `source` has it, which differs from the proof's own text only before its end. Nothing else is read. */
  reread(proof: Proof, source: Source, start = proof.statement.start): Proof {
    if (source === proof.statement.source) return proof;
    const limit = proof.limit + source.bytes.length - proof.statement.source.bytes.length;
    const sentences = split(source, this.learnt.joins, limit - 1, start, this.#tokens);
    const { index, blocks, program, nestedAfter, statement } = proof;
    return {
      ...this.#readProof(sentences, 0, sentences[0] ?? statement, { index, blocks, nestedAfter }),
      program,
      limit,
    };
  }

  /** The proof whose text holds the offset; of nested ones, the innermost. */
  proofAt(offset: number): Proof | undefined {
    return this.proofs.findLast((proof) => {
      const end = proof.terminator?.end ?? (this.items[proof.index + 1]?.statement.start ?? Infinity) - 1;
      return proof.statement.start <= offset && offset <= end;
    });
  }

  #readItems(): void {
    const { sentences } = this;
    let blocks: readonly Block[] = [];
    let program: string | undefined;
    for (let at = 0, statement; (statement = sentences[at]);) {
      if (mayOweObligations(statement)) program = declaredNames(statement)[0] ?? `(${statement.keyword})`;
      const index = this.items.length;
      const item: Item =
        this.#opens(statement, sentences[at + 1]) || isFollowedByScript(statement, sentences[at + 1])
          ? this.#readProof(sentences, at, statement, { index, blocks })
          : { kind: 'command', index, statement, sentences: [statement], blocks };
      if (item.kind === 'proof') {
        if (isObligation(statement)) item.program = /\bof ([^ .]+)/.exec(statement.code)?.[1] ?? program;
        this.proofs.push(item, ...item.nested);
      }
      this.items.push(item);
      blocks = blocksAfter(item);
      at += item.sentences.length;
    }
  }

  #opens(sentence: Sentence, following?: Sentence): boolean {
    const { openers } = this.learnt;
    if (openers?.size && openers.has(sentence.code)) return true;
    return sentence.keyword !== '' && opensProof(sentence, following);
  }

  #readProof(
    sentences: readonly Sentence[],
    first: number,
    statement: Sentence,
    { index, blocks, nestedAfter }: Pick<Proof, 'index' | 'blocks' | 'nestedAfter'>,
  ): Proof {
    let at = first + 1;
    const header = sentences[at]?.isHeader ? sentences[at++] : undefined;
    const [bodyStart, nested] = [at, [] as Proof[]];
    let [nestedEnd, terminator] = [at, undefined as Sentence | undefined];
    for (let sentence; (sentence = sentences[at]); at++) {
      if (!sentence.keyword) continue;
      if (sentence.isTerminator) terminator = sentence;
      if (sentence.isTerminator || /^(?:Section|Module|End)$/.test(sentence.keyword)) break;
      if (!this.#opens(sentence, sentences[at + 1])) continue;
      if (!this.#nesting || nestedAfter) break;
      const start = at;
      const inner = this.#readProof(sentences, at, sentence, {
        index,
        blocks,
        nestedAfter: () => sentences.slice(first, start),
      });
      nested.push(inner);
      at += inner.sentences.length - 1;
      nestedEnd = at + 1;
    }
    // The commands after an unfinished script belong to the file, not to the proof.
    while (!terminator && at > nestedEnd && sentences[at - 1]?.keyword) at--;
    const end = terminator ? at + 1 : at;
    const [body, own, limit] = [
      sentences.slice(bodyStart, at),
      sentences.slice(first, end),
      sentences[end]?.start ?? Infinity,
    ];
    return {
      kind: 'proof',
      index,
      statement,
      sentences: own,
      blocks,
      header,
      body,
      terminator,
      limit,
      nested,
      nestedAfter,
    };
  }
}

/** The sections and modules that are open once an item has run. */
function blocksAfter(item: Item): readonly Block[] {
  const { statement: sentence, blocks } = item;
  const innermost = blocks.at(-1);
  if (innermost && sentence.keyword === 'End' && sentence.head.rest.replace(/ ?\.$/, '') === innermost.name) {
    innermost.closer = sentence;
    return blocks.slice(0, -1);
  }
  const assumes = ({ keyword }: Sentence): boolean => VARIABLES.has(keyword) || keyword === 'Let';
  if (innermost) innermost.hasVariables ||= item.sentences.some(assumes) || mayDoAnything(item);
  const opened = blocks.length < DEEPEST_BLOCK && opensBlock(sentence);
  return opened ? [...blocks, { ...opened, opener: sentence, hasVariables: false }] : blocks;
}

/** Whether it runs text or code that is not here: a loaded file, or the command of a plugin. */
export function mayDoAnything({ statement, sentences }: Item): boolean {
  const isUnknown = !COMMANDS.has(statement.keyword) && !statement.undone;
  return isUnknown || sentences.some(({ keyword }) => keyword === 'HB' || EXTERNAL.has(keyword));
}

export function endOf(item: Item): number {
  return (item.sentences.at(-1) ?? item.statement).end;
}

/** The items from an index on, up to the first proof that has no terminator. */
export function* completeItems(items: readonly Item[], from: number): Generator<Item> {
  for (let at = from, item; (item = items[at]) && (item.kind === 'command' || item.terminator); at++) yield item;
}

/** The statement and the `Proof` sentence: what stays when the script goes. */
export function opening(proof: Proof): Sentence[] {
  return proof.header ? [proof.statement, proof.header] : [proof.statement];
}

export function isFinished({ terminator }: Proof): boolean {
  return terminator !== undefined && terminator.keyword !== 'Admitted' && terminator.keyword !== 'Abort';
}

export function isAborted(item: Item): boolean {
  return item.kind === 'proof' && item.terminator?.keyword === 'Abort';
}

/** Whether its text leaves something unproved. An aborted proof claims nothing. */
export function isUnfinished(proof: Proof): boolean {
  const { body, terminator } = proof;
  const restart = body.findLastIndex(({ keyword, undone }) => keyword === 'Restart' && !undone);
  return terminator?.keyword !== 'Abort' && (!isFinished(proof) || body.findLastIndex(mentionsAdmit) > restart);
}

/** Whether nothing in the script can be seen from outside it: the term is opaque, and no command has an effect. */
export function isOpaque({ statement, terminator, body }: Proof): boolean {
  const opaque = terminator?.keyword === 'Qed' || terminator?.keyword === 'Admitted';
  // The script of a `Derive` gives a value too.
  return (
    opaque && statement.keyword !== 'Derive' && body.every(({ keyword }) => keyword === '' || QUERIES.has(keyword))
  );
}

/** The enclosing sections whose variables a proof may come to depend on. */
export function sectionsWithVariables({ blocks }: Item): Block[] {
  return blocks.filter((block) => block.kind === 'Section' && block.hasVariables);
}

/** In `Proof with auto using I` the word belongs to the tactic, so one that follows `with` never counts. */
export function declaresUsing({ header, statement }: Proof): boolean {
  return !!header?.head.rest.startsWith('using') || identifiers(statement.head.attributes).includes('using');
}

export function isLocal({ statement: { head, keyword }, blocks }: Item): boolean {
  return /\b[Ll]ocal\b/.test(head.attributes) || (keyword === 'Hint' && blocks.at(-1)?.kind === 'Section');
}

/** All that follows its statement. */
export function scriptOf(proof: Proof): string {
  return proof.statement.source.text(proof.statement.end, endOf(proof)).trim();
}

/** Whether it opens one, or gives a module in a single sentence. */
export function isModuleOrSection({ statement }: Item): boolean {
  return /^(?:Section|Module)$/.test(statement.keyword);
}

/** The `End` of the module or section that the item opens. */
export function closerOf({ items }: Document, { index, statement }: Item): Sentence | undefined {
  return items[index + 1]?.blocks.find(({ opener }) => opener === statement)?.closer;
}

/** Whether one of the others opens a block that holds it. */
export function isInBlockOf({ blocks }: Item, others: readonly Item[]): boolean {
  return others.some(({ statement }) => blocks.some(({ opener }) => opener === statement));
}

/** Such a notation is used without a name that could show it. */
export function isSymbolicNotation({ statement: { keyword, head } }: Item): boolean {
  return /^(?:Notation|Infix)$/.test(keyword) && head.rest.startsWith('"');
}
