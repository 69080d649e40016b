// The reply to each outcome of a query.

import type { Presenters } from '../fields.js';
import { counted, joined } from '../wording/phrases.js';

export const QUERIES: Presenters<
  | 'answered'
  | 'imported'
  | 'found'
  | 'explored'
  | 'queryRefused'
  | 'outline'
  | 'definition'
  | 'tacticNotations'
  | 'references'
> = {
  answered: ({ name, output }) => ({ summary: name ? `In ${name}.` : 'At the top level.', output }),
  imported: ({ libraries }) => ({
    summary: `This file's queries now see ${libraries.join(', ')}. Its proofs do not: for them, add the import with edit_file.`,
  }),
  found: ({ results, similar }) => ({ summary: `${counted(results.length, 'result')}.`, results, similar }),
  explored({ name, goals, open, qed, finished, output }) {
    let summary = open ? `${counted(goals.length, 'goal')} in focus, ${open.waiting} waiting.` : 'No proof is open.';
    if (qed)
      summary = `No goal is left, ${qed.refusal ? `but Rocq refuses \`Qed.\`: ${qed.refusal}` : 'and Rocq accepts `Qed.`'}`;
    return { summary, name, goals, proof_finished: finished, output };
  },
  queryRefused: () => ({ summary: 'Rocq rejected that.' }),
  outline: ({ module, imports, declarations }) => ({
    summary: `${counted(declarations.length, 'declaration')}.`,
    module,
    imports,
    declarations: declarations.map(({ endLine, ...declaration }) => ({ ...declaration, end_line: endLine })),
  }),
  definition: ({ symbol, path, library, locations }) => ({
    summary: locations[0]
      ? `${symbol} is ${path}.`
      : `${path} is in the library ${library}, whose source is not installed.`,
    locations,
  }),
  tacticNotations: ({ symbol, locations }) => ({
    summary: locations[0]
      ? `${symbol} is a tactic notation, with ${counted(locations.length, 'form')}.`
      : `${symbol} is a tactic of Rocq, of a plugin, or of a library whose source is not installed. inspect_about gives its forms.`,
    locations,
  }),
  references({ path, locations, usedUnnamed }) {
    const guessed = locations.filter(({ approximate }) => approximate).length;
    const caveat = guessed && `${guessed} are approximate, in files that are not compiled.`;
    const unnamed =
      usedUnnamed &&
      'Rocq also uses it without its being named, as an instance, a hint, a coercion or a notation; those uses are not listed.';
    return {
      summary: joined([`${counted(locations.length, 'line')} with a use of ${path}.`, caveat, unnamed]),
      locations,
    };
  },
};
