// What `coqtop` prints of every declaration of a repository, for judges that share no code with the server.
import { spawnSync } from 'node:child_process';
import { basename } from 'node:path';

const END = 'end_of_answer';
const NAME = /[\p{L}_][\p{L}\p{N}_']*(?:\.[\p{L}_][\p{L}\p{N}_']*)+/gu;

/** Sorted lines with each type, and each body that can be unfolded. A name of the repository is `§` and its last part. */
export function printed({ prover, root }, files) {
  const libraries = files.map((file) => `${file.startsWith('lib/') ? 'Lib' : 'App'}.${basename(file, '.v')}`);
  const ask = (questions) => {
    const input = [
      `Require ${libraries.join(' ')}. Set Printing All. Set Printing Width 1000000. Set Printing Depth 1000000. Set Short Module Printing.`,
      ...['', ...questions].map((question) => `${question} Locate ${END}.`),
    ].join('\n');
    const options = { cwd: root, input, encoding: 'utf8', env: { PATH: prover.path }, maxBuffer: 1 << 29 };
    const { stdout } = spawnSync('coqtop', ['-q', '-Q', 'lib', 'Lib', '-Q', 'app', 'App'], options);
    return stdout.split(`No object of basename ${END}`).slice(1, -1);
  };
  const namespaces = ask(libraries.map((library) => `Print Module ${library}. Print Namespace ${library}.`));
  const names = namespaces.flatMap((answer, index) =>
    (
      answer
        .split(`${libraries[index]}:\n`)
        .at(-1)
        .match(/^\S+(?=: )/gm) ?? []
    ).map((name) => `${libraries[index]}.${name}`),
  );
  const abouts = ask(names.map((name) => `About ${name}.`));
  const transparent = names.filter((_, index) => / is (?:basically )?transparent/.test(abouts[index]));
  const stems = files.map((file) => basename(file, '.v'));
  const own = (name) =>
    name
      .split('.')
      .slice(0, -1)
      .some((part) => stems.includes(part))
      ? `§${name.split('.').at(-1)}`
      : name;
  const facts = [...abouts, ...ask(transparent.map((name) => `Print ${name}.`))].map((answer) =>
    answer
      .trim()
      .split(/\n\s*\n|\nArguments /)[0]
      .replace(/\s+/g, ' ')
      .replace(NAME, own),
  );
  if (!namespaces.every((answer) => answer.includes('Module ')) || facts.includes(''))
    throw new Error(`coqtop does not print all of ${libraries}.`);
  // Rocq numbers what has no name, so a move changes the numbers.
  return facts
    .map((fact) => fact.replace(/(?<=Unnamed_thm|_instance_|unnamed_factory_|unnamed_mixin_)\d+/g, ''))
    .sort();
}

/** The first thing that only one side says. */
export function firstDifference(before, after) {
  const [was, is] = [new Set(before), new Set(after)];
  const [gone, come] = [before.find((fact) => !is.has(fact)), after.find((fact) => !was.has(fact))];
  return (gone ?? come) && `Rocq printed ${gone?.slice(0, 300)}\nand now prints ${come?.slice(0, 300)}`;
}
