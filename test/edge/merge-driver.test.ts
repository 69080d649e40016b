// git itself merges sources by declaration, once the driver is installed.
import { expect, test } from 'vitest';
import { SERVER } from '../../scripts/lib/client.mjs';
import { branches } from '../support/branches';
import { outside } from '../support/builds';
import { lines } from '../support/project';

const NAME = "it's a/A.v";

async function installed(...versions) {
  const repo = await branches(...versions.map((text) => ({ [NAME]: text })));
  for (let times = 0; times < 2; times++)
    outside(process.execPath, [SERVER, '--no-store', 'merge-driver', '--install'], repo.root);
  expect([repo.read('.git/info/attributes'), repo.git('status', '--porcelain')]).toEqual(['*.v merge=rocq\n', '']);
  return repo;
}

test('a lemma that is proved twice merges', async () => {
  const text = (script) => lines('Lemma a : True.', script);
  const repo = await installed(text('Admitted.'), text('intros. auto. Qed.'), text('auto. Qed.'));
  repo.git('merge', '--no-edit', 'theirs');
  expect(repo.read(NAME)).toBe(text('auto. Qed.'));
});

test('two definitions are left between markers, and the rest is merged', async () => {
  const text = (a, b) => `Definition a := ${a}. Definition b := ${b}.\n`;
  const repo = await installed(text(0, 0), text(1, 0), text(2, 3));
  expect(() => repo.git('merge', 'theirs')).toThrow('definition: a');
  expect(repo.read(NAME)).toBe(
    lines(
      '<<<<<<< ours',
      'Definition a := 1.',
      '=======',
      'Definition a := 2.',
      '>>>>>>> theirs',
      'Definition b := 3.',
    ),
  );
});
