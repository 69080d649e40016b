// What has become of the names and the libraries that Rocq and MathComp have removed.

import { abbreviates } from '../../syntax/names.js';
import { lastPart } from '../../syntax/sentence.js';

export interface Removed {
  /** Matches the paths of its own project's declarations. */
  family: RegExp;
  library?: string;
  /** The name that it last abbreviated, as its library spelt that. */
  same?: string;
  /** What its deprecation recommended, which may say something else. */
  noted: string[];
}

export const FAMILIES = { Coq: /^(?:Coq|Stdlib|Corelib)\./, mathcomp: /^mathcomp\./ };

export function isOfKnownLibrary(path: string): boolean {
  return Object.values(FAMILIES).some((family) => family.test(path));
}

export const TACTICS: ReadonlyMap<string, string> = new Map([
  ['omega', 'lia'],
  ['romega', 'lia'],
  ['fourier', 'lra'],
]);

/** `imports` give no name that the old library did not, since one could hide another. `loads` have its hints. */
export interface Libraries {
  imports: string[];
  loads?: string;
}

/** No release records where a library's tactics and hints went. */
const LIBRARIES: readonly [RegExp, Libraries][] = [
  [/^R?Omega(?:Tactic|Plugin)?$/, { imports: ['ZArith_base', 'Lia'], loads: 'ZArith' }],
  [/^(?:Le|Lt|Gt|Plus|Minus|Mult|Arith_prebase)$/, { imports: ['PeanoNat'], loads: 'Arith_base' }],
  [/^(?:Min|Max|Even|Div2|NPeano)$/, { imports: [] }],
  [/^Fourier$/, { imports: ['Lra'] }],
  [/^Int63$/, { imports: ['Uint63'] }],
  [/^(?:ByteVector|Ndigits|Ndist|Zdigits|Int31|Cyclic31|Ring31|ZModulo)$/, { imports: [] }],
];

export function librariesInPlaceOf(name: string): Libraries | undefined {
  return LIBRARIES.find(([pattern]) => pattern.test(lastPart(name)))?.[1];
}

/**
 * Each declaration that the name may have meant. `scripts/removed-names.mjs` writes the table: by the library's last
 * part and the name, what it abbreviated and then what its note named.
 */
export async function removedAs(name: string): Promise<Removed[]> {
  const { default: table } = await import('./removed.json', { with: { type: 'json' } });
  return (['Coq', 'mathcomp'] as const).flatMap((project) =>
    Object.entries(table[project].names)
      .filter(([path]) => abbreviates(name, path) || abbreviates(path, name))
      .map(([path, words]) => {
        const [same, ...noted] = words.split(' ');
        return { family: FAMILIES[project], library: path.split('.', 1).join(), same: same || undefined, noted };
      }),
  );
}

/** The short names that a library of Rocq's own has had. */
export async function namesRemovedFrom(library: string): Promise<string[]> {
  const { default: table } = await import('./removed.json', { with: { type: 'json' } });
  return Object.keys(table.Coq.names)
    .filter((path) => path === `${lastPart(library)}.${lastPart(path)}`)
    .map(lastPart);
}
