// Mends what needs no search in a broken file: its libraries, the names that have successors, and syntax that has gone.

import type { Location } from '../../messages/findings.js';
import { remember } from '../../messages/remember.js';
import { endOf, type Item, sectionsWithVariables } from '../../syntax/document.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { isKind, lostNameIn } from '../../syntax/errors.js';
import { mayBind, namesIn } from '../../syntax/mentions.js';
import { coversLine } from '../../syntax/names.js';
import { namesDatabase } from '../../syntax/tactics.js';
import { mendDisplays } from './displays.js';
import type { Draft, Edit } from './draft.js';
import { qualifyHidden } from './hidden-names.js';
import { mendLibraries } from './libraries.js';
import { removedAs, TACTICS } from './removed.js';
import { rewritesOf } from './rewrites.js';
import { mendStructures } from './structures.js';
import { type Known, type Successors, successorsOf } from './successors.js';

/** No script would give a hypothesis such a name. */
const SURELY_GLOBAL = /[._]/;
/** What stands before a name that is being declared, and before a tactic. */
const DECLARES =
  /^(?:#\[[^\]]*\]\s*)?(?:(?:Local|Global|Program)\s+)*(?:Ltac|Lemma|Theorem|Definition|Fixpoint|Notation)\s+$/;
const BEFORE_TACTIC = /(?:^|[;[|]|=>|:=|\b(?:try|repeat|progress|by|now))(?:\s|\(\*[^]*?\*\))*$/;

const SERVES_PROOFS = /^(?:Ltac|Tactic|Hint)$/;

type Failure = Location & { item: Item };

export class Porting {
  /** By the name that has gone. */
  readonly successors = new Map<string, Successors>();
  /** The rewrites that have been tried, each with its old text. */
  readonly #tried = new Set<string>();
  readonly #lookedUp = new Set<string>();

  constructor(
    private readonly draft: Draft,
    private readonly known: Known,
    /** Adds the imports that names lack, and says whether it has. */
    private readonly addImports: () => Promise<boolean>,
    private readonly isStopped: () => boolean,
  ) {}

  /** Each round gets past one error of each item. Says whether anything has changed. */
  async run(usesLastResorts = false): Promise<boolean> {
    const { draft } = this;
    const before = draft.bytes;
    await mendLibraries(draft);
    while (!this.isStopped()) {
      const failures = await this.#failures();
      const isMended =
        this.#dropEllipses(failures) ||
        (await mendStructures(draft, failures, this.known.isUsed)) ||
        (await this.#substitute(failures, usesLastResorts)) ||
        (await this.#rewrite(failures)) ||
        mendDisplays(draft, failures) ||
        (await this.addImports()) ||
        (await qualifyHidden(draft, failures));
      if (!isMended) break;
    }
    return draft.bytes !== before;
  }

  async #failures(): Promise<Failure[]> {
    const { items } = this.draft.document;
    return ((await this.draft.broken()) ?? []).flatMap((failure) => {
      const there = items.filter((item) => coversLine(item, failure.line));
      const unknown = lostNameIn(failure.text ?? '');
      const spells = ({ sentences }: Item): boolean => sentences.flatMap(namesIn).some(({ name }) => name === unknown);
      const item = there.find(spells) ?? there[0];
      return item ? { ...failure, item } : [];
    });
  }

  /** Without `Proof with`, they have never done anything. */
  #dropEllipses(failures: readonly Failure[]): boolean {
    const sentences = failures.flatMap(({ item, text = '' }) =>
      isKind(text, 'uselessEllipsis') ? item.sentences : [],
    );
    const edits = sentences.flatMap((sentence) =>
      sentence.code.endsWith('...') ? { start: sentence.end - 2, end: sentence.end, text: '', sentence } : [],
    );
    this.draft.apply(edits);
    return edits.length > 0;
  }

  async #substitute(failures: readonly Failure[], usesLastResorts: boolean): Promise<boolean> {
    const { draft, successors } = this;
    const { items } = draft.document;
    const isTactic = ({ statement }: Item): boolean => statement.keyword === 'Ltac';
    const tactics = new Set(items.filter(isTactic).flatMap(shortNamesOf));
    const declared = new Map(
      items
        .toReversed()
        .flatMap((item) => (isTactic(item) ? [] : shortNamesOf(item).map((name) => [name, item.index] as const))),
    );
    const edits = new Map<number, Edit>();
    for (const { item, text: message = '' } of failures) {
      // One that the file declares above is unknown only because that declaration fails.
      const isOwn = (name: string): boolean => (declared.get(name) ?? Infinity) < item.index;
      const [lost, spellings] = [lostNameIn(message), new Map<string, Promise<string | undefined>>()];
      const bound = new Map<string, boolean>();
      if (lost && !successors.has(lost) && !isOwn(lost))
        successors.set(lost, await successorsOf(draft, lost, { item, message }, this.known));
      for (const name of await this.#hiddenByError(item))
        if (!declared.has(name))
          successors.set(name, await successorsOf(draft, name, { item, message: '' }, this.known));
      for (const sentence of item.sentences)
        for (const { name: from, start, end } of namesIn(sentence)) {
          const text = successorIn(item, successors.get(from), usesLastResorts);
          const isLost = from === lost || (SURELY_GLOBAL.test(from) && !declared.has(from));
          if (TACTICS.has(from) && !mayGetOtherSolver(item)) continue;
          if (!text || !isLost || isOwn(from) || this.#leadsBack(from, text)) continue;
          if (remember(bound, from, () => mayBind(item, from))) continue;
          const before = sentence.source.text(sentence.start, start);
          const isNamesake =
            DECLARES.test(before) || namesDatabase(before) || (tactics.has(from) && BEFORE_TACTIC.test(before));
          if (isNamesake) continue;
          const { exact, path } = successors.get(from) ?? {};
          const safe =
            text === exact && !TACTICS.has(from)
              ? await remember(spellings, from, () => draft.spellingIn(item, text, path))
              : text;
          if (safe) edits.set(start, { start, end, text: safe, from });
        }
    }
    const fitting = await this.#thatParse([...edits.values()], failures);
    draft.apply(fitting);
    return fitting.length > 0;
  }

  /** A qualified name does not parse where a notation binds the old one. Such an item is left as it is. */
  async #thatParse(edits: readonly Edit[], failures: readonly Failure[]): Promise<Edit[]> {
    const left = edits[0] && (await this.draft.broken(this.draft.document.source.splice(edits)));
    const isUnparsed = ({ text = '' }: Location): boolean => isKind(text, 'notBinder');
    const harmed = failures.filter(
      (failure) => !isUnparsed(failure) && left?.some((each) => each.line === failure.line && isUnparsed(each)),
    );
    return edits.filter(
      ({ start }) => !harmed.some(({ item }) => item.statement.start <= start && start < endOf(item)),
    );
  }

  /** The removed names in an item that Rocq does not come to, since it stops at the first error. */
  async #hiddenByError(item: Item): Promise<string[]> {
    const hidden: string[] = [];
    for (const { name } of item.sentences.flatMap(namesIn)) {
      if (!SURELY_GLOBAL.test(name) || this.successors.has(name) || this.#lookedUp.has(name)) continue;
      this.#lookedUp.add(name);
      const mayHaveGone = this.known.renames.has(name) || !!(await removedAs(name))[0];
      if (mayHaveGone && !(await this.draft.meaningOf(name, item))) hidden.push(name);
    }
    return hidden;
  }

  /** The caller's renames may go round in a circle. */
  #leadsBack(from: string, successor: string): boolean {
    const chain = new Set([successor]);
    for (const name of chain) chain.add(this.successors.get(name)?.exact ?? name);
    return chain.has(from);
  }

  /** Tries one proposal for each failing sentence at a time, and keeps those with which its error goes. */
  async #rewrite(failures: readonly Failure[]): Promise<boolean> {
    const { draft } = this;
    const { sentences, source } = draft.document;
    const proposals = failures.flatMap(({ item, line, text = '' }) =>
      item.sentences
        .filter((each) => each.line === line)
        .map((sentence) => ({
          sentence,
          error: text,
          texts: rewritesOf(sentence, text, item, sentences[sentences.indexOf(sentence) + 1]),
        })),
    );
    const kept = new Map<number, Edit>();
    for (;;) {
      const round = proposals.flatMap(({ sentence, error, texts }) => {
        const key = (text: string): string => `${sentence.line} ${sentence.code} ${text}`;
        const text = texts.find((each) => !this.#tried.has(key(each)));
        if (text === undefined) return [];
        this.#tried.add(key(text));
        // The lines stay where they are, so that errors can be told apart.
        const breaks = '\n'.repeat(Math.max(0, sentence.text.split('\n').length - text.split('\n').length));
        return { edit: { start: sentence.start, end: sentence.end, text, sentence }, error, breaks };
      });
      if (!round[0]) break;
      const left = await draft.broken(
        source.splice(round.map(({ edit, breaks }) => ({ ...edit, text: edit.text + breaks }))),
      );
      for (const { edit, error } of left ? round : []) {
        const now = left?.find(({ line }) => line === edit.sentence.line)?.text;
        const isNextError =
          !!now && now !== error && (!!lostNameIn(now) || isKind(now, 'unknownBinder') || isKind(now, 'unfitHint'));
        if (!now || isNextError) kept.set(edit.start, edit);
      }
      if (kept.size > 0) break;
    }
    draft.apply([...kept.values()]);
    return kept.size > 0;
  }
}

/** Only a script can clear the variables of a section that another solver would take. */
function mayGetOtherSolver(item: Item): boolean {
  const isScript = item.kind === 'proof' && !item.program && !/^(?:Next|Obligation)$/.test(item.statement.keyword);
  return isScript || SERVES_PROOFS.test(item.statement.keyword) || !sectionsWithVariables(item)[0];
}

/** In a proof the search for repairs chooses among the likely ones. A tactic or a hint has no goal to try them on. */
function successorIn(item: Item, found: Successors | undefined, usesLastResorts: boolean): string | undefined {
  if (item.kind === 'proof') return found?.exact ?? (usesLastResorts ? found?.lastResort : undefined);
  const servesProofs = SERVES_PROOFS.test(item.statement.keyword);
  return found?.exact ?? found?.lastResort ?? (servesProofs ? found?.likely[0] : undefined);
}
