// `rocq-quarry report`, in a real browser and as Markdown.
import { expect, onTestFinished, test } from 'vitest';
import { findChromium, openPage } from '../../scripts/lib/browser.mjs';
import { SERVER } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { commit, outside } from '../support/builds';
import { lines, project, prover, tree } from '../support/project';

const HOSTILE = '</script><img src=x onerror=alert(1)> `` | x';
const library = (bound) =>
  lines(
    'Require Import String.',
    'Axiom oracle : 0 = 0.',
    'Lemma sound : 0 = 0. Proof. exact oracle. Qed.',
    `Lemma open n : n <= n + ${bound}. Admitted.`,
    'Lemma fails : 1 = 1. Proof. exact I. Qed.',
    `Lemma odd : "${HOSTILE}"%string = ""%string. Admitted.`,
    '#[export] Hint Resolve open : core.',
  );
const FILES = {
  _CoqProject: '-Q . P\n',
  'A.v': library(1),
  'B.v': lines(
    'Require Import P.A.',
    'Lemma step : exists k, 5 <= 5 + k. Proof. eexists. eapply open. Qed.',
    'Theorem main : 0 = 0. Proof. destruct step. exact sound. Qed.',
    'Theorem clean : 0 = 0. Proof. exact sound. Qed.',
    'Theorem shaky : 1 = 1. Proof. exact fails. Qed.',
  ),
};

function argumentsFor({ root }, words) {
  const variables = Object.entries(machineOf(root)).flatMap(([name, value]) => (value ? `${name}=${value}` : []));
  return [...variables, process.execPath, SERVER, 'report', ...words];
}

const report = (folder, ...words) => outside('env', argumentsFor(folder, words), folder.root);

async function opened(folder, skip, words = [], options = {}) {
  skip(!findChromium(), 'Chromium is not installed');
  report(folder, '--output', 'out/report.html', ...words);
  const { close, ...rest } = await openPage(folder.path('out/report.html'), options);
  onTestFinished(close);
  return {
    ...rest,
    boxes: () => rest.page.locator('.box').evaluateAll((all) => all.map((each) => each.ariaLabel).sort()),
  };
}

test('the page shows what a theorem rests on, what is left and who holds it, and what has changed', async ({
  skip,
}) => {
  const repo = await project({ ...FILES, 'A.v': library(0) });
  commit(repo.root);
  repo.write('A.v', library(1));
  await repo.call('claim_proof', { name: 'open' });
  const { page, troubles, boxes } = await opened(repo, skip, ['--since', 'HEAD', '--theorem', 'main', 'shaky']);
  expect(await boxes()).toEqual([
    'main, rests on an admit',
    'open, admitted',
    'oracle, axiom',
    'sound, proved',
    'step, rests on an admit',
  ]);
  expect(await page.locator('.details').innerText()).toMatch(/It assumes: .*P\.A\.open/);
  await page.getByRole('group', { name: 'Main theorems' }).getByText('shaky').click();
  expect(await boxes()).toEqual(['fails, broken', 'shaky, rests on an admit']);
  const left = await page.locator('#what-is-left').textContent();
  for (const text of [`held by server ${repo.pid}`, 'n <= n + 1', HOSTILE, 'has type "True"'])
    expect(left).toContain(text);
  expect(await page.locator('#changes .diff code').allInnerTexts()).toEqual([
    '-Lemma open n : n <= n + 0. Admitted.\n',
    '+Lemma open n : n <= n + 1. Admitted.\n',
  ]);
  expect(await page.locator('#build').innerText()).toMatch(/longest path[^]*A\.v[^]*B\.v/);
  expect([troubles, await page.locator('img').count()]).toEqual([[], 0]);
});

test('a large graph is folded by file, and can be explored by keyboard in the dark', async ({ skip }) => {
  const chain = (name, first) =>
    Array.from(
      { length: 30 },
      (_, at) => `Lemma ${name}${at} : True. Proof. exact ${at ? name + (at - 1) : first}. Qed.`,
    );
  const folder = tree({
    _CoqProject: '-Q . P\n',
    'A.v': lines(...chain('a', 'I')),
    'B.v': lines('Require Import P.A.', ...chain('b', 'a29')),
  });
  const { page, troubles, boxes } = await opened(folder, skip, [], { colorScheme: 'dark' });
  expect(await boxes()).toEqual(['A.v (30), proved, folded', 'B.v (29), proved, folded', 'b29, proved']);
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
  for (let presses = 0; presses < 20 && !(await focused())?.startsWith('B.v'); presses++)
    await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect.poll(focused).toBe('b28, proved');
  expect(await boxes()).toContain('B.v (9), proved, folded');
  const scale = async () => Number(/scale\((.*)\)/.exec(await page.locator('svg > g').getAttribute('transform'))[1]);
  const before = await scale();
  await page.keyboard.press('+');
  expect(await scale()).toBeGreaterThan(before);
  await page.getByRole('searchbox').pressSequentially('a7');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.locator('.details').innerText()).toContain('Lemma a7 : True.');
  expect([troubles, await page.evaluate(() => getComputedStyle(document.body).backgroundColor)]).toEqual([
    [],
    'rgb(20, 23, 28)',
  ]);
});

