// Keeps the claims on proofs in step with the files, and says who holds which.

import { join, relative } from 'node:path';
import type { Change } from '../files/change.js';
import { digestOf } from '../files/disk.js';
import type { Snapshot } from '../files/snapshot.js';
import type { ClaimedProof, ProofClaim } from '../machine/proof-claims.js';
import type { ProofEntry } from '../messages/findings.js';
import type { Holder, Notice } from '../messages/remarks.js';
import { checkoutOf } from '../project/checkouts.js';
import { Document, endOf, type Proof } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import { encode } from '../syntax/source.js';
import { hasName, type ListedProof, proofsOf } from '../team/proofs.js';
import type { Call } from './call.js';

const LONGEST_RENEWAL_MS = 60_000;

export function asClaimed(snapshot: Snapshot, { file, name, statement, script }: ListedProof): ClaimedProof {
  return { repository: checkoutOf(snapshot, file).repository, file, name, statement: digestOf(statement), script };
}

/** Whether a claim made in any worktree is on this proof, which may have been renamed or moved on either side. */
export function isClaimOn(snapshot: Snapshot, claim: ProofClaim, proof: ListedProof): boolean {
  const { top, repository } = checkoutOf(snapshot, proof.file);
  if (claim.repository !== repository) return false;
  const file = join(top, relative(checkoutOf(snapshot, claim.file).top, claim.file));
  if (file === proof.file && claim.name === proof.name)
    return hasName(proof) || claim.statement === digestOf(proof.statement);
  if ((file !== proof.file && claim.name !== proof.name) || claim.statement !== digestOf(proof.statement)) return false;
  return !proofsOf(snapshot, file).some(({ name }) => name === claim.name);
}

/** Any call shows that its client is at work, for as long as it runs. */
export async function renewingClaims<T>(
  { services: { claims }, caller, notices }: Call,
  work: () => Promise<T>,
): Promise<T> {
  const renew = (): void => {
    const names = claims.renew(caller.client.id).map(({ name }) => name);
    if (names[0]) notices.push({ kind: 'claimsLapsed', names });
  };
  renew();
  const timer = setInterval(renew, Math.min(claims.idleMs / 4, LONGEST_RENEWAL_MS));
  try {
    return await work();
  } finally {
    clearInterval(timer);
    renew();
  }
}

export async function holdersOf(call: Call): Promise<(entry: ProofEntry) => Holder | undefined> {
  const snapshot = call.snapshot.unrecorded();
  const claims = await call.services.claims.all(call.caller.client.id);
  return ({ file = '', name, line }) => {
    const proof =
      claims[0] && proofsOf(snapshot, file).find((each) => each.name === name && (hasName(each) || each.line === line));
    return proof && claims.find((claim) => isClaimOn(snapshot, claim, proof))?.holder;
  };
}

/** To be called before the changes are written. A claim is advice, so they are written all the same. */
export async function claimedAmong(call: Call, changes: readonly (Change & { file: string })[]): Promise<Notice[]> {
  const notices: Notice[] = [];
  const snapshot = call.snapshot.unrecorded();
  const all = await call.services.claims.all(call.caller.client.id);
  const others = all.filter(({ holder }) => !holder.isCaller);
  for (const { file, before, after } of others[0] ? changes.filter((each) => each.file.endsWith('.v')) : [])
    for (const proof of proofsOf(snapshot, file)) {
      const holder = others.find((claim) => isClaimOn(snapshot, claim, proof))?.holder;
      const isIt = (each: Proof): boolean =>
        titleOf(each) === proof.name && (hasName(proof) || proof.statement.endsWith(each.statement.code));
      const textIn = (bytes = encode('')): string =>
        new Document(bytes).proofs
          .flatMap((each) => (isIt(each) ? bytes.slice(each.statement.start, endOf(each)) : []))
          .join();
      if (holder && textIn(before) !== textIn(after)) notices.push({ kind: 'editsClaimed', name: proof.name, holder });
    }
  return notices;
}
