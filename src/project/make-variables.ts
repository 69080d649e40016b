// The compiler flags that come from variables in a project file, which its generated Makefile passes on.

const REFERENCE = /\$[({]([^(){}]*)[)}]/g;
const DEEPEST_REFERENCE = 8;
const DEFAULTS = new Map([
  ['COQFLAGS', '$(OTHERFLAGS) $(COQEXTRAFLAGS)'],
  ['COQFILTEREDEXTRAFLAGS', '$(COQEXTRAFLAGS)'],
]);

/** Cuts at white space, as the shell does, except inside single quotes. */
export function shellWords(text: string): string[] {
  return (text.match(/(?:[^\s']|'[^']*')+/g) ?? []).map((word) => word.replaceAll("'", ''));
}

/** `args` are those given with `-arg`, which count only if `COQFLAGS` keeps them. Returns what it cannot evaluate, if any. */
export function compilerArguments(
  variables: ReadonlyMap<string, string>,
  args: readonly string[],
): string[] | { unknown: string } {
  const given = args.map((word) => `'${word}'`).join(' ');
  let unknown: string | undefined;
  const expand = (text: string, depth = 0): string =>
    text.replace(REFERENCE, (reference, name: string) => {
      if (name === 'OTHERFLAGS') return given;
      if (/^\w+$/.test(name) && depth < DEEPEST_REFERENCE)
        return expand(variables.get(name) ?? DEFAULTS.get(name) ?? process.env[name] ?? '', depth + 1);
      unknown ??= reference;
      return '';
    });
  const inProgram = shellWords(expand(variables.get('COQC')?.replace(/^.*?(?= -|$)/, '') ?? ''));
  const words = [...inProgram, ...shellWords(expand('$(COQDEBUG) $(COQFLAGS)'))];
  return unknown ? { unknown } : words;
}
