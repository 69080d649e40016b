import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { availableBytes, residentBytes } from '../../src/process/inspect';

const MB = 1024 * 1024;
vi.mock('node:os', async (original) => ({ ...(await original()), freemem: () => 50 * MB, totalmem: () => 1024 * MB }));

function pretendToBe(platform) {
  const real = process.platform;
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: real }));
}

test('on macOS the memory available does not come from the little that is free', () => {
  pretendToBe('darwin');
  expect(availableBytes()).toBe(512 * MB);
});

test.for(['linux', 'darwin'])(
  "on %s a launcher's size includes the program that it starts",
  async (platform, { skip }) => {
    skip(process.platform !== 'linux', 'it reads /proc');
    const program = 'globalThis.held = Buffer.alloc(200e6, 1); console.log(); process.stdin.resume()';
    const launcher = spawn('/bin/sh', ['-c', '"$0" -e "$1"; exit', process.execPath, program]);
    onTestFinished(() => void launcher.stdin.end());
    await once(launcher.stdout, 'data');
    pretendToBe(platform);
    expect(await residentBytes(launcher.pid)).toBeGreaterThan(200e6);
  },
);
