// Keeps a message that is too long from the SDK, which would end the connection over it.

import { Transform } from 'node:stream';
import { STDIO_DEFAULT_MAX_BUFFER_SIZE } from '@modelcontextprotocol/sdk/shared/stdio.js';

const EDGE = 1024;
const ID = /"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")/g;

/** Passes on whole lines. Of one that is too long it keeps both ends, where the request's id is, and calls `refuse`. */
export function lineLimit(refuse: (id: string | number) => void): Transform {
  let parts: Buffer[] = [];
  let length = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      for (let start = 0, end; start < chunk.length; start = end) {
        end = chunk.indexOf('\n', start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        length += end - start;
        const fits = length <= STDIO_DEFAULT_MAX_BUFFER_SIZE;
        if (!fits) parts = edgesOf(Buffer.concat(parts));
        if (chunk[end - 1] !== 0x0a) break;
        const id = fits ? undefined : idIn(parts.map(String));
        if (fits) this.push(Buffer.concat(parts));
        if (id !== undefined) refuse(id);
        [parts, length] = [[], 0];
      }
      done();
    },
  });
}

function edgesOf(line: Buffer): Buffer[] {
  return [Buffer.from(line.subarray(0, EDGE)), Buffer.from(line.subarray(-EDGE))];
}

/** It stands before the parameters or after them. A notification has none. */
function idIn([head = '', tail = '']: string[]): string | number | undefined {
  const [before] = head.split('"params"')[0]?.matchAll(ID) ?? [];
  const json = (before ?? [...tail.matchAll(ID)].at(-1))?.[1];
  return json === undefined ? undefined : (JSON.parse(json) as string | number);
}
