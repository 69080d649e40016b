// Drives rocq-lsp through Pétanque, which serves many files and keeps every state.

import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, type MessageConnection, ResponseError } from 'vscode-jsonrpc/node';
import type { Environment, Flags } from '../messages/environment.js';
import { preamble, projectFile } from './lsp-flags.js';
import { placed, type Published, type Report } from './lsp-reports.js';
import { type Answer, expected, type Host, ProverProcess, tidy, timed } from './process.js';
import {
  type Failure,
  type Goals,
  type Handle,
  type Limits,
  type LossReason,
  type Message,
  type OpenGoal,
  openGoal,
  type Prover,
  type Run,
  type Step,
} from './prover.js';

interface RunReply {
  st: number;
  feedback: [level: number, text: string][];
}

interface GoalReply {
  info: { evar: [string, number] };
  hyps: { names: string[]; def?: string | null; ty: string }[];
  ty: string;
}

interface GoalsReply {
  goals: GoalReply[];
  stack: [GoalReply[], GoalReply[]][];
  shelf: GoalReply[];
  given_up: GoalReply[];
}

/** rocq-lsp polls its queue. A short delay makes it prompt, and suspending it when idle makes that free. */
const IDLE_DELAY = '--idle-delay=0.0001';
const SUSPEND_AFTER_MS = 2;

/** Sentences go in batches to save round trips. One that fails, prints or is slow is run again, singly. */
const BATCH_SIZE = 24;
const BATCH_TIMEOUT_MS = 2000;
/** What every declaration prints, and nobody needs to hear. */
const ACKNOWLEDGEMENT = /^\S+ is (?:declared|defined|redefined|recursively defined\b.*)$/;

/** About rocq-lsp's own support for a plugin, and not about the file. */
const OWN_WARNING = /^Serlib plugin: /;

const INTERRUPTED = -32001;
/** The document has changed under the request. */
const OUTDATED = -32802;
const GRACE_MS = 1000;
const REFUSALS = [OUTDATED, INTERRUPTED, -32002, -32003, -32004, -32005];
const LEVELS: Record<number, Message['level']> = { 2: 'warning', 3: 'output', 4: 'output' };
const OPTIONS = { memo: false, hash: false };

export class RocqLsp implements Prover {
  readonly #process: ProverProcess;
  readonly #connection: MessageConnection;
  readonly #flags: Flags;
  readonly #initialStates = new Map<string, Handle>();
  /** By logical name. A document is empty but for what `locate` last put into it. */
  readonly #documents = new Map<string, { uri: string; version: number }>();
  #folders = 0;
  #initialized = false;
  #suspension?: NodeJS.Timeout;
  #suspended = false;

  constructor({ command, flags, workingFolder }: Environment, host: Host) {
    const tuned = command.argv.some((word) => /^(?:-D|--idle-delay)/.test(word));
    const argv = tuned ? command.argv : [...command.argv, IDLE_DELAY];
    // Any message interrupts the running request.
    this.#process = new ProverProcess(
      { ...command, argv },
      workingFolder,
      host,
      () => void this.#notify('initialized', {}),
    );
    this.#flags = flags;
    const { child } = this.#process;
    this.#connection = createMessageConnection(child.stdout, child.stdin);
    this.#connection.listen();
    void child.exit.then(() => this.#connection.dispose());
  }

  get pid(): number | undefined {
    return this.#process.child.pid;
  }

  get alive(): boolean {
    return this.#process.alive;
  }

