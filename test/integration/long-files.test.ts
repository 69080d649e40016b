// Checks that leave proofs to other provers, or do not run them again, still give coqc's verdict.
import { existsSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { describe, expect, test } from 'vitest';
import { Store } from '../../src/store/store';
import { lines, project, prover, tree } from '../support/project';
import { machine } from '../support/sharing';
import { statusOf } from '../support/supervision';

const UNIVERSES = lines('Definition U := Type.', 'Definition V := Type.');
const lemma = (name, proof) => lines(`Lemma ${name} : True.`, `Proof. ${proof} Qed.`);
const [U_BELOW_V, V_BELOW_U] = ['exact ((fun _ : V => I) U).', 'exact ((fun _ : U => I) V).'];
const filler = (prefix, count, padding = 0) =>
  Array.from({ length: count }, (_, n) => lemma(`${prefix}${n}`, `(*${'.'.repeat(padding)}*) exact I.`)).join('');

/** Only its proof can say that the first universe is below the second, which `AT_ONE_LEVEL` contradicts. */
const polymorphic = (proof) =>
  lines('Require Poly.', lemma('plain', 'exact I.'), 'Section p.', 'Import Poly.') +
  lines('Lemma poly@{i j +} (A : Type@{i}) (B : Type@{j}) : True.', `Proof. ${proof} Qed.`, 'End p.', 'Universe u.');
const [I_BELOW_J, AT_ONE_LEVEL] = ['exact ((fun _ : Type@{j} => I) Type@{i}).', 'exact (poly@{u u} nat nat).'];
const POLY = { 'Poly.v': '#[export] Set Universe Polymorphism.\n' };

async function expectAsCoqc(server, text) {
  server.write('A.v', text);
  const result = await server.call('check_file', { file: 'A.v' });
  const { ok, stderr } = server.coqc('A.v');
  expect(result.status, result.text).toBe(ok ? 'ok' : 'rejected');
  if (!ok) expect(result.diagnostics[0].line).toBe(Number(/line (\d+).*\nError/.exec(stderr)[1]));
  return result;
}

describe('a large file', () => {
  const large = (first, last, middle = '') =>
    UNIVERSES + lemma('first', first) + filler('a', 40, 1000) + middle + filler('b', 40, 1000) + lemma('last', last);

  test('is checked by several provers, with every proof and warning in order', async ({ skip }) => {
    skip(availableParallelism() < 2, 'there is one core');
    const server = await project();
    const old = lines('#[deprecated(since="1", note="no")] Notation old := I.');
    const { proofs, diagnostics } = await expectAsCoqc(server, old + large(U_BELOW_V, 'exact old.'));
    expect((await statusOf(server)).pids.length).toBeGreaterThan(1);
    expect(proofs.map(({ line }) => line)).toEqual(Array.from({ length: 82 }, (_, n) => 4 + 2 * n));
    expect(diagnostics.at(-1)).toMatchObject({ severity: 'warning', proof: 'last' });
    expect((await expectAsCoqc(server, old + large(U_BELOW_V, V_BELOW_U))).status).toBe('rejected');
  });

  test('of one section is divided once it has been built, and a wrong record of its variables is found out', async ({
    skip,
  }) => {
    skip(availableParallelism() < 2, 'there is one core');
    const text = (use) => `Section s. Variable n : nat.\n${large('exact I.', 'exact I.')}End s.\n${lemma('user', use)}`;
    const [here, folder] = [machine(), tree({ 'A.v': text('exact first.') })];
    await here.check(folder);
    const divided = await here.serve(folder);
    await expectAsCoqc(divided, text('apply first.'));
    expect((await statusOf(divided)).pids.length).toBeGreaterThan(1);
    await divided.close();

    const [store, key] = [new Store({ folder: here.store, capBytes: 2 ** 30 }, console.error), `${prover.version} A`];
    const { items, variables } = await store.get('passed', key);
    await store.put('passed', key, { items, variables: { ...variables, [Object.keys(variables)[0]]: 'n' } });
    await store.close();
    expect((await expectAsCoqc(await here.serve(folder), text('exact (first 0).'))).status).toBe('rejected');
  });

  test.for([
    ['proofs at its two ends whose universes clash', large(U_BELOW_V, V_BELOW_U)],
    [
      'a constraint in a lemma that an import makes polymorphic',
      polymorphic(I_BELOW_J) + large('exact I.', AT_ONE_LEVEL),
    ],
    ['a query that contradicts the universes of a proof', large(U_BELOW_V, 'Check (V : U). exact I.')],
    ['an error at its start', large('exact 0.', 'exact I.')],
    ['an error at its end', large('exact I.', 'exact 0.')],
    ['a broken command', large('exact I.', 'exact I.', 'Check nothing.\n')],
    [
      "a use of a section's lemma as if it took every variable",
      lines('Section s.', 'Variable n : nat.') + large('exact I.', 'exact (first 0).', 'End s.\n'),
    ],
  ])('with %s is rejected', async ([, text]) => {
    expect((await expectAsCoqc(await project(POLY), text)).status).toBe('rejected');
  });
});

describe('after an edit to one proof', () => {
  const file = (proof, last = 'exact I.') =>
    UNIVERSES +
    lines('Section s.', 'Variables (n : nat) (b : bool).') +
    lemma('edited', proof) +
    'End s.\n' +
    filler('a', 60) +
    lemma('last', last);

  test('what follows does not run again, and is reported at its new lines', async () => {
    const server = await project();
    const witness = server.path('ran');
    const text = (proof) => `${file(proof)}Redirect "${witness}" Check 0.\n`;
    const before = await expectAsCoqc(server, text('exact ((fun _ => I) n).'));
    rmSync(`${witness}.out`);
    for (const [proof, status] of [
      ['\nexact 0.', 'rejected'],
      ['\nidtac. exact ((fun _ => I) n).', 'ok'],
    ]) {
      server.write('A.v', text(proof));
      const result = await server.call('check_file', { file: 'A.v' });
      expect([result.status, result.proofs.at(-1).line]).toEqual([status, before.proofs.at(-1).line + 1]);
    }
    // Coq 8.16 does not say which section variables a lemma takes.
    expect(existsSync(`${witness}.out`)).toBe(prover.version.startsWith('8.16'));
  });

  test.for([
    [
      'a constraint in a lemma that an import makes polymorphic',
      (proof) => polymorphic(proof) + filler('a', 60) + lemma('last', AT_ONE_LEVEL),
      I_BELOW_J,
    ],
    [
      'a variable in a proof whose tactic says using',
      (proof) => file(proof, 'exact edited.').replace('Proof.', 'Proof with auto using I.'),
      'exact ((fun _ => I) b).',
    ],
  ])('%s is noticed', async ([, text, breaking]) => {
    const server = await project(POLY);
    expect((await expectAsCoqc(server, text('exact I.'))).status).toBe('ok');
    expect((await expectAsCoqc(server, text(breaking))).status).toBe('rejected');
  });

  test.for([
    ['a new universe constraint', 'exact I.', U_BELOW_V, V_BELOW_U],
    ['another section variable', 'exact ((fun _ => I) n).', 'exact ((fun _ => I) b).', 'exact (edited 0).'],
    ['a first section variable', 'exact I.', 'exact ((fun _ => I) b).', 'exact edited.'],
    ['a lost universe constraint', U_BELOW_V, 'exact I.', `Fail ${V_BELOW_U} exact I.`],
  ])('%s breaks a later proof, and taking it back mends that', async ([, sound, breaking, last]) => {
    const server = await project();
    for (const [proof, status] of [
      [sound, 'ok'],
      [breaking, 'rejected'],
      [sound, 'ok'],
    ])
      expect((await expectAsCoqc(server, file(proof, last))).status).toBe(status);
  });
});
