// Version 1 of the store's entries: a line of JSON, and then the bytes of any files. docs/store.md describes it.

import * as z from 'zod';

export const VERSION = 1;

const DIAGNOSTICS = z.array(
  z.object({
    line: z.number(),
    column: z.number(),
    severity: z.enum(['error', 'warning']),
    message: z.string(),
    span: z.object({ line: z.number(), column: z.number(), endLine: z.number(), endColumn: z.number() }).optional(),
    excerpt: z.string().optional(),
  }),
);

const KINDS = {
  /** By key: what compiling gave. The files are named by their extensions. */
  compiled: z.object({ ms: z.number(), warnings: DIAGNOSTICS }),
  /** By the key of its interface: a `vos`. A text with admitted proofs has its own key, so `admits` is false. */
  interface: z.object({ admits: z.boolean() }),
  /** By key: the public key under whose signature a remote store has given the compiled file. */
  origin: z.object({ signer: z.string() }),
  /** By key: that it failed, for those who were waiting at the time. */
  failure: z.object({ at: z.number(), errors: DIAGNOSTICS }),
  /** By version and logical name: how long the file last took. */
  time: z.object({ ms: z.number() }),
  /** By version and logical name: the keys of what has passed an exact build, and the variables that its proofs took. */
  passed: z.object({
    items: z.array(z.string()),
    variables: z.record(z.string(), z.string()),
    former: z.record(z.string(), z.string()).optional(),
    contradicted: z.boolean().optional(),
  }),
  /** By version and path: a source's examples, as `lines`. With its digest, if all of it has been run. */
  examples: z.object({ source: z.string().optional() }),
  /** By the format of tables and the key: what the compiled file declares, as `json`. */
  table: z.object({ rows: z.number() }),
  /** By a compiled file's path and stamp: what it was built from. */
  record: z.object({ signature: z.string() }),
  /** By the same: what the compiler warned of. */
  warnings: z.object({
    warnings: z.array(DIAGNOSTICS.element.extend({ file: z.string() })),
    unknown: z.boolean().optional(),
  }),
};

const HEADER = z.object({
  version: z.literal(VERSION),
  name: z.string(),
  sizes: z.record(z.string(), z.number()),
  value: z.unknown(),
});

export type Kind = keyof typeof KINDS;
export type StoredDiagnostic = z.infer<typeof DIAGNOSTICS>[number];
export type Entry<K extends Kind> = z.infer<(typeof KINDS)[K]> & { files?: Record<string, Buffer> };

export function encodeEntry(name: string, { files = {}, ...value }: Entry<Kind>): Buffer {
  const sizes = Object.fromEntries(Object.entries(files).map(([extension, { length }]) => [extension, length]));
  const header = JSON.stringify({ version: VERSION, name, sizes, value });
  return Buffer.concat([Buffer.from(`${header}\n`), ...Object.values(files)]);
}

/** Throws unless the bytes are a whole entry of this version, under that name. */
export function decodeEntry<K extends Kind>(kind: K, name: string, bytes: Buffer): Entry<K> {
  let at = bytes.indexOf('\n');
  const header = HEADER.parse(JSON.parse(bytes.toString('utf8', 0, at++)));
  const files = Object.entries(header.sizes).map(
    ([extension, size]) => [extension, bytes.subarray(at, (at += size))] as const,
  );
  if (header.name !== name || at !== bytes.length) throw new Error(`Not the entry ${name}`);
  return Object.assign(KINDS[kind].parse(header.value) as Entry<K>, { files: Object.fromEntries(files) });
}
