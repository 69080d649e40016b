// dune's words for the version of dune and of Rocq under test.
import { lacks, outside } from './builds';
import { lines, prover } from './project';

const [major, minor] = lacks('dune') ? [] : outside('dune', ['--version'], '/').split('.').map(Number);
export const ROCQ = major === 3 && minor >= 21 && !prover.version.startsWith('8.');
export const PROJECT = ROCQ
  ? lines('(lang dune 3.21)', '(using rocq 0.11)')
  : major === 3 && minor >= 8
    ? lines('(lang dune 3.8)', '(using coq 0.8)')
    : lines('(lang dune 2.8)', '(using coq 0.3)');
export const stanza = (kind, fields) => lines(`(${ROCQ ? 'rocq' : 'coq'}.${kind} ${fields})`);
export const theory = (name, fields = '') => stanza('theory', `(name ${name}) ${fields}`);
export { major, minor };
