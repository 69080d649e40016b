// A temporary project and a server on it, each for the length of one piece of work.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startServer } from '../../scripts/lib/client.mjs';

export async function withTree(files, use) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-bench-')));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  try {
    return await use(root);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export async function withServer(root, options, use) {
  const server = await startServer(root, options);
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}
