// Seeded properties of the readers of _CoqProject and of dune files.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Memo } from '../../src/files/memo';
import { Snapshot } from '../../src/files/snapshot';
import { buildFilesOf } from '../../src/project/makefile';
import { readProjectFile } from '../../src/project/project-file';
import { parseSexps } from '../../src/project/sexp';
import { encode } from '../../src/syntax/source';
import { failure } from '../../src/tools/outcomes';
import { refusalOf } from '../support/faults';
import { tree } from '../support/project';

const RUNS = { seed: 1, numRuns: 2000 };
const DEEP = 100_000;

const parseProjectFile = (text, path) =>
  readProjectFile(Snapshot.of(new Memo()).with(new Map([[path, encode(text)]])), path);

const soupOf = (pieces) =>
  fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 8 }, fc.string({ unit: 'binary', maxLength: 3 })))
    .chain((words) => fc.constantFrom('', ' ', '\n').map((space) => words.join(space)));

/** The reader may refuse the text, but only by naming the file and one of its lines. */
function expectReadOrRefused(parse, text, path) {
  try {
    parse(text, path);
  } catch (error) {
    if (error.code !== 'bad_project_file') throw error;
    const { summary } = failure(error);
    expect(summary.startsWith(`${path}, line `)).toBe(true);
    expect(Number(/, line (\d+):/.exec(summary)[1])).toBeLessThanOrEqual(text.split('\n').length);
  }
}

describe('_CoqProject', () => {
  const { root, path } = tree({ 'A.v': '', empty: '', loop: '-f loop' });
  const file = path('_CoqProject');

  test('any text is read or clearly refused', () => {
    const words = `-Q -R -I -arg -f -o -w -set - . A.v A.v/x empty Lib A.B a..b " "" ' # = X`.split(' ');
    const property = fc.property(soupOf([...words, '\r\n', '\0', 'n'.repeat(300)]), (text) =>
      expectReadOrRefused(parseProjectFile, text, file),
    );
    fc.assert(property, RUNS);
  });

  test('mappings and arguments come back, however they are laid out', () => {
    const mapping = fc.record({
      folder: fc.constantFrom('a', 'a b', 'a#b', 'é'),
      name: fc.constantFrom('', 'L', 'L.É'),
    });
    const gap = fc.constantFrom(' ', '\t', '\n', '\r\n', ' # -Q "x\n');
    const property = fc.property(fc.array(mapping), gap, (mappings, space) => {
      const words = mappings.flatMap(({ folder, name }) => ['-Q', `"${folder}"`, `"${name}"`]);
      const { flags } = parseProjectFile([...words, '-arg', `"-set 'Printing All'"`].join(space), file);
      expect(flags.loadPath).toEqual(
        mappings.map(({ folder, name }) => ({ flag: '-Q', folder: `${root}/${folder}`, name })),
      );
      expect(flags.options).toEqual([['-set', 'Printing All']]);
    });
    fc.assert(property, { ...RUNS, numRuns: 200 });
  });

  test('a file that includes itself is refused', () => {
    expect(refusalOf(() => parseProjectFile('-f loop', file))).toMatch(/loop, line 1: cannot include loop/);
  });

  test('100,000 files, comments and arguments are read to the end', () => {
    const { listed, flags } = parseProjectFile(`${'A.v # (\n'.repeat(DEEP)}-arg "${'-w x '.repeat(DEEP)}"`, file);
    expect([listed.length, flags.options.length]).toEqual([DEEP, DEEP]);
  });

  test('a folder 100,000 deep is read or clearly refused', () => {
    expectReadOrRefused(parseProjectFile, `-Q ${'a/'.repeat(DEEP)} A`, file);
  });
});

describe('dune files', () => {
  test('any text is read or clearly refused', () => {
    const pieces = ['(', '(', ')', ')', '"', '\\', '\\999', '\\\n', '"\\|', ';', '\n', 'name', '%{x}'];
    fc.assert(
      fc.property(soupOf(pieces), (text) => expectReadOrRefused(parseSexps, text, 'dune')),
      RUNS,
    );
  });

  test('what is printed in the manner of dune is read back', () => {
    const { sexp } = fc.letrec((tie) => ({
      sexp: fc.oneof({ maxDepth: 4 }, fc.string({ unit: 'grapheme' }), fc.array(tie('sexp'), { maxLength: 4 })),
    }));
    const escape = (character) =>
      [...Buffer.from(character)].map((byte) => `\\${String(byte).padStart(3, '0')}`).join('');
    const atom = (text) =>
      /^\w+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&').replace(/[^ -~]/gu, escape)}"`;
    const print = (each) => (Array.isArray(each) ? `(${each.map(print).join(' ; ("\n')})` : atom(each));
    fc.assert(
      fc.property(sexp, (each) => void expect(parseSexps(print(each), 'dune')).toEqual([each])),
      RUNS,
    );
  });

  test('100,000 nested parentheses are read, or refused if one is left open', () => {
    let depth = 0;
    for (let [list] = parseSexps('('.repeat(DEEP) + ')'.repeat(DEEP), 'dune'); list; [list] = list) depth++;
    expect(depth).toBe(DEEP);
    expect(refusalOf(() => parseSexps(`\n${'('.repeat(DEEP)}`, 'dune'))).toMatch(
      'dune, line 2: a parenthesis is never closed',
    );
  });
});

test('the cache that lia writes does not decide a build, although the Makefile names it', () => {
  const { path } = tree({ Makefile: 'clean:\n\trm -f .lia.cache flags\n', '.lia.cache': '', flags: '' });
  expect(buildFilesOf(Snapshot.of(new Memo()), [path('Makefile')])).toEqual([path('Makefile'), path('flags')]);
});
