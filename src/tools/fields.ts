// The fields of a result, which are the public contract: their types, and their meanings for the reference.

import type * as found from '../messages/findings.js';
import type { Repair, Substitution, Timing } from '../messages/changing.js';
import type { Category, FaultCode } from '../messages/fault.js';
import type { Conflict, Decision } from '../messages/merging.js';
import type { Finding } from '../messages/review.js';
import type { Focus, Outcome } from '../messages/outcome.js';
import type { Assumption, Premise } from '../messages/verification.js';

export type Diagnostic = Omit<found.Diagnostic, 'message' | 'hints' | 'span'> & {
  message: string;
  hint?: string;
  span?: Record<'line' | 'column' | 'end_line' | 'end_column', number>;
};
export type Attempt = Omit<found.Attempt, 'sameAs' | 'error' | 'hints'> & {
  same_as?: string;
  error?: string;
  hint?: string;
};
export type ProofEntry = found.ProofEntry & { verified?: boolean; type?: string; reason?: string; claimed_by?: string };
export type RootEntry = { root: string; load_path?: string[]; last_restart?: string; memory_mb?: number };

/** `value` is never set; it carries the field's type. */
type Field<T> = { type: 'string' | 'integer' | 'boolean' | 'array' | 'object'; meaning: string; value?: T };

const text = <T = string>(meaning: string): Field<T> => ({ type: 'string', meaning });
const count = (meaning: string): Field<number> => ({ type: 'integer', meaning });
const flag = (meaning: string): Field<boolean> => ({ type: 'boolean', meaning });
const list = <T = string>(meaning: string): Field<T[]> => ({ type: 'array', meaning });
const record = <T>(meaning: string): Field<T> => ({ type: 'object', meaning });

const GOAL = '`hyps`, `conclusion`';

