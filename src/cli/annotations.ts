// The workflow commands by which GitHub Actions marks lines of a pull request.

import { relative } from 'node:path';
import type { Diagnostic } from '../tools/fields.js';

export interface Annotation {
  level: 'error' | 'warning' | 'notice';
  message: string;
  file?: string;
  line?: number;
  span?: Diagnostic['span'];
}

export function annotation({ level, message, file, line, span }: Annotation): string {
  const path = file && relative(process.env.GITHUB_WORKSPACE ?? '.', file);
  // GitHub marks only ten lines for each step, and its log shows the message alone.
  const place = path && `${path}:${span?.line ?? line ?? 1}: `;
  const text = place && !message.startsWith(place) ? place + message : message;
  const properties = Object.entries({
    file: path,
    line: span?.line ?? line,
    endLine: span?.end_line,
    // GitHub takes columns only within one line.
    ...(span?.line === span?.end_line && { col: span?.column, endColumn: span?.end_column }),
  }).flatMap(([name, value]) => (value ? [`${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`] : []));
  return `::${level}${properties[0] ? ` ${properties.join(',')}` : ''}::${text.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
