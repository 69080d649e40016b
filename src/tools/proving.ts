// The tools of the main loop: see a proof's admits, try tactics, fill them in.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { count, file, job, list, offset, placeOf, printing, project, proof, text, timeout_ms, tool } from './tool.js';

const MOST_CANDIDATES = 64;
const tactics = z.array(text).min(1).max(MOST_CANDIDATES);

const step = z.strictObject({
  file: file.optional(),
  name: text.optional(),
  admit_hash: text.optional(),
  line: count.optional(),
  tactic: z.string(),
  body: z.boolean().optional(),
});

function invalid(message: string): Fault {
  return new Fault('invalid_argument', message);
}

export const provingTools = [
  tool({
    name: 'focus_proof',
    description:
      'Start here. Shows a proof: its statement, script and every unproved or broken case (an admit) with its hash, hypotheses and goal. Say which proof by name, line or position.',
    effect: 'reads',
    core: true,
    proving: true,
    input: { file, ...proof, printing, offset },
    output: ['name', 'statement', 'script', 'admits', 'goals', 'closed', 'focus', 'checked'],
    run: (args, { inspect }) => inspect(args.file, { kind: 'focus', place: placeOf(args) }),
  }),
  tool({
    name: 'insert_tactic',
    description:
      'Checks tactics (multi-line blocks welcome), then writes them. With admit_hash it fills every admit of that hash ("hash#index" or line picks one), and goals left open become new admits. Without, it continues the script, adding any bullet that is due. Writes Qed when Rocq accepts it. A failing tactic writes nothing. steps does many at once, across proofs and files, and keeps those that pass.',
    effect: 'removes',
    core: true,
    proving: true,
    input: {
      file: file.optional(),
      ...proof,
      tactic: z.string().optional(),
      admit_hash: text.optional(),
      steps: z.array(step).min(1).optional().describe('Each by admit_hash or by name'),
      close_with: tactics.optional().describe('Tried on each new goal'),
      replace: z.boolean().optional().describe('Swap your last insertion'),
      body: z.boolean().optional().describe('Swap the whole script'),
      seal: z.boolean().optional().describe('Turn goals left open into admits; default with a hash'),
      printing,
      timeout_ms,
    },
    ignores: ['follow_with_goals'],
    output: [
      'written',
      'admits',
      'goals',
      'closed',
      'prefix',
      'uses_admitted',
      'uses_axioms',
      'uses_failed',
      'removed',
      'instantiated',
      'proofs',
      'changed',
      'checked',
    ],
    run({ tactic, admit_hash, steps: given, seal, close_with: closeWith, replace, ...args }, workspace) {
      if ((tactic === undefined) === (given === undefined)) throw invalid('Give either `tactic` or `steps`.');
      const { name, line, position } = args;
      const hasPlace = (name ?? line ?? position) !== undefined;
      const steps = (given ?? [{ tactic: tactic ?? '', admit_hash, line }]).map(({ admit_hash: hash, ...each }) => {
        const [file, body] = [each.file ?? args.file, each.body ?? args.body];
        if (file === undefined) throw invalid('`file` is required, for the call or for each of its `steps`.');
        if (body && hash) throw invalid('`body` replaces the whole script, so it takes no `admit_hash`.');
        if (each.tactic.trim() === '' && !hash && !replace) throw invalid('`tactic` is empty.');
        return { ...each, hash, file, body };
      });
      const [{ file = '', hash = undefined, body = undefined } = {}] = steps;
      const place = placeOf({ ...args, admit_hash: hash });
      const listsProofs = !!given?.some((each) => (each.name ?? each.file) !== undefined || !each.admit_hash);
      if (replace && listsProofs)
        throw invalid('`replace` swaps one insertion, so each step needs a hash and no name.');
      const request = { place, steps, body, seal, closeWith };
      if (replace) return workspace.replaceInsertion(file, request);
      if (listsProofs || (hash && !hasPlace))
        return workspace.insertSteps({ place: hasPlace ? place : undefined, steps, seal, closeWith, listsProofs });
      return workspace.editProof(file, { kind: 'insert', ...request });
    },
  }),
  tool({
    name: 'try_step',
    description:
      'Runs a tactic, or up to 64 candidates, at an admit, at a line or where the script stops, and writes nothing. Says which close the goal, change it, do nothing or fail.',
    effect: 'reads',
    core: true,
    proving: true,
    input: {
      file,
      ...proof,
      tactic: z.union([text, tactics]),
      admit_hash: text.optional(),
      printing,
      timeout_ms,
      offset,
    },
    ignores: ['compact'],
    output: ['goals', 'attempts', 'checked'],
    run: (args, { inspect }) => inspect(args.file, { kind: 'try', place: placeOf(args), tactics: list(args.tactic) }),
  }),
  tool({
    name: 'close_admits',
    description:
      'Tries automation (auto, lia, congruence, ... or your tactics) on each admit of a proof, a file or a project, and writes each proof as it is found. With search_ms (per goal; try 20000) it searches for whole proofs.',
    effect: 'removes',
    core: true,
    proving: true,
    input: {
      file: file.optional(),
      project,
      name: text.optional(),
      hashes: z.array(text).optional(),
      tactics: tactics.optional(),
      search_ms: timeout_ms,
      dry_run: z.boolean().optional(),
      ...job,
      timeout_ms,
    },
    output: [
      'written',
      'solved',
      'suggestions',
      'admits',
      'closed',
      'broken',
      'obligations',
      'checks_off',
      'not_reached',
    ],
    async run(
      { name, hashes, tactics, search_ms: searchMs, budget_ms: budgetMs, dry_run: dryRun = false, ...args },
      { closeFileAdmits, closeProjectAdmits },
    ) {
      if (args.file !== undefined && args.project !== undefined)
        throw new Fault('invalid_argument', 'Give either `file` or `project`.');
      if (name !== undefined && args.file === undefined) throw new Fault('invalid_argument', '`name` needs `file`.');
      const request = { name, hashes, tactics, searchMs, budgetMs, dryRun };
      const outcome = await (args.file
        ? closeFileAdmits(args.file, request)
        : closeProjectAdmits(args.project, request));
      return { ...outcome, dryRun };
    },
  }),
];
