// Times our parsers on each shape of input at one size and at ten times that size. Linear time gives a ratio near 10.
// Usage: node benchmarks/parsers.mjs [PART OF A SHAPE'S NAME]
import { Memo } from '../dist/modules/src/files/memo.js';
import { Snapshot } from '../dist/modules/src/files/snapshot.js';
import { readProjectFile } from '../dist/modules/src/project/project-file.js';
import { parseSexps } from '../dist/modules/src/project/sexp.js';
import { Document } from '../dist/modules/src/syntax/document.js';

const USUAL = 10_000;
const ROUNDS = 5;
/** Quadratic time gives 100. Garbage collection alone can double or triple the 10. */
const WORST_RATIO = 40;

const PROJECT_FILE = '/project/_CoqProject';

const rocq = (text) => new Document(text);
const project = (text) => readProjectFile(Snapshot.of(new Memo()).with(new Map([[PROJECT_FILE, text]])), PROJECT_FILE);
const dune = (text) => parseSexps(text, 'dune');

const SHAPES = [
  ['proofs', rocq, (n) => 'Lemma t : 0 = 0.\nProof. (* easy *) auto. Qed.\n'.repeat(n / 4)],
  ['nested comments', rocq, (n) => `${'(*'.repeat(n)} ${'*) '.repeat(n)}`],
  ['unclosed comments', rocq, (n) => '(* '.repeat(n)],
  ['comments and strings in a sentence', rocq, (n) => `Check ${'(**) "." '.repeat(n)}.`],
  ['nested parentheses', rocq, (n) => `Definition d := ${'('.repeat(n)}0${')'.repeat(n)}.`],
  ['bullets and braces', rocq, (n) => `Goal True. ${'- { '.repeat(n / 2)}`],
  ['unfinished proofs', rocq, (n) => 'Goal True. Check 0. '.repeat(n / 2)],
  ['_CoqProject: files', project, (n) => 'theories/File.v # a comment\n'.repeat(n)],
  ['_CoqProject: arguments', project, (n) => `-arg "${"-w 'a b' ".repeat(n)}"`],
  ['dune: stanzas', dune, (n) => '(rule (deps "a\\n" b)) ; a comment\n'.repeat(n)],
  ['dune: nested parentheses', dune, (n) => '('.repeat(n) + ')'.repeat(n)],
];

/** The least of several rounds, in processor time, so that other work on the machine matters little. */
function milliseconds(parse, text, repeats) {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const before = process.cpuUsage();
    for (let count = 0; count < repeats; count++) parse(text);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / repeats;
  });
  return Math.min(...rounds);
}

const rows = SHAPES.filter(([shape]) => shape.includes(process.argv[2] ?? '')).map(([shape, parse, make]) => {
  const text = make(10 * USUAL);
  const [usual, large] = [milliseconds(parse, make(USUAL), 10), milliseconds(parse, text, 1)];
  const round = (value) => Number(value.toFixed(1));
  return {
    shape,
    'usual ms': round(usual),
    '10x ms': round(large),
    '10x bytes': text.length,
    ratio: round(large / usual),
  };
});
console.table(rows);
process.exitCode = Number(rows.some(({ ratio }) => ratio > WORST_RATIO));
