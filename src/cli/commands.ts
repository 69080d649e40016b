// The commands for people. Each is a tool or two, printed for a terminal.

import { SingleBar } from 'cli-progress';
import { Fault } from '../messages/fault.js';
import type { Diagnostic } from '../tools/fields.js';
import { finding, render } from '../tools/render.js';
import { activityOf } from '../tools/wording/remarks.js';
import { draw } from './drawing.js';
import { callTool, person, print, projectOf, shortPath, type Subcommand } from './terminal.js';

export { doctor } from './doctor.js';
export { store } from './store.js';

/** The form that editors jump to. */
function jumpable({ file, line, column, severity, message, hint }: Diagnostic): string {
  return `${shortPath(file)}:${line}:${column}: ${severity}: ${message}${hint ? `\nhint: ${hint}` : ''}`.replaceAll(
    '\n',
    '\n  ',
  );
}

export const check: Subcommand = async (toolbox, args, options) => {
  const bar = new SingleBar({ format: '{bar} {value}/{total} {message}', clearOnComplete: true });
  const caller = person((progress) => {
    const { done = 0, total = 0 } = progress;
    const payload = { message: activityOf(progress).replace(/\/.*/, shortPath) };
    if (!bar.isActive) bar.start(total, done, payload);
    bar.setTotal(total);
    bar.update(done, payload);
  });
  const result = await callTool(toolbox, 'check_project', projectOf(args), caller);
  bar.stop();
  return print(result, options, () => [...(result.diagnostics ?? []).map(jumpable), result.summary]);
};

export const admits: Subcommand = async (toolbox, args, options) => {
  const result = await callTool(toolbox, 'list_admits', projectOf(args));
  const { proofs = [], axioms = [], checks_off = [] } = result;
  const code = print(result, options, () => [
    ...proofs.map(({ file = '', line, name }) => `${shortPath(file)}:${line}: unfinished: ${name}`),
    ...axioms.map(({ file, line, name }) => `${shortPath(file)}:${line}: axiom: ${name}`),
    ...checks_off.map(({ file, line, text }) => `${shortPath(file)}:${line}: check off: ${text}`),
    result.summary,
  ]);
  return code || Number(proofs.length > 0);
};

export const graph: Subcommand = async (toolbox, args, options) => {
  const result = await callTool(toolbox, 'project_graph', projectOf(args));
  const { proofs = [], ...listed } = result.error ? result : await callTool(toolbox, 'list_admits', projectOf(args));
  if (listed.error) return print(listed, options, () => []);
  const troubles = [
    ...(result.diagnostics ?? []).map(jumpable),
    ...(result.cycles ?? []).map((cycle) => `import cycle: ${cycle.map(shortPath).join(' -> ')}`),
  ];
  if (!options.json) for (const trouble of troubles) process.stderr.write(`${trouble}\n`);
  const code = print({ ...result, proofs }, options, () => draw(result, proofs, options.format ?? 'mermaid'));
  return code || Number(Boolean(result.cycles?.length));
};

export const review: Subcommand = async (toolbox, args, options) => {
  const result = await callTool(toolbox, 'review_changes', { ...projectOf(args), since: options.since });
  const lines = (result.findings ?? []).map((each) => finding({ ...each, file: shortPath(each.file) }));
  return print(result, options, () => [...lines, result.summary]);
};

export const call: Subcommand = async (toolbox, [tool = '', json = '{}'], options) => {
  let args: unknown;
  try {
    args = JSON.parse(json);
  } catch (error) {
    throw new Fault('invalid_argument', `The arguments are not JSON: ${(error as Error).message}`);
  }
  if (typeof args !== 'object' || args === null || Array.isArray(args))
    throw new Fault('invalid_argument', 'The arguments must be a JSON object.');
  const result = await callTool(toolbox, tool, args as Record<string, unknown>);
  return print(result, options, () => [render(result)]);
};
