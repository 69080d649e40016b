// What the server tells a model about using it: instructions, a guide and two prompts.

import type { GetPromptResult, ReadResourceResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { TOOLS } from '../tools/catalogue.js';
import type { Tool } from '../tools/tool.js';

const INSTRUCTIONS = `Writes and checks Rocq (Coq) proofs in any project; dependencies are rebuilt for you, so you need no shell.
Write whole files with edit_file: the reply has every broken case, with its goal, a hash and often a suggestion. \
Mend them all with one insert_tactic, whose steps take an admit_hash, or a name and a script. \
For one proof, focus_proof shows its admits (unproved goals), try_step tests many candidates, and close_admits runs automation. \
Qed is written when Rocq accepts it. If a reply is "pending", repeat the call. \
"file" is absolute or relative to the workspace; "line" counts from 1 and "position" from 0.`;

export const GUIDE = `# Proving with rocq-quarry

## Many proofs at once
1. \`edit_file\` writes a file, by \`content\` or by \`replacements\`, and checks it. It also writes \`_CoqProject\`: \`-Q . Lib\` names a project, and \`-Q ../lib Lib\` imports one. Map what that imports too. If an import has broken proofs, add \`past_broken: true\`.
2. The reply has every broken case of every proof: its error, its goal, an 8-digit hash, and often a tactic that closes it.
3. One \`insert_tactic\` with \`steps\` mends them all. A step with \`admit_hash\` replaces the failing sentence, and keeps the rest of that case as far as it runs. A step with \`name\` continues that proof, or with \`body: true\` replaces its script. Each may have its own \`file\`. Those that pass are kept.

## One proof
1. \`focus_proof\` lists the admits: each unproved goal, with its hypotheses and its hash.
2. \`insert_tactic\` with \`admit_hash\` fills one. Send a whole block, and add \`close_with: ["auto", "lia"]\` to finish the easy cases of an induction in the same call. What stays open comes back as new admits.
3. When no admit is left the server runs \`Qed.\` and writes it only if Rocq accepts: \`closed: true\`.

Equal hashes mean goals that read alike. The tactic is tried at each; \`"<hash>#<index>"\` or \`line\` picks one.

## When stuck
- \`try_step\` with up to 64 candidates writes nothing and says which make progress.
- \`close_admits\` tries automation on a proof, a file or a project. With \`search_ms: 20000\` it searches for whole proofs, in the manner of the repository's own.
- \`search_lemmas\` with \`admit_hash\` alone ranks lemmas for that goal and shows similar proofs. It also takes a name fragment or a pattern; \`from\` looks in libraries that are not imported yet.
- \`printing: ["implicit", "coercions"]\` shows why two terms that read alike differ.
- An admit with a \`counterexample\` is false: change the statement, or the step that led to it.
- \`add_lemma\` with \`before\` states a helper above the proof that needs it.
- \`undo_step\` takes back any edit; \`insert_tactic\` with \`replace\` or \`body\` swaps text only if the new text runs.

## Across files
- \`list_admits\` says what is left, \`outline\` what a file declares, and \`find_definition\` gives a declaration's source. \`find_references\` and \`project_graph\` say what a change will reach.
- \`rename_symbol\`, \`move_declaration\` and \`delete_lemma\` with \`replace_with\` edit every root at once, and only if all still builds. \`dry_run\` shows the diff; one \`undo_step\` takes it all back.
- \`check_project\` with \`affected\` runs only what your changes can reach. With \`past_broken\` it lists every broken case in the repository with its hash, and \`repair_proofs\` mends those that a small edit can.
- \`review_changes\` says whether any theorem says less, or rests on more, than at the last commit.

## Long jobs
\`close_admits\`, \`repair_proofs\` and \`check_project\` take \`budget_ms\`. While one is \`pending\` you can do other work. Repeat the call to wait, or with \`cancel: true\` to stop it and keep what it has done.

## Several agents
1. Fix the statements first: \`add_lemma\` states a helper, and \`extract_lemma\` turns a hard admit into a lemma. Commit them.
2. Each agent calls \`claim_proof\`, which hands out the free proof that unblocks most, with its goals. Finish it, or \`release\` it, and claim the next. Nobody waits for a lemma: an admitted one can be used at once.
3. Agents may share a checkout. In a worktree of your own, commit; \`merge_branch\` then merges by declaration, follows renames and moves, and writes only what builds. Read its \`findings\`, and conclude with \`git commit\`.
4. At the end run \`check_project\`, \`list_admits\` and \`review_changes\`.

## Before you report success
\`checked: "proof"\` means that earlier proofs were taken on trust, and so were those of the files in \`unchecked\`; a later notice says if that was wrong. \`check_file\` gives the compiler's verdict, and \`verify_proof\` also refuses admitted lemmas, axioms and lookalike statements.

## Statuses
\`ok\`: done. \`rejected\`: Rocq said no; \`written\` says whether the file changed. \`pending\`: repeat the same call. \`error\`: the call itself is at fault, and the message says how to mend it.
`;

/** A model is not sent to a tool that the flags withhold. */
export function instructions(offered: readonly Tool[]): string {
  const withheld = TOOLS.filter((tool) => !offered.includes(tool) && INSTRUCTIONS.includes(tool.name));
  const names = withheld.map(({ name }) => name).join(', ');
  return names ? `${INSTRUCTIONS}\nThis server was started without: ${names}.` : INSTRUCTIONS;
}

function request(text: string): GetPromptResult {
  return { messages: [{ role: 'user', content: { type: 'text', text: `${text}\n\n${GUIDE}` } }] };
}

const ABOUT = {
  title: 'Proving with rocq-quarry',
  description: 'The workflow: proving, repairing and verifying.',
  mimeType: 'text/markdown',
};

export const GUIDE_RESOURCE = [
  'guide',
  'rocq-quarry://guide',
  ABOUT,
  ({ href }: URL): ReadResourceResult => ({ contents: [{ uri: href, mimeType: ABOUT.mimeType, text: GUIDE }] }),
] as const;

export const PROMPT_ARGUMENTS = z.object({
  file: z.string().describe('The .v file'),
  name: z.string().optional().describe('One proof in it; default: all'),
});

interface Prompt {
  name: string;
  description: string;
  fill: (args: z.infer<typeof PROMPT_ARGUMENTS>) => GetPromptResult;
}

export const PROMPTS: Prompt[] = [
  {
    name: 'prove',
    description: 'Prove an admitted theorem, or all of those in a file.',
    fill: ({ file, name }) =>
      request(
        `Prove ${name ?? 'every admitted theorem'} in ${file}. Change no statement and add no axiom. Finish with verify_proof.`,
      ),
  },
  {
    name: 'repair',
    description: 'Repair the proofs that a change has broken.',
    fill: ({ file, name }) =>
      request(
        `Repair ${name ?? 'every failing proof'} in ${file}. Keep the statements and the cases that still work. Finish with check_file.`,
      ),
  },
];
