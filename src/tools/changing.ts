// The tools that change a whole repository, and those that judge a change.

import { z } from 'zod';
import { isName } from '../syntax/sentence.js';
import { file, nameOf, offset, project, text, tool } from './tool.js';

const dry_run = z.boolean().optional();
const identifier = text.refine(isName, 'must be one identifier');

export const changingTools = [
  tool({
    name: 'rename_symbol',
    description:
      'Renames a declaration and every use in every root, if all still builds and means the same. deprecate keeps the old name.',
    effect: 'removes',
    input: { file, symbol: text, new_name: identifier, deprecate: z.boolean().optional(), dry_run },
    output: ['written', 'changed', 'diff', 'locations'],
    run: ({ file, symbol, new_name, deprecate = false, dry_run = false }, { renameSymbol }) =>
      renameSymbol({ file, symbol: nameOf(symbol), newName: new_name, deprecate }, dry_run),
  }),
  tool({
    name: 'review_changes',
    description:
      'Compares what Rocq makes of the files with a git revision (default HEAD). Rejected if any theorem says less, or rests on more.',
    effect: 'reads',
    input: { project, since: text.optional(), offset },
    output: ['findings'],
    run: ({ project, since = 'HEAD' }, { reviewChanges }) => reviewChanges(project, since),
  }),
];
