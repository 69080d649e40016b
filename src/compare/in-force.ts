// Finds the tactics and notations that would behave otherwise, since other hints, instances or redefinitions are in force
// around them. No build shows that, because they look those up only when they are used.

import type { FileDeclarations, Tables } from '../declarations/tables.js';
import { memoized } from '../files/snapshot.js';
import { sourcesLoadedBy } from '../index/theorems.js';
import type { Finding } from '../messages/review.js';
import { readLocated } from '../questions/located.js';
import { writesProgram } from '../syntax/outline.js';
import { identifiers, lastPart, namesOf, renamed, type Sentence } from '../syntax/sentence.js';
import type { Builds } from './builds.js';
import { printed } from './printed.js';

/** What an edit takes to another place, or in the case of `imports` takes away. `values` are hints that are no proofs. */
export type Registration = 'hints' | 'values' | 'instances' | 'coercions' | 'imports';

/** One of Rocq's tables, with a sentence that may consult it. */
interface Lookup {
  argument: string;
  /** Gives an entry that is no longer what it was. `is` is undefined if the table has gone. */
  lost: (was: string, is: string | undefined) => string | undefined;
  user: Sentence;
}

const TERM = /^(?:Notation|Abbreviation|Infix|Compute|Eval)$/;
const SEARCH = /\b(e?auto|trivial|autounfold|autorewrite|firstorder)\b(?:[^;|()[\].]*? with ([\p{L}\p{N}_' ]+))?/gu;
/** One hint of a database, without its cost and number. */
const HINT =
  /\b(?:(?:simple )?e?apply|exact|unfold|rewrite [<>-]+) \(?@?[^\s();]+|\(\*external\*\)[^]*?(?=\((?:level|cost) )/g;
const INSTANCES = 'HintDb typeclass_instances';
const INSTANCE = /((?:exact|apply) @?\S+?) ?\((?:level|cost) \d+, pattern (.*?), id \d+\)/g;
const COERCION = /\[[^\]]+\] : (\S+ >-> \S+)/g;
const CLASS_SETTING = /(Typeclasses (?:Strict Resolution|Unique Instances)): \w+/g;
const CANONICAL = /(\S+ <- \S+) \( \S+ \)/g;

const redefinedIn = memoized(
  (snapshot, file): string[] => snapshot.content(file)?.bytes.match(/(?<=\bLtac\s+)[\w'.]+(?=[\w'\s]*::=)/g) ?? [],
);

/** For two builds of one tree. */
export async function inForceChanged(
  builds: Builds,
  files: readonly FileDeclarations[],
  moved: readonly Registration[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { file, document } of files.filter((each) => builds.old.build.graph.snapshot.content(each.file))) {
    const users = document.sentences.filter((each) => definesTactic(each) || TERM.test(each.keyword));
    const [tactic, program] = [users.find(definesTactic), document.sentences.find(writesProgram)];
    const lookups = [
      ...[tactic ?? program].flatMap((user) => (user ? { argument: 'Libraries', lost: libraryLost, user } : [])),
      ...users.flatMap((user) => lookupsOf(user, moved)),
      // A class keeps the settings under which it was declared, and Rocq prints none of them.
      ...document.sentences.flatMap((user) =>
        user.keyword === 'Class' ? { argument: 'Options', lost: entryReplaced(CLASS_SETTING), user } : [],
      ),
      ...(tactic ? await redefinitions(builds, file, tactic) : []),
    ];
    for (const { argument, lost, user } of new Map(
      lookups.toReversed().map((each) => [each.argument, each]),
    ).values()) {
      const was = await printed(builds.old, file, 'Print', argument);
      const entry = was !== undefined && lost(was, await printed(builds.now, file, 'Print', argument));
      if (entry) findings.push(findingAt(file, user, entry));
    }
    if (users[0]) findings.push(...(await rivalInstances(builds, file, users)));
  }
  return findings;
}

/** Whether it keeps a tactic that runs later, in whatever is loaded then. */
function definesTactic({ keyword, code }: Sentence): boolean {
  return (
    /^(?:Ltac2?|Tactic)$/.test(keyword) ||
    /\b(?:Hint Extern|Obligation Tactic)\b/.test(code) ||
    (TERM.test(keyword) && /\bltac2?:/.test(code))
  );
}

/** Any library may add to a table that a tactic or extraction reads, and Rocq cannot list all such tables. */
function libraryLost(was: string, is = ''): string | undefined {
  const loaded = new Set(is.split(/\s+/));
  return was.split(/\s+/).findLast((library) => library && !loaded.has(library));
}

function newlyOpaque(was: string, is = ''): string | undefined {
  const [had, has] = [was, is].map((table): string[] => plain(table).match(/\S+ : opaque/g) ?? []);
  return has?.find((each) => !had?.includes(each));
}

function findingAt(file: string, { line, code }: Sentence, entry: string): Finding {
  return { kind: 'meaning_changed', file, line, after: { kind: 'notInForce', entry, user: code } };
}

/** Those that an import takes away or puts another before, of a class of values that a name in one of the sentences takes. */
async function rivalInstances({ old, now }: Builds, file: string, users: readonly Sentence[]): Promise<Finding[]> {
  const firstsIn = async (tables: Tables): Promise<Map<string, string>> => {
    const entries = [...plain((await printed(tables, file, 'Print', INSTANCES)) ?? '').matchAll(INSTANCE)];
    return new Map(entries.reverse().map(([, hint = '', pattern = '']) => [pattern.replace(/\?\w+/g, '_'), hint]));
  };
  const [was, is] = [await firstsIn(old), await firstsIn(now)];
  const changed = new Map(
    [...was].flatMap(([pattern, hint]) => (is.get(pattern) === hint ? [] : [[identifiers(pattern)[0], hint]])),
  );
  const mentioned = new Map(users.toReversed().flatMap((user) => namesOf(user.code).map((name) => [name, user])));
  for (const [name, user] of changed.size > 0 ? mentioned : [])
    for (const word of identifiers((await printed(old, file, 'Check', `@${name}`)) ?? '')) {
      const hint = changed.get(word);
      if (hint && !/\bProp\s*$/.test((await printed(old, file, 'Check', `@${word}`)) ?? ''))
        return [findingAt(file, user, hint)];
    }
  return [];
}

function lookupsOf(user: Sentence, moved: readonly Registration[]): Lookup[] {
  const lookups: Lookup[] = [];
  const add = (argument: string, lost: Lookup['lost']): number => lookups.push({ argument, lost, user });
  for (const [, tactic, names = ''] of user.code.matchAll(SEARCH))
    for (const name of [...identifiers(names), ...(tactic === 'autorewrite' ? [] : ['core'])]) {
      // The order of hints decides which witness `eauto` finds, how far a rewriting gets, and which value is chosen.
      const isOrdered =
        moved.includes('values') || (moved.includes('hints') && /^(?:eauto|autorewrite)$/.test(tactic ?? ''));
      const lost: Lookup['lost'] = (was, is) => entryLost(HINT, isOrdered)(was, is) ?? entryLost(HINT)(is ?? '', was);
      add(`${tactic === 'autorewrite' ? 'Rewrite ' : ''}HintDb ${name}`, (was, is) =>
        is === undefined ? `the database ${name}` : lost(was, is),
      );
    }
  if (definesTactic(user)) add('Strategies', newlyOpaque);
  if (moved.includes('instances')) add(INSTANCES, entryLost(HINT, true));
  if (moved.includes('coercions')) {
    add('Graph', entryReplaced(COERCION));
    add('Canonical Projections', entryReplaced(CANONICAL));
  } else if (!/^(?:Compute|Eval)$/.test(user.keyword)) add('Graph', entryLost(COERCION));
  return lookups;
}

/** The tactics that the file or a source that it loads, on either side, gives another body with `::=`. */
async function redefinitions({ old, now }: Builds, file: string, user: Sentence): Promise<Lookup[]> {
  const names = new Set<string>();
  for (const { graph } of [old.build, now.build])
    for (const source of [file, ...(await sourcesLoadedBy(graph, await graph.unit(file)))])
      for (const name of redefinedIn(graph.snapshot.unrecorded(), source)) names.add(lastPart(name));
  const lookups: Lookup[] = [];
  for (const name of names)
    for (const { path } of readLocated(await printed(old, file, 'Locate', `Ltac ${name}`))) {
      const lost: Lookup['lost'] = (was, is) => (is === undefined || plain(was) === plain(is) ? undefined : plain(was));
      lookups.push({ argument: `Ltac ${path}`, lost, user });
    }
  return lookups;
}

function entryLost(entry: RegExp, orderCounts = false): Lookup['lost'] {
  const entriesIn = (table = ''): string[] => [...new Set(plain(table).match(entry))];
  return (was, is) => {
    const had = new Set(entriesIn(was));
    const kept = entriesIn(is).filter((each) => had.has(each));
    return [...had].find((each, index) =>
      orderCounts ? kept[index] !== each : kept.length < had.size && !kept.includes(each),
    );
  };
}

/** The first group of an entry is its key. */
function entryReplaced(entry: RegExp): Lookup['lost'] {
  return (was, is = '') => {
    const present = new Map([...plain(is).matchAll(entry)].map(([text, key]) => [key, text]));
    return [...plain(was).matchAll(entry)].find(([text, key]) => (present.get(key) ?? text) !== text)?.[0];
  };
}

/** An import or a move changes how much of its path a name needs. */
function plain(text: string): string {
  return renamed(text.replace(/\s+/g, ' '), lastPart);
}
