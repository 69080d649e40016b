// The `Proof` sentence that a file's authors usually write.

import type { Document } from './document.js';

/** Undefined unless most of its proofs have `Proof using`. It names no variable, since those differ from proof to proof. */
export function usualUsing({ proofs }: Document): string | undefined {
  const headers = proofs.flatMap(({ header }) => header?.code ?? []);
  const share = (start: string): number => headers.filter((code) => code.startsWith(start)).length / headers.length;
  const general = ['Proof using Type.', 'Proof using Type*.', 'Proof using All.'].find((each) => share(each) > 0.5);
  return general ?? (share('Proof using') > 0.5 ? 'Proof using.' : undefined);
}
