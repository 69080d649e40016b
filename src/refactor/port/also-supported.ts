// Holds a port to a second toolchain that the project supports: nothing that works there may stop working.

import { hasErrors } from '../../build/overlay.js';
import type { Gate } from '../../compare/gate.js';
import { type Diagnostic, isError, type Location } from '../../messages/findings.js';
import type { Notice } from '../../messages/remarks.js';
import type { Toolchain } from '../../project/toolchain.js';
import type { Bytes } from '../../syntax/source.js';

type Texts = ReadonlyMap<string, Bytes>;

export class AlsoSupported {
  readonly version: string;
  readonly #gate: Gate;

  constructor(gate: Gate, toolchain: Toolchain) {
    [this.#gate, this.version] = [gate.under(toolchain), toolchain.version];
  }

  /** The proofs and commands that fail there with `bytes`, and do not today. `texts` are the edits to its imports. */
  async brokenBy(texts: Texts, file: string, bytes: Bytes): Promise<Location[]> {
    const build = this.#gate.build.with(texts);
    const [was, is] = await Promise.all([undefined, bytes].map((text) => build.ask(file, { kind: 'admits' }, text)));
    if (!was || !is || 'culprit' in was) return [];
    if ('culprit' in is) return [{ file, line: is.diagnostics[0]?.line ?? 1 }];
    const keyOf = ({ name, text }: Location): string | undefined => name ?? text;
    const old = new Set(was.outcome.broken?.map(keyOf));
    return is.outcome.broken?.filter((each) => !old.has(keyOf(each))) ?? [];
  }

  /** Gives the errors there of any text of a file, above those edits. */
  checker(texts: Texts): (file: string, bytes: Bytes) => Promise<Diagnostic[]> {
    const build = this.#gate.build.with(texts);
    return async (file, bytes) => {
      const answer = await build.ask(file, { kind: 'check' }, bytes);
      return ('culprit' in answer ? answer : answer.outcome).diagnostics?.filter(isError) ?? [];
    };
  }

  /** Builds all that the edits reach. The main gate has judged what they mean. */
  async confirm(texts: Texts, files: readonly string[]): Promise<{ errors: Diagnostic[]; notice: Notice }> {
    const { errors, build } = await this.#gate.check(texts, { allows: ({ kind }) => kind !== 'now_admitted' });
    const statuses = await build.run(files);
    const failing = files.filter((file) => hasErrors(statuses.get(file)));
    return { errors, notice: { kind: 'alsoBuilds', version: this.version, count: files.length, failing } };
  }
}
