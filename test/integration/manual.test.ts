// The README and the tutorial show what the server really answers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../scripts/lib/client.mjs';
import { exchangesIn } from '../support/manual.mjs';
import { project, prover } from '../support/project';

/** Other versions word Rocq's errors and warnings in their own way. */
const isAsShown = prover.version.startsWith('8.20');
const gistOf = (text) => text.match(/^\w+|\b[\da-f]{8}\b|\|- .*|closed by: .*/g);

test.for([
  ['README.md', 2, ['Plus.v']],
  ['docs/tutorial.md', 9, ['lib/Tree.v', 'app/Main.v']],
])('%s is replayed', async ([page, count, files]) => {
  const exchanges = exchangesIn(readFileSync(join(REPOSITORY, page), 'utf8'));
  expect(exchanges).toHaveLength(count);
  const repo = await project();
  for (const { tool, args, reply } of exchanges) {
    const { text } = await repo.call(tool, args);
    expect(isAsShown ? text : gistOf(text)).toEqual(isAsShown ? reply : gistOf(reply));
  }
  for (const file of files) repo.expectCompiles(file, '-Q', '.', 'Top', '-Q', 'lib', 'Lib');
});
