// A seeded repository of three small files, under one of the three build systems, and the edits that can be made to it.
import { run } from '../../scripts/lib/provers.mjs';
import { FEATURES, PRELUDE } from './features.mjs';

const PIECES_IN_A_FILE = 2;
const IGNORED = '_build\n*.vo*\n*.glob\n.*.aux\n.*.cache\n.*.d\nMakefile.coq*\n';
const CHOICE = /\(\*(\d+)\*\) ([^]*?) \(\*\/\*\)/g;

export const pick = (items, random) => items[Math.floor(random() * items.length)];
/** A type's scheme goes by its name. */
export const wordOf = (name) => new RegExp(`(?<![\\w'])${name}(?:(?![\\w'])|(?=_rect\\b))`, 'g');

function duneWords(prover) {
  const [major, minor] = run(prover, 'dune', ['--version'], '/').stdout.split('.').map(Number);
  if (major === 3 && minor >= 21 && !prover.version.startsWith('8.')) return ['rocq', '3.21', '0.11'];
  return major === 3 && minor >= 8 ? ['coq', '3.8', '0.8'] : ['coq', '2.8', '0.3'];
}

const BUILD_SYSTEMS = {
  'project files': () => ({
    'lib/_CoqProject': '-Q . Lib\nA.v\nB.v\n',
    'app/_CoqProject': '-Q ../lib Lib\n-Q . App\nC.v\n',
  }),
  make: () => ({
    Make: '-Q lib Lib\n-Q app App\nlib/A.v\nlib/B.v\napp/C.v\n',
    Makefile:
      'all: Makefile.coq\n\t$(MAKE) -f Makefile.coq\nMakefile.coq: Make\n\tcoq_makefile -f Make -o Makefile.coq\n',
  }),
  dune(prover) {
    const [word, language, extension] = duneWords(prover);
    // From Rocq 9 on, dune hides the standard library from a theory that does not name it.
    const installed = prover.version.startsWith('8.') ? '' : ' Stdlib';
    return {
      'dune-project': `(lang dune ${language})\n(using ${word} ${extension})\n`,
      'lib/dune': `(${word}.theory (name Lib) (theories${installed}))\n`,
      'app/dune': `(${word}.theory (name App) (theories Lib${installed}))\n`,
    };
  },
};

export class Model {
  /** By number: the texts of each choice. A choice stands in a file between two comments, so that it survives a move. */
  choices = [];
  names = { values: [], proofs: [], premises: [], numbers: ['0'], plain: [], computed: [], observer: [], typings: [] };

  constructor(prover, random) {
    this.system = pick(Object.keys(BUILD_SYSTEMS), random);
    this.files = { '.gitignore': IGNORED, ...BUILD_SYSTEMS[this.system](prover) };
    // dune would compile a loaded file by itself.
    const features = Object.entries(FEATURES).filter(([name]) => name !== 'load' || this.system !== 'dune');
    let count = 0;
    for (const [file, head] of [
      ['lib/A.v', this.#add(PRELUDE, 0)],
      ['lib/B.v', 'From Lib Require Export A.'],
      ['app/C.v', 'From Lib Require Import A B.'],
    ]) {
      const pieces = Array.from({ length: PIECES_IN_A_FILE }, () => {
        const piece = pick(features, random)[1](() => pick(this.names.numbers, random));
        const text = this.#add(piece, ++count);
        if (piece.part)
          this.files[`${file.slice(0, 3)}/part${count}.v`] = `${this.#add({ text: piece.part }, count)}\n`;
        return text;
      });
      this.files[file] = `${[head, ...pieces].join('\n\n')}\n`;
    }
  }

  #add({ text, computed = {}, ...names }, number) {
    const numbered = (each) => each.replace(/#(?!\[)/g, number);
    for (const kind of ['values', 'proofs', 'premises', 'numbers', 'plain', 'observer', 'typings'])
      this.names[kind].push(...[names[kind] ?? []].flat().map(numbered));
    this.names.computed.push(...Object.entries(computed).map((entry) => numbered(entry.join(' '))));
    return numbered(text).replace(/«([^»]*)»/g, (_, all) => {
      const texts = all.split('¦');
      return `(*${this.choices.push(texts) - 1}*) ${texts[0]} (*/*)`;
    });
  }

  /** The files after one choice is made otherwise. */
  edited(files, random) {
    const places = Object.entries(files).flatMap(([file, text]) =>
      [...text.matchAll(CHOICE)].map((match) => ({ file, match })),
    );
    const { file, match } = pick(places, random);
    const text = pick(
      this.choices[match[1]].filter((each) => each !== match[2]),
      random,
    );
    return { ...files, [file]: files[file].replace(match[0], () => `(*${match[1]}*) ${text} (*/*)`) };
  }

  rename(old, name) {
    const inAll = (texts) => texts.map((text) => text.replace(wordOf(old), name));
    this.choices = this.choices.map(inAll);
    this.names = Object.fromEntries(Object.entries(this.names).map(([kind, some]) => [kind, inAll(some)]));
  }
}
