// Many proofs in one turn: an edit that shows every broken case, and one insertion that mends them.
import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { make } from '../support/builds';
import { document, lines, needs, project } from '../support/project';

const stub = (name, statement) => lines(`Lemma ${name} : ${statement}.`, 'Proof.', 'Admitted.');
const standing = ({ proofs }) => proofs.map(({ name, status }) => `${name} ${status}`);
const mending = ({ proofs }) =>
  proofs.flatMap(({ admits = [] }) => admits.map(({ hash, suggestion }) => ({ admit_hash: hash, tactic: suggestion })));

const twoRoots = (library, application) =>
  project({
    'lib/_CoqProject': lines('-Q . Lib', 'A.v'),
    'app/_CoqProject': lines('-Q ../lib Lib', '-Q . App', 'B.v'),
    'lib/A.v': library,
    'app/B.v': `From Lib Require Import A.\n${application}`,
  });

describe('one insertion', () => {
  test('says of each proof what coqc makes of it', async () => {
    const doc = await document(
      lines('Lemma a : 1 = 1 /\\ True.', 'Proof. split. - admit. - auto. Qed.', 'Lemma b : True.', 'Proof. Abort.') +
        stub('c', 'True'),
    );
    const steps = [
      { name: 'a', tactic: 'exact 0.', body: true },
      { name: 'b', tactic: 'auto.' },
      { name: 'c', tactic: 'exact 0.' },
    ];
    expect(standing(await doc.call('insert_tactic', { steps }))).toEqual(['a failed', 'b aborted', 'c admitted']);
  });

  test.for([
    ['the default', 'Set Default Proof Using "Type".'],
    ['the usual', lines(...[...'xyz'].map((name) => `Lemma ${name} : True. Proof using Type. auto. Qed.`))],
  ])('heads a proof that several steps close, beside %s Proof using', async ([, above]) => {
    const doc = await document(
      lines(
        'Section S. Variable n : nat. Hypothesis H : n = 0.',
        above,
        'Lemma a : n = 0 /\\ True.',
        'Admitted.',
        'End S.',
      ),
    );
    await doc.call('insert_tactic', {
      steps: ['split.', 'exact H.', 'auto.'].map((tactic) => ({ name: 'a', tactic })),
    });
    expect(doc.text()).toMatch(/True\.\nProof using H\.\n[^]*Qed/);
  });

  test('reports no error in text that a later step has replaced', async () => {
    const doc = await document(lines('Lemma a : True /\\ 1 = 1.', 'Proof. split. - zz. - zz. Qed.'));
    const { admits } = await doc.call('focus_proof', { name: 'a' });
    const steps = [
      { admit_hash: admits[0].hash, tactic: 'exact I.' },
      { name: 'a', body: true, tactic: 'split; auto.' },
    ];
    const result = await doc.call('insert_tactic', { steps });
    expect([standing(result), result.diagnostics ?? []]).toEqual([['a proved'], []]);
  });

  test('takes a file and a link to it for one', async () => {
    const repo = await project({ _CoqProject: '-Q . P\n', 'A.v': stub('a', 'True') + stub('b', 'True') });
    symlinkSync('A.v', repo.path('L.v'));
    const steps = [
      { file: 'A.v', name: 'b', tactic: 'auto.' },
      { file: 'L.v', name: 'a', tactic: 'auto.' },
    ];
    const { proofs } = await repo.call('insert_tactic', { steps });
    expect(proofs.map(({ name, line }) => `${name} ${line}`)).toEqual(['a 1', 'b 5']);
  });

  test('says which files it had written when it was cancelled', async () => {
    const repo = await project(
      { 'A.v': stub('a', 'True'), 'B.v': stub('b', 'True') },
      { flags: ['--reply-within', '0.5'] },
    );
    const steps = [
      { file: 'A.v', name: 'a', tactic: 'auto.' },
      { file: 'B.v', name: 'b', tactic: 'do 1000000000 idtac.' },
    ];
    const request = { steps, timeout_ms: 200_000 };
    while (!(await repo.once('insert_tactic', request)).written);
    const result = await repo.call('insert_tactic', { ...request, cancel: true });
    expect([result.status, standing(result), result.text]).toEqual([
      'rejected',
      ['a proved'],
      expect.stringMatching(/B\.v:1.*cancelled/),
    ]);
  });

  test('tells what breaks below a script that has lost a command', async () => {
    const doc = await document(
      lines('Lemma a : True.', 'Proof. Ltac t := exact I. Admitted.', 'Lemma b : True.', 'Proof. t. Qed.'),
    );
    const { notices } = await doc.call('insert_tactic', { steps: [{ name: 'a', tactic: 'auto.', body: true }] });
    expect(notices).toContainEqual(expect.stringContaining('The reference t was not found'));
  });

  test('fills proofs in any order, keeps those that pass, and is one step of undo', async () => {
    const text = stub('a', '1 = 1') + stub('b', '1 = 2') + stub('c', '1 = 1 /\\ True') + stub('d', 'True /\\ 2 = 2');
    const doc = await document(text);
    const result = await doc.call('insert_tactic', {
      steps: [
        { name: 'c', tactic: 'split.\n- exact a.\n- exact I.' },
        { name: 'b', tactic: 'reflexivity.' },
        { name: 'd', tactic: 'split.' },
        { name: 'a', tactic: 'reflexivity.' },
        { name: 'd', tactic: 'exact I.' },
        { name: 'e', tactic: 'auto.' },
      ],
    });
    expect([result.status, result.written, result.uses_admitted]).toEqual(['rejected', true, undefined]);
    expect(standing(result)).toEqual(['a proved', 'b admitted', 'c proved', 'd admitted']);
    expect(result.diagnostics.map(({ message }) => message)).toEqual([
      expect.stringContaining('no proof named "e"'),
      expect.stringContaining('Unable to unify'),
    ]);
    expect(result.proofs.map(({ line }) => doc.text().split('\n')[line - 1].slice(6, 7))).toEqual([...'abcd']);
    expect(result.proofs[3].admits).toMatchObject([{ conclusion: '2 = 2' }]);
    doc.expectCompiles();
    await doc.call('undo_step');
    expect(doc.text()).toBe(text);
  });

  test('says which proof rests on an admitted lemma, and lists one whose step is refused', async () => {
    const doc = await document([...'xabc'].map((name) => stub(name, 'True')).join(''));
    const steps = Object.entries({ a: 'exact I.', b: 'exact x.', c: 'Require Import List.' });
    const { proofs } = await doc.call('insert_tactic', { steps: steps.map(([name, tactic]) => ({ name, tactic })) });
    expect(proofs.map(({ status, admitted }) => [status, admitted])).toEqual([
      ['proved', undefined],
      ['proved', ['x']],
      ['admitted', undefined],
    ]);
  });

  test('replaces scripts with `body`, and says what that reopens', async () => {
    const doc = await document(lines('Lemma a : True /\\ True. auto. Qed.', 'Lemma b : 0 = 0. fail. Qed.'));
    const steps = [
      { name: 'a', tactic: 'split.' },
      { name: 'b', tactic: 'reflexivity.' },
    ];
    const result = await doc.call('insert_tactic', { steps, body: true });
    expect([result.status, standing(result), result.reopened]).toEqual(['ok', ['a admitted', 'b proved'], ['a']]);
    doc.expectCompiles();
  });

  test('goes through files in the order of their imports, and one undo takes all back', async () => {
    const repo = await twoRoots(stub('a', '1 = 1'), stub('b', '1 = 1'));
    const before = ['lib/A.v', 'app/B.v'].map(repo.read);
    const result = await repo.call('insert_tactic', {
      steps: [
        { file: 'app/B.v', name: 'b', tactic: 'exact a.' },
        { file: 'lib/A.v', name: 'a', tactic: 'reflexivity.' },
      ],
    });
    expect([result.status, standing(result), result.uses_admitted]).toEqual([
      'ok',
      ['a proved', 'b proved'],
      undefined,
    ]);
    expect((await repo.call('verify_proof', { file: 'app/B.v' })).verified).toBe(true);
    expect((await repo.call('undo_step', { file: 'lib/A.v' })).reopened).toEqual(['a', 'b']);
    expect(['lib/A.v', 'app/B.v'].map(repo.read)).toEqual(before);
  });

  test('mends an importer although a step in its library fails, and says what it took on trust', async () => {
    const repo = await twoRoots('Lemma a : 1 = 1. fail. Qed.', stub('b', '2 = 2'));
    const result = await repo.call('insert_tactic', {
      steps: [
        { file: 'lib/A.v', name: 'a', tactic: 'assumption.', body: true },
        { file: 'app/B.v', name: 'b', tactic: 'reflexivity.' },
        { file: 'app/Gone.v', name: 'c', tactic: 'reflexivity.' },
      ],
    });
    expect([result.status, standing(result)]).toEqual(['rejected', ['a failed', 'b proved']]);
    expect(result.unchecked).toEqual([repo.path('lib/A.v')]);
    expect(result.diagnostics.at(-1).message).toContain('does not exist');
  });

  test('says so if a value that it defines breaks what follows', async () => {
    const doc = await document(
      stub('a', 'True') + lines('Definition v : nat. exact 1. Defined.', 'Lemma l : v = 1. reflexivity. Qed.'),
    );
    const steps = [
      { name: 'a', tactic: 'exact I.' },
      { name: 'v', tactic: 'exact 2.', body: true },
    ];
    expect((await doc.call('insert_tactic', { steps })).notices).toEqual([
      expect.stringContaining('breaks what follows'),
    ]);
  });
});

