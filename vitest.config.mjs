import { defineConfig } from 'vitest/config';
import { provers } from './scripts/lib/provers.mjs';

// The integration suite runs once for each prover that is installed. Choose with `--project`.
const integration = provers().map((prover) => ({
  extends: true,
  test: { name: prover.name, include: ['test/integration/**/*.test.ts'], provide: { prover } },
}));

export default defineConfig({
  test: {
    globalSetup: 'test/support/announce.ts',
    testTimeout: 240_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    projects: [{ extends: true, test: { name: 'unit', include: ['test/unit/**/*.test.ts'] } }, ...integration],
  },
});
