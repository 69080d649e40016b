// How much waits on each declaration, by the names that the sources spell.

import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { memoized } from '../files/snapshot.js';
import { remember } from '../messages/remember.js';
import { paced } from '../process/turns.js';
import { Document } from '../syntax/document.js';
import { shortNamesOf, speltIn } from '../syntax/effects.js';
import { encode } from '../syntax/source.js';

interface Declared {
  file: string;
  line: number;
  names: string[];
  spelt: Set<string>;
}

const declaredIn = memoized((snapshot, file): Declared[] =>
  new Document(snapshot.content(file)?.bytes ?? encode('')).items.flatMap((item) => {
    const names = shortNamesOf(item);
    return names[0] ? { file, line: item.statement.line, names, spelt: speltIn(item.sentences) } : [];
  }),
);

/** `order` has dependencies first. The function counts the declarations that mention one, at any remove. */
export async function usersAmong(
  graph: Graph,
  order: readonly Unit[],
): Promise<(file: string, line: number) => number> {
  const [users, providers] = [new Map<Declared, Declared[]>(), new Map<string, Declared[]>()];
  const visible = new Map<Unit, Set<string>>();
  for await (const unit of paced(order)) {
    const imports = (await graph.links(unit)).units.flatMap((link) => [...(visible.get(link.unit) ?? [])]);
    const files = new Set([unit.file, ...imports]);
    visible.set(unit, files);
    for (const user of declaredIn(graph.snapshot, unit.file)) {
      for (const name of user.spelt) {
        const meant = !user.names.includes(name) && providers.get(name)?.findLast(({ file }) => files.has(file));
        if (meant) remember(users, meant, () => []).push(user);
      }
      for (const name of user.names) remember(providers, name, () => []).push(user);
    }
  }
  return (file, line) => {
    const reached = new Set(declaredIn(graph.snapshot, file).filter((each) => each.line === line));
    const own = reached.size;
    for (const each of reached) for (const user of users.get(each) ?? []) reached.add(user);
    return reached.size - own;
  };
}
