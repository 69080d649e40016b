// Version 1 of what a remote store holds: one signed entry for each compiled file. docs/store.md describes it.

import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import * as z from 'zod';
import type { NamedKey } from '../messages/settings.js';

const HEADER = z.object({
  version: z.literal(1),
  key: z.string(),
  signer: z.string().regex(/^[^\s:,]{1,200}:[\w+/]{43}=$/),
  signature: z.string(),
});
const KEY_BYTES = 32;

/** Both are spelt as Nix spells its keys. */
export function generateKeys(name: string): { secret: string; public: string } {
  const { d = '', x = '' } = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
  const [seed, open] = [Buffer.from(d, 'base64url'), Buffer.from(x, 'base64url')];
  return {
    secret: `${name}:${Buffer.concat([seed, open]).toString('base64')}`,
    public: `${name}:${open.toString('base64')}`,
  };
}

/** A secret key ends with its public one. */
export function publicOf({ name, base64 }: NamedKey): string {
  return `${name}:${Buffer.from(base64, 'base64').subarray(-KEY_BYTES).toString('base64')}`;
}

function keyOf({ base64 }: NamedKey, use: 'sign' | 'verify'): KeyObject {
  const bytes = Buffer.from(base64, 'base64');
  const [d, x] = [bytes.subarray(0, KEY_BYTES), bytes.subarray(-KEY_BYTES)].map((each) => each.toString('base64url'));
  const key = { kty: 'OKP', crv: 'Ed25519', x };
  return use === 'sign'
    ? createPrivateKey({ key: { ...key, d }, format: 'jwk' })
    : createPublicKey({ key, format: 'jwk' });
}

/** The signature covers both keys, so that an entry is of no use under another's name. */
function messageOf(lookupKey: string, key: string, body: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`rocq-quarry remote 1\n${lookupKey}\n${key}\n`), body]);
}

export async function sealed(
  lookupKey: string,
  key: string,
  entry: Buffer,
  secret: NamedKey,
): Promise<Buffer<ArrayBuffer>> {
  const body = await promisify(gzip)(entry);
  const signature = sign(null, messageOf(lookupKey, key, body), keyOf(secret, 'sign')).toString('base64');
  return Buffer.concat([
    Buffer.from(`${JSON.stringify({ version: 1, key, signer: publicOf(secret), signature })}\n`),
    body,
  ]);
}

/** Only a `trusted` signer's entry is unpacked. It throws if the bytes have another form, or their signature is wrong. */
export async function unsealed(
  lookupKey: string,
  bytes: Buffer,
  trusted: readonly NamedKey[],
): Promise<{ key: string; signer: string; entry?: Buffer }> {
  const end = bytes.indexOf('\n');
  const { key, signer, signature } = HEADER.parse(JSON.parse(bytes.toString('utf8', 0, end)));
  const [body, [name = '', base64 = '']] = [bytes.subarray(end + 1), signer.split(':')];
  if (
    !verify(null, messageOf(lookupKey, key, body), keyOf({ name, base64 }, 'verify'), Buffer.from(signature, 'base64'))
  )
    throw new Error('The signature is wrong.');
  return { key, signer, entry: trusted.map(publicOf).includes(signer) ? await promisify(gunzip)(body) : undefined };
}
