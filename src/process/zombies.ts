// Collects the children of a thread that has died. Node has no way to, so they would stay in the process table.

/** They must have been killed. */
export async function collect(pids: readonly number[]): Promise<void> {
  if (pids.length === 0) return;
  const { default: koffi } = await import('koffi');
  const waitpid = koffi.load(null).func('int waitpid(int pid, int *status, int options)');
  for (const pid of pids) await new Promise((resolve) => void waitpid.async(pid, null, 0, resolve));
}
