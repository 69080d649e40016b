// The state of the roots, and restarting them.

import { counted, type Result } from '../messages/result.js';
import type { Call } from './call.js';

export async function serverStatus(call: Call): Promise<Result> {
  const roots = await call.services.supervisor.status();
  return {
    status: 'ok',
    summary: roots.length > 0 ? `${counted(roots.length, 'root')}.` : 'No root has been used yet.',
    roots,
  };
}

export async function restartProject(call: Call, project: string | undefined, stop: boolean): Promise<Result> {
  const folder = await call.folder(project);
  const roots = await call.services.supervisor.restart(folder, stop);
  return {
    status: 'ok',
    summary:
      roots.length > 0 ? `${stop ? 'Stopped' : 'Restarted'} ${roots.join(', ')}.` : `No worker has run for ${folder}.`,
  };
}
