// The tools of the main loop: see a proof's admits, try tactics, fill them in.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { count, file, list, offset, placeOf, printing, project, proof, text, timeout_ms, tool } from './tool.js';

const MOST_CANDIDATES = 64;
const tactics = z.array(text).min(1).max(MOST_CANDIDATES);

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
      'Checks tactics (multi-line blocks welcome), then writes them. With admit_hash it fills every admit of that hash ("hash#index" or line picks one), and goals left open become new admits. Without, it continues the script, adding any bullet that is due. Writes Qed when Rocq accepts it. A failing tactic writes nothing.',
    effect: 'removes',
    core: true,
    proving: true,
    input: {
      file,
      ...proof,
      tactic: z.string().optional(),
      admit_hash: text.optional(),
      steps: z
        .array(z.strictObject({ admit_hash: text, tactic: z.string(), line: count.optional() }))
        .min(1)
        .optional()
        .describe('Fill several admits in one edit'),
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
      'checked',
    ],
    run({ tactic, admit_hash: hash, steps, line, body, seal, ...args }, { editProof, replaceInsertion }) {
      if ((tactic === undefined) === (steps === undefined))
        throw new Fault('invalid_argument', 'Give either `tactic` or `steps`.');
      if (body && (steps ?? hash))
        throw new Fault(
          'invalid_argument',
          '`body` replaces the whole script, so it takes neither `admit_hash` nor `steps`.',
        );
      if (tactic?.trim() === '' && !hash && !args.replace) throw new Fault('invalid_argument', '`tactic` is empty.');
      const insertions = steps?.map((step) => ({ tactic: step.tactic, hash: step.admit_hash, line: step.line })) ?? [
        { tactic: tactic ?? '', hash, line },
      ];
      const request = {
        place: placeOf({ ...args, line, admit_hash: insertions[0]?.hash }),
        steps: insertions,
        body,
        seal,
        closeWith: args.close_with,
      };
      return args.replace ? replaceInsertion(args.file, request) : editProof(args.file, { kind: 'insert', ...request });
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
      'Tries automation (auto, lia, congruence, ... or your tactics) on each admit of a proof, a file or a project, and writes the first tactic that closes it. With search_ms (try 20000) it searches for whole proofs.',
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
      timeout_ms,
    },
    output: ['written', 'solved', 'suggestions', 'admits', 'closed', 'broken', 'obligations', 'checks_off'],
    async run(
      { name, hashes, tactics, search_ms: searchMs, dry_run: dryRun = false, ...args },
      { closeFileAdmits, closeProjectAdmits },
    ) {
      if (args.file !== undefined && args.project !== undefined)
        throw new Fault('invalid_argument', 'Give either `file` or `project`.');
      if (name !== undefined && args.file === undefined) throw new Fault('invalid_argument', '`name` needs `file`.');
      const request = { name, hashes, tactics, searchMs, dryRun };
      const outcome = await (args.file
        ? closeFileAdmits(args.file, request)
        : closeProjectAdmits(args.project, request));
      return { ...outcome, dryRun };
    },
  }),
];
