// What Linux's /proc tells about a process. Elsewhere, and once the process has gone, it tells nothing.

import { readFileSync } from 'node:fs';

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

/** Descendants included. */
export function residentBytes(pid: number): number {
  const kilobytes = (each: number): number => Number(/^VmRSS:\s*(\d+)/m.exec(proc(each, 'status'))?.[1] ?? 0);
  return family(pid).reduce((total, each) => total + kilobytes(each) * 1024, 0);
}

function family(pid: number): number[] {
  const children = proc(pid, `task/${pid}/children`).match(/\d+/g) ?? [];
  return [pid, ...children.flatMap((child) => family(Number(child)))];
}
