// Random edits and calls on a warm server, each held against the judge.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../scripts/lib/provers.mjs';
import { seeded } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { differences, judge } from './judge.mjs';
import { Model, pick, wordOf } from './repository.mjs';

/** One repository. Between two cases it builds, and is committed. Each case gives what is wrong and what happened, or nothing if it does not apply. */
class Session {
  #names = 0;

  constructor(prover, random, model, root, call) {
    Object.assign(this, { prover, random, model, root, call, files: model.files });
  }

  git(...words) {
    return run(this.prover, 'git', ['-c', 'user.name=Case', '-c', 'user.email=case@example.com', ...words], this.root)
      .stdout;
  }

  read() {
    const names = this.git('ls-files', '-co', '--exclude-standard')
      .trim()
      .split('\n')
      .filter((name) => existsSync(join(this.root, name)));
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(this.root, name), 'utf8')]));
  }

  write(files) {
    const present = this.read();
    for (const name of Object.keys(present)) if (!(name in files)) rmSync(join(this.root, name));
    for (const [name, text] of Object.entries(files))
      if (present[name] !== text) writeFileSync(join(this.root, name), text);
  }

  judge(files, statements, names = this.model.names) {
    return judge(this.prover, files, names, statements);
  }

  /** Keeps the files if they build, and otherwise goes back. */
  settle(files, { facts }) {
    if (!facts) return this.write(this.files);
    Object.assign(this, { files, facts });
    this.git('add', '-A');
    this.git('commit', '-qm', 'Case');
  }

  get sources() {
    return Object.keys(this.files).filter((name) => /\/[A-Z]\w*\.v$/.test(name));
  }

  homeOf(name) {
    const declares = new RegExp(`(?:Definition|Lemma|Instance|Inductive|Fixpoint|Inductive \\w+ :=) ${name}\\b`);
    return this.sources.find((file) => declares.test(this.files[file]));
  }

  async edit() {
    const files = this.model.edited(this.files, this.random);
    this.write(files);
    return { files, verdict: await this.judge(files) };
  }

  async check() {
    const file = pick(this.sources, this.random);
    await this.call('check_file', { file });
    const { files, verdict } = await this.edit();
    const edited = this.sources.find((each) => files[each] !== this.files[each]);
    const wrong = [];
    for (const each of new Set([edited ?? file, file])) {
      const { status, text } = await this.call('check_file', { file: each });
      if (status !== (verdict.failing.includes(each) ? 'rejected' : 'ok')) wrong.push(`${each}: ${text}`);
    }
    return { wrong: wrong[0], how: verdict.facts ? 'builds' : 'fails', files, verdict };
  }

  async affected() {
    await this.call('check_project');
    const { files, verdict } = await this.edit();
    const { status, text } = await this.call('check_project', { affected: true });
    // A proof can harm another through its universes alone, which only the exact build shows.
    const exact = status === 'ok' && verdict.failing[0] && (await this.call('check_project'));
    const isWrong = exact ? !/niverse/.test(exact.text) : (status === 'ok') !== !verdict.failing[0];
    return { wrong: isWrong && text, how: exact ? 'universes' : status, files, verdict };
  }

  /** What a warm prover sees on trust, after an edit and a new lemma upstream, it must see after the exact build. */
  async upstream() {
    const file = 'app/C.v';
    return withServer(this.root, { prover: this.prover, flags: ['--build-wait', '0.001'] }, async ({ call }) => {
      await call('check_file', { file });
      const [name, used] = [`name${++this.#names}`, pick(this.model.names.numbers, this.random)];
      const files = this.random() < 0.5 ? this.model.edited(this.files, this.random) : { ...this.files };
      files['lib/B.v'] += `\nLemma ${name} : ${used} = ${used}. Proof. reflexivity. Qed.\n`;
      if (!(await this.judge(files)).facts) return undefined;
      this.write(files);
      const term = `(@${name}, @${pick(this.model.names.plain, this.random)})`;
      const early = await call('inspect_term', { file, term });
      await call('check_file', { file });
      const exact = await call('inspect_term', { file, term });
      const wrong = early.output !== exact.output && `${early.text}\n${exact.text}`;
      return { wrong, how: early.unchecked ? 'on trust' : 'exact', verdict: {} };
    });
  }

  async review() {
    const { files, verdict } = await this.edit();
    const { status, text } = await this.call('review_changes');
    const { weaker = ['it does not build'], retyped = {} } = verdict.facts
      ? differences(this.facts, verdict.facts)
      : {};
    const again = !weaker[0] && Object.keys(retyped)[0] && (await this.judge(files, retyped)).facts;
    const others = again ? Object.keys(retyped) : [];
    const lost = others.filter((name) => !again.get(name).givesOld);
    // A statement that only computation shows to be the same may go either way. One that takes fewer variables may not.
    const isOpen = others.some((name) => again.get(name).type.split(' : ').length >= retyped[name].split(' : ').length);
    const expected = (weaker[0] ?? lost[0]) ? ['rejected'] : isOpen ? ['ok', 'rejected'] : ['ok'];
    return { wrong: !expected.includes(status) && `${[...weaker, ...lost]}\n${text}`, how: status, files, verdict };
  }

  /** An edit that answers `ok` must build and mean the same, and any other must change no byte. */
  async #judgeEdit(result, { names, ...intended } = {}) {
    const files = this.read();
    if (result.status !== 'ok') {
      const changed =
        JSON.stringify(Object.entries(files).sort()) !== JSON.stringify(Object.entries(this.files).sort());
      return {
        wrong: (changed || result.error?.code === 'internal') && result.text,
        how: 'refused',
        files,
        verdict: {},
      };
    }
    const verdict = await this.judge(files, {}, names);
    const { weaker = [`${verdict.failing} fails`], retyped = {} } = verdict.facts
      ? differences(this.facts, verdict.facts, intended)
      : {};
    const unintended = [...weaker, ...Object.keys(retyped).filter((name) => !intended.mayRetype?.(name))];
    return { wrong: unintended[0] && `${unintended}\n${result.text}`, how: 'done', files, verdict };
  }

  async rename() {
    const { plain } = this.model.names;
    const old = pick(plain, this.random);
    const collides = this.random() < 0.3;
    const name = collides
      ? pick([...plain, 'max', 'pred', 'size', 'l', 'k', 'n'], this.random)
      : `name${++this.#names}`;
    const result = await this.call('rename_symbol', { file: this.homeOf(old), symbol: old, new_name: name });
    if (result.status === 'ok' && collides) {
      // The judge knows declarations by their short names, so it sees the result once they are apart again.
      const back = await this.call('rename_symbol', {
        file: this.homeOf(old),
        symbol: `${this.homeOf(old).slice(4, -2)}.${name}`,
        new_name: old,
      });
      if (back.status !== 'ok')
        return { how: 'collided', wrong: (await this.judge(this.read(), {}, NO_NAMES)).failing[0], verdict: {} };
      return { ...(await this.#judgeEdit(back)), how: 'collided' };
    }
    if (result.status === 'ok') this.model.rename(old, name);
    const renamed = (text) => text.replace(wordOf(old), name);
    const outcome = await this.#judgeEdit(result, { renamed });
    // Every name is written once, so a new one can always be given.
    return { ...outcome, wrong: outcome.wrong || (result.status !== 'ok' && !collides && `needlessly ${result.text}`) };
  }

  async move() {
    const name = pick(this.model.names.plain, this.random);
    const file = this.homeOf(name);
    const to = pick(
      [...this.sources.filter((each) => each !== file), `${file.slice(0, 3)}/New${++this.#names}.v`],
      this.random,
    );
    return this.#judgeEdit(await this.call('move_declaration', { file, name, to }));
  }

  async verify() {
    const name = pick(
      this.model.names.plain.filter((each) => this.facts.has(each)),
      this.random,
    );
    const { verified, text } = await this.call('verify_proof', { file: this.homeOf(name), name });
    const wrong =
      verified !== (this.facts.get(name).assumptions.length === 0) && `${this.facts.get(name).assumptions}\n${text}`;
    return { wrong, how: verified ? 'verified' : 'refused', verdict: {} };
  }

  async focus() {
    const name = pick(
      this.model.names.plain.filter((each) => this.model.names.proofs.includes(each)),
      this.random,
    );
    if (!name) return undefined;
    const {
      closed,
      uses_admitted: admitted = [],
      text,
    } = await this.call('focus_proof', { file: this.homeOf(name), name });
    const { isAdmitted, assumptions } = this.facts.get(name);
    const isRight = isAdmitted ? !closed : closed && admitted.length > 0 === assumptions.length > 0;
    return { wrong: !isRight && `${name} ${assumptions}\n${text}`, how: closed ? 'closed' : 'open', verdict: {} };
  }

  async extract() {
    const name = this.model.names.plain.find((each) => this.facts.get(each)?.isAdmitted);
    if (!name) return undefined;
    const [file, lemma] = [this.homeOf(name), `name${++this.#names}`];
    const [{ hash }] = (await this.call('focus_proof', { file, name })).admits;
    const result = await this.call('extract_lemma', { file, name, admit_hash: hash, new_name: lemma });
    const outcome = await this.#judgeEdit(result, {
      mayAssume: lemma,
      mayRetype: (each) => this.facts.get(each).assumptions.includes(name),
    });
    return { ...outcome, verdict: {} };
  }

  async repair() {
    const { verdict } = await this.edit();
    if (verdict.facts) return void this.write(this.files);
    const { status, text } = await this.call('repair_proofs', { search_ms: 1000 });
    const { failing, facts } = await this.judge(this.read());
    const cheats =
      facts && [...facts].some(([name, { assumptions }]) => assumptions[0] && !this.facts.get(name)?.assumptions[0]);
    return {
      wrong: (cheats || (status === 'ok') === failing.length > 0) && `${failing}\n${text}`,
      how: status,
      verdict: {},
    };
  }

  async imports() {
    const file = pick(this.sources, this.random);
    const result = await this.call('profile_file', { file });
    const without = (line) =>
      (result.unused_imports ?? []).reduce(
        (rest, name) => rest.replace(new RegExp(` ${name.split('.').at(-1)}\\b(?!\\.\\w)`), ''),
        line,
      );
    const text = this.files[file]
      .replace(/(?<=Require Import).*$/gm, without)
      .replace(/^From \w+ Require Import\.$/gm, '');
    this.write({ ...this.files, [file]: text });
    return { ...(await this.#judgeEdit(result)), how: result.unused_imports?.[0] ? 'some' : 'none', verdict: {} };
  }
}

const FIRST_EDITS = 10;
const NO_NAMES = { values: [], proofs: [], premises: [], computed: [], observer: [], typings: [] };
const SHARES = {
  check: 6,
  review: 6,
  affected: 4,
  upstream: 2,
  rename: 2,
  move: 2,
  focus: 2,
  verify: 1,
  extract: 1,
  repair: 1,
  imports: 1,
};
const CALLS = Object.entries(SHARES).flatMap(([call, share]) => Array(share).fill(call));

/** Runs `count` cases in the repository that `seed` gives, and tells `onCase` of each. */
export function runCases(prover, seed, count, onCase) {
  const random = seeded('repository', seed);
  const model = new Model(prover, random);
  return withTree(model.files, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const session = new Session(prover, random, model, root, call);
      session.git('init', '-q');
      for (let edits = FIRST_EDITS; !session.facts; edits--) {
        if (edits < 0) throw new Error(`The repository of seed ${seed} does not build.`);
        const files = Array.from({ length: edits }).reduce((some) => model.edited(some, random), model.files);
        session.write(files);
        session.settle(files, await session.judge(files));
      }
      for (let index = 0; index < count;) {
        const kind = pick(CALLS, random);
        const outcome = await session[kind]();
        if (!outcome) continue;
        const { wrong, how, files, verdict } = outcome;
        const shown = wrong && `${wrong}\n${session.git('diff', '-U0')}`;
        onCase({
          seed,
          index: index++,
          kind,
          how,
          system: model.system,
          wrong: shown || undefined,
          files: session.read(),
        });
        session.settle(files, wrong ? {} : verdict);
        if (wrong) return;
      }
    }),
  );
}
