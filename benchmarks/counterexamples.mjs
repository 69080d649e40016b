// True statements about numbers and lists from the standard library, each also with a slip. It exits 1 if a true one is refuted.
// Usage: counterexamples.mjs [--prover TEXT] [--count N] [--seed N]
import { parseArgs } from 'node:util';
import { provers } from '../scripts/lib/provers.mjs';
import { sample, seeded } from './lib/corpus.mjs';
import { withServer, withTree } from './lib/scratch.mjs';

const PRELUDE = 'Require Import Arith ZArith List Lia. Import ListNotations.\n';
const SUBJECTS = {
  numbers: ['(_ + _)', '(_ - _)', '(_ * _)', '(_ + _)%Z', '(_ * _)%Z'],
  lists: ['(_ ++ _)', 'length', 'rev', 'map'],
};
const SLIPS = [
  [/ \+ /g, ' * '],
  [/ \* /g, ' + '],
  [/ - /g, ' + '],
  [/ <= /g, ' < '],
  [/ < /g, ' > '],
  [/\b0\b/g, '1'],
  [/\bS (?=[a-z(])/g, ''],
  [/\brev (?=[a-z(])/g, ''],
  [/([a-z][\w']*) \+\+ ([a-z][\w']*)/g, (_, a, b) => `${b} ++ ${a}`],
  [/\b[a-z][\w']* \+\+ /g, ''],
  [/(?<=, )[^,()]*? -> /g, ''],
];

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({ options: { prover: text(''), count: text('100'), seed: text('1') } });
const [prover] = provers(values.prover);
const random = seeded('counterexamples', values.seed);

const slipsOf = (statement) =>
  SLIPS.flatMap(([pattern, other]) =>
    [...statement.matchAll(pattern)].map(
      (match) =>
        statement.slice(0, match.index) +
        (typeof other === 'string' ? other : other(...match)) +
        statement.slice(match.index + match[0].length),
    ),
  );

await withTree({ 'T.v': PRELUDE }, (root) =>
  withServer(root, { prover }, async ({ call }) => {
    const file = 'T.v';
    const times = [];
    /** Undefined if it is ill-typed, or if it is a slip that automation proves. */
    async function counterexampleTo(statement, isSlip) {
      const started = performance.now();
      const { status, admits } = await call('add_lemma', { file, name: 'claim', statement });
      if (status !== 'ok') return undefined;
      times.push(performance.now() - started);
      const [{ counterexample }] = admits;
      const proof =
        isSlip &&
        !counterexample &&
        (await call('try_step', {
          file,
          name: 'claim',
          tactic: ['intros; nia.', 'solve [auto with *].'],
          timeout_ms: 2000,
        }));
      await call('undo_step', { file });
      return proof?.attempts?.some(({ outcome }) => outcome === 'closes') ? undefined : { counterexample };
    }

    for (const [subject, patterns] of Object.entries(SUBJECTS)) {
      const statements = new Set();
      for (const pattern of patterns)
        for (let offset = 0; offset !== undefined;) {
          const { results, next_offset } = await call('search_lemmas', { file, pattern, offset });
          for (const { type, tactic } of results)
            if (!tactic && type.length < 160) statements.add(type.replace(/[[{]([^[\]{}]* : [^[\]{}]*)[\]}]/g, '($1)'));
          offset = next_offset;
        }
      const tally = { statements: 0, 'slips refuted': 0, 'true ones refuted': 0 };
      for (const statement of sample([...statements], random)) {
        if (tally.statements >= values.count / 2) break;
        const [slip] = sample(
          slipsOf(statement).filter((each) => !statements.has(each)),
          random,
          1,
        );
        const wrong = slip && (await counterexampleTo(slip, true));
        const right = wrong && (await counterexampleTo(statement, false));
        if (!right) continue;
        tally.statements++;
        tally['slips refuted'] += Number(!!wrong.counterexample);
        tally['true ones refuted'] += Number(!!right.counterexample);
        if (!wrong.counterexample) console.log(`  none for: ${slip}`);
      }
      console.log(prover.name, subject, tally);
      process.exitCode ||= Number(tally['true ones refuted'] > 0);
    }
    times.sort((a, b) => a - b);
    console.log(
      `add_lemma takes ${Math.round(times[times.length >> 1])} ms at the median, and at most ${Math.round(times.at(-1))} ms.`,
    );
  }),
);
