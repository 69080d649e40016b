// Builds the development from an empty folder, through the server or by whole-file writes and make, and counts.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startServer } from '../../scripts/lib/client.mjs';
import { run } from '../../scripts/lib/provers.mjs';
import { Agent } from './agent.mjs';
import { FIRST_HALF, PROJECT_FILES, SECOND_HALF } from './development.mjs';

const makefileFor = (prover) => `all:
	@for root in base lang app; do (cd $$root && set -- *.v && [ -f "$$1" ] || exit 0; ${prover.version.startsWith('8.') ? 'coq_makefile' : 'rocq makefile'} -f _CoqProject "$$@" -o Makefile && $(MAKE) -k --no-print-directory) || exit; done
`;

/** `side` has a way to `write` a file and a way to `change` one, each until all its proofs pass. */
async function develop(side, agent) {
  for (const file of Object.keys(FIRST_HALF)) await side.write(file);
  for (const file of Object.keys(FIRST_HALF)) {
    const replacements = agent.change(file);
    if (replacements[0]) await side.change(file, replacements);
  }
  for (const file of Object.keys(SECOND_HALF)) await side.write(file);
}

export const newAgent = () => new Agent({ ...FIRST_HALF, ...SECOND_HALF });

/** Each turn as `{call, reply}`, and the proofs that had to be mended. make must accept the result. */
export async function throughServer(prover, root) {
  const [agent, turns, mended] = [newAgent(), [], []];
  const server = await startServer(root, { prover });
  const call = async (tool, args) => {
    for (;;) {
      const result = await server.once(tool, args);
      turns.push({ call: `${tool} ${args.file ?? ''}`, reply: result.text });
      if (result.status === 'error') throw new Error(result.text);
      if (result.status !== 'pending') return result;
    }
  };
  const edit = async (file, how) => {
    const { proofs = [] } = await call('edit_file', { file, ...how });
    const names = proofs.filter(({ status }) => status === 'failed').map(({ name }) => name);
    const steps = names.map((name) => ({ name, tactic: agent.mend(file, name), body: true }));
    mended.push(...names);
    if (steps[0]) await call('insert_tactic', { file, steps });
  };
  try {
    for (const [file, content] of Object.entries(PROJECT_FILES)) await call('edit_file', { file, content });
    const write = (file) => edit(file, { content: agent.text(file) });
    await develop({ write, change: (file, replacements) => edit(file, { replacements }) }, agent);
    const { status, text } = await call('check_project', {});
    if (status !== 'ok') throw new Error(text);
  } finally {
    await server.close();
  }
  writeFileSync(join(root, 'Makefile'), makefileFor(prover));
  const { ok, stderr } = run(prover, 'make', ['-B'], root);
  if (!ok) throw new Error(`make refuses what the server has accepted: ${stderr}`);
  return { turns, mended };
}

/** A write is a turn in which nothing is read. */
export async function throughShell(prover, root) {
  const [agent, turns, mended] = [newAgent(), [], []];
  const save = (file, text) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
    turns.push({ call: `write ${file}`, reply: '' });
  };
  /** The last proof that make has refused. It may be in an importer, which is then the next file to be written. */
  let broken;
  const write = (file) => {
    do {
      if (broken) agent.mend(file, broken.name);
      save(file, agent.text(file));
      const { ok, stdout, stderr } = run(prover, 'make', [], root);
      turns.push({ call: 'make', reply: stdout + stderr });
      const [, name, line] = /File "\.\/(\w+\.v)", line (\d+)[^\n]*\nError/.exec(stderr) ?? [];
      if (!ok && !name) throw new Error(stderr);
      const failing = Object.keys(agent.files).find((each) => each.endsWith(`/${name}`));
      broken = failing && { file: failing, name: agent.lemmaAt(failing, Number(line)) };
      if (broken) mended.push(broken.name);
    } while (broken?.file === file);
  };
  for (const [file, text] of Object.entries({ ...PROJECT_FILES, Makefile: makefileFor(prover) })) save(file, text);
  await develop({ write, change: write }, agent);
  return { turns, mended };
}
