import { defineConfig } from 'vitest/config';
import { machineOf } from './scripts/lib/isolation.mjs';
import { provers } from './scripts/lib/provers.mjs';

const isFirstOfBackend = (prover, _, all) => prover === all.find(({ backend }) => backend === prover.backend);
const installed = process.env.ONE_PER_BACKEND ? provers().filter(isFirstOfBackend) : provers();
const isFirstOfToolchain = (prover) => prover === installed.find(({ bin }) => bin === prover.bin);
const toolchains = process.env.ONE_PER_BACKEND ? installed.slice(0, 1) : installed.filter(isFirstOfToolchain);
const project = (name, folder, prover) => ({
  extends: true,
  test: { name, include: [`test/${folder}/**/*.test.ts`], provide: { prover } },
});

export default defineConfig({
  test: {
    // For whatever inherits the tests' own environment.
    // A loaded machine must not turn exact answers into answers on trust.
    env: { ...machineOf('suite'), ROCQ_QUARRY_BUILD_WAIT: process.env.ROCQ_QUARRY_BUILD_WAIT ?? '600' },
    globalSetup: 'test/support/announce.ts',
    reporters: ['default', './test/support/skip-reasons.mjs'],
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    // Choose with `--project`. The first two need no Rocq, and the edge needs one prover.
    // What the compiler and the build systems decide runs once for each toolchain, and the rest on each prover.
    projects: [
      project('unit', 'unit'),
      project('contract', 'contract'),
      project('edge', 'edge', installed[0]),
      ...toolchains.map((prover) => project(`${prover.version}-builds`, 'builds', prover)),
      ...installed.map((prover) => project(prover.name, 'integration', prover)),
    ],
  },
});