describe('a hash that several proofs have', () => {
  const FIRST = 'Lemma a (H : False) : 1 = 2.\nProof. foo. Qed.\n';
  const SECOND = 'Lemma b (G : 2 = 1) : 1 = 2.\nProof. bar. Qed.\n';

  test('takes as many steps as it has sites, one for each', async () => {
    const doc = await document('');
    const steps = mending(await doc.call('edit_file', { content: FIRST + SECOND }));
    expect(steps[0].admit_hash).toBe(steps[1].admit_hash);
    const result = await doc.call('insert_tactic', { steps });
    expect([result.status, standing(result)]).toEqual(['ok', ['a proved', 'b proved']]);
    doc.expectCompiles();
  });

  test('does so for a client that was never shown it', async () => {
    const [{ hash }] = (await (await document(FIRST)).call('focus_proof', { name: 'a' })).admits;
    const doc = await document(FIRST + SECOND);
    const steps = ['destruct H.', 'now symmetry.'].map((tactic) => ({ admit_hash: hash, tactic }));
    expect(standing(await doc.call('insert_tactic', { steps }))).toEqual(['a proved', 'b proved']);
  });

  test('takes one step only where that closes the goal, and asks for a name if it closes none', async () => {
    const doc = await document('');
    const other = 'Lemma c : 1 = 2.\nProof. apply my_long_argument. Qed.\n';
    const [{ admit_hash }] = mending(await doc.call('edit_file', { content: FIRST + other }));
    const { error } = await doc.call('insert_tactic', { admit_hash, tactic: 'simpl.' });
    expect([error.code, doc.text()]).toEqual(['ambiguous_name', FIRST + other]);
    await doc.call('insert_tactic', { admit_hash, tactic: 'try contradiction.' });
    expect(doc.text()).toBe(FIRST.replace('foo.', 'try contradiction.') + other);
  });

  test('means the proofs in which the client last saw it', async () => {
    const doc = await document('');
    const content = stub('a', 'True') + 'Lemma b : True. foo. Qed.\n' + stub('c', 'True');
    const [step] = mending(await doc.call('edit_file', { content }));
    expect(await doc.call('insert_tactic', step)).toMatchObject({ name: 'b', closed: true });
    await doc.call('focus_proof', { name: 'c' });
    expect(await doc.call('insert_tactic', step)).toMatchObject({ name: 'c', closed: true });
    expect(doc.text()).toContain(stub('a', 'True'));
  });
});

describe('a script that Qed refuses', () => {
  const TEXT = 'Lemma a : 1 = 1.\nProof. auto. Qed.\n';
  const step = { name: 'a', body: true, tactic: 'exact_no_check I.' };

  test.for([step, { steps: [step] }])('does not take the place of a finished one', async (call) => {
    const doc = await document(TEXT);
    const { status, diagnostics, reopened } = await doc.call('insert_tactic', call);
    expect([status, diagnostics.length, reopened, doc.text()]).toEqual(['rejected', 1, undefined, TEXT]);
  });
});

