// A result as text for a model to read. It says all that the structured form does.

import { sep } from 'node:path';
import { diffLines } from 'diff';
import type { AdmitReport, FailedPart, Goal, Location, Solved } from '../messages/findings.js';
import type { Conflict } from '../messages/merging.js';
import { remember } from '../messages/remember.js';
import type { Attempt, Diagnostic, ProofEntry, Result, RootEntry } from './fields.js';
import { andMore, assignments, forValues, joined, listed } from './wording/phrases.js';

type Line = string | false | undefined;

const join = (lines: readonly Line[], separator = '\n'): string => joined(lines, separator);

function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

function goal({ hyps, conclusion }: Goal): string {
  return indent([...hyps, `|- ${conclusion.replaceAll('\n', '\n   ')}`].join('\n'));
}

function goals(all: readonly Goal[]): string {
  return all.map((each, index) => (all.length > 1 ? `Goal ${index + 1}:\n${goal(each)}` : goal(each))).join('\n');
}

const SKIPPED: Record<NonNullable<AdmitReport['skipped']>, string> = {
  follows_another: 'it may fail only because a proof or a case above it does',
  value: 'it asks for a value and not for a proof. Give `name` or `tactics` to fill it anyway.',
  not_addressable: 'its admit is inside a tactic, or its sentence lacks a period, so it needs edit_file.',
  changes_others:
    'the proof that was found would add a premise to a declaration, or break what follows. insert_tactic writes one regardless.',
  no_goal: 'this text has no goal to work on.',
};

function admit(each: AdmitReport): string {
  const place = `${each.file ? `${each.proof} in ${each.file}, ` : ''}line ${each.line}`;
  return join([
    `${each.hash} #${each.index} (${place}${each.addressable ? '' : ', not addressable'})`,
    each.broken && indent(`broken: ${each.broken}`),
    each.skipped && indent(`left alone: ${SKIPPED[each.skipped]}`),
    each.counterexample && indent(`false${forValues(each.counterexample)}`),
    goal(each),
    each.suggestion && indent(`closed by: ${each.suggestion}`),
    each.partial &&
      indent(`Best start, not written:\n${indent(each.partial.script)}\nIt leaves:\n${goals(each.partial.goals)}`),
  ]);
}

/** Unless it is a whole sentence, which its line and column already point at. */
function excerpt({ excerpt: text, sentence, span, severity }: Diagnostic): Line {
  if (!text || text === sentence || `${text}.` === sentence || (severity === 'warning' && text.endsWith('.')))
    return undefined;
  return indent(`${span ? `${span.line}:${span.column}-${span.end_line}:${span.end_column}` : 'in'}: ${text}`);
}

/** `whole` is the goal of the sentence, if that is shown too. */
function failedPart({ tactic, goal: met }: FailedPart, whole?: Goal): string {
  const verb = /^(?:by|now)$/.test(tactic) ? 'cannot close' : 'fails on';
  return indent(`\`${tactic}\` ${verb}${whole && goal(whole) === goal(met) ? ' this goal.' : `:\n${goal(met)}`}`);
}

/** Rocq starts many messages with the hypotheses, and those of the goal are shown below. Any others stay. */
function withoutEnvironment(message: string, shown: Goal | undefined): string {
  const [first = '', ...lines] = message.split('\n');
  if (!shown || first.trim() !== 'In environment') return message;
  const rest = lines.filter((line) => !shown.hyps.includes(line));
  return (/^\S+ :=? /.test(rest[0] ?? '') ? ['In the environment of the goal, with', ...rest] : rest).join('\n');
}

/** `cases` are the admits that this error has broken. */
function diagnostic(each: Diagnostic, shown: ReadonlySet<string>, cases: readonly AdmitReport[] = []): string {
  const message = withoutEnvironment(each.message, each.part?.goal ?? each.goal ?? cases[0]);
  return join([
    `${each.file}:${each.line}:${each.column}: ${each.severity}${each.proof ? ` in ${each.proof}` : ''}: ${message}`,
    each.sentence && each.severity === 'error' && indent(`at: ${each.sentence}`),
    excerpt(each),
    each.part
      ? failedPart(each.part, cases[0])
      : each.goal && !cases[0] && !shown.has(goal(each.goal)) && goal(each.goal),
    each.hint && indent(`hint: ${each.hint}`),
    ...cases.map((one) => indent(admit({ ...one, broken: undefined }))),
  ]);
}

