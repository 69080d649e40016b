// Repairs the files of a build as it reaches them, so that each is repaired against its repaired imports.

import type { Blocked } from '../build/freshness.js';
import type { OverlayBuild, Placed, StandIn } from '../build/overlay.js';
import { admittingBroken, BrokenProofs, withAdmitted } from '../build/stand-ins.js';
import type { Unit } from '../build/unit.js';
import type { Change } from '../files/change-set.js';
import { providersOf } from '../index/providers.js';
import type { Repair } from '../messages/changing.js';
import type { Location } from '../messages/findings.js';
import type { Meaning } from '../messages/meaning.js';
import type { Progress } from '../messages/remarks.js';
import type { Operations } from '../messages/request.js';
import { Document } from '../syntax/document.js';
import { nameIn } from '../syntax/errors.js';
import { requireSentence } from '../syntax/imports.js';
import { itemsByName } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import type { Bytes } from '../syntax/source.js';
import { importAtTop } from './requires.js';
import type { Refactoring } from './trial.js';

export class Repairs {
  readonly #changes: Change[] = [];
  readonly #repaired: Repair[] = [];
  readonly #left = new BrokenProofs();

  /** Files other than the `wanted` ones only have their broken proofs taken on trust. */
  constructor(
    private readonly wanted: ReadonlySet<string>,
    private readonly request: Operations['repair'],
    private readonly progress: (progress: Progress) => void,
  ) {}

  readonly standIn: StandIn = async (build, unit, before) => {
    const { file } = unit;
    if (!this.wanted.has(file)) return admittingBroken()(build, unit, before);
    this.progress({ kind: 'repairing', path: file });
    const answer = await build.ask(
      file,
      { kind: 'repair', ...this.request },
      { bytes: await this.#withImports(build, unit, before) },
    );
    if ('culprit' in answer) return undefined;
    const { outcome, bytes: after = before } = answer;
    this.request.renamed = [...new Map([...this.request.renamed, ...outcome.renamed])];
    this.#repaired.push(...outcome.repaired);
    this.#left.add(file, outcome);
    if (after !== before) this.#changes.push({ path: file, before, after });
    return withAdmitted(
      after,
      outcome.proofs.map(({ line }) => line),
    );
  };

  conclusion(statuses: ReadonlyMap<string, Placed | Blocked>): Refactoring {
    const left = this.#left.among(statuses);
    return { outcome: { kind: 'repaired', repaired: this.#repaired, ...left }, changes: this.#changes };
  }

  /** An import is kept if fewer things fail with it, and no statement means anything else. */
  async #withImports(build: OverlayBuild, unit: Unit, original: Bytes): Promise<Bytes> {
    const { file } = unit;
    const brokenIn = async (bytes: Bytes): Promise<Location[] | undefined> => {
      const answer = await build.ask(file, { kind: 'admits' }, { bytes });
      return 'culprit' in answer ? undefined : answer.outcome.broken;
    };
    const known = new Set(this.request.renamed.flatMap(([name, successors]) => (successors[0] ? [name] : [])));
    let [bytes, broken] = [original, (await brokenIn(original)) ?? []];
    for (const name of new Set(broken.flatMap(({ text = '' }) => nameIn(text, 'unknownName') ?? []))) {
      const isMissing =
        broken.some(({ text = '' }) => nameIn(text, 'unknownName') === name) && !known.has(lastPart(name));
      for (const provider of isMissing ? await providersOf(build.graph, unit, name) : []) {
        const line = requireSentence(provider.library);
        const document = new Document(bytes, file);
        const extended = document.source.splice([importAtTop(document, [line])]);
        const left = provider.name === name && (await brokenIn(extended));
        if (!left || left.length >= broken.length || !(await keepsMeanings(build, file, bytes, extended))) continue;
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

/** Asked of the prover, since the file does not compile yet. */
async function keepsMeanings(build: OverlayBuild, file: string, before: Bytes, after: Bytes): Promise<boolean> {
  const namespace = (await build.graph.unit(file)).module.join('.');
  const typesIn = async (bytes: Bytes): Promise<Meaning[] | undefined> => {
    const declared = [...itemsByName(new Document(bytes)).keys()].map((name) => `${namespace}.${name}`);
    const answer = await build.ask(
      file,
      { kind: 'meanings', namespace, declared, theorems: [], pastFailures: true },
      { bytes },
    );
    return 'culprit' in answer ? undefined : answer.outcome.meanings;
  };
  const [old, now] = [await typesIn(before), await typesIn(after)];
  // A statement that failed without the import had no meaning to keep.
  const globalsOf = ({ type, body }: Meaning): string =>
    [...new Set([...type.globals, ...(body?.globals ?? [])])].sort().join();
  return (
    !!old &&
    old.every((each) =>
      now?.some(
        (other) =>
          other.path === each.path &&
          (each.body
            ? globalsOf(other) === globalsOf(each)
            : other.type.globals.every((path) => each.type.globals.includes(path))),
      ),
    )
  );
}
