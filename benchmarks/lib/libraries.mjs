// Copies of real libraries, each with the file at its base and one at its top.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { copyOfFolder, copyOfStdpp } from './corpus.mjs';

export const LIBRARIES = {
  stdpp: { base: 'base.v', top: 'gmap', files: (toolchain) => copyOfStdpp(toolchain, ['gmap']) },
  ssreflect: {
    base: 'eqtype.v',
    top: 'binomial',
    // `order.v` does not compile under another name.
    files: (toolchain) =>
      copyOfFolder(toolchain, 'mathcomp/ssreflect/eqtype.v', /(?<=From )mathcomp(?= Require)/g, [
        'order.v',
        'all_ssreflect.v',
      ]),
  },
  flocq: {
    base: 'Raux.v',
    top: 'Core',
    files: (toolchain) => copyOfFolder(toolchain, 'flocq/Core/Raux.v', /(?<=From )Flocq(?= Require)/g),
  },
  compcert: { base: 'AST.v', top: 'Events', files: () => commonOfCompCert(process.env.COMPCERT) },
};

/** Quick to build: the first is proved by hints, and the second by instances. */
export const SMALL_LIBRARIES = {
  sets: {
    files: (toolchain) => {
      const files = Object.entries(copyOfFolder(toolchain, 'stdlib/Sets/Ensembles.v'));
      const own = new RegExp(`(?<=Require .*)\\b(?:${files.map(([name]) => basename(name, '.v')).join('|')})\\b`, 'g');
      return Object.fromEntries(files.map(([name, text]) => [name, text.replace(own, 'Copy.$&')]));
    },
  },
  'stdpp-base': { files: (toolchain) => copyOfStdpp(toolchain, ['option', 'orders', 'functions', 'hlist']) },
};

/** With what it needs of `lib` and of one processor, above the installed Flocq. `Subtyping.v` does not compile on Coq 8.20. */
function commonOfCompCert(checkout) {
  if (!checkout) throw new Error('Set COMPCERT to a checkout of CompCert.');
  const inFolder = (folder) => readdirSync(join(checkout, folder)).map((name) => join(folder, name));
  const lib = 'Axioms Coqlib Decidableplus Floats IEEE754_extra Integers Intv Iteration Maps Zbits'.split(' ');
  const paths = [...lib.map((name) => `lib/${name}.v`), 'x86_64/Archi.v', 'x86/Builtins1.v', ...inFolder('common')];
  const sources = paths.filter((path) => path.endsWith('.v') && !path.endsWith('Subtyping.v'));
  return Object.fromEntries(sources.map((path) => [basename(path), readFileSync(join(checkout, path), 'utf8')]));
}

export function withProjectFile(files) {
  return { ...files, _CoqProject: `-R . Copy\n-arg -w -arg -all\n${Object.keys(files).join('\n')}\n` };
}
