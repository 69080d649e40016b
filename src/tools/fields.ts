// The fields of a result: their types for the output schemas, and their meanings for the reference.

import type { Result } from '../messages/result.js';
import type { Tool } from './tool.js';

type Type = 'string' | 'integer' | 'boolean' | 'array' | 'object';

const GOAL = '`hyps`, `conclusion`';

export const FIELDS: Record<keyof Result, [type: Type, meaning: string]> = {
  status: ['string', '`ok`, `rejected`, `pending` or `error`.'],
  summary: ['string', 'What happened, in a sentence.'],
  error: ['object', '`code`, `category`, `retryable`, `message`. Only with status `error`.'],
  diagnostics: [
    'array',
    '`file`, `line`, `column`, `severity`, `message`, and where known `proof`, `sentence`, `goal`, `hint`. The place is the start of the sentence.',
  ],
  blocked_by: ['string', 'The dependency that does not build.'],
  notices: ['array', 'Restarts, rebuilds and stale dependents, each told once.'],
  progress: ['object', 'With status `pending`: `message`, and the running `line` or `done` of `total`.'],
  omitted: ['object', 'How many entries of each list were left out to keep the reply short.'],
  next_offset: ['integer', 'The `offset` that shows what was left out.'],
  written: ['boolean', 'Whether the file changed.'],
  closed: ['boolean', 'Rocq accepted the `Qed` or `Defined`.'],
  checked: [
    'string',
    '`file`: all of it ran. `prefix`: everything up to this place ran. `proof`: other proofs were taken on trust.',
  ],
  name: ['string', "The proof's name."],
  line: ['integer', 'The line of the statement.'],
  statement: ['string', 'The statement as written.'],
  script: ['string', 'The proof as written.'],
  focus: [
    'object',
    'Where the script stops: bullet `depth`, and the numbers of `siblings`, `shelved` and `given_up` goals.',
  ],
  goals: ['array', `The goals in focus: ${GOAL}.`],
  admits: [
    'array',
    `\`hash\`, \`index\`, \`line\`, ${GOAL}, \`addressable\`, and for a broken case the error in \`broken\`.`,
  ],
  uses_admitted: ['array', 'Admitted lemmas of this file that the script names.'],
  prefix: ['string', 'The part of a failing tactic that ran.'],
  attempts: [
    'array',
    '`tactic`, `outcome` (`closes`, `changes`, `no_progress`, `fails`), and `goals`, `same_as`, `output`, `error` or `hint`.',
  ],
  solved: ['array', '`file`, `proof`, `hash`, `line`, and the `tactic` that closed it.'],
  suggestions: ['array', 'As `solved`, for tactics that need the import in `require`. These are not written.'],
  proofs: [
    'array',
    '`name`, `line`, and by tool `status` (`proved`, `admitted`, `failed`), `file`, `admits`, or `verified`, `type` and `reason`.',
  ],
  output: ['string', 'What Rocq printed.'],
  results: ['array', '`name`, `type`, and `require` if it needs an import.'],
  state_id: ['integer', 'The number of the state.'],
  proof_finished: ['boolean', 'No goal is left, and Rocq accepts `Qed`.'],
  verified: ['boolean', 'Every check passed.'],
  assumptions: ['array', '`name`, `kind` (`axiom`, `admitted`, `unchecked`, `primitive`, `theory`), `allowed`.'],
  module: ['string', "The file's logical name."],
  imports: ['array', 'The libraries that it requires, as it spells them.'],
  declarations: ['array', '`name`, `kind`, `line`, `end_line`, `statement`.'],
  locations: [
    'array',
    '`file`, `line`, `text`; `approximate` where a file that does not compile was matched by spelling.',
  ],
  axioms: ['array', '`file`, `name`, `line`.'],
  roots: [
    'array',
    '`root`, `version`, and `files` or `state`, `backend`, `toolchain`, `load_path`, `pids`, `memory_mb`, `queue`, `restarts`, `last_restart`.',
  ],
  edges: ['array', '`from` imports `to`.'],
  order: ['array', 'The files, dependencies first.'],
  cycles: ['array', 'Each import cycle, as a list of files.'],
  stale: ['array', 'The files that a build would compile.'],
  needs: ['array', 'What `file` imports, at any remove.'],
  needed_by: ['array', 'What imports `file`, at any remove.'],
  built: ['array', 'The files that this call compiled.'],
};

export const COMMON_FIELDS: (keyof Result)[] = [
  'status',
  'summary',
  'error',
  'diagnostics',
  'blocked_by',
  'notices',
  'progress',
  'omitted',
  'next_offset',
];

/** Open, and with only `status` required, so that it fits every status and every later release. */
export function outputSchema({ output }: Tool): {
  type: 'object';
  properties: Record<string, object>;
  required: string[];
} {
  const properties = Object.fromEntries([...COMMON_FIELDS, ...output].map((name) => [name, { type: FIELDS[name][0] }]));
  return {
    type: 'object',
    properties: { ...properties, status: { type: 'string', enum: ['ok', 'rejected', 'pending', 'error'] } },
    required: ['status'],
  };
}
