// Writes a new import in the form that the project gives its others.

import type { Graph } from '../build/graph.js';
import type { Document } from '../syntax/document.js';
import { fullName, type Import, importsIn, isRequire, requireSentence } from '../syntax/imports.js';

/**
 * For the first of the documents, or for `file`. The model is the first import, in any of them, of a library of the same
 * project: `From P Require Import A`, `Require Import P.A` or `Require Import A`.
 */
export async function requireLike(
  graph: Graph,
  library: string,
  documents: readonly Document[],
  file = documents[0]?.source.file ?? '',
): Promise<string> {
  const [unit, parts] = [await graph.unit(file), library.split('.')];
  const libraryOf = async (wanted: Import): Promise<string[] | undefined> => {
    const [only, other] = (await graph.resolve(unit, [wanted])).units;
    return other ? undefined : only?.unit.module;
  };
  for (const model of documents.flatMap(({ sentences }) => sentences.filter(isRequire).flatMap(importsIn))) {
    const module = await libraryOf(model);
    if (!module || module[0] !== parts[0]) continue;
    const from = model.from && (library.startsWith(`${model.from}.`) ? model.from : parts[0]);
    const rest = parts.slice(from?.split('.').length);
    const shortest = fullName(model) === module.join('.') && module[1] ? rest.length : model.name.split('.').length;
    for (let length = Math.min(shortest, rest.length); length <= rest.length; length++) {
      const name = rest.slice(-length).join('.');
      if ((await libraryOf({ ...model, from, name }))?.join('.') === library)
        return `${from ? `From ${from} ` : ''}Require Import ${name}.`;
    }
  }
  return requireSentence(library);
}
