// Queries with the libraries that `require_lib` added, and numbered states.

import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import type { Operations, Place } from '../messages/request.js';
import { type Import, importsIn } from '../syntax/imports.js';
import { completed } from '../syntax/script.js';
import type { Position } from '../syntax/source.js';
import { type Answer, ask, inspect } from './ask.js';
import type { Call } from './call.js';
import type { NumberedState } from './client-state.js';

const MOST_IMPORTS = 50;

export async function query(
  call: Call,
  spelling: string,
  place: Place,
  commands: Operations['query']['commands'],
  argument: string,
): Promise<Answer<'query'>['outcome']> {
  const imports = importedFor(call, await call.file(spelling));
  return inspect<'query'>(call, spelling, { kind: 'query', place, commands, argument, imports }, imports.map(asImport));
}

export async function requireLibraries(call: Call, spelling: string, libraries: string[]): Promise<Outcome> {
  const file = await call.file(spelling);
  const imports = [...new Set([...importedFor(call, file), ...libraries])].slice(-MOST_IMPORTS);
  const outcome = await inspect(
    call,
    file,
    { kind: 'query', place: {}, commands: [], argument: '', imports },
    imports.map(asImport),
  );
  if (outcome.kind !== 'answered') return outcome;
  call.services.clients.imports.set(`${call.caller.client.id} ${file}`, imports);
  return { ...outcome, kind: 'imported', libraries };
}

export async function snapState(call: Call, spelling: string, position: Position): Promise<Outcome> {
  const file = await call.file(spelling);
  const state = { file, bytes: call.read(file), position, history: [] };
  return numbered(call, state, await explore(call, state));
}

export async function execTactic(call: Call, id: number, tactic: string): Promise<Outcome> {
  const state = recall(call, id);
  return numbered(call, { ...state, history: [...state.history, tactic] }, await explore(call, state, tactic));
}

export async function stateGoals(call: Call, id: number): Promise<Outcome> {
  return { ...(await explore(call, recall(call, id))), stateId: id };
}

async function explore(
  call: Call,
  { file, bytes, position, history }: NumberedState,
  tactic?: string,
): Promise<Outcome> {
  const extra = [...history, tactic ?? ''].flatMap((text) =>
    text.includes('Require') ? completed(text).flatMap(importsIn) : [],
  );
  const operation = { kind: 'explore', position, history, tactic } as const;
  return (await call.retryOnChange(() => ask(call, { file, unsaved: bytes, extra }, operation))).outcome;
}

function numbered({ services: { clients } }: Call, state: NumberedState, outcome: Outcome): Outcome {
  if (outcome.kind !== 'explored') return outcome;
  clients.states.set(++clients.lastState, state);
  return { ...outcome, stateId: clients.lastState };
}

function recall({ services: { clients } }: Call, id: number): NumberedState {
  const state = clients.states.get(id);
  if (state) return state;
  throw new Fault('unknown_state', { kind: 'unknownState', id, expired: id >= 1 && id <= clients.lastState });
}

export function importedFor(call: Call, file: string): string[] {
  return call.services.clients.imports.get(`${call.caller.client.id} ${file}`) ?? [];
}

export function asImport(name: string): Import {
  return { kind: 'Require', name, line: 1, optional: false };
}
