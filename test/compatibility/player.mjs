// Performs the steps of a scenario on one build of the server, and says what each gave in a form that fits any machine.
import { isUtf8 } from 'node:buffer';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { startServer } from '../../scripts/lib/client.mjs';
import { machineOf } from '../../scripts/lib/isolation.mjs';
import { adaptToDune } from '../../scripts/lib/replay.mjs';
import { READINGS, toolEntry, toolNames } from './readings.mjs';

const BUILD_OUTPUT = /(^|\/)_build\/|\.(vo[ks]?|glob|aux|cache)$/;

const toBytes = (content) => (content.hex ? Buffer.from(content.hex, 'hex') : content);
const fromBytes = (bytes) => (isUtf8(bytes) ? bytes.toString() : { hex: bytes.toString('hex') });

export class Player {
  #root = realpathSync(mkdtempSync(join(tmpdir(), 'quarry-compatibility-')));
  #program;
  #prover;
  #server;

  /** `program` is the path of a build's `main.js`. */
  constructor(program, prover) {
    this.#program = program;
    this.#prover = prover;
  }

  /** The outcome has `files` where the server changed any: their new content, or null for one that is gone. */
  async perform(step) {
    const actual = JSON.parse(JSON.stringify(step).replaceAll('<root>', this.#root));
    if (step.write) return this.#write(actual);
    const before = this.#sources();
    const outcome = await this.#observe(actual);
    const after = this.#sources();
    const changes = Object.keys({ ...before, ...after })
      .filter((name) => !isDeepStrictEqual(before[name], after[name]))
      .map((name) => [name, after[name] ?? null]);
    return { ...this.#portable(outcome), ...(changes.length > 0 && { files: Object.fromEntries(changes) }) };
  }

  async close() {
    await this.#server?.close();
    rmSync(this.#root, { recursive: true, force: true });
  }

  #observe(step) {
    if (step.serve) return this.#serve(step.serve);
    if (step.list) return this.#list();
    if (step.describe) return { tool: toolEntry(this.#server.tools.find(({ name }) => name === step.describe) ?? {}) };
    if (step.run) return this.#run(step);
    if (step.pages) return this.#page(step);
    return step.once ? this.#start(step) : this.#call(step);
  }

  #write({ write, dune }) {
    for (const [name, content] of Object.entries(write)) {
      const path = join(this.#root, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, toBytes(content));
    }
    if (dune) adaptToDune(this.#prover, join(this.#root, dune));
    return {};
  }

  async #serve(flags) {
    await this.#server?.close();
    const argv = [process.execPath, ...this.#command(flags)];
    this.#server = await startServer(this.#root, { prover: this.#prover, argv });
    return {};
  }

  #list() {
    const { client, tools } = this.#server;
    return { name: client.getServerVersion().name, instructions: client.getInstructions(), tools: toolNames(tools) };
  }

  async #call({ tool, args }) {
    for (;;) {
      const { structuredContent, content, isError } = await this.#server.client.callTool({
        name: tool,
        arguments: args,
      });
      if (structuredContent.status !== 'pending')
        return { answer: structuredContent, isError: isError ?? false, text: content[0].text };
    }
  }

  /** How far a pending call has come depends on the machine. */
  async #start({ tool, args }) {
    const { status, progress } = await this.#server.once(tool, args);
    return { answer: { status }, has_progress: typeof progress?.message === 'string' };
  }

  /** Where a page ends depends on the length of its prose and fields, so the pages are joined. */
  async #page({ tool, args, pages: list }) {
    const pages = [await this.#server.call(tool, args)];
    while (pages.at(-1).next_offset !== undefined)
      pages.push(await this.#server.call(tool, { ...args, offset: pages.at(-1).next_offset }));
    const names = pages.flatMap((page) => page[list].map(({ name }) => name));
    const [first] = pages;
    return {
      answer: { status: first.status },
      names: names.join(' '),
      paged: pages.length > 1,
      counts_omitted: first.omitted?.[list] === names.length - first[list].length,
      page_sizes: pages.map((page) => page[list].length),
    };
  }

  #run({ run, reading }) {
    const options = {
      cwd: this.#root,
      env: { ...getDefaultEnvironment(), ...machineOf(this.#root), PATH: this.#prover.path },
    };
    return new Promise((resolve) => {
      const child = execFile(process.execPath, this.#command(run), options, (_error, stdout, stderr) =>
        resolve({ exit: child.exitCode, stdout, stderr }),
      );
      child.stdin.end();
    }).then(({ exit, stdout, stderr }) => ({ exit, ...READINGS[reading](stdout, stderr), stderr }));
  }

  #command(words) {
    return [this.#program, '--backend', this.#prover.backend, ...words];
  }

  #sources() {
    const names = readdirSync(this.#root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.#root, join(entry.parentPath, entry.name)))
      .filter((name) => !BUILD_OUTPUT.test(name));
    return Object.fromEntries(names.sort().map((name) => [name, fromBytes(readFileSync(join(this.#root, name)))]));
  }

  #portable(outcome) {
    const { library, bin } = this.#prover;
    const text = JSON.stringify(outcome)
      .replaceAll(this.#root, '<root>')
      .replaceAll(realpathSync(library), '<library>')
      .replaceAll(library, '<library>')
      .replaceAll(bin, '<bin>')
      .replace(/(?<=memory_mb: )\d+|(?<=pids: )[\d, ]*\d/g, '0');
    return JSON.parse(text, (key, value) => {
      if (key === 'memory_mb' && typeof value === 'number') return 0;
      return key === 'pids' && Array.isArray(value) ? [...new Set(value.map((pid) => typeof pid))] : value;
    });
  }
}
