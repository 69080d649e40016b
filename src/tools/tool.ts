// The record that defines a tool, and the arguments that many share.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';
import type { Outcome } from '../messages/outcome.js';
import { type Place, PRINTINGS } from '../messages/request.js';
import { isName } from '../syntax/sentence.js';
import type { actions } from '../workspace/index.js';
import { schemaOf, type Signature } from './arguments.js';
import type { Result } from './fields.js';

type Bound<Action> = Action extends (call: never, ...rest: infer Rest) => unknown
  ? (...rest: Rest) => Promise<Outcome>
  : never;

/** All that a tool can reach: the workspace's actions, bound to its call. */
export type Workspace = { [Name in keyof typeof actions]: Bound<(typeof actions)[Name]> };

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  /** `reads` changes no source; `adds` only adds text, and `removes` may take some out; `restarts` and `claims` act on the server. */
  effect: 'reads' | 'adds' | 'removes' | 'restarts' | 'claims';
  /** It never compiles a dependency or runs a Makefile. */
  buildsNothing?: boolean;
  /** Part of `--tools core`. */
  core?: boolean;
  /** It can answer on trust, and so takes `past_broken`. */
  proving?: boolean;
  input: Shape;
  /** Arguments that rocq-piler takes, which are accepted, unadvertised and without effect. */
  ignores?: string[];
  /** Its main result fields. */
  output: (keyof Result)[];
  /** Fields that hold where the outcome gives them no value. */
  unlessSaid?: Partial<Result>;
  run(args: z.infer<z.ZodObject<Shape>>, workspace: Workspace): Promise<Outcome>;
}

export type Tool = Definition<z.ZodRawShape> & Signature;

export function tool<Shape extends z.ZodRawShape>(definition: Definition<Shape>): Tool {
  const { input, output, proving } = definition;
  const parser = z.strictObject(proving ? { ...input, past_broken: z.boolean().optional() } : input);
  return {
    ...definition,
    output: proving ? [...new Set([...output, 'checked', 'unchecked'] as const)] : output,
    parser,
    schema: schemaOf(parser),
  };
}

export function edits({ effect }: Tool): boolean {
  return effect === 'adds' || effect === 'removes';
}

/** A build writes compiled files into the tree, and may run a Makefile's recipes. */
export function writesNothing({ effect, buildsNothing }: Tool, { build }: { build: boolean }): boolean {
  return effect === 'reads' && (buildsNothing || !build);
}

export const text = z.string().min(1);
export const count = z.int().min(1);
export const dry_run = z.boolean().optional();
export const qualified = z.string().refine((name) => name.split('.').every(isName), 'must be a name');
export const file = text;
export const project = text.optional().describe('Folder; default: the workspace root');
export const position = z.object({ line: z.int().min(0), character: z.int().min(0) });
export const offset = z.int().min(0).optional();
export const timeout_ms = count.max(3_600_000).optional();

/** The arguments of a job. Any other tool takes `cancel` too, but has nothing to show for it. */
export const job = { budget_ms: count.max(86_400_000).optional(), cancel: z.boolean().optional() };

export const printing = z.array(z.enum(PRINTINGS)).optional();

/** The ways to say which proof. */
export const proof = { name: text.optional(), line: count.optional(), position: position.optional() };

/** The ways to say where a query runs. */
export const scope = { name: text.optional(), admit_hash: text.optional(), line: count.optional() };

export function placeOf({ name, line, position, admit_hash }: Omit<Place, 'hash'> & { admit_hash?: string }): Place {
  return { name, line, position, hash: admit_hash };
}

export function list(value: string | string[]): string[] {
  return typeof value === 'string' ? [value] : value;
}

export function nameOf(symbol: string): string {
  if (symbol.split('.').every(isName)) return symbol;
  throw new Fault(
    'invalid_argument',
    `\`symbol\` must be a name, and "${symbol}" is not one. locate_term finds notations.`,
  );
}