test('Markdown sums it up for a pull request', () => {
  const text = report(tree(FILES), '--format', 'markdown');
  for (const line of [
    '## 2 of 8 proofs proved',
    '| `.` | 2 | 3 | 2 | 1 | 0 |',
    '| `clean` | ✓ proved | `P.A.oracle` |',
    '| `fails` | `A.v:5` | broken |  |',
  ])
    expect(text.split('\n')).toContain(line);
});

test('it overwrites no source, and names a theorem that is not there', () => {
  const folder = tree({ 'A.v': 'Theorem main : True. Proof. exact I. Qed.' });
  const errorOf = (...words) => run(prover, 'env', argumentsFor(folder, words), folder.root).stderr;
  expect([errorOf('--output', 'A.v'), errorOf('--theorem', 'mian')]).toEqual([
    expect.stringContaining('overwrite'),
    expect.stringContaining('main'),
  ]);
});

test('no way of hiding an admit makes a theorem count as proved', () => {
  const [bad, signature] = ['Lemma p : 1 = 2. Admitted.', 'Module Type S. Axiom p : 1 = 2. End S.'];
  const program = 'Require Import Program. Local Obligation Tactic := idtac. Program Definition d : {n | n = 2} := 1.';
  const ways = [
    [`${program} Next Obligation. Admitted.`, 'proj2_sig d'],
    [`${program} Admit Obligations.`, 'proj2_sig d'],
    [`${program} Next Obligation. exact I. Qed.`, 'proj2_sig d'],
    [`${bad} ${program} Next Obligation. exact p. Qed.`, 'proj2_sig d'],
    [`Module Type E. End E. Module U. End U. Module F (X : E). ${bad} End F. Module M := F U.`, 'M.p'],
    [`${signature} Module U. ${bad} End U. Module F (X : S) : S. Definition p := X.p. End F. Module M := F U.`, 'M.p'],
    [`${signature} Module U. ${bad} End U. Module M : S := U.`, 'M.p'],
    [`Module Type T. ${bad} End T. Module M. Include T. End M.`, 'M.p'],
  ];
  const files = ways.map(([text, term], at) => [
    `W${at}.v`,
    lines(text.replaceAll('. ', '.\n'), `Theorem t${at} : 1 = 2. Proof. exact (${term}). Qed.`),
  ]);
  const nested = 'Set Nested Proofs Allowed.\nTheorem t8 : 1 = 2.\nLemma p : 1 = 2. Admitted.\nexact p. Qed.\n';
  const text = report(
    tree({ _CoqProject: '-Q . P\n', ...Object.fromEntries(files), 'N.v': nested }),
    '--format',
    'markdown',
  );
  expect(text.match(/^\| `t\d` \| [^|]*/gm).sort()).toEqual(
    [...'012345678'].map((at) => `| \`t${at}\` | ◐ rests on an admit `),
  );
  expect(text).toMatch(/^## 0 of/);
});

test.for([
  [
    'a section left open',
    { 'A.v': 'Section S.\nLemma b : True. Proof. exact I. Qed.\n' },
    /needs to be closed|not closed/,
  ],
  ['an obligation', { 'A.v': 'Require Import Program.\nProgram Definition p : {n | n > 5} := 0.\n' }, /obligation/i],
  ['a cycle', { 'A.v': 'Require P.B.\n', 'B.v': 'Require P.A.\n' }, /cycle|circle|each other/i],
])('%s is an error in the headline', ([, files, error]) => {
  const text = report(tree({ _CoqProject: '-Q . P\n', ...files }), '--format', 'markdown');
  expect(text).toMatch(/^## .*errors? outside them/);
  expect(text.split('### Errors')[1]).toMatch(error);
});

test('a theorem rests only on the part of a module, and the obligations, that it uses', async ({ skip }) => {
  const text = lines(
    'Require Import Program.',
    'Module Type S. End S.',
    'Module Type T. Parameter p : 4 = 4. End T.',
    'Declare Module D : T.',
    'Module F (X : S).',
    'Lemma good : True. Proof. exact I. Qed.',
    'Lemma todo : False. Admitted.',
    'End F.',
    'Module E. End E.',
    'Module N := F E.',
    'Program Definition five : {n | n > 5} := 0.',
    'Admit Obligations.',
    'Program Definition six : {n | n > 6} := 0.',
    'Next Obligation. Admitted.',
    'Theorem sound : True. Proof. exact N.good. Qed.',
    'Theorem shaky : False. Proof. exact N.todo. Qed.',
    'Theorem main : proj1_sig five > 5 /\\ 4 = 4. Proof. exact (conj (proj2_sig five) D.p). Qed.',
  );
  const folder = tree({ _CoqProject: '-Q . P\n', 'A.v': text });
  expect(report(folder, '--format', 'markdown')).toMatch(/`shaky` \| ◐[^]*`sound` \| ✓ proved/);
  const boxes = (await (await opened(folder, skip, ['--theorem', 'main'])).boxes()).join('\n');
  expect(boxes).toMatch(/D\.p.*axiom/);
  expect(boxes).not.toMatch(/six|Require/);
  const copied = (await (await opened(folder, skip, ['--theorem', 'shaky'])).boxes()).join('\n');
  expect(copied).toMatch(/F\.todo.*admitted[^]*N\.todo.*admitted/);
});

test('the summary names the findings that are folded under another', () => {
  const text = (proof) => lines(...[...'abcdefghijkl'].map((name) => `Lemma ${name} : True. ${proof}`));
  const folder = tree({ _CoqProject: '-Q . P\n', 'A.v': text('Admitted.') });
  commit(folder.root);
  folder.write('A.v', text('constructor. Qed.'));
  expect(report(folder, '--format', 'markdown', '--since', 'HEAD')).toContain('and 11 more: `b`');
});

test('what imports a broken proof is listed like any other file', () => {
  const folder = tree({
    _CoqProject: '-Q . P\n',
    'A.v': 'Lemma bad : 1 = 2. Proof. reflexivity. Qed.\n',
    'B.v': lines('Require P.A.', 'Lemma t : 3 = 4. reflexivity. Qed.', 'Lemma q : True. admit. Qed.', 'Check nope.'),
  });
  const text = report(folder, '--format', 'markdown');
  expect(text).toContain('0 of 3 proofs proved, and 1 error outside them');
  expect(text.match(/^\| `\w+` \| `.\.v:\d` \| broken/gm)).toHaveLength(3);
});

test.for([
  [
    'a definition that fails, and hides an older one',
    {
      'A.v': 'Definition p := True.',
      'B.v': lines('Require Import P.A.', 'Definition p := nope.', 'Theorem t : p. exact I. Qed.'),
    },
    /`t` \| ◐ rests on an admit \| `(?:P.B.)?p, which fails`/,
  ],
  [
    'a variable with the name of a definition that fails',
    { 'A.v': lines('Definition p := nope.', 'Theorem t (p : nat) : p = p. reflexivity. Qed.') },
    /`t` \| ✓ proved/,
  ],
  [
    'an obligation that is never begun',
    {
      'A.v': lines(
        'Theorem t : True. exact I. Qed.',
        'Require Import Program.',
        'Program Definition o : {n | n > 5} := 0.',
      ),
    },
    /`t` \| \? not checked[^]*`o_obligation_1` \| `A.v:3` \| not started/,
  ],
  ['an axiom that fails', { 'A.v': lines('Axiom z : nope.', 'Axiom y : True.') }, /### Axioms(?![^]*`z`)[^]*`y`/],
  [
    'two proofs on one line',
    { 'A.v': lines('Lemma a : True. exact I. Qed. Lemma b : False. exact I. Qed.', 'Theorem t : True. exact a. Qed.') },
    /^## 2 of 3 proofs proved\n/,
  ],
  [
    'an import with a broken proof and a broken command',
    {
      'A.v': lines('Lemma a : False. exact I. Qed.', 'Check nope.'),
      'B.v': lines('Require P.A.', 'Lemma b : False. exact I. Qed.'),
    },
    /and 1 error outside[^]*`b` \| `B.v:2` \| broken/,
  ],
  [
    'a failure below a sealed module',
    {
      'A.v': lines(
        'Lemma a : False. exact I. Qed.',
        'Module Type S. Parameter p : True. End S.',
        'Module M : S. Lemma p : True. Admitted. End M.',
        'Theorem t : nope. auto. Qed.',
      ),
    },
    /`t` \| ✗ broken/,
  ],
  [
    "a functor's theorem",
    {
      'A.v': lines(
        'Module Type S. Parameter p : False. End S.',
        'Module F (X : S).',
        'Theorem t : False. exact X.p. Qed.',
        'End F.',
      ),
    },
    /`F.t` \| ✓ proved \| `the parameters of P.A.F`/,
  ],
])('the summary is right about %s', ([, files, expected]) => {
  expect(report(tree({ _CoqProject: '-Q . P\n', ...files }), '--format', 'markdown')).toMatch(expected);
});

test('the search finds a constructor, and a full path', async ({ skip }) => {
  const text = lines('Inductive even := zero.', 'Theorem t : True. exact I. Qed.');
  const { page } = await opened(tree({ _CoqProject: '-Q . P\n', 'A.v': text }), skip);
  for (const query of ['zero', 'P.A.even']) {
    await page.getByRole('searchbox').fill(query);
    expect(await page.getByRole('search').getByRole('button').allTextContents()).toEqual([
      expect.stringContaining('even'),
    ]);
  }
});
