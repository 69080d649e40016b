// Keeps the servers of tests and benchmarks away from the user's caches, and from the user's own servers.
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The first process of a run makes the folder, and its children inherit it.
if (!process.env.QUARRY_RUN_CACHES) {
  const folder = (process.env.QUARRY_RUN_CACHES = mkdtempSync(join(tmpdir(), 'quarry-caches-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
}

/** The environment of a machine of its own. Servers that are given the same name share a store, cores and memory. */
export function machineOf(name) {
  const folder = join(process.env.QUARRY_RUN_CACHES, createHash('md5').update(name).digest('hex'));
  return {
    ROCQ_QUARRY_STORE: join(folder, 'store'),
    ROCQ_QUARRY_SHARED: `${folder}.shared`,
    ROCQ_QUARRY_BUILD_WAIT: process.env.ROCQ_QUARRY_BUILD_WAIT,
    DUNE_CACHE_ROOT: join(folder, 'dune'),
  };
}
