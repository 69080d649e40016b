// Reads the flags and the configuration file into settings.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import envPaths from 'env-paths';
import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import type { Settings } from '../messages/settings.js';
import { realPath } from '../process/paths.js';
import { namedSharedFolder } from '../process/private-folder.js';
import { remoteFrom, type RemoteOptions } from './remote-settings.js';

const BACKENDS = ['auto', 'rocq-lsp', 'coqidetop'] as const;
/** Node's timers go no further than about 24 days. */
const MOST_SECONDS = 2_000_000;

export interface Options extends RemoteOptions {
  workspaceRoot?: string;
  coqLspPath?: string;
  coqLspArgs?: string;
  backend: Settings['backend'];
  config?: string;
  from?: string;
  also?: string;
  allow?: string[];
  readOnly?: boolean;
  build: boolean;
  buildOn: 'local' | 'slurm';
  slurmArgs?: string;
  buildWait: number;
  exactBuilds?: boolean;
  store?: string | false;
  storeSize: number;
  tools: string;
  replies: Settings['replies'];
  replyWithin: number;
  sentenceTimeout: number;
  refuteWithin: number;
  memoryBudget?: number;
  idleTimeout: number;
  claimTimeout: number;
  logFile?: string;
  logLevel: string;
  http?: number;
  auth: boolean;
}

function positive(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= MOST_SECONDS))
    throw new InvalidArgumentError(`It must be a number above 0 and at most ${MOST_SECONDS}.`);
  return Number(text);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a port number; 0 takes any free one.');
  return Number(text);
}

