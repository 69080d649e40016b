// Questions to Rocq about declarations, with nothing left implicit in the answers.

import { reach } from '../engine/reach.js';
import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Term } from '../messages/meaning.js';
import { readAssumptions, readTyped } from '../syntax/listings.js';
import { type Located, meaningsOf } from '../syntax/located.js';
import { normalise } from '../syntax/terms.js';
import type { Context } from './context.js';

const SEARCH_MS = 120_000;
const EXPLICIT = 'Set Printing All. Set Printing Depth 1000000. Set Printing Width 1000000. Unset Printing Universes.';

export class Inspector {
  private constructor(
    private readonly runner: Runner,
    private readonly state: State,
  ) {}

  /** Before the item with that index, or at the end. Undefined if something on the way fails. */
  static async at(
    { runner, document }: Context,
    index = document.items.length,
    { exact = false, pastFailures = false } = {},
  ): Promise<Inspector | undefined> {
    const { state, failures } = await reach(runner, document, index, exact ? () => true : undefined);
    return failures[0] && !pastFailures ? undefined : Inspector.from(runner, state);
  }

  static async from(runner: Runner, state: State): Promise<Inspector> {
    return new Inspector(runner, (await runner.run(state, EXPLICIT)).state);
  }

  print(query: string): Promise<string> {
    return this.runner.printed(this.state, query);
  }

  async locate(name: string): Promise<Located | undefined> {
    return meaningsOf(name, await this.print(`Locate Term ${name}.`))[0];
  }

  /** As they are printed. `Print Namespace` would also list local ones, but in one message that can be too large to read. */
  async namesInside(library: string): Promise<string[] | undefined> {
    const { state } = await this.runner.run(this.state, 'Set Search Output Name Only.');
    const answer = await this.runner.query(state, `Search _ inside ${library}.`, SEARCH_MS);
    return Array.isArray(answer) ? answer.flatMap((message) => message.match(/\S+/g) ?? []) : undefined;
  }

  /** `onGlobal` is told of each name that it mentions. */
  async term(printed: string, onGlobal?: (found: Located | undefined) => void): Promise<Term> {
    const { shape, names } = normalise(printed);
    const paths = new Map<string, string>();
    for (const name of new Set(names)) {
      const found = await this.locate(name);
      onGlobal?.(found);
      paths.set(name, found?.path ?? name);
    }
    return {
      shape,
      globals: names.map((name) => paths.get(name) ?? name),
      text: printed.replace(/\s+/g, ' ').trim().slice(0, 2000),
    };
  }

  async typeOf(path: string): Promise<string> {
    return readTyped(await this.print(`Check @${path}.`))?.type ?? '';
  }

  /** Of a constant that can be unfolded, and is no proof. */
  async bodyOf(path: string): Promise<string | undefined> {
    if (!/ is (?:basically )?transparent/.test((await this.print(`About ${path}.`)).replace(/\s+/g, ' ')))
      return undefined;
    if (await this.print(`Check (fun (P : Prop) (_ : P) => P) _ (@${path}).`)) return undefined;
    return /=([^]*?)(?:\n\s*\n|\nArguments |$)/.exec(await this.print(`Print ${path}.`))?.[1];
  }

  /** Undefined if Rocq gives no answer. */
  async assumptionsOf(paths: readonly string[]): Promise<string[] | undefined> {
    const uses = paths.map((path) => `let _ := @${path} in`).join(' ');
    const { state, failure } = await this.runner.run(this.state, `Definition rocq_quarry_all := ${uses} Prop.`);
    const entries = failure
      ? undefined
      : readAssumptions(await this.runner.printed(state, 'Print Assumptions rocq_quarry_all.'));
    const found: string[] = [];
    for (const { kind, name } of entries ?? [])
      found.push((kind === 'axiom' && (await this.locate(name))?.path) || name);
    return entries && found.filter((name) => !name.includes('rocq_quarry_all'));
  }
}
