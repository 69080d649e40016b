// Finds a use whose meaning nobody can know, because a namesake that it might refer to does not compile.

import { hasErrors } from '../../build/overlay.js';
import type { Gate } from '../../compare/gate.js';
import type { Use } from '../../declarations/uses.js';
import { type Diagnostic, errorAt } from '../../messages/findings.js';
import { Document } from '../../syntax/document.js';
import { declarationsNamed } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';
import { encode } from '../../syntax/source.js';

/** `names` are the old and the new short name of a declaration in `home`. */
export async function behindUnknownNamesake(
  { build, tables }: Gate,
  home: string,
  uses: ReadonlyMap<string, readonly Use[]>,
  isOurs: (use: Use) => boolean,
  names: readonly string[],
): Promise<Diagnostic | undefined> {
  const statuses = await build.run([...uses.keys()]);
  const isBlocked = (file: string): boolean => 'culprit' in (statuses.get(file) ?? {});
  if (![...statuses.values()].some(hasErrors)) return undefined;
  for (const [user, some] of uses) {
    const use = some.find((each) => isOurs(each) && !each.declares && !each.name.includes('.'));
    const { order = [] } = use ? await build.graph.closure([await build.graph.unit(user)]) : {};
    for (const { file } of order.slice(0, -1)) {
      const bytes = build.bytesOf(file);
      const isOpen = file !== home && (isBlocked(user) || hasErrors(statuses.get(file)));
      for (const name of isOpen ? names.filter((each) => bytes.includes(encode(each))) : []) {
        if (!use || !declarationsNamed(new Document(bytes, file), name)[0]) continue;
        const table = isBlocked(user) ? undefined : await tables.of(file);
        if (!table?.declarations.some(({ path }) => lastPart(path) === name))
          return errorAt(user, use.sentence.line, { kind: 'unknownNamesake', name, path: file });
      }
    }
  }
  return undefined;
}
