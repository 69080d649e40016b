// The one step that reads arguments as agents really send them, and refuses the rest by name.

import { z } from 'zod';
import { Fault } from '../messages/fault.js';
import type { Tool } from './tool.js';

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
const ALIASES: Record<string, string> = { path: 'file', filePath: 'file', file_path: 'file' };
/** Bounds are enforced with clear errors, and are not worth a model's attention. */
const UNADVERTISED = /^(?:\$schema|minLength|minimum|maximum|minItems|additionalProperties)$/;

const compiled = new Map<Tool, { parser: z.ZodObject; schema: Schema & { type: 'object' } }>();

function compile(tool: Tool): { parser: z.ZodObject; schema: Schema & { type: 'object' } } {
  let entry = compiled.get(tool);
  if (!entry) {
    const parser = z.strictObject(tool.input);
    const json = JSON.stringify(z.toJSONSchema(parser, { io: 'input' }), (key, value: unknown) =>
      UNADVERTISED.test(key) ? undefined : value,
    );
    compiled.set(tool, (entry = { parser, schema: JSON.parse(json) as Schema & { type: 'object' } }));
  }
  return entry;
}

export function inputSchema(tool: Tool): { type: 'object'; properties?: Record<string, Schema>; required?: string[] } {
  return compile(tool).schema;
}

export function readArguments(tool: Tool, raw: Record<string, unknown>): Record<string, unknown> {
  const { parser, schema } = compile(tool);
  const valid = Object.keys(tool.input);
  const args: Record<string, unknown> = {};
  for (const [given, value] of Object.entries(raw)) {
    const alias = Object.hasOwn(ALIASES, given) ? ALIASES[given] : undefined;
    const name = alias && !(alias in raw) ? alias : given;
    if (value === null || value === undefined || tool.ignores?.includes(name)) continue;
    if (!valid.includes(name))
      throw new Fault('invalid_argument', `${tool.name} has no argument "${given}". It takes: ${valid.join(', ')}.`);
    if (Buffer.byteLength(typeof value === 'string' ? value : JSON.stringify(value)) > LARGEST_ARGUMENT) {
      throw new Fault('limit_exceeded', `\`${name}\` is over the argument size limit of 1 MB.`);
    }
    args[name] = coerce(value, schema.properties?.[name] ?? {});
  }
  const parsed = parser.safeParse(args);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    ({ path, message }) =>
      `\`${path.join('.')}\`: ${message.replace(/^Invalid input: expected .*, received undefined$/, 'is required')}`,
  );
  throw new Fault('invalid_argument', `${problems.join('; ')}. ${tool.name} takes: ${valid.join(', ')}.`);
}

function coerce(value: unknown, schema: Schema): unknown {
  const options = schema.anyOf ?? [schema];
  const option = (type: string): Schema | undefined => options.find((each) => each.type === type);
  if (typeof value === 'number' && option('string')) return String(value);
  if (typeof value === 'string') {
    if (option('integer') && /^\s*-?\d+\s*$/.test(value)) return Number(value);
    if (option('boolean') && /^(?:true|false)$/i.test(value)) return value.toLowerCase() === 'true';
    const parsed =
      (option('array') && /^\s*\[/.test(value)) || (option('object') && /^\s*\{/.test(value))
        ? fromJson(value)
        : undefined;
    if (parsed !== undefined) return coerce(parsed, schema);
    return option('array') && !option('string') ? [value] : value;
  }
  if (Array.isArray(value)) return value.map((item) => coerce(item, option('array')?.items ?? {}));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, coerce(item, option('object')?.properties?.[key] ?? {})]),
  );
}

/** `[x]: auto.` is a tactic, not a malformed array. */
function fromJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
