// One tool call: its snapshot of the disk, its edits, and what it has to tell.

import type { BuildOptions } from '../build/builder.js';
import { Graph } from '../build/graph.js';
import type { Unit } from '../build/unit.js';
import { Units } from '../build/units.js';
import { read } from '../files/access.js';
import type { Change } from '../files/change.js';
import type { Basis } from '../files/change-set.js';
import { Snapshot } from '../files/snapshot.js';
import { isFault, keepsChanging } from '../messages/fault.js';
import type { Outcome, Stop } from '../messages/outcome.js';
import type { Notice, Progress } from '../messages/remarks.js';
import type { Printing } from '../messages/request.js';
import { ownPath } from '../project/links.js';
import type { Bytes } from '../syntax/source.js';
import type { Services } from './services.js';

export interface Client {
  id: string;
  /** Several clients may stand behind it, so nothing is remembered of its edits or of what it has seen. */
  isShared?: boolean;
  /** The client's MCP roots, as folders. */
  roots: () => Promise<string[]>;
}

/** For the calls that the server makes itself. */
export const NO_CLIENT: Client = { id: 'background', roots: () => Promise.resolve([]) };

export interface Caller {
  client: Client;
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

export interface CallOptions {
  /** For each sentence that the caller supplies. */
  timeoutMs?: number;
  pastBroken?: boolean;
  printing?: Printing[];
  /** Nobody is waiting for it, so it takes nothing on trust. */
  background?: boolean;
}

const MOST_INTERRUPTIONS = 12;
/** Starting over because make has written a file is progress, and counts for this much of one. */
const PROGRESS_WEIGHT = 1 / 16;

export class Call {
  snapshot: Snapshot;
  root?: string;
  /** `file` is the path under which the project has it. */
  readonly changes: (Change & { file: string })[];
  /** Those whose text the server has composed, and of which no reply has told yet. */
  readonly unanswered: Change[];
  readonly notices: Notice[];
  job?: { stop: (why: Stop) => void; soFar?: () => Outcome };
  /** If it writes several times: the changes so far that one undo takes back. */
  together?: Change[];
  /** What the edit that it is about to write was planned on. */
  basis?: Basis;
  outcome?: Outcome;
  /** Its outcome only tells what its edit did, and stays true whatever happens to the files afterwards. */
  isReport = false;
  /** While it runs, it deals with edits to what it has read by itself, so repeating it starts nothing again. */
  followsEdits = false;
  /** Of a source that appears while it runs: whether its plan is the same with it. */
  isIrrelevant?: (source: string) => boolean;
  /** Interfaces have turned out not to be enough for it. */
  needsExactBuild = false;
  /** The file that it has last put to a worker. */
  asked?: string;
  /** For all of its graphs: which project lists a source that lies outside it. */
  readonly #listers = new Map<string, Unit>();
  #stepsDone = 0;
  /** A step was done on a snapshot that a later step found out of date. */
  #overtaken = false;

  constructor(
    readonly services: Services,
    readonly caller: Caller,
    readonly options: CallOptions = {},
    /** The call of which it is a step. */
    parent?: Call,
  ) {
    [this.changes, this.notices, this.together] = [parent?.changes ?? [], parent?.notices ?? [], parent?.together];
    this.unanswered = parent?.unanswered ?? [];
    this.snapshot = Snapshot.of(services.memo);
    services.clients.meet(caller.client);
  }

  get buildOptions(): BuildOptions {
    return { ...this.caller, dryRun: !this.services.settings.build, background: this.options.background };
  }

  async file(spelling: string): Promise<string> {
    const { access, config } = this.services;
    return ownPath(this.snapshot, await access.file(this.snapshot, spelling, this.caller.client.roots), config);
  }

  folder(spelling = '.'): Promise<string> {
    return this.services.access.folder(this.snapshot, spelling, this.caller.client.roots);
  }

  read(file: string): Bytes {
    return read(this.snapshot, file);
  }

  graph(snapshot = this.snapshot): Graph {
    const [{ services }, { signal }] = [this, this.caller];
    return new Graph(services, snapshot, signal, new Units(services, snapshot, signal, this.#listers));
  }

  /** Whether the outcome is still the one that the disk would give. */
  holds(): boolean {
    return !this.#overtaken && this.snapshot.holds();
  }

  /** Starts the step again unless all that a view of its snapshot has read still holds. */
  confirm(view: Snapshot = this.snapshot, path = this.root ?? this.services.access.workspaceRoot): void {
    if (!view.holds(this.isIrrelevant)) throw keepsChanging(path);
  }

  /** Starts the step again, on a new snapshot, whenever a restart or someone else's edit gets in its way. */
  async retryOnChange<T>(step: () => Promise<T>): Promise<T> {
    for (let interruptions = 0; ;) {
      this.caller.signal.throwIfAborted();
      try {
        return await step().then((value) => (this.#stepsDone++, value));
      } catch (error) {
        if (!isFault(error, 'interrupted') && !isFault(error, 'file_changed')) throw error;
        interruptions += typeof error.reason !== 'string' && error.reason.kind === 'makeWrote' ? PROGRESS_WEIGHT : 1;
        if (interruptions >= MOST_INTERRUPTIONS) throw error;
        this.#overtaken ||= this.#stepsDone > 0;
        [this.snapshot, this.basis] = [this.snapshot.renewed(), undefined];
      }
    }
  }
}