export function addOptions(program: Command): Command {
  return program
    .option('--workspace-root <dir>', 'base of relative paths (default: the current folder)')
    .addOption(new Option('--backend <name>', 'the prover').choices(BACKENDS).default('auto'))
    .option('--coq-lsp-path <program>', 'the rocq-lsp program')
    .option('--coq-lsp-args <words>', 'extra arguments for it')
    .option('--config <file>', 'JSON that gives roots their own toolchains')
    .option('--from <dir>', 'the programs of the toolchain from which repairs port')
    .option('--also <dir>', 'the programs of a toolchain on which repairs must work too')
    .option('--allow <dir>', 'serve only files under this folder (repeatable)', (folder, earlier: string[] = []) => [
      ...earlier,
      folder,
    ])
    .option('--read-only', 'offer no tool that edits')
    .option('--no-build', 'never compile dependencies or run a Makefile')
    .addOption(
      new Option('--build-wait <seconds>', 'after which a proving call takes the proofs of dependencies on trust')
        .argParser(positive)
        .default(2)
        .env('ROCQ_QUARRY_BUILD_WAIT'),
    )
    .option('--exact-builds', 'always wait for dependencies to be built in full')
    .addOption(
      new Option('--build-on <place>', 'where large files are compiled').choices(['local', 'slurm']).default('local'),
    )
    .option('--slurm-args <words>', 'extra arguments for srun')
    .addOption(
      new Option('--store <dir>', 'where compiled files are kept for reuse (default: in your cache folder)').env(
        'ROCQ_QUARRY_STORE',
      ),
    )
    .option('--no-store', 'keep none, and reuse none')
    .option('--store-size <mb>', 'beyond which the least recently used are dropped', positive, 10_240)
    .addOption(
      new Option(
        '--store-remote <address>',
        "a team's store: s3://BUCKET/PREFIX, or an http(s):// address to read from",
      ).env('ROCQ_QUARRY_STORE_REMOTE'),
    )
    .addOption(
      new Option('--store-trust <key>', 'a public key whose entries there are used (repeatable)')
        .argParser((key, earlier: string[] = []) => [...earlier, key])
        .env('ROCQ_QUARRY_STORE_TRUST'),
    )
    .addOption(
      new Option('--store-sign <file>', 'the secret key with which check_project uploads what it has built').env(
        'ROCQ_QUARRY_STORE_SIGN',
      ),
    )
    .option('--tools <names>', 'all, core, or names with commas between them', 'all')
    .addOption(
      new Option('--replies <form>', 'text for a model to read, fields for a program, or both')
        .choices(['text', 'fields', 'both'])
        .default('both'),
    )
    .option('--reply-within <seconds>', 'when a call turns pending', positive, 45)
    .option('--sentence-timeout <seconds>', 'limit for a sentence that is already in a file', positive, 120)
    .option('--refute-within <seconds>', 'limit for finding a counterexample to one goal', positive, 0.9)
    .option(
      '--memory-budget <mb>',
      'for its provers and compilers (default: all servers share half of the memory available)',
      positive,
    )
    .option('--idle-timeout <seconds>', 'when an unused root is stopped', positive, 900)
    .option('--claim-timeout <seconds>', 'when the claims of a client that makes no call lapse', positive, 1800)
    .option('--log-file <file>', 'where JSON log lines go (default: stderr)')
    .addOption(
      new Option('--log-level <level>', 'info logs every call')
        .choices(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'])
        .default('warn'),
    )
    .option('--http <port>', 'serve Streamable HTTP on loopback, with the bearer token in ROCQ_QUARRY_TOKEN', port)
    .option('--no-auth', 'with --http, ask for no token');
}

export function settingsFrom(options: Options): Settings {
  const { coqLspPath, store, storeSize } = options;
  return {
    workspaceRoot: folder('--workspace-root', options.workspaceRoot ?? '.'),
    backend: options.backend,
    coqLspPath: coqLspPath?.includes('/') ? resolve(coqLspPath) : coqLspPath,
    coqLspArgs: wordsOf(options.coqLspArgs),
    roots: options.config ? readConfig(resolve(options.config)) : {},
    from: options.from && folder('--from', options.from),
    also: options.also && folder('--also', options.also),
    allow: options.allow?.map((each) => folder('--allow', each)) ?? [],
    readOnly: options.readOnly ?? false,
    build: options.build,
    slurm:
      options.buildOn === 'slurm'
        ? { args: wordsOf(options.slurmArgs), scratch: join(storeFolder(), 'jobs') }
        : undefined,
    buildWaitMs: options.exactBuilds ? Infinity : options.buildWait * 1000,
    store: store === false ? undefined : { folder: storeFolder(store), capBytes: storeSize * 1024 * 1024 },
    remote: remoteFrom(options, store !== false),
    records: namedSharedFolder() ?? realPath(envPaths('rocq-quarry', { suffix: '' }).data),
    tools: options.tools,
    replies: options.replies,
    replyWithinMs: options.replyWithin * 1000,
    sentenceTimeoutMs: options.sentenceTimeout * 1000,
    refuteWithinMs: options.refuteWithin * 1000,
    memoryBudgetMb: options.memoryBudget,
    idleTimeoutMs: options.idleTimeout * 1000,
    claimTimeoutMs: options.claimTimeout * 1000,
    logFile: options.logFile,
    logLevel: options.logLevel,
  };
}

function folder(flag: string, path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new Fault('invalid_argument', `${flag}: ${resolve(path)} is not a folder.`);
  return realPath(resolve(path));
}

function wordsOf(text = ''): string[] {
  return text.split(/\s+/).filter(Boolean);
}

function storeFolder(given?: string): string {
  if (!given) return envPaths('rocq-quarry', { suffix: '' }).cache;
  return existsSync(given) ? folder('--store', given) : resolve(given);
}

/** Relative folders in the file are taken from the file's own. */
function readConfig(path: string): Settings['roots'] {
  const root = z.strictObject({
    bin: z.string().optional(),
    exec: z.array(z.string()).min(1).optional(),
    backend: z.enum(BACKENDS).optional(),
    absorb: z.boolean().optional(),
  });
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    throw new Fault('invalid_argument', `--config ${path}: ${(error as Error).message}`);
  }
  const parsed = z.strictObject({ roots: z.record(z.string(), root) }).safeParse(json);
  if (!parsed.success) throw new Fault('invalid_argument', `--config ${path}:\n${z.prettifyError(parsed.error)}`);
  const inFolder = (name: string): string => resolve(dirname(path), name);
  return Object.fromEntries(
    Object.entries(parsed.data.roots).map(([key, settings]) => [
      realPath(inFolder(key)),
      { ...settings, bin: settings.bin && inFolder(settings.bin) },
    ]),
  );
}
