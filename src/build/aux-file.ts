// Reads, from the `.aux` file that the compiler leaves, which of its section's variables each proof has taken.

import { basename, dirname, join } from 'node:path';
import { digestOf } from '../files/disk.js';
import type { Snapshot } from '../files/snapshot.js';
import type { Document } from '../syntax/document.js';
import { countWhile, spanAt } from '../syntax/ordered.js';
import { toBuffer } from '../syntax/source.js';

/** In place of the variables of a proof that has a `Proof using`, if only by default. */
export const DECLARED = '*';

/** The variables of each proof, by its place among the document's. */
export type Taken = ReadonlyMap<number, string>;

const SAME_RUN_MS = 1000;
const STATEMENT = /^(?:prf|def|inst) (\d+):\d+ \S+ (\S+)$/gm;
const ENTRY = /^(\d+) \d+ (VernacProof|context_used|proof_check_time) "(.*)"$/gm;

export function auxBeside(output: string): string {
  return join(dirname(output), `.${basename(output).replace(/\.vo?$/, '')}.aux`);
}

/** The one that was written with the compiled file, if it is still there. */
export function auxOf(snapshot: Snapshot, output: string): string | undefined {
  const writtenAt = (path: string): number => snapshot.stat(path)?.mtimeMs ?? NaN;
  const aux = auxBeside(output);
  return Math.abs(writtenAt(aux) - writtenAt(output)) < SAME_RUN_MS ? snapshot.text(aux) : undefined;
}

/** Undefined unless it was written for this very text. */
export function readAux(aux: string, { source, proofs }: Document): Taken | undefined {
  if (!aux.startsWith(`COQAUX1 ${digestOf(toBuffer(source.bytes))} `)) return undefined;
  const ends = proofs.flatMap(({ terminator }, index) =>
    terminator?.keyword === 'Qed' ? { start: terminator.start, end: terminator.end, index } : [],
  );
  ends.sort((a, b) => a.start - b.start);
  return new Map(
    variablesByEnd(aux).flatMap(([offset, variables]) => {
      const end = spanAt(ends, source.start + offset);
      return end ? [[end.index, variables]] : [];
    }),
  );
}

/** By name, for a text that has changed since. The `.glob` of the same run says which proof ends where. */
export function readAuxByName(aux: string, glob: string): Record<string, string> {
  const statements = [...glob.matchAll(STATEMENT)];
  return Object.fromEntries(
    variablesByEnd(aux).flatMap(([offset, variables]) => {
      const [, , name] = statements[countWhile(statements, ([, start]) => Number(start) < offset) - 1] ?? [];
      return name && variables !== DECLARED ? [[name, variables || 'Type']] : [];
    }),
  );
}

/** By the offset of each `Qed`. */
function variablesByEnd(aux: string): [number, string][] {
  const taken: [number, string][] = [];
  let variables: string | undefined;
  for (const [, offset, entry, value = ''] of aux.matchAll(ENTRY)) {
    if (entry === 'VernacProof') variables = value.includes('using:yes') ? DECLARED : undefined;
    // The last one counts, since `abstract` writes one too.
    else if (entry === 'context_used') variables = variables === DECLARED ? variables : unescaped(value);
    else {
      if (variables !== undefined) taken.push([Number(offset), variables]);
      variables = undefined;
    }
  }
  return taken;
}

/** OCaml writes a byte beyond ASCII as three decimal digits. */
function unescaped(text: string): string {
  const bytes = text.replace(/\\(\d{3})/g, (_, code: string) => String.fromCharCode(Number(code)));
  return Buffer.from(bytes.replaceAll("\\'", "'"), 'latin1').toString();
}
