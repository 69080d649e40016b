// The reply to each outcome of claiming a proof or merging a branch.

import type { Decisions, Side } from '../../messages/merging.js';
import { weakens } from '../../messages/review.js';
import type { Presenters } from '../fields.js';
import { apply, type Cases, counted, holderName, joined, listed } from '../wording/phrases.js';
import { withHolders, withWords } from './entries.js';

const OWN: Record<Side, string> = { ours: 'Our', theirs: 'Their' };
const BECAUSE: Record<Decisions['proof']['because'], string> = {
  finished: 'it is finished',
  assumesLess: 'it assumes less',
  transparent: 'it ends in `Defined`',
  shorter: 'it is shorter',
  further: 'neither is finished, and it has more script',
  fitsStatement: 'it was written for the new statement',
  runs: 'the other fails in the merged text',
  same: 'the other is no better',
};

export const DECISIONS: Cases<Decisions> = {
  proof: ({ kept, because, hidesBody, comments = [] }) =>
    joined([
      `${OWN[kept]} proof is kept, since ${BECAUSE[because]}.`,
      hidesBody && 'The other ended in `Defined`.',
      comments[0] && `The other goes with its comments: ${comments.join(' ')}`,
    ]),
  same_lemma: ({ dropped, comment }) =>
    `${dropped} said the same, so it goes and its users get this one.${comment ? ` Its comment goes too: ${comment}` : ''}`,
  united: () => 'Both lists are united.',
  renamed: ({ from, to }) => `${from} is now ${to} here too.`,
  moved: ({ from }) => `Its changes have followed it from ${from}.`,
  repaired: ({ before, after }) =>
    before === after
      ? 'Repaired by a change of names.'
      : before
        ? `Repaired, from \`${before}\` to \`${after}\``
        : `Added \`${after}\``,
};

export const TEAM: Presenters<'claimed' | 'notClaimed' | 'released' | 'merged' | 'notMerged'> = {
  claimed: ({ file, name, line, statement, script, admits, users, elsewhere }) => ({
    summary: joined([
      `You hold ${name} in ${file}, with ${counted(admits.length, 'admit')}.`,
      !admits[0] && 'It has no goal left, so insert_tactic with `Qed.` closes it.',
      users && `${counted(users, 'declaration')} ${users === 1 ? 'waits' : 'wait'} on it.`,
    ]),
    ...{ file, name, line, statement, script, admits },
    finished_elsewhere: elsewhere[0] && elsewhere,
  }),
  notClaimed({ name, held, elsewhere }) {
    const [holder, [place]] = [held[0]?.claimedBy, elsewhere];
    const why = joined(
      [held.length && `${held.length} claimed`, elsewhere.length && `${elsewhere.length} finished in other worktrees`],
      ' and ',
    );
    const summary = !name
      ? why
        ? `No open proof is free: ${why}.`
        : 'No proof is unfinished. list_admits with `goals: true` finds broken ones, which you can claim by name.'
      : holder
        ? `${name} is claimed by ${holderName(holder)}.`
        : `${name} is already finished${place ? ` in ${place.file}` : ''}.`;
    return { summary, proofs: held[0] && withHolders(held), finished_elsewhere: place && elsewhere };
  },
  released: ({ names }) => ({ summary: names[0] ? `Released ${listed(names)}.` : 'You hold no such claim.' }),
  merged({ branch, decisions, findings, changed = [], dryRun }) {
    if (!findings) return { summary: `HEAD already has all of ${branch}.`, changed };
    const weaker = findings.filter(weakens).length;
    return {
      summary: joined([
        `${branch} merges, and the result builds: ${counted(changed.length, 'file')} changed.`,
        weaker
          ? `${counted(weaker, 'finding')} ${weaker === 1 ? 'weakens' : 'weaken'} what was known.`
          : 'Nothing weakens.',
        !dryRun && '`git commit` concludes the merge.',
        !dryRun &&
          !changed.some((path) => path.endsWith('.v')) &&
          'It changes no source, so only `git merge --abort` takes it back.',
      ]),
      merged: decisions.map((each) => ({
        kind: each.kind,
        file: each.file,
        line: each.line,
        name: each.name,
        text: apply(DECISIONS, each),
      })),
      conflicts: [],
      findings: withWords(findings),
    };
  },
  notMerged: ({ branch, conflicts }) => ({
    summary: conflicts[0]
      ? `${branch} has ${counted(conflicts.length, 'conflict')} for a person to decide, so no file was changed.`
      : `The merge with ${branch} would not build, even with repairs, so no file was changed. The cause may be on one side alone. The lines below are those of the merged text.`,
    conflicts,
  }),
};
