import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** A folder imports only from those after it in its thread's list. docs/architecture.md says why. */
const SHARED = ['retrieval', 'questions', 'syntax', 'process', 'messages'];
const THREADS = [
  [
    'cli',
    'report',
    'server',
    'tools',
    'workspace',
    'team',
    'refactor',
    'review',
    'compare',
    'index',
    'verify',
    'declarations',
    'build',
    'build-systems',
    'store',
    'machine',
    'project',
    'files',
    'supervisor',
  ],
  ['workers', 'operations', 'automation', 'script', 'engine', 'prover'],
];
const FOLDERS = [...THREADS.flat(), ...SHARED];

/** Who may go round the snapshot: its own reader, writers, and whatever works in a scratch folder or on processes. */
const ON_THE_DISK = [
  'src/files/{disk,change,change-set,intents,finishing}.ts',
  'src/build/{build,compiler,make-tests,other-outputs,slurm,view}.ts',
  'src/build-systems/{dune,make/commands,make/learning,make/replays,make/shims}.ts',
  'src/cli/{merge-driver,remote-settings,report,settings,store}.ts',
  'src/report/html.tsx',
  'src/{team/branches,review/checkout,review/checkouts,review/working-tree,supervisor/thread}.ts',
  'src/{machine,process,prover,store,verify}/*.ts',
];

const filesOf = (folder) => `${folder === 'workers' ? '' : 'src/'}${folder}/**/*.{ts,tsx}`;

const importRules = FOLDERS.map((folder) => {
  const thread = THREADS.find((each) => each.includes(folder)) ?? [folder];
  const allowed = [...thread.slice(thread.indexOf(folder)), ...SHARED];
  const pattern = {
    regex: `^(\\.\\./)+(src/)?(${FOLDERS.filter((name) => !allowed.includes(name)).join('|')})/`,
    message: `${folder} may not import this folder.`,
  };
  return { files: [filesOf(folder)], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } };
});

const snapshotRule = {
  files: ['src/**/*.{ts,tsx}', 'workers/**/*.ts'],
  ignores: ON_THE_DISK,
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      { patterns: [{ group: ['node:fs'], allowTypeImports: true, message: "Read through the call's Snapshot." }] },
    ],
  },
};

const NO_CACHE = {
  selector:
    ':matches(Program, ExportNamedDeclaration) > VariableDeclaration NewExpression[callee.name=/^(LRUCache|WeakMap)$/], ' +
    ':matches(Program, ExportNamedDeclaration) > VariableDeclaration > * > NewExpression[callee.name=/Map$/][arguments.length=0]',
  message: 'No module keeps a cache. Use `memoized`.',
};
const NO_PROSE = {
  selector: 'NewExpression[callee.name="Fault"] > :matches(Literal, TemplateLiteral):nth-child(2)',
  message: 'Give a problem, and write its sentence in src/tools/wording.',
};
const NO_WHOLE_ZOD = {
  selector:
    'ImportDeclaration[source.value="zod"] > :matches(ImportSpecifier[imported.name="z"], ImportDefaultSpecifier)',
  message: 'Write `import * as z`. Otherwise all of zod is bundled, and slows every start.',
};
const syntaxRules = [
  { files: ['src/**/*.ts'], rules: { 'no-restricted-syntax': ['error', NO_CACHE, NO_WHOLE_ZOD, NO_PROSE] } },
  { files: ['src/{cli,tools}/**/*.ts'], rules: { 'no-restricted-syntax': ['error', NO_CACHE, NO_WHOLE_ZOD] } },
];

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}', 'workers/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // Standard output carries the protocol, also from a worker thread.
      'no-console': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  importRules,
  snapshotRule,
  syntaxRules,
);
