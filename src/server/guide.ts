// What the server tells a model about using it: instructions, a guide and two prompts.

import type { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { GetPromptResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { TOOLS } from '../tools/catalogue.js';
import type { Tool } from '../tools/tool.js';

const INSTRUCTIONS = `Writes and checks Rocq (Coq) proofs in any project; dependencies are rebuilt for you, so you need no shell.
Call focus_proof to get a proof's admits, each with a hash. Fill them with insert_tactic (admit_hash, or steps for several); \
leftover goals become new admits, and Qed is written when Rocq accepts it. try_step tests many candidates at once and \
close_admits runs automation. Every edit reports its check. If a reply is "pending", repeat the call. \
"file" is absolute or relative to the workspace; "line" counts from 1 and "position" from 0.`;

const GUIDE = `# Proving with rocq-quarry

## A new proof
1. \`focus_proof\` lists the admits: each unproved goal, with its hypotheses and an 8-digit hash.
2. \`insert_tactic\` with \`admit_hash\` fills one. Send a whole block, and add \`close_with: ["auto", "lia"]\` to finish the easy cases of an induction in the same call. What stays open comes back as new admits.
3. Fill several admits at once with \`steps\`. Those that fail stay as they were, and the reply has the failing sentence, its goal and a hint.
4. When no admit is left the server runs \`Qed.\` and writes it only if Rocq accepts: \`closed: true\`.

Equal hashes mean goals that read alike. The tactic is tried at each; \`"<hash>#<index>"\` or \`line\` picks one.

## When stuck
- \`try_step\` with up to 64 candidates writes nothing and says which make progress.
- \`close_admits\` tries automation on a proof, a file or a project.
- \`search_lemmas\` with \`admit_hash\` alone ranks lemmas for that goal and shows similar proofs. It also takes a name fragment or a pattern; \`from\` looks in libraries that are not imported yet.
- An admit with a \`counterexample\` is false: change the statement, or the step that led to it.
- \`add_lemma\` with \`before\` states a helper above the proof that needs it.
- \`undo_step\` takes back any edit; \`insert_tactic\` with \`replace\` or \`body\` swaps text only if the new text runs.

## Repair after a change
1. \`check_file\` or \`check_project\` names the proofs that fail.
2. \`focus_proof\` shows every broken case at once, as admits with \`broken\`.
3. One \`insert_tactic\` with \`steps\` mends them. Each filling replaces the failing sentence; what follows it in that case is kept as far as it still runs.

## Across files
- \`rename_symbol\` and \`move_declaration\` edit every root at once, and only if all still builds. \`dry_run\` shows the diff; one \`undo_step\` takes it all back.
- \`check_project\` with \`past_broken\` lists every broken proof in the repository, and \`repair_proofs\` mends those that a small edit can.
- \`extract_lemma\` turns an admit into a lemma that another agent can take.
- \`review_changes\` says whether any theorem says less, or rests on more, than at the last commit.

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

export function addGuidance(server: McpServer): void {
  const about = {
    title: 'Proving with rocq-quarry',
    description: 'The workflow: proving, repairing and verifying.',
    mimeType: 'text/markdown',
  };
  server.registerResource('guide', 'rocq-quarry://guide', about, ({ href }) => ({
    contents: [{ uri: href, mimeType: about.mimeType, text: GUIDE }],
  }));

  const argsSchema = {
    file: z.string().describe('The .v file'),
    name: z.string().optional().describe('One proof in it; default: all'),
  };
  server.registerPrompt(
    'prove',
    { description: 'Prove an admitted theorem, or all of those in a file.', argsSchema },
    ({ file, name }) =>
      request(
        `Prove ${name ?? 'every admitted theorem'} in ${file}. Change no statement and add no axiom. Finish with verify_proof.`,
      ),
  );
  server.registerPrompt(
    'repair',
    { description: 'Repair the proofs that a change has broken.', argsSchema },
    ({ file, name }) =>
      request(
        `Repair ${name ?? 'every failing proof'} in ${file}. Keep the statements and the cases that still work. Finish with check_file.`,
      ),
  );
}
