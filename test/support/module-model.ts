// A model of six modules in three roots, the edits that can be made to them, and what a clean build says of them.
import { run } from '../../scripts/lib/provers.mjs';
import { lines, prover, tree } from './project';

export const PROJECTS = {
  'base/_CoqProject': '-Q . Base',
  'middle/_CoqProject': '-Q ../base Base -R . Middle',
  'app/_CoqProject': '-Q ../base Base -Q ../middle Middle -Q . App',
};
/** A module imports only earlier ones, so this is also a build order. */
const NAMES = ['Base.M0', 'Base.Sub.M1', 'Middle.M2', 'Middle.M3', 'App.M4', 'App.M5'];
export const TOP = NAMES.length - 1;

export function compile(folder, file) {
  const [root] = file.split('/');
  const flags = PROJECTS[`${root}/_CoqProject`].split(' ');
  return run(prover, 'coqc', [...flags, folder.path(file)], folder.path(root)).ok;
}

/** Each module defines a number from those of its imports, and the last proves what its number is. */
export class Model {
  /** Importers spell a module as `importedAs`, which lags behind a rename until the next repair. */
  modules = NAMES.map((name, index) => ({
    name,
    importedAs: name,
    own: 1,
    imports: index > 0 ? [index - 1] : [],
    state: 'sound',
  }));
  claimed = this.value(TOP);
  #cleanBuilds = new Map();

  value(index) {
    const { own, imports } = this.modules[index];
    return imports.reduce((sum, each) => sum + this.value(each), own);
  }

  path(index) {
    return `${this.modules[index].name.replace(/^\w+/, (root) => root.toLowerCase()).replaceAll('.', '/')}.v`;
  }

  /** The imports of a module that name a file which exists. */
  resolved(index) {
    return this.modules[index].imports.filter((each) => {
      const { name, importedAs, state } = this.modules[each];
      return state !== 'deleted' && name === importedAs;
    });
  }

  needed(index) {
    return this.resolved(index).flatMap((each) => [each, ...this.needed(each)]);
  }

  text(index) {
    const { own, imports, state } = this.modules[index];
    return lines(
      ...imports.map((each) => `Require Import ${this.modules[each].importedAs}.`),
      `Definition n${index} := ${[state === 'broken' ? 'tt + 0' : own, ...imports.map((each) => `n${each}`)].join(' + ')}.`,
      ...(index === TOP ? [`Lemma total : n${TOP} = ${this.claimed}.`, 'Proof. reflexivity. Qed.'] : []),
    );
  }

  present() {
    return [...NAMES.keys()].filter((index) => this.modules[index].state !== 'deleted');
  }

  files() {
    return Object.fromEntries(this.present().map((index) => [this.path(index), this.text(index)]));
  }

  apply({ kind, index, choice }) {
    const module = this.modules[index];
    if (kind === 'change') module.own = (module.own + 1 + (choice % 2)) % 3;
    if (kind === 'break' || kind === 'delete') module.state = kind === 'break' ? 'broken' : 'deleted';
    if (kind === 'rename') {
      module.name = module.name === NAMES[index] ? `${NAMES[index]}_moved` : NAMES[index];
      if (choice % 2 === 0) module.importedAs = module.name;
    }
    if (kind === 'relink') {
      const [{ imports }, target] = [this.modules[index + 1], choice % (index + 1)];
      if (imports.includes(target)) imports.splice(imports.indexOf(target), 1);
      else imports.push(target);
    }
    if (kind === 'repair') {
      for (const each of this.modules) Object.assign(each, { state: 'sound', importedAs: each.name });
      this.claimed = this.value(TOP);
    }
  }

  /** The modules that coqc refuses in a new tree. Equal sources are built once. */
  failures() {
    const key = JSON.stringify(this.files());
    if (!this.#cleanBuilds.has(key)) {
      const folder = tree({ ...PROJECTS, ...this.files() });
      const failed = this.present().filter((index) => !compile(folder, this.path(index)));
      this.#cleanBuilds.set(key, failed);
    }
    return this.#cleanBuilds.get(key);
  }
}
