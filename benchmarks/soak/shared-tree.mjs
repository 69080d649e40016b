// Two roots that several servers reshape at once, and a judge of each state in which they leave them.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run } from '../../scripts/lib/provers.mjs';

/** The script of a proof that is broken on purpose, to be repaired. */
export const BROKEN = 'exact typo.';
export const LIBRARIES = ['lib/Base.v', 'lib/Other.v'];
export const workFileOf = (agent) => `app/Work${agent % 2}.v`;
export const markOf = (agent) => `(* agent ${agent} *)\n`;

const FLAGS = ['-Q', 'lib', 'Lib', '-Q', 'app', 'App'];

export class SharedTree {
  /** The lemmas that a reply has called written, and those that one has called finished. */
  written = new Set();
  finished = new Set();
  /** What was acknowledged, and then was not in the tree. */
  lost = new Set();
  #states = new Map();

  /** Each file imports `library`. `records` is the folder in which the servers record an edit to many files. */
  constructor(prover, folder, records, library, agents) {
    Object.assign(this, { prover, folder, records });
    const lemma = (name, statement, script) => `\nLemma ${name} (n : nat) : ${statement}.\nProof. ${script} Qed.\n`;
    const files = {
      '.gitignore': '*.vo\n*.vo[sk]\n*.glob\n',
      'lib/_CoqProject': '-Q . Lib\n',
      'app/_CoqProject': '-Q . App\n-Q ../lib Lib\n',
      'lib/Base.v': `Require Import ${library}.\n${lemma('fact_0', 'n + 0 = n', 'auto.')}${lemma('nomad', '0 + n = n', 'auto.')}`,
      'lib/Other.v': `Require Import ${library}.\n`,
      'app/User.v': `Require Import Lib.Base.\n${lemma('user', 'n + 0 = 0 + n', 'rewrite fact_0. exact (eq_sym (nomad n)).')}`,
    };
    for (let agent = 0; agent < agents; agent++) {
      files[workFileOf(agent)] ??= `Require Import ${library} Lib.Base.\n`;
      files[workFileOf(agent)] += `${lemma(`apart_${agent}`, 'n = n', 'auto.')}\n${markOf(agent)}`;
    }
    this.sources = Object.keys(files).filter((name) => name.endsWith('.v'));
    writeAll(folder, files);
    const settings = ['-c', 'user.name=Soak', '-c', 'user.email=soak@example.com'];
    for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '-m', 'First']])
      run(prover, 'git', [...settings, ...args], folder);
  }

  read(name) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  /** Keeps the tree as it is between two writes, and looks there for all that has been acknowledged. */
  async keepState() {
    const look = () => JSON.stringify(this.sources.map((name) => [name, this.read(name)]));
    const isQuiet = () => !readdirSync(this.records).some((name) => name.startsWith('intent-'));
    let state = look();
    for (; !isQuiet() || state !== look(); state = look()) await sleep(5);
    const files = Object.fromEntries(JSON.parse(state));
    this.#states.set(state, files);
    const text = Object.values(files).join('');
    for (const name of this.written) {
      const endings = [...text.matchAll(new RegExp(`Lemma ${name} [^]*?(Qed|Admitted)\\.`, 'g'))].map(
        (match) => match[1],
      );
      if (endings.length !== 1 || (this.finished.has(name) && endings[0] !== 'Qed')) this.lost.add(name);
    }
  }

  /** Compiles each state that was kept, in another folder. Gives their number, and what `coqc` refuses. */
  judge(scratch) {
    const refusals = [];
    let last = {};
    for (const files of this.#states.values()) {
      const mended = Object.entries(files).map(([name, text]) => [name, text.replaceAll(BROKEN, 'auto.')]);
      writeAll(scratch, Object.fromEntries(mended));
      const order = run(this.prover, 'coqdep', [...FLAGS, '-sort', ...this.sources], scratch).stdout.match(/\S+\.v/g);
      const isDue = (name) => [name, ...LIBRARIES].some((each) => files[each] !== last[each]);
      for (const name of order.filter(isDue)) {
        const { ok, stderr } = run(this.prover, 'coqc', [...FLAGS, name], scratch);
        if (!ok) refusals.push(stderr);
      }
      last = files;
    }
    return { states: this.#states.size, refusals };
  }

  /** Says whether the disk became full. */
  async fillDiskFor(ms, megabytes) {
    const filler = join(this.folder, 'filler');
    try {
      writeFileSync(filler, Buffer.alloc(megabytes << 20, 1));
      return false;
    } catch (error) {
      if (error.code !== 'ENOSPC') throw error;
      return await sleep(ms, true);
    } finally {
      rmSync(filler, { force: true });
    }
  }

  strayFiles() {
    return (
      run(this.prover, 'git', ['ls-files', '--others', '--exclude-standard'], this.folder).stdout.match(/.+/g) ?? []
    );
  }
}

function writeAll(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
