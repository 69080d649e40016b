// What the toolchain from which a project is ported still knows: what a lost name was, and what each declaration said.

import type { Gate } from '../../compare/gate.js';
import { type Declaration, ownerIn, pathIn, type Tables } from '../../declarations/tables.js';
import type { Substitution } from '../../messages/changing.js';
import type { Notice } from '../../messages/remarks.js';
import type { Toolchain } from '../../project/toolchain.js';
import type { Term } from '../../questions/shapes.js';
import { lastPart } from '../../syntax/sentence.js';

export class FormerBuild {
  readonly #gate: Gate;
  readonly #version: string;

  constructor(gate: Gate, toolchain: Toolchain) {
    [this.#gate, this.#version] = [gate.under(toolchain), toolchain.version];
  }

  /** Rocq's answer at the end of the file's old text, on one line. Empty if it refuses. */
  async query(file: string, command: 'About' | 'Check', argument: string): Promise<string> {
    const answer = await this.#gate.build.query(file, command, argument);
    return 'culprit' in answer || answer.kind !== 'answered' ? '' : answer.output.replace(/\s+/g, ' ');
  }

  /** Compares what the old texts declare there with what the new ones declare here, but for the names that were replaced. */
  async comparedWith(now: Tables, files: readonly string[], substituted: readonly Substitution[]): Promise<Notice> {
    const successors = new Set(substituted.map(({ from, to }) => `${lastPart(from)} ${lastPart(to)}`));
    const isSameGlobal = (was: string, is = ''): boolean => {
      const [old, name] = [was, is].map((id) => lastPart(pathIn(id)));
      // An installed name may have moved, as from `Coq` to `Corelib`.
      return was === is || (!ownerIn(was) && !ownerIn(is) && old === name) || successors.has(`${old} ${name}`);
    };
    const isSame = (was?: Term, is?: Term): boolean =>
      was?.digest === is?.digest && (was?.globals ?? []).every((id, index) => isSameGlobal(id, is?.globals[index]));
    const isKept = (was: Declaration, is?: Declaration): boolean =>
      !!is && isSame(was.type, is.type) && (was.proof || isSame(was.body, is.body));

    const [differing, unknown] = [[] as string[], [] as string[]];
    let same = 0;
    const tables = await Promise.all(files.map((file) => Promise.all([this.#gate.tables.of(file), now.of(file)])));
    for (const [index, [before, after]] of tables.entries()) {
      if (!before || !after) unknown.push(files[index] ?? '');
      const byId = new Map(after?.declarations.map((each) => [each.id, each]));
      for (const was of (after && before?.declarations.filter(({ item }) => item)) ?? [])
        if (isKept(was, byId.get(was.id))) same++;
        else differing.push(was.path);
    }
    return { kind: 'comparedWithFormer', version: this.#version, same, differing, unknown };
  }
}
