// Queries with the libraries that `require_lib` added, and numbered states.

import { readIfPresent } from '../files/access.js';
import { Fault } from '../messages/fault.js';
import type { Operation, Operations, Place } from '../messages/request.js';
import type { Result } from '../messages/result.js';
import { type Import, importsIn } from '../syntax/imports.js';
import { splitText } from '../syntax/lexer.js';
import { completed, fragment } from '../syntax/script.js';
import { QUALIFIED_NAME } from '../syntax/sentence.js';
import type { Position } from '../syntax/source.js';
import { ask, askWorker, whenPrepared } from './ask.js';
import type { Call } from './call.js';
import type { Snapshot } from './client-state.js';

const MOST_IMPORTS = 50;

export async function query(
  call: Call,
  spelling: string,
  place: Place,
  commands: Operations['query']['commands'],
  argument: string,
): Promise<Result> {
  const file = await call.file(spelling);
  const imports = importedFor(call, file);
  return askWith(call, file, imports, { kind: 'query', place, commands, argument, imports });
}

export async function requireLibrary(call: Call, spelling: string, lib: string): Promise<Result> {
  const file = await call.file(spelling);
  const added = libraryNames(lib);
  const imports = [...new Set([...importedFor(call, file), ...added])].slice(-MOST_IMPORTS);
  const result = await askWith(call, file, imports, { kind: 'query', place: {}, commands: [], argument: '', imports });
  if (result.status !== 'ok') return result;
  call.services.memory.imports.set(`${call.caller.client.id} ${file}`, imports);
  return {
    ...result,
    output: undefined,
    summary: `This file's queries now see ${added.join(', ')}. Its proofs do not: for them, add the import with edit_file.`,
  };
}

export async function search(
  call: Call,
  spelling: string,
  place: Place,
  pattern: string,
  libraries: readonly string[],
): Promise<Result> {
  const file = await call.file(spelling);
  const [imports, from] = [importedFor(call, file), libraries.flatMap(libraryNames)];
  return call.retryOnChange(async () => {
    const question = { file, bytes: call.read(file), extra: [...imports, ...from].map(asImport) };
    const outcome = await whenPrepared(call, question, (prepared) => {
      const projectModules = prepared.needs.map(({ module }) => module.join('.'));
      return askWorker(call, question, { kind: 'search', place, pattern, imports, from, projectModules }, prepared);
    });
    return outcome.result;
  });
}

export async function snapState(call: Call, spelling: string, position: Position): Promise<Result> {
  const file = await call.file(spelling);
  const snapshot = { file, bytes: call.read(file), position, history: [] };
  return numbered(call, snapshot, await explore(call, snapshot));
}

export async function execTactic(call: Call, id: number, tactic: string): Promise<Result> {
  const snapshot = recall(call, id);
  return numbered(call, { ...snapshot, history: [...snapshot.history, tactic] }, await explore(call, snapshot, tactic));
}

export async function stateGoals(call: Call, id: number): Promise<Result> {
  return { ...(await explore(call, recall(call, id))), state_id: id };
}

function explore(call: Call, { file, bytes, position, history }: Snapshot, tactic?: string): Promise<Result> {
  const extra = [...history, tactic ?? ''].flatMap((text) =>
    text.includes('Require') ? completed(text).flatMap(importsIn) : [],
  );
  return call.retryOnChange(async () => {
    const question = { file, bytes, revision: readIfPresent(file), extra };
    return (await ask(call, question, { kind: 'explore', position, history, tactic })).result;
  });
}

function numbered(call: Call, snapshot: Snapshot, result: Result): Result {
  if (result.status !== 'ok') return result;
  const { memory } = call.services;
  memory.snapshots.set(++memory.lastSnapshot, snapshot);
  return { ...result, state_id: memory.lastSnapshot };
}

function recall(call: Call, id: number): Snapshot {
  const { snapshots, lastSnapshot } = call.services.memory;
  const snapshot = snapshots.get(id);
  if (snapshot) return snapshot;
  throw new Fault(
    'unknown_state',
    `State ${id} ${id >= 1 && id <= lastSnapshot ? 'has expired' : 'was never given out'}. Call snap_state for a new one.`,
  );
}

function askWith(call: Call, file: string, imports: readonly string[], operation: Operation): Promise<Result> {
  return call.retryOnChange(
    async () => (await ask(call, { file, bytes: call.read(file), extra: imports.map(asImport) }, operation)).result,
  );
}

function importedFor(call: Call, file: string): string[] {
  return call.services.memory.imports.get(`${call.caller.client.id} ${file}`) ?? [];
}

function asImport(name: string): Import {
  return { kind: 'Require', name, line: 1, optional: false };
}

/** Accepts `Lia`, `Arith List`, and a whole `From stdpp Require Import list.` */
function libraryNames(text: string): string[] {
  const sentence = `${/^\s*(?:From|Require)\s/.test(text) ? '' : 'Require '}${fragment(text)}.`;
  const wellFormed = new RegExp(`^(?:${QUALIFIED_NAME}\\s+)*${QUALIFIED_NAME}$`, 'u').test(fragment(text));
  const names = wellFormed
    ? splitText(sentence)
        .flatMap(importsIn)
        .map(({ from, name }) => (from ? `${from}.${name}` : name))
    : [];
  if (names.length === 0)
    throw new Fault('invalid_argument', `"${text}" is not the name of a library, such as Lia or stdpp.list.`);
  return names;
}
