// CoqHammer as a rival. Its helpers `predict` and `htimeout`, and the provers that it calls, must be on PATH.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../scripts/lib/provers.mjs';
import { withTree } from '../lib/scratch.mjs';

const IMPORT = 'From Hammer Require Import Hammer.\n';

/** The sources of the standard library that its import loads. It could prove their theorems by citing them. */
export function loadedByHammer(toolchain) {
  return withTree({ 'loaded.v': `${IMPORT}Print Libraries.\n` }, (root) => {
    const { ok, stdout, stderr } = run(toolchain, 'coqc', ['loaded.v'], root);
    if (!ok) throw new Error(`CoqHammer does not load: ${stderr}`);
    const names = [...stdout.matchAll(/^\s*Coq\.(\S+)/gm)].map(([, name]) => `${name.replaceAll('.', '/')}.v`);
    return new Set(names.map((name) => join(toolchain.library, 'theories', name)));
  });
}

/** The time limit is on the tactic alone. Throws if the theorem cannot even be stated beside CoqHammer. */
export function hammerProves(toolchain, { name, files, file, flags, above, statementStart, closing }, seconds) {
  return withTree(files, async (root) => {
    const proof = `\nProof. idtac "stated". Timeout ${seconds} hammer. Qed.\n${closing}`;
    const parts = [above.subarray(0, statementStart), IMPORT, above.subarray(statementStart), proof];
    writeFileSync(join(root, file), Buffer.concat(parts.map((part) => Buffer.from(part))));
    const env = { ...process.env, PATH: toolchain.path, TMPDIR: root };
    const coqc = spawn('coqc', [...flags, file], { cwd: root, env, detached: true });
    let output = '';
    for (const stream of [coqc.stdout, coqc.stderr]) stream.on('data', (text) => (output += text));
    const [code] = await once(coqc, 'exit');
    // Provers that outlive it would take the next theorem's cores.
    run(toolchain, 'pkill', ['-KILL', '--session', String(coqc.pid)], root);
    if (!output.includes('stated')) throw new Error(`${name}: ${output.slice(-500)}`);
    return code === 0;
  });
}
