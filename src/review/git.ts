// Runs git without its hooks.

import type { Command } from '../messages/environment.js';
import { Fault, unlessLasting } from '../messages/fault.js';
import { type ChildListener, lastLines, runToEnd } from '../process/child.js';
import { type Bytes, decode } from '../syntax/source.js';

/** A hook runs with these set for its own repository, which would mislead git in a submodule. */
const OF_A_HOOK = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];
const SETTINGS = ['core.fsmonitor=false', 'core.hooksPath=/dev/null', 'core.splitIndex=false'];

export class Git {
  constructor(
    private readonly children: ChildListener,
    private readonly signal: AbortSignal,
  ) {}

  async bytes(folder: string, words: string[], variables: Command['env'] = {}, worstCode = 0): Promise<Bytes> {
    const env = { ...Object.fromEntries(OF_A_HOOK.map((name) => [name, undefined])), ...variables };
    const argv = ['git', '--no-optional-locks', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...words];
    const { code, cause, stdout, stderr } = await runToEnd({ argv, env }, folder, this.children, this.signal, 'latin1');
    if (code === 0 || code === worstCode) return stdout as Bytes;
    const output = lastLines(stderr, 2) || cause;
    throw new Fault('invalid_argument', { kind: 'gitFailed', path: folder, argv: words, output });
  }

  async line(folder: string, ...words: string[]): Promise<string> {
    return decode(await this.bytes(folder, words)).replace(/\n$/, '');
  }

  /** As a checkout would write it. */
  file(top: string, revision: string, name: string): Promise<Bytes> {
    return this.bytes(top, ['cat-file', '--filters', `${revision}:${name}`]);
  }

  async commitNamed(top: string, name: string): Promise<string> {
    if (name.includes('\0')) throw new Fault('invalid_argument', { kind: 'badRevision' });
    const commit = await unlessLasting(this.line(top, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`));
    if (!commit) throw new Fault('invalid_argument', { kind: 'noSuchCommit', path: top, name });
    return commit;
  }

  /** For a command that is given `-z`. */
  async list(folder: string, ...words: string[]): Promise<string[]> {
    return decode(await this.bytes(folder, words))
      .split('\0')
      .slice(0, -1);
  }
}
