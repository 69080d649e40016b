// The rocq-lsp adapter against recordings of the real program, which `npm run record` makes again.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { provers } from '../../scripts/lib/provers.mjs';
import { limits, open, proverContract } from './contract';

const TAPE = fileURLToPath(new URL('tape.mjs', import.meta.url));
const RECORDINGS = fileURLToPath(new URL('recordings', import.meta.url));

/** There is a folder of them for each version of Rocq. */
const tape = (mode, version, name) => [process.execPath, TAPE, mode, join(RECORDINGS, version, `${name}.jsonl`)];

if (process.env.RECORD) {
  if (!provers('rocq-lsp')[0]) throw new Error('Recording needs rocq-lsp: opam install coq-lsp');
  describe.each(provers('rocq-lsp'))('on $version', (real) => {
    const version = real.version.split('.', 2).join('.');
    mkdirSync(join(RECORDINGS, version), { recursive: true });
    proverContract('rocq-lsp', (name) => [...tape('record', version, name), join(real.bin, 'coq-lsp')]);
  });
} else {
  describe.each(readdirSync(RECORDINGS))('on %s', (version) => {
    proverContract('rocq-lsp', (name) => tape('replay', version, name));
  });

  describe('the recordings', () => {
    test('refuse a request that was not recorded', async () => {
      const { prover, root } = await open('rocq-lsp', tape('replay', '9.1', 'module'));
      await expect(prover.run(root, ['Check 1.'], limits())).rejects.toThrow(/differs from the recording/);
    });

    test('refuse flags that were not recorded', async () => {
      await expect(open('rocq-lsp', tape('replay', '9.1', 'module'), [['-type-in-type']])).rejects.toThrow(
        /type-in-type/,
      );
    });

    test.each(readdirSync(RECORDINGS, { recursive: true }).filter((name) => name.endsWith('.jsonl')))(
      'name no folder of the machine that made them: %s',
      (name) => {
        const text = readFileSync(join(RECORDINGS, name), 'utf8').replaceAll(/file:\/\/\/FOLDER[^"]*/g, '');
        expect(text).not.toMatch(/[\s"'/]\/\w+\//);
      },
    );
  });
}
