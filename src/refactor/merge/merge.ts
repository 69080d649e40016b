// Plans the merge of a branch: its texts by declaration, then repairs, and then Rocq's comparison with both sides.

import { admittingBroken, BrokenProofs } from '../../build/broken-proofs.js';
import type { Graph } from '../../build/graph.js';
import { hasErrors } from '../../build/overlay.js';
import type { Gate, Sides, Texts } from '../../compare/gate.js';
import type { Tables } from '../../declarations/tables.js';
import type { Repair } from '../../messages/changing.js';
import { type Diagnostic, errorAt, isError } from '../../messages/findings.js';
import type { Conflict, Decision, Side } from '../../messages/merging.js';
import type { Outcome } from '../../messages/outcome.js';
import type { Progress } from '../../messages/remarks.js';
import { review } from '../../review/review.js';
import { shortNamesOf } from '../../syntax/effects.js';
import { isKind } from '../../syntax/errors.js';
import type { Bytes } from '../../syntax/source.js';
import type { Refactoring } from '../planning.js';
import { planRepairs } from '../repair/plan.js';
import { type Facts, fromRocq } from './facts.js';
import { type Histories, historiesOf, type Placed, SIDES, type Versions } from './histories.js';
import { listErrors, newlyListed } from './project-lists.js';
import { meaningsLost } from './meanings.js';
import { type MergeChoices, type MergedSources, SourceMerge } from './sources.js';
import { type Twins, twinsIn } from './twins.js';

const SEARCH_MS = 10_000;

export interface Incoming {
  branch: string;
  /** Those that either side has changed. */
  sources: Versions[];
  /** The other files, merged, and as their side has them. */
  others: { merged: Texts; theirs: Texts; conflicts: Conflict[] };
  /** Those of the files that a project builds. */
  builtAmong: (graph: Graph, files: readonly string[]) => Promise<string[]>;
  progress: (progress: Progress) => void;
}

/** A merged text with its build, which goes on past broken proofs. */
interface Attempt extends Sides {
  choices: MergeChoices;
  decisions: MergedSources['decisions'];
  broken: BrokenProofs;
  errors: Diagnostic[];
  /** The sources that it changes and that need not compile. */
  unchecked: string[];
}

export class BranchMerge {
  readonly #histories: Histories;
  readonly #theirs: Tables;
  readonly #facts: Facts;

  constructor(
    private readonly gate: Gate,
    private readonly incoming: Incoming,
  ) {
    const { sources, others } = incoming;
    this.#histories = historiesOf(sources);
    const texts = this.#inPlaceOfOurs(({ theirs }) => theirs);
    this.#theirs = gate.tablesWith(new Map([...texts, ...others.theirs]));
    this.#facts = fromRocq({ ours: gate.tables, theirs: this.#theirs });
  }

