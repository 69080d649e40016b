// Finds the checks that a change has switched off, and the files that it has taken out of the build.

import type { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import type { Location } from '../messages/findings.js';
import type { Finding } from '../messages/meaning.js';
import { isWithin } from '../process/paths.js';
import { hasModule } from '../project/dune-theory.js';
import type { Root } from '../project/root.js';
import { checksOffIn, isCheckOff } from '../syntax/outline.js';
import { encode, Source } from '../syntax/source.js';

export async function settingsChanged(old: Graph, now: Graph, files: readonly string[]): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  for (const file of files.filter((each) => now.snapshot.content(each))) {
    const unit = await now.unit(file);
    for (const finding of [...inText(old, now, file), ...inFlags(old, now, unit), ...unlisted(old, unit)])
      findings.set(JSON.stringify(finding), finding);
  }
  return [...findings.values()];
}

function inText(old: Graph, now: Graph, file: string): Finding[] {
  const [then = encode(''), today = then] = [old, now].map(({ snapshot }) => snapshot.content(file)?.bytes);
  if (then === today) return [];
  const had = checksOffIn(new Source(then));
  const isNew = ({ text }: Location): boolean => {
    const index = had.findIndex((each) => each.text === text);
    return index < 0 || !had.splice(index, 1);
  };
  return checksOffIn(new Source(today, file))
    .filter(isNew)
    .map(({ line, text }) => ({ kind: 'check_disabled', file, line, after: text }));
}

/** make and dune cannot be asked for a revision's flags, so an option is new if a file that they read has come to spell it. */
function inFlags(old: Graph, now: Graph, { flags, root }: Unit): Finding[] {
  return flags.options
    .filter((option) => isCheckOff(option) || option[0] === '-impredicative-set')
    .flatMap((option) => {
      const word = (option.at(-1) ?? '').replace(/=.*/, '');
      const lineIn = ({ snapshot }: Graph, path: string): number =>
        (snapshot.text(path) ?? '').split('\n').findIndex((line) => line.replace(/[#;].*/, '').includes(word)) + 1;
      const gained = [...new Set(root.watched)].filter((path) => lineIn(now, path) > 0 && lineIn(old, path) === 0);
      return gained.map((file): Finding => ({
        kind: 'check_disabled',
        file,
        line: lineIn(now, file),
        after: option.join(' '),
      }));
    });
}

function unlisted(old: Graph, { file, listed, root }: Unit): Finding[] {
  const isBuiltBy = ({ projectFile, theory }: Root): boolean =>
    theory ? hasModule(theory, file) : !!projectFile?.listed.some((entry) => isWithin(entry, file));
  const former = !listed && !isBuiltBy(root) && old.snapshot.content(file) && old.readableRoot(file);
  return former && isBuiltBy(former) ? [{ kind: 'removed', file, line: 1, after: { kind: 'leftOutOfBuild' } }] : [];
}
