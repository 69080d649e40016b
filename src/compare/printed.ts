// Asks a prover what a comparison needs and no table holds.

import { hasErrors } from '../build/overlay.js';
import type { Tables } from '../declarations/tables.js';
import { Fault } from '../messages/fault.js';
import type { Query } from '../messages/request.js';

/**
 * Before a line, or at the end of the file. It is undefined if Rocq refuses the question, as for a name that means
 * nothing. A prover that runs out of time, or fails where the compiler does not, has not answered, and the call is refused.
 */
export async function printed(
  { build }: Tables,
  file: string,
  command: Query,
  argument: string,
  line?: number,
): Promise<string | undefined> {
  const answer = await build.query(file, command, argument, line);
  const hasNoAnswer =
    'culprit' in answer ||
    (answer.notices?.some(({ kind }) => kind === 'failedAbove') && !hasErrors((await build.run([file])).get(file))) ||
    answer.diagnostics?.some(({ hints }) => hints?.[0]?.kind === 'timeout');
  if (hasNoAnswer)
    throw new Fault('prover_crashed', { kind: 'notAnswered', path: file, code: `${command} ${argument}` });
  return answer.kind === 'answered' ? answer.output : undefined;
}
