// Empties real proofs, puts their scripts back through focus_proof and insert_tactic, and asks coqc about the result.
import { readFileSync } from 'node:fs';
import { Document, isFinished } from '../dist/modules/src/syntax/document.js';
import { QUERIES } from '../dist/modules/src/syntax/keywords.js';
import { declarationsNamed, titleOf } from '../dist/modules/src/syntax/names.js';
import { fromBuffer, toBuffer } from '../dist/modules/src/syntax/source.js';
import { positionOf, proofsPerFile, runComparison, withCopy } from './lib/comparison.mjs';
import { sample, seeded } from './lib/corpus.mjs';
import { compile } from './lib/oracle.mjs';

const read = (path) => new Document(fromBuffer(readFileSync(path)));

/** insert_tactic takes tactics and queries, and no other command. */
function isScript({ body, terminator }) {
  const tactics = body.every(({ keyword }) => keyword === '' || QUERIES.has(keyword));
  return body.length > 0 && tactics && /^(?:Qed|Defined)\.$/.test(terminator?.code);
}

/** The script as its author laid it out. `Qed.` is left for the server to write. */
function scriptOf({ body, terminator }) {
  const [{ source, start }] = body;
  const margin = source.before(start).replace(/\S/g, ' ');
  return margin + source.text(start, (terminator.keyword === 'Defined' ? terminator : body.at(-1)).end);
}

function emptied({ source }, proofs) {
  const cuts = proofs.map(({ body, terminator }) => ({ start: body[0].start, end: terminator.end, text: 'Admitted.' }));
  return toBuffer(source.splice(cuts));
}

/** There is a `complaint` unless the proof ends up closed. */
async function putBack({ file, call }, original, proof) {
  const name = titleOf(proof);
  const named = declarationsNamed(original, name).length === 1;
  const place = named ? { name } : { position: positionOf(read(file).items[proof.index].statement) };
  const focus = await call('focus_proof', place);
  if (focus.status !== 'ok' || focus.closed || focus.admits.length === 0)
    return { byHash: false, complaint: `${name}\n${focus.text}` };
  // A statement that starts with several goals has one script for all of them.
  const target = focus.admits.length === 1 ? { admit_hash: focus.admits[0].hash } : { body: true };
  const result = await call('insert_tactic', { ...place, ...target, tactic: scriptOf(proof) });
  return { byHash: !target.body, complaint: !(result.closed && result.written) && `${name}\n${result.text}` };
}

async function refill({ toolchain, server, source, original, proofs, tally }) {
  await withCopy(server, source, emptied(original, proofs), async (copy) => {
    for (const proof of proofs) {
      const { byHash, complaint } = await putBack(copy, original, proof);
      tally.check(`${server.prover}: proofs put back and closed`, complaint && `${source.name}: ${complaint}`);
      tally.add(`${server.prover}: proofs put back by hash`, byHash);
    }
    const { ok, error } = compile(toolchain, source, readFileSync(copy.file));
    const { items } = read(copy.file);
    const open = proofs.find(({ index }) => !isFinished(items[index]));
    tally.check(
      `${server.prover}: files that coqc accepts with those proofs finished`,
      (!ok && `${source.name}: ${error}`) || (open && `${source.name}: ${titleOf(open)} is unfinished`),
    );
  });
}

await runComparison(100, async ({ toolchain, files, servers, count, seed, tally }) => {
  let done = 0;
  for (const source of files) {
    if (done === count) break;
    const original = read(source.path);
    const scripts = original.items.filter((item) => item.kind === 'proof' && isScript(item));
    const wanted = Math.min(proofsPerFile(count), count - done);
    const proofs = sample(scripts, seeded(seed, source.name), wanted).sort((a, b) => a.index - b.index);
    if (proofs.length === 0 || !compile(toolchain, source, readFileSync(source.path)).ok) continue;
    done += proofs.length;
    console.error(`${done}/${count} ${source.name}`);
    tally.add(`${toolchain.version}: files from ${source.library}`);
    for (const server of servers) await refill({ toolchain, server, source, original, proofs, tally });
  }
  return done;
});