describe('an edit', () => {
  test('checks an importer past the broken proofs of its library, if asked to', async () => {
    const repo = await twoRoots('Lemma a : 1 = 1. fail. Qed.', '');
    const edit = { file: 'app/B.v', content: 'From Lib Require Import A.\nLemma b : 2 = 2. exact a. Qed.\n' };
    expect((await repo.call('edit_file', edit)).blocked_by).toBe(repo.path('lib/A.v'));
    const result = await repo.call('edit_file', { ...edit, past_broken: true });
    expect([standing(result), result.checked, result.unchecked]).toEqual([
      ['b failed'],
      'proof',
      [repo.path('lib/A.v')],
    ]);
  });

  test('has the hashes of 45 small broken proofs', async () => {
    const doc = await document('');
    const content = Array.from({ length: 45 }, (_, n) => `Lemma l${n} a : ${n} + a = ${n} + a. exact I. Qed.`);
    expect((await doc.call('edit_file', { content: lines(...content) })).text.match(/ #1 /g)).toHaveLength(45);
  });

  test('names the line that maps the library of an import of an import', async () => {
    const repo = await twoRoots('', '');
    await repo.call('edit_file', { file: 'top/_CoqProject', content: lines('-Q . Top', '-Q ../app App') });
    const { diagnostics } = await repo.call('edit_file', { file: 'top/C.v', content: 'From App Require Import B.' });
    expect(diagnostics[0].hint).toContain('-Q ../lib Lib');
  });

  test('keeps the place and the bytes of each comment in a case that runs again', async () => {
    const text = (first) =>
      Buffer.from(
        lines(
          'Lemma a : True /\\ True.',
          'Proof.',
          `  ${first} (* two *)`,
          '  (* caf\xe9 *)',
          '  - auto. (* \xe0 *)',
          '  - auto.',
          'Qed.',
        ),
        'latin1',
      );
    const repo = await project({ 'A.v': text('splitt.') });
    const [{ hash }] = (await repo.call('focus_proof', { file: 'A.v', name: 'a' })).admits;
    await repo.call('insert_tactic', { file: 'A.v', admit_hash: hash, tactic: 'split.' });
    expect(readFileSync(repo.path('A.v'), 'latin1')).toBe(text('split.').toString('latin1'));
  });

  test('keeps a command of a broken case, which later text needs', async () => {
    const doc = await document('Lemma l : True. foo. Ltac k := auto. k. Qed.\nLemma m : 1 = 1. k. Qed.');
    expect((await doc.fill('l', undefined, 'exact I.')).removed).toMatchObject([{ text: 'k.' }]);
    doc.expectCompiles();
  });

  test('mends a proof that is a term', async () => {
    const doc = await document('');
    await doc.call('insert_tactic', {
      steps: mending(await doc.call('edit_file', { content: 'Lemma c : 3 = 3.\nProof bad.\n' })),
    });
    expect(doc.text()).toBe('Lemma c : 3 = 3.\nProof.\n  reflexivity.\nQed.\n');
  });

  test('leaves the comments of a broken case where they are, once that is mended', async () => {
    const doc = await document('Lemma a : 1 = 1.\nProof.\n  foo. (* idea *)\n  (* keep *)\n  reflexivity.\nQed.\n');
    await doc.fill('a', undefined, 'auto.');
    expect(doc.text()).toBe('Lemma a : 1 = 1.\nProof.\n  auto. (* idea *)\n  (* keep *)\nQed.\n');
  });

  test('suggests nothing with which Rocq would refuse the Qed', async () => {
    const text = (header) =>
      lines(
        'Section S. Variable n : nat. Hypothesis H : n = 0.',
        'Lemma a : n = 0.',
        `${header} exact HH. Qed.`,
        'End S.',
      );
    const repo = await project({ _CoqProject: '-Q . P\n' });
    const suggested = async (file, header) =>
      mending(await repo.call('edit_file', { file, content: text(header) }))[0].tactic;
    expect([await suggested('A.v', 'Proof using n.'), await suggested('B.v', 'Proof using H.')]).toEqual([
      undefined,
      'assumption.',
    ]);
  });

  test('gives every broken case a goal, a hash and a suggestion, and one call mends them all', async () => {
    const repo = await project({ _CoqProject: lines('-Q . P', 'A.v') });
    const result = await repo.call('edit_file', {
      file: 'A.v',
      content: lines(
        'Lemma zero n : n + 0 = n.',
        'Proof. induction n as [|n IH].',
        '  - assumption.',
        '  - simpl. rewrite <- plus_n_Oo. reflexivity.',
        'Qed.',
        'Lemma flip a b (H : b = S a) : pred b = a.',
        'Proof. rewrite <- H. reflexivity. Qed.',
        'Lemma both : True /\\ 2 = 2.',
        'Proof. split.',
        '  - exact I.',
        'Qed.',
      ),
    });
    expect(mending(result).map(({ tactic }) => tactic)).toEqual([
      'reflexivity.',
      'rewrite <- plus_n_O.',
      'rewrite H.',
      'reflexivity.',
    ]);
    expect(result.diagnostics[1].hint).toContain('plus_n_O');
    expect(result.text.split('|- 0 + 0 = 0')).toHaveLength(2);
    const mended = await repo.call('insert_tactic', { file: 'A.v', steps: mending(result) });
    expect([mended.status, standing(mended)]).toEqual(['ok', ['zero proved', 'flip proved', 'both proved']]);
    make(repo.root);
  });

  test('suggests no value, and nothing for a false goal', async () => {
    const doc = await document('');
    const content = lines('Definition v : nat. fail. Defined.', 'Lemma l : 1 = 2. reflexivity. Qed.');
    expect(mending(await doc.call('edit_file', { content })).map(({ tactic }) => tactic)).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('makes several replacements in turn, or none', async () => {
    const text = lines('Definition a := 1.', 'Lemma l : a = 1. reflexivity. Qed.');
    const doc = await document(text);
    const replacements = [
      { find: '1', replace: '2', all: true },
      { find: 'a = 2', replace: '2 = a' },
    ];
    const { error } = await doc.call('edit_file', { replacements: [...replacements, { find: 'b :=', replace: '' }] });
    expect([error.code, error.message, doc.text()]).toEqual([
      'no_match',
      expect.stringContaining('Replacement 3'),
      text,
    ]);
    expect((await doc.call('edit_file', { replacements })).status).toBe('ok');
    expect(doc.text()).toBe(lines('Definition a := 2.', 'Lemma l : 2 = a. reflexivity. Qed.'));
  });
});

describe('a constructor in the middle of a type', () => {
  const TYPE = lines(
    'Inductive t := A | New (k : nat) | B (n : nat) | C (b : bool).',
    'Definition f x := match x with A => 0 | New k => k * 0 | B n => n - n | C b => if b then 0 else 0 end.',
  );
  const [FIRST, NEW, REST] = [
    '  - reflexivity.',
    '  - symmetry; apply mult_n_O.',
    ['  (* B *)', '  - simpl. induction n; auto.', '  - destruct b; reflexivity.', 'Qed.'],
  ];
  const proof = (split, ...cases) => TYPE + lines('Lemma l x : f x = 0.', 'Proof.', `  ${split}`, ...cases);

  test('gets a bullet of its own, and every old script stays', async () => {
    const doc = await document(proof('destruct x.', FIRST, ...REST));
    const { admits, diagnostics } = await doc.call('focus_proof', { name: 'l' });
    expect(admits).toMatchObject([{ conclusion: 'f (New k) = 0', broken: expect.any(String) }]);
    expect(doc.coqc().stderr).toContain(`line ${diagnostics[0].line},`);
    expect((await doc.fill('l', undefined, NEW.slice(4))).closed).toBe(true);
    expect(doc.text()).toBe(proof('destruct x.', FIRST, NEW, ...REST));
  });

  test('does so too once the pattern that names the cases is mended', async () => {
    const doc = await document(proof('destruct x as [|n|b].', FIRST, ...REST));
    const { admits, removed } = await doc.fill('l', undefined, 'destruct x as [|k|n|b].');
    expect([admits.map(({ conclusion }) => conclusion), removed]).toEqual([['f (New k) = 0'], undefined]);
    expect((await doc.fill('l', undefined, NEW.slice(4))).closed).toBe(true);
    expect(doc.text().match(/^ {2}- .*/gm)).toEqual([FIRST, NEW, REST[1], REST[2]]);
  });

  test.for([
    ['is broken itself', 'broken.', ['f (New k) = 0', 'f (B n) = 0']],
    ['proves the new goal too', 'simpl; (induction k || induction n); auto.', ['f (New k) = 0']],
  ])('leaves a case that %s with the goal that its comment names', async ([, script, left]) => {
    const doc = await document(proof('destruct x.', FIRST, `  - (* B *) ${script}`, ...REST.slice(2)));
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion }) => conclusion)).toEqual(left);
    await doc.fill('l', 'f (New k) = 0', NEW.slice(4));
    expect(doc.text()).toContain(lines(NEW, `  - (* B *) ${script}`));
  });

  test('leaves a case that is still admitted with the goal that its comment names', async () => {
    const doc = await document(proof('destruct x.', FIRST, '  - (* B *) admit.', REST[2], 'Admitted.'));
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion, broken }) => [conclusion, !!broken])).toEqual([
      ['f (New k) = 0', true],
      ['f (B n) = 0', false],
    ]);
  });

  test('leaves a broken case with the goal whose hypotheses it names', async () => {
    const doc = await document(proof('destruct x.', FIRST, '  - rewrite (gone n). auto.', ...REST.slice(2)));
    await doc.fill('l', 'f (New k) = 0', NEW.slice(4));
    expect(doc.text()).toContain(lines(NEW, '  - rewrite (gone n). auto.'));
  });

  const numbered = (type, values, ...cases) =>
    lines(
      `Inductive c := ${type}.`,
      `Definition f x := match x with ${values} end.`,
      'Lemma l x : exists n, f x = S n.',
      'Proof.',
      '  destruct x.',
      ...cases.map((each) => `  - ${each}`),
      'Qed.',
    );

  test('shows its whole goal where the script of another case runs part of the way', async () => {
    const [r, g, b, y] = [0, 1, 2, 6].map((value) => `exists ${value}. reflexivity.`);
    const text = (...cases) => numbered('R | Y | B | G', 'R => 1 | G => 2 | B => 3 | Y => 7', ...cases);
    const doc = await document(text(r, g, b));
    expect((await doc.fill('l', 'exists n : nat, f Y = S n', y)).closed).toBe(true);
    expect(doc.text()).toBe(text(r, y, b, g));
  });

  test('leaves a broken case with the goal whose constructor it names', async () => {
    const old = ['exists 0. reflexivity.', 'assert (f G = 2) by reflexivity. eauto.', 'exists 2. reflexivity.'];
    const text = (...cases) => numbered('R | Y | G | B', 'R => 1 | G => 4 | B => 5 | Y => 7', ...cases);
    const doc = await document(text(...old));
    await doc.fill('l', 'exists n : nat, f Y = S n', 'now eexists.');
    expect(doc.text()).toBe(text(...old.toSpliced(1, 0, 'now eexists.')));
  });

  test('takes no script from cases that have changed places too', async () => {
    const doc = await document(proof('destruct x.', FIRST, REST[2], REST[1], 'Qed.'));
    const { removed, closed } = await doc.fill('l', 'f (New k) = 0', NEW.slice(4));
    expect([closed, removed]).toEqual([true, undefined]);
    expect(doc.text().match(/^ {2}- .*/gm)).toEqual([FIRST, NEW, REST[1], REST[2]]);
  });

  test('is set aside before a last case that has no braces', async () => {
    const doc = await document(
      lines(
        'Inductive t := A | N | B | M | C.',
        'Lemma l x : x = A \\/ x = B \\/ x = C \\/ True.',
        'Proof. destruct x.',
        '{ left. reflexivity. }',
        '{ right. left. reflexivity. }',
        'right. right. left. reflexivity.',
        'Qed.',
      ),
    );
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion }) => conclusion[0])).toEqual(['N', 'M']);
    const steps = admits.map(({ hash }) => ({ admit_hash: hash, tactic: 'auto.' }));
    expect((await doc.call('insert_tactic', { steps })).closed).toBe(true);
    doc.expectCompiles();
  });

  test('gets braces of its own among cases in braces', async () => {
    const braced = (each) => each.replace(/- (.*)/, '{ $1 }');
    const doc = await document(proof('destruct x.', ...[FIRST, ...REST].map(braced)));
    expect((await doc.fill('l', undefined, NEW.slice(4))).closed).toBe(true);
    expect(doc.text()).toBe(proof('destruct x.', ...[FIRST, NEW, ...REST].map(braced)));
  });

  test.for([
    ['without bullets', ['reflexivity.', '(* B *) induction n; auto.', '(* C *) destruct b; reflexivity.']],
    ['with numbers', ['3: { (* C *) destruct b; reflexivity. }', '2: { (* B *) induction n; auto. }', 'reflexivity.']],
  ])('is set aside in a script %s, which stays as it is', async ([, scripts]) => {
    const doc = await document(proof('destruct x.', ...scripts, 'Qed.'));
    const { admits, diagnostics } = await doc.call('focus_proof', { name: 'l' });
    expect(admits).toMatchObject([{ conclusion: 'f (New k) = 0' }]);
    expect(doc.coqc().stderr).toContain(`line ${diagnostics[0].line},`);
    expect((await doc.fill('l', undefined, NEW.slice(4))).closed).toBe(true);
    expect(doc.text()).toBe(proof('destruct x.', `2: { ${NEW.slice(4)} }`, ...scripts, 'Qed.'));
  });

  const OPAQUE = lines(
    'Inductive t := A | U (a : t) | V | B (a b : t) | C (n : nat).',
    'Parameter P : t -> Prop.',
    'Axioms (pa : P A) (pb : forall a b, P a -> P b -> P (B a b)) (pc : forall n, P (C n)).',
    'Lemma l x : P x.',
  );
  const goalsOf = ({ admits }) => admits.map(({ conclusion }) => conclusion.replace(/[^A-Z]/g, ''));
  const PLAIN = 'apply pa. apply pb. assumption. assumption. apply pc.';

  test.for([
    ['without bullets', '', PLAIN],
    ['whose bullets do not focus', 'Set Bullet Behavior "None".', '- apply pa. - apply pb; assumption. - apply pc.'],
  ])('is found with another in a script %s', async ([, setting, script]) => {
    const doc = await document(`${setting}\n${OPAQUE}Proof. induction x.\n${script}\nQed.`);
    expect(goalsOf(await doc.call('focus_proof', { name: 'l' }))).toEqual(['PU', 'PV']);
  });

  test('costs a script without bullets nothing once its pattern is mended', async () => {
    const doc = await document(`${OPAQUE}Proof. induction x as [|a Ha b Hb|n].\n${PLAIN}\nQed.`);
    const result = await doc.fill('l', undefined, 'induction x as [| | |a Ha b Hb|n].');
    expect([goalsOf(result), result.removed]).toEqual([['PU', 'PV'], undefined]);
    expect(doc.text()).toContain(PLAIN);
  });

  test('is repaired in its own branch of a pattern', async () => {
    const cases = ['- reflexivity.', '- (* plus *) rewrite IHa, IHb. reflexivity.', '- rewrite IHa. reflexivity.'];
    const doc = await document(
      lines(
        'Inductive e := N | D (a : e) | P (a b : e) | M (a b : e).',
        'Fixpoint z x := match x with N => 0 | D a => z a | P a b => z a + z b | M a b => z a * z b end.',
        'Lemma l x : z x = 0.',
        'Proof. induction x as [|a IHa b IHb|a IHa b IHb]; simpl.',
        ...cases,
        'Qed.',
      ),
    );
    await doc.call('repair_proofs');
    expect(doc.text()).toContain('[| |a IHa b IHb|a IHa b IHb]');
    expect(doc.text().match(/^- .*/gm)).toEqual([cases[0], expect.any(String), cases[1], cases[2]]);
    doc.expectCompiles();
  });

  test('draws a suggestion that mends the pattern, and keeps the cases', async () => {
    const doc = await document('');
    const steps = mending(await doc.call('edit_file', { content: proof('destruct x as [|n|b].', FIRST, ...REST) }));
    expect((await doc.call('insert_tactic', { steps })).closed).toBe(true);
    expect(doc.text()).toContain(lines(FIRST, ...REST));
    doc.expectCompiles();
  });

  test('is found at each depth of bullets', async () => {
    const doc = await document(
      lines(
        'Inductive t := A | New | B.',
        'Parameter P : t -> t -> Prop.',
        'Axioms (aa : P A A) (ab : P A B) (ba : P B A) (bb : P B B).',
        'Lemma l x y : P x y.',
        'Proof. destruct x.',
        '  - destruct y. + exact aa. + exact ab.',
        '  - destruct y.',
        '    + exact ba.',
        '    + exact bb.',
        'Qed.',
      ),
    );
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion }) => conclusion)).toEqual(['P A New', 'P New y', 'P B New']);
  });

  test('is found where each old case lacks it too', async () => {
    const row = (own) =>
      `  - destruct b. ${[...'RGB'].map((each) => (each === own ? `+ right; exact (eq_refl ${own}).` : '+ left; discriminate.')).join(' ')}`;
    const doc = await document(
      lines(
        'Inductive c := R | Y | G | B.',
        'Lemma l (a b : c) : a <> b \\/ a = b.',
        'Proof. destruct a.',
        ...[...'RGB'].map(row),
        'Qed.',
      ),
    );
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion }) => conclusion.slice(0, 6))).toContain('Y <> b');
    expect(admits.map(({ conclusion }) => conclusion.slice(0, 6))).toContain('G <> Y');
  });

  test('is repaired with a bullet', async () => {
    const doc = await document(proof('destruct x.', FIRST, ...REST));
    const { text } = await doc.call('repair_proofs');
    expect(doc.text().match(/^ {2}- .*/gm)).toEqual([FIRST, expect.any(String), REST[1], REST[2]]);
    expect(text).toMatch(/: l\n {2}now: - [^\n]*$/);
    doc.expectCompiles();
  });
});

