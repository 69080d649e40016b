// The commands for people. Each is a tool or two, printed for a terminal.

import { SingleBar } from 'cli-progress';
import { Fault } from '../messages/fault.js';
import { weakens } from '../messages/review.js';
import { GUIDE } from '../server/guide.js';
import type { Diagnostic, Result } from '../tools/fields.js';
import { finding, render } from '../tools/render.js';
import type { Caller } from '../tools/toolbox.js';
import { joined } from '../tools/wording/phrases.js';
import { activityOf } from '../tools/wording/remarks.js';
import type { Annotation } from './annotations.js';
import { draw } from './drawing.js';
import { callTool, person, print, projectOf, shortPath, type Subcommand } from './terminal.js';

export { doctor } from './doctor.js';
export { mergeDriver } from './merge-driver.js';
export { report } from './report.js';
export { store } from './store.js';

/** The form that editors jump to. */
function jumpable({ file, line, column, severity, message, hint }: Diagnostic): string {
  return `${shortPath(file)}:${line}:${column}: ${severity}: ${message}${hint ? `\nhint: ${hint}` : ''}`.replaceAll(
    '\n',
    '\n  ',
  );
}

async function withBar(use: (caller: Caller) => Promise<Result>): Promise<Result> {
  const bar = new SingleBar({ format: '{bar} {value}/{total} {message}', clearOnComplete: true });
  const caller = person((progress) => {
    const { done = 0, total = 0 } = progress;
    const payload = { message: activityOf(progress).replace(/\/.*/, shortPath) };
    if (!bar.isActive) bar.start(total, done, payload);
    bar.setTotal(total);
    bar.update(done, payload);
  });
  return use(caller).finally(() => bar.stop());
}

export const check: Subcommand = async (toolbox, args, options) => {
  const result = await withBar((caller) => callTool(toolbox, 'check_project', projectOf(args), caller));
  const { diagnostics = [] } = result;
  return print(
    result,
    options,
    () => [...diagnostics.map(jumpable), result.summary],
    () =>
      diagnostics.map((each) => ({ ...each, level: each.severity, message: joined([each.message, each.hint], '\n') })),
  );
};

export const port: Subcommand = async (toolbox, args, options) => {
  const { rename = [], warnings, dryRun } = options;
  const renames = Object.fromEntries(rename.map((pair) => [pair.split('=', 1).join(), pair.replace(/^[^=]*=?/, '')]));
  const request = { ...projectOf(args), renames, warnings, dry_run: dryRun };
  const result = await withBar((caller) => callTool(toolbox, 'repair_proofs', request, caller));
  const { diff = [], substituted = [], diagnostics = [], summary } = result;
  return print(result, options, () => [
    ...[diff].flat(),
    ...substituted.map(({ from, to, count }) => `${from} -> ${to} (${count})`),
    ...diagnostics.map(jumpable),
    summary,
  ]);
};

export const admits: Subcommand = async (toolbox, args, options) => {
  const result = await callTool(toolbox, 'list_admits', projectOf(args));
  const { proofs = [], axioms = [], checks_off = [] } = result;
  const found: (Annotation & { file: string })[] = [
    ...proofs.map(
      ({ file = '', line, name }) => ({ level: 'error', file, line, message: `unfinished: ${name}` }) as const,
    ),
    ...axioms.map((each) => ({ ...each, level: 'warning', message: `axiom: ${each.name}` }) as const),
    ...checks_off.map((each) => ({ ...each, level: 'warning', message: `check off: ${each.text}` }) as const),
  ];
  const lines = found.map(({ file, line, message }) => `${shortPath(file)}:${line}: ${message}`);
  const code = print(
    result,
    options,
    () => [...lines, result.summary],
    () => found,
  );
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
  const code = print({ ...result, proofs }, options, () =>
    draw(result, proofs, options.format === 'dot' ? 'dot' : 'mermaid'),
  );
  return code || Number(Boolean(result.cycles?.length));
};

export const review: Subcommand = async (toolbox, args, options) => {
  const result = await callTool(toolbox, 'review_changes', { ...projectOf(args), since: options.since });
  const findings = (result.findings ?? []).map((each) => ({
    ...each,
    message: finding({ ...each, file: shortPath(each.file) }),
  }));
  return print(
    result,
    options,
    () => [...findings.map(({ message }) => message), result.summary],
    () => findings.map((each) => ({ ...each, level: weakens(each) ? 'error' : 'notice' })),
  );
};

export const guide: Subcommand = (_toolbox, _args, options) =>
  Promise.resolve(print({ status: 'ok', summary: GUIDE }, options, () => [GUIDE.replace(/^#/gm, '##').trimEnd()]));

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
