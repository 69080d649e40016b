// The rocq-lsp adapter against recordings of the real program, which `npm run record` makes again.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { provers } from '../../scripts/lib/provers.mjs';
import { limits, open, proverContract } from './contract';

const TAPE = fileURLToPath(new URL('tape.mjs', import.meta.url));
const RECORDINGS = fileURLToPath(new URL('recordings', import.meta.url));

const tape = (mode, name) => [process.execPath, TAPE, mode, join(RECORDINGS, `${name}.jsonl`)];

if (process.env.RECORD) {
  const [real] = provers('rocq-lsp');
  if (!real) throw new Error('Recording needs rocq-lsp: opam install coq-lsp');
  proverContract('rocq-lsp', (name) => [...tape('record', name), join(real.bin, 'coq-lsp')]);
} else {
  proverContract('rocq-lsp', (name) => tape('replay', name));

  describe('the recordings', () => {
    test('refuse a request that was not recorded', async () => {
      const { prover, root } = await open('rocq-lsp', tape('replay', 'module'));
      await expect(prover.run(root, ['Check 1.'], limits())).rejects.toThrow(/differs from the recording/);
    });

    test('refuse flags that were not recorded', async () => {
      await expect(open('rocq-lsp', tape('replay', 'module'), [['-type-in-type']])).rejects.toThrow(/type-in-type/);
    });

    test.each(readdirSync(RECORDINGS))('name no folder of the machine that made them: %s', (name) => {
      const text = readFileSync(join(RECORDINGS, name), 'utf8').replaceAll(/file:\/\/\/FOLDER[^"]*/g, '');
      expect(text).not.toMatch(/[\s"'/]\/\w+\//);
    });
  });
}