describe('filling a bare Admitted', () => {
  const SECTION = 'Section S. Variables (n : nat) (H : n = 0).\n';
  const USUAL = 'Lemma old : True. Proof using. exact I. Qed.\n';
  test.for([
    ['writes Proof', '', 'n = n', 'reflexivity.', 'Proof.'],
    ['writes the usual Proof using', USUAL, 'n = n', 'reflexivity.', 'Proof using.'],
    ['names the variables that this must have', USUAL, 'n = 0', 'exact H.', 'Proof using H.'],
    ['does so against a default', 'Set Default Proof Using "Type".\n', 'n = 0', 'exact H.', 'Proof using H.'],
    ['leaves the variables of an open proof open', USUAL, 'n = n /\\ True', 'split.', 'Proof.'],
  ])('%s', async ([, above, statement, tactic, header]) => {
    const doc = await document(`${SECTION}${above}Lemma l : ${statement}.\nAdmitted.\nEnd S.\n`);
    await doc.call('insert_tactic', { name: 'l', tactic });
    expect(doc.text()).toContain(`Lemma l : ${statement}.\n${header}\n  ${tactic}\n`);
    doc.expectCompiles();
  });

  test('keeps the type that a user relies on, under close_admits', async () => {
    const doc = await document(`${SECTION}${USUAL}Lemma l : n = n.\nAdmitted.\nEnd S.\nCheck l 0 eq_refl.\n`);
    await doc.call('close_admits');
    expect(doc.text()).toContain('Proof using All.\n  reflexivity.\nQed.');
    doc.expectCompiles();
  });
});

