// Takes the picture of a report that the README shows, from the development of the benchmark of turns.
import { fileURLToPath } from 'node:url';
import { withTree } from '../benchmarks/lib/scratch.mjs';
import { FIRST_HALF, PROJECT_FILES, SECOND_HALF } from '../benchmarks/turns/development.mjs';
import { openPage } from './lib/browser.mjs';
import { SERVER } from './lib/client.mjs';
import { provers, run } from './lib/provers.mjs';

const SCRIPTS = { opt_size: 'Admitted.', run_app: 'Admitted.' };

const finished = (text) => text.replace(/[«⟦][^¦]*¦([^«⟦»⟧]*)[»⟧]/g, '$1');
const unfinished = (text) =>
  text.replace(/^((?:Lemma|Theorem) (\w+)[^]*?\n)Proof\.[^]*?Qed\./gm, (whole, head, name) =>
    name in SCRIPTS ? head + SCRIPTS[name] : whole,
  );

const sources = Object.entries({ ...FIRST_HALF, ...SECOND_HALF }).map(([name, text]) => [
  name,
  unfinished(finished(finished(text))),
]);
const files = [...Object.entries(PROJECT_FILES), ...sources].map(([name, text]) => [`compiler/${name}`, text]);
await withTree(Object.fromEntries(files), async (root) => {
  const words = [
    '--no-store',
    'report',
    'compiler',
    '--output',
    'report.html',
    '--theorem',
    'optimised_sound',
    'optimised_shorter',
  ];
  const { ok, stderr } = run(provers()[0], process.execPath, [SERVER, ...words], root);
  if (!ok) throw new Error(stderr);
  const { page, close } = await openPage(`${root}/report.html`, { viewport: { width: 1200, height: 900 } });
  await page.screenshot({ path: fileURLToPath(new URL('../docs/report.png', import.meta.url)) });
  await close();
});
