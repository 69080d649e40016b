// What the planners share: their result, and questions about names. Each puts its texts through the gate.

import type { Blocked } from '../build/freshness.js';
import type { OverlayBuild } from '../build/overlay.js';
import type { Change } from '../files/change.js';
import { type IndexedFile, type Target, type Use, usesIn } from '../declarations/uses.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { Document } from '../syntax/document.js';
import { type Located, meaningsOf } from '../questions/located.js';
import { lastPart } from '../syntax/sentence.js';
import { encode, Source } from '../syntax/source.js';

export interface Refactoring {
  outcome: Outcome;
  changes: Change[];
}

export function refusal(...diagnostics: Diagnostic[]): Refactoring {
  return { outcome: { kind: 'refactoringRefused', diagnostics }, changes: [] };
}

export async function usesInFile(build: OverlayBuild, file: string, targets: readonly Target[]): Promise<Use[]> {
  const bytes = build.bytesOf(file);
  if (!targets.some((target) => bytes.includes(encode(lastPart(target))))) return [];
  const ask: IndexedFile['ask'] = async (unresolved) => {
    const answer = await build.ask(file, { kind: 'bindings', unresolved });
    return 'culprit' in answer ? undefined : answer.outcome.bindings;
  };
  const library = (await build.graph.unit(file)).module.join('.');
  return usesIn({ document: new Document(bytes, file), library, glob: await build.globOf(file), ask }, targets);
}

/** By loaded file. No `.glob` covers those, so a mention goes by its spelling, and by what that means after the `Load`. */
export async function usesInLoaded(
  build: OverlayBuild,
  file: string,
  targets: readonly Target[],
): Promise<Map<string, Use[]>> {
  const { graph } = build;
  const unit = await graph.unit(file);
  const line = graph.source(file).imports.findLast(({ kind }) => kind === 'Load')?.line;
  const found = new Map<string, Use[]>();
  for (const loaded of line ? Object.keys((await graph.links(unit)).inputs) : []) {
    if (!loaded.endsWith('.v') || !graph.snapshot.content(loaded)) continue;
    const document = new Document(build.bytesOf(loaded), loaded);
    const isLast = new Source(build.bytesOf(file)).lineOf(build.bytesOf(file).trimEnd().length) <= (line ?? 0);
    const uses: Use[] = [];
    for (const use of await usesIn(
      { document, library: unit.module.join('.'), ask: () => Promise.resolve(undefined) },
      targets,
    )) {
      const located = use.target ? await locateIn(build, file, use.name, isLast ? undefined : (line ?? 0) + 1) : [];
      const isOther = Array.isArray(located) && located[0] && !located.some(({ path }) => use.target?.endsWith(path));
      uses.push({ ...use, target: isOther ? undefined : use.target, approximate: undefined });
    }
    found.set(loaded, uses);
  }
  return found;
}

/** What `Locate` says that a name means before a line, or at the end of the file: among modules, or else all the rest. */
export async function locateIn(
  build: OverlayBuild,
  file: string,
  name: string,
  line?: number,
  isModule = false,
): Promise<Located[] | Blocked> {
  const answer = await build.query(file, 'Locate', name, line);
  if ('culprit' in answer) return answer;
  const located = answer.kind === 'answered' ? meaningsOf(name, answer.output) : [];
  return located.filter(({ kind }) => kind.startsWith('Module') === isModule);
}
