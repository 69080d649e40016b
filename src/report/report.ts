// All that a report says, for both of its forms.

import { relative } from 'node:path';
import { structuredPatch } from 'diff';
import { type Blueprint, type ProofStatus, STATUSES } from '../messages/blueprint.js';
import { weakens } from '../messages/review.js';
import { isWithin } from '../process/paths.js';
import { Document, endOf, type Item } from '../syntax/document.js';
import { abbreviates, coversLine, qualifiedNames } from '../syntax/names.js';
import { lastPart } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';
import type { Result } from '../tools/fields.js';
import { counted } from '../tools/wording/phrases.js';
import { explain } from '../tools/wording/problems.js';

export type Finding = NonNullable<Result['findings']>[number];
type Sources = ReadonlyMap<string, { before?: Bytes; after?: Bytes }>;

export interface Report {
  blueprint: Blueprint;
  /** The result of `list_admits`, with goals. */
  left: Result;
  review?: { since: string; summary: string; findings: (Finding & { diff: string[]; isWeaker: boolean })[] };
}

export function reviewOf(since: string, { summary, findings = [] }: Result, sources: Sources): Report['review'] {
  const [old = [], now = []] = (['before', 'after'] as const).map((version) =>
    [...sources].flatMap(([file, texts]) => new Document(texts[version] ?? encode(''), file).items),
  );
  return {
    since,
    summary,
    findings: findings.map((each) => ({ ...each, diff: diffOf(each, old, now), isWeaker: weakens(each) })),
  };
}

/** The lines of the declaration's source, each after a space, `-` or `+`. None if its text is the same. */
function diffOf(
  { kind, file, line, name = '', before = '' }: Finding,
  old: readonly Item[],
  now: readonly Item[],
): string[] {
  const inFile = (items: readonly Item[]): Item[] => items.filter(({ statement }) => statement.source.file === file);
  const called = (items: readonly Item[], wanted: string): Item | undefined =>
    items.find((item) => qualifiedNames(item).includes(wanted)) ??
    items.find((item) => qualifiedNames(item).some((each) => lastPart(each) === lastPart(wanted)));
  const isGone = kind === 'removed' || kind === 'assumption_dropped';
  const is = isGone ? undefined : (called(inFile(now), name) ?? inFile(now).find((item) => coversLine(item, line)));
  const isElsewhere = kind === 'renamed' || kind === 'moved';
  const was =
    kind === 'added'
      ? undefined
      : isElsewhere
        ? (called(old, before) ?? called(old, name))
        : (called(inFile(old), name) ?? inFile(old).find(({ statement }) => statement.code === is?.statement.code));
  const [from = '', to = ''] = [was, is].map(
    (item) => item && `${item.statement.source.text(item.statement.start, endOf(item))}\n`,
  );
  return structuredPatch('', '', from, to).hunks.flatMap(({ lines }, index) => (index > 0 ? [' …', ...lines] : lines));
}

export function shortName({ folder }: Blueprint, path: string): string {
  return relative(folder, path) || '.';
}

/** How many of the proofs in those files stand how. */
export function tally({ nodes }: Blueprint, files?: readonly string[]): Record<ProofStatus, number> & { all: number } {
  const wanted = files && new Set(files);
  const proofs = nodes.filter(({ isProof, file }) => isProof && (wanted?.has(file) ?? true));
  const counts = STATUSES.map((status) => [status, proofs.filter((each) => each.status === status).length]);
  return { ...(Object.fromEntries(counts) as Record<ProofStatus, number>), all: proofs.length };
}

export function seconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}

/** What fails outside any proof, once for each line. */
export function errorsIn({ blueprint, left }: Report): { file: string; line: number; text: string }[] {
  const { broken = [], diagnostics = [] } = left;
  const others = [
    ...blueprint.errors.map(({ file, line, message }) => ({ file, line, text: explain(message) })),
    ...diagnostics.flatMap(({ severity, proof, file, line, message: text }) =>
      severity === 'error' && !proof ? { file, line, text } : [],
    ),
  ];
  const all = [
    ...others.filter((error) => !broken.some(({ file, line }) => file === error.file && line === error.line)),
    ...broken.flatMap(({ name, file, line, text = '' }) => (name ? [] : { file, line, text })),
  ];
  return [...new Map(all.map((each) => [`${each.file}:${each.line}`, each])).values()];
}

/** The graph knows more than `list_admits`: it gets past an import with a failing command, and knows the axioms that fail. */
export function withAllBroken(left: Result, { nodes, folder }: Blueprint): Result {
  const proofs = [...(left.proofs ?? [])];
  for (const { name, file, line, isProof, status } of nodes) {
    if (!isProof || status !== 'broken' || !isWithin(folder, file)) continue;
    const there = proofs.filter((each) => each.file === file && each.line === line);
    const known = there.find((each) => abbreviates(each.name, name)) ?? there.find((each) => each.status === 'failed');
    if (known) proofs[proofs.indexOf(known)] = { ...known, status: 'failed' };
    else proofs.push({ name, file, line, status: 'failed' });
  }
  const fails = ({ file, line, name = '' }: { file: string; line: number; name?: string }): boolean =>
    nodes.some(
      (each) => each.status === 'broken' && each.file === file && each.line === line && abbreviates(name, each.name),
    );
  return { ...left, proofs, axioms: left.axioms?.filter((each) => !fails(each)) };
}

export function headlineOf(report: Report): string {
  const [{ proved, all }, errors] = [tally(report.blueprint), errorsIn(report).length];
  return `${proved} of ${counted(all, 'proof')} proved${errors ? `, and ${counted(errors, 'error')} outside them` : ''}`;
}
