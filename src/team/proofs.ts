// The proofs of a source as a team sees them, and which of them is the same proof in another worktree.

import { digestOf } from '../files/disk.js';
import { memoized } from '../files/snapshot.js';
import { Document, isAborted, isUnfinished, scriptOf } from '../syntax/document.js';
import { shortNamesOf } from '../syntax/effects.js';
import { titleOf } from '../syntax/names.js';
import { isName, renamed } from '../syntax/sentence.js';
import { type Bytes, encode } from '../syntax/source.js';

export interface ListedProof {
  file: string;
  name: string;
  line: number;
  /** Its code, in its sections and modules, and without its own name. */
  statement: string;
  /** A digest. It is missing while the text leaves something unproved. */
  script?: string;
}

export function proofsIn(bytes: Bytes, file: string): ListedProof[] {
  return new Document(bytes, file).proofs.flatMap((proof) => {
    const own = shortNamesOf(proof);
    const code = renamed(proof.statement.code, (name) => (own.includes(name) ? '_' : undefined));
    const statement = [...proof.blocks.map(({ name }) => name), code].join(' ');
    const script = isUnfinished(proof) ? undefined : digestOf(scriptOf(proof));
    return isAborted(proof) ? [] : { file, name: titleOf(proof), line: proof.statement.line, statement, script };
  });
}

export const proofsOf = memoized((snapshot, file) => proofsIn(snapshot.content(file)?.bytes ?? encode(''), file));

/** The title of a `Goal` or of an obligation is no name. */
export function hasName({ name }: Pick<ListedProof, 'name'>): boolean {
  return name.split('.').every(isName);
}

/**
 * One side may have renamed the proof, or moved it to another file. `ours` are those of the proof's own file, and
 * `onlyTheirs` those of any file for which our side has none of that name.
 */
export function counterpartOf(
  proof: ListedProof,
  ours: readonly ListedProof[],
  inSameFile: readonly ListedProof[],
  onlyTheirs: () => readonly ListedProof[] = (): ListedProof[] => [],
): ListedProof | undefined {
  const namesakes = inSameFile.filter(({ name }) => name === proof.name);
  const isAlike = ({ statement }: ListedProof): boolean => statement === proof.statement;
  // Obligations and goals have no names of their own.
  const place = ours.filter(({ name }) => name === proof.name).indexOf(proof);
  return (
    namesakes[place] ??
    inSameFile.find((each) => isAlike(each) && !ours.some(({ name }) => name === each.name)) ??
    onlyTheirs().find((each) => isAlike(each) && each.name === proof.name) ??
    onlyTheirs().find(isAlike)
  );
}
