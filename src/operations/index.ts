// Serves one request: the operation, started over as often as the session learns something.

import type { Digests } from '../automation/search/knowledge.js';
import { type FileSession, StartOver } from '../engine/file-session.js';
import type { Replayer } from '../engine/replayer.js';
import { Runner } from '../engine/runner.js';
import type { Operation, Operations, Request, Response } from '../messages/request.js';
import { addLemma } from './add-lemma.js';
import { applyAmendments, requireAsToday, restate } from './amendments.js';
import { bindings } from './bindings.js';
import { check } from './check.js';
import { closeAdmits } from './close-admits.js';
import type { Context, Handler } from './context.js';
import { exposure } from './exposure.js';
import { extract } from './extract.js';
import { insert } from './insert.js';
import { insertSteps } from './insert-steps.js';
import { premises, survey } from './premises.js';
import { prune } from './prune.js';
import { explore, query } from './query.js';
import { admits, focus, goals, resolve } from './read.js';
import { repair } from './repair.js';
import { search } from './search.js';
import { sectionArguments } from './section-arguments.js';
import { truncate } from './truncate.js';
import { tryTactics } from './try.js';

const DEFAULT_TIMEOUT_MS = 10_000;

const HANDLERS: { [K in keyof Operations]: Handler<K> } = {
  addLemma,
  admits,
  bindings,
  check,
  closeAdmits,
  truncate,
  explore,
  exposure,
  extract,
  focus,
  goals,
  insert,
  insertSteps,
  premises,
  prune,
  query,
  repair,
  resolve,
  restate,
  search,
  sectionArguments,
  survey,
  try: tryTactics,
};

function dispatch<K extends keyof Operations>(context: Context, operation: Operation<K>): Promise<Response> {
  return HANDLERS[operation.kind](context, operation);
}

export async function perform(
  session: FileSession,
  replayer: Replayer,
  request: Request,
  digests: Digests,
): Promise<Response> {
  const runner = new Runner(session, replayer, request.callerTimeoutMs ?? DEFAULT_TIMEOUT_MS, request.printing);
  try {
    for (;;) {
      try {
        const document = session.parse(request.bytes);
        await applyAmendments(runner, document, request);
        const operation = requireAsToday(request, request.operation);
        return requireAsToday(request, await dispatch({ runner, document, request, digests }, operation));
      } catch (error) {
        if (!(error instanceof StartOver)) throw error;
      }
    }
  } finally {
    runner.close();
    session.leave();
  }
}
