// The tools that change a whole repository, and those that judge a change.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { isName } from '../syntax/sentence.js';
import { count, dry_run, file, job, list, nameOf, offset, project, qualified, text, timeout_ms, tool } from './tool.js';

const identifier = text.refine(isName, 'must be one identifier');

export const changingTools = [
  tool({
    name: 'rename_symbol',
    description:
      "Renames a declaration or module and every use in every root, if all still builds and means the same. deprecate keeps the old name; namesakes covers the project's section variables of that name.",
    effect: 'removes',
    input: {
      file,
      symbol: text,
      new_name: identifier,
      deprecate: z.boolean().optional(),
      namesakes: z.boolean().optional(),
      dry_run,
    },
    output: ['written', 'changed', 'diff', 'locations'],
    run: ({ file, symbol, new_name, deprecate = false, namesakes = false, dry_run = false }, { renameSymbol }) =>
      renameSymbol({ file, symbol: nameOf(symbol), newName: new_name, deprecate, namesakes }, dry_run),
  }),
  tool({
    name: 'move_declaration',
    description:
      'Moves declarations (name) or lines [first, last], with proofs, comments and hints, to any file, and mends the imports in every root. With neither, the whole file moves to the path to.',
    effect: 'removes',
    input: {
      file,
      name: z.union([text, z.array(text).min(1)]).optional(),
      lines: z.array(count).length(2).optional(),
      to: text,
      after: text.optional(),
      dry_run,
    },
    output: ['written', 'changed', 'diff', 'locations'],
    run({ file, name, lines: range, to, after, dry_run = false }, { moveDeclaration }) {
      const [first, last] = range ?? [];
      const lines: [number, number] | undefined = first && last ? [first, last] : undefined;
      if (name !== undefined && lines) throw new Fault('invalid_argument', 'Give `name` or `lines`, not both.');
      if (name === undefined && !lines && after !== undefined)
        throw new Fault('invalid_argument', '`after` needs `name` or `lines`.');
      return moveDeclaration({ file, names: name === undefined ? undefined : list(name), lines, to, after }, dry_run);
    },
  }),
  tool({
    name: 'extract_lemma',
    description:
      "States an admit's goal as an admitted lemma above the proof, and uses it there. keep lists the hypotheses (default: all).",
    effect: 'removes',
    proving: true,
    input: {
      file,
      name: text.optional(),
      admit_hash: text,
      new_name: identifier,
      keep: z.array(text).optional(),
      dry_run,
    },
    output: ['written', 'changed', 'diff', 'admits', 'line', 'removed'],
    run: ({ file, name, admit_hash: hash, new_name, keep, dry_run = false }, { extractLemma }) =>
      extractLemma(file, { kind: 'extract', place: { name }, hash, name: new_name, keep }, dry_run),
  }),
  tool({
    name: 'repair_proofs',
    description:
      'Mends broken proofs with the smallest edits, and ports imports, names and syntax that have gone. Statements change only by the names in substituted. renames is {old: new}; warnings also removes deprecations. search_ms is per proof.',
    effect: 'removes',
    input: {
      project,
      file: file.optional(),
      renames: z.record(qualified, qualified).optional(),
      warnings: z.boolean().optional(),
      search_ms: timeout_ms,
      dry_run,
      ...job,
    },
    output: ['written', 'changed', 'diff', 'repaired', 'substituted', 'proofs', 'not_reached'],
    run: (
      { project, file, search_ms: searchMs, budget_ms: budgetMs, renames = {}, warnings = false, dry_run = false },
      { repairProofs },
    ) =>
      repairProofs({ project, file, searchMs, budgetMs, renames: new Map(Object.entries(renames)), warnings }, dry_run),
  }),
  tool({
    name: 'profile_file',
    description: 'Times each sentence under coqc, and finds the imports that nothing needs.',
    effect: 'reads',
    input: { file, offset },
    output: ['slowest', 'unused_imports'],
    run: ({ file }, { profileFile }) => profileFile(file),
  }),
  tool({
    name: 'review_changes',
    description:
      'Compares what Rocq makes of the files with a git revision (default HEAD). Rejected if any theorem says less, or rests on more.',
    effect: 'reads',
    input: { project, since: text.optional(), offset },
    output: ['findings'],
    run: ({ project, since = 'HEAD' }, { reviewChanges }) => reviewChanges(project, since),
  }),
];
