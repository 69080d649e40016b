// The examples, the recorded benchmark and the demo do what they say.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { throughServer } from '../../benchmarks/turns/replay.mjs';
import { REPOSITORY } from '../../scripts/lib/client.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { confirm, readScript, replay } from '../../scripts/lib/replay.mjs';
import { project, prover, tree } from '../support/project';

const source = (...path) => readFileSync(join(REPOSITORY, ...path), 'utf8');

/** A script, and a server on a copy of the file that it works on. */
async function recording(path) {
  const script = readScript(path);
  const served = await project({ [script.file]: source(dirname(path), script.file) });
  return { script, served, confirmed: () => confirm(prover, served.root, script) };
}

describe('recorded calls', () => {
  test('example.v is finished by a script that uses every tool that the monorepo does not', async () => {
    const { script, served, confirmed } = await recording('examples/example.json');
    const exchanges = await replay(served, script);
    const { calls } = readScript('examples/monorepo/change.json');
    expect(new Set([...exchanges, ...calls].map(({ tool }) => tool))).toEqual(
      new Set(served.tools.map(({ name }) => name)),
    );
    expect(served.read(script.file)).not.toMatch(/admit/i);
    confirmed();
  });

  test('preservation and progress of dep_vec.v take at most 4 calls each', async () => {
    const { script, served, confirmed } = await recording('examples/dep_vec.json');
    const exchanges = await replay(served, script);
    for (const [theorem, other] of [script.theorems, script.theorems.toReversed()])
      expect(exchanges.filter(({ args }) => args.name !== other).length, theorem).toBeLessThanOrEqual(4);
    confirmed();
  });

  test('pcf_ref.v becomes the complete file in at most 25 calls', async () => {
    const { script, served, confirmed } = await recording('benchmarks/incomplete/pcf_ref.json');
    expect((await replay(served, script)).length).toBeLessThanOrEqual(25);
    confirmed();
    expect(served.read(script.file), '`node benchmarks/replay.mjs --write` refreshes the complete file').toBe(
      source('benchmarks/complete/pcf_ref.v'),
    );
  });

  test('a replay stops at an unexpected reply, and an admitted proof is not confirmed', async () => {
    const { script, served, confirmed } = await recording('examples/dep_vec.json');
    const calls = [
      { tool: 'insert_tactic', arguments: { name: 'progress', tactic: 'intros.' }, expect: { closed: true } },
    ];
    await expect(replay(served, { ...script, calls })).rejects.toThrow(/Call 1, insert_tactic .* should give/);
    expect(confirmed).toThrow(/rests on something unproved/);
  });
});

describe('the demo', () => {
  const demo = (filter) => run(prover, process.execPath, ['scripts/demo.mjs', filter], REPOSITORY);

  test('proves in three roots, then repairs the application after the library changes', () => {
    const { ok, stdout, stderr } = demo(prover.name);
    expect(ok, stderr).toBe(true);
    expect(stdout).toContain(`Rocq ${prover.version} with ${prover.backend}`);
    expect(stdout).toMatch(/> edit_file .*lib\/Tree\.v[^]*broken[^]*> insert_tactic .*app\/Spine\.v/);
    expect(stdout).toMatch(/> rename_symbol [^]*> move_declaration [^]*> repair_proofs [^]*> review_changes /);
    for (const file of ['lib/Tree.v', 'app/Spine.v', 'dune-app/Mirror.v']) {
      expect(stdout).toContain(`coqc accepts ${file}`);
      expect(source('examples/monorepo', file), 'the demo works on a copy').toContain('Admitted.');
    }
  });

  test('exits with a failure when it cannot run', () => {
    expect(demo('no-such-prover')).toMatchObject({ ok: false, stderr: expect.stringContaining('The demo failed') });
  });
});

test('a development of 50 lemmas is built from an empty folder with one turn for each file and one for its mending', async () => {
  const { turns, mended } = await throughServer(prover, tree().root);
  expect([turns.length, mended.length]).toEqual([20, 15]);
});
