// The contract of the Prover interface, on the real program.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRAMS } from '../../scripts/lib/provers.mjs';
import { proverContract } from '../contract/contract';
import { prover } from '../support/project';

const program = PROGRAMS[prover.backend].map((name) => join(prover.bin, name)).find(existsSync);

proverContract(prover.backend, () => [program]);
