// Finishes the edits of servers that have died, and clears away their locks.

import { dirname } from 'node:path';
import { clearLitter } from '../process/file-lock.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Call } from './call.js';
import { filesUnder } from './survey.js';

export async function finishAbandoned(call: Call): Promise<void> {
  const { intents, clients, access } = call.services;
  const { found, notices } = await intents.finishAbandoned();
  for (const notice of notices) clients.announce(notice);
  // An edit also locks files that it only reads, which its record does not list.
  if (found || notices[0])
    await clearLitterUnder(access.workspaceRoot, filesUnder(call, access.workspaceRoot, call.snapshot.unrecorded()));
}

async function clearLitterUnder(folder: string, sources: readonly string[]): Promise<void> {
  const homes = new Set([...new Set(sources.map(dirname))].flatMap((each) => [...ancestors(each)]));
  await Promise.allSettled([...homes].filter((each) => isWithin(folder, each)).map(clearLitter));
}
