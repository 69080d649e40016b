// What every step of one verification knows.

import type { Compiler } from '../build/compiler.js';
import type { Prepared } from '../build/plan.js';
import type { Tables } from '../declarations/tables.js';
import type { Document } from '../syntax/document.js';
import { isUnder } from '../syntax/sentence.js';

export interface VerificationJob {
  document: Document;
  /** Of a build in a scratch folder. */
  tables: Tables;
  /** The file's imports, as that build has them. */
  prepared: Prepared;
  compiler: Compiler;
  signal: AbortSignal;
  allowAxioms: readonly string[];
  /** The file's logical name. */
  library: string;
  /** That, and those of the project files that it imports. */
  ownLibraries: string[];
}

export function isOwn({ ownLibraries }: VerificationJob, path: string): boolean {
  return ownLibraries.some((library) => isUnder(library, path));
}
