// The default memory budget, which is the machine's: each server posts what it uses, and reads what the others do.

import * as z from 'zod';
import { availableBytes } from '../process/inspect.js';
import type { Claim, Machine } from './machine.js';
import type { MemoryPool, Usage } from '../supervisor/memory-pool.js';

const POST = z.object({
  budget: z.number(),
  busy: z.number(),
  idle: z.array(z.object({ since: z.number(), bytes: z.number() })),
});

export class SharedMemory implements MemoryPool {
  budget = availableBytes() / 2;
  #claim?: Promise<Claim>;
  #closed = false;

  constructor(private readonly machine: Machine) {}

  async exchange(own: Usage): Promise<Usage[]> {
    const others = (await this.machine.posts('memory')).flatMap((line) => POST.safeParse(JSON.parse(line)).data ?? []);
    if (this.#closed) return [];
    // What is available to a latecomer leaves out what the others use, so it takes their figure.
    if (!this.#claim) this.budget = others[0]?.budget ?? this.budget;
    const claim = await (this.#claim ??= this.machine.claim(`memory ${process.pid}`));
    claim.post(JSON.stringify({ budget: this.budget, ...own }));
    return others;
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#claim)?.release();
  }
}
