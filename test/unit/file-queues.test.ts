import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FileQueues } from '../../src/supervisor/file-queues';

test('a read that an edit displaces is interrupted, not cancelled, whatever it was waiting for', async () => {
  const queues = new FileQueues();
  const take = (edits, work) => queues.take({ file: 'A.v', revision: '', edits }, new AbortController().signal, work);
  const read = take(false, (signal) => sleep(60_000, undefined, { signal })).catch((error) => error);
  expect(await take(true, async () => 'edited')).toBe('edited');
  expect(await read).toMatchObject({ code: 'interrupted' });
});
