// The reply to each outcome of changing a repository.

import { isError, type Location } from '../../messages/findings.js';
import { weakens } from '../../messages/review.js';
import type { Fields, Presenters } from '../fields.js';
import { counted, joined } from '../wording/phrases.js';
import { withWords } from './entries.js';

export const CHANGES: Presenters<'renamed' | 'moved' | 'refactoringRefused' | 'reviewed' | 'repaired' | 'profiled'> = {
  renamed: ({ path, name, uses, approximate, changed = [] }) =>
    withApproximate(
      `${path} becomes ${name}: ${counted(uses, 'use')}, in ${counted(changed.length, 'file')}.`,
      approximate,
    ),
  moved: ({ names, to, approximate, changed = [] }) =>
    withApproximate(
      `${names.join(', ') || 'The text'} ${names[1] ? 'move' : 'moves'} to ${to}, which changes ${counted(changed.length, 'file')}.`,
      approximate,
    ),
  reviewed({ since, files, compared, findings }) {
    const [count, isBroken] = [findings.filter(weakens).length, findings.some(({ kind }) => kind === 'broken')];
    const verdict =
      count > 0 ? `${counted(count, 'finding')} ${count === 1 ? 'weakens' : 'weaken'}` : 'Nothing weakens';
    return {
      summary: `${verdict} what was known at ${since.slice(0, 10)}. The change reaches ${counted(files, 'file')}, with ${counted(compared, 'declaration')}.${isBroken ? ' What is broken counts, even if it was broken then.' : ''}`,
      findings: withWords(findings),
    };
  },
  repaired({ repaired, substituted = [], deprecations, proofs, blocked, notReached, diagnostics = [] }) {
    const commands = repaired.filter(({ isCommand }) => isCommand).length;
    const failing = diagnostics.filter((each) => isError(each) && !each.proof).length;
    const names = substituted.reduce((sum, { count }) => sum + count, 0);
    const parts = [
      `${counted(repaired.length - commands, 'proof')} repaired`,
      commands && `${counted(commands, 'sentence')} rewritten`,
      names && `${counted(names, 'name')} replaced`,
      (proofs[0] ?? !notReached) && `${proofs.length} still broken`,
      failing && `${counted(failing, 'command')} still ${failing === 1 ? 'fails' : 'fail'}`,
      deprecations !== undefined && `${counted(deprecations, 'deprecation warning')} left`,
      blocked && `${counted(blocked, 'file')} not reached, because an import cannot be loaded`,
    ];
    return {
      summary: `${joined(parts, '; ')}.`,
      repaired: repaired.map((each) => ({ ...each, isCommand: undefined })),
      substituted: substituted[0] && substituted,
      proofs,
    };
  },
  profiled: ({ totalMs, slowest, unused, diagnostics }) => ({
    summary: diagnostics?.[0]
      ? `${totalMs} ms up to the first error. Imports are tried only in a file that compiles.`
      : `${totalMs} ms in all; ${counted(unused.length, 'unused import')}.`,
    slowest,
    unused_imports: unused,
  }),
  refactoringRefused: () => ({ summary: 'That would not work, so no file was changed.' }),
};

function withApproximate(summary: string, locations: Location[]): Fields {
  if (!locations[0]) return { summary };
  return {
    summary: `${summary} In files that were already broken, ${counted(locations.length, 'use')} could be matched only approximately.`,
    locations,
  };
}
