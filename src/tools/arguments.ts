// The one step that reads arguments as agents really send them, and refuses the rest by name.

import * as z from 'zod';
import { Fault } from '../messages/fault.js';

export interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  required?: string[];
  enum?: string[];
  default?: unknown;
  description?: string;
}

const LARGEST_ARGUMENT = 1024 * 1024;
const FILE_ALIASES = ['path', 'filePath', 'file_path'];
/** Bounds are enforced with clear errors, and are not worth a model's attention. */
const UNADVERTISED = /^(?:\$schema|minLength|minimum|maximum|minItems|additionalProperties)$/;

/** As MCP lists them. */
export function schemaOf(parser: z.ZodObject): Schema & { type: 'object' } {
  const advertised = (key: string, value: unknown): unknown => (UNADVERTISED.test(key) ? undefined : value);
  return JSON.parse(JSON.stringify(z.toJSONSchema(parser, { io: 'input' }), advertised)) as { type: 'object' };
}

export interface Signature {
  name: string;
  parser: z.ZodObject;
  schema: ReturnType<typeof schemaOf>;
  ignores?: string[];
}

export function readArguments(tool: Signature, raw: Record<string, unknown>): Record<string, unknown> {
  const { parser, schema } = tool;
  const valid = Object.keys(parser.shape);
  const refuse = (problem: string): Fault =>
    new Fault('invalid_argument', `${problem}. ${tool.name} takes: ${valid.join(', ')}.`);
  const args: Record<string, unknown> = {};
  const { cancel = null, ...own } = raw;
  for (const [given, value] of Object.entries(own)) {
    const name = FILE_ALIASES.includes(given) ? 'file' : given;
    if (value === null || value === undefined || tool.ignores?.includes(name)) continue;
    if (!valid.includes(name)) throw refuse(`There is no argument "${given}"`);
    if (name in args && args[name] !== value) throw refuse('Two arguments name different files');
    if (Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value)) > LARGEST_ARGUMENT) {
      throw new Fault('limit_exceeded', `\`${name}\` is over the argument size limit of 1 MB.`);
    }
    args[name] = coerce(value, schema.properties?.[name]);
  }
  const parsed = parser.safeParse(args, { error: ({ input }) => (input === undefined ? 'is required' : undefined) });
  const isCancelled = coerce(cancel, { type: 'boolean' }) ?? false;
  if (typeof isCancelled !== 'boolean') throw refuse('`cancel` must be true or false');
  if (parsed.success) return isCancelled ? { ...parsed.data, cancel: true } : parsed.data;
  throw refuse(parsed.error.issues.map((issue) => `\`${issue.path.join('.')}\`: ${reasonFor(issue)}`).join('; '));
}

export function messageTooLong(): Fault {
  return new Fault('limit_exceeded', 'The call is over the size limit of 10 MB. No argument may exceed 1 MB.');
}

/** Of the forms that an argument may take, the one that the caller meant is the one that has the right type. */
function reasonFor(issue: z.core.$ZodIssue): string {
  const inForms = issue.code === 'invalid_union' ? issue.errors.flat() : [];
  const meant = inForms.find(({ code, path }) => code !== 'invalid_type' || path.length > 0) ?? inForms[0];
  return (meant ?? issue).message;
}

/** Goes no deeper than the schema does; what it cannot mend, it leaves for the parser to refuse. */
function coerce(value: unknown, schema: Schema | undefined): unknown {
  if (!schema || value === null) return value;
  const option = (type: string): Schema | undefined => (schema.anyOf ?? [schema]).find((each) => each.type === type);
  const [array, object] = [option('array'), option('object')];
  if (Array.isArray(value)) return value.map((item) => coerce(item, array?.items));
  if (typeof value === 'string') {
    if (option('integer') && /^\s*-?\d+\s*$/.test(value)) return Number(value);
    if (option('boolean') && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
    const parsed = (array && /^\s*\[/.test(value)) || (object && /^\s*\{/.test(value)) ? fromJson(value) : undefined;
    if (parsed !== undefined) return coerce(parsed, schema);
  }
  if (option('string')) return typeof value === 'number' ? String(value) : value;
  if (array) return [coerce(value, array.items)];
  if (typeof value !== 'object') return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, coerce(item, object?.properties?.[key])]));
}

/** `[x]: auto.` is a tactic, not a malformed array. */
function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
