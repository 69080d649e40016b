import { expect, test } from 'vitest';
import { freshnessOf } from '../../src/build/freshness';

const failure = { culprit: 'A.v', diagnostics: [] };
const source = { digest: 'd', module: 'P.A', modifiedAt: 1000 };
const run = { digest: 'd', writtenAt: 2001, tookMs: 200 };
const glob = { digest: 'd', module: 'P.A', writtenAt: 2001 };
const options = { modifiedAt: 1000, changedAt: 1000 };
const sound = {
  builtAt: 2000,
  placedAt: 2000,
  options,
  ofThisVersion: true,
  againstTheseImports: true,
  inputsChangedAt: 1500,
  importsChangedAt: 1500,
  source,
  glob,
  run,
};

test.for([
  ['never built', {}, 'compile'],
  ['built from these inputs', { stamp: 'x', record: { signature: 's', stamp: 'x' } }, 'fresh'],
  ['built from other inputs', { stamp: 'x', record: { signature: 'old', stamp: 'x' }, provenance: sound }, 'compile'],
  ['built and then deleted', { record: { signature: 's', stamp: 'x' } }, 'compile'],
  ['known to fail', { record: { signature: 's', failure } }, 'blocked'],
  ['known to fail, beside an old product', { stamp: 'x', record: { signature: 's', stamp: 'x', failure } }, 'blocked'],
  ['known to have failed on other inputs', { record: { signature: 'old', failure } }, 'compile'],
  ['rebuilt by someone else', { stamp: 'y', record: { signature: 's', stamp: 'x' }, provenance: sound }, 'adopt'],
])('a file that was %s', ([, facts, expected]) => {
  expect(freshnessOf({ signature: 's', ...facts })).toBe(expected);
});

test.for([
  ['nothing against it', {}, 'adopt'],
  ['no .glob', { glob: undefined }, 'compile'],
  ['no .aux', { run: undefined }, 'compile'],
  ["no .aux, and a server's mark", { run: undefined, glob: { ...glob, writtenAt: 2000.01 } }, 'adopt'],
  ['the .aux of a run that failed', { run: { ...run, tookMs: undefined } }, 'compile'],
  ['the .aux of another source', { run: { ...run, digest: 'e' } }, 'compile'],
  ['an input that changed during the run', { inputsChangedAt: 1900 }, 'compile'],
  ['a newer import', { importsChangedAt: 2001 }, 'compile'],
  ['another version', { ofThisVersion: false }, 'compile'],
  ['other imports', { againstTheseImports: false }, 'compile'],
  ['a newer input', { inputsChangedAt: 2001 }, 'compile'],
  ['a newer source', { source: { ...source, modifiedAt: 2001 } }, 'compile'],
  ['other content under an old time', { source: { ...source, digest: 'e' } }, 'compile'],
  ['another logical name', { glob: { ...glob, module: 'Q.A' } }, 'compile'],
  ['a newer project file', { options: { modifiedAt: 2001, changedAt: 2001 } }, 'compile'],
  ['an old project file moved into place', { options: { ...options, changedAt: 2001 } }, 'compile'],
  ['all its tree copied', { placedAt: 9000, options: { ...options, changedAt: 9001 } }, 'adopt'],
  ['a .glob from an earlier run', { glob: { ...glob, writtenAt: 1999 } }, 'compile'],
  ['a .glob from a later run', { glob: { ...glob, writtenAt: 3000 } }, 'compile'],
])("someone else's product with %s", ([, difference, expected]) => {
  expect(freshnessOf({ signature: 's', stamp: 'x', provenance: { ...sound, ...difference } })).toBe(expected);
});
