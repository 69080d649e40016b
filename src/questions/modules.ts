// Reads what `Print Module` and `Print Module Type` print.

export interface Member {
  kind: 'constant' | 'inductive' | 'module' | 'signature';
  name: string;
}

export interface PrintedModule {
  /** Of a functor, each with its module type. */
  parameters: { name: string; type: string }[];
  /** What it shows to its users: the name of a module type, or a list of members. */
  signature: string;
  /** What is behind a signature. */
  implementation?: string;
}

const MEMBER = /(Module Type|\S+) (\S+)/g;
const KINDS: Record<string, Member['kind']> = {
  Definition: 'constant',
  Parameter: 'constant',
  Theorem: 'constant',
  Inductive: 'inductive',
  CoInductive: 'inductive',
  Variant: 'inductive',
  Record: 'inductive',
  Module: 'module',
  'Module Type': 'signature',
};

export function readModule(answer: string): PrintedModule | undefined {
  const [, mark, text] = /^Module (?:Type )?\S+ (:=|:|=) (.*)$/.exec(answer.replace(/\s+/g, ' ').trim()) ?? [];
  if (text === undefined) return undefined;
  const { parameters, rest } = parametersOf(text);
  // Any other `:=` belongs to a `with`.
  const split = mark === ':' ? /(?<!\bwith (?:Module|Definition) \S+) := /.exec(rest) : null;
  if (!split) return { parameters, signature: rest };
  const implementation = parametersOf(rest.slice(split.index + split[0].length)).rest;
  return { parameters, signature: rest.slice(0, split.index), implementation };
}

function parametersOf(text: string): Pick<PrintedModule, 'parameters'> & { rest: string } {
  const [opening, name] = /^Fun(?:sig|ctor) \(([^\s:]+):/.exec(text) ?? [];
  if (!opening || !name) return { parameters: [], rest: text };
  let end = opening.length;
  for (let depth = 1; depth > 0 && end < text.length; end++)
    depth += Number(text[end] === '(') - Number(text[end] === ')');
  const { parameters, rest } = parametersOf(text.slice(end + 1));
  return { parameters: [{ name, type: text.slice(opening.length, end - 1) }, ...parameters], rest };
}

export function listsMembers(text = ''): boolean {
  return /^(?:Struct|Sig) /.test(text);
}

/** Under `Set Short Module Printing`. Of mutual inductive types, Rocq lists the first. */
export function readMembers(signature = ''): Member[] | undefined {
  const list = /^(?:Struct|Sig) (.*)End$/.exec(signature)?.[1];
  const members = [...(list ?? '').matchAll(MEMBER)].map(([, word = '', name = '']) => ({ kind: KINDS[word], name }));
  return list !== undefined && members.every((each): each is Member => !!each.kind) ? members : undefined;
}
