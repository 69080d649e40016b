import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Jobs } from '../../src/machine/jobs';
import { CORES } from '../../src/machine/cores';

const ALONE = { holding: (_name, _signal, work) => work(), tryClaim: () => ({ release: () => undefined }) };

test('at most one job runs per core, and a root that comes late shares the cores evenly', async () => {
  const jobs = new Jobs(undefined, ALONE);
  const started = [];
  const running = [];
  const submit = (root) => {
    for (let count = 0; count < 10 * CORES; count++)
      void jobs.onCore(
        root,
        new AbortController().signal,
        () => new Promise((finish) => (started.push(root), running.push(finish))),
      );
  };
  const finish = async (count) => {
    for (let done = 0; done < count; done++) {
      await nextTurn();
      expect(running).toHaveLength(CORES);
      running.shift()();
    }
    await nextTurn();
  };
  submit('early');
  await finish(5 * CORES);
  started.length = 0;
  submit('late');
  await finish(4 * CORES);
  const late = started.filter((root) => root === 'late').length;
  expect(Math.abs(late - 2 * CORES)).toBeLessThanOrEqual(1);
});