  async initial(module: readonly string[], limits: Limits): Promise<Handle> {
    const known = this.#initialStates.get(module.join('.'));
    if (known) return known;
    const { st } = expected(await this.#process.ask(() => this.#open(module), limits), 'start');
    const ready = await this.#run(this.#handle(st), preamble(this.#flags), limits);
    const handle = expected(ready, "apply the project's flags");
    this.#initialStates.set(module.join('.'), handle);
    return handle;
  }

  async run(from: Handle, sentences: readonly string[], limits: Limits): Promise<Run> {
    const steps: Step[] = [];
    const batchLimits = { ...limits, timeoutMs: Math.min(limits.timeoutMs, BATCH_TIMEOUT_MS) };
    let [tip, singlyUntil] = [from, 0];
    while (steps.length < sentences.length) {
      const index = steps.length;
      const batch = sentences.slice(index, index + (index < singlyUntil ? 1 : BATCH_SIZE));
      // Loading may be slow, and must not be cut off.
      const loading = batch.findIndex((sentence) => /\b(?:Require|Load|ML)\b/.test(sentence));
      if (loading >= 0) batch.length = Math.max(loading, 1);
      limits.running?.(index);
      const answer = await this.#run(tip, batch, batch.length > 1 ? batchLimits : limits);
      if (batch.length === 1) {
        if (!('value' in answer)) return { steps, failure: answer };
        steps.push({ handle: (tip = answer.value), messages: answer.messages });
      } else if ('value' in answer && answer.messages.every(({ text }) => ACKNOWLEDGEMENT.test(text))) {
        steps.push(...batch.slice(1).map(() => ({ messages: [] })), { handle: (tip = answer.value), messages: [] });
      } else {
        singlyUntil = index + batch.length;
      }
    }
    return { steps };
  }

  async query(at: Handle, sentence: string, limits: Limits): Promise<Message[] | Failure> {
    const answer = await this.#run(at, [sentence], limits);
    return 'value' in answer ? answer.messages : answer;
  }

  async goals(at: Handle, _focusedOnly: boolean, limits: Limits): Promise<Goals | undefined> {
    const answer = await this.#process.ask(
      () => this.#request<GoalsReply | null>('petanque/goals', { st: at.id }),
      limits,
    );
    const reply = expected(answer, 'show the goals');
    if (!reply) return undefined;
    return {
      focused: reply.goals.map(readGoal),
      background: reply.stack.map(([before, after]) => [...before.toReversed(), ...after].map(readGoal)),
      shelved: reply.shelf.map(readGoal),
      givenUp: reply.given_up.map(readGoal),
    };
  }

