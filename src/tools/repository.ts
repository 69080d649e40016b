// The tools that span files and roots.

import * as z from 'zod';
import { file, job, nameOf, offset, placeOf, project, scope, text, tool } from './tool.js';

export const repositoryTools = [
  tool({
    name: 'outline',
    description:
      "A file's module name, imports and declarations, filtered by kind (Lemma, Definition, ...) or a name fragment; with source, their whole text. Starts no prover.",
    effect: 'reads',
    buildsNothing: true,
    input: { file, kind: text.optional(), match: text.optional(), source: z.boolean().optional(), offset },
    output: ['module', 'imports', 'declarations'],
    run: ({ file, ...wanted }, { outline }) => outline(file, wanted),
  }),
  tool({
    name: 'find_definition',
    description:
      'The place and source of a name or tactic, as Rocq resolves it in the file, across roots and installed libraries.',
    effect: 'reads',
    input: { file, symbol: text, ...scope, offset },
    output: ['locations'],
    run: (args, { findDefinition }) => findDefinition(args.file, nameOf(args.symbol), placeOf(args)),
  }),
  tool({
    name: 'find_references',
    description: 'Where a name, as Rocq resolves it in the file, is used, across roots.',
    effect: 'reads',
    input: { file, symbol: text, ...scope, offset },
    output: ['locations'],
    run: (args, { findReferences }) => findReferences(args.file, nameOf(args.symbol), placeOf(args)),
  }),
  tool({
    name: 'project_graph',
    description:
      'Roots, import edges, build order, cycles and stale files; with file, only what it needs and what needs it.',
    effect: 'reads',
    input: { project, file: file.optional(), offset },
    output: ['roots', 'edges', 'order', 'cycles', 'stale', 'needs', 'needed_by'],
    run: ({ project, file }, { projectGraph }) => projectGraph(project, file),
  }),
  tool({
    name: 'check_project',
    description:
      'Builds what is stale in every root under a folder, in parallel, going on past failures. past_broken lists every broken proof. affected runs only what changes can reach.',
    effect: 'reads',
    core: true,
    input: { project, affected: z.boolean().optional(), past_broken: z.boolean().optional(), ...job, offset },
    output: ['built', 'restored', 'proofs', 'checked', 'run', 'skipped', 'unchecked', 'not_reached'],
    run: ({ project, affected, budget_ms: budgetMs }, { checkProject }) =>
      checkProject(project, { budgetMs, affected }),
  }),
  tool({
    name: 'list_admits',
    description:
      'Every unfinished proof under a folder, and the axioms. Starts no prover, unless goals asks for hashes and broken proofs.',
    effect: 'reads',
    input: { project, goals: z.boolean().optional(), past_broken: z.boolean().optional(), offset },
    output: ['proofs', 'axioms', 'broken', 'obligations', 'checks_off', 'not_compiled'],
    run: ({ project, goals = false }, { listAdmits }) => listAdmits(project, goals),
  }),
  tool({
    name: 'server_status',
    description:
      "Each root's state, toolchain, prover, load path, memory, queue and restarts, and the jobs of all servers on the repository. Starts nothing.",
    effect: 'reads',
    buildsNothing: true,
    input: { offset },
    output: ['roots', 'jobs'],
    run: (_args, { serverStatus }) => serverStatus(),
  }),
  tool({
    name: 'restart_project',
    description: "Restarts, or just stops, a root's worker, and clears its crash count.",
    effect: 'restarts',
    input: { project, stop: z.boolean().optional() },
    output: [],
    run: ({ project, stop = false }, { restartProject }) => restartProject(project, stop),
  }),
];
