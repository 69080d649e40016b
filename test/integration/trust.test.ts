// Proving while the exact build is held up, on the interfaces of what a file imports.
import { existsSync, readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/builds';
import { PROJECT, theory } from '../support/dune';
import { conclusions, lines, prover } from '../support/project';
import { machine } from '../support/sharing';
import { eventually } from '../support/supervision';
import { base, BOTH, FILES, open, SOURCES, warm } from '../support/trust';

const BROKEN = 'Proof. exact I. Qed.';

test('once the exact build is done, a new prover loads its libraries before any call asks for them', async () => {
  const repo = await warm();
  repo.write('lib/C.v', base('Proof. now cbv. Qed.'));
  expect(repo.unchecked(await repo.step())).toEqual(BOTH);
  repo.release();
  await eventually(async () => expect((await repo.pids()).filter((pid) => !repo.before.includes(pid))).toHaveLength(1));
  const loaded = (await repo.pids()).filter((pid) => !repo.before.includes(pid));
  expect(await repo.step()).not.toHaveProperty('unchecked');
  await eventually(async () => expect(await repo.pids()).toEqual(loaded));
});

describe('with nothing built', () => {
  test('a proof is closed on interfaces, and the exact build follows at low priority', async () => {
    const repo = await open();
    const release = repo.here.hold();
    const result = await repo.call('insert_tactic', { name: 'a', tactic: 'reflexivity.' });
    expect(result).toMatchObject({ status: 'ok', closed: true, checked: 'proof' });
    expect(repo.unchecked(result)).toEqual(BOTH);
    expect(result.text).toContain('Taken on trust');
    expect(readdirSync(repo.path('lib')).sort()).toEqual(['B.v', 'C.v', '_CoqProject']);
    await eventually(() => expect(getPriority(repo.here.lastPid())).toBe(19));

    release();
    await eventually(() => expect(existsSync(repo.path('lib/B.vo'))).toBe(true));
    await eventually(async () => expect(await repo.call('focus_proof', { name: 'a' })).not.toHaveProperty('unchecked'));
    repo.expectCompiles('app/A.v', '-Q', 'lib', 'Lib');
  });

  test.for([
    ['the store', [], []],
    ['no store', ['--no-store'], ['B.v', 'C.v']],
  ])('a second checkout with other proofs, and %s', async ([, flags, again]) => {
    const here = machine();
    here.hold();
    for (const files of [FILES, { ...FILES, 'lib/C.v': base('Proof. now cbv. (* so *) Qed.') }]) {
      const repo = await open(files, { flags: ['--build-wait', '0.2', ...flags] }, here);
      expect(conclusions((await repo.step()).goals)).toEqual(['1 = 1']);
      process.kill(repo.pid, 'SIGKILL');
    }
    expect(here.interfaces()).toEqual(['B.v', 'C.v', ...again].sort());
  });

  test('a dune root is served too', async ({ skip }) => {
    skip(lacks('dune'), 'dune is not installed');
    const dune = { 'dune-project': PROJECT, 'lib/dune': theory('Lib'), 'app/dune': theory('App', '(theories Lib)') };
    const repo = await open({ ...SOURCES, ...dune }, { flags: ['--build-wait', '0.001'], env: { PATH: prover.path } });
    const result = await repo.step();
    expect([conclusions(result.goals), repo.unchecked(result)]).toEqual([['1 = 1'], BOTH]);
    await repo.untilExact();
    expect(existsSync(repo.path('_build/default/lib/B.vo'))).toBe(true);
    expect(readdirSync(repo.path('lib')).sort()).toEqual(['B.v', 'C.v', 'dune']);
  });

  test.for([
    ['check_file', {}, []],
    ['verify_proof', {}, []],
    ['edit_file', { find: 'Proof.', replace: 'Proof. idtac.' }, []],
    ['inspect_about', { term: 'fact', print: true }, []],
    ['try_step', { name: 'a', tactic: 'Print Assumptions fact.' }, []],
    ['focus_proof', { name: 'a' }, ['--exact-builds']],
  ])('%s waits: %j %j', async ([tool, args, flags]) => {
    const repo = await open(FILES, { flags: ['--build-wait', '0.001', '--reply-within', '3', ...flags] });
    const release = repo.here.hold();
    expect((await repo.once(tool, { file: 'app/A.v', ...args })).status).toBe('pending');
    release();
    expect(await repo.call(tool, args)).not.toHaveProperty('unchecked');
    expect(repo.here.interfaces()).toEqual([]);
  });
});

describe('after an edit to a library', () => {
  const section = (header, proof, opening = '') =>
    lines(opening, base(), 'Section s.', 'Variable n : nat.', 'Lemma inner : True.', header, proof, 'Qed.', 'End s.');
  const USING = 'Set Default Proof Using "Type".';

  test.for([
    ['another proof', base(), base('Proof. now cbv. Qed.')],
    ['Admitted to Qed', base('Proof. Admitted.'), base()],
    ['comments and layout', base(), `(* new *)\n${base().replaceAll(' ', '  ')}`],
    ['a proof under Proof using', section('Proof using.', 'exact I.'), section('Proof using.', 'auto.')],
    ['a proof under a default Proof using', section('Proof.', 'exact I.', USING), section('Proof.', 'auto.', USING)],
  ])('%s leaves the same prover at work', async ([, before, after]) => {
    const repo = await warm({ ...FILES, 'lib/C.v': before });
    repo.write('lib/C.v', after);
    const result = await repo.step('rewrite fact');
    expect([conclusions(result.goals), repo.unchecked(result)]).toEqual([['b = 1'], BOTH]);
    expect([await repo.pids(), repo.here.interfaces()]).toEqual([repo.before, []]);
    repo.release();
    await repo.untilExact();
  });

  test('the proof of a lemma that an import makes polymorphic is part of the interface', async () => {
    const library = (proof) =>
      lines(base(), 'Require Import Lib.Poly.', 'Lemma poly@{i j +} (A : Type@{i}) (B : Type@{j}) : True.', proof);
    const poly = { 'lib/Poly.v': '#[export] Set Universe Polymorphism.\n' };
    const repo = await warm({ ...FILES, ...poly, 'lib/C.v': library('Proof. exact I. Qed.') });
    for (const [proof, outcome] of [
      ['Proof. auto. Qed.', 'changes'],
      ['Proof. exact ((fun _ : Type@{j} => I) Type@{i}). Qed.', 'fails'],
    ]) {
      repo.write('lib/C.v', library(proof));
      const result = await repo.step('pose poly@{Set Set}');
      expect([result.attempts[0].outcome, repo.unchecked(result)]).toEqual([outcome, BOTH]);
    }
  });

  test.for([
    ['a definition', base(), base(undefined, 2), 'cbv', '2 = 2'],
    [
      'Qed to Defined',
      base(),
      base('Proof. reflexivity. Defined.'),
      'let v := eval cbv in fact in assert (v = v)',
      'eq_refl = eq_refl',
    ],
    [
      "the variables that a section's proof uses",
      section('Proof.', 'exact I.'),
      section('Proof.', 'exact ((fun _ => I) n).'),
      'let t := type of inner in assert t',
      'nat -> True',
    ],
  ])('%s shows at once', async ([, before, after, tactic, goal]) => {
    const repo = await warm({ ...FILES, 'lib/C.v': before });
    repo.write('lib/C.v', after);
    const result = await repo.step(tactic);
    expect([conclusions(result.goals)[0], repo.unchecked(result)]).toEqual([goal, BOTH]);
  });

  test('a prover that dies is replaced by one on interfaces', async () => {
    const repo = await warm();
    repo.write('lib/C.v', base('Proof. now cbv. Qed.'));
    await repo.step();
    process.kill(repo.before[0], 'SIGKILL');
    expect(conclusions((await repo.step('rewrite fact')).goals)).toEqual(['b = 1']);
    expect(repo.here.interfaces()).toEqual(['B.v', 'C.v']);
  });

  test('a lemma that is admitted now is named by a proof that uses it', async () => {
    const repo = await warm();
    repo.write('lib/C.v', base('Proof. Admitted.'));
    expect(await repo.call('insert_tactic', { name: 'a', tactic: 'now rewrite fact.' })).toMatchObject({
      closed: true,
      uses_admitted: ['Lib.C.fact'],
    });
  });

  test('a newer edit ends the exact build', async () => {
    const repo = await warm();
    repo.write('lib/C.v', base('Proof. now cbv. Qed.'));
    await repo.step();
    await eventually(() => expect(getPriority(repo.here.lastPid())).toBe(19));
    repo.write('lib/C.v', base('Proof. now compute. Qed.'));
    await eventually(() => expect(() => process.kill(repo.here.lastPid(), 0)).toThrow('ESRCH'));
  });
});

describe('what was taken on trust is taken back', () => {
  test('when the exact build fails, and then blocks', async () => {
    const repo = await warm();
    repo.write('lib/C.v', base(BROKEN));
    expect(await repo.call('insert_tactic', { name: 'a', tactic: 'reflexivity.' })).toMatchObject({ closed: true });
    repo.release();
    await repo.hear(/exact build .* has failed.*lib\/C\.v:3: /);
    await repo.hear(/a in .* was reported closed on trust, and that is not confirmed/);
    expect(await repo.step()).toMatchObject({ status: 'rejected', blocked_by: repo.path('lib/C.v') });
  });

  test('before it is reported, if a proof orders earlier universes in a new way', async () => {
    const library = (proof) =>
      lines('Definition U := Type.', 'Definition V := Type.', 'Lemma l : True.', `Proof. ${proof} Qed.`);
    const repo = await warm({ ...FILES, 'lib/C.v': base() + library('exact I.') });
    repo.write('lib/C.v', base() + library('exact ((fun _ : V => I) U).'));
    const tactic = 'exact ((fun _ : U => eq_refl) V).';
    expect(repo.unchecked(await repo.step())).toEqual(BOTH);
    const before = repo.read('app/A.v');
    let isWaiting = false;
    const onprogress = () => (isWaiting = true);
    const answer = repo.callWith('insert_tactic', { file: 'app/A.v', name: 'a', tactic }, { onprogress });
    await eventually(() => expect(isWaiting).toBe(true));
    repo.release();
    expect(await answer).toMatchObject({ status: 'rejected', text: expect.stringContaining('niverse') });
    expect(repo.read('app/A.v')).toBe(before);
  });
});

describe('past_broken', () => {
  const inSection = lines('Section s.', 'Variable n : nat.', 'Lemma inner : False.', BROKEN, 'End s.');

  test.for([
    ['a broken proof', base(BROKEN)],
    ['one that cannot be skipped', base() + inSection],
    ['one that does not parse', base('Proof. exact (. Qed.')],
  ])('goes on past %s, and only when asked', async ([, text]) => {
    const repo = await open({ ...FILES, 'lib/C.v': text }, { flags: ['--exact-builds'] });
    const blocked = { status: 'rejected', blocked_by: repo.path('lib/C.v') };
    expect(await repo.step()).toMatchObject(blocked);
    const result = await repo.step('cbv', { past_broken: true });
    expect([conclusions(result.goals), repo.unchecked(result), result.checked]).toEqual([['1 = 1'], BOTH, 'proof']);
    expect(await repo.step()).toMatchObject(blocked);
    expect(await repo.call('check_file')).toMatchObject(blocked);
  });

  test('stops at a broken definition', async () => {
    const repo = await open({ ...FILES, 'lib/C.v': 'Definition c := nothing.\n' });
    expect(await repo.step('cbv', { past_broken: true })).toMatchObject({ blocked_by: repo.path('lib/C.v') });
  });
});
