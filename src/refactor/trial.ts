// Tries an edit to many files before it is written.

import type { Blocked } from '../build/freshness.js';
import { hasErrors, type OverlayBuild, type StandIn } from '../build/overlay.js';
import { admittingBroken, BrokenProofs } from '../build/stand-ins.js';
import type { Change } from '../files/change-set.js';
import { type IndexedFile, type Target, type Use, usesIn } from '../index/uses.js';
import { type Diagnostic, errorAt } from '../messages/findings.js';
import { weakens } from '../messages/meaning.js';
import type { Outcome } from '../messages/outcome.js';
import { compare } from '../review/comparison.js';
import { elaborate, type Elaborated } from '../review/elaborated.js';
import { Matching } from '../review/matching.js';
import { Document } from '../syntax/document.js';
import { type Located, meaningsOf } from '../syntax/located.js';
import { lastPart } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';

/** What a refactoring may ask of the workspace. */
export interface Repository {
  /** Of the disk as it is, going on past broken proofs. */
  build: OverlayBuild;
  /** The files that import any of these, at any remove, dependencies first. */
  dependents: (files: readonly string[]) => Promise<string[]>;
}

export interface Refactoring {
  outcome: Outcome;
  changes: Change[];
}

export interface Trial {
  build: OverlayBuild;
  changes: Change[];
  /** Of the files that built before, and of new ones. */
  errors: Diagnostic[];
}

export function refusal(...diagnostics: Diagnostic[]): Refactoring {
  return { outcome: { kind: 'refactoringRefused', diagnostics }, changes: [] };
}

/** Builds `files` with the new `texts`. What was broken before may stay so. */
export async function tryOut(
  base: OverlayBuild,
  texts: ReadonlyMap<string, Bytes>,
  files: readonly string[],
): Promise<Trial> {
  const contentOf = (file: string): Bytes | undefined => base.graph.snapshot.content(file)?.bytes;
  const before = await base.run(files.filter((file) => contentOf(file) !== undefined));
  const newlyBroken: Diagnostic[] = [];
  const standIn: StandIn = async (trial, unit, bytes) => {
    const { file } = unit;
    if (!hasErrors(before.get(file))) return undefined;
    const [then, now] = [new BrokenProofs(), new BrokenProofs()];
    await admittingBroken(then.add)(base, unit, base.bytesOf(file));
    const text = await admittingBroken(now.add)(trial, unit, bytes);
    const others = now.in(file).filter(({ name }) => !then.in(file).some((old) => old.name === name));
    if (now.in(file).length > then.in(file).length)
      newlyBroken.push(
        ...others.map(({ line, admits }) =>
          errorAt(file, line, admits?.find(({ broken }) => broken)?.broken ?? { kind: 'doesNotBuild', path: file }),
        ),
      );
    return text;
  };
  const build = base.with(texts, standIn);
  const errors = [...(await build.run(files))].flatMap(([file, status]) => {
    const built = !('culprit' in (before.get(file) ?? {}));
    return 'culprit' in status && built ? status.diagnostics : [];
  });
  const changes = [...texts].map(([path, after]) => ({ path, before: contentOf(path), after }));
  return {
    build,
    changes: changes.filter(({ before, after }) => before !== after),
    errors: [...new Set(errors), ...newlyBroken],
  };
}

export async function usesInFile(build: OverlayBuild, file: string, targets: readonly Target[]): Promise<Use[]> {
  const bytes = build.bytesOf(file);
  if (!targets.some((target) => bytes.includes(encode(lastPart(target))))) return [];
  const ask: IndexedFile['ask'] = async (doubts) => {
    const answer = await build.ask(file, { kind: 'bindings', doubts });
    return 'culprit' in answer ? undefined : answer.outcome.bindings;
  };
  const library = (await build.graph.unit(file)).module.join('.');
  return usesIn({ document: new Document(bytes, file), library, glob: await build.globOf(file), ask }, targets);
}

/** What `Locate` says that a name means before a line, or at the end of the file. */
export async function locateIn(
  build: OverlayBuild,
  file: string,
  name: string,
  line?: number,
): Promise<Located[] | Blocked> {
  const answer = await build.ask(file, {
    kind: 'query',
    place: { line },
    commands: ['Locate'],
    argument: name,
    imports: [],
  });
  if ('culprit' in answer) return answer;
  const located = answer.outcome.kind === 'answered' ? meaningsOf(name, answer.outcome.output) : [];
  return located.filter(({ kind }) => !kind.startsWith('Module'));
}

/** The declarations of those files that the new texts make mean something else. What did not build before is not compared. */
export async function meaningsChanged(
  base: OverlayBuild,
  trial: OverlayBuild,
  files: readonly string[],
): Promise<Diagnostic[]> {
  const [before, after]: [Elaborated[][], Elaborated[][]] = [[], []];
  for (const file of files) {
    const old = base.graph.snapshot.content(file) ? await elaborate(base, file) : [];
    const now = old && (await elaborate(trial, file));
    if (old && !now) return [errorAt(file, 1, { kind: 'notCompared' })];
    before.push(old ?? []);
    after.push(now ?? []);
  }
  return compare(before.flat(), new Matching(before.flat(), after.flat()))
    .filter(weakens)
    .map(({ file, line, name = '' }) => errorAt(file, line, { kind: 'wouldChangeMeaning', name }));
}
