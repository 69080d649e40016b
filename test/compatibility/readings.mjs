// Picks out what programs rely on in a tool list or in a command's output.

const byName = (entries) => Object.fromEntries(entries);

/** An absent `required` is spelt out, so that an argument which becomes required shows as a change. */
function withRequired(schema) {
  return JSON.parse(JSON.stringify(schema), (_key, value) =>
    value?.type === 'object' && value.properties ? { ...value, required: [...(value.required ?? [])].sort() } : value,
  );
}

export function toolEntry({ inputSchema, ...rest }) {
  return { ...rest, inputSchema: inputSchema && withRequired(inputSchema) };
}

export function toolNames(tools) {
  return byName(tools.map(({ name }) => [name, true]));
}

/** What `--help` says of each flag and command, without the descriptions. */
function usage(help) {
  const entries = help.replace(/\n {3,}/g, ' ').matchAll(/^ {2}(\S.*?) {2,}(.*)$/gm);
  return byName(
    [...entries].map(([, form, description]) => [
      form,
      {
        choices: byName((/choices: ((?:"[^"]*",? ?)+)/.exec(description)?.[1].match(/[\w-]+/g) ?? []).map(offered)),
        default: /default: ("[^"]*"|\d+)\)/.exec(description)?.[1],
      },
    ]),
  );
}

const offered = (choice) => [choice, true];

const PLACE = /^\S.*?:\d+(?::\d+: (?:error|warning):|: (?:unfinished|axiom): .*)/gm;

/** The ways to read a command's standard output and standard error. */
export const READINGS = {
  prose: (stdout) => ({ stdout }),
  json: (stdout) => ({ json: JSON.parse(stdout) }),
  places: (stdout) => ({ places: stdout.match(PLACE) ?? [], stdout }),
  drawing: (stdout, stderr) => ({ drawing: stdout, cycles: stderr.match(/^import cycle: .*/gm) ?? [] }),
  usage: (stdout) => ({ usage: usage(stdout), stdout }),
  version: (stdout) => ({ is_version: /^\d+\.\d+\.\d+\S*\n$/.test(stdout) }),
};
