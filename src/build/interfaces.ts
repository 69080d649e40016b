// The quick build: compiles interfaces into a view, running no proof that its importers cannot observe.

import { isError } from '../messages/findings.js';
import type { Store } from '../store/store.js';
import { declaresUsing, type Document, isFinished, isOpaque, type Proof } from '../syntax/document.js';
import {
  interfaceOf,
  POSSIBLE_OPTIONS,
  type ProofOptions,
  readOptions,
  withOptionQueries,
} from '../syntax/interface.js';
import { doubtsAbout } from '../syntax/failed-lemmas.js';
import { admitting, using } from '../syntax/layout.js';
import { coversLine, titleOf } from '../syntax/names.js';
import { Builder, type BuildOptions, type BuildServices } from './builder.js';
import type { DelegatedBuilds } from './delegated.js';
import type { Blocked } from './freshness.js';
import type { Inputs } from './inputs.js';
import { variablesIn } from './passed-items.js';
import type { Plan } from './plan.js';
import type { Unit } from './unit.js';
import type { View } from './view.js';

export interface InterfaceOptions extends BuildOptions {
  view: View;
  store: Store;
  /** It has built every plugin that the files load. */
  delegated: DelegatedBuilds;
  /** The files that are not among these are shown as they are in the tree. */
  stale: ReadonlySet<string>;
  /** Admit the opaque proofs that have to be run, and fail. */
  pastBroken: boolean;
  /** It is given the names whose types rest on a guess for that, as an environment has them. */
  inDoubt: Record<string, string>;
}

/** Says whether all that the plan imports has compiled. */
export async function buildInterfaces(
  services: BuildServices,
  plan: Plan,
  options: InterfaceOptions,
): Promise<boolean> {
  const { view, store, delegated, stale, pastBroken } = options;
  const { snapshot } = plan.graph;

  /** Gives the line if it fails in the proof whose variables were `guessed`. */
  const compile = async (inputs: Inputs, document: Document, guessed?: Proof): Promise<object | Blocked> => {
    const { unit } = inputs;
    const asking = withOptionQueries(document);
    // Which proofs are part of it is known only once Rocq has told its options, so it has several possible keys.
    const keyWith = (told: ProofOptions): string | undefined =>
      inputs.interfaceKey(interfaceOf(document, told), delegated.plugins);
    const { how, diagnostics } = await builder.produce(inputs, asking.bytes, {
      product: 'interface',
      signature: inputs.signature,
      keys: [...new Set(POSSIBLE_OPTIONS.flatMap((each) => keyWith(each) ?? []))],
      store,
      local: true,
      install: ({ vos }) => vos && view.write(unit.output, vos),
      keyAfter: ({ stdout }) => keyWith(readOptions(stdout, asking.places)),
    });
    if (how !== 'failed') return {};
    const line = diagnostics.find(isError)?.line ?? 0;
    if (guessed && coversLine(guessed, line)) return { line };
    const broken = document.proofs.find(
      (proof) => coversLine(proof, line) && isOpaque(proof) && (isFinished(proof) || proof.body[0]),
    );
    if (!broken || !pastBroken) return { culprit: unit.file, diagnostics };
    Object.assign(options.inDoubt, doubtsAbout(document.items, [broken]));
    const former = declaresUsing(broken)
      ? undefined
      : (await services.passed.formerIn(snapshot, unit))?.[titleOf(broken)];
    const admitted = (script?: string): Document => document.edit([admitting(broken, script)]);
    // One of those variables may have gone.
    const built = former && (await compile(inputs, admitted(`Proof using ${former}.`), broken));
    return built && !('line' in built) ? built : compile(inputs, admitted());
  };

  const keys = await services.passed.keysIn(plan.graph);
  /** The compiler skips a section's proof only if it has a `Proof using`. */
  const withVariablesDeclared = async (unit: Unit): Promise<Document> => {
    const file = await keys.read(unit);
    await keys.settle(file);
    return file.document.edit([...variablesIn(file)].map(([proof, variables]) => using(proof, variables)));
  };

  const settle = async (inputs: Inputs): Promise<object | Blocked> => {
    const { unit } = inputs;
    view.open(snapshot.unrecorded(), unit, inputs.links);
    if (stale.has(unit.file)) return compile(inputs, await withVariablesDeclared(unit));
    view.link(unit.output);
    return {};
  };

  const builder: Builder<object> = new Builder(services, plan.graph, options, { view, settle }, delegated);
  view.open(snapshot.unrecorded(), plan.unit, plan.own);
  return [...(await builder.run(plan.direct)).values()].every((status) => !('culprit' in status || 'stale' in status));
}
