// Has coqchk check a compiled file and the project files that it imports.

import { basename, dirname } from 'node:path';
import type { Unit } from '../build/unit.js';
import { loadPathArguments } from '../messages/environment.js';
import { Fault } from '../messages/fault.js';
import type { Verification } from '../messages/verification.js';
import { lastLines } from '../process/child.js';
import { withArguments } from '../project/programs.js';
import type { VerificationJob } from './job.js';

/** `Print Assumptions` misses some ways of turning a kernel check off; the checker does not. Returns its refusal. */
export async function recheck(
  { prepared, compiler: { jobs }, signal }: VerificationJob,
  { toolchain, flags, output, root, file }: Unit,
): Promise<Verification | undefined> {
  if (!toolchain.checker) throw new Fault('no_toolchain', { kind: 'noChecker', origin: toolchain.origin });
  const theory = flags.options.flat().filter((flag) => /^-(?:impredicative-set|indices-matter)$/.test(flag));
  const names = [...prepared.needs.map(({ module }) => module.join('.')), basename(output)];
  const libraries = names.flatMap((name) => ['-norec', name]);
  const command = withArguments(toolchain.checker, '-silent', ...theory, ...loadPathArguments(flags), ...libraries);
  const { code, stdout, stderr } = await jobs.onCore(root.folder, signal, () =>
    jobs.run(command, dirname(output), { action: 'recheck', path: file }, signal),
  );
  return code === 0 ? undefined : { kind: 'checkerRefused', output: lastLines(stderr || stdout, 4) };
}