describe('a reply', () => {
  test('warns of another type only if something uses the lemma', async () => {
    const doc = await document('Section S. Variable H : False.\nLemma used : True. Admitted.\nEnd S.\nCheck used.\n');
    const added = await doc.call('add_lemma', { name: 'fresh', statement: '0 = 0', proof: 'auto.', before: 'used' });
    expect([added.closed, added.notices]).toEqual([true, undefined]);
    expect((await doc.fill('used', undefined, 'exact I.')).notices).toEqual([expect.stringContaining('may break')]);
  });

  test('lists no admit of an attempt that was restarted', async () => {
    const doc = await document(
      'Lemma l : True /\\ 0 = 0. split. - admit. Restart. split. - exact I. - admit. Admitted.',
    );
    expect((await doc.call('focus_proof', { name: 'l' })).admits).toMatchObject([{ conclusion: '0 = 0', index: 1 }]);
    expect((await doc.fill('l', undefined, 'reflexivity.')).closed).toBe(true);
    expect((await doc.call('list_admits', { file: undefined, project: doc.root })).proofs).toEqual([]);
    doc.expectCompiles();
  });

  test('writes paths from the workspace root, but not those that the user has quoted', async () => {
    const repo = await project({ 'sub/A.v': '' });
    const content = `Goal False. fail "${repo.path('x')}". Qed.`;
    const { text, diagnostics } = await repo.call('edit_file', { file: 'sub/A.v', content });
    expect([text.split('\n')[1].split(':')[0], diagnostics[0].file]).toEqual(['sub/A.v', repo.path('sub/A.v')]);
    expect(text).toContain(`at: fail "${repo.path('x')}".`);
  });

  test("has one line for the warnings about a library's own notations", async ({ skip }) => {
    needs('mathcomp.ssreflect.all_ssreflect', skip);
    const doc = await document('From mathcomp Require Import all_ssreflect.');
    const { text, diagnostics } = await doc.call('check_file');
    skip(
      diagnostics.filter(({ message }) => /notation-overridden|ambiguous-paths/.test(message)).length < 3,
      'it gives few here',
    );
    expect(text).not.toMatch(/warning:[^]*(?:notation-overridden|ambiguous-paths)/);
    expect(text).toMatch(/The imports give \d+ warnings?/);
  });
});