  /** Pétanque drops all places. The document checker keeps them, and goes on from what it has checked before. */
  async locate(module: readonly string[], sentences: readonly string[], limits: Limits): Promise<Message[]> {
    const document = this.#documents.get(module.join('.'));
    if (!document) return [];
    const { uri } = document;
    const change = (text: string): Promise<void> =>
      this.#notify('textDocument/didChange', {
        textDocument: { uri, version: ++document.version },
        contentChanges: [{ text }],
      });
    const above = [...preamble(this.#flags), ...sentences.slice(0, -1).map(withPackageNames), ''].join('\n');
    const last = sentences.at(-1) ?? '';
    let reports: Report[] = [];
    const listening = this.#connection.onNotification('textDocument/publishDiagnostics', (published: Published) => {
      if (published.uri === uri) reports = published.diagnostics;
    });
    // An interrupted check would only resume.
    const giveUp = (): void => void change('');
    const timer = setTimeout(giveUp, limits.timeoutMs);
    limits.signal.addEventListener('abort', giveUp);
    const checked = async (): Promise<Answer<unknown>> => {
      await change(above + last);
      return this.#request('textDocument/documentSymbol', { textDocument: { uri } });
    };
    const answer = await this.#process
      .ask(checked, { ...limits, timeoutMs: limits.timeoutMs + GRACE_MS })
      .finally(() => {
        clearTimeout(timer);
        limits.signal.removeEventListener('abort', giveUp);
        listening.dispose();
      });
    return 'value' in answer ? placed(reports, above, last) : [];
  }

  stop(reason: LossReason = 'stopped'): Promise<void> {
    clearTimeout(this.#suspension);
    return this.#process.stop(reason);
  }

  /** Opens an empty document under the file's logical name, in a workspace folder that carries the flags. */
  async #open(module: readonly string[]): Promise<Answer<RunReply>> {
    const folder = join(this.#process.folder, `${this.#folders++}.d`);
    mkdirSync(folder);
    let links = 0;
    // A project file has no way to write a quotation mark.
    const spell = (path: string): string => {
      if (!path.includes('"')) return path;
      const link = `${folder}.${links++}`;
      symlinkSync(path, link);
      return link;
    };
    writeFileSync(join(folder, '_CoqProject'), projectFile(this.#flags, module.slice(0, -1).join('.'), spell));
    const added = [{ uri: pathToFileURL(folder).href, name: module.join('.') }];
    if (this.#initialized) {
      await this.#notify('workspace/didChangeWorkspaceFolders', { event: { added, removed: [] } });
    } else {
      const initializationOptions = { verbosity: 1 };
      await this.#request('initialize', {
        processId: null,
        capabilities: {},
        workspaceFolders: added,
        initializationOptions,
      });
      this.#initialized = true;
    }
    const uri = pathToFileURL(join(folder, `${module.at(-1)}.v`)).href;
    this.#documents.set(module.join('.'), { uri, version: 1 });
    await this.#notify('textDocument/didOpen', { textDocument: { uri, languageId: 'coq', version: 1, text: '' } });
    return this.#request('petanque/get_root_state', { uri, opts: OPTIONS });
  }

  async #run(
    from: Handle,
    sentences: readonly string[],
    limits: Limits,
  ): Promise<{ value: Handle; messages: Message[] } | Failure> {
    const tac = sentences.map((sentence) => timed(withPackageNames(sentence), limits.timeoutMs)).join('\n');
    const answer = await this.#process.ask(
      () => this.#request<RunReply>('petanque/run', { st: from.id, tac, opts: OPTIONS }),
      limits,
    );
    if (!('value' in answer)) return answer;
    const messages = answer.value.feedback.flatMap(([code, text]) => {
      const level = LEVELS[code];
      return level && !OWN_WARNING.test(text) ? [{ level, text: tidy(text) }] : [];
    });
    return { value: this.#handle(answer.value.st), messages };
  }

  async #request<T>(method: string, params: object): Promise<Answer<T>> {
    this.#wake();
    try {
      return { value: await this.#connection.sendRequest<T>(method, params), messages: [] };
    } catch (error) {
      if (!(error instanceof ResponseError) || !REFUSALS.includes(error.code)) throw error;
      return { error: error.message.replace(/^(?:Coq|Parsing): /, ''), interrupted: error.code === INTERRUPTED };
    } finally {
      this.#suspension = setTimeout(() => {
        this.#suspended = true;
        this.#process.child.signal('SIGSTOP');
      }, SUSPEND_AFTER_MS);
    }
  }

  async #notify(method: string, params: object): Promise<void> {
    this.#wake();
    try {
      await this.#connection.sendNotification(method, params);
    } catch {
      await this.stop('crash');
    }
  }

  #wake(): void {
    clearTimeout(this.#suspension);
    if (this.#suspended) this.#process.child.signal('SIGCONT');
    this.#suspended = false;
  }

  #handle(id: number): Handle {
    return { prover: this, id, kept: true };
  }
}

function readGoal({ info, hyps, ty }: GoalReply): OpenGoal {
  const after = (head: string, term: string): string =>
    head + term.replaceAll('\n', `\n${' '.repeat(head.length - head.lastIndexOf('\n') - 1)}`);
  const declared = hyps.map(({ names, def, ty: type }) =>
    after(`${def ? after(`${names.join(', ')} := `, def) : names.join(', ')} : `, type),
  );
  return openGoal(info.evar[1], declared, ty);
}

/** rocq-lsp finds a plugin by its package, and not by the file that older sources name before it. */
function withPackageNames(sentence: string): string {
  return sentence.startsWith('Declare ML Module ') ? sentence.replace(/"\w+:(?=[\w-]+\.)/g, '"') : sentence;
}
