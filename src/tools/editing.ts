// The tools that edit text, add and remove lemmas, and take edits back.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import { isName } from '../syntax/sentence.js';
import {
  count,
  dry_run,
  file,
  list,
  nameOf,
  placeOf,
  position,
  proof,
  qualified,
  text,
  timeout_ms,
  tool,
} from './tool.js';

export const editingTools = [
  tool({
    name: 'edit_file',
    description:
      'Edits or creates a .v file or a _CoqProject, then checks it: every broken case comes with its goal, hash and often a suggestion. Give find and replace (must match once, unless all), several replacements, edits (LSP ranges, from 0), or the whole content.',
    effect: 'removes',
    core: true,
    input: {
      file,
      find: text.optional(),
      replace: z.string().optional(),
      all: z.boolean().optional(),
      replacements: z
        .array(z.strictObject({ find: text, replace: z.string(), all: z.boolean().optional() }))
        .min(1)
        .optional(),
      edits: z
        .array(z.object({ range: z.object({ start: position, end: position }), newText: z.string() }))
        .min(1)
        .optional(),
      content: z.string().optional(),
      past_broken: z.boolean().optional(),
    },
    output: ['written', 'checked', 'unchecked', 'admits', 'proofs', 'reopened'],
    run({ file, find, replace, all, replacements, edits, content }, { editText }) {
      const forms = [
        find !== undefined && replace !== undefined && { replacements: [{ find, replace, all }] },
        replacements && { replacements },
        edits && { edits },
        content !== undefined && { content },
      ];
      const [edit, second] = forms.filter((form) => typeof form === 'object');
      if (!edit || second || (find === undefined) !== (replace === undefined)) {
        throw new Fault(
          'invalid_argument',
          'Give exactly one of: `find` with `replace`, `replacements`, `edits`, or `content`.',
        );
      }
      if (all && find === undefined) throw new Fault('invalid_argument', '`all` needs `find` and `replace`.');
      return editText(file, edit);
    },
  }),
  tool({
    name: 'add_lemma',
    description:
      'Adds `Lemma name binders : statement.` before or after a named declaration, else at the end, or in the section of the open proof. It is type-checked first, and stays admitted unless proof closes it.',
    effect: 'adds',
    core: true,
    proving: true,
    input: {
      file,
      name: text.refine(isName, 'must be one identifier'),
      statement: text,
      binders: z.string().optional(),
      proof: text.optional(),
      before: text.optional(),
      after: text.optional(),
      timeout_ms,
    },
    output: ['written', 'admits', 'closed', 'line'],
    run({ file, name, statement, binders, proof, before, after }, { editProof }) {
      if (before !== undefined && after !== undefined)
        throw new Fault('invalid_argument', 'Give `before` or `after`, not both.');
      return editProof(file, { kind: 'addLemma', name, statement, binders, proof, before, after });
    },
  }),
  tool({
    name: 'delete_lemma',
    description:
      'Removes declarations with their proofs, comments and hints, and reports what that breaks. replace_with first sends every use, in every root, to that existing declaration.',
    effect: 'removes',
    input: { file, name: z.union([text, z.array(text).min(1)]), replace_with: qualified.optional(), dry_run },
    output: ['written', 'proofs', 'reopened', 'changed', 'diff', 'locations'],
    run({ file, name: names, replace_with: replacement, dry_run = false }, { deleteLemmas, replaceDeclaration }) {
      const [name = '', other] = list(names);
      if (replacement === undefined) return deleteLemmas(file, list(names), dry_run);
      if (other !== undefined) throw new Fault('invalid_argument', '`replace_with` takes one `name`.');
      return replaceDeclaration({ file, name: nameOf(name), replacement }, dry_run);
    },
  }),
  tool({
    name: 'delete_step',
    description: "Removes the last count lines of a proof's script, reopening it if it was closed.",
    effect: 'removes',
    proving: true,
    input: { file, ...proof, count: count.default(1) },
    output: ['written', 'goals', 'admits', 'reopened'],
    run: (args, { editProof }) => editProof(args.file, { kind: 'truncate', place: placeOf(args), lines: args.count }),
  }),
  tool({
    name: 'reset_proof',
    description: "Empties a proof's script, leaving it admitted.",
    effect: 'removes',
    proving: true,
    input: { file, ...proof },
    output: ['written', 'admits', 'reopened'],
    run: (args, { editProof }) => editProof(args.file, { kind: 'truncate', place: placeOf(args) }),
  }),
  tool({
    name: 'undo_step',
    description: "Takes back your last n edits to the file, of any kind, keeping other people's changes.",
    effect: 'removes',
    core: true,
    input: { file, n: count.default(1) },
    output: ['written', 'checked', 'admits', 'changed', 'reopened'],
    run: ({ file, n }, { undo }) => undo(file, n),
  }),
];
