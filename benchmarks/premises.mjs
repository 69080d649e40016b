// How often search_lemmas has, among its first ten for a theorem, a lemma that the real proof used.
// Usage: premises.mjs [--prover TEXT] [--count THEOREMS] [--seed N]
import { readFileSync } from 'node:fs';
import { Document } from '../dist/modules/src/syntax/document.js';
import { identifiers, lastPart } from '../dist/modules/src/syntax/sentence.js';
import { fromBuffer, toBuffer } from '../dist/modules/src/syntax/source.js';
import { runComparison, withCopy } from './lib/comparison.mjs';
import { sample, seeded } from './lib/corpus.mjs';

const PER_FILE = 5;

await runComparison(100, async ({ files, servers: [server], count, seed, tally }) => {
  let reached = 0;
  for (const source of files) {
    if (reached >= count) break;
    const { proofs, source: text } = new Document(fromBuffer(readFileSync(source.path)));
    const theorems = proofs.filter(
      ({ statement, terminator }) => /^(?:Lemma|Theorem)$/.test(statement.keyword) && terminator?.keyword === 'Qed',
    );
    const chosen = sample(theorems, seeded(seed, source.name), PER_FILE).sort((a, b) => a.index - b.index);
    await withCopy(server, source, '', async ({ call }) => {
      for (const { statement, body } of chosen) {
        // The theorem sees only the text above it.
        await call('edit_file', {
          content: toBuffer(`${text.bytes.slice(0, statement.end)}\nProof.\nAdmitted.\n`).toString(),
        });
        const { line } = statement;
        const spelt = new Set(
          body.flatMap(({ code }) => code.match(/[\p{L}_][\p{L}\p{N}_']*(?:\.[\p{L}_][\p{L}\p{N}_']*)*/gu) ?? []),
        );
        const used = [];
        for (const name of [...spelt].filter((each) => !identifiers(statement.code).includes(each)))
          if (/ is opaque/.test((await call('inspect_about', { term: name, line })).output ?? ''))
            used.push(lastPart(name));
        if (!used[0] || reached >= count) continue;
        const { results, text: reply } = await call('search_lemmas', {
          line: line + statement.text.split('\n').length + 1,
        });
        tally.check('the search is answered', !results && `${source.name}:${line}: ${reply}`);
        const hit = results?.slice(0, 10).some(({ name }) => used.includes(lastPart(name))) ?? false;
        for (const group of ['all', source.library]) {
          tally.add(`${group}: theorems whose proof names a lemma`);
          tally.add(`${group}: with one among the first ten`, hit);
        }
        reached++;
      }
    });
  }
  return reached;
});
