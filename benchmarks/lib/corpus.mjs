// Real input: the library sources that a toolchain installs, seeded samples of them, and copies to work on.
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** Where each library may be, under `coqc -where`. Rocq 9 moved the standard library. */
const FOLDERS = {
  stdlib: ['user-contrib/Stdlib', 'theories'],
  stdpp: ['user-contrib/stdpp'],
  mathcomp: ['user-contrib/mathcomp'],
  iris: ['user-contrib/iris'],
  equations: ['user-contrib/Equations'],
  flocq: ['user-contrib/Flocq'],
};

/** Every installed source as `{ library, name, path, size }`, in a fixed order; `name` is like `stdlib/Lists/List.v`. */
export function libraryFiles(toolchain) {
  return Object.entries(FOLDERS).flatMap(([library, places]) => {
    const folder = places.map((place) => join(toolchain.library, place)).find((path) => existsSync(path));
    return (folder ? readdirSync(folder, { recursive: true }) : [])
      .filter((name) => name.endsWith('.v') && !name.startsWith('Init/')) // The prelude compiles only with -noinit.
      .sort()
      .map((name) => {
        const path = join(folder, name);
        return { library, name: `${library}/${name}`, path, size: statSync(path).size };
      });
  });
}

/** The path of the source with a name like `stdlib/Lists/List.v`. */
export function installed(toolchain, name) {
  const file = libraryFiles(toolchain).find((each) => each.name === name);
  if (!file) throw new Error(`${name} is not installed for Rocq ${toolchain.version}.`);
  return file.path;
}

/** Modules of stdpp and all that they need, by file name. As library `Copy`, the installed one cannot stand in for them. */
export function copyOfStdpp(toolchain, modules) {
  const folder = dirname(installed(toolchain, 'stdpp/base.v'));
  const files = {};
  const add = (name) => {
    if (`${name}.v` in files) return;
    const text = readFileSync(join(folder, `${name}.v`), 'utf8');
    files[`${name}.v`] = text.replaceAll('From stdpp ', 'From Copy ').replace(/\bstdpp\.(?=[a-z])/g, 'Copy.');
    for (const [, names] of text.matchAll(/From stdpp Require (?:Import\s+|Export\s+)?([\w\s]+)\./g))
      names.split(/\s+/).forEach(add);
  };
  modules.forEach(add);
  return files;
}

/** The sources of an installed folder, as library `Copy`. `prefix` is how they name each other. */
export function copyOfFolder(toolchain, member, prefix = /(?<=From )Copy/g, leftOut = []) {
  const folder = dirname(installed(toolchain, member));
  const names = readdirSync(folder).filter((name) => name.endsWith('.v') && !leftOut.includes(name));
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(folder, name), 'utf8').replace(prefix, 'Copy')]),
  );
}

/** A generator of numbers in [0, 1) that depends only on its seeds, which are numbers or strings. */
export function seeded(...seeds) {
  let counter = 0;
  return () =>
    createHash('sha256')
      .update(JSON.stringify([seeds, counter++]))
      .digest()
      .readUInt32BE() /
    2 ** 32;
}

/** `count` of the items, or all of them, in a random order. */
export function sample(items, random, count = items.length) {
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .slice(0, count)
    .map(({ item }) => item);
}

/** The files in a random order in which the libraries take turns, so that a short prefix holds some of each. */
export function takingTurns(files, random) {
  const shuffled = sample(files, random);
  const queues = Object.keys(FOLDERS).map((name) => shuffled.filter(({ library }) => library === name));
  return shuffled.flatMap((_, turn) => queues.flatMap((queue) => queue[turn] ?? []));
}

/**
 * A new root that holds only the file, or `content` under its name. What the file requires comes from the installed
 * library. A few files name themselves by their full path, and do not compile as copies.
 */
export function copyToRoot({ path }, content = readFileSync(path)) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-corpus-')));
  const file = join(root, basename(path));
  writeFileSync(file, content);
  return { root, file, remove: () => rmSync(root, { recursive: true, force: true }) };
}
