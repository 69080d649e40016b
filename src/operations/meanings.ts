// Says what Rocq has made of each declaration of a library, and what declarations rest on.

import type { Meaning, Reliances, Term } from '../messages/meaning.js';
import type { Located } from '../syntax/located.js';
import { lastPart } from '../syntax/sentence.js';
import type { Handler } from './context.js';
import { Inspector } from './inspector.js';

export const meanings: Handler<'meanings'> = async (
  context,
  { namespace, declared, theorems, copies, before, pastFailures },
) => {
  const inspector = await Inspector.at(context, before, { pastFailures });
  const listed = inspector && (copies ? await inspector.namesInside(namespace) : []);
  if (!listed) return { outcome: { kind: 'meanings' } };
  const nested = (await inspector.print('Print Libraries.')).split(/\s+/).filter((name) => isUnder(namespace, name));
  const isOwn = (path: string): boolean => isUnder(namespace, path) && !nested.some((name) => isUnder(name, path));
  // A module that includes others may have thousands of their constants, which count only where something mentions them.
  const isCopy = (name: string): boolean =>
    !!copies?.some((module) => (module ? `.${name}`.includes(`.${module}.`) : true));
  const pending = new Map<string, Located>();
  const add = (found: Located | undefined): void => {
    if (found && isOwn(found.path) && /^(?:Constant|Inductive)$/.test(found.kind)) pending.set(found.path, found);
  };
  for (const name of [...declared.filter(isOwn), ...listed.filter((each) => !isCopy(each))])
    add(await inspector.locate(name));
  const wanted = new Set(pending.keys());
  const opaque = new Set(theorems);
  const found: Meaning[] = [];
  const typeOf = async (path: string): Promise<Term> => inspector.term(await inspector.typeOf(path), add);
  for (const { path, kind } of pending.values()) {
    const own = { path, type: await typeOf(path), mentionedOnly: !wanted.has(path) };
    if (!own.type.text) return { outcome: { kind: 'meanings' } };
    if (kind === 'Constant') {
      const body = opaque.has(path) ? undefined : await inspector.bodyOf(path);
      found.push({ ...own, kind: 'constant', body: body ? await inspector.term(body, add) : undefined });
      continue;
    }
    const cases = [...(await inspector.print(`Show Match ${path}.`)).matchAll(/\| (\S+)/g)];
    const constructors = cases.map(([, name = '']) => path.slice(0, path.lastIndexOf('.') + 1) + lastPart(name));
    const flavour = /^CoInductive/.test(await inspector.print(`Print ${path}.`)) ? '* ' : '';
    found.push({ ...own, kind: 'inductive', body: await inspector.term(flavour + constructors.join(' | ')) });
    for (const each of constructors) found.push({ ...own, path: each, kind: 'constructor', type: await typeOf(each) });
  }
  return { outcome: { kind: 'meanings', meanings: found } };
};

function isUnder(module: string, path: string): boolean {
  return path.startsWith(`${module}.`);
}

export const assumptions: Handler<'assumptions'> = async (context, { paths, singly, known, before }) => {
  const inspector = await Inspector.at(context, before, { exact: true });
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
