// The last word on a proof, from a fresh coqc and coqchk outside the user's tree.

import { mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { loadPathArguments } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { type Diagnostic, isError } from '../messages/findings.js';
import type { Assumption, Verification, VerifiedProof as ProofEntry } from '../messages/verification.js';
import { lastLines } from '../process/child.js';
import { isWithin } from '../process/paths.js';
import { mappingOf } from '../project/flags.js';
import { withArguments } from '../project/toolchain.js';
import type { Document, Item } from '../syntax/document.js';
import { importsIn, isRequire } from '../syntax/imports.js';
import { abbreviates, qualifiedNames } from '../syntax/names.js';
import { identifiers, QUALIFIED_NAME, withoutStrings } from '../syntax/sentence.js';
import { toBuffer } from '../syntax/source.js';
import { type Entry, judgeAxiom, readAssumptions } from './assumptions.js';
import type { Compiled, Compiler } from '../build/compiler.js';
import type { Unit } from '../build/unit.js';
import type { Prepared } from '../build/preparation.js';
import { readLocated } from '../syntax/located.js';
import { Probe } from './probe.js';

export interface Claim {
  /** The proofs to verify, each by its name inside the file; empty if it has none. */
  subjects: { name: string; line: number }[];
  /** A term, known to be part of one sentence. */
  statement?: string;
  allowAxioms: string[];
}

const WITNESS = 'rocq_quarry_claim';
const KEYWORDS =
  /^(?:_|as|at|cofix|else|end|exists2?|fix|for|forall|fun|if|in|let|match|mod|return|then|using|where|with|by|is|of|IF|S?Prop|Set|Type|λ)$/;

export function verify(
  compiler: Compiler,
  prepared: Prepared,
  document: Document,
  claim: Claim,
  signal: AbortSignal,
): Promise<Verification & { diagnostics?: Diagnostic[] }> {
  const { bytes } = document.source;
  return compiler.compile(
    prepared.unit,
    toBuffer(bytes),
    prepared.environment.workingFolder,
    signal,
    async (compiled) => {
      if (!compiled.accepted)
        return { ...refusal('the file does not compile.'), diagnostics: compiled.diagnostics.filter(isError) };
      const apart = { ...prepared, unit: await withoutOriginal(prepared, compiled) };
      const objection = await recheck(compiler, apart, compiled, signal);
      if (objection) return refusal(`coqchk refuses the compiled file or one that it imports: ${objection}`);

      const findings = await examine(new Probe(compiler, apart.unit, compiled, signal), apart, document, claim);
      const { proofs, assumptions } = findings;
      const [first, ...others] = proofs.filter(({ verified }) => !verified);
      if (first)
        return {
          ...refusal(`${first.name} ${first.reason}${others.length > 0 ? ` (and ${others.length} more)` : ''}`),
          ...findings,
        };
      const resting =
        assumptions.length > 0
          ? `resting on ${assumptions.length} allowed assumption${assumptions.length === 1 ? '' : 's'}`
          : 'with no assumption';
      const summary = `Verified by coqc and coqchk: ${proofs.length} proof${proofs.length === 1 ? '' : 's'}, ${resting}.`;
      return { summary, verified: true, ...findings };
    },
  );
}

function refusal(reason: string): Verification {
  return { summary: `Not verified: ${reason}`, verified: false, assumptions: [] };
}

/**
 * The unit under a load path on which only the copy answers to its name, and not an old `.vo` in the project. The
 * folders that could hold one give way to links to the libraries that the file needs from them.
 */
async function withoutOriginal({ unit, needs }: Prepared, compiled: Compiled): Promise<Unit> {
  const dropped = unit.flags.loadPath.filter(({ folder }) => isWithin(folder, unit.output));
  const folder = join(compiled.folder, '..', 'needed');
  await mkdir(folder);
  for (const { output, module } of needs.filter((needed) => mappingOf(dropped, needed.output))) {
    const link = `${join(folder, ...module)}.vo`;
    await mkdir(dirname(link), { recursive: true });
    await symlink(output, link);
  }
  const kept = unit.flags.loadPath.filter((mapping) => !dropped.includes(mapping));
  return { ...unit, flags: { ...unit.flags, loadPath: [...kept, { flag: '-Q', folder, name: '' }] } };
}

/** `Print Assumptions` misses some ways of turning a kernel check off; the checker does not. */
async function recheck(
  compiler: Compiler,
  { unit, needs }: Prepared,
  compiled: Compiled,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { checker, origin } = unit.toolchain;
  if (!checker) throw new Fault('no_toolchain', { kind: 'noChecker', origin });
  const theory = unit.flags.options.flat().filter((flag) => /^-(?:impredicative-set|indices-matter)$/.test(flag));
  const modules = [...needs.map(({ module }) => module.join('.')), `${unit.module.at(-1)}.vo`];
  const words = [
    '-silent',
    '-o',
    ...theory,
    ...loadPathArguments(unit.flags),
    ...compiled.mapping,
    ...modules.flatMap((module) => ['-norec', module]),
  ];
  const { code, stderr, stdout } = await compiler.jobs.run(
    withArguments(checker, ...words),
    compiled.folder,
    { action: 'recheck', path: unit.file },
    signal,
  );
  return code === 0 ? undefined : lastLines(stdout + stderr, 4);
}

async function examine(
  probe: Probe,
  { unit, needs }: Prepared,
  document: Document,
  claim: Claim,
): Promise<{ proofs: ProofEntry[]; assumptions: Assumption[] }> {
  const module = unit.module.join('.');
  const ownModules = [module, ...needs.map((needed) => needed.module.join('.'))];
  const { statement } = claim;
  const vocabulary = statement === undefined ? [] : trustedVocabulary(document, ownModules);
  const words = [...new Set(withoutStrings(statement ?? '').match(new RegExp(QUALIFIED_NAME, 'gu')))].filter(
    (word) => !KEYWORDS.test(word),
  );
  const named = claim.subjects.filter(({ name }) => !name.startsWith('('));
  const paths = named.map(({ name }) => `${module}.${name}`);
  const located = await probe.ask(
    vocabulary,
    [...paths, ...words].map((name) => `Locate ${name}.`),
  );
  const reachable = named.filter((_, index) =>
    readLocated(located.answers[index] ?? '').some(({ kind }) => kind === 'Constant'),
  );

  // `Check` would let coercions and unresolved instances through; a definition does not.
  const meanings = new Map(
    words.flatMap((word, index) => ownMeaning(word, located.answers[paths.length + index] ?? '', ownModules)),
  );
  const abbreviations = [...meanings].flatMap(([word, path]) =>
    word.includes('.') ? [] : [`Local Notation ${word} := ${path} (only parsing).`],
  );
  const spelt = statement?.replace(
    new RegExp(`"[^"]*"|${QUALIFIED_NAME}`, 'gu'),
    (word) => (word.includes('.') && meanings.get(word)) || word,
  );
  const setUp =
    spelt && reachable[0]
      ? [...vocabulary, ...abbreviations, `Definition ${WITNESS} : (${spelt}) := @${module}.${reachable[0].name}.`]
      : [];
  const targets = reachable.map(({ name }) => (statement ? WITNESS : `${module}.${name}`));
  const asked = await probe.ask(setUp, [
    ...targets.map((target) => `Print Assumptions ${target}.`),
    ...reachable.map(({ name }) => `Check @${module}.${name}.`),
  ]);
  const entries = targets.map((_, index) => (asked.error ? [] : readAssumptions(asked.answers[index] ?? '')));
  const judged = await judge(probe, setUp, entries.flat(), ownModules, claim.allowAxioms);

  const proofs = claim.subjects.map((examined): ProofEntry => {
    const index = reachable.indexOf(examined);
    const type = asked.answers[targets.length + index]
      ?.replace(/\s+/g, ' ')
      .replace(/^\S+ : /, '')
      .trim();
    const refused =
      entries[index]?.flatMap((entry) => judged.get(entry.name) ?? []).filter(({ allowed }) => !allowed) ?? [];
    let reason =
      refused.length > 0 ? `rests on ${refused.map(({ kind, name }) => `${name} (${kind})`).join(', ')}.` : undefined;
    if (asked.error)
      reason = `${statement ? 'does not have that statement, read without the notations and redefinitions of the project' : 'cannot be examined'}: ${asked.error.message as string}`;
    if (index < 0)
      reason = located.error
        ? `cannot be examined: ${located.error.message as string}`
        : 'cannot be named from outside the file: it is anonymous, local to a section, or inside a functor or a sealed module.';
    return { ...examined, verified: !reason, type: (index >= 0 && type) || undefined, reason };
  });
  return { proofs, assumptions: [...judged.values()] };
}

/** The file's imports of installed libraries, and the modules and scopes of theirs that it opens. */
function trustedVocabulary({ items }: Document, ownModules: readonly string[]): string[] {
  const declared = new Set(items.flatMap(qualifiedNames).flatMap((name) => name.split('.')));
  const isOwn = (name: string): boolean => ownModules.some((module) => abbreviates(name, module));
  const trusted = ({ statement, blocks }: Item): boolean => {
    if (blocks.length > 0 || statement.head.controls.length > 0) return false;
    if (isRequire(statement))
      return importsIn(statement).every(
        ({ name, from }) => !ownModules.some((module) => abbreviates(name, module) && module.startsWith(from ?? '')),
      );
    if (statement.keyword === 'Open')
      return /^Scope (?:nat|Z|N|R|Q|list|string|bool|positive|stdpp|ring)_scope ?\.$/.test(statement.head.rest);
    return (
      statement.keyword === 'Import' &&
      identifiers(statement.head.rest).every((name) => /Notations$/.test(name) && !declared.has(name) && !isOwn(name))
    );
  };
  return items.filter(trusted).map(({ statement }) => statement.code);
}

/** A name that no library has may mean the project's. One that a library has keeps that meaning. */
function ownMeaning(word: string, answer: string, ownModules: readonly string[]): [string, string][] {
  const found = readLocated(answer).filter(({ kind }) => !/^(?:Module|Ltac)/.test(kind));
  if (found.some(({ visible }) => visible)) return [];
  const [nearest] = ownModules.flatMap((module) =>
    found.filter(({ path }) => path.startsWith(`${module}.`)).sort((a, b) => a.path.length - b.path.length),
  );
  const path =
    nearest?.path ??
    (found.length === 1 && /^(?:Inductive|Constant|Constructor)$/.test(found[0]?.kind ?? '') && word.length > 2
      ? found[0]?.path
      : undefined);
  return path ? [[word, path]] : [];
}

/** By the name that `Print Assumptions` printed. */
async function judge(
  probe: Probe,
  setUp: string[],
  entries: Entry[],
  ownModules: readonly string[],
  allowed: readonly string[],
): Promise<Map<string, Assumption>> {
  const axioms = [...new Set(entries.flatMap(({ kind, name }) => (kind === 'axiom' ? [name] : [])))];
  const questions = [...axioms.map((name) => `Locate ${name}.`), 'Search is:Conjecture.'];
  const unlisting = 'Remove Search Blacklist "_subterm" "_subproof" "Private_".';
  const { answers, error } =
    axioms.length > 0 ? await probe.ask([...setUp, unlisting], questions) : { answers: [], error: undefined };
  const admitted = new Set(answers.at(-1)?.match(/^[^\s:]+(?=:)/gm));
  return new Map(
    entries.map(({ kind, name }): [string, Assumption] => {
      if (kind !== 'axiom') return [name, { name, kind, allowed: kind === 'theory' }];
      const path = readLocated(answers[axioms.indexOf(name)] ?? '').find(({ visible }) => visible)?.path;
      return [
        name,
        path && !error ? judgeAxiom(path, admitted.has(name), ownModules, allowed) : { name, kind, allowed: false },
      ];
    }),
  );
}
