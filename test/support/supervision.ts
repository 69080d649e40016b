// What the tests of crashes, runaways and shutdown share: a sentence that never ends, and ways to watch it.
import { expect, vi } from 'vitest';
import { RUNAWAY, SPIN } from '../../benchmarks/soak/runaway.mjs';
import { lines } from './project';

export { RUNAWAY };

/** `t` is open. */
export const OPEN = lines(SPIN, 'Lemma t : True /\\ True.', 'Proof.', 'Admitted.');

/** Checking never gets past line 4. */
export const ENDLESS = lines(SPIN, 'Lemma t : True.', 'Proof.', `  ${RUNAWAY}`, '  exact I.', 'Qed.');

/** Retries an assertion. The limit is generous, because it only decides how long a failure takes. */
export const eventually = <T>(assertion: () => T) => vi.waitFor(assertion, { timeout: 60_000, interval: 50 });

export async function statusOf(server, folder = '.') {
  const { roots } = await server.call('server_status');
  return roots.find(({ root }) => root === server.path(folder));
}

/** Makes a call, and resolves once progress shows a prover in its `vm_compute`. */
export async function startRunaway(server, tool, args) {
  const controller = new AbortController();
  const reports: string[] = [];
  const onprogress = ({ message }) => reports.push(message);
  const result = server.call(tool, args, { signal: controller.signal, onprogress });
  const settled = Promise.allSettled([result]);
  // A report can name the sentence while its prover is still starting, or has just died.
  const running = async () => {
    reports.length = 0;
    await eventually(() => expect(reports.filter((report) => report.includes('vm_compute')).length).toBeGreaterThan(1));
  };
  await running();
  const cancel = async () => {
    controller.abort();
    await settled;
  };
  return { result, reports, running, cancel };
}
