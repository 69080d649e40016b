// Makes real commits that rename, move, split or merge with the refactoring tools alone, and has Rocq judge the result:
// it must build, and declare the same full names with the same types as the maintainer's commit.
// Usage: reshapes.mjs LIST CLONES [COMMIT...] [--sides] [--keep FOLDER]
// LIST is a JSON array of {repository, commit, kind, prover, flags, calls}, where a call is [tool, arguments].
// CLONES has a clone of each repository OWNER/NAME, as NAME. --sides only builds each commit and its parent.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, normalize, relative } from 'node:path';
import { parseArgs } from 'node:util';
import { provers, run } from '../scripts/lib/provers.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const TOOLS = ['rename_symbol', 'move_declaration', 'delete_lemma'];
const IMPORTERS = 2;

const options = { sides: { type: 'boolean' }, keep: { type: 'string' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const [list, clones, ...only] = positionals;
if (!clones) throw new Error('Name a list of commits and a folder of clones.');

function must(prover, program, words, folder) {
  const { ok, stdout, stderr } = run(prover, program, words, folder);
  if (!ok) throw new Error(`${program}: ${stderr.slice(-600).trim()}`);
  return stdout;
}

function sourcesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /^[^.].*\.v$/.test(name));
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

const projectOf = (flags, sources) => `${flags}\n-arg -w -arg -all\n${Object.keys(sources).join('\n')}\n`;

/** The sources of a commit, and pairs of a file and one that it imports. */
function sideOf({ prover, flags, clone }, commit) {
  return withTree({}, (folder) => {
    must(prover, 'git', ['clone', '-q', '--shared', '--no-checkout', clone, folder]);
    must(prover, 'git', ['checkout', '-qf', commit], folder);
    const sources = sourcesIn(folder);
    writeFileSync(join(folder, '_CoqProject'), projectOf(flags, sources));
    const rules = run(prover, 'coqdep', ['-f', '_CoqProject'], folder).stdout.matchAll(/^(\S+\.v)o .*?:(.*)/gm);
    const imports = [...rules].flatMap(([, file, needs]) =>
      (needs.match(/\S+\.v(?=o\b)/g) ?? []).map((need) => [normalize(file), normalize(need)]),
    );
    return { sources, imports };
  });
}

/** Both sides, cut down to the changed files, all that they import, and the shortest importers that need no more. */
async function sidesOf(entry) {
  const sides = [await sideOf(entry, `${entry.commit}^`), await sideOf(entry, entry.commit)];
  const [before, after] = sides.map(({ sources }) => sources);
  const imports = sides.flatMap((side) => side.imports);
  const needs = (file) => imports.filter(([importer]) => importer === file).map(([, need]) => need);
  const changed = Object.keys({ ...before, ...after }).filter((file) => before[file] !== after[file]);
  const kept = new Set(changed);
  for (const file of kept) for (const need of needs(file)) kept.add(need);
  const importers = Object.keys(before)
    .filter((file) => !kept.has(file) && needs(file).some((need) => changed.includes(need)))
    .filter((file) => needs(file).every((need) => kept.has(need)))
    .sort((one, other) => before[one].length - before[other].length);
  for (const file of importers.slice(0, IMPORTERS)) kept.add(file);
  return [before, after].map((side) => Object.fromEntries(Object.entries(side).filter(([file]) => kept.has(file))));
}

function libraryOf(flags, file) {
  const [, folder, prefix] = [...flags.matchAll(/-[QR] (\S+) (\S+)/g)].findLast(
    ([, each]) => !relative(each, file).startsWith('..'),
  ) ?? [file, dirname(file)];
  return [prefix, ...relative(folder, file).slice(0, -2).split('/')].filter(Boolean).join('.');
}

/** Builds `sources` in `folder`, over what was built there before, and lists each library, and each name with its type. */
function declarationsOf({ prover, flags }, folder, sources) {
  const old = sourcesIn(folder);
  for (const file of Object.keys(old).filter((each) => old[each] !== sources[each]))
    for (const ending of ['', 'o', 'os', 'ok']) rmSync(join(folder, file + ending), { force: true });
  for (const file of Object.keys(sources).filter((each) => old[each] !== sources[each])) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), sources[file]);
  }
  writeFileSync(join(folder, '_CoqProject'), projectOf(flags, sources));
  must(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], folder);
  must(prover, 'make', [], folder);

  // Search has the inductive types and constructors, and Print Namespace also has the constants that Search hides.
  const libraries = Object.keys(sources).map((file) => libraryOf(flags, file));
  const script = [
    ...libraries.map((library) => `Require ${library}.`),
    'Set Printing All. Set Printing Width 1000000. Set Printing Depth 1000000.',
    ...libraries.map((library) => `Locate Library ${library}. Search _ inside ${library}. Print Namespace ${library}.`),
  ];
  writeFileSync(join(folder, '.list.v'), script.join('\n'));
  const paths = flags.match(/-[QR] \S+ \S+/g).flatMap((flag) => flag.split(' '));
  const printed = must(prover, 'coqtop', ['-q', '-batch', '-w', '-all', ...paths, '-l', './.list.v'], folder);
  const parts = printed.split(/^(\S+) has been loaded from file\s+\S+/m).slice(1);
  if (parts.length !== 2 * libraries.length) throw new Error('coqtop has not listed every library.');
  const lines = (text) => text.replace(/\n[ \t]+/g, ' ').match(/^\S+: .*/gm) ?? [];
  return new Set(parts.flatMap((part, at) => (at % 2 ? lines(part).map((line) => `${parts[at - 1]} ${line}`) : part)));
}

