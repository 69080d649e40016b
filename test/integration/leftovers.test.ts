// What a closed proof rests on, and what any count of the remaining work must also say.
import { describe, expect, test } from 'vitest';
import { document, lines, project } from '../support/project';

const BAD = lines('Lemma bad : False.', 'Proof. exact I. Qed.');
const GOAL = lines('Lemma t : False.', 'Proof.', 'Admitted.');
const names = (list) => list?.map(({ name }) => name);

describe('a closed proof', () => {
  test.for([
    ['directly', BAD, 'exact bad.'],
    ['through a lemma', `${BAD}Lemma via : False.\nProof. exact bad. Qed.\n`, 'exact via.'],
    ['through a hint', `${BAD}#[local] Hint Resolve bad : core.\n`, 'auto.'],
  ])('says that it rests on a failed proof %s', async ([, above, tactic]) => {
    for (const checkedFirst of [false, true]) {
      const doc = await document(above + GOAL);
      if (checkedFirst) await doc.call('check_file');
      const result = await doc.call('insert_tactic', { name: 't', tactic });
      expect(result, result.text).toMatchObject({ closed: true, uses_failed: ['bad'] });
      expect(result.text).toContain('rests on bad');
    }
  });

  test('says nothing of a failed proof that it does not use', async () => {
    const doc = await document(`${BAD}Lemma t : True.\nAdmitted.\n`);
    const result = await doc.call('insert_tactic', { name: 't', tactic: 'exact I.' });
    expect([result.closed, result.uses_failed, result.uses_admitted]).toEqual([true, undefined, undefined]);
  });

  test.for(['exact gap.', 'exact via.'])(
    'by `%s` says that it rests on an admitted lemma of another root',
    async (tactic) => {
      const { call } = await project({
        'lib/_CoqProject': '-Q . Lib',
        'lib/L.v': lines('Lemma gap : False.', 'Admitted.', 'Lemma via : False.', 'Proof. exact gap. Qed.'),
        'app/_CoqProject': '-Q ../lib Lib -Q . App',
        'app/A.v': `From Lib Require Import L.\n${GOAL}`,
      });
      const result = await call('insert_tactic', { file: 'app/A.v', name: 't', tactic });
      expect(result, result.text).toMatchObject({ closed: true, uses_admitted: ['Lib.L.gap'] });
    },
  );
});

describe('a count of what is left', () => {
  const FILES = {
    _CoqProject: '-Q . P',
    'Broken.v': lines('Lemma a : 1 + 1 = 2.', 'Proof. exact I. Qed.', 'Definition d : nat := true.'),
    'Owing.v': lines('From Coq Require Import Program.', 'Program Definition p : {n | n > 3} := 0.'),
    'Unchecked.v': lines(
      'Unset Guard Checking.',
      'Set Guard Checking.',
      '#[bypass_check(guard)] Fixpoint f (n : nat) : nat := f n.',
    ),
  };

  test.for([
    ['list_admits', { goals: true }],
    ['close_admits', { project: '.', tactics: ['fail.'] }],
  ])('from %s names what is broken, not started or unchecked', async ([tool, args]) => {
    const result = await (await project(FILES)).call(tool, args);
    const broken = result.broken.filter(({ file }) => file.endsWith('Broken.v'));
    expect(broken, result.text).toMatchObject([{ name: 'a', line: 2 }, { line: 3 }]);
    expect(result.obligations).toMatchObject([{ name: 'p_obligation_1', line: 2 }]);
    expect(result.checks_off.map(({ line }) => line)).toEqual([1, 3]);
    expect(result.summary).toMatch(/2 broken; 1 obligation not started; a kernel check is off in 2 places/);
  });

  test('from close_admits on a file counts a broken case as an admit', async () => {
    const result = await (await project(FILES)).call('close_admits', { file: 'Broken.v', tactics: ['fail.'] });
    expect(result.summary).toMatch(/1 left\. Also: 2 broken/);
    expect(result.admits).toMatchObject([{ proof: 'a', conclusion: '1 + 1 = 2' }]);
  });

  test('from the text alone names the files that are not known to compile', async () => {
    const { call, path } = await project(FILES);
    await call('check_project');
    const result = await call('list_admits');
    expect(result.not_compiled).toEqual([path('Broken.v'), path('Owing.v')]);
    expect(names(result.proofs)).toEqual([]);
    expect(result.summary).toContain('No proof was run');
  });
});
