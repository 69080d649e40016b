// Spells out what a command meant before Rocq changed its default, in the files where that mends what is still broken.
// Such a command still passes, so no error points to it.

import { BrokenProofs, leavingOutBroken } from '../../build/broken-proofs.js';
import type { OverlayBuild } from '../../build/overlay.js';
import type { Repair } from '../../messages/changing.js';
import type { Diagnostic } from '../../messages/findings.js';
import { Document, type Item } from '../../syntax/document.js';
import type { Bytes } from '../../syntax/source.js';
import { withEqRect, withEveryHint } from '../../syntax/tactics.js';
import { atLevelOfBinders, wasGlobal, withGlobalSubclasses } from './rewrites.js';

interface FormerDefault {
  /** The version that has changed it. */
  since: string;
  /** The command's text with the former default spelt out. No line moves. */
  spelt: (item: Item) => string | false;
  /** All files get it or none does. */
  isForAll?: boolean;
  /** Any project is full of such commands, so it is tried only on one that seems old. */
  isCommon?: boolean;
  /** A sentence beside which it could change how a term is read. */
  clashes?: (item: Item) => boolean;
}

/** It passes by itself, and clashes with that of the binary numbers in a file that imports both. */
const DIGIT_NOTATION = /\bNotation\s+"\s*\S+\s+'?~'?\s+'?[01]'?\s*"/;

const DEFAULTS: readonly FormerDefault[] = [
  {
    since: '8.18',
    spelt: ({ statement, blocks }) =>
      wasGlobal(statement) && blocks.every(({ kind }) => kind !== 'Section') && `#[global] ${statement.text}`,
    isCommon: true,
  },
  { since: '8.19', spelt: ({ statement }) => atLevelOfBinders(statement), isForAll: true },
  {
    since: '9.0',
    spelt: ({ statement }) => statement.keyword === 'Class' && withGlobalSubclasses(statement.text),
    isForAll: true,
  },
  {
    since: '9.2',
    spelt: ({ statement }) =>
      /^(?:Ltac|Tactic|Hint|Obligation)$/.test(statement.keyword) && withEqRect(withEveryHint(statement.text)),
  },
  {
    since: '9.2',
    spelt: ({ statement: { text } }) =>
      DIGIT_NOTATION.test(text) && text.replace(/(?<=\(\s*at level )7\b(?:, *left associativity)?/, '1'),
    clashes: ({ statement: { text } }) => /\bat level [2-7]\b/.test(text) && !DIGIT_NOTATION.test(text),
    isForAll: true,
  },
];

/** One default, in some files. */
export interface Restoration {
  former: FormerDefault;
  files: readonly string[];
}

export function restored(
  build: OverlayBuild,
  restorations: readonly Restoration[],
): { texts: Map<string, Bytes>; rewritten: Repair[] } {
  const [texts, rewritten] = [new Map<string, Bytes>(), [] as Repair[]];
  for (const { former, files } of restorations)
    for (const file of files) {
      const { items, source } = new Document(texts.get(file) ?? build.bytesOf(file), file);
      const splices = items.flatMap((item) => {
        const [{ start, end, keyword, line, text: before }, after] = [item.statement, former.spelt(item)];
        if (!after || after === before) return [];
        rewritten.push({ file, proof: keyword, line, before, after, isCommand: true });
        return { start, end, text: after };
      });
      if (splices[0]) texts.set(file, source.splice(splices));
    }
  return { texts, rewritten };
}

/** `build` has the ported texts, and fails with `errors`. Each restoration that is given takes some of those away. */
export async function restorationsFor(
  build: OverlayBuild,
  wanted: ReadonlySet<string>,
  errors: readonly Diagnostic[],
  { seemsOld, isStopped }: { seemsOld: boolean; isStopped: () => boolean },
): Promise<Restoration[]> {
  const failing = [...new Set(errors.map(({ file }) => file))].filter((file) => wanted.has(file));
  const { order } = await build.graph.closure(await Promise.all(failing.map((file) => build.graph.unit(file))));
  const version = order[0]?.toolchain.version ?? '0';
  const groups = DEFAULTS.filter(
    ({ since, isCommon }) => (seemsOld || !isCommon) && version.localeCompare(since, 'en', { numeric: true }) >= 0,
  ).map((former): Restoration[] => {
    const among = former.isForAll ? [...wanted] : order.flatMap(({ file }) => (wanted.has(file) ? file : []));
    const files = [...restored(build, [{ former, files: among }]).texts.keys()];
    const { clashes } = former;
    if (files[0] && clashes && [...wanted].some((file) => new Document(build.bytesOf(file)).items.some(clashes)))
      return [];
    return former.isForAll && files[0] ? [{ former, files }] : files.map((file) => ({ former, files: [file] }));
  });
  const errorsWith = async (some: readonly Restoration[]): Promise<number> => {
    const broken = new BrokenProofs();
    const edited = build.with(restored(build, some).texts, leavingOutBroken(broken.add));
    const { diagnostics, blocked } = broken.among(await edited.run(failing));
    return blocked > 0 ? Infinity : diagnostics.length;
  };
  let chosen: Restoration[] = [];
  let fewest = errors.length;
  for (const group of groups.filter((each) => each[0])) {
    const count = isStopped() ? Infinity : await errorsWith([...chosen, ...group]);
    if (count < fewest) [chosen, fewest] = [[...chosen, ...group], count];
  }
  const dropNeedless = async (suspects: readonly Restoration[]): Promise<void> => {
    const others = chosen.filter((each) => !suspects.includes(each));
    if (isStopped()) return;
    if (others[0] && (await errorsWith(others)) <= fewest) chosen = others;
    else if (suspects[1])
      for (const half of [suspects.slice(0, suspects.length >> 1), suspects.slice(suspects.length >> 1)])
        await dropNeedless(half);
  };
  await dropNeedless(chosen);
  return chosen;
}
