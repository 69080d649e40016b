// A `coqtop` that has required one compiled file and imported nothing, so that none of the file's notations apply.

import { randomBytes } from 'node:crypto';
import type { Jobs } from '../machine/jobs.js';
import type { Unit } from '../build/unit.js';
import { flagArguments } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import { Child } from '../process/child.js';
import { withArguments } from '../project/programs.js';
import { type Ask, INSPECTION_SETTINGS } from '../questions/inspector.js';

/** Questions need not wait for each other: they are sent as they come, and answered in order. */
export function withToplevel<T>(
  jobs: Jobs,
  unit: Unit,
  signal: AbortSignal,
  use: (ask: Ask) => Promise<T>,
): Promise<T> {
  const { toolchain, flags, module, file, root } = unit;
  if (!toolchain.toplevel) throw new Fault('no_toolchain', { kind: 'noToplevel', origin: toolchain.origin });
  // The file cannot know this word, so nothing that it prints can pose as the end of an answer.
  const word = `quarry${randomBytes(6).toString('hex')}`;
  const command = withArguments(toolchain.toplevel, '-q', '-top', 'Rocq_quarry', ...flagArguments(flags));
  const run = async (folder: string): Promise<T> => {
    signal.throwIfAborted();
    const child = new Child(command, folder, jobs.children);
    const waiting: ((answer: string) => void)[] = [];
    const end = `No object of basename ${word}\n`;
    let [answered, answer, tail] = [0, '', ''];
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const pieces = (tail + text).split(end);
      const rest = pieces.pop() ?? '';
      for (const piece of pieces) [answer] = ['', waiting[answered++]?.((answer + piece).trim())];
      [answer, tail] = [answer + rest.slice(0, -end.length), rest.slice(-end.length)];
    });
    const send = (text: string): Promise<string> =>
      new Promise((resolve) => {
        waiting.push(resolve);
        child.stdin.write(`${text}\nLocate ${word}.\n`);
      });
    const died = child.exit.then(({ cause }) => {
      signal.throwIfAborted();
      throw jobs.killed({ action: 'inspect', path: file }, command, { pid: child.pid, cause });
    });
    const kill = (): void => child.kill();
    signal.addEventListener('abort', kill);
    try {
      void send(
        `Set Warnings "-all". Require ${module.join('.')}. Set Warnings "-all". Unset Silent. ${INSPECTION_SETTINGS}`,
      );
      return await Promise.race([died, use((question, setUp) => (setUp && void send(setUp), send(question)))]);
    } finally {
      signal.removeEventListener('abort', kill);
      kill();
      await child.exit;
    }
  };
  return jobs.onCore(root.folder, signal, () => jobs.withFolder(run));
}
