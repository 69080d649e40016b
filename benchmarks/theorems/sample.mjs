// Seeded samples of theorems, each with only the text above it. A file serves for tuning or for reports, never both.

import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Document, endOf } from '../../dist/modules/src/syntax/document.js';
import { fromBuffer, toBuffer } from '../../dist/modules/src/syntax/source.js';
import { libraryFiles, sample, seeded } from '../lib/corpus.mjs';

const LIBRARIES = ['stdlib', 'stdpp', 'mathcomp'];
/** Loading the text above a theorem is most of a run's time that measures nothing. */
const FURTHEST = 60_000;
const PER_FILE = 3;

/** `excluded` says of an installed file whether a rival could cite it. */
export function drawTheorems(toolchain, { set, count, seed, project }, excluded) {
  const installed = libraryFiles(toolchain).filter(({ path }) => !excluded.has(path));
  const groups = LIBRARIES.map((library) => installed.filter((each) => each.library === library));
  return [...groups, project ? filesOfProject(project) : []].flatMap((files) => {
    const own = files.filter(({ name }) => seeded(name)() < 0.5 === (set === 'tuning'));
    const most = Math.max(PER_FILE, Math.ceil((1.5 * count) / own.length));
    const theorems = [];
    for (const source of sample(own, seeded(seed)))
      if (theorems.length < count) theorems.push(...sample(theoremsOf(source), seeded(seed, source.name), most));
    return theorems.slice(0, count);
  });
}

/** It must be compiled, with a `_CoqProject` that maps its folder with `-R`. A theorem's root imports it from there. */
function filesOfProject(folder) {
  const [, logical] = /^-R \. (\S+)/m.exec(readFileSync(join(folder, '_CoqProject'), 'utf8'));
  const library = basename(folder);
  return readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.v'))
    .sort()
    .map((name) => ({ library, name: `${library}/${name}`, path: join(folder, name), flags: ['-R', folder, logical] }));
}

function theoremsOf({ library, name, path, flags = [] }) {
  const { proofs, source } = new Document(fromBuffer(readFileSync(path)));
  return (
    proofs
      .filter(
        ({ statement: { keyword, end }, terminator }) =>
          /^(?:Lemma|Theorem|Corollary|Fact|Remark|Proposition)$/.test(keyword) &&
          terminator?.keyword === 'Qed' &&
          end < FURTHEST,
      )
      // A module with a signature cannot be ended half way.
      .filter(({ blocks }) => !blocks.some(({ opener }) => opener.code.replace(/\(.*\)/, '').includes(':')))
      .map((proof) => ({
        library,
        source: name,
        name: `${name}:${proof.statement.line}`,
        line: proof.statement.line,
        statement: proof.statement.code,
        script: source.text(proof.statement.end, endOf(proof)).replace(/\s+/g, ' '),
        file: basename(path),
        files: { _CoqProject: flags.join(' ') },
        flags,
        above: toBuffer(source.bytes.slice(0, proof.statement.end)),
        statementStart: proof.statement.start,
        closing: proof.blocks
          .map((block) => `End ${block.name}.\n`)
          .reverse()
          .join(''),
      }))
  );
}
