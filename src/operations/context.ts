// What every operation is given.

import type { Operation, Operations, Request, OutcomeOf, Response } from '../messages/request.js';
import type { Document } from '../syntax/document.js';
import type { Runner } from '../engine/runner.js';

export interface Context {
  runner: Runner;
  document: Document;
  request: Request;
}

export type Handler<K extends keyof Operations> = (
  context: Context,
  operation: Operation<K>,
) => Promise<Response<OutcomeOf<K>>>;
