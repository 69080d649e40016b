// Copies of real libraries, each with the file at its base and one at its top.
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
};

export function withProjectFile(files) {
  return { ...files, _CoqProject: `-R . Copy\n-arg -w -arg -all\n${Object.keys(files).join('\n')}\n` };
}
