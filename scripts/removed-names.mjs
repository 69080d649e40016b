// Derives the table of the names that releases of Rocq and MathComp have deprecated and then removed.
// Usage: removed-names.mjs ROCQ_CLONE MATHCOMP_CLONE
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { Document } from '../dist/modules/src/syntax/document.js';
import { qualifiedNames } from '../dist/modules/src/syntax/names.js';
import { successorsNoted } from '../dist/modules/src/syntax/deprecations.js';

const TABLE = new URL('../src/refactor/port/removed.json', import.meta.url).pathname;
const [rocq, mathcomp] = process.argv.slice(2);
if (!mathcomp) throw new Error('Name a clone of Rocq and one of MathComp.');
const SOURCES = [
  // From Rocq 9 on, the standard library has a repository of its own. What 8.20 deprecates counts as removed.
  { top: 'Coq', clone: rocq, tags: /^V8\.\d+\.1$/, paths: /^(?:theories|plugins)\/.*\.v$/ },
  {
    top: 'mathcomp',
    clone: mathcomp,
    tags: /^mathcomp-\d+\.\d+\.0$/,
    paths: /^(?!test|etc|docs)(?!.*(?:test_suite|attic|odd_order)).*\.v$/,
  },
];

const git = (clone, words, input) =>
  execFileSync('git', ['-C', clone, ...words], { input, maxBuffer: 2 ** 30, encoding: 'latin1' });

/** By the last part of its name, since libraries move between folders. */
function librariesAt({ clone, paths }, tag) {
  const files = git(clone, ['ls-tree', '-r', '--name-only', tag])
    .split('\n')
    .filter((path) => paths.test(path));
  const all = git(clone, ['cat-file', '--batch'], files.map((path) => `${tag}:${path}\n`).join(''));
  let at = 0;
  return new Map(
    files.map((path) => {
      const start = all.indexOf('\n', at) + 1;
      const end = start + Number(all.slice(at, start).split(' ')[2]);
      at = end + 1;
      return [basename(path, '.v'), new Document(all.slice(start, end))];
    }),
  );
}

/** `same` is the name that it abbreviates, if it is no more than that. */
function successorsOf({ statement: { code, keyword, head } }) {
  const isAbbreviation = /^(?:Notation|Abbreviation)$/.test(keyword);
  const [, same] =
    (isAbbreviation && /^[\w']+ ?:= ?\(?([A-Za-z_][\w'.]*?)\)? ?(?:\((?:only|compat)[^)]*\) ?)?\.$/.exec(head.rest)) ||
    [];
  const note = /note ?= ?"((?:[^"]|"")*)"/.exec(head.attributes)?.[1] ?? '';
  const used = /\buse ?= ?([\w'.]+)/.exec(head.attributes)?.[1];
  // MathComp had a notation of its own before Rocq had the attribute.
  const older = isAbbreviation && /\(deprecate [\w']+ ([\w'.]+)/.exec(code)?.[1];
  const noted = [...new Set([used || [], older || [], successorsNoted(note)].flat())].filter((name) => name !== same);
  return { same, noted, isDeprecated: head.attributes.includes('deprecated') || !!older };
}

const table = {};
for (const source of SOURCES) {
  const tags = git(source.clone, ['tag', '--sort=version:refname'])
    .split('\n')
    .filter((tag) => source.tags.test(tag));
  const names = new Map();
  for (const [index, tag] of tags.entries()) {
    const isLast = index === tags.length - 1;
    for (const [library, { items }] of librariesAt(source, tag)) {
      for (const item of items.filter(({ statement }) => !/\b[Ll]ocal\b/.test(statement.head.attributes))) {
        const { same, noted, isDeprecated } = successorsOf(item);
        for (const name of qualifiedNames(item)) {
          const path = `${library}.${name}`;
          if (isLast && !isDeprecated) names.delete(path);
          else if ((isDeprecated || /\((?:only parsing|compat)/.test(item.statement.code)) && (same ?? noted[0]))
            names.set(path, [same ?? '', ...noted].join(' ').trimEnd());
        }
      }
    }
  }
  table[source.top] = { releases: [tags[0], tags.at(-1)], names: Object.fromEntries([...names].sort()) };
}
writeFileSync(TABLE, await format(JSON.stringify(table), { ...(await resolveConfig(TABLE)), filepath: TABLE }));
