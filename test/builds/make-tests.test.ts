// The store keeps what Rocq prints in a Makefile's test, and the rest of the recipe still gives the verdict.
import { beforeEach, expect, test } from 'vitest';
import { lacks } from '../support/builds';
import { lines, tree } from '../support/project';
import { machine } from '../support/sharing';

beforeEach(({ skip }) => skip(lacks('make'), 'make is not installed'));

const ONE = lines('     = 1', '     : nat');
const TESTS = ['test/T.v', 'test/U.v'];
const LOAD = 'coqtop -q -batch -Q src Lib';

const clone = (run = `${LOAD} -l $<`, more = {}) =>
  tree({
    'src/B.v': 'Definition b := 1.',
    ...Object.fromEntries(TESTS.map((name) => [name, 'From Lib Require Import B. Compute b.'])),
    'test/T.ref': ONE,
    'test/U.ref': ONE,
    Makefile: lines(
      'all: src/B.vo test/T.vo test/U.vo',
      'src/B.vo: src/B.v',
      '\tcoqc -Q src Lib $<',
      'test/T.vo test/U.vo: %.vo: %.v %.ref src/B.vo',
      `\t${run} | diff - $*.ref && touch $@`,
    ),
    ...more,
  });

test('another clone gets the output, and compares it with its own expectation', async () => {
  const own = machine();
  expect((await own.check(clone())).built).toEqual(['src/B.v', ...TESTS]);
  expect((await own.check(clone())).restored).toEqual(['src/B.v', ...TESTS]);
  const { diagnostics, restored } = await own.check(clone(undefined, { 'test/U.ref': '' }), 'rejected');
  expect(diagnostics).toMatchObject([
    { file: expect.stringContaining('test/U.v'), message: expect.stringContaining('<      = 1') },
  ]);
  expect(restored).toEqual(['src/B.v', 'test/T.v']);
});

test("the place of a message is this clone's own", async () => {
  const own = machine();
  const placed = () =>
    clone(`${LOAD} -q -test-mode -l $< | sed "s|$(CURDIR)|HERE|" > $*.log; cat $*.ref`, {
      'test/T.v': 'Fail Check nope.',
    });
  const [first, second] = [placed(), placed()];
  await own.check(first);
  expect((await own.check(second)).restored).toContain('test/T.v');
  expect(second.read('test/T.log')).toContain('File "HERE/test/T.v"');
});

test.for([
  ['another import', undefined, { 'src/B.v': 'Definition b := 2.' }],
  ['another source', undefined, { 'test/T.v': 'Compute 2.' }],
  ['another flag', `${LOAD} -set 'Printing All' -l $<`, {}],
  ['a source that the recipe rewrites', `echo 'Compute 2.' > $< && ${LOAD} -l $<`, {}],
])('the output does not serve %s', async ([, run, more]) => {
  const own = machine();
  await own.check(clone());
  const server = await own.serve(clone(run, more));
  expect((await server.call('check_project')).status).not.toBe('ok');
});

test.for([
  ['reads a file that is no input', `${LOAD} -l ./_more/first.v -l $<`, { '_more/first.v': '' }],
  ["may read the user's own commands", 'coqtop -batch -Q src Lib -l $<', {}],
  ['sets a search path', `COQPATH=/nowhere ${LOAD} -l $<`, {}],
  [
    'writes a file, although the recipe removes it',
    `(${LOAD} -l $<; rm -f log.out)`,
    { 'test/T.v': 'Compute 1. Redirect "log" Check 0.' },
  ],
])('the output is not kept if the run %s', async ([, run, more]) => {
  const own = machine();
  await own.check(clone(run, more));
  expect((await own.check(clone(run, more))).built).toContain('test/T.v');
});

test('a failure is reported although the recipe rewrites a library each time', async () => {
  const folder = clone(`(cd vendor/V && coqc -Q . V X.v) && COQPATH=vendor ${LOAD} -l $<`, {
    'vendor/V/X.v': 'Definition e := 2.',
    'test/T.v': 'From V Require Import X. Compute e.',
  });
  expect((await machine().check(folder, 'rejected')).diagnostics).toMatchObject([
    { message: expect.stringContaining('make fails') },
  ]);
});
