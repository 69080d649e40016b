// Finds the tactics and notations that have lost a hint, or would find another instance. No build shows that, since they
// search only when they are used.

import type { FileDeclarations, Tables } from '../declarations/tables.js';
import type { Finding } from '../messages/review.js';
import { identifiers, lastPart, renamed, type Sentence } from '../syntax/sentence.js';
import type { Builds } from './builds.js';

const INSTANCES = 'HintDb typeclass_instances';
const IS_USED_LATER = /^(?:Ltac2?|Tactic|Notation|Abbreviation|Infix|Compute|Eval)$/;
const SEARCH = /\b(e?auto|trivial|autounfold|autorewrite|firstorder)\b(?:[^;|()[\].]*? with ([\p{L}\p{N}_' ]+))?/gu;
/** One hint of a database, without its cost and number. */
const HINT =
  /\b(?:(?:simple )?e?apply|exact|unfold|rewrite [<>-]+) \(?@?[^\s();]+|\(\*external\*\)[^]*?(?=\((?:level|cost) )/g;

/** For two builds of one tree. With `instances`, their order counts too. */
export async function hintsChanged(
  { old, now }: Builds,
  files: readonly FileDeclarations[],
  instances: boolean,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { file, document } of files.filter((each) => old.build.graph.snapshot.content(each.file))) {
    const users = document.sentences.filter(({ keyword }) => IS_USED_LATER.test(keyword));
    const databases = new Map(
      users
        .toReversed()
        .flatMap((user) => [...databasesOf(user), ...(instances ? [INSTANCES] : [])].map((each) => [each, user])),
    );
    const [had, has] = [
      await hintsIn(old, file, [...databases.keys()]),
      await hintsIn(now, file, [...databases.keys()]),
    ];
    for (const [database, { line, code }] of databases) {
      const [was, is] = [had.get(database), has.get(database)];
      const kept = is?.filter((hint) => was?.includes(hint));
      const lost = was?.find((hint, index) =>
        database === INSTANCES ? kept?.[index] !== hint : !kept?.includes(hint),
      );
      const before = lost ?? (was && !is ? database : undefined);
      if (before)
        findings.push({
          kind: 'meaning_changed',
          file,
          line,
          name: code,
          after: { kind: 'hintLost', hint: before, user: code },
        });
    }
  }
  return findings;
}

/** As `Print` names them. */
function databasesOf({ code }: Sentence): string[] {
  return [...code.matchAll(SEARCH)].flatMap(([, tactic, names = '']) =>
    tactic === 'autorewrite'
      ? identifiers(names).map((name) => `Rewrite HintDb ${name}`)
      : ['core', ...identifiers(names)].map((name) => `HintDb ${name}`),
  );
}

/** At the end of the file. A database that is not there has no entry. */
async function hintsIn({ build }: Tables, file: string, databases: readonly string[]): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  for (const argument of databases) {
    const answer = await build.ask(file, { kind: 'query', place: {}, commands: ['Print'], argument, imports: [] });
    if ('culprit' in answer || answer.outcome.kind !== 'answered') continue;
    const hints = answer.outcome.output.replace(/\s+/g, ' ').match(HINT) ?? [];
    found.set(argument, [...new Set(hints.map((hint) => renamed(hint, lastPart)))]);
  }
  return found;
}
