// `rocq-quarry report`: the state of a project for a person, as one page or as the summary of a pull request.

import { mkdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { Fault } from '../messages/fault.js';
import { stage } from '../process/file-lock.js';
import { realPath } from '../process/paths.js';
import { headlineOf, type Report, reviewOf, withAllBroken } from '../report/report.js';
import type { Result } from '../tools/fields.js';
import { callTool, person, print, projectOf, shortPath, type Subcommand } from './terminal.js';

export const report: Subcommand = async (toolbox, args, options) => {
  const { since, theorem = [], format } = options;
  const output = options.output && realPath(resolve(options.output));
  if (output && /(?:\.v|Project)$/.test(output))
    throw new Fault('invalid_argument', `--output ${output} would overwrite a source.`);
  const { project } = projectOf(args);
  const reviewed = since === undefined ? undefined : await callTool(toolbox, 'review_changes', { project, since });
  const left = reviewed?.error
    ? reviewed
    : await callTool(toolbox, 'list_admits', { project, goals: true, past_broken: true });
  if (left.error) return print(left, options, () => []);

  const { workspace, services } = await toolbox.core();
  const call = new workspace.Call(services, person());
  const blueprint = await workspace.blueprintOf(call, project, theorem);
  const review =
    reviewed && since !== undefined
      ? reviewOf(since, reviewed, await workspace.sourcesSince(call, blueprint.folder, since))
      : undefined;
  const whole: Report = { blueprint, left: withAllBroken(left, blueprint), review };
  const text =
    format === 'markdown'
      ? (await import('../report/markdown.js')).asMarkdown(whole)
      : await (await import('../report/html.js')).asHtml(whole);
  const notices = [reviewed, left].flatMap((each) => each?.notices ?? []);
  if (!output) return print({ status: 'ok', summary: text, notices }, options, () => [text.trimEnd()]);

  await mkdir(dirname(output), { recursive: true });
  (await stage(output, Buffer.from(text)))();
  const result: Result = {
    status: 'ok',
    summary: `${shortPath(output)}: ${headlineOf(whole)}.`,
    notices,
  };
  return print(result, options, () => [result.summary]);
};
