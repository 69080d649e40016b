// Proves theorems in three roots, and carries changes to the library through the other two, on a copy of examples/monorepo.
// An argument such as `rocq-lsp` or `9.2` chooses among the provers that are installed.
import { appendFileSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import which from 'which';
import { REPOSITORY, startServer } from './lib/client.mjs';
import { provers, run } from './lib/provers.mjs';
import { adaptToDune, confirm, copySources, readScript, replay } from './lib/replay.mjs';

const DUNE_APP = 'dune-app';
const LOAD_PATH = ['-Q', 'lib', 'Lib', '-Q', 'app', 'App', '-Q', DUNE_APP, 'DuneApp'];
const RESULTS = [
  { file: 'lib/Tree.v', module: 'Lib.Tree', theorems: ['mirror_twice'] },
  { file: 'app/Spine.v', module: 'App.Spine', theorems: ['size_spine'] },
  { file: `${DUNE_APP}/Mirror.v`, module: 'DuneApp.Mirror', theorems: ['mirror_injective'] },
];

const heading = (text) => console.log(`\n${styleText('bold', `# ${text}`)}`);
const indented = (text) => text.trimEnd().replace(/^(?=.)/gm, '    ');

function show({ note, tool, args, reply }) {
  if (note) heading(note);
  console.log(`\n${styleText('cyan', `> ${tool} ${JSON.stringify(args)}`)}\n${indented(reply.text)}`);
}

/** A review compares with a git revision. */
function commit(prover, root) {
  const identity = ['user.name=Demo', 'user.email=demo@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  const git = (...words) => {
    const { ok, stderr } = run(prover, 'git', [...identity, ...words], root);
    if (!ok) throw new Error(stderr);
  };
  git('init', '-q');
  git('add', '--all', '--', '.', ':!*_build*', ':!*.vo*', ':!*.glob', ':!*.aux');
  git('commit', '-qm', 'Prove');
  git('checkout', '-qb', 'colleague');
  appendFileSync(
    join(root, 'lib/Tree.v'),
    '\nLemma leaf_is_no_node l x r : Leaf <> Node l x r.\nProof. discriminate. Qed.\n',
  );
  git('commit', '-qam', 'Add a lemma');
  git('checkout', '-q', '-');
}

async function demonstrate(prover, scratch) {
  const root = join(scratch, 'monorepo');
  console.log(`Replaying recorded calls through the real server, on Rocq ${prover.version} with ${prover.backend}.`);
  copySources(join(REPOSITORY, 'examples/monorepo'), root);

  const hasDune = which.sync('dune', { path: prover.path, nothrow: true }) !== null;
  const included = ({ file }) => hasDune || !file?.startsWith(DUNE_APP);
  if (hasDune) adaptToDune(prover, join(root, DUNE_APP));
  else {
    console.log('dune is not installed, so the dune application and the changes across roots are left out.');
    rmSync(join(root, DUNE_APP), { recursive: true });
  }

  const calls = readScript('examples/monorepo/demo.json').calls.filter((call) => included(call.arguments));
  const server = await startServer(root, { prover });
  try {
    await replay(server, { calls }, show);
    commit(prover, root);
    if (hasDune) await replay(server, readScript('examples/monorepo/change.json'), show);
  } finally {
    await server.close();
  }

  heading('Compile the sources afresh, without the server.');
  const fresh = join(scratch, 'fresh');
  copySources(root, fresh);
  if (hasDune) confirm(prover, fresh, { file: 'lib/Base.v', module: 'Lib.Base', theorems: ['size'] }, LOAD_PATH);
  for (const result of RESULTS.filter(included)) {
    confirm(prover, fresh, result, LOAD_PATH);
    const text = readFileSync(join(fresh, result.file), 'utf8');
    console.log(`\ncoqc accepts ${result.file}, with no axiom:\n${indented(text.slice(text.indexOf('Theorem')))}`);
  }
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-demo-')));
try {
  const filter = process.argv[2] ?? '';
  const [prover] = provers(filter);
  if (!prover) throw new Error(filter ? `No installed prover matches "${filter}".` : 'No Rocq prover is installed.');
  await demonstrate(prover, scratch);
} catch (error) {
  console.error(`\nThe demo failed. ${error.message}`);
  process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
