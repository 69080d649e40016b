// A report as the summary of a pull request.

import { andMore, counted } from '../tools/wording/phrases.js';
import { errorsIn, headlineOf, type Report, seconds, shortName, tally } from './report.js';
import { labelOf, LABELS, SIGNS } from './statuses.js';

/** A comment on a pull request has a limit. */
const [MOST_ROWS, MOST_DIFF_LINES, MOST_TIMES] = [30, 30, 5];
const COLUMNS = ['proved', 'relying', 'admitted', 'broken', 'unchecked'] as const;

export function asMarkdown(report: Report): string {
  const { blueprint, left, review } = report;
  const { nodes, theorems, roots, times, longestPath } = blueprint;
  const place = (file = '', line?: number): string => code(`${shortName(blueprint, file)}${line ? `:${line}` : ''}`);
  const sections = [
    `## ${headlineOf(report)}`,
    table(
      ['Root', ...COLUMNS.map((status) => LABELS[status])],
      roots.map(({ folder, files }) => {
        const counts = tally(blueprint, files);
        return [place(folder), ...COLUMNS.map((status) => String(counts[status]))];
      }),
    ),
    titled(
      'Main theorems',
      table(
        ['Theorem', 'Status', 'Assumes'],
        theorems.flatMap(({ node: index, assumptions }) => {
          const node = nodes[index];
          const assumed = assumptions ? assumptions.map(code).join(', ') || 'nothing' : 'not known';
          return node ? [[code(node.name), `${SIGNS[node.status]} ${labelOf(node)}`, assumed]] : [];
        }),
      ),
    ),
    review && `### Changes since ${code(review.since)}\n\n${review.summary}`,
    ...cut(
      review?.findings.map(({ kind, name, file, line, before, after, affects, diff, isWeaker }) =>
        [
          `- ${isWeaker ? `**${kind}**` : kind} ${name ? `${code(name)} in ` : ''}${place(file, line)}${after && (kind === 'broken' || !diff[0]) ? `: ${code(after.slice(0, 200))}` : ''}`,
          ...(before && (kind === 'renamed' || kind === 'moved') ? [`  from ${code(before)}`] : []),
          ...(affects ? [`  and ${andMore({ ...affects, names: affects.names.map(code) })}`] : []),
          ...(isWeaker && diff[0] ? ['', ...fenced(diff.slice(0, MOST_DIFF_LINES)).map((each) => `  ${each}`)] : []),
        ].join('\n'),
      ) ?? [],
    ),
    titled(
      'What is left',
      table(
        ['Proof', 'Place', 'Status', 'Held by'],
        [
          ...(left.proofs ?? []).map(({ name, file, line, status, claimed_by }) => [
            code(name),
            place(file, line),
            status === 'failed' ? 'broken' : 'admitted',
            claimed_by ? code(claimed_by) : '',
          ]),
          ...(left.obligations ?? []).map(({ name = '', file, line }) => [
            code(name),
            place(file, line),
            'not started',
            '',
          ]),
        ],
      ),
    ),
    titled(
      'Errors',
      table(
        ['Place', 'Error'],
        errorsIn(report).map(({ file, line, text }) => [place(file, line), code(text.slice(0, 200))]),
      ),
    ),
    titled(
      'Axioms',
      table(
        ['Axiom', 'Place'],
        (left.axioms ?? []).map(({ name = '', file, line }) => [code(name), place(file, line)]),
      ),
    ),
    titled(
      'Checks that are off',
      table(
        ['Place', 'Text'],
        (left.checks_off ?? []).map(({ text = '', file, line }) => [place(file, line), code(text)]),
      ),
    ),
    titled(
      'Slowest files',
      table(
        ['File', 'Time'],
        times.slice(0, MOST_TIMES).map(({ file, ms }) => [place(file), seconds(ms)]),
      ),
    ),
    longestPath[0] &&
      `The build's longest path takes ${seconds(longestPath.reduce((sum, { ms }) => sum + ms, 0))}, through ${counted(longestPath.length, 'file')}.`,
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function titled(title: string, body: string): string {
  return body && `### ${title}\n\n${body}`;
}

function table(head: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows[0] ? [line(head), line(head.map(() => '---')), ...cut(rows.map(line))].join('\n') : '';
}

function cut(lines: string[]): string[] {
  return lines.length > MOST_ROWS
    ? [...lines.slice(0, MOST_ROWS), `\nThere are ${lines.length - MOST_ROWS} more.`]
    : lines;
}

/** More backticks than any run in the text, so that it stays text. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}

function code(text: string): string {
  const [fence, line] = [fenceFor(text, 1), text.replace(/\s+/g, ' ')];
  return fence[1] ? `${fence} ${line} ${fence}` : fence + line + fence;
}

function fenced(lines: string[]): string[] {
  const fence = fenceFor(lines.join('\n'), 3);
  return [`${fence}diff`, ...lines, fence];
}