describe('a missing period', () => {
  const NEXT = lines('', 'Theorem next : True.', 'Proof. exact I. Qed.');
  test.for([
    [
      'before Qed and after it',
      lines('Lemma a : 3 = 3.', 'Proof.', '  reflexivity', 'Qed', '', 'Definition next := 42.'),
      4,
    ],
    ['after Admitted', lines('Lemma a : 3 = 3.', 'Proof.', 'Admitted') + NEXT, 3],
    ['in a script that has no end', lines('Lemma a : 3 = 3.', 'Proof.', '  reflexivity (* soon *)') + NEXT, 3],
  ])('%s costs no declaration', async ([, text, line]) => {
    const repo = await project({ 'A.v': text });
    await repo.call('close_admits', { file: 'A.v' });
    await repo.call('repair_proofs', { file: 'A.v', search_ms: 1000 });
    for (const [tool, args] of [
      ['insert_tactic', { body: true, tactic: 'reflexivity.' }],
      ['reset_proof', {}],
      ['delete_lemma', {}],
    ])
      expect((await repo.call(tool, { file: 'A.v', name: 'a', ...args })).text).toContain(`Line ${line} seems to lack`);
    expect(repo.read('A.v')).toBe(text);
  });

  test('costs no bullet, and is named', async () => {
    const content = lines(
      'Lemma a : 1 = 1 /\\ exists n, n * n = 49.',
      'Proof.',
      'split.',
      '- reflexivity',
      '- exists 7; reflexivity.',
      'Qed.',
    );
    const doc = await document('');
    const result = await doc.call('edit_file', { content });
    expect([result.diagnostics[0].hint, mending(result)[0].tactic]).toEqual([
      expect.stringContaining('Line 4'),
      undefined,
    ]);
    expect((await doc.fill('a', '1 = 1', 'reflexivity.')).text).toContain('Line 4');
    await doc.call('close_admits', {});
    expect(doc.text()).toBe(content);
  });

  test.for([
    ['a bullet', lines('Lemma a : 1 = 1 /\\ 2 = 2.', 'Proof. split.', '- reflexivity', '- reflexivity.', 'Qed.'), 3],
    ['a lemma', lines('Lemma b : 3 = 3.', 'Proof. oops. Qed', 'Lemma c : 4 = 4.', 'Proof. auto. Qed.'), 2],
  ])('before %s is named, and draws no suggestion', async ([, content, line]) => {
    const { text } = await (await document('')).call('edit_file', { content });
    expect(text).toContain(`Line ${line} seems to lack`);
    expect(text).not.toContain('closed by');
  });

  test('is not seen in a term whose line starts with a sign', async () => {
    const doc = await document(lines('Lemma a : 1 = 1.', 'Proof.', 'exact (gone 1', '  - 2).', 'Qed.'));
    expect((await doc.fill('a', undefined, 'reflexivity.')).closed).toBe(true);
  });
});

test('no suggestion applies a lemma whose proof fails', async () => {
  const content = lines(
    'Definition f n := n * n.',
    'Lemma a n : f n = n.',
    'Proof. reflexivity. Qed.',
    'Lemma b : f 3 = 3.',
    'Proof. reflexivity. Qed.',
  );
  expect(mending(await (await document('')).call('edit_file', { content })).map(({ tactic }) => tactic)).toEqual([
    undefined,
    undefined,
  ]);
});

test('no suggestion leaves a goal on the shelf', async () => {
  const content = 'Lemma b : exists n : nat, n = n. Proof. eexists. oops. Qed.';
  expect(mending(await (await document('')).call('edit_file', { content }))).toEqual([
    { admit_hash: expect.any(String) },
  ]);
});

describe('a script without bullets', () => {
  test('loses only its second slip when the first is mended', async () => {
    const script = ['split.', 'easyx.', 'split; [| split].', 'easyx.', 'exists 7.', 'reflexivity.', 'exact I.'];
    const doc = await document(
      lines('Lemma a : 1 = 1 /\\ 2 = 2 /\\ (exists n, n * n = 49) /\\ True.', 'Proof.', ...script, 'Qed.'),
    );
    const { removed, admits } = await doc.fill('a', '1 = 1', 'easy.');
    expect([removed.map(({ text }) => text), admits.map(({ conclusion }) => conclusion)]).toEqual([
      ['easyx.'],
      ['2 = 2'],
    ]);
  });

  test('keeps a step that fits the new goal too in its position', async () => {
    const doc = await document(
      lines(
        'Inductive t := A | New | B (n : nat).',
        'Lemma l (x : t) : x = x.',
        'Proof. destruct x.',
        'reflexivity.',
        'destruct n; reflexivity.',
        'Qed.',
      ),
    );
    expect((await doc.fill('l', 'New = New', 'auto.')).closed).toBe(true);
    expect(doc.text()).toContain('2: { auto. }');
  });

  test('has one broken case where a sentence for one goal fails', async () => {
    const text = (step) =>
      lines(
        'Lemma b : True /\\ 1 = 1 /\\ 2 = 2.',
        'Proof.',
        'split; [| split].',
        step,
        'exact I.',
        'reflexivity.',
        'Qed.',
      );
    const doc = await document(text('2: zork.'));
    expect((await doc.fill('b', undefined, 'auto.')).closed).toBe(true);
    expect(doc.text()).toBe(text('2: { auto. }'));
  });

  test('lacks a case beside a sibling that has bullets', async () => {
    const cases = ['apply pa.', 'apply pb.', 'apply pc.'];
    const doc = await document(
      lines(
        'Inductive t := A | X | B | C.',
        'Inductive P : t -> Prop := pa : P A | px : P X | pb : P B | pc : P C.',
        'Lemma l x y : P x /\\ P y.',
        'Proof. split.',
        '- destruct x.',
        ...cases.map((each) => `  + ${each}`),
        '- destruct y.',
        ...cases,
        'Qed.',
      ),
    );
    const { admits } = await doc.call('focus_proof', { name: 'l' });
    expect(admits.map(({ conclusion }) => conclusion)).toEqual(['P X', 'P X']);
    expect((await doc.fill('l', 'P X', 'apply px.')).closed).toBe(true);
    doc.expectCompiles();
  });
});

test('no hint asks for an import that is there', async () => {
  const doc = await document('From Coq Require Import Lia. Lemma a n : n + 0 = n. Proof. omega. Qed.');
  const { hint } = (await doc.call('check_file', {})).diagnostics.find(({ severity }) => severity === 'error');
  expect([hint.includes('`lia`'), hint.includes('Require')]).toEqual([true, false]);
});

describe('the user of a lemma of a section', () => {
  const text = (script, user = 'exact (through nat 1 1 eq_refl).') =>
    lines(
      'Section s. Variables (A B : Type) (x y : A). Hypothesis H : x = y.',
      `Lemma a : y = x. Proof. ${script} Qed.`,
      'Lemma through : y = x. Proof. apply a. Qed.',
      'End s.',
      `Lemma b : 1 = 1. Proof. ${user} Qed.`,
    );

  test.for(['rewrite H. reflexivty.', 'rewrte H. reflexivity.', 'symmetry. apply (@id (x = y)); [assumption]. stale.'])(
    'is not broken by %s',
    async (script) => {
      const doc = await document('');
      expect(standing(await doc.call('edit_file', { content: text(script) }))).toEqual(['a failed']);
    },
  );

  test('is not listed as broken in another file', async () => {
    const repo = await twoRoots(
      text('rewrte H. reflexivity.'),
      'Lemma c : 1 = 1. Proof. exact (a nat 1 1 eq_refl). Qed.\n',
    );
    expect(standing(await repo.call('check_project', { past_broken: true }))).toEqual(['a failed']);
  });

  test('gets no suggestion if the failing script hides what it takes, and is mended with it', async () => {
    const doc = await document('');
    const { proofs, diagnostics } = await doc.call('edit_file', { content: text('atuo.') });
    expect(diagnostics[1].hint).toContain('mend it first');
    expect(proofs[1].admits[0].suggestion).toBeUndefined();
    expect((await doc.call('close_admits', { name: 'b' })).admits[0].skipped).toBe('follows_another');
    const steps = proofs.map(({ name, admits }) => ({ name, admit_hash: admits[0].hash, tactic: 'auto.' }));
    expect((await doc.call('insert_tactic', { steps })).status).toBe('ok');
    expect(doc.text()).toBe(text('auto.'));
  });

  test('is checked when an edit to that proof changes what it takes', async () => {
    const doc = await document(text('auto.'));
    expect(standing(await doc.call('edit_file', { find: 'auto.', replace: 'pose B as C. auto.' }))).toEqual([
      'b failed',
    ]);
  });
});

