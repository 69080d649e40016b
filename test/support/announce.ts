// Says which provers the integration suite can run on, and which it cannot.
import { combinations } from '../../scripts/lib/provers.mjs';

export default function announce(project) {
  if (!project.isRootProject()) return;
  const all = combinations();
  if (!all.some(({ installed }) => installed)) throw new Error('No Rocq prover was found. `npm test` installs one.');
  const chosen = project.vitest.projects.map(({ name }) => name);
  for (const { name, bin, installed } of all) {
    const state = !installed
      ? 'does not run, as it is not installed'
      : chosen.includes(name)
        ? 'runs'
        : 'is not selected';
    console.log(`Prover ${name} (${bin}) ${state}.`);
  }
}
