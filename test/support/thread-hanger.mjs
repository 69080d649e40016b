// Loaded into the server with `node --import`: a worker thread that finds a file named `hang` removes it and blocks.
import { existsSync, rmSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

function hangIfAsked() {
  if (!existsSync('hang')) return;
  rmSync('hang');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

if (!isMainThread) setInterval(hangIfAsked, 20).unref();
