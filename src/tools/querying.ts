// The tools that ask about terms and lemmas, and those that explore from numbered states.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { fullName, importsIn } from '../syntax/imports.js';
import { splitText } from '../syntax/lexer.js';
import { fragment } from '../syntax/script.js';
import { QUALIFIED_NAME } from '../syntax/sentence.js';
import { file, list, offset, placeOf, position, printing, scope, text, timeout_ms, tool } from './tool.js';

const WHERE = 'Runs at the end of the file, or at name, admit_hash or line, with the hypotheses there.';
const state_id = z.int();

export const queryingTools = [
  tool({
    name: 'search_lemmas',
    description: `Finds lemmas and tactics by a name fragment or a pattern such as "_ + 0 = _"; with none, ranks lemmas for the goal and shows similar proofs. from adds libraries that are not imported ("*": all). ${WHERE}`,
    effect: 'reads',
    core: true,
    proving: true,
    input: {
      file,
      pattern: text.optional(),
      from: z.union([text, z.array(text)]).optional(),
      ...scope,
      timeout_ms,
      offset,
    },
    output: ['results', 'similar'],
    run({ pattern, from = [], ...args }, { search, searchForGoal }) {
      if (pattern !== undefined)
        return search(
          args.file,
          placeOf(args),
          pattern,
          list(from).flatMap((each) => (each === '*' ? each : libraryNames(each))),
        );
      if ((args.admit_hash ?? args.name ?? args.line) === undefined)
        throw new Fault('invalid_argument', 'Give a `pattern`, or the `admit_hash` of a goal.');
      return searchForGoal(args.file, placeOf(args));
    },
  }),
  tool({
    name: 'inspect_term',
    description: `The type of a term (Check). ${WHERE}`,
    effect: 'reads',
    proving: true,
    input: { file, term: text, ...scope, printing, timeout_ms },
    output: ['output'],
    run: (args, { query }) => query(args.file, placeOf(args), ['Check'], args.term),
  }),
  tool({
    name: 'inspect_about',
    description:
      'The type, arguments and origin of a name (About); with print, its body too. Runs where search_lemmas does.',
    effect: 'reads',
    core: true,
    proving: true,
    input: { file, term: text, print: z.boolean().optional(), ...scope, timeout_ms },
    output: ['output'],
    run: (args, { query }) => query(args.file, placeOf(args), args.print ? ['About', 'Print'] : ['About'], args.term),
  }),
  tool({
    name: 'locate_term',
    description: `The full name of an identifier, or the meaning of a notation (Locate). ${WHERE}`,
    effect: 'reads',
    proving: true,
    input: { file, thing: text, ...scope, timeout_ms },
    output: ['output'],
    run({ thing, ...args }, { query }) {
      // A notation needs quotes, which callers leave out.
      const argument = /^[^"\p{L}]+$/u.test(thing) && !/\.\s/.test(thing) ? `"${thing.trim()}"` : thing;
      return query(args.file, placeOf(args), ['Locate'], argument);
    },
  }),
  tool({
    name: 'require_lib',
    description: "Imports a library for this file's later queries, without editing the file. Proofs never see it.",
    effect: 'reads',
    proving: true,
    input: { file, lib: text },
    output: [],
    run: ({ file, lib }, { requireLibraries }) => requireLibraries(file, libraryNames(lib)),
  }),
  tool({
    name: 'snap_state',
    description: 'A number for the state at an LSP position, in the text as it is now. It outlives edits and restarts.',
    effect: 'reads',
    proving: true,
    input: { file, position, printing },
    ignores: ['memo', 'hash'],
    output: ['state_id', 'goals'],
    run: ({ file, position }, { snapState }) => snapState(file, position),
  }),
  tool({
    name: 'exec_tactic',
    description: 'Runs tactics or commands from a numbered state and gives a new number. Writes nothing.',
    effect: 'reads',
    proving: true,
    input: { state_id, tactic: text, printing, timeout_ms },
    ignores: ['memo', 'hash'],
    output: ['state_id', 'proof_finished', 'goals', 'output'],
    run: ({ state_id, tactic }, { execTactic }) => execTactic(state_id, tactic),
  }),
  tool({
    name: 'state_goals',
    description: 'The goals of a numbered state.',
    effect: 'reads',
    proving: true,
    input: { state_id, printing, offset },
    ignores: ['compact'],
    output: ['goals'],
    run: ({ state_id }, { stateGoals }) => stateGoals(state_id),
  }),
];

/** Accepts `Lia`, `Arith List`, and a whole `From stdpp Require Import list.` */
function libraryNames(text: string): string[] {
  const sentence = `${/^\s*(?:From|Require)\s/.test(text) ? '' : 'Require '}${fragment(text)}.`;
  const wellFormed = new RegExp(`^(?:${QUALIFIED_NAME}\\s+)*${QUALIFIED_NAME}$`, 'u').test(fragment(text));
  const names = wellFormed ? splitText(sentence).flatMap(importsIn).map(fullName) : [];
  if (names.length > 0) return names;
  throw new Fault('invalid_argument', `"${text}" is not the name of a library, such as Lia or stdpp.list.`);
}