function attempt(each: Attempt, explained: boolean): string {
  const outcome = {
    closes: 'closes the goal',
    changes: 'changes the goal',
    no_progress: 'does nothing',
    fails: 'fails',
  }[each.outcome];
  return join([
    `\`${each.tactic}\`${each.line ? ` at line ${each.line}` : ''} ${outcome}${each.same_as ? `, as \`${each.same_as}\` does` : ''}`,
    each.instantiated && indent(`It sets ${assignments(each.instantiated)}.`),
    !explained && each.error && indent(each.error),
    !explained && each.part && failedPart(each.part),
    !explained && each.hint && indent(`hint: ${each.hint}`),
    each.output && indent(each.output),
    each.outcome === 'changes' && each.goals && goals(each.goals),
  ]);
}

function proof(each: ProofEntry): string {
  const verdict =
    each.verified === undefined ? each.status : each.verified ? 'verified' : `not verified: ${each.reason}`;
  const head = join(
    [
      `${each.file ? `${each.file}:` : 'line '}${each.line}: ${each.name}`,
      each.type && `: ${each.type}`,
      verdict && `(${verdict}${each.admitted ? `, on ${each.admitted.join(', ')}` : ''})`,
      each.claimed_by && `(claimed by ${each.claimed_by})`,
    ],
    ' ',
  );
  return join([head, ...(each.admits ?? []).map((item) => indent(admit(item)))]);
}

/** Takes each broken case out of the list of proofs, so that it is shown once, with its error. */
function withCases({ diagnostics = [], proofs = [] }: Result): {
  cases: Map<Diagnostic, AdmitReport[]>;
  others: ProofEntry[];
} {
  const cases = new Map<Diagnostic, AdmitReport[]>();
  const others = proofs.flatMap((entry) => {
    const errors = diagnostics.filter(({ file, proof }) => proof === entry.name && (entry.file ?? file) === file);
    const admits = entry.admits?.filter((each) => {
      const alike = errors.filter(({ line, message }) => line === each.line && message === each.broken);
      const error = alike.find(({ goal }) => goal?.conclusion === each.conclusion) ?? alike[0];
      return !error || !remember(cases, error, () => []).push(each);
    });
    return entry.admits?.[0] && !admits?.[0] ? [] : [{ ...entry, admits }];
  });
  return { cases, others };
}

function repair({ file, line, proof, before, after }: NonNullable<Result['repaired']>[number]): string {
  const changed = diffLines(`${before}\n`, `${after}\n`).flatMap(({ added, removed, value }) =>
    (added || removed) && value.trim() ? value.trimEnd().replace(/^[ \t]*/gm, added ? '  now: ' : '  was: ') : [],
  );
  return join([`${file}:${line}: ${proof}`, ...changed]);
}

function solved({ file, line, hash, proof, tactic, require, value, admitted, axioms, unexamined }: Solved): string {
  return join([
    `${file}:${line}: ${hash} in ${proof}:${tactic.includes('\n') ? `\n${indent(tactic)}` : ` ${tactic}`}${require ? ` (needs ${require})` : ''}`,
    value && indent('This chose a value, since the goal is no proposition.'),
    admitted && indent(`It rests on unproved lemmas: ${admitted.join(', ')}.`),
    axioms && indent(`It rests on axioms: ${axioms.join(', ')}.`),
    unexamined && indent('Not all that it rests on was examined; verify_proof does that.'),
  ]);
}

function location({ file, line, column, name, text, source, approximate }: Location): string {
  if (source) return `${file}:${line}:\n${indent(source)}`;
  return `${join([join([file, String(line), column?.toString()], ':'), name, text], ': ')}${approximate ? ' (approximate)' : ''}`;
}

export function finding({
  kind,
  file,
  line,
  name,
  before,
  after,
  through,
  affects,
}: NonNullable<Result['findings']>[number]): string {
  return join([
    `${file}:${line}: ${join([kind, name], ': ')}`,
    through?.[1] && indent(`through: ${through.join(' -> ')}`),
    before && indent(`before: ${before}`),
    after && indent(`after: ${after}`),
    affects && indent(`and ${andMore(affects)}`),
  ]);
}

export function conflict({ kind, file, line, name, ...texts }: Conflict): string {
  const shown = (['ours', 'theirs', 'merged'] as const).map((side) => {
    const text =
      texts[side] ?? (kind === 'removed' && side !== 'merged' && (texts.ours ?? texts.theirs) && '(removed)');
    return text && indent(`${`${side}:`.padEnd(8)}${text.replaceAll('\n', `\n${' '.repeat(8)}`)}`);
  });
  return join([`${file}:${line}: ${join([kind, name], ': ')}`, ...shown]);
}

function root({ root: folder, ...facts }: RootEntry): string {
  const entries = Object.entries(facts).filter(([, value]) => value !== undefined);
  return join([
    folder,
    ...entries.map(([key, value]) =>
      indent(`${key}: ${Array.isArray(value) ? value.join(', ') || 'none' : String(value)}`),
    ),
  ]);
}

function section<T>(title: string, items: readonly T[] | undefined, show: (item: T) => string = String): Line {
  return items && items.length > 0 && `${title}:\n${items.map(show).join('\n')}`;
}

export function heading({ status, error, written, summary, checked }: Result): string {
  const facts = join(
    [
      error && `${error.code}, ${error.category}${error.retryable ? ', retryable' : ''}`,
      written !== undefined && (written ? 'written' : 'not written'),
      checked === 'proof' && 'other proofs not checked',
    ],
    '; ',
  );
  return `${status}${facts ? ` (${facts})` : ''}: ${summary}`;
}

function leftOut({ omitted, next_offset }: Result): Line {
  const counts = Object.entries(omitted ?? {}).map(([name, count]) => `${count} more ${name}`);
  const remedy =
    next_offset === undefined
      ? 'focus_proof and check_file page through them'
      : `Call again with offset: ${next_offset}`;
  return omitted && `Left out: ${counts.join(', ')}. ${remedy}.`;
}

function trust({ uses_admitted, uses_axioms, unchecked }: Result): Line[] {
  return [
    uses_admitted && `It uses admitted lemmas: ${uses_admitted.join(', ')}.`,
    uses_axioms && `It rests on axioms: ${uses_axioms.join(', ')}.`,
    unchecked && `Taken on trust: the proofs in ${listed(unchecked)}.`,
  ];
}

/** What the text says in passing, for a reader who is given only the fields. */
export function guidance(result: Result): string[] | undefined {
  const { checked, suggestions, admits } = result;
  const lines = [
    checked === 'proof' && 'Other proofs were not checked; check_file does that.',
    ...trust(result),
    suggestions?.[0] && 'Each suggestion is one import away, and is not written.',
    admits?.some(({ partial }) => partial) &&
      'A `partial` is the best start that the search found, and is not written.',
    leftOut(result),
  ].filter((line): line is string => !!line);
  return lines[0] ? lines : undefined;
}

/** Goals that the admits or the attempts show are not shown again. */
function goalsInFocus({ goals: current = [], admits = [], attempts }: Result): Line {
  if (attempts || current.length === 0) return undefined;
  const among = current.map((each) => admits.find((other) => goal(other) === goal(each)));
  if (!among.every((each) => each !== undefined)) return `Goals:\n${goals(current)}`;
  return `In focus: ${among.map(({ hash }) => hash).join(', ')}`;
}

function focusCounts({ focus, closed }: Result): Line {
  if (!focus || closed || !Object.values(focus).some(Boolean)) return undefined;
  return `Focus depth ${focus.depth}; ${focus.siblings} siblings, ${focus.shelved} shelved, ${focus.given_up} given up.`;
}

/** Paths below `root` are written from there, as a call may give them. One in quotes is the user's own text. */
export function fromRoot(text: string, root: string): string {
  const parts = root === sep ? [text] : text.split(root);
  return parts.reduce((done, part) => {
    if (/[\w"'./-]$/.test(done.slice(-1))) return done + root + part;
    return done + (part.startsWith(sep) ? part.slice(1) : /^[\n:]|^ [\w"]/.test(part) ? `.${part}` : root + part);
  });
}

export function render(result: Result): string {
  const { admits = [], attempts } = result;
  const { cases, others } = withCases(result);
  const shown = new Set([...admits, ...((!attempts && result.goals) || [])].map(goal));
  return join([
    heading(result),
    result.state_id !== undefined && `state_id: ${result.state_id}${result.proof_finished ? ' (proof finished)' : ''}`,
    ...(result.notices ?? []).map((notice) => `notice: ${notice}`),
    result.statement && `${result.line ? `line ${result.line}: ` : ''}${result.statement}`,
    result.script,
    result.module &&
      `module ${result.module}${result.imports?.length ? `, importing ${result.imports.join(', ')}` : ''}`,
    ...(result.diagnostics ?? []).map((each) => diagnostic(each, shown, cases.get(each))),
    result.prefix && `This much ran:\n${indent(result.prefix)}`,
    ...(attempts ?? []).map((each) => attempt(each, attempts?.length === 1 && Boolean(result.diagnostics?.length))),
    goalsInFocus(result),
    focusCounts(result),
    section('Solved', result.solved, solved),
    section('One import away', result.suggestions, solved),
    section('Admits', admits, admit),
    ...trust(result),
    result.reopened && `No longer ending in Qed or Defined: ${listed(result.reopened)}.`,
    section('Changed', result.changed),
    result.diff,
    section('Removed', result.removed, location),
    result.output,
    section('Results', result.results, (hit) =>
      join([`${hit.name} : ${hit.type}`, hit.require && `[${hit.require}]`, hit.runs && `[runs: ${hit.runs}]`], '  '),
    ),
    section(
      'Similar proofs',
      result.similar,
      (each) => `${each.file}:${each.line}: ${each.statement}\n${indent(each.script)}`,
    ),
    section(
      'Substituted',
      result.substituted,
      ({ from, to, count }) => `${from} -> ${to}${count > 1 ? ` (${count})` : ''}`,
    ),
    section('Repaired', result.repaired, repair),
    section('Unused imports', result.unused_imports),
    section(
      'Slowest',
      result.slowest,
      (each) => `${each.ms} ms, line ${each.line}${each.proof ? ` in ${each.proof}` : ''}: ${each.sentence}`,
    ),
    section('Proofs', others, proof),
    section(
      'Assumptions',
      result.assumptions,
      (each) => `${each.name} (${each.kind}, ${each.allowed ? 'allowed' : 'not allowed'})`,
    ),
    section('Generalised over', result.generalised_over, (each) => `${each.name} : ${each.type} (${each.kind})`),
    result.read_as && `The statement was read as: ${result.read_as}`,
    section('Not reached', result.not_reached, location),
    section('Broken', result.broken, location),
    section('Obligations not started', result.obligations, location),
    section('Checks off', result.checks_off, location),
    section('Axioms', result.axioms, location),
    section('Not known to compile', result.not_compiled),
    section(
      'Declarations',
      result.declarations,
      (each) =>
        `${each.line}-${each.end_line} ${each.name}:${each.source ? `\n${indent(each.source)}` : ` ${each.statement}`}`,
    ),
    section('Finished in other worktrees', result.finished_elsewhere, location),
    section('Conflicts', result.conflicts, conflict),
    section('Merged', result.merged, location),
    section('Findings', result.findings, finding),
    section('Locations', result.locations, location),
    section('Roots', result.roots, root),
    section(
      'Jobs',
      result.jobs,
      (each) =>
        `${each.tool} on ${each.path}: ${each.done} of ${each.total} after ${each.seconds} s (server ${each.pid})`,
    ),
    section('Needs', result.needs),
    section('Needed by', result.needed_by),
    section('Cycles', result.cycles, (cycle) => cycle.join(' -> ')),
    section('Edges', result.edges, ({ from, to }) => `${from} -> ${to}`),
    section('Build order', result.order),
    section('Stale', result.stale),
    section('Built', result.built),
    section('Restored', result.restored),
    leftOut(result),
  ]);
}
