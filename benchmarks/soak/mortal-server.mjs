// The built server, started so that its worker threads can be killed from outside.
import { SERVER } from '../../scripts/lib/client.mjs';

export function mortalCommand(prover, flags = []) {
  const preload = new URL('thread-killer.mjs', import.meta.url).href;
  return [process.execPath, '--import', preload, SERVER, '--backend', prover.backend, ...flags];
}

export function killThread(server) {
  process.kill(server.pid, 'SIGUSR2');
}

export function threadsKilled(server) {
  return server.stderr().match(/^thread terminated$/gm)?.length ?? 0;
}
