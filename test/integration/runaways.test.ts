import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';
import { ENDLESS, eventually, OPEN, RUNAWAY, startRunaway, statusOf } from '../support/supervision';

const MENDED = ENDLESS.replace(RUNAWAY, 'idtac.');
/** Succeeds, but never in less than two seconds. */
const SLOW = `try timeout 2 (${RUNAWAY.slice(0, -1)}).`;
const IMPATIENT = { flags: ['--reply-within', '0.5'] };

const untilIdle = (server) => eventually(async () => expect(await statusOf(server)).toMatchObject({ queue: 0 }));

describe('timeouts', () => {
  test.for([
    ['an Ltac loop', 'do 1000000 (do 1000000 idtac).', 300],
    ['vm_compute', RUNAWAY, 1000],
    ['vm_compute, under a second', RUNAWAY, 200],
    ['a loop that catches failures', 'do 1000 (try (do 1000000 (do 1000000 idtac))).', 1000],
  ])('%s is stopped, writes nothing, and leaves the proof usable', async ([, tactic, timeout_ms]) => {
    const doc = await document(OPEN);
    expect(await doc.call('insert_tactic', { name: 't', tactic, timeout_ms })).toMatchObject({
      status: 'rejected',
      written: false,
      diagnostics: [{ message: expect.stringContaining(`within ${timeout_ms} ms`) }],
    });
    expect(doc.text()).toBe(OPEN);
    expect(await doc.call('insert_tactic', { name: 't', tactic: 'auto.' })).toMatchObject({ closed: true });
    doc.expectCompiles();
  });

  test('a timeout is not remembered', async () => {
    const doc = await document(OPEN);
    expect(await doc.call('try_step', { name: 't', tactic: SLOW, timeout_ms: 100 })).toMatchObject({
      status: 'rejected',
    });
    expect(await doc.call('try_step', { name: 't', tactic: SLOW })).toMatchObject({ status: 'ok' });
  });

  test('a sentence in the file gets --sentence-timeout, and the check goes on after it', async () => {
    const text = ENDLESS + lines('Lemma u : True.', 'Proof. exact I. Qed.');
    const server = await project({ 'F.v': text }, { flags: ['--sentence-timeout', '4'] });
    expect(await server.call('check_file', { file: 'F.v' })).toMatchObject({
      status: 'rejected',
      diagnostics: [{ line: 4, message: expect.stringContaining('Timeout') }],
      proofs: [{ status: 'failed' }, { status: 'proved' }],
    });
  });
});

describe('a check that never ends', () => {
  test("leaves the root's other files to a spare prover", async () => {
    const server = await project({ 'F.v': ENDLESS, 'G.v': MENDED });
    const { cancel } = await startRunaway(server, 'check_file', { file: 'F.v' });
    expect(await server.call('check_file', { file: 'G.v' })).toMatchObject({ status: 'ok' });
    expect(await statusOf(server)).toMatchObject({ queue: 1, pids: [expect.any(Number), expect.any(Number)] });
    await cancel();
  });

  test('is cancelled by an edit, and answers for the new text', async () => {
    const server = await project({ 'F.v': ENDLESS });
    const { result } = await startRunaway(server, 'check_file', { file: 'F.v' });
    expect(await server.call('edit_file', { file: 'F.v', content: MENDED })).toMatchObject({ status: 'ok' });
    expect(await result).toMatchObject({ status: 'ok', proofs: [{ name: 't', status: 'proved' }] });
    server.expectCompiles('F.v');
  });

  test('reports the running sentence and its line as progress', async () => {
    const server = await project({ 'F.v': ENDLESS });
    const { reports, cancel } = await startRunaway(server, 'check_file', { file: 'F.v' });
    await eventually(() => expect(reports).toContain(`Running "${RUNAWAY}" at line 4`));
    await cancel();
  });

  test('lets 256 calls wait on its root, refuses the next at once, and holds up no other root', async () => {
    const server = await project({ 'F.v': ENDLESS, 'other/G.v': MENDED }, IMPATIENT);
    const check = (file = 'F.v') => server.once('check_file', { file });
    const waiting = await Promise.all(Array.from({ length: 256 }, () => check()));
    expect(new Set(waiting.map(({ status }) => status))).toEqual(new Set(['pending']));
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ queue: 256 }));
    const { error } = await server.call('focus_proof', { file: 'F.v', name: 't' });
    expect(error).toMatchObject({ code: 'queue_full', retryable: true, message: expect.stringContaining('256') });
    expect(await server.call('check_file', { file: 'other/G.v' })).toMatchObject({ status: 'ok' });
  });
});

