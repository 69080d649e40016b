// What the command line and the configuration file decide.

import type { Backend } from './environment.js';

export interface RootSettings {
  bin?: string;
  exec?: string[];
  backend?: Backend | 'auto';
  absorb?: boolean;
}

export interface StoreSettings {
  folder: string;
  capBytes: number;
}

/** An Ed25519 key, public or secret. */
export interface NamedKey {
  name: string;
  base64: string;
}

export interface RemoteSettings {
  /** As the user has spelt it, and as it is asked. */
  address: string;
  url: string;
  trusted: NamedKey[];
  /** Only for a bucket. */
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string; region: string };
  /** With this, what is compiled here is uploaded. */
  secret?: NamedKey;
}

export interface SlurmSettings {
  args: string[];
  /** A folder that the nodes can see. */
  scratch: string;
}

export interface Settings {
  workspaceRoot: string;
  backend: Backend | 'auto';
  coqLspPath?: string;
  coqLspArgs: string[];
  /** By absolute folder or glob. */
  roots: Record<string, RootSettings>;
  /** The folders of two more toolchains for repairs: the one that projects come from, and one that they still support. */
  from?: string;
  also?: string;
  allow: string[];
  readOnly: boolean;
  build: boolean;
  /** How long a proving call waits for the exact build. */
  buildWaitMs: number;
  store?: StoreSettings;
  remote?: RemoteSettings;
  slurm?: SlurmSettings;
  /** A folder that survives a restart, for the records of edits to many files. */
  records: string;
  tools: string;
  replies: 'text' | 'fields' | 'both';
  replyWithinMs: number;
  sentenceTimeoutMs: number;
  refuteWithinMs: number;
  memoryBudgetMb?: number;
  idleTimeoutMs: number;
  claimTimeoutMs: number;
  logFile?: string;
  logLevel: string;
}
