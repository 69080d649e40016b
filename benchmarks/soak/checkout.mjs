// A git checkout whose library differs between two commits, with a file in which every server makes its edits.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { run } from '../../scripts/lib/provers.mjs';

export const LEMMAS_EACH = 4;

const LAST_LINE = '(* end *)\n';
/** A's proof holds only where `c` is 1. */
const FILES = {
  _CoqProject: '-Q . P\nA.v\nB.v\nC.v\n',
  '.gitignore': '*.vo\n*.vo[sk]\n*.glob\n.*.aux\nMakefile*\n.Makefile.d\nWork.v\n',
  'A.v': 'Require Import P.B.\nLemma a : b = 1.\nProof. reflexivity. Qed.\n',
  'B.v': 'Require Export P.C.\nDefinition b := c.\n',
};

export function checkouts(prover, parent, servers) {
  const [main, ...others] = ['main', 'first', 'second'].map((name) => join(parent, name));
  const git = (...args) => {
    const settings = ['user.name=Soak', 'user.email=soak@example.com', 'commit.gpgsign=false'];
    const { ok, stderr } = run(prover, 'git', [...settings.flatMap((each) => ['-c', each]), ...args], main);
    if (!ok) throw new Error(stderr);
  };
  mkdirSync(main);
  git('init', '-q');
  for (const value of [2, 1]) {
    for (const [name, text] of Object.entries({ ...FILES, 'C.v': `Definition c := ${value}.\n` }))
      writeFileSync(join(main, name), text);
    git('add', '-A');
    git('commit', '-qm', `c is ${value}`);
    git('tag', `c${value}`);
  }
  for (const folder of others) git('worktree', 'add', '-q', '--detach', folder);
  return [main, ...others].map((folder) => new Checkout(prover, folder, servers));
}

class Checkout {
  /** A new object after each checkout, and undefined during one. */
  branch = { value: 1 };
  /** Whether each edit should be in the file. Undefined where its server was killed before it said. */
  marks = new Map();

  constructor(prover, folder, servers) {
    Object.assign(this, { prover, folder });
    const names = Array.from({ length: servers * LEMMAS_EACH }, (_, n) => `l${n % servers}_${Math.floor(n / servers)}`);
    const lemmas = names.map((name) => `(* ${name} *)\nLemma ${name} : b = b.\nProof.\nAdmitted.\n\n`);
    writeFileSync(join(folder, 'Work.v'), `Require Import P.B.\n\n${lemmas.join('')}${LAST_LINE}`);
    run(prover, 'coq_makefile', ['-f', '_CoqProject', '-o', 'Makefile'], folder);
  }

  async switchBranch() {
    const value = 3 - this.branch.value;
    this.branch = undefined;
    await this.#start('git', ['checkout', '-q', `c${value}`]);
    this.branch = { value };
  }

  /** It fails on one of the commits. */
  make() {
    return Promise.allSettled([this.#start('make', [])]);
  }

  isTorn() {
    return !this.#work().endsWith(LAST_LINE);
  }

  wrongEdits() {
    const text = this.#work();
    return [...this.marks].flatMap(([mark, wanted]) => {
      const count = text.split(mark).length - 1;
      return count === Number(wanted ?? Math.min(count, 1)) ? [] : [`${mark} stands ${count} times in ${this.folder}`];
    });
  }

  refusedFiles() {
    const runs = [
      ['coqc', 'Work.v'],
      ['coqchk', '-silent', '-norec', 'P.C', '-norec', 'P.B'],
    ].map(([program, ...args]) => run(this.prover, program, ['-Q', '.', 'P', ...args], this.folder));
    return runs.flatMap(({ ok, stderr }) => (ok ? [] : [stderr]));
  }

  strayFiles() {
    return run(this.prover, 'git', ['status', '--porcelain'], this.folder).stdout.split('\n').filter(Boolean);
  }

  #work() {
    return readFileSync(join(this.folder, 'Work.v'), 'utf8');
  }

  #start(program, args) {
    return promisify(execFile)(program, args, { cwd: this.folder, env: { ...process.env, PATH: this.prover.path } });
  }
}
