// The tools that check and verify, and those that show goals.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { splitText } from '../syntax/lexer.js';
import { fragment } from '../syntax/script.js';
import { withoutStrings } from '../syntax/sentence.js';
import { file, offset, placeOf, position, printing, proof, text, tool } from './tool.js';

const linePosition = position.partial({ character: true });

export const checkingTools = [
  tool({
    name: 'check_file',
    description:
      "Gives coqc's verdict on the file, or on unsaved source in its place: every error with its goal, and each proof's status. Rebuilds stale dependencies first.",
    effect: 'reads',
    core: true,
    input: { file, source: z.string().optional(), offset },
    output: ['proofs', 'checked'],
    run: ({ file, source }, { checkFile }) => checkFile(file, source),
  }),
  tool({
    name: 'check_range',
    description: 'Checks the lines of an LSP range (from 0, both ends included), running no further.',
    effect: 'reads',
    proving: true,
    input: { file, range: z.object({ start: linePosition, end: linePosition }), offset },
    output: ['checked'],
    run({ file, range: { start, end } }, { inspect }) {
      if (end.line < start.line) throw new Fault('invalid_argument', 'The range ends before it starts.');
      return inspect(file, { kind: 'check', lines: { first: start.line + 1, last: end.line + 1 } });
    },
  }),
  tool({
    name: 'verify_proof',
    description:
      'The last word, from coqc and coqchk: the proof (default: all) has the statement, and rests on no admitted lemma, disabled check or axiom outside allow_axioms.',
    effect: 'reads',
    core: true,
    input: { file, name: text.optional(), statement: text.optional(), allow_axioms: z.array(text).optional(), offset },
    output: ['verified', 'assumptions', 'proofs', 'generalised_over', 'project_names', 'project_notations', 'read_as'],
    unlessSaid: { verified: false },
    run({ file, name, statement, allow_axioms = [] }, { verify }) {
      if (statement !== undefined && name === undefined)
        throw new Fault('invalid_argument', '`statement` needs `name`, to say which proof must have it.');
      return verify(file, { name, statement: statement && wholeTerm(statement), allowAxioms: allow_axioms });
    },
  }),
  tool({
    name: 'open_goals',
    description:
      'Only the goals: where a script stops, before a line, or before (Prev) or after (After) the sentence at a position.',
    effect: 'reads',
    proving: true,
    input: { file, ...proof, mode: z.enum(['Prev', 'After']).optional(), printing, offset },
    ignores: ['compact', 'pp_format'],
    output: ['goals'],
    run: (args, { inspect }) =>
      inspect(args.file, { kind: 'goals', place: placeOf(args), after: args.mode === 'After' }),
  }),
  tool({
    name: 'proof_state',
    description: "The enclosing proof's name and statement, and the goals at an LSP position (from 0).",
    effect: 'reads',
    proving: true,
    input: { file, position, printing, offset },
    output: ['name', 'statement', 'goals'],
    run: (args, { inspect }) => inspect(args.file, { kind: 'goals', place: placeOf(args) }),
  }),
];

/** The term's code, if parentheses around it would hold all of it. */
function wholeTerm(text: string): string {
  const [sentence, second] = splitText(`(${fragment(text)}).`);
  let depth = 0;
  const code = sentence?.code.slice(1, -2) ?? '';
  const balanced = [...withoutStrings(code)].every((char) => (depth += char === '(' ? 1 : char === ')' ? -1 : 0) >= 0);
  if (!sentence || second || sentence.lacks || !balanced || !code.trim())
    throw new Fault('invalid_argument', '`statement` must be exactly one term.');
  return code;
}
