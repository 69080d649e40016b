// Reads the address and the keys of a remote store, which come from the user alone and never from a repository.

import { readFileSync } from 'node:fs';
import { Fault } from '../messages/fault.js';
import type { NamedKey, RemoteSettings } from '../messages/settings.js';

export interface RemoteOptions {
  storeRemote?: string;
  storeTrust?: string[];
  storeSign?: string;
}

const KEY_BYTES = { public: 32, secret: 64 };

function refuse(message: string): never {
  throw new Fault('invalid_argument', message);
}

export function remoteFrom(
  { storeRemote, storeTrust = [], storeSign }: RemoteOptions,
  hasStore: boolean,
): RemoteSettings | undefined {
  if (!storeRemote) return storeSign ? refuse('--store-sign needs --store-remote.') : undefined;
  if (!hasStore) refuse('--store-remote fills the local store, so it cannot go with --no-store.');
  const secret = storeSign ? keyIn(readKeyFile(storeSign), 'secret', `--store-sign ${storeSign}`) : undefined;
  const trusted = storeTrust
    .flatMap((each) => each.split(/[\s,]+/).filter(Boolean))
    .map((each) => keyIn(each, 'public', '--store-trust'));
  if (secret) trusted.push(secret);
  if (!trusted[0])
    refuse('--store-remote needs --store-trust, since only an entry that a trusted key has signed is used.');
  const place = placeOf(storeRemote);
  if (secret && !place.credentials)
    refuse('--store-sign needs an s3:// address, and credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.');
  return { address: storeRemote, ...place, trusted, secret };
}

function readKeyFile(path: string): string {
  try {
    return new TextDecoder().decode(readFileSync(path)).trim();
  } catch (error) {
    // The value may be the key itself.
    return refuse(
      `--store-sign must name a file that holds the secret key, and that cannot be read (${(error as NodeJS.ErrnoException).code}).`,
    );
  }
}

/** The text may be a secret, so no message repeats it. */
function keyIn(text: string, kind: keyof typeof KEY_BYTES, flag: string): NamedKey {
  const [, name, base64 = ''] = /^([^\s:,]+):([A-Za-z\d+/]+=*)$/.exec(text) ?? [];
  if (name && Buffer.from(base64, 'base64').length === KEY_BYTES[kind]) return { name, base64 };
  return refuse(`${flag} must be a ${kind} key, as \`rocq-quarry store --generate-key\` writes it: NAME:BASE64.`);
}

function placeOf(address: string): Pick<RemoteSettings, 'url' | 'credentials'> {
  const url = urlOf(address, ['s3:', 'http:', 'https:']);
  const path = url.pathname.replace(/\/+$/, '');
  const { endpoint, region: named, ...unknown } = Object.fromEntries(url.searchParams);
  const isBucket = url.protocol === 's3:';
  if (Object.keys(isBucket ? unknown : Object.fromEntries(url.searchParams))[0])
    refuse('--store-remote takes the parameters `endpoint` and `region`, and only in an s3:// address.');
  if (!isBucket) return { url: url.origin + path };
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_REGION } = process.env;
  const region = named ?? (AWS_REGION || 'us-east-1');
  const server = urlOf(endpoint ?? `https://s3.${region}.amazonaws.com`, ['http:', 'https:']);
  const credentials = AWS_ACCESS_KEY_ID &&
    AWS_SECRET_ACCESS_KEY && {
      accessKeyId: AWS_ACCESS_KEY_ID,
      secretAccessKey: AWS_SECRET_ACCESS_KEY,
      sessionToken: AWS_SESSION_TOKEN || undefined,
      region,
    };
  return {
    url: `${server.href.replace(/\/+$/, '')}/${url.host}${path.replaceAll('+', '%2B')}`,
    credentials: credentials || undefined,
  };
}

function urlOf(text: string, protocols: readonly string[]): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host && protocols.includes(url.protocol) && !url.username && !url.password) return url;
  return refuse(
    '--store-remote must be s3://BUCKET/PREFIX?endpoint=URL or an http(s):// address, with no password in it.',
  );
}
