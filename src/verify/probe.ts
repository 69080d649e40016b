// Puts questions to a fresh coqc that has required a compiled file, and has imported nothing from it.

import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Diagnostic, isError } from '../messages/findings.js';
import { existsSync } from 'node:fs';
import type { Compiled, Compiler } from '../build/compiler.js';
import { readDiagnostics } from '../build/compiler-output.js';
import type { Unit } from '../build/unit.js';

export class Probe {
  #runs = 0;

  constructor(
    private readonly compiler: Compiler,
    private readonly unit: Unit,
    private readonly compiled: Compiled,
    private readonly signal: AbortSignal,
  ) {}

  /** Runs the `setUp` sentences and then the questions. Each answer goes to a file of its own, so none can pose as another. */
  async ask(
    setUp: readonly string[],
    questions: readonly string[],
  ): Promise<{ answers: string[]; error?: Diagnostic }> {
    const folder = join(this.compiled.folder, '..');
    const name = `rocq_quarry_probe_${this.#runs++}`;
    const script = [
      `Require ${this.unit.module.join('.')}.`,
      'Set Warnings "-all". Set Printing Depth 100000. Set Printing Width 100000.',
      ...setUp,
      ...questions.map((question, index) => `Redirect "${name}_${index}" ${question}`),
    ];
    const file = join(folder, `${name}.v`);
    await writeFile(file, script.join('\n'));
    const { accepted, output } = await this.compiler.run(
      this.unit,
      [...this.compiled.mapping, file],
      folder,
      this.signal,
    );
    const paths = questions.map((_, index) => join(folder, `${name}_${index}.out`));
    const answers: string[] = [];
    for (const path of paths) answers.push(existsSync(path) ? await readFile(path, 'utf8') : '');
    const error = readDiagnostics(output, this.unit.file).find(isError) ?? {
      file,
      line: 1,
      column: 1,
      severity: 'error',
      message: output,
    };
    return { answers, error: accepted ? undefined : error };
  }
}
