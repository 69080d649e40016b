import { existsSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Child } from '../../src/process/child';

test("a background child's scheduling group has the lowest priority too", async ({ skip }) => {
  skip(!existsSync('/proc/self/autogroup'), 'this kernel has no autogroup');
  const child = new Child({ argv: ['sleep', '60'], background: true }, '/', { spawned: vi.fn(), exited: vi.fn() });
  try {
    await vi.waitFor(() => expect(readFileSync(`/proc/${child.pid}/autogroup`, 'utf8')).toMatch(/nice 19/), 10_000);
  } finally {
    child.kill();
  }
});
