// Finishes the edits of servers that have died, and clears away their locks.

import { dirname } from 'node:path';
import type { Notice } from '../messages/remarks.js';
import { clearLitter } from '../process/file-lock.js';
import { ancestors, isWithin } from '../process/paths.js';
import type { Call } from './call.js';
import { filesUnder } from './survey.js';

export async function finishAbandoned(call: Call): Promise<void> {
  const { intents, clients, access } = call.services;
  if (call.services.settings.readOnly) return void call.notices.push(...(await intents.reportAbandoned()));
  const { found, notices } = await intents.finishAbandoned();
  for (const notice of notices) clients.announce(notice);
  if (!found && !notices[0]) return;
  // An edit also locks files that it only reads, and a folder that is renamed leaves its record behind.
  const sources = filesUnder(call, access.workspaceRoot, call.snapshot.unrecorded());
  const homes = new Set([...new Set(sources.map(dirname))].flatMap((each) => [...ancestors(each)]));
  for (const notice of await clearLitterIn([...homes].filter((each) => isWithin(access.workspaceRoot, each))))
    clients.announce(notice);
}

/** Tells of the sources whose next content a killed server has left beside them. */
export async function clearLitterIn(folders: Iterable<string>): Promise<Notice[]> {
  const files = (await Promise.allSettled([...folders].map(clearLitter)))
    .flatMap((each) => (each.status === 'fulfilled' ? each.value : []))
    .filter((path) => path.endsWith('.v'));
  return files[0] ? [{ kind: 'writeInterrupted', files }] : [];
}