/** The sources after the calls. */
function resultOf({ prover, flags, commit, calls }, sources) {
  return withTree({ ...sources, _CoqProject: projectOf(flags, sources) }, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      try {
        for (const [tool, args] of calls) {
          if (!TOOLS.includes(tool)) throw new Error(`${tool} is no refactoring.`);
          const { status, text } = await call(tool, args);
          if (status !== 'ok') throw new Error(`${tool} ${JSON.stringify(args)}\n${text.replaceAll(`${root}/`, '')}`);
        }
        return sourcesIn(root);
      } finally {
        if (values.keep) cpSync(root, join(values.keep, commit), { recursive: true });
      }
    }),
  );
}

/** Throws unless the commit is made. */
async function judge(entry) {
  if (!entry.prover || !existsSync(entry.clone)) throw new Error('Its prover or its clone is missing.');
  const [before, after] = await sidesOf(entry);
  await withTree({}, async (folder) => {
    const [parent, theirs] = [before, after].map((sources) => declarationsOf(entry, folder, sources));
    const lacking = (sign, some, others) =>
      [...some].filter((line) => !others.has(line)).map((line) => `${sign} ${line.slice(0, 300)}`);
    const differences = (ours) => [...lacking('missing', theirs, ours), ...lacking('extra', ours, theirs)];
    if (!differences(parent)[0]) throw new Error('The parent already declares the same.');
    if (values.sides) return;
    const left = differences(declarationsOf(entry, folder, await resultOf(entry, before)));
    if (left[0]) throw new Error([`${left.length} differences`, ...left.slice(0, 8)].join('\n'));
  });
}

const entries = JSON.parse(readFileSync(list, 'utf8')).filter(
  ({ commit }) => !only[0] || only.some((start) => commit.startsWith(start)),
);
let passed = 0;
for (const entry of entries) {
  const started = performance.now();
  const [prover, clone] = [provers(entry.prover)[0], join(clones, basename(entry.repository))];
  const fault = await judge({ ...entry, prover, clone }).catch((error) => error.message);
  if (!fault) passed++;
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`${fault ? 'FAIL' : 'ok  '} ${entry.repository}@${entry.commit.slice(0, 8)} ${entry.kind}, ${seconds} s`);
  if (fault) console.log(fault.replace(/^/gm, '     '));
}
console.log(`${passed} of ${entries.length} ${values.sides ? 'build on both sides' : 'are made'}.`);
