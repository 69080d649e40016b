// Watches a server's processes through /proc, without relying on what the server says of them.
import { readdirSync, readFileSync } from 'node:fs';

/** A process can end between any two reads. */
function unlessGone(read, nothing) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return nothing;
    throw error;
  }
}

const proc = (pid, entry) => unlessGone(() => readFileSync(`/proc/${pid}/${entry}`, 'latin1'), '');

/** Zero for a zombie, and for a process that has gone. */
export function residentMb(pid) {
  return Number(/^VmRSS:\s*(\d+)/m.exec(proc(pid, 'status'))?.[1] ?? 0) / 1024;
}

/** `born` tells a process from a later one with the same pid. */
export function inspect(pid) {
  const [, name, rest] = /^\d+ \((.*)\) (.*)/.exec(proc(pid, 'stat')) ?? [];
  const fields = rest?.split(' ');
  return fields && { pid, name, state: fields[0], born: fields[19] };
}

export function descendants(pid) {
  return unlessGone(() => readdirSync(`/proc/${pid}/task`), [])
    .flatMap((task) => proc(pid, `task/${task}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => inspect(Number(child)) ?? [])
    .flatMap((child) => [child, ...descendants(child.pid)]);
}

export function isRunning({ pid, born }) {
  const now = inspect(pid);
  return now?.born === born && now.state !== 'Z';
}
