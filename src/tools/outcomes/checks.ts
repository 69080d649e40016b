// The reply to each outcome of checking a file or a repository, and of looking after the server.

import { isError } from '../../messages/findings.js';
import type { Presenters } from '../fields.js';
import { counted, joined } from '../wording/phrases.js';
import { explain } from '../wording/problems.js';
import { withHolders } from './entries.js';
import { withLeftovers } from './leftovers.js';

export const CHECKS: Presenters<
  'checked' | 'blocked' | 'removed' | 'projectFile' | 'unproved' | 'built' | 'graph' | 'status' | 'restarted'
> = {
  checked({ diagnostics = [], proofs, admitted, suppressed, byCompiler, checksOff }) {
    const count = diagnostics.filter(isError).length;
    const errors = count > 0 ? counted(count, 'error') : 'No error';
    if (byCompiler)
      return {
        ...withLeftovers(`${errors}. The verdict is coqc's, because of ${explain(byCompiler)}.`, { checksOff }),
        proofs,
      };
    const rest = [
      suppressed && `${suppressed} more that only follow from them`,
      admitted && `${counted(admitted, 'proof')} admitted`,
    ];
    return { ...withLeftovers(`${joined([errors, ...rest], '; ')}.`, { checksOff }), proofs };
  },
  blocked: ({ culprit, diagnostics: [first] = [] }) => ({
    summary:
      typeof first?.message === 'object' && first.message.kind === 'conflictMarkers'
        ? `Nothing was checked: ${first.file} has git's conflict markers.`
        : culprit
          ? `Nothing was checked: the dependency ${culprit} does not build. If only proofs in it are broken, edit_file and the proving tools go on with past_broken: true.`
          : 'An import of this file cannot be served.',
    blocked_by: culprit,
  }),
  removed: ({ file }) => ({ summary: `${file} is removed.` }),
  projectFile({ path, loadPath, listed, hiddenBy, hides }) {
    const mapped = loadPath.map(({ folder, name }) => `${folder} as ${name || '""'}`).join(', ') || 'no folder';
    const effect = hiddenBy ? ` It has no effect beside ${hiddenBy}.` : hides ? ` It takes the place of ${hides}.` : '';
    return { summary: `${path} maps ${mapped}${listed ? `, and lists ${counted(listed, 'source')}` : ''}.${effect}` };
  },
  unproved({ files, proofs, axioms, ran, ...left }) {
    const counts = `${counted(proofs.length, 'unfinished proof')} and ${counted(axioms.length, 'axiom')} in ${counted(files, 'file')}.`;
    const fields = withLeftovers(counts, left);
    const caveat =
      !ran && 'No proof was run; list_admits with `goals: true` also finds broken proofs and unstarted obligations.';
    return { ...fields, summary: joined([fields.summary, caveat]), proofs: withHolders(proofs), axioms };
  },
  built({ files, built, restored, blocked, leftOut, proofs, affected, diagnostics = [], stopped }) {
    const parts = [
      `${counted(files, 'file')}: ${affected ? `${counted(affected.run, 'proof')} ${diagnostics.some(isError) ? "affected and run up to each file's first error" : 'run'}, ${affected.skipped} skipped as unaffected` : `${built.length} built`}`,
      affected?.knownToFail && `${counted(affected.knownToFail, 'file')} known to fail without a run`,
      restored[0] && `${restored.length} restored from the store`,
      counted(diagnostics.filter(isError).length, 'error'),
      proofs && counted(proofs.length, 'broken proof'),
      blocked && `${blocked} not checked because an import fails`,
      leftOut && `${leftOut} left out because their project does not build them`,
    ];
    return {
      summary: `${stopped ? 'There is no verdict. So far, ' : ''}${joined(parts, ', ')}.`,
      built,
      restored,
      proofs,
      run: affected?.run,
      skipped: affected?.skipped,
    };
  },
  graph({ roots, edges, order, cycles, stale, needs, neededBy }) {
    const summary = `${counted(order.length, 'file')} in ${counted(roots.length, 'root')}; ${stale.length} stale, ${counted(cycles.length, 'cycle')}. Each edge goes from a file to one that it imports.`;
    return { summary, needs, needed_by: neededBy, roots, edges, order, cycles, stale };
  },
  status: ({ roots, jobs }) => ({
    jobs: jobs.map(({ startedAt, ...job }) => ({ ...job, seconds: Math.round((Date.now() - startedAt) / 1000) })),
    summary: roots.length > 0 ? `${counted(roots.length, 'root')}.` : 'No root has started a prover yet.',
    roots: roots.map(({ loadPath, lastRestart, memoryMb, ...root }) => ({
      ...root,
      load_path: loadPath,
      last_restart: lastRestart && explain(lastRestart),
      memory_mb: memoryMb,
    })),
  }),
  restarted: ({ folder, roots, stop }) => ({
    summary: roots[0] ? `${stop ? 'Stopped' : 'Restarted'} ${roots.join(', ')}.` : `No worker has run for ${folder}.`,
  }),
};
