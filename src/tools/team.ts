// The tools with which several agents divide their work, and bring it together.

import * as z from 'zod';
import { dry_run, file, project, text, tool } from './tool.js';

export const teamTools = [
  tool({
    name: 'claim_proof',
    description:
      'Takes the unclaimed open proof that unblocks most, or the one named, and shows its admits. Claims hold across all servers and worktrees of a repository, until the proof is finished. release gives them up.',
    effect: 'claims',
    proving: true,
    input: { project, file: file.optional(), name: text.optional(), release: z.boolean().optional() },
    output: ['file', 'name', 'statement', 'script', 'admits', 'proofs', 'finished_elsewhere'],
    run: ({ project, file, name, release }, { claimProof, releaseProofs }) =>
      (release ? releaseProofs : claimProof)({ project, file, name }),
  }),
  tool({
    name: 'merge_branch',
    description:
      'Merges a git branch into the working tree by declaration, follows renames and moves, and repairs what breaks. Nothing changes unless the result builds. The commit is left to you.',
    effect: 'removes',
    input: { branch: text, project, dry_run },
    output: ['written', 'changed', 'diff', 'merged', 'conflicts', 'findings'],
    run: ({ branch, project, dry_run = false }, { mergeBranch }) => mergeBranch(project, branch, dry_run),
  }),
];