test('a stale step after the mended one costs only itself', async () => {
  const script = ['  splt.', '  simpl in Gone.', '  - reflexivity.', '  - exact I.'];
  const doc = await document(lines('Lemma p : 0 = 0 /\\ True.', 'Proof.', ...script, 'Qed.'));
  expect(await doc.fill('p', undefined, 'split.')).toMatchObject({
    closed: true,
    removed: [{ text: 'simpl in Gone.' }],
  });
  expect(doc.text()).toContain('  split.\n  - reflexivity.\n  - exact I.\n');
});

describe('a script that a filling displaces', () => {
  test('takes the place of the broken one whose goal it proves', async () => {
    const doc = await document(
      lines(
        'Inductive e := B (b : bool) | A (n : nat).',
        'Lemma p t : match t with A n => n + 0 = n | B b => negb (negb b) = b end.',
        'Proof.',
        '  destruct t.',
        '  - rewrite <- plus_n_O.',
        '    reflexivity.',
        '  - case b; reflexivity.',
        'Qed.',
      ),
    );
    expect(await doc.fill('p', 'negb (negb b) = b', 'now destruct b.')).toMatchObject({ closed: true });
    expect(doc.text()).toContain('  - now destruct b.\n  - rewrite <- plus_n_O.\n    reflexivity.\nQed.');
  });

  test('gets the bullet that it lacked', async () => {
    const doc = await document(
      lines('Lemma p : 0 = 0 /\\ True.', 'Proof.', '  split.', '  - reflexivity.', '  exact I.', 'Qed.'),
    );
    expect(await doc.fill('p', '(no goal)', 'idtac.')).toMatchObject({ closed: true });
    expect(doc.text()).toContain('- exact I.');
  });
});

test('without bullets, a case below the one that is filled keeps what runs of its script', async () => {
  const script = ['destruct H as [H|[H|H]].', 'inversio H.', 'exact H.', 'elim H.', 'apply refl_equa.'];
  const doc = await document(
    lines('Lemma z n (H : n < 0 \\/ n = 5 \\/ (1 = 1 -> False)) : n = 5.', 'Proof.', ...script, 'Qed.'),
  );
  await doc.fill('z', undefined, 'assumption.');
  expect(doc.text()).toMatch(/assumption\.\s+- elim H\./);
});

test.for([
  ['the usual header', '', 'Proof using Type.', 'Proof using H.'],
  ['a header under a default', 'Set Default Proof Using "Type".', 'Proof.', 'Proof using H.'],
])('a bare Admitted that is filled in two calls gets %s', async ([, setting, header, wanted]) => {
  const other = (name) => `Lemma ${name} : True. ${header} exact I. Qed.`;
  const doc = await document(
    lines(
      setting,
      'Section s. Variable n : nat. Hypothesis H : n = 0.',
      other('a'),
      other('b'),
      'Lemma l : n = 0 /\\ True.',
      'Admitted.',
      'End s.',
    ),
  );
  await doc.call('insert_tactic', { name: 'l', tactic: 'split.' });
  expect(await doc.call('insert_tactic', { name: 'l', tactic: 'all: auto.' })).toMatchObject({ closed: true });
  expect(doc.text()).toContain(`True.\n${wanted}\n`);
});

test.for([
  ['a second error', ['intros_ K.', 'split_.', '- exact K.', '- exact I.'], 'intros K.'],
  [
    'cases that come in another order',
    ['intros K; zork.', '- exact K.', '- exact I.'],
    'intros K; apply and_comm; split.',
  ],
])('a filling leaves in place what follows %s', async ([, [failing, ...rest], tactic]) => {
  const text = (first) => lines('Lemma p (P : Prop) : P -> P /\\ True.', 'Proof.', first, ...rest, 'Qed.');
  const doc = await document(text(failing));
  const { admits, removed } = await doc.fill('p', undefined, tactic);
  expect([doc.text(), removed, !!admits[0].broken]).toEqual([text(tactic), undefined, true]);
});

test('without bullets, the script of a goal between two broken ones stays when the last is filled', async () => {
  const script = ['split; [|split].', 'zork.', 'induction n.', 'reflexivity.', 'simpl; congruence.', 'zork.'];
  const doc = await document(lines('Lemma p n : 0 <= n /\\ n + 0 = n /\\ True.', 'Proof.', ...script, 'Qed.'));
  await doc.fill('p', 'True', 'exact I.');
  expect(doc.text()).toMatch(/- admit\.\s+- induction n\.\s+reflexivity\.\s+simpl; congruence\.\s+- exact I\./);
});

test('a tactic that a broken proof defines is there for the next', async () => {
  const doc = await document('');
  const content = lines('Lemma a : True. Proof. Ltac mine := exact I. zork. Qed.', 'Lemma b : True. Proof. mine. Qed.');
  expect(standing(await doc.call('edit_file', { content }))).toEqual(['a failed']);
});

test('without bullets, a later goal that its script proves is no broken case', async () => {
  const text = (first) => lines('Definition a : nat * nat.', 'Proof.', 'split.', first, 'exact 42.', 'Defined.');
  const doc = await document(text('apply nope.'));
  expect((await doc.call('focus_proof', { name: 'a' })).admits).toHaveLength(1);
  await doc.fill('a', 'nat', 'exact 7.');
  expect(doc.text()).toBe(text('{ exact 7. }'));
});

test('the suggestion for a failing justification keeps the script below it', async () => {
  const doc = await document('');
  const content = lines(
    'Lemma l (n : nat) : n <= S n.',
    'Proof.',
    'assert (H : n <= n) by nope.',
    'right; exact H.',
    'Qed.',
  );
  expect((await doc.call('edit_file', { content })).proofs[0].admits[0].suggestion).toBe(
    'assert (H : n <= n) by auto.',
  );
});

test('each of many proofs names the failing lemma that it rests on', async () => {
  const doc = await document('Lemma bad : 1 = 2. auto. Qed. Lemma a : True. Admitted. Lemma b : 2 = 1. Admitted.');
  const steps = [
    { name: 'a', tactic: 'exact I.' },
    { name: 'b', tactic: 'symmetry; exact bad.' },
  ];
  expect((await doc.call('insert_tactic', { steps })).proofs.map(({ admitted }) => admitted)).toEqual([
    undefined,
    ['bad'],
  ]);
});

test('a replacement says if an earlier one has taken its text', async () => {
  const doc = await document('Definition a := 2.');
  const replacements = [
    { find: '2', replace: '3' },
    { find: 'a := 2', replace: 'a := 4' },
  ];
  expect((await doc.call('edit_file', { replacements })).text).toMatch(/Replacement 2 .*An earlier replacement/);
});

test.for(['(* 5" disk *)', '(* open', 'auto.'])('%s below a broken proof is an error of its own', async (text) => {
  const doc = await document(lines('Lemma a : True. Proof. oops. Qed.', text));
  expect((await doc.call('check_file', {})).diagnostics.map(({ line }) => line)).toEqual([1, 2]);
});

