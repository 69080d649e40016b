import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const EVERYWHERE = ['syntax', 'process', 'messages'];

/** What each folder may import, beyond the three above. docs/architecture.md says why. */
const MAY_IMPORT = {
  'src/cli': ['server', 'tools', 'workspace', 'files', 'build', 'supervisor', 'project'],
  'src/server': ['tools'],
  'src/tools': ['workspace'],
  'src/workspace': ['files', 'build', 'supervisor', 'project'],
  'src/files': [],
  'src/build': ['project', 'files'],
  'src/supervisor': ['project'],
  'src/project': [],
  workers: ['proof', 'prover'],
  'src/proof': ['prover'],
  'src/prover': [],
  'src/syntax': [],
  'src/process': [],
  'src/messages': [],
};

const nameOf = (folder) => folder.replace('src/', '');

const importRules = Object.entries(MAY_IMPORT).map(([folder, allowed]) => {
  const forbidden = Object.keys(MAY_IMPORT)
    .map(nameOf)
    .filter((name) => ![nameOf(folder), ...allowed, ...EVERYWHERE].includes(name));
  const pattern = {
    regex: `^(\\.\\./)+(src/)?(${forbidden.join('|')})/`,
    message: `${folder} may not import this folder.`,
  };
  return { files: [`${folder}/**/*.ts`], rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] } };
});

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'workers/**/*.ts'],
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
);
