// The hints that need a look at other files: which import provides a name, and what a Lean habit is called here.

import { dirname } from 'node:path';
import type { Graph } from '../build/graph.js';
import { resolveLibrary } from '../build/load-path.js';
import { sourceOf } from '../build/source.js';
import type { Unit } from '../build/unit.js';
import { findInTree } from '../index/missing-library.js';
import { installedLibrary, providersOf } from '../index/providers.js';
import { Fault } from '../messages/fault.js';
import { isError } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import type { Hint, Reason } from '../messages/remarks.js';
import { isWithin } from '../process/paths.js';
import { isKind, nameIn } from '../syntax/errors.js';
import { type Import, importsIn, requireSentence } from '../syntax/imports.js';
import { leanHabit } from '../syntax/lean.js';
import { splitText } from '../syntax/lexer.js';
import { lastPart } from '../syntax/sentence.js';
import type { Call } from './call.js';

const MOST_ADVISED = 32;

interface Mistake {
  file: string;
  message: Reason;
  sentence?: string;
  line?: number;
}

/** `file` is that of the attempts, which carry none. */
export async function advise<T extends Outcome>(call: Call, outcome: T, file = ''): Promise<T> {
  const graph = call.graph(call.snapshot.unrecorded());
  const advised = async <Item extends { hints?: Hint[] }>(
    items: Item[],
    mistakeOf: (item: Item) => Mistake | false,
  ): Promise<Item[]> => {
    const copy = [...items];
    for (const item of items.filter(mistakeOf).slice(0, MOST_ADVISED)) {
      if (item.hints?.some((each) => each.kind === 'ltac1' && each.inScope)) continue;
      const hint = await hintFor(call, graph, mistakeOf(item) as Mistake).catch(withoutHint);
      if (hint) copy[items.indexOf(item)] = { ...item, hints: [hint, ...(item.hints ?? [])] };
    }
    return copy;
  };
  const diagnostics = outcome.diagnostics && (await advised(outcome.diagnostics, (each) => isError(each) && each));
  if (outcome.kind !== 'tried') return { ...outcome, diagnostics };
  const attempts = await advised(
    outcome.attempts,
    ({ error, tactic }) => !!error && { file, message: error, sentence: tactic },
  );
  return { ...outcome, diagnostics, attempts };
}

/** A hint looks at files that the verdict does not rest on, and their trouble must not take its place. */
function withoutHint(error: unknown): undefined {
  const fault = Fault.from(error);
  if (fault.code === 'internal' || fault.code === 'cancelled') throw fault;
  return undefined;
}

async function hintFor(
  call: Call,
  graph: Graph,
  { file, message, sentence = '', line }: Mistake,
): Promise<Hint | undefined> {
  if (isKind(message, 'otherVersion')) return { kind: 'otherVersion' };
  const [name, habit] = [nameIn(message, 'unknownName'), leanHabit(message, sentence)];
  if (!habit && !name && !isKind(message, 'missingLibrary')) return undefined;
  const unit = await graph.unit(file, []);
  if (habit) {
    const library = habit.library && installedLibrary(graph, unit, habit.library);
    const isImported = sourceOf(graph.snapshot, file)?.imports.some((each) => lastPart(each.name) === habit.library);
    return habit.library && !library
      ? undefined
      : { kind: 'foreignHabit', ...habit, library: isImported ? undefined : library };
  }
  if (name) {
    const providers = await providersOf(graph, unit, name, { isTactic: /^[\w']+/.exec(sentence)?.[0] === name });
    return providers.length > 0 ? { kind: 'providers', name, providers } : undefined;
  }
  // An import may lead to a library that the sentence does not name.
  const indirect = nameIn(message, 'missingLibrary');
  const required = indirect ? requireSentence(indirect) : sentence;
  const imports = required
    ? splitText(required).flatMap(importsIn)
    : graph.source(file).imports.filter((each) => each.line === line);
  return missingLibrary(call, graph, unit, imports);
}

export async function missingLibrary(call: Call, graph: Graph, unit: Unit, imports: readonly Import[]): Promise<Hint> {
  const { workspaceRoot } = call.services.access;
  const folder =
    isWithin(workspaceRoot, unit.file) && dirname(workspaceRoot) !== workspaceRoot ? workspaceRoot : unit.root.folder;
  const folders = [folder, ...call.services.supervisor.folders.filter((each) => !isWithin(folder, each))];
  const missing = imports.filter((wanted) => resolveLibrary(graph.snapshot, wanted, unit.flags.loadPath).length === 0);
  for (const wanted of missing) {
    const hint = await findInTree(graph, unit, wanted, folders);
    if (hint) return hint;
  }
  return { kind: 'installLibrary', root: unit.root.folder, version: unit.toolchain.version };
}
