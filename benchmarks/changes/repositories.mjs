// Git repositories made of real library files: one file in the root `lib`, and files that import it in the root `app`.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Document } from '../../dist/modules/src/syntax/document.js';
import { importsIn, isRequire } from '../../dist/modules/src/syntax/imports.js';
import { encode } from '../../dist/modules/src/syntax/source.js';
import { run } from '../../scripts/lib/provers.mjs';
import { libraryFiles, sample, takingTurns } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { printed } from './printing.mjs';

/** Files that coqc compiles in a few seconds. */
const LARGEST = { stdlib: 20_000, stdpp: 20_000, mathcomp: 41_000, flocq: 24_000 };
const SMALLEST = 4000;
const MOST_IMPORTERS = 2;

export const parse = (text) => new Document(encode(text));

/** Calls `use` with one repository after another, the libraries taking turns, until it returns true. `scale` bounds the files' sizes, and `only` names a library. */
export async function eachRepository(prover, random, { scale, only }, use) {
  const everything = libraryFiles(prover);
  const all = everything
    .filter(({ library, size }) => library.includes(only) && size >= SMALLEST && size <= scale * LARGEST[library])
    .map((file) => ({ ...file, text: withFullImports(file, everything) }));
  for (const file of takingTurns(all, random)) {
    const own = `lib/${basename(file.name)}`;
    const files = {
      'lib/_CoqProject': `-Q . Lib\n${basename(own)}\n`,
      'app/_CoqProject': '-Q ../lib Lib\n-Q . App\n',
      [own]: file.text,
    };
    const done = await withTree(files, async (root) => {
      const repository = new Repository(prover, root, file, own);
      if (!repository.compile(own).ok) return false;
      const importers = all
        .filter((each) => each.library === file.library && each !== file)
        .flatMap((each) => onCopy(each, file));
      for (const { name, text } of sample(importers, random, 2 * MOST_IMPORTERS))
        if (repository.files.length <= MOST_IMPORTERS) repository.adopt(`app/${basename(name)}`, text);
      repository.commit();
      return withServer(root, { prover }, (server) => use(Object.assign(repository, { call: server.call })));
    });
    if (done) return;
  }
  throw new Error('The installed libraries hold too few samples.');
}

/** Flocq's files name each other as only its own build allows. */
function withFullImports({ library, path }, all) {
  const text = readFileSync(path, 'utf8');
  const isOwn = (name) =>
    all.some((each) => each.library === library && each.name.endsWith(`/${name.replaceAll('.', '/')}.v`));
  const each = (verb) => (name) => `${isOwn(name) ? 'From Flocq ' : ''}${verb} ${name}.`;
  return library === 'flocq'
    ? text.replace(/^(Require(?: Import| Export)?) ([\w. ]+)\.$/gm, (_, verb, names) =>
        names.trim().split(/ +/).map(each(verb)).join('\n'),
      )
    : text;
}

/** The importer's text with the copy in place of the installed file, if it requires that. */
function onCopy(importer, { name }) {
  const stem = basename(name, '.v');
  if (!importer.text.includes(stem)) return [];
  const { sentences, source } = parse(importer.text);
  const isFile = (wanted) => name.endsWith(`/${wanted.name.replace(/^(?:Coq|Stdlib)\./, '').replaceAll('.', '/')}.v`);
  const splices = sentences
    .filter((sentence) => isRequire(sentence) && importsIn(sentence).some(isFile))
    .map((sentence) => {
      const verb = /Require(?: Import| Export)?/.exec(sentence.code)[0];
      const line = (wanted) =>
        isFile(wanted)
          ? `From Lib ${verb} ${stem}.`
          : `${wanted.from ? `From ${wanted.from} ` : ''}${verb} ${wanted.name}.`;
      return { start: sentence.start, end: sentence.end, text: importsIn(sentence).map(line).join('\n') };
    });
  return splices[0] ? [{ ...importer, text: Buffer.from(source.splice(splices), 'latin1').toString() }] : [];
}

class Repository {
  constructor(prover, root, origin, file) {
    Object.assign(this, { prover, root, origin, file, files: [file] });
  }

  read(file = this.file) {
    return readFileSync(join(this.root, file), 'utf8');
  }

  write(file, text) {
    writeFileSync(join(this.root, file), text);
  }

  /** Makes splices in the library's file. */
  edit(splices, document = parse(this.read())) {
    this.write(this.file, Buffer.from(document.source.splice(splices), 'latin1'));
  }

  compile(file) {
    return run(this.prover, 'coqc', ['-q', '-Q', 'lib', 'Lib', '-Q', 'app', 'App', file], this.root);
  }

  get printed() {
    return printed(this, this.files);
  }

  glob(file = this.file) {
    return this.read(file.replace(/v$/, 'glob'));
  }

  /** An importer that also reaches the installed file, through another, may not compile. */
  adopt(file, text) {
    if (existsSync(join(this.root, file))) return;
    this.write(file, text);
    if (this.compile(file).ok) this.files.push(file);
    else rmSync(join(this.root, file));
  }

  /** coqc's verdict on a copy of the sources, in the order that coqdep gives. */
  judge(use = () => undefined) {
    const names = this.git('ls-files', '-co', '--exclude-standard', '*.v').trim().split('\n');
    return withTree(
      { 'app/_CoqProject': '', ...Object.fromEntries(names.map((name) => [name, this.read(name)])) },
      (root) => {
        const copy = new Repository(this.prover, root, this.origin, this.file);
        const order = run(this.prover, 'coqdep', ['-sort', '-Q', 'lib', 'Lib', '-Q', 'app', 'App', ...names], root)
          .stdout.trim()
          .split(/\s+/);
        for (const name of order.filter((each) => names.includes(each))) {
          const { ok, stderr } = copy.compile(name);
          if (!ok) return stderr.slice(-400);
        }
        copy.files = names;
        return order.length < names.length ? 'coqdep gives no order' : use(copy);
      },
    );
  }

  git(...words) {
    const { ok, stdout, stderr } = run(
      this.prover,
      'git',
      ['-c', 'user.name=Benchmark', '-c', 'user.email=benchmark@example.com', ...words],
      this.root,
    );
    if (!ok) throw new Error(stderr);
    return stdout;
  }

  commit() {
    this.write('.gitignore', '*.vo*\n*.glob\n.*.aux\n.*.cache\n');
    this.git('init', '-q');
    this.git('add', '-A');
    this.git('commit', '-qm', 'Copy');
  }

  get isUnchanged() {
    return this.git('status', '--porcelain') === '';
  }

  reset() {
    this.git('checkout', '-q', '.');
    this.git('clean', '-qf');
  }
}
