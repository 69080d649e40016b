// Everything outside a file's text that decides what Rocq makes of it.

export type Backend = 'rocq-lsp' | 'coqidetop';

export interface Command {
  argv: string[];
  env: Record<string, string | undefined>;
  /** What it gets, a moment before SIGKILL, when its work is cancelled. */
  stopSignal?: 'SIGTERM';
  /** It runs at the lowest priority. */
  background?: boolean;
  /** A file that it writes if it succeeds. */
  product?: string;
}

export interface Mapping {
  flag: '-Q' | '-R';
  folder: string;
  /** The logical name, such as `Lib.Data`; it may be empty. */
  name: string;
}

export interface Flags {
  loadPath: Mapping[];
  includes: string[];
  /** Every other flag, each with its values. */
  options: string[][];
  /** The project's value of `-native-compiler`. `withNativeMode` makes an option of it. */
  native?: string;
}

export interface Library {
  stamp: string;
  changedAt: number;
}

/** The folder in which the project's build compiles a file, and what the file may name from there. */
export interface WorkingFolder {
  path: string;
  folders: string[];
  /** Each with its digest. */
  files: Record<string, string>;
  /** A folder that may have other content for them, under their whole paths. */
  overlaidBy?: string;
}

export interface Environment {
  backend: Backend;
  command: Command;
  version: string;
  flags: Flags;
  /** The file's logical name, part by part. */
  module: string[];
  /** The compiled libraries that the file loads, by path. */
  libraries: Record<string, Library>;
  /** The full names of the admitted lemmas in those that are the project's. */
  admitted: string[];
  /** The logical names of those of the project's that may declare an axiom. */
  assuming: string[];
  workingFolder: WorkingFolder;
  /** Changes whenever any of the above does. */
  id: string;
  /** By the key that a proof has within its file: the section variables that it took in an earlier build. */
  variables?: Record<string, string>;
  /** By the short name of an imported declaration whose type rests on a guess: the broken lemma that is the cause. */
  inDoubt?: Record<string, string>;
  /** By title: those that each proof took when it last passed, whatever has changed since. */
  formerVariables?: Record<string, string>;
}

export function loadPathArguments(flags: Flags): string[] {
  return flags.loadPath.flatMap(({ flag, folder, name }) => [flag, folder, name]);
}

export function flagArguments(flags: Flags): string[] {
  return [...flags.includes.flatMap((folder) => ['-I', folder]), ...loadPathArguments(flags), ...flags.options.flat()];
}

/** The first part of the standard library's logical names. */
export function standardLibrary(version: string): string {
  return version.startsWith('8.') ? 'Coq' : 'Stdlib';
}
