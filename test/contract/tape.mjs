// Stands between the adapter and rocq-lsp to record their exchange, or in rocq-lsp's place to replay it.
// Usage: tape.mjs record TAPE PROGRAM [ARGUMENT...], or tape.mjs replay TAPE [ARGUMENT...]
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';

const [mode, tape, ...argv] = process.argv.slice(2);
/** The prover's scratch folder, which holds the one that it runs in. */
const FOLDER = [pathToFileURL(resolve('..')).href, 'file:///FOLDER'];
/** The log describes the installation, and the adapter does not read it. */
const LOG = /^(?:window\/logMessage|\$\/logTrace)$/;

const fromAdapter = new StreamMessageReader(process.stdin);
const toAdapter = new StreamMessageWriter(process.stdout);
const swap = (value, [from, to]) => JSON.parse(JSON.stringify(value).replaceAll(from, to));

/** rocq-lsp takes its flags from a file beside each document, so that file is part of what the adapter says. */
function said(message) {
  const uri = message.method === 'textDocument/didOpen' && message.params.textDocument.uri;
  const projectFile = uri ? readFileSync(fileURLToPath(new URL('_CoqProject', uri)), 'utf8') : undefined;
  return swap({ sent: message, projectFile }, FOLDER);
}

function record([program, ...args]) {
  // Each entry is on disk before it is passed on, because the adapter ends with SIGKILL.
  const keep = (entry) => appendFileSync(tape, `${JSON.stringify(entry)}\n`);
  writeFileSync(tape, '');
  keep({ args });
  const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] }).on('exit', () => process.exit(1));
  const toServer = new StreamMessageWriter(server.stdin);
  fromAdapter.listen((message) => {
    keep(said(message));
    toServer.write(message);
  });
  new StreamMessageReader(server.stdout).listen((message) => {
    if (!LOG.test(message.method)) keep(swap({ received: message }, FOLDER));
    toAdapter.write(message);
  });
}

function replay(args) {
  const lines = readFileSync(tape, 'utf8').trimEnd().split('\n');
  const entries = lines.map((line) => JSON.parse(line));
  const hear = (actual) => {
    const expected = entries.shift();
    if (!isDeepStrictEqual(actual, expected)) {
      console.error('The adapter differs from the recording. If it should, run `npm run record`.');
      console.error(`Recorded: ${JSON.stringify(expected)}\nNow:      ${JSON.stringify(actual)}`);
      process.exit(1);
    }
    while (entries[0]?.received) toAdapter.write(swap(entries.shift().received, FOLDER.toReversed()));
  };
  hear({ args });
  fromAdapter.listen((message) => hear(said(message)));
}

({ record, replay })[mode](argv);
