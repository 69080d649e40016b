// Repairs the files of a build as it reaches them, so that each is repaired against its repaired imports.

import type { OverlayBuild, Fallback } from '../../build/overlay.js';
import { admittingBroken, BrokenProofs, withAdmitted } from '../../build/broken-proofs.js';
import type { Unit } from '../../build/unit.js';
import type { Difference } from '../../compare/differences.js';
import type { Gate } from '../../compare/gate.js';
import { providersOf } from '../../index/providers.js';
import type { Repair } from '../../messages/changing.js';
import type { Location } from '../../messages/findings.js';
import type { Notice, Progress } from '../../messages/remarks.js';
import type { Operations } from '../../messages/request.js';
import { Document, endOf, isOpaque, sectionsWithVariables } from '../../syntax/document.js';
import { nameIn } from '../../syntax/errors.js';
import { requireSentence } from '../../syntax/imports.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { mentionsOf } from '../../syntax/mentions.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Bytes, Span } from '../../syntax/source.js';
import { importAtTop } from '../move/requires.js';
import { type Refactoring, refusal } from '../planning.js';

export class Repairs {
  readonly #texts = new Map<string, Bytes>();
  readonly #repaired: Repair[] = [];
  readonly #notices: Notice[] = [];
  readonly #left = new BrokenProofs();

  /** Files other than the `wanted` ones only have their broken proofs taken on trust. */
  constructor(
    private readonly gate: Gate,
    private readonly wanted: ReadonlySet<string>,
    private readonly request: Operations['repair'],
    private readonly progress: (progress: Progress) => void,
  ) {}

