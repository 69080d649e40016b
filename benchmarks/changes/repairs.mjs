// Seeded changes to a lemma or a type, and the share of the proofs that they break which is mended.
import { readFileSync } from 'node:fs';
import { withAdmitted } from '../../dist/modules/src/build/broken-proofs.js';
import { endOf, sectionsWithVariables } from '../../dist/modules/src/syntax/document.js';
import { encode, toBuffer } from '../../dist/modules/src/syntax/source.js';
import { run } from '../../scripts/lib/provers.mjs';
import { libraryFiles, sample } from '../lib/corpus.mjs';
import { withServer, withTree } from '../lib/scratch.mjs';
import { parse } from './repositories.mjs';
import { lemmasIn, outermost } from './statements.mjs';

/** A changed statement is admitted, which in a section would change its variables too. */
const restated = (lemma, code) =>
  code !== lemma.code && !sectionsWithVariables(lemma.proof)[0] ? lemma.as(`${code}\nAdmitted.`) : undefined;

const CHANGES = {
  'renamed lemma': ({ proof: { statement }, code, short }) => [
    {
      start: statement.start,
      end: statement.end,
      text: code.replace(` ${short}`, ` ${short.split('_').reverse().join('_')}_law`),
    },
  ],
  'swapped arguments': (lemma, texts) =>
    new RegExp(`\\(${lemma.short} [^()]+ `).test(texts) &&
    restated(lemma, lemma.code.replace(/^(\w+ \S+ (?:: (?:forall|∀) )?\(?)([a-z]\w*) ([a-z]\w*)/, '$1$3 $2')),
  'flipped equation': (lemma) => {
    const [, inner = lemma.conclusion, scope = ''] = /^ *\((.*)\)(%\w+)$/.exec(lemma.conclusion) ?? [];
    const sides = outermost(inner).split(' = ');
    if (sides.length !== 2 || /\/\\|\\\/|[∧∨~¬]|:>/.test(sides.join())) return undefined;
    return restated(
      lemma,
      `${lemma.head}${lemma.premises} (${inner.slice(sides[0].length + 3)} = ${inner.slice(0, sides[0].length)})${scope}.`,
    );
  },
  'new hypothesis': (lemma) => restated(lemma, `${lemma.head}${lemma.premises} Peano.le 1 2 -> ${lemma.conclusion}.`),
};

/** The last constructor of a predicate once more, under another name. */
function newConstructors({ items }) {
  return items.flatMap(({ statement: { keyword, code, start, end } }) => {
    const bar = outermost(code).lastIndexOf('| ');
    if (
      keyword !== 'Inductive' ||
      bar < 0 ||
      !/Prop|relation|Ensemble/.test(code) ||
      / with | where /.test(outermost(code))
    )
      return [];
    return [[{ start, end, text: `${code.slice(0, -1)} ${code.slice(bar).replace(/^\| ([\w']+)/, '| $1_again')}` }]];
  });
}

const claimsOf = (text) =>
  parse(text)
    .items.flatMap(({ statement, terminator }) =>
      /Require/.test(statement.code) ? [] : `${statement.code} ${terminator?.keyword}`,
    )
    .join('\n') + text.match(/\b(?:admit|give_up)\b/g)?.length;

/** One change of each kind that breaks proofs, and nothing but proofs. */
export async function repairs(repository, random, tally) {
  const document = parse(repository.read());
  const texts = repository.files.map((file) => repository.read(file)).join();
  const used = sample(
    lemmasIn(document).filter(({ short }) => texts.split(new RegExp(`\\b${short}(?![\\w'])`)).length > 2),
    random,
  );
  const kinds = [
    ['new constructor', sample(newConstructors(document), random)],
    ...Object.entries(CHANGES).map(([kind, change]) => [
      kind,
      used.flatMap((lemma) => [change(lemma, texts)].filter(Boolean)),
    ]),
  ];
  for (const [kind, candidates] of kinds) {
    for (const splices of tally.wanted > 0 && tally.hasRoomFor(kind, kinds.length) ? candidates.slice(0, 2) : []) {
      repository.edit(splices, document);
      const { proofs = [], diagnostics } = (await repository.judge())
        ? await repository.call('check_project', { past_broken: true })
        : {};
      const suits =
        proofs[0] &&
        diagnostics.every(({ proof, severity }) => proof || severity !== 'error') &&
        proofs.every(({ admits }) => admits[0]);
      if (suits)
        await repairAndJudge(
          repository,
          tally,
          kind,
          `${repository.origin.name} ${kind} ${splices[0].text.slice(0, 200)}`,
          proofs.length,
        );
      repository.reset();
      if (suits) break;
    }
  }
}

async function repairAndJudge(repository, tally, kind, label, broken) {
  const claims = () => repository.files.map((file) => claimsOf(repository.read(file))).join();
  const before = claims();
  const result = await repository.call('repair_proofs');
  const changedClaim = claims() !== before && 'a statement has changed, or an admit was added';
  // coqc judges all but the proofs that are said to be still broken.
  for (const file of repository.files) {
    const lines = result.proofs.filter((proof) => proof.file.endsWith(file)).map(({ line }) => line);
    const { proofs, source } = parse(repository.read(file));
    const splices = proofs
      .filter(({ statement }) => lines.includes(statement.line))
      .map((proof) => ({ start: (proof.header ?? proof.statement).end, end: endOf(proof), text: ' Admitted.' }));
    repository.write(file, toBuffer(source.splice(splices)));
  }
  tally.count(kind);
  tally.count(`${kind}: proofs broken`, broken);
  tally.count(`${kind}: proofs mended`, Math.min(broken, result.repaired.length));
  tally.done(label, changedClaim || (!/not reached/.test(result.summary) && (await repository.judge())));
  if (result.proofs[0])
    tally.note(
      label,
      result.diagnostics.map(({ proof, line, message }) => `${proof}:${line} ${message.slice(-200)}`).join('\n'),
    );
}

/** The sources of a library that one toolchain installs, under another. */
export async function port(from, prover, pattern) {
  const sources = libraryFiles(from).filter(({ name }) => new RegExp(pattern).test(name));
  const files = Object.fromEntries(
    sources.map(({ name, path }) => [name.replace(/^\w+\//, ''), readFileSync(path, 'utf8')]),
  );
  const logical = { flocq: 'Flocq' }[sources[0].library] ?? sources[0].library;
  // Files of the standard library are each ported alone: they import the new version's files, and not each other.
  const mapping = logical === 'stdlib' ? '-Q' : '-R';
  const flags = [mapping, '.', logical, '-w', '-all'];
  await withTree({ ...files, _CoqProject: `${mapping} . ${logical}\n-arg -w -arg -all\n` }, (root) =>
    withServer(root, { prover }, async ({ call }) => {
      const shown = async (tool, args) => {
        const result = await call(tool, args);
        console.log(result.summary);
        return result;
      };
      const { summary } = await shown('repair_proofs');
      const left = await shown('check_project', { past_broken: true });
      for (const { file, line, message } of left.diagnostics)
        console.log(`  ${file.slice(root.length + 1)}:${line}: ${message.slice(-160)}`);
      const order = run(prover, 'coqdep', ['-sort', ...flags.slice(0, 3), ...Object.keys(files)], root)
        .stdout.trim()
        .split(/\s+/);
      const read = (name) => readFileSync(`${root}/${name}`, 'utf8');
      const same = Object.entries(files).every(([name, text]) => claimsOf(text) === claimsOf(read(name)));
      const admitted = Object.keys(files).map((name) => {
        const proofs = (left.proofs ?? []).filter(({ file }) => file === `${root}/${name}`);
        return [name, toBuffer(withAdmitted(encode(read(name)), { proofs, scripts: {} }))];
      });
      const accepted = await withTree(Object.fromEntries(admitted), (copy) =>
        order.filter((name) => run(prover, 'coqc', [...flags, name], copy).ok),
      );
      console.log(
        `${summary} With those admitted, coqc accepts ${accepted.length} of ${sources.length} files. Statements and admits are ${same ? 'as they were' : 'CHANGED'}.`,
      );
      process.exitCode = Number(!same);
    }),
  );
}
