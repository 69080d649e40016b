// The hints that need a look at other files: which import provides a name, and what a Lean habit is called here.

import { dirname } from 'node:path';
import { installedLibrary, lineToAdd, providersOf } from '../index/providers.js';
import type { Graph, Unit } from '../build/graph.js';
import { isError, type Result } from '../messages/result.js';
import { isWithin } from '../process/paths.js';
import { unknownName } from '../syntax/errors.js';
import { type Import, importsIn, requireSentence } from '../syntax/imports.js';
import { leanHabit } from '../syntax/lean.js';
import { splitText } from '../syntax/lexer.js';
import type { Call } from './call.js';

const MOST_ADVISED = 6;
const MISSING_LIBRARY = /Cannot find a physical path|Unable to locate library/;

/** `file` is that of the attempts, which carry none. */
export async function advise(call: Call, result: Result, file?: string): Promise<Result> {
  const errors = result.diagnostics?.filter(isError).slice(0, MOST_ADVISED) ?? [];
  const attempts = result.attempts?.filter(({ error }) => error).slice(0, MOST_ADVISED) ?? [];
  if (errors.length + attempts.length === 0) return result;
  const graph = call.graph();
  const add = async (
    target: { hint?: string },
    where: string,
    message: string,
    sentence: string,
    line?: number,
  ): Promise<void> => {
    const advice = await adviceFor(call, graph, where, message, sentence, line);
    if (advice) target.hint = [advice, target.hint].filter(Boolean).join(' ');
  };
  for (const error of errors) await add(error, error.file, error.message, error.sentence ?? '', error.line);
  for (const attempt of file ? attempts : []) await add(attempt, file ?? '', attempt.error ?? '', attempt.tactic);
  return result;
}

async function adviceFor(
  call: Call,
  graph: Graph,
  file: string,
  message: string,
  sentence: string,
  line?: number,
): Promise<string | undefined> {
  if (/bad version number|bad magic number|compiled with OCaml/.test(message))
    return 'That library was compiled by another version of Rocq. Rebuild it, or choose its toolchain with --config.';
  const unknown = unknownName(message);
  const habit = leanHabit(message, sentence);
  if (!habit && !unknown && !MISSING_LIBRARY.test(message)) return undefined;
  const unit = await graph.unit(file, []);

  if (habit) {
    const library = habit.library && installedLibrary(graph, unit, habit.library);
    if (habit.library && !library) return undefined;
    return `In Rocq, write ${habit.instead}${library ? ` (it needs \`${requireSentence(library)}\`)` : ''}.`;
  }
  if (unknown) {
    const providers = (await providersOf(graph, unit, unknown)).map(
      ({ library, name }) => `\`${requireSentence(library)}\`${name === unknown ? '' : ` (as \`${name}\`)`}`,
    );
    return providers.length > 0 ? `${unknown} comes with ${providers.join(' or ')}` : undefined;
  }
  return missingLibrary(
    call,
    graph,
    unit,
    sentence ? splitText(sentence).flatMap(importsIn) : graph.source(file).imports.filter((each) => each.line === line),
  );
}

export function missingLibrary(call: Call, graph: Graph, unit: Unit, imports: readonly Import[]): string {
  const { workspaceRoot } = call.services.access;
  const folder =
    isWithin(workspaceRoot, unit.file) && dirname(workspaceRoot) !== workspaceRoot ? workspaceRoot : unit.root.folder;
  const folders = [folder, ...call.services.supervisor.folders.filter((each) => !isWithin(folder, each))];
  const missing = imports.filter((wanted) => graph.loadPaths.resolve(wanted, unit.flags.loadPath).length === 0);
  const line = missing.map((wanted) => lineToAdd(graph, unit, wanted, folders)).find(Boolean);
  return (
    line ??
    `No folder on the load path of ${unit.root.folder}, and no installed library, has it. Check the name, or install the library for Rocq ${unit.toolchain.version}.`
  );
}
