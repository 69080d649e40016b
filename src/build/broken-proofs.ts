// The texts that let a build go on past a broken file.

import { type Diagnostic, errorAt, type ProofEntry } from '../messages/findings.js';
import type { Admissions, Outcome } from '../messages/outcome.js';
import { Document, isOpaque } from '../syntax/document.js';
import { admitting } from '../syntax/layout.js';
import { titleOf } from '../syntax/names.js';
import { type Bytes, Source } from '../syntax/source.js';
import type { Blocked } from './freshness.js';
import { type BuiltFile, type Fallback, hasErrors, type OverlayBuild } from './overlay.js';

/** Admits those of the opaque proofs that have failed. No line moves. */
export function withAdmitted(bytes: Bytes, { proofs: entries, scripts }: Admissions & { proofs: ProofEntry[] }): Bytes {
  const { proofs, source } = new Document(bytes);
  const broken = entries
    .flatMap(({ name, line, status }) => {
      const there = status === 'failed' ? proofs.filter(({ statement }) => statement.line === line) : [];
      return there.some((proof) => titleOf(proof) === name) ? there.filter((proof) => titleOf(proof) === name) : there;
    })
    .filter(
      (proof, index, all) =>
        (!proof.terminator || isOpaque(proof)) && !proof.nestedAfter && all.indexOf(proof) === index,
    );
  return source.splice(broken.map((proof) => admitting(proof, scripts[proof.statement.line])));
}

/** It is told what a prover finds in each file that fails. */
type OnFound = (file: string, found: Outcome<'admits'>) => void;

export function admittingBroken(onFound?: OnFound): Fallback {
  return async (build, { file }, bytes) => {
    const found = await brokenIn(build, file, onFound);
    return found && withAdmitted(bytes, found);
  };
}

/** Keeps all of a file that has a meaning, so that the gate can compare it and its importers. */
export function leavingOutBroken(onFound?: OnFound): Fallback {
  return async (build, { file }, bytes) => {
    const { failing } = (await brokenIn(build, file, onFound)) ?? {};
    return failing && new Source(bytes).splice([...failing.proofs, ...failing.commands]);
  };
}

/**
 * The same for the files that were broken in `base`. A proof that has come to fail shows in the tables. A command may
 * declare nothing, so one that has come to fail stays, and stops the build.
 */
export function leavingOutAsIn(base: OverlayBuild): Fallback {
  return async (build, { file }, bytes) => {
    const status = base.graph.snapshot.content(file) && (await base.run([file])).get(file);
    const found = hasErrors(status) ? await Promise.all([base, build].map((each) => brokenIn(each, file))) : [];
    const [was, is] = found.map((each) => each?.failing);
    if (!was || !is) return undefined;
    const isOld = ({ code }: { code: string }): boolean =>
      is.commands.length <= was.commands.length || was.commands.some((each) => each.code === code);
    return new Source(bytes).splice([...is.proofs, ...is.commands.filter(isOld)]);
  };
}

async function brokenIn(build: OverlayBuild, file: string, onFound?: OnFound): Promise<Outcome<'admits'> | undefined> {
  const answer = await build.ask(file, { kind: 'admits' });
  if ('culprit' in answer) return undefined;
  onFound?.(file, answer.outcome);
  return answer.outcome;
}

/** Collects what provers find broken while a build goes on past it. */
export class BrokenProofs {
  readonly #found = new Map<string, Pick<Outcome<'admits'>, 'proofs' | 'broken'>>();

  readonly add = (file: string, found: Pick<Outcome<'admits'>, 'proofs' | 'broken'>): void =>
    void this.#found.set(file, found);

  in(file: string): ProofEntry[] {
    return (this.#found.get(file)?.proofs ?? [])
      .filter(({ status }) => status === 'failed')
      .map((proof) => ({ ...proof, file }));
  }

  /** Where a prover finds nothing in a file that fails, the compiler's errors stand. */
  among(statuses: ReadonlyMap<string, BuiltFile | Blocked>): {
    proofs: ProofEntry[];
    diagnostics: Diagnostic[];
    blocked: number;
    unchecked?: string[];
  } {
    const diagnostics = [...statuses].flatMap(([file, status]) => {
      const lemmas = new Map(this.in(file).map(({ name, follows }) => [name, follows]));
      const found = this.#found.get(file)?.broken?.map(({ line, name, text = '' }): Diagnostic => {
        const lemma = lemmas.get(name ?? '');
        return {
          ...errorAt(file, line, text),
          proof: name,
          hints: lemma ? [{ kind: 'mayFollow', name: lemma }] : undefined,
        };
      });
      if ('culprit' in status)
        return status.culprit === file || !statuses.has(status.culprit)
          ? found?.[0]
            ? found
            : status.diagnostics
          : [];
      return found ?? status.errors ?? [];
    });
    const trusted = [...statuses].flatMap(([file, status]) =>
      !('culprit' in status) && this.in(file)[0] ? [file] : [],
    );
    return {
      proofs: [...statuses.keys()].flatMap((file) => this.in(file)),
      diagnostics: [...new Set(diagnostics)],
      blocked: [...statuses].filter(([file, status]) => 'culprit' in status && status.culprit !== file).length,
      unchecked: trusted[0] ? trusted : undefined,
    };
  }
}
