// Loaded into the server with `node --import`: each SIGUSR2 terminates one worker thread, and says so on stderr.
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const workers = new Set();
  let turn = 0;
  process.on('worker', (worker) => workers.add(worker.once('exit', () => workers.delete(worker))));
  process.on('SIGUSR2', () => {
    const victim = [...workers][turn++ % workers.size];
    if (!workers.delete(victim)) return;
    void victim.terminate();
    process.stderr.write('thread terminated\n');
  });
}
