// The judge: `coqc` on a clean copy, and what `coqtop` then prints of every declaration. It shares no code with the server.
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { run } from '../../scripts/lib/provers.mjs';
import { withTree } from '../lib/scratch.mjs';

const LOAD_PATH = ['-Q', 'lib', 'Lib', '-Q', 'app', 'App'];
const END = 'end_of_answer';
const libraryOf = (file) => file.replace(/^(\w)(\w+)\/(\w+)\.v$/, (_, a, b, stem) => `${a.toUpperCase()}${b}.${stem}`);

/** The sources that the project's own lists name. */
function builtIn(files) {
  const lists = Object.entries(files).filter(([name]) => /(?:_CoqProject|Make)$/.test(name));
  if (!lists[0]) return Object.keys(files).filter((name) => name.endsWith('.v'));
  return lists.flatMap(([name, text]) => (text.match(/^\S+\.v$/gm) ?? []).map((file) => join(dirname(name), file)));
}

/** Under `Load`, Rocq lists what `abstract` has proved as an axiom, and so hides what that rests on. */
function withoutLoads(files) {
  const inlined = (name, text) =>
    text.replace(/^Load (\w+)\./gm, (all, part) => files[join(dirname(name), `${part}.v`)] ?? all);
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [name, inlined(name, text)]));
}

/** Without the names of files, which a move changes, or the levels that are not a declaration's own. */
function plain(text) {
  return text
    .replace(/^Fetching opaque.*$|^Arguments .*$|\(\*[^]*?\*\)/gm, '')
    .replace(/@\{(?:[^{}]*\.[^{}]*|Set\+1|)\}/g, '')
    .replace(/\b(?:(?:Lib|App)\.)?(?:[ABC]|New\d+)\.(?=\w)/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** `failing` are the files that coqc refuses. If there are none, `facts` has each name's type, body and assumptions. */
export function judge(prover, files, { values, proofs, premises, computed, observer, typings }, statements = {}) {
  return withTree(withoutLoads(files), (root) => {
    const built = builtIn(files);
    const sorted = run(prover, 'coqdep', ['-sort', ...LOAD_PATH, ...built], root).stdout.split(/\s+/);
    const order = [...new Set([...sorted.filter((file) => built.includes(file)), ...built])];
    const failing = order.filter((file) => !run(prover, 'coqc', ['-q', ...LOAD_PATH, file], root).ok);
    if (failing[0]) return { failing };

    const results = new Map(computed.map((entry) => entry.split(/ (.*)/)));
    const names = [...values, ...proofs, ...premises, ...results.keys()];
    const questions = names.flatMap((name) => [
      `About ${name}.`,
      values.includes(name)
        ? `Print ${name}.`
        : results.has(name)
          ? `Eval cbv beta delta [${name} proj1_sig] iota in (${results.get(name)}).`
          : '',
      `Print Assumptions ${name}.`,
      statements[name]
        ? `Definition old : ${statements[name]} := ltac:(intros; eapply @${name}; eassumption). Check old. Reset old.`
        : '',
    ]);
    const input = [
      ...order.map((file) => `Require Import ${libraryOf(file)}.`),
      ...observer,
      'Set Printing All. Set Printing Universes. Set Printing Width 100000.',
      ...['', ...questions, ...typings.map((each) => `Check (${each}).`)].map(
        (question) => `${question} Locate ${END}.`,
      ),
    ].join('\n');
    const { stdout } = spawnSync('coqtop', ['-q', ...LOAD_PATH], {
      cwd: root,
      input,
      encoding: 'utf8',
      env: { PATH: prover.path },
    });
    const answers = stdout.split(`No object of basename ${END}`).slice(1);
    const facts = names.flatMap((name, index) => {
      // Rocq names a scheme's variables after its type, which may be renamed.
      const [about, body, assumed, applied] = answers
        .slice(4 * index, 4 * index + 4)
        .map((answer) => (name.endsWith('_rect') ? answer.replace(/(?<![\w{.])[a-z]\d?\b/g, 'x') : answer));
      const type = /^\S+ : (.*)$/.exec(plain(about.trim().split('\n\n')[0]))?.[1];
      if (!type && !premises.includes(name)) throw new Error(`The judge cannot see ${name}: ${about}\n${input}`);
      const assumptions = [...assumed.matchAll(/^(\S+)\s+:/gm)]
        .map(([, each]) => plain(each))
        .filter((each) => !each.startsWith('Any'));
      const isAdmitted = !/ is (?:transparent|opaque)|Expands to: Inductive/.test(about) && assumptions.includes(name);
      const fact = {
        type,
        body: plain(body),
        assumptions,
        isAdmitted,
        givesOld: applied.includes('old'),
        isPremise: premises.includes(name),
      };
      return type ? [[name, fact]] : [];
    });
    const holding = typings.filter((_, index) => answers[questions.length + index].trim());
    const typed = { type: '', body: '', assumptions: [] };
    return { failing, facts: new Map([...facts, ...holding.map((each) => [each, typed])]) };
  });
}

/** Why `now` says less or rests on more than `old`, and the proofs that only have another type. */
export function differences(old, now, { renamed = (text) => text, mayAssume = '' } = {}) {
  const [weaker, retyped] = [[], {}];
  const before = new Map([...old].map(([name, fact]) => [renamed(name), fact]));
  for (const [name, was] of before) {
    const is = now.get(name);
    if (!is) weaker.push(`${name} has gone`);
    else if (renamed(was.body) !== is.body) weaker.push(`${name} has another value: ${is.body}`);
    else if (renamed(was.type) !== is.type && is.isAdmitted) weaker.push(`${name} admits something else`);
    else if (renamed(was.type) !== is.type) retyped[name] = renamed(was.type).replace(/@\{[^}]*\}/g, '');
    if (!is || was.isAdmitted) continue;
    // An admitted lemma or obligation may be proved from what was assumed before.
    const beneath = (each) => now.get(each)?.assumptions ?? ['todo'];
    const allowed = was.assumptions.map(renamed).flatMap((each) => [each, ...beneath(each)]);
    const gained = is.assumptions.filter((each) => !allowed.includes(each) && each !== mayAssume);
    if (gained[0]) weaker.push(`${name} rests on ${gained}`);
  }
  for (const [name, { isPremise }] of now) if (isPremise && !before.has(name)) weaker.push(`${name} is a new premise`);
  return { weaker, retyped };
}