describe('pending calls', () => {
  test('a repeated edit joins the first, and is applied once', async () => {
    const server = await project({ 'F.v': OPEN }, IMPATIENT);
    const args = { file: 'F.v', name: 't', tactic: SLOW };
    expect(await server.once('insert_tactic', args)).toMatchObject({ status: 'pending', written: false });
    expect(await server.call('insert_tactic', args)).toMatchObject({ status: 'ok', written: true });
    expect(server.read('F.v').match(/timeout/g)).toHaveLength(1);
  });

  test('an edit that finished meanwhile is collected, not made again', async () => {
    const server = await project({ 'F.v': OPEN }, IMPATIENT);
    const args = { file: 'F.v', find: 'Proof.', replace: `Proof. ${SLOW}` };
    await eventually(async () =>
      expect(await server.once('edit_file', args)).toMatchObject({ status: 'pending', written: true }),
    );
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ state: 'idle' }));
    expect(await server.call('edit_file', args)).toMatchObject({ status: 'ok', written: true });
    expect(server.read('F.v').match(/timeout/g)).toHaveLength(1);
  });

  test('a result that has gone stale is never collected', async () => {
    const text = ENDLESS.replace(RUNAWAY, SLOW);
    const server = await project({ 'F.v': text }, IMPATIENT);
    expect(await server.once('check_file', { file: 'F.v' })).toMatchObject({ status: 'pending' });
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ state: 'idle' }));
    server.write('F.v', text.replace('exact I', 'exact 0'));
    expect(await server.call('check_file', { file: 'F.v' })).toMatchObject({
      status: 'rejected',
      diagnostics: [{ line: 5 }],
    });
  });

  test('a repeat does not wait for a check of text that another program has replaced', async () => {
    const server = await project({ 'F.v': ENDLESS }, { flags: [...IMPATIENT.flags, '--sentence-timeout', '3600'] });
    await eventually(async () =>
      expect(await server.once('check_file', { file: 'F.v' })).toMatchObject({ status: 'pending', line: 4 }),
    );
    server.write('F.v', MENDED);
    await eventually(async () =>
      expect(await server.once('check_file', { file: 'F.v' })).toMatchObject({ status: 'ok' }),
    );
    await untilIdle(server);
  });

  test('an edit that is pending on replaced text starts again, and is applied once', async () => {
    const text = ENDLESS.replace('  exact I.\nQed.', 'Admitted.');
    const server = await project({ 'F.v': text }, { flags: [...IMPATIENT.flags, '--sentence-timeout', '3600'] });
    const insert = () => server.once('insert_tactic', { file: 'F.v', name: 't', tactic: 'pose 0.' });
    await eventually(async () => expect(await insert()).toMatchObject({ status: 'pending', line: 4 }));
    server.write('F.v', text.replace(RUNAWAY, 'idtac.'));
    await eventually(async () => expect(await insert()).toMatchObject({ status: 'ok', written: true }));
    await untilIdle(server);
    expect(server.read('F.v').match(/pose/g)).toHaveLength(1);
  });
});

describe('cancellation', () => {
  test('stops a proof edit, and leaves the file untouched', async () => {
    const server = await project({ 'F.v': OPEN });
    const { cancel } = await startRunaway(server, 'insert_tactic', {
      file: 'F.v',
      name: 't',
      tactic: RUNAWAY,
      timeout_ms: 600_000,
    });
    await cancel();
    await untilIdle(server);
    expect(server.read('F.v')).toBe(OPEN);
    expect(await server.call('insert_tactic', { file: 'F.v', name: 't', tactic: 'auto.' })).toMatchObject({
      closed: true,
    });
    expect(await statusOf(server)).toMatchObject({ restarts: 0 });
    server.expectCompiles('F.v');
  });

  test('stops the check after a text edit, and leaves the edit whole and undoable', async () => {
    const server = await project({ 'F.v': MENDED });
    const { cancel } = await startRunaway(server, 'edit_file', { file: 'F.v', content: ENDLESS });
    await cancel();
    await untilIdle(server);
    expect(server.read('F.v')).toBe(ENDLESS);
    await server.call('undo_step', { file: 'F.v' });
    expect(server.read('F.v')).toBe(MENDED);
  });

  test('frees the place of a call that is still waiting for its turn', async () => {
    const server = await project({ 'F.v': ENDLESS });
    const { cancel } = await startRunaway(server, 'check_file', { file: 'F.v' });
    const controller = new AbortController();
    const waiting = server.call('focus_proof', { file: 'F.v', name: 't' }, { signal: controller.signal });
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ queue: 2 }));
    controller.abort();
    await expect(waiting).rejects.toThrow(/operation was aborted/);
    await eventually(async () => expect(await statusOf(server)).toMatchObject({ queue: 1 }));
    await cancel();
  });
});
