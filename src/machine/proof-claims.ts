// The proofs that agents have claimed, on this server and on the user's others. Each claim is a lock that the kernel
// holds, so it ends with its server.

import { randomUUID } from 'node:crypto';
import { Fault } from '../messages/fault.js';
import type { Holder } from '../messages/remarks.js';
import { remember } from '../messages/remember.js';
import type { Claim, Machine } from './machine.js';

/** A proof as it was when it was claimed. Its `file` is in the holder's checkout. */
export interface ClaimedProof {
  repository: string;
  file: string;
  name: string;
  /** Digests of its statement without the name, and of the last script with an end that Rocq has refused. */
  statement: string;
  script?: string;
}

export interface ProofClaim extends ClaimedProof {
  holder: Holder;
}

/** `until` is in the post, so that a server which is suspended holds nothing for longer than an idle one. */
type Post = ProofClaim & { until: number };

export class ProofClaims {
  readonly #own = new Map<Post, Claim>();
  readonly #clients = new Map<string, number>();

  constructor(
    private readonly machine: Machine,
    readonly idleMs: number,
  ) {}

  /** The claims that have not lapsed, as `client` sees them. */
  async all(client: string): Promise<ProofClaim[]> {
    const others = (await this.machine.posts('proof', { ofSuspended: true })).map((line) => JSON.parse(line) as Post);
    const own = [...this.#own.keys()].map((post) => ({
      ...post,
      holder: { ...post.holder, isCaller: this.#isOf(client, post) },
    }));
    return [...own, ...others].filter(({ until }) => until > Date.now());
  }

  /** No other server claims a proof while `choose` picks one. */
  take<T extends { claim?: ClaimedProof & { folder: string } }>(
    client: string,
    signal: AbortSignal,
    choose: (held: ProofClaim[]) => Promise<T>,
  ): Promise<T> {
    const { machine } = this;
    return machine.holding('claiming', signal, async () => {
      const chosen = await choose(await this.all(client));
      if (!chosen.claim) return chosen;
      const lock = await machine.claim(`proof ${randomUUID()}`, signal);
      if (lock.isUnguarded) throw new Fault('permission_denied', { kind: 'cannotClaim', path: machine.folder });
      const { folder, ...proof } = chosen.claim;
      const holder = {
        pid: process.pid,
        client: remember(this.#clients, client, () => this.#clients.size + 1),
        folder,
      };
      const post = { ...proof, holder, until: Date.now() + this.idleMs };
      this.#own.set(post, lock);
      lock.post(JSON.stringify(post));
      return chosen;
    });
  }

  heldBy(client: string): ProofClaim[] {
    return [...this.#own.keys()].filter((post) => this.#isOf(client, post));
  }

  /** Gives those of the client's claims that it has ended. */
  release(client: string, ends: (claim: Post) => boolean): ProofClaim[] {
    const ended = [...this.#own].filter(([post]) => this.#isOf(client, post) && ends(post));
    for (const [post, { release }] of ended) {
      this.#own.delete(post);
      release();
    }
    return ended.map(([post]) => post);
  }

  /** The client is at work. What it has let lapse may be someone else's by now, and so stays lapsed, and is given. */
  renew(client: string): ProofClaim[] {
    const lapsed = this.release(client, ({ until }) => until <= Date.now());
    for (const [post, claim] of this.#own)
      if (this.#isOf(client, post))
        claim.post(JSON.stringify(Object.assign(post, { until: Date.now() + this.idleMs })));
    return lapsed;
  }

  close(): void {
    for (const { release } of this.#own.values()) release();
    this.#own.clear();
  }

  #isOf(client: string, { holder }: Post): boolean {
    return holder.client === this.#clients.get(client);
  }
}