export const FIELDS = {
  status: text<'ok' | 'rejected' | 'pending' | 'error'>('`ok`, `rejected`, `pending` or `error`.'),
  summary: text('What happened, in a sentence.'),
  error: record<{ code: FaultCode; category: Category; retryable: boolean; message: string }>(
    '`code`, `category`, `retryable`, `message`. Only with status `error`.',
  ),
  diagnostics: list<Diagnostic>(
    '`file`, `line`, `column`, `severity`, `message`, and where known `proof`, `sentence`, `goal`, `hint`. That place is the start of the sentence; `span` (`line`, `column`, `end_line`, `end_column`) is where `coqc` puts it, and `excerpt` is the text there. `part` has the `tactic` inside a compound one that failed, and the `goal` that it met.',
  ),
  guidance: list('What the text form says beyond the other fields: what was taken on trust, and what to call next.'),
  blocked_by: text('The dependency that does not build.'),
  notices: list('Restarts, rebuilds and stale dependents, each told once.'),
  progress: record<{ message: string; line?: number; done?: number; total?: number }>(
    'With status `pending`: `message`, and the running `line` or `done` of `total`.',
  ),
  omitted: record<Record<string, number>>('How many entries of each list were left out to keep the reply short.'),
  next_offset: count('The `offset` that shows what was left out.'),
  written: flag('Whether the file changed.'),
  reopened: list('The proofs that ended in `Qed` or `Defined` before the edit, and are now open or gone.'),
  changed: list('The files that the edit changes.'),
  diff: text('On a dry run, the edit as a unified diff.'),
  closed: flag('Rocq accepted the `Qed` or `Defined`.'),
  checked: text<'proof' | 'prefix' | 'file' | 'affected'>(
    '`file`: all of it ran. `prefix`: everything up to this place ran. `proof`: other proofs were taken on trust. `affected`: only what the changes can reach ran.',
  ),
  unchecked: list('The dependencies whose proofs were taken on trust, because their exact build is not done.'),
  file: text("The proof's file."),
  name: text("The proof's name."),
  line: count('The line of the statement.'),
  statement: text('The statement as written.'),
  script: text('The proof as written.'),
  focus: record<Omit<Focus, 'givenUp'> & { given_up: number }>(
    'Where the script stops: bullet `depth`, and the numbers of `siblings`, `shelved` and `given_up` goals.',
  ),
  goals: list<found.Goal>(`The goals in focus: ${GOAL}.`),
  admits: list<found.AdmitReport>(
    `\`hash\`, \`index\`, \`line\`, ${GOAL}, \`addressable\`, for a broken case the error in \`broken\` and after \`edit_file\` perhaps a \`suggestion\` that closes it, and for a false goal the values of its variables in \`counterexample\`. After a search that failed, \`partial\` has the \`script\` of its best start and the \`goals\` that this leaves. \`skipped\` says why \`close_admits\` tried nothing: \`value\`, \`not_addressable\`, \`no_goal\`, \`changes_others\` or \`follows_another\`.`,
  ),
  uses_admitted: list(
    "Admitted lemmas, of any file, that an open proof's script names or that a closed proof rests on.",
  ),
  uses_axioms: list(
    "The project's own axioms and disabled checks beneath a closed proof. `verify_proof` also lists those of installed libraries.",
  ),
  uses_failed: list('Likewise, lemmas of this file whose own proof fails.'),
  removed: list<found.Location>(
    '`file`, `line`, `text` of each sentence that went with a broken case, beyond the one that failed.',
  ),
  broken: list<found.Location>('`file`, `line`, `name`, and the error in `text`, of each proof or command that fails.'),
  obligations: list<found.Location>(
    '`file`, `line`, `name` of each obligation that is not started. Tools take that name.',
  ),
  checks_off: list<found.Location>("`file`, `line`, `text` of each place that turns one of the kernel's checks off."),
  not_reached: list<found.Location>(
    '`file`, `line`, `name` of each proof or file that a job had not come to when it stopped.',
  ),
  not_compiled: list('Files that are not known to compile, and so may hold broken proofs.'),
  instantiated: record<found.Instantiation>('The values that the tactic gave to existential variables, by name.'),
  prefix: text('The part of a failing tactic that ran.'),
  attempts: list<Attempt>(
    '`tactic`, `outcome` (`closes`, `changes`, `no_progress`, `fails`), and `goals`, `same_as`, `output`, `instantiated`, `error`, `part` or `hint`.',
  ),
  solved: list<found.Solved>(
    '`file`, `proof`, `hash`, `line`, and the `tactic` that closed it. `admitted` lists the unproved lemmas that its proof rests on, and `axioms` the axioms of the project, or after a search all; `unexamined` means that there may be more. `value` means that the goal was no proposition.',
  ),
  suggestions: list<found.Solved>('As `solved`, for tactics that need the import in `require`. These are not written.'),
  proofs: list<ProofEntry>(
    '`name`, `line`, and by tool `status` (`proved`, `admitted`, `failed`, `aborted`), `file`, `admits`, the unproved lemmas that it rests on in `admitted`, the broken lemma from which its error may follow in `follows`, who holds it in `claimed_by`, or `verified`, `type` and `reason`.',
  ),
  output: text('What Rocq printed.'),
  results: list<found.SearchHit>(
    '`name`, `type`, `require` if it needs an import, in `runs` a tactic with it that runs on the goal, and `tactic` if it is one.',
  ),
  similar: list<found.SimilarProof>(
    '`file`, `line`, `name`, `statement`, `script` of the finished proofs most like the goal.',
  ),
  state_id: count('The number of the state.'),
  proof_finished: flag('No goal is left, and Rocq accepts `Qed`.'),
  verified: flag('Every check passed.'),
  assumptions: list<Assumption>('`name`, `kind` (`axiom`, `admitted`, `unchecked`, `primitive`, `theory`), `allowed`.'),
  generalised_over: list<Premise>('`name`, `type`, `kind`: a `variable` of a section or a `parameter` of a module.'),
  project_names: list<{ name: string; path: string }>(
    'The names in `statement` that the project defines: `name`, `path`.',
  ),
  project_notations: list('The notations in `statement` that the project defines.'),
  read_as: text('`statement` with nothing left implicit, if it was read inside the file.'),
  module: text("The file's logical name."),
  imports: list('The libraries that it requires, as it spells them.'),
  declarations: list<Omit<found.Declaration, 'endLine'> & { end_line: number }>(
    '`name`, `kind`, `line`, `end_line`, `statement`, and if asked for the whole `source`.',
  ),
  locations: list<found.Location>(
    '`file`, `line`, `text`, for a definition its whole `source`, and for a use its `column`; `approximate` in a file that does not compile.',
  ),
  axioms: list<found.Location>('`file`, `name`, `line`.'),
  roots: list<RootEntry>(
    '`root`, `version`, and `files` or `state`, `backend`, `toolchain`, `load_path`, `pids`, `memory_mb`, `queue`, `restarts`, `last_restart`.',
  ),
  jobs: list<Omit<found.JobStatus, 'startedAt'> & { seconds: number }>(
    '`tool`, the `path` that it works on, `done` of `total` proofs or files, the `pid` of its server, and its age in `seconds`.',
  ),
  edges: list<{ from: string; to: string }>('`from` imports `to`.'),
  order: list('The files, dependencies first.'),
  cycles: list<string[]>('Each import cycle, as a list of files.'),
  stale: list('The files that a build would compile.'),
  needs: list('What `file` imports, at any remove.'),
  needed_by: list('What imports `file`, at any remove.'),
  built: list('The files that this call compiled.'),
  findings: list<Omit<Finding, 'after'> & { after?: string }>(
    '`kind`, `file`, `line`, `name`, `before`, `after`, `through`: the full paths from a declaration to what changed, and `affects`: the `count` and first `names` of those that only follow from it.',
  ),
  finished_elsewhere: list<found.Location>(
    '`file`, `line`, `name` of each proof that was passed over, in the worktree that has finished it.',
  ),
  merged: list<found.Location & { kind: Decision['kind'] }>(
    'What the merge has decided: `kind` (`proof`, `same_lemma`, `united`, `renamed`, `moved`, `repaired`), `file`, `line`, `name`, and a sentence in `text`.',
  ),
  conflicts: list<Conflict>(
    'What a person must decide: `kind` (`statement`, `definition`, `removed`, `renamed`, `moved`, `text`, `meaning`), `file`, `line`, `name`, the texts `ours` and `theirs`, and for `meaning` what it would say when `merged`.',
  ),
  run: count('How many proofs the changes can reach.'),
  skipped: count('How many proofs they cannot.'),
  restored: list('The files that it took from the store.'),
  repaired: list<Repair>(
    '`file`, `proof`, `line`, and the script `before` and `after`; or in `after` the import that was added. For a command, `proof` is its keyword.',
  ),
  substituted: list<Substitution>('`from`, `to` and `count`: each name that was replaced by its successor.'),
  slowest: list<Timing>('`line`, `ms`, `proof`, `sentence`, slowest first.'),
  unused_imports: list(
    'The libraries, as the file spells them, without all of which it and its importers still declare the same.',
  ),
};

type Values = { [Name in keyof typeof FIELDS]?: (typeof FIELDS)[Name]['value'] };
export type Result = Values & Required<Pick<Values, 'status' | 'summary'>>;

/** What is particular to an outcome. The status is not for a presenter to give. */
export type Fields = Omit<Result, 'status'>;
export type Presenters<K extends Outcome['kind'] = Outcome['kind']> = { [P in K]: (outcome: Outcome<P>) => Fields };

export const COMMON_FIELDS: (keyof Result)[] = [
  'status',
  'summary',
  'error',
  'diagnostics',
  'blocked_by',
  'notices',
  'guidance',
  'progress',
  'omitted',
  'next_offset',
];

/** Open, and with only `status` required, so that it fits every status and every later release. */
export function outputSchema(output: (keyof Result)[]): {
  type: 'object';
  properties: Record<string, object>;
  required: string[];
} {
  const properties = Object.fromEntries(
    [...COMMON_FIELDS, ...output].map((name) => [name, { type: FIELDS[name].type }]),
  );
  return {
    type: 'object',
    properties: { ...properties, status: { type: 'string', enum: ['ok', 'rejected', 'pending', 'error'] } },
    required: ['status'],
  };
}
