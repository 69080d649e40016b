// Joins the compiled modules and their libraries into a few files, which Node loads in a fraction of the time.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const dist = (path) => fileURLToPath(new URL(`../dist/${path}`, import.meta.url));

for (const folder of ['src', 'workers']) rmSync(dist(folder), { recursive: true, force: true });
await build({
  entryPoints: ['src/cli/main.js', 'src/machine/reaper.js', 'workers/root.js'].map((path) => dist(`modules/${path}`)),
  outbase: dist('modules'),
  outdir: dist(''),
  // As deep as any module, so that a path from `import.meta.url` leads to the same place.
  chunkNames: 'src/chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // These need to know where their own files are.
  external: ['piscina', 'pino', 'fs-native-extensions', 'koffi', 'cacache'],
  // For the libraries that are CommonJS.
  banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
});

// The report's page holds its own script and styles.
await build({
  entryPoints: ['page.tsx', 'page.css'].map((name) => dist(`../src/report/page/${name}`)),
  outdir: dist('src/report'),
  bundle: true,
  minify: true,
  format: 'iife',
});
