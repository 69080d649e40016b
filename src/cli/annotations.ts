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
  const properties = Object.entries({
    file: file && relative(process.env.GITHUB_WORKSPACE ?? '.', file),
    line: span?.line ?? line,
    endLine: span?.end_line,
    // GitHub takes columns only within one line.
    ...(span?.line === span?.end_line && { col: span?.column, endColumn: span?.end_column }),
  }).flatMap(([name, value]) => (value ? [`${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`] : []));
  return `::${level}${properties[0] ? ` ${properties.join(',')}` : ''}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}
