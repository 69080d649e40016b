// What the seeded comparisons share: their options, their files, a server for each prover, and the tally.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startServer } from '../../scripts/lib/client.mjs';
import { provers } from '../../scripts/lib/provers.mjs';
import { copyToRoot, libraryFiles, seeded, takingTurns } from './corpus.mjs';

/** Files that coqc compiles in a second or two. mathcomp has hardly any as small as the others'. */
const LARGEST = { stdlib: 16_000, stdpp: 16_000, mathcomp: 27_000, iris: 16_000, equations: 16_000 };
const SMALLEST = 2_000;

/**
 * Calls `compare` once for each toolchain that the command line selects, so that its provers share the runs of coqc.
 * The process fails if any check does.
 */
export async function runComparison(defaultCount, compare) {
  const options = readOptions(defaultCount);
  const chosen = provers(options.prover);
  if (chosen.length === 0) throw new Error(`No installed prover has "${options.prover}" in its name.`);
  const tally = new Tally();
  for (const toolchain of chosen.filter((each, index) => each.bin !== chosen[index - 1]?.bin)) {
    const eligible = libraryFiles(toolchain).filter(
      ({ library, name, size }) =>
        name.includes(options.match) && size >= SMALLEST && size <= (options.largest ?? LARGEST[library]),
    );
    const servers = [];
    // An empty one, since an edit has the server look through its workspace for importers.
    const workspace = mkdtempSync(join(tmpdir(), 'quarry-workspace-'));
    try {
      for (const prover of chosen.filter(({ bin }) => bin === toolchain.bin)) {
        servers.push({ prover: prover.name, ...(await startServer(workspace, { prover })) });
      }
      const files = takingTurns(eligible, seeded(options.seed));
      const reached = await compare({ ...options, toolchain, files, servers, tally });
      if (reached < (options.match ? 1 : options.count)) {
        tally.check(`${toolchain.version}: the sample is complete`, `only ${reached} of ${options.count} were found`);
      }
    } finally {
      for (const server of servers) await server.close();
      rmSync(workspace, { recursive: true });
    }
  }
  tally.print();
  process.exitCode = tally.failed ? 1 : 0;
}

function readOptions(defaultCount) {
  const text = (fallback) => ({ type: 'string', default: fallback });
  const { values } = parseArgs({
    options: { prover: text(''), match: text(''), count: text(`${defaultCount}`), seed: text('1'), largest: text() },
  });
  const whole = (name) => {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a positive whole number.`);
    return Number(values[name]);
  };
  return { ...values, count: whole('count'), seed: whole('seed'), largest: values.largest && whole('largest') };
}

/** Serves a copy of a file for as long as `work` runs. Its `call` fills in `file`. */
export async function withCopy(server, source, content, work) {
  const { root, file, remove } = copyToRoot(source, content);
  try {
    return await work({ root, file, call: (tool, args = {}) => server.call(tool, { file, ...args }) });
  } finally {
    await server.call('restart_project', { project: root, stop: true });
    remove();
  }
}

/** Where a sentence starts, as the tools take it. */
export function positionOf({ source, start }) {
  const { line, column } = source.locate(start);
  return { line: line - 1, character: column - 1 };
}

/** How many proofs to take from one file, so that even a small sample reaches three files. */
export function proofsPerFile(count) {
  return Math.min(8, Math.ceil(count / 3));
}

class Tally {
  #rows = new Map();
  failed = false;

  /** Adds to a figure that decides nothing. */
  add(label, amount = 1) {
    this.#row(label).count += Number(amount);
  }

  /** Records a check, which fails if there is a `complaint`. */
  check(label, complaint) {
    const row = this.#row(label);
    row.of = (row.of ?? 0) + 1;
    if (!complaint) return void row.count++;
    this.failed = true;
    console.error(`FAILED ${label}: ${complaint}`);
  }

  print() {
    for (const label of [...this.#rows.keys()].sort()) {
      const { count, of } = this.#row(label);
      console.log(`${label}: ${count}${of === undefined ? '' : ` of ${of}`}`);
    }
  }

  #row(label) {
    if (!this.#rows.has(label)) this.#rows.set(label, { count: 0 });
    return this.#rows.get(label);
  }
}
