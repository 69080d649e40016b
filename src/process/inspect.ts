// What the system tells about memory and processes. Once a process has gone, it tells nothing.

import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { freemem, totalmem } from 'node:os';
import { isWithin } from './paths.js';

function proc(pid: number, entry: string): string {
  try {
    return readFileSync(`/proc/${pid}/${entry}`, 'latin1');
  } catch {
    return '';
  }
}

/** Whether the process is suspended, as by SIGSTOP. */
export function isSuspended(pid: number): boolean {
  return /\) [Tt] [^)]*$/.test(proc(pid, 'stat'));
}

/** Those that work in the folder, or below it, and have no terminal: a person's shell may be there too. */
export function processesIn(folder: string): number[] {
  const pids = existsSync('/proc') ? readdirSync('/proc').map(Number).filter(Boolean) : [];
  return pids.filter((pid) => {
    try {
      return (
        isWithin(folder, readlinkSync(`/proc/${pid}/cwd`)) && /\) \S+ \d+ \d+ \d+ 0 [^)]*$/.test(proc(pid, 'stat'))
      );
    } catch {
      return false;
    }
  });
}

/** Only Linux counts as free what it would give up, like its cache of files. Elsewhere that figure can be next to nothing. */
export function availableBytes(): number {
  return Math.min(process.platform === 'linux' ? freemem() : totalmem() / 2, process.constrainedMemory() || Infinity);
}

/** Descendants included. */
export async function residentBytes(pid: number): Promise<number> {
  // On Linux pidusage caches file descriptors and can close one twice, by which time it is someone else's pipe.
  if (process.platform !== 'linux') {
    const [{ default: pidtree }, { default: pidusage }] = await Promise.all([import('pidtree'), import('pidusage')]);
    const usage = await pidtree(pid, { root: true })
      .then((pids) => pidusage(pids))
      .catch(() => ({}));
    return Object.values<{ memory: number } | null>(usage).reduce((total, each) => total + (each?.memory ?? 0), 0);
  }
  const kilobytes = (each: number): number => Number(/^VmRSS:\s*(\d+)/m.exec(proc(each, 'status'))?.[1] ?? 0);
  return family(pid).reduce((total, each) => total + kilobytes(each) * 1024, 0);
}

function family(pid: number): number[] {
  const children = proc(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  return [pid, ...children.flatMap((child) => family(Number(child)))];
}