  async plan(): Promise<Refactoring> {
    const twins = await twinsIn(this.#histories, this.#facts);
    const planned = await this.#planWith(twins);
    // A lemma may not be able to stand in for its twin, as when their implicit arguments differ.
    return twins[0] && planned.outcome.kind === 'notMerged' ? this.#planWith([]) : planned;
  }

  async #planWith(twins: readonly Twins[]): Promise<Refactoring> {
    const choices = { twins, failed: new Map<string, Side>() };
    const merged = await this.#merge(choices);
    const conflicts = [...merged.conflicts, ...this.incoming.others.conflicts];
    if (conflicts[0]) return this.#refusal({ conflicts });
    let attempt = await this.#build(this.#textsOf(merged), merged.decisions, choices);
    if (attempt.errors[0]) attempt = await this.#withOldImports(attempt);
    if (attempt.errors[0]) attempt = await this.#withOtherRivals(attempt);
    if (attempt.errors[0]) attempt = await this.#repaired(attempt);
    const { builds, files, changes, broken, decisions, errors, unchecked } = attempt;
    errors.push(
      ...(await listErrors(this.gate.build.graph, builds.now.build.graph, attempt.texts)),
      ...(await this.gate.obstaclesTo({ builds, changes: changes.filter(({ path }) => files.includes(path)) })),
    );
    if (errors[0])
      return this.#refusal({ diagnostics: [...new Map(errors.map((each) => [JSON.stringify(each), each])).values()] });

    const { outcome, comparison } = await review(builds, { files, built: { old: new Set(), now: new Set() }, broken });
    const unread = comparison.others.filter(({ kind }) => kind === 'broken');
    if (unread[0])
      return this.#refusal({ diagnostics: unread.map(({ file }) => errorAt(file, 1, { kind: 'notCompared' })) });
    const sides = { builds, ours: comparison, theirs: this.#theirs };
    const lost = await meaningsLost(sides, files, this.#histories, twins);
    if (lost[0]) return this.#refusal({ conflicts: lost });
    const { branch } = this.incoming;
    return {
      outcome: {
        kind: 'merged',
        branch,
        decisions: decisions.map(({ id: _, ...each }): Decision => each),
        findings: outcome.findings,
        notices: unchecked[0] ? [{ kind: 'mergedUnchecked', files: unchecked }] : [],
      },
      changes,
    };
  }

  #merge(choices: MergeChoices): Promise<MergedSources> {
    return new SourceMerge(this.incoming.sources, this.#histories, this.#facts, choices).run();
  }

  #textsOf({ texts }: MergedSources): Texts {
    const sources = this.#inPlaceOfOurs(({ path }) => {
      const bytes = texts.get(path);
      return bytes === undefined ? undefined : { path, bytes };
    });
    return new Map([...sources, ...this.incoming.others.merged]);
  }

  /** Only where they differ from our last commit, so that uncommitted work elsewhere stays. */
  #inPlaceOfOurs(versionOf: (versions: Versions) => Versions['ours']): Map<string, Bytes | undefined> {
    const pairs = this.incoming.sources.map((each) => ({ was: each.ours, now: versionOf(each) }));
    const changed = pairs.filter(({ was, now }) => was?.path !== now?.path || was?.bytes !== now?.bytes);
    return new Map([
      ...changed.flatMap(({ was }) => (was ? [[was.path, undefined] as const] : [])),
      ...changed.flatMap(({ now }) => (now ? [[now.path, now.bytes] as const] : [])),
    ]);
  }

  async #build(texts: Texts, decisions: Attempt['decisions'], choices: MergeChoices): Promise<Attempt> {
    const broken = new BrokenProofs();
    const isSource = (path: string): boolean => path.endsWith('.v');
    const sides = await this.gate.sidesOf(texts, admittingBroken(broken.add));
    const { build } = sides.builds.now;
    const isGone = (file: string): boolean => !build.graph.snapshot.content(file);
    const reached = [...new Set([...sides.files, ...newlyListed(this.gate.build.graph, build.graph, texts)])].filter(
      isSource,
    );
    const present = reached.filter((file) => !isGone(file));
    const listed = await this.incoming.builtAmong(build.graph, present);
    const [built, unchecked] = [[...listed], [] as string[]];
    for (const file of present.filter((each) => texts.has(each) && !listed.includes(each)))
      ((await this.#compilesOnTheirSide(file)) ? built : unchecked).push(file);
    const errors = broken.among(await build.run(built)).diagnostics.filter(isError);
    return { ...sides, files: [...reached.filter(isGone), ...built], choices, decisions, broken, errors, unchecked };
  }

  /** A file that no project builds may be a draft, or be meant to fail. */
  async #compilesOnTheirSide(file: string): Promise<boolean> {
    const { build } = this.#theirs;
    return !!build.graph.snapshot.content(file) && !hasErrors((await build.run([file])).get(file));
  }

  async #attempt(choices: MergeChoices): Promise<Attempt> {
    const merged = await this.#merge(choices);
    return this.#build(this.#textsOf(merged), merged.decisions, choices);
  }

  /** One side may have dropped an import that the other's new text needs. */
  async #withOldImports(first: Attempt): Promise<Attempt> {
    const lacking = first.errors.filter(({ message }) => isKind(message, 'unknownName')).map(({ file }) => file);
    const second = lacking[0] && (await this.#attempt({ ...first.choices, keepsImportsIn: new Set(lacking) }));
    return second && isBetter(second, first) ? second : first;
  }

  /** Where the proof that was preferred fails, or hides a body that may be needed, the other side's is tried. */
  async #withOtherRivals(first: Attempt): Promise<Attempt> {
    const suspects = ({ decisions, broken }: Attempt, bodiesCount: boolean): Map<string, Side> =>
      new Map(
        decisions.flatMap((each) => {
          const fails = broken.in(each.file).some(({ line }) => line === each.line);
          return each.kind === 'proof' && (fails || (bodiesCount && each.hidesBody))
            ? [[each.id, each.kept] as const]
            : [];
        }),
      );
    const failed = suspects(first, true);
    if (failed.size === 0) return first;
    let second = await this.#attempt({ ...first.choices, failed });
    const hopeless = suspects(second, false);
    const rest = new Map([...failed].filter(([id]) => !hopeless.has(id)));
    if (hopeless.size > 0 && rest.size > 0) second = await this.#attempt({ ...first.choices, failed: rest });
    return isBetter(second, first) ? second : first;
  }

  async #repaired(attempt: Attempt): Promise<Attempt> {
    const { twins } = attempt.choices;
    const { renames, base } = this.#histories;
    const certain = [...renames.ours, ...renames.theirs, ...twins.map(({ rename }) => rename)]
      .filter(({ isModule, scope }) => !isModule && scope === undefined)
      .map(({ from, to }): [string, string] => [from, to]);
    const namesOf = (differs: (now: Placed, was?: Placed) => boolean): string[] =>
      SIDES.flatMap((side) => [...this.#histories[side].byId.values()]).flatMap((piece) =>
        piece.item && differs(piece, base.byId.get(piece.id)) ? shortNamesOf(piece.item) : [],
      );
    const changed = namesOf((now, was) => now.item?.statement.code !== was?.item?.statement.code);
    const moved = new Set(namesOf((now, was) => !!was && now.home !== was.home));
    const renamed = certain.map(([from, to]): [string, string[]] => [from, [to]]);
    const present = attempt.files.filter((file) => attempt.builds.now.build.graph.snapshot.content(file));
    const { outcome, changes } = await planRepairs(
      this.gate.within(attempt.texts),
      new Set(present),
      { searchMs: SEARCH_MS, changed, renamed, certain },
      { tried: [], isStopped: () => false, advance: this.incoming.progress },
      { renames: new Map(), moved, warnings: false },
    );
    if (outcome.kind !== 'repaired' || !changes[0]) return attempt;
    const asDecision = ({ file, line, proof, before, after, isCommand }: Repair): Attempt['decisions'][number] => ({
      kind: 'repaired',
      id: '',
      name: isCommand ? undefined : proof,
      ...{ file, line, before, after },
    });
    const substitutions = (outcome.substituted ?? []).flatMap(({ from, to }) =>
      changes.flatMap(({ path: file, before = '' }) => {
        const line = before.split('\n').findIndex((each) => each.split(/[^\w.']|\.(?!\w)/).includes(from)) + 1;
        return line ? { kind: 'renamed' as const, id: '', file, line, from, to } : [];
      }),
    );
    const texts = new Map([...attempt.texts, ...changes.map(({ path, after }) => [path, after] as const)]);
    return this.#build(
      texts,
      [...attempt.decisions, ...substitutions, ...outcome.repaired.map(asDecision)],
      attempt.choices,
    );
  }

  #refusal(why: Partial<Pick<Outcome<'notMerged'>, 'conflicts' | 'diagnostics'>>): Refactoring {
    return { outcome: { kind: 'notMerged', branch: this.incoming.branch, conflicts: [], ...why }, changes: [] };
  }
}

/** A library that is missing is one error, and may hide any number. */
function isBetter({ errors }: Attempt, other: Attempt): boolean {
  return errors.length < other.errors.length && !errors.some(({ message }) => isKind(message, 'missingLibrary'));
}