  readonly #fallback: Fallback = async (build, unit, before) => {
    const { file } = unit;
    if (!this.wanted.has(file)) return admittingBroken()(build, unit, before);
    this.progress({ kind: 'repairing', path: file });
    const answer = await build.ask(
      file,
      { kind: 'repair', ...this.request },
      await this.#withImports(build, unit, before),
    );
    if ('culprit' in answer) return undefined;
    const { outcome, bytes: after = before } = answer;
    this.request.renamed = [...new Map([...this.request.renamed, ...outcome.renamed])];
    this.#repaired.push(...outcome.repaired);
    this.#notices.push(...(outcome.notices ?? []));
    this.#left.add(file, outcome);
    if (after !== before) this.#texts.set(file, after);
    return withAdmitted(
      after,
      outcome.proofs.map(({ line }) => line),
    );
  };

  /** Repairs the wanted files, and puts all of it through the gate. */
  async plan(): Promise<Refactoring> {
    const left = this.#left.among(await this.gate.build.with(new Map(), this.#fallback).run([...this.wanted]));
    const { errors, changes } = await this.gate.check(this.#texts, { allows: isIntended });
    const { gate, wanted, request, progress } = this;
    const [repaired, notices] = [this.#repaired, this.#notices];
    if (!errors[0]) return { outcome: { kind: 'repaired', repaired, notices, ...left }, changes };
    // The users of a lemma may still give it a variable that its new proof does not need.
    const mayLackVariables = !request.keepsVariables && notices.some(({ kind }) => kind === 'fewerVariables');
    return mayLackVariables
      ? new Repairs(gate, wanted, { ...request, keepsVariables: true }, progress).plan()
      : refusal(...errors);
  }

  async #keepsMeanings(file: string, bytes: Bytes, line: string): Promise<boolean> {
    const gate = await withoutFailures(this.gate, this.#texts, file, bytes);
    const document = gate && new Document(gate.build.bytesOf(file), file);
    const texts = document && new Map([[file, document.source.splice([importAtTop(document, [line])])]]);
    return !!texts && !(await gate.check(texts, { moves: [] })).errors[0];
  }

  /** An import is kept if fewer things fail with it, and no statement means anything else. */
  async #withImports(build: OverlayBuild, unit: Unit, original: Bytes): Promise<Bytes> {
    const { file } = unit;
    const brokenIn = async (bytes: Bytes): Promise<Location[] | undefined> => {
      const answer = await build.ask(file, { kind: 'admits' }, bytes);
      return 'culprit' in answer ? undefined : answer.outcome.broken;
    };
    const known = new Set(this.request.renamed.flatMap(([name, successors]) => (successors[0] ? [name] : [])));
    const gone = new Set(this.request.renamed.map(([name]) => name));
    let [bytes, broken] = [original, (await brokenIn(original)) ?? []];
    for (const name of new Set(broken.flatMap(({ text = '' }) => nameIn(text, 'unknownName') ?? []))) {
      const isMissing =
        broken.some(({ text = '' }) => nameIn(text, 'unknownName') === name) && !known.has(lastPart(name));
      const providers = isMissing ? await providersOf(build.graph, unit, name) : [];
      // Any lemma of that name will do in a proof. A value must get the one that it had, so there must be no choice.
      const hasChoice = providers.filter((each) => each.name === name).length > 1 || gone.has(lastPart(name));
      for (const provider of hasChoice && isInValue(new Document(bytes), name) ? [] : providers) {
        const line = requireSentence(provider.library);
        const document = new Document(bytes, file);
        const extended = document.source.splice([importAtTop(document, [line])]);
        const left = provider.name === name && (await brokenIn(extended));
        if (!left || left.length >= broken.length || !(await this.#keepsMeanings(file, bytes, line))) continue;
        const mended = broken.filter((each) => each.name && !left.some((other) => other.name === each.name));
        this.#repaired.push(
          ...mended.map((each) => ({ file, proof: each.name ?? '', line: each.line, before: '', after: line })),
        );
        [bytes, broken] = [extended, left];
        break;
      }
    }
    return bytes;
  }
}

/**
 * The gate sees a broken proof as admitted, and so as taking every variable of its section. The worker has held each
 * new proof to the variables and assumptions of the old script.
 */
function isIntended({ kind, old, subject: { item }, part, assumption }: Difference): boolean {
  if (assumption) return old?.status === 'assumed';
  const losesVariables = part === 'type' && item?.kind === 'proof' && sectionsWithVariables(item).length > 0;
  return kind === 'generalised' || (losesVariables && kind === 'statement_changed');
}

/** Whether anything but the script of a theorem mentions it. */
function isInValue(document: Document, name: string): boolean {
  return mentionsOf(document, new Set([lastPart(name)])).some(
    ({ item, sentence }) =>
      sentence === item.statement || item.kind !== 'proof' || !isOpaque(item) || !THEOREMS.has(item.statement.keyword),
  );
}

/** A gate for the file as far as it has a meaning: its broken proofs are admitted, and its failing commands are left out. */
async function withoutFailures(
  gate: Gate,
  texts: ReadonlyMap<string, Bytes>,
  file: string,
  bytes: Bytes,
): Promise<Gate | undefined> {
  const trial = gate.within(new Map([...texts, [file, bytes]]));
  const status = (await trial.build.run([file])).get(file);
  if (status && !('culprit' in status)) {
    const lines = status.errors && (await failingLines(trial.build, file));
    return lines ? gate.within(new Map([...texts, [file, withAdmitted(bytes, lines)]])) : trial;
  }
  const { items, source } = new Document(bytes, file);
  const [error] = status?.culprit === file ? status.diagnostics : [];
  const isBefore = ({ start }: Span): boolean => {
    const { line, column } = source.locate(start);
    return !!error && (line < error.line || (line === error.line && column <= error.column));
  };
  const item = items.findLast(({ statement }) => isBefore(statement));
  if (!item) return undefined;
  const script = item.kind === 'proof' && item.terminator?.keyword !== 'Admitted' ? item.sentences[1] : undefined;
  const splice =
    script && isBefore(script) ? { start: script.start, text: 'Admitted.' } : { start: item.statement.start, text: '' };
  return withoutFailures(gate, texts, file, source.splice([{ ...splice, end: endOf(item) }]));
}

async function failingLines(build: OverlayBuild, file: string): Promise<number[]> {
  const answer = await build.ask(file, { kind: 'admits' });
  return 'culprit' in answer
    ? []
    : answer.outcome.proofs.flatMap(({ status, line }) => (status === 'failed' ? [line] : []));
}
