// Cuts what one declaration rests on down to a graph that a person can read.

import { type BlueprintNode, type ProofStatus, STATUSES } from '../../messages/blueprint.js';
import { remember } from '../../messages/remember.js';

/** One declaration, or all those of a file that are folded. */
export interface Box {
  id: string;
  label: string;
  status: ProofStatus;
  members: number[];
  isFolded: boolean;
}

/** As many as fit a screen. */
const MOST_SHOWN = 40;

/** The declaration and all that it mentions, at any remove. The nearest come first. */
export function coneOf(nodes: readonly BlueprintNode[], root: number): number[] {
  const cone = new Set([root]);
  for (const index of cone) for (const used of nodes[index]?.uses ?? []) cone.add(used);
  return [...cone];
}

function worstOf(nodes: readonly BlueprintNode[], members: readonly number[]): ProofStatus {
  return STATUSES.find((status) => members.some((index) => nodes[index]?.status === status)) ?? 'proved';
}

/** In a large graph, the nearest of the declarations that are not yet proved. */
export function shownAtFirst(nodes: readonly BlueprintNode[], cone: readonly number[]): number[] {
  const isShown = (index: number, at: number): boolean => at === 0 || nodes[index]?.status !== 'proved';
  return cone.length > MOST_SHOWN ? cone.filter(isShown).slice(0, MOST_SHOWN / 2) : [...cone];
}

/** What is unfinished comes out of a folded file first. */
export function toUnfold(nodes: readonly BlueprintNode[], { members }: Box): number[] {
  const rankOf = (index: number): number => STATUSES.indexOf(nodes[index]?.status ?? 'proved');
  return members.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, MOST_SHOWN / 2);
}

export function fold(
  nodes: readonly BlueprintNode[],
  cone: readonly number[],
  shown: ReadonlySet<number>,
): { boxes: Box[]; edges: [string, string][] } {
  const idOf = (index: number): string => (shown.has(index) ? `n${index}` : `f${nodes[index]?.file}`);
  const [members, uses] = [new Map<string, number[]>(), new Map<string, Set<string>>()];
  for (const index of cone) {
    const id = idOf(index);
    remember(members, id, () => []).push(index);
    const targets = remember(uses, id, () => new Set<string>());
    for (const used of nodes[index]?.uses ?? []) if (idOf(used) !== id) targets.add(idOf(used));
  }
  const shared = commonFolderOf(cone.map((index) => nodes[index]?.file ?? ''));
  const boxes = [...members].map(([id, own]): Box => {
    const [{ name = '', file = '' } = {}, isFolded] = [nodes[own[0] ?? 0], id.startsWith('f')];
    return {
      id,
      members: own,
      isFolded,
      label: isFolded ? `${file.slice(shared.length)} (${own.length})` : name,
      status: worstOf(nodes, own),
    };
  });
  return { boxes, edges: reduced(uses) };
}

function commonFolderOf([first = '', ...others]: readonly string[]): string {
  let folder = first.replace(/[^/]*$/, '');
  for (const file of others) while (!file.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, '');
  return folder;
}

/** Without the edges that a longer way implies. They go one at a time, since folded files can form a circle. */
function reduced(uses: Map<string, Set<string>>): [string, string][] {
  const reaches = (from: string, to: string): boolean => {
    const seen = new Set(uses.get(from));
    for (const id of seen) {
      if (id === to) return true;
      for (const next of uses.get(id) ?? []) seen.add(next);
    }
    return false;
  };
  for (const [from, targets] of uses)
    for (const to of [...targets]) if (targets.delete(to) && !reaches(from, to)) targets.add(to);
  return [...uses].flatMap(([from, targets]) => [...targets].map((to): [string, string] => [from, to]));
}
