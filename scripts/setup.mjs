// Gets a checkout ready to run: npm packages, Rocq if there is none, and the build. It uses nothing but Node.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const REPOSITORY = fileURLToPath(new URL('..', import.meta.url));
const ADVICE = `Install Rocq and dune, put them on PATH, and run this again:
  opam install coq-lsp dune && eval $(opam env)
  brew install coq dune                    (macOS)
  sudo apt install coq ocaml-dune make     (Debian, Ubuntu)`;

const onPath = (program) => process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));

function run(program, ...args) {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  return spawnSync(program, args, { cwd: REPOSITORY, stdio: 'inherit', env }).status === 0;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function installRocq() {
  const missing = Object.entries({
    coqc: ['coq', 'libcoq-stdlib'],
    dune: ['ocaml-dune'],
    make: ['make'],
    git: ['git'],
  }).filter(([program]) => !onPath(program));
  if (missing.length === 0) return;
  const lacking = `Not found on PATH: ${missing.map(([program]) => program).join(', ')}.`;
  const asRoot = process.getuid() === 0 ? [] : ['sudo'];
  if (![...asRoot, 'apt-get'].every(onPath)) fail(`${lacking}\n${ADVICE}`);
  const packages = missing.flatMap(([, names]) => names);
  console.log(`${lacking} Installing the system's packages with apt-get: ${packages.join(' ')}`);
  const apt = (...args) => run(...asRoot, 'apt-get', ...args);
  if (!apt('update') || !apt('install', '-y', '--no-install-recommends', ...packages))
    fail(`apt-get failed.\n${ADVICE}`);
}

function installPackages() {
  const modified = (path) => statSync(join(REPOSITORY, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (modified('node_modules/.package-lock.json') >= modified('package-lock.json')) return;
  if (!run('npm', 'ci', '--include=dev', '--ignore-scripts')) fail('npm ci failed.');
}

installRocq();
installPackages();
if (!run('npm', 'run', '--silent', 'build')) fail('The build failed.');
