// Seeded refactorings, repairs and reviews of real library files, judged by coqc. It exits 1 on any wrong result.
// Usage: changes.mjs WORK [--prover TEXT] [--count N] [--seed N] [--library TEXT]
//        changes.mjs port --from TEXT --prover TEXT --match PATTERN
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { extractions, moves, renames } from './changes/refactorings.mjs';
import { port, repairs } from './changes/repairs.mjs';
import { eachRepository } from './changes/repositories.mjs';
import { harmless, weakenings } from './changes/reviews.mjs';
import { seeded } from './lib/corpus.mjs';

const WORKS = {
  renames: [renames, 100, 0.66],
  moves: [moves, 50, 0.66],
  extractions: [extractions, 200],
  repairs: [repairs, 30, 0.66],
  weakenings: [weakenings, 100, 0.66],
  harmless: [harmless, 100, 0.66],
};

class Tally {
  results = { done: 0, refused: 0, wrong: 0 };
  counts = Object.create(null);

  constructor(total) {
    this.total = total;
  }

  get wanted() {
    return this.total - Object.values(this.results).reduce((sum, count) => sum + count);
  }

  count(label, amount = 1) {
    this.counts[label] = (this.counts[label] ?? 0) + amount;
  }

  /** So that the kinds that are easy to find do not crowd out the others. */
  hasRoomFor(kind, kinds) {
    return (this.counts[kind] ?? 0) < (1.25 * this.total) / kinds;
  }

  rarest(kinds, most) {
    return kinds
      .filter(([, changes]) => changes[0])
      .sort(([a], [b]) => (this.counts[a] ?? 0) - (this.counts[b] ?? 0))
      .slice(0, most);
  }

  done(label, complaint) {
    this.results[complaint ? 'wrong' : 'done']++;
    if (complaint) this.note(`WRONG ${label}`, complaint);
  }

  refused(label, reason, complaint) {
    this.results[complaint ? 'wrong' : 'refused']++;
    this.note(`${complaint ? `WRONG (${complaint})` : 'refused'} ${label}`, reason);
  }

  note(label, text) {
    console.log(`${label}\n${text.slice(0, 700).replace(/^/gm, '    ')}`);
  }
}

const text = (fallback) => ({ type: 'string', default: fallback });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    prover: text(''),
    count: text(),
    seed: text('1'),
    library: text(''),
    from: text('8.16'),
    match: text('^flocq/'),
  },
});
const [work] = positionals;
const [prover] = provers(values.prover);
if (!prover) throw new Error(`No installed prover has "${values.prover}" in its name.`);
if (work === 'port') await port(provers(values.from)[0], prover, values.match);
else if (!Object.hasOwn(WORKS, work)) throw new Error(`Choose port, or one of: ${Object.keys(WORKS).join(', ')}.`);
else {
  const [take, count, scale = 1] = WORKS[work];
  const [tally, random, started] = [new Tally(Number(values.count ?? count)), seeded(work, values.seed), Date.now()];
  await eachRepository(prover, random, { scale, only: values.library }, async (repository) => {
    const wanted = tally.wanted;
    await take(repository, random, tally);
    if (wanted > tally.wanted) tally.count(`from ${repository.origin.library}`, wanted - tally.wanted);
    console.error(`${tally.wanted} to go, after ${repository.origin.name}`);
    return tally.wanted <= 0;
  });
  console.log(
    `${prover.name}, ${work}, seed ${values.seed}, ${Math.round((Date.now() - started) / 1000)} s:`,
    tally.results,
  );
  for (const label of Object.keys(tally.counts).sort()) console.log(`  ${label}: ${tally.counts[label]}`);
  process.exitCode = Number(tally.results.wrong > 0);
}
