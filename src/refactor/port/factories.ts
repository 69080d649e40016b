// What Hierarchy Builder is given in place of each structure and mixin of MathComp 1. Each is only a proposal.

import { argumentsIn, masked } from '../../syntax/tokens.js';

export interface Instance {
  /** Missing where Hierarchy Builder makes the instance by itself. */
  factory?: string;
  carrier?: string;
  /** Such as `eqType`. */
  type: string;
  /** Whether it brings operations of its own, which an instance that is already there would override. */
  hasData?: boolean;
}

/** By the word that begins the old names, as `fin` does in `finType` and `finMixin`. */
const STRUCTURES: Record<string, string> = {
  eq: 'Equality',
  choice: 'Choice',
  count: 'Countable',
  fin: 'Finite',
  quot: 'Quotient',
  zmod: 'GRing.Zmodule',
  ring: 'GRing.Ring',
  comRing: 'GRing.ComRing',
};

/** By the mixin, or by the structure where that took a bare proof. Each takes the carrier, and then the old arguments. */
const BUILDERS: Record<string, string> = {
  EqMixin: 'hasDecEq',
  'Equality.Mixin': 'hasDecEq',
  FinMixin: 'isFinite',
  ZmodMixin: 'GRing.isZmodule',
  RingMixin: 'GRing.Zmodule_isRing',
  ComRingMixin: 'GRing.Zmodule_isComRing',
  ComRingType: 'GRing.Ring_hasCommutativeMul',
  UnitRingMixin: 'GRing.Ring_hasMulInverse',
  ComUnitRingMixin: 'GRing.ComRing_hasMulInverse',
  IdomainType: 'GRing.ComUnitRing_isIntegral',
  FieldType: 'GRing.UnitRing_isField',
};

const BY_SUBTYPE = /^\[(\w+)Mixin of (.+) by (<:(?:%\/)?)\]$/;

/** These name neither a carrier nor a mixin. */
const OTHERS: readonly [RegExp, string][] = [
  [/^\[subType (?:of (.+) )?for (.+)\]$/, '[isSub for $2]'],
  [/^\[newType for (.+)\]$/, '[isNew for $1]'],
  [/^\[subType (.+ by %\/)\]$/, '[Sub $1]'],
  [/^Monoid\.Law (.+)/, 'Monoid.isLaw.Build _ _ _ $1'],
  [/^Monoid\.ComLaw (.+)/, 'SemiGroup.isCommutativeLaw.Build _ _ $1'],
  [/^Monoid\.MulLaw (.+)/, 'Monoid.isMulLaw.Build _ _ _ $1'],
  [/^Monoid\.AddLaw (.+)/, 'Monoid.isAddLaw.Build _ _ _ $1'],
  [/^Additive (.+)/, 'GRing.isAdditive.Build _ _ _ $1'],
];

/** For the body of a `Canonical`. `unfold` gives the body of a mixin that has a name. */
export function instanceFor(body: string, unfold: (application: string[]) => string | undefined): Instance | undefined {
  const other = OTHERS.find(([pattern]) => pattern.test(body));
  if (other) return { factory: body.replace(...other), type: '', hasData: true };
  const [, cloned, original] = /^\[(\w+)Type of ((?:(?! for ).)+)\]$/.exec(body) ?? [];
  if (cloned && original) {
    const [structure, carrier] = [STRUCTURES[cloned], asArgument(original)];
    const type = `${cloned}Type${cloned.startsWith('sub') ? ' _' : ''}`;
    return { factory: structure && `${structure}.on ${carrier}`, carrier, type };
  }
  const [packer = '', named, given] = argumentsIn(body);
  if (!/^[A-Z]\w*Type$/.test(packer) || !named || !given) return undefined;
  const inline = given.replace(/^\((.*)\)$/, '$1');
  const mixin = packer in BUILDERS ? `${packer} ${given}` : (unfold(argumentsIn(inline)) ?? inline);
  const carrier = named === '_' ? asArgument(BY_SUBTYPE.exec(mixin)?.[2] ?? named) : named;
  const factory = factoryFor(mixin, carrier);
  const type = packer.replace(/^./, (first) => first.toLowerCase());
  return factory
    ? { factory, carrier: carrier === '_' ? undefined : carrier, type, hasData: !(packer in BUILDERS) }
    : undefined;
}

function asArgument(term: string): string {
  return argumentsIn(term)[1] ? `(${term})` : term;
}

function factoryFor(mixin: string, carrier: string): string | undefined {
  const [, word = '', subtype, ending] = BY_SUBTYPE.exec(mixin) ?? [];
  if (word in STRUCTURES) return `[${STRUCTURES[word]} of ${subtype} by ${ending}]`;
  const [head = '', ...args] = argumentsIn(mixin);
  if (head in BUILDERS) return [`${BUILDERS[head]}.Build`, carrier, ...args].join(' ');
  if (head === 'comparableMixin') return `hasDecEq.Build ${carrier} (compareP ${args[0]})`;
  const [, way, kind = ''] = /^(Can|Pcan|Inj)(\w+)Mixin$/.exec(head) ?? [];
  const structure = STRUCTURES[kind.toLowerCase()];
  return way && structure && carrier !== '_'
    ? `${structure}.copy ${carrier} (${way.toLowerCase()}_type ${args.join(' ')})`
    : undefined;
}

/** `[finType of T]` in a term. */
export function withoutClones(text: string): string {
  return text.replace(/\[((?!pred)\w+Type)\s+of\s+((?:[^[\]]|\[[^[\]]*\])+)\]/g, (_, type: string, term: string) =>
    /[*+]/.test(masked(term)) ? `((${term})%type : ${type})` : `(${term} : ${type})`,
  );
}
