// Says what Rocq has made of each declaration of a library, and what declarations rest on.

import type { Meaning, Reliances, Term } from '../messages/meaning.js';
import { readNamespace } from '../syntax/listings.js';
import { lastPart } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { Inspector } from './inspector.js';

export const meanings: Handler<'meanings'> = async (context, { namespace, types, theorems, before }) => {
  const inspector = await Inspector.at(context, before);
  const listed = inspector && readNamespace(await inspector.print(`Print Namespace ${namespace}.`), namespace);
  if (!listed) return { outcome: { kind: 'meanings' } };
  const nested = (await inspector.print('Print Libraries.'))
    .split(/\s+/)
    .filter((name) => name.startsWith(`${namespace}.`));
  const isOwn = (path: string): boolean =>
    path.startsWith(`${namespace}.`) && !nested.some((name) => path.startsWith(`${name}.`));
  const inductives = new Set<string>();
  const termOf = (text: string): Promise<Term> => inspector.term(text, (path) => isOwn(path) && inductives.add(path));
  const opaque = new Set(theorems);
  const found: Meaning[] = [];
  for (const [name, type] of listed) {
    const path = `${namespace}.${name}`;
    if (!isOwn(path)) continue;
    const body = opaque.has(path) ? undefined : await inspector.bodyOf(path);
    found.push({ path, kind: 'constant', type: await termOf(type), body: body ? await termOf(body) : undefined });
  }
  for (const path of types) if (isOwn(path)) await termOf(path);
  for (const path of inductives) {
    const cases = [...(await inspector.print(`Show Match ${path}.`)).matchAll(/\| (\S+)/g)];
    const constructors = cases.map(([, name = '']) => path.slice(0, path.lastIndexOf('.') + 1) + lastPart(name));
    const flavour = /^CoInductive/.test(await inspector.print(`Print ${path}.`)) ? '* ' : '';
    const body = await termOf(flavour + constructors.join(' | '));
    found.push({ path, kind: 'inductive', type: await termOf(await inspector.typeOf(path)), body });
    for (const each of constructors)
      found.push({ path: each, kind: 'constructor', type: await termOf(await inspector.typeOf(each)) });
  }
  return { outcome: { kind: 'meanings', meanings: found } };
};

export const assumptions: Handler<'assumptions'> = async (context, { paths, singly, known, before }) => {
  const inspector = await Inspector.at(context, before, true);
  const all = await inspector?.assumptionsOf(paths);
  if (!inspector || !all) return { outcome: { kind: 'assumptions' } };
  const each: Reliances['each'] = {};
  const narrowDown = async (some: readonly string[]): Promise<void> => {
    const found = (await inspector.assumptionsOf(some)) ?? all;
    if (found.every((name) => known?.includes(name))) return;
    if (some.length > 1)
      for (const half of [some.slice(0, some.length >> 1), some.slice(some.length >> 1)]) await narrowDown(half);
    else each[some[0] ?? ''] = found;
  };
  if (known) await narrowDown(paths);
  for (const path of all[0] ? singly : []) each[path] = (await inspector.assumptionsOf([path])) ?? all;
  return { outcome: { kind: 'assumptions', reliances: { all, each } } };
};