test('a new constructor is the only gap where a numbered case comes before the bullets', async () => {
  const doc = await document(
    lines(
      'Inductive c := A | N | B | D.',
      'Definition v x := match x with A => 1 | N => 7 | B => 2 | D => 4 end.',
      'Lemma t x : exists n, v x = n.',
      'Proof.',
      'destruct x.',
      '2: { now exists 2. }',
      '- now exists 1.',
      '- now exists 4.',
      'Qed.',
    ),
  );
  expect((await doc.call('focus_proof', { name: 't' })).admits.map(({ conclusion }) => conclusion)).toEqual([
    'exists n : nat, v N = n',
  ]);
});

test('a proof that is closed below one that has no end says so', async () => {
  const doc = await document(lines('Lemma a : True.', 'Proof. exact I.', 'Lemma b : 1 = 1.', 'Admitted.'));
  const result = await doc.call('insert_tactic', { name: 'b', tactic: 'reflexivity.' });
  expect([result.checked, result.text]).toEqual(['proof', expect.stringContaining('The proof at line 1 has no')]);
});

test('anonymous proofs go by the titles that replies give them', async () => {
  const doc = await document(lines('Goal 1 = 1. Admitted.', 'Goal True. Proof. oops. Qed.'));
  const [{ name, admits }] = (await doc.call('edit_file', { find: '1 = 1', replace: '2 = 2' })).proofs.filter(
    ({ line }) => line === 2,
  );
  expect((await doc.call('focus_proof', { name })).error.code).toBe('ambiguous_name');
  await doc.call('insert_tactic', { steps: [{ name, admit_hash: admits[0].hash, tactic: 'exact I.' }] });
  expect(doc.text()).toMatch(/Admitted[^]*exact I\.\s+Qed/);
});

test('a case that waits for the value which a broken one would give says so, and draws no suggestion', async () => {
  const content = lines(
    'Require Import Lia.',
    'Goal exists n, n = 3 /\\ n > 2.',
    'Proof. eexists. split.',
    '- exact I.',
    '- lia.',
    'Qed.',
  );
  const { diagnostics, proofs } = await (await document('')).call('edit_file', { content });
  expect([diagnostics[1].hint, proofs[0].admits[1].suggestion]).toEqual([
    expect.stringContaining('error at line 4'),
    undefined,
  ]);
});

test('a dry run of close_admits gives the lines of the file as it is', async () => {
  const doc = await document(
    ['1 = 1', '2 = 2', 'False'].map((claim, index) => lines(`Lemma l${index} : ${claim}.`, 'Admitted.')).join(''),
  );
  const { solved, admits } = await doc.call('close_admits', { dry_run: true });
  expect([...solved, ...admits].map(({ line }) => line)).toEqual([2, 4, 6]);
});

describe('a reply that spares a turn', () => {
  test('gives a broken script to the goal that needs it, and not to a trivial new one', async () => {
    const doc = await document(
      lines(
        'Inductive t := A | New | B.',
        'Definition f x := match x with B => 2 | _ => 1 end.',
        'Lemma l x n : f x * n = n * f x -> f x + n = match x with B => n + 2 | _ => 1 + n end.',
        'Proof. destruct x.',
        '- reflexivity.',
        '- intros _. rewrite gone. reflexivity.',
        'Qed.',
      ),
    );
    await doc.fill('l', 'f New * n = n * f New -> f New + n = 1 + n', 'auto.');
    expect(doc.text()).toContain('- auto.\n- intros _. rewrite gone. reflexivity.');
  });

  test('shows the goal that a failing selector picks', async () => {
    const doc = await document(lines('Lemma a : 1 = 1 /\\ True.', 'Proof. split.', '2: exact 0.', 'exact I.', 'Qed.'));
    const { proofs, diagnostics } = await doc.call('check_file');
    expect(diagnostics[0].goal.conclusion).toBe('True');
    expect(proofs[0].admits.map(({ conclusion }) => conclusion)).toEqual(['1 = 1', 'True']);
  });

  test('names the use that breaks when a lemma takes fewer variables', async () => {
    const doc = await document(
      lines('Section S.', 'Hypothesis H : 1 = 1.', stub('c', 'True'), 'End S.', 'Check c eq_refl.'),
    );
    const { notices } = await doc.call('insert_tactic', { name: 'c', tactic: 'exact I.' });
    expect(notices.join()).toContain('Illegal application');
  });

  test('says which of the tactics for close_admits cannot be read', async () => {
    const doc = await document(stub('c', '1 = 1'));
    const { notices } = await doc.call('close_admits', { tactics: ['(reflexivity', 'reflexivty', 'assumption'] });
    expect(notices).toEqual([
      expect.stringContaining('Syntax error'),
      expect.stringContaining('reflexivty was not found'),
    ]);
  });

  test('warns that the cases of a value go by position', async () => {
    const doc = await document(
      lines(
        'Inductive t := A | N | B.',
        'Definition f (x : t) : nat.',
        'Proof. destruct x.',
        '- exact 1.',
        '- exact 2.',
        'Defined.',
      ),
    );
    expect((await doc.call('check_file')).diagnostics[0].hint).toContain('Cases go by position');
  });

  test('offers no import of a term for an unknown tactic', async () => {
    const repo = await project({
      _CoqProject: '-Q . P\n',
      'Term.v': 'Definition crunch := 0.',
      'Tac.v': 'Ltac crunch := auto.',
      'A.v': 'Goal True. crunch. Qed.',
    });
    const { hint } = (await repo.call('check_file', { file: 'A.v' })).diagnostics[0];
    expect([hint.includes('Import Tac'), hint.includes('Import Term')]).toEqual([true, false]);
  });
});

test.for([
  [['2: zork.', 'all: reflexivity.'], 'false = false', '2: reflexivity.'],
  [['all: zork.'], 'true = true', 'all: reflexivity.'],
  [['2: zork.', '1: zork.'], 'false = false', '2: reflexivity.'],
])('a step with a selector takes the place of the failing sentence in %j', async ([script, goal, step]) => {
  const text = (...all) => lines('Lemma a (b : bool) : b = b.', 'Proof. destruct b.', ...all, 'Qed.');
  const doc = await document(text(...script));
  await doc.fill('a', goal, step);
  expect(doc.text()).toBe(text(step, ...script.slice(1)));
});

test('a broken case that happens to prove the goal of another broken one keeps its place', async () => {
  const text = (step) =>
    lines(
      'Lemma a n : n + 0 = n /\\ 0 + n = n.',
      'Proof. split.',
      `- induction n. reflexivity. ${step}`,
      '- discriminate.',
      'Qed.',
    );
  const doc = await document(text('reflexivity.'));
  await doc.fill('a', 'S n + 0 = S n', 'now rewrite <- plus_n_O.');
  expect(doc.text()).toBe(text('now rewrite <- plus_n_O.'));
});

test('two cases that fail alike on one line are each shown under their own error', async () => {
  const doc = await document(lines('Lemma a : 1 = 1 /\\ 2 = 2.', 'Proof. split. - assumption. - assumption. Qed.'));
  expect((await doc.call('check_file')).text).toMatch(/error[^]*#1[^]*error[^]*#2/);
});
