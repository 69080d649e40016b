// Hands out an open proof that nobody holds, and that no other worktree has finished.

import { unmergedIn } from '../build/source.js';
import type { ClaimedProof, ProofClaim } from '../machine/proof-claims.js';
import { Fault, unlessLasting } from '../messages/fault.js';
import type { Diagnostic, ProofEntry } from '../messages/findings.js';
import type { Outcome } from '../messages/outcome.js';
import { isWithin } from '../process/paths.js';
import { checkoutOf } from '../project/checkouts.js';
import { ownSources } from '../project/links.js';
import { abbreviates, nearest } from '../syntax/names.js';
import { hasName, type ListedProof, proofsOf } from '../team/proofs.js';
import { usersAmong } from '../team/users.js';
import { Worktrees } from '../team/worktrees.js';
import { inspect } from './ask.js';
import { Call, NO_CLIENT } from './call.js';
import { asClaimed, isClaimOn } from './claims.js';
import { gitOf } from './reviewing.js';
import { builtAmong, unitsUnder } from './survey.js';

interface Wanted {
  project?: string;
  file?: string;
  name?: string;
}

interface Choice {
  proof?: ListedProof;
  claim?: ClaimedProof & { folder: string };
  held: ProofEntry[];
  /** For each proof that is passed over, those that other worktrees have in its place. */
  elsewhere: ListedProof[][];
}

export async function claimProof(call: Call, wanted: Wanted): Promise<Outcome> {
  if (call.caller.client.isShared) throw new Fault('invalid_argument', { kind: 'claimNeedsSession' });
  call.followsEdits = true;
  await endFinishedClaims(call);
  const { candidates, unmerged } = await call.retryOnChange(() => candidatesFor(call, wanted));
  if (unmerged[0] && candidates.size === 0) return { kind: 'blocked', diagnostics: unmerged };
  const [first] = candidates.keys();
  if (first?.script && !(await isBroken(call, first)))
    throw new Fault('no_target', { kind: 'alreadyClosed', name: first.name });
  // A file whose import fails has no goals to show, so the choice goes on among the others.
  let blocked: Outcome | undefined;
  for (;;) {
    const { proof, held, ...passed } = await take(call, [...candidates.keys()], !!wanted.name);
    const elsewhere = passed.elsewhere.flatMap((theirs) =>
      theirs.slice(0, 1).map(({ file, line, name }) => ({ file, line, name })),
    );
    if (!proof) {
      const name = wanted.name && first?.name;
      return blocked ?? { kind: 'notClaimed', name, held, elsewhere, diagnostics: unmerged[0] && unmerged };
    }
    const shown = await showOrRelease(call, proof);
    if (shown.kind === 'focused') {
      const [{ file, line }, users] = [proof, candidates.get(proof) ?? 0];
      const diagnostics = [...(shown.diagnostics ?? []), ...unmerged];
      return { ...shown, kind: 'claimed', file, line, users, elsewhere, diagnostics };
    }
    blocked ??= shown;
    for (const each of candidates.keys()) if (each.file === proof.file) candidates.delete(each);
  }
}

async function take(call: Call, candidates: readonly ListedProof[], isNamed: boolean): Promise<Choice> {
  const attempt = (broken?: ListedProof): Promise<Choice> =>
    call.services.claims.take(call.caller.client.id, call.caller.signal, (claims) =>
      choose(call, candidates, claims, { isNamed, broken }),
    );
  let choice = await attempt();
  // Only when nothing else is left is Rocq asked whether the proofs that others have ended in `Qed` are right.
  for (const theirs of choice.proof ? [] : choice.elsewhere)
    if (!choice.proof && theirs[0] && !theirs[1] && (await unlessLasting(isBroken(call, theirs[0]))))
      choice = await attempt(theirs[0]);
  return choice;
}

async function showOrRelease(call: Call, proof: ListedProof): Promise<Outcome> {
  let shown: Outcome | undefined;
  try {
    return (shown = await inspect(call, proof.file, { kind: 'focus', place: placeOf(proof) }));
  } finally {
    if (shown?.kind !== 'focused')
      call.services.claims.release(call.caller.client.id, (claim) => isClaimOn(call.snapshot, claim, proof));
  }
}

/** A script that ends in `Qed` ends the claim on its proof only once Rocq has accepted it. */
export async function endFinishedClaims(call: Call): Promise<void> {
  const [{ claims }, { id }] = [call.services, call.caller.client];
  for (const claim of claims.heldBy(id)) {
    const snapshot = call.snapshot.renewed();
    const claimedIn = (file: string): ListedProof[] =>
      proofsOf(snapshot, file).filter((each) => isClaimOn(snapshot, claim, each));
    const unmoved = claimedIn(claim.file);
    const proofs = unmoved[0]
      ? unmoved
      : ownSources(snapshot, claim.holder.folder, call.services.config).flatMap(claimedIn);
    const [proof] = proofs;
    if (!proof || proofs.some(({ script }) => !script || script === claim.script)) continue;
    // The call has done its work, so nothing here may fail it.
    const [asked] = await Promise.allSettled([isBroken(call, proof)]);
    if (asked.status === 'fulfilled' && asked.value) claim.script = proof.script;
    else if (asked.status === 'fulfilled') claims.release(id, (each) => each === claim);
  }
}

