// What every operation is given.

import type { Digests } from '../automation/search/knowledge.js';
import type { Runner } from '../engine/runner.js';
import type { Operation, Operations, OutcomeOf, Request, Response } from '../messages/request.js';
import type { Document } from '../syntax/document.js';

export interface Context {
  runner: Runner;
  document: Document;
  request: Request;
  digests: Digests;
}

export type Handler<K extends keyof Operations> = (
  context: Context,
  operation: Operation<K>,
) => Promise<Response<OutcomeOf<K>>>;
