// Gives a broken file the imports that its unknown names lack, or whose hints its proofs miss.

import { leavingOutBroken } from '../../build/broken-proofs.js';
import { hasErrors } from '../../build/overlay.js';
import type { Gate, Intent } from '../../compare/gate.js';
import { installedLibrary, providersOf } from '../../index/providers.js';
import type { Repair } from '../../messages/changing.js';
import type { Location } from '../../messages/findings.js';
import { Document, isOpaque, scriptOf } from '../../syntax/document.js';
import { nameIn } from '../../syntax/errors.js';
import { THEOREMS } from '../../syntax/keywords.js';
import { mentionsOf } from '../../syntax/mentions.js';
import { titleOf } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Bytes } from '../../syntax/source.js';
import { requireLike } from '../import-form.js';
import { importAtTop } from '../move/requires.js';
import type { Draft } from '../port/draft.js';
import type { Known } from '../port/successors.js';

/** By the database that each fills. */
const HINT_LIBRARIES = { arith: 'Arith_base', zarith: 'ZArith', bool: 'Bool', datatypes: 'List' };

export class MissingImports {
  readonly added: Repair[] = [];
  readonly #tried = new Set<string>();

  constructor(
    private readonly draft: Draft,
    /** For the file with another text, above the files that have been repaired. */
    private readonly gateFor: (text: Bytes) => Gate,
    /** By each name that has gone, what it may have become. */
    private readonly renamed: () => ReadonlyMap<string, readonly string[]>,
    private readonly known: Pick<Known, 'missing' | 'moved'>,
  ) {}

  /** An import is kept if Rocq then knows the name, no more fails, and no statement means anything else. */
  async add(): Promise<boolean> {
    const { draft } = this;
    const unknownIn = (some: readonly Location[]): string[] =>
      some.flatMap(({ text = '' }) => nameIn(text, 'unknownName') ?? []);
    const [before, renamed] = [draft.bytes, this.renamed()];
    let broken = (await draft.broken()) ?? [];
    for (const name of new Set(unknownIn(broken))) {
      if (this.#tried.has(name) || !unknownIn(broken).includes(name) || renamed.get(lastPart(name))?.[0]) continue;
      this.#tried.add(name);
      if (this.known.missing?.has(lastPart(name))) continue;
      const mayBeLocal = !this.known.moved?.has(name);
      const offers = await providersOf(draft.build.graph, draft.unit, name, { mayBeLocal });
      const providers = offers.filter((each) => each.name === name && (mayBeLocal || each.isOwn));
      // Any lemma of that name will do in a proof. A value must get the one that it had, so there must be no choice.
      const hasChoice = !!providers[1] || renamed.has(lastPart(name));
      const usable = hasChoice && isInValue(draft.document, name) ? [] : providers;
      const lines = usable.map(({ library }) => requireLike(draft.build.graph, library, [draft.document]));
      for (const line of [...this.#loading(name), ...(await Promise.all(lines))]) {
        const extended = draft.document.edit(importAtTop(draft.document, [line]));
        const left = await draft.broken(extended.source.bytes);
        if (!left || !isBetter(left, broken, name) || !(await this.#keepsMeanings(line))) continue;
        this.#keep(line, extended, broken, left);
        broken = left;
        break;
      }
    }
    return draft.bytes !== before || this.#addHints(broken);
  }

  /** A name such as `Vector.t` needs no import, but its library may no longer come with another. */
  #loading(name: string): string[] {
    const { build, unit } = this.draft;
    const [qualifier = '', rest] = name.split('.');
    return rest && installedLibrary(build.graph, unit, qualifier) ? [`Require ${qualifier}.`] : [];
  }

  /** The standard library's files have come to load fewer others, and so to bring fewer hints. */
  async #addHints(broken: readonly Location[]): Promise<boolean> {
    const { draft } = this;
    const scripts = draft.document.proofs
      .filter((proof) => broken.some(({ name }) => name === titleOf(proof)))
      .map(scriptOf);
    for (const [database, library] of Object.entries(HINT_LIBRARIES)) {
      const user = new RegExp(String.raw`\bwith\s+(?:\w+\s+)*(?:${database}\b|\*)|\bintuition\b`);
      const isAbsent = broken.some(({ text = '' }) => nameIn(text, 'unknownDatabase') === database);
      if (this.#tried.has(library) || !(isAbsent || scripts.some((script) => user.test(script)))) continue;
      this.#tried.add(library);
      if ((await draft.query('Print', 'Libraries')).split(/\s+/).map(lastPart).includes(library)) continue;
      const line = `Require ${library}.`;
      const extended = draft.document.edit(importAtTop(draft.document, [line]));
      const left = await draft.broken(extended.source.bytes);
      const isOld = (failure: Location): boolean =>
        broken.some(({ name, text }) => (name ? name === failure.name : text === failure.text));
      if (!left || left.length >= broken.length || !left.every(isOld)) continue;
      // A file that names the database had that library's hints, and so did its tactics.
      if (!(await this.#keepsMeanings(line, isAbsent ? {} : undefined))) continue;
      this.#keep(line, extended, broken, left);
      return true;
    }
    return false;
  }

  #keep(line: string, extended: Document, broken: readonly Location[], left: readonly Location[]): void {
    const { file } = this.draft.unit;
    const mended = broken.filter((each) => each.name && !left.some((other) => other.name === each.name));
    if (!mended[0]) this.added.push({ file, proof: 'Require', line: 1, before: '', after: line, isCommand: true });
    this.added.push(
      ...mended.map((each) => ({ file, proof: each.name ?? '', line: each.line, before: '', after: line })),
    );
    this.draft.document = extended;
  }

  async #keepsMeanings(line: string, intent: Intent = { moves: [] }): Promise<boolean> {
    const { file } = this.draft.unit;
    const gate = await this.#withoutFailures();
    const document = gate && new Document(gate.build.bytesOf(file), file);
    const texts = document && new Map([[file, document.source.splice(importAtTop(document, [line]))]]);
    return !!texts && !(await gate.check(texts, intent)).errors[0];
  }

  /** A gate for the file as far as it has a meaning, so that what an import mends is no difference. */
  async #withoutFailures(): Promise<Gate | undefined> {
    const {
      bytes,
      unit: { file },
    } = this.draft;
    const { build } = this.gateFor(bytes);
    const text = await leavingOutBroken()(build, await build.graph.unit(file), bytes);
    const gate = text === undefined ? undefined : this.gateFor(text);
    return gate && !hasErrors((await gate.build.run([file])).get(file)) ? gate : undefined;
  }
}

/** An item may go on to fail for another name, but then no other may have come to fail. */
function isBetter(left: readonly Location[], broken: readonly Location[], name: string): boolean {
  const unknown = left.map(({ text = '' }) => nameIn(text, 'unknownName'));
  const wasAllUnknown = left.every((each, index) => unknown[index] ?? broken.some(({ text }) => text === each.text));
  return left.length < broken.length || (left.length === broken.length && !unknown.includes(name) && wasAllUnknown);
}

/** Whether anything but the script of a theorem mentions it. */
function isInValue(document: Document, name: string): boolean {
  return mentionsOf(document, new Set([lastPart(name)])).some(
    ({ item, sentence }) =>
      sentence === item.statement || item.kind !== 'proof' || !isOpaque(item) || !THEOREMS.has(item.statement.keyword),
  );
}