/** With neither a file nor a name, all that the caller holds below the folder. */
export async function releaseProofs(call: Call, { project, file, name }: Wanted): Promise<Outcome> {
  const path = file === undefined ? project && (await call.folder(project)) : await call.file(file);
  const isMeant = (claim: ProofClaim): boolean =>
    (!path || isWithin(path, claim.file)) && (!name || abbreviates(name, claim.name));
  return {
    kind: 'released',
    names: call.services.claims.release(call.caller.client.id, isMeant).map((claim) => claim.name),
  };
}

/** The one that is named, or else the open ones. Each has the number of its users, and those with most come first. */
async function candidatesFor(
  call: Call,
  wanted: Wanted,
): Promise<{ candidates: Map<ListedProof, number>; unmerged: Diagnostic[] }> {
  const [graph, { name }] = [call.graph(), wanted];
  const file = wanted.file === undefined ? undefined : await call.file(wanted.file);
  if (file) call.read(file);
  const folder = file && !wanted.project ? graph.root(file).folder : await call.folder(wanted.project);
  const units = await builtAmong(graph, (await unitsUnder(call, graph, folder)).units);
  const { order } = await graph.closure(file ? [await graph.unit(file), ...units] : units);
  const files = file ? [file] : order.flatMap((unit) => (isWithin(folder, unit.file) ? unit.file : []));
  const unmerged = files.flatMap((each) => unmergedIn(call.snapshot, each));
  const all = files.flatMap((each) =>
    unmerged.some((error) => error.file === each) ? [] : proofsOf(call.snapshot, each),
  );
  if (unmerged[0] && name !== undefined && !all.some((each) => abbreviates(name, each.name)))
    return { candidates: new Map(), unmerged };
  const chosen = name === undefined ? all.filter(({ script }) => !script) : [named(all, name, file ?? folder)];
  const usersOf = await usersAmong(graph, order);
  const ranked = chosen.map((proof) => [proof, usersOf(proof.file, proof.line)] as const);
  return { candidates: new Map(ranked.sort(([, a], [, b]) => b - a)), unmerged };
}

function named(all: readonly ListedProof[], name: string, path: string): ListedProof {
  const matching = all.filter((each) => abbreviates(name, each.name));
  const exact = matching.filter((each) => each.name === name);
  const found = exact[0] ? exact : matching;
  const open = found.filter(({ script }) => !script);
  const [only, ...others] = open[0] ? open : found;
  const names = all.map((each) => each.name);
  if (!only) throw new Fault('unknown_name', { kind: 'unknownProof', path, name, nearest: nearest(name, names, 5) });
  if (others.every((each) => each.file === only.file && each.name === only.name)) return only;
  const candidates = [only, ...others].map((each) => ({ name: `${each.name} of ${each.file}`, line: each.line }));
  throw new Fault('ambiguous_name', { kind: 'ambiguousName', name, candidates, takesNoLine: true });
}

/**
 * The files are read after the claims, so a proof whose claim has just ended is seen to be finished. The caller gets one
 * that it holds already only by name.
 */
async function choose(
  call: Call,
  candidates: readonly ListedProof[],
  claims: readonly ProofClaim[],
  { isNamed, broken }: { isNamed: boolean; broken?: ListedProof },
): Promise<Choice> {
  const snapshot = call.snapshot.renewed();
  const sourcesUnder = (folder: string): readonly string[] => ownSources(snapshot, folder, call.services.config);
  const worktrees = new Worktrees(gitOf(call), snapshot, sourcesUnder);
  const choice: Choice = { held: [], elsewhere: [] };
  for (const candidate of candidates) {
    const { file, name, line, script } = candidate;
    const proof = proofsOf(snapshot, file).find(
      (each) => each.name === name && each.script === script && (hasName(each) || each.line === line),
    );
    if (!proof) continue;
    const holder = claims.find((claim) => isClaimOn(snapshot, claim, proof))?.holder;
    if (holder?.isCaller && isNamed) return { ...choice, proof: candidate };
    if (holder) {
      choice.held.push({ file, line, name, claimedBy: holder });
      continue;
    }
    const theirs = (await worktrees.finished(proof)).filter(
      (each) =>
        each.file !== broken?.file ||
        each.line !== broken.line ||
        each.name !== broken.name ||
        each.script !== broken.script,
    );
    const { top, repository } = checkoutOf(snapshot, file);
    const folder = repository ? top : call.services.access.workspaceRoot;
    if (!theirs[0]) return { ...choice, proof: candidate, claim: { ...asClaimed(snapshot, proof), folder } };
    choice.elsewhere.push(theirs);
  }
  return choice;
}

/** In a call of its own, since the client has not been shown that file. */
async function isBroken({ services, caller }: Call, proof: ListedProof): Promise<boolean> {
  const call = new Call(services, { ...caller, client: NO_CLIENT }, { pastBroken: true });
  const shown = await inspect(call, proof.file, { kind: 'focus', place: placeOf(proof) });
  return shown.kind === 'focused' && !shown.closedBy;
}

function placeOf({ name, line }: ListedProof): { name?: string; line?: number } {
  return hasName({ name }) ? { name } : { line };
}
