import { expect, test } from 'vitest';
import { Replayer } from '../../src/engine/replayer';
import { ProverLost } from '../../src/prover/prover';

/** Each use of a prover loses it for the next of the reasons, and succeeds once they have run out. */
function losing(...reasons) {
  const crashes = [];
  const lease = async () => {
    const prover = { alive: true, stop: async () => (prover.alive = false), initial: async () => ({ prover }) };
    return prover;
  };
  const job = { signal: new AbortController().signal, crashed: (cause) => crashes.push(cause) };
  const replayer = new Replayer({ environment: {} }, { lease, release() {} }, job);
  const use = async () => {
    const reason = reasons.shift();
    if (reason) throw new ProverLost(reason, reason);
    return 'done';
  };
  return { replayer, crashes, run: () => replayer.at({}, use) };
}

test('a crash is survived although a batch has overrun before', async () => {
  const { replayer, crashes, run } = losing('crash');
  replayer.goesSingly = true;
  expect(await run()).toBe('done');
  expect(crashes).toEqual(['crash']);
});

test('a spoilt parser is no crash, and makes sentences go singly', async () => {
  const { replayer, crashes, run } = losing('spoilt');
  expect(await run()).toBe('done');
  expect([crashes, replayer.goesSingly]).toEqual([[], true]);
});

test.for([
  ['crash', 'crash'],
  ['spoilt', 'spoilt', 'spoilt'],
])('losses to %s do not go on for ever', async (reasons) => {
  await expect(losing(...reasons).run()).rejects.toMatchObject({ reason: { kind: 'proverDiedTwice' } });
});
