// What a merge needs to know of a declaration on one side. Rocq says it, or for git's merge driver the text does.

import { type Declaration, pathIn, type Tables } from '../../declarations/tables.js';
import type { Side } from '../../messages/merging.js';
import { Document, isOpaque, isUnfinished } from '../../syntax/document.js';
import { shortNamesOf, speltIn } from '../../syntax/effects.js';
import { AXIOMS, THEOREMS } from '../../syntax/keywords.js';
import { lastPart } from '../../syntax/sentence.js';
import type { Placed } from './histories.js';

export interface ProofFacts {
  /** Whether it proves a proposition, so that any other proof would do as well. */
  isProof: boolean;
  isFinished: boolean;
  /** Equal for two that say the same, whatever their variables are called. */
  meaning?: string;
}

export interface Facts {
  about(side: Side, piece: Placed): Promise<ProofFacts>;
  /** It counts the axioms and admitted lemmas beneath it, and the variables that it takes from its section. */
  assumptionsOf(side: Side, piece: Placed): Promise<number>;
  /** Whether the one file imports the other on that side, at any remove. */
  imports(side: Side, file: string, other: string): Promise<boolean>;
}

export const FROM_TEXT: Facts = {
  about: (_side, piece) => Promise.resolve(fromText(piece)),
  assumptionsOf: (_side, piece) => Promise.resolve(assumedInFile(piece)),
  imports: () => Promise.resolve(false),
};

function fromText({ item }: Placed): ProofFacts {
  if (item?.kind !== 'proof') return { isProof: false, isFinished: true };
  return {
    isProof: (THEOREMS.has(item.statement.keyword) || !!item.program) && isOpaque(item),
    isFinished: !isUnfinished(item),
  };
}

/** The admitted lemmas and axioms of its own file that it names, at any remove. */
function assumedInFile({ item }: Placed): number {
  if (!item) return 0;
  const spelt = speltIn(item.sentences);
  let count = 0;
  for (const each of new Document(item.statement.source.bytes).items.slice(0, item.index).toReversed()) {
    if (!shortNamesOf(each).some((name) => spelt.has(name))) continue;
    for (const name of speltIn(each.sentences)) spelt.add(name);
    if (each.kind === 'proof' ? isUnfinished(each) : AXIOMS.has(each.statement.keyword)) count++;
  }
  return count;
}

/** Each build has its broken proofs admitted. */
export function fromRocq(sides: Record<Side, Tables>): Facts {
  const declarationOf = async (side: Side, { file, name }: Placed): Promise<Declaration | undefined> =>
    (await sides[side].of(file))?.declarations.find((each) => each.name === name);
  return {
    async about(side, piece) {
      const declaration = await declarationOf(side, piece);
      if (!declaration) return { ...fromText(piece), ...(await ofObligation(sides[side], piece)) };
      const { proof, status, type, within } = declaration;
      const meaning = JSON.stringify([type.digest, type.universes, type.globals, within.map(pathIn)]);
      return { isProof: proof, isFinished: status !== 'assumed', meaning };
    },
    async assumptionsOf(side, piece) {
      const declaration = await declarationOf(side, piece);
      const binders = declaration?.type.text.split(' : ').length ?? 0;
      if (!declaration?.origin.assumptions[0]) return binders;
      return binders + ((await sides[side].assumptionsOf([declaration])).get(declaration)?.length ?? Infinity);
    },
    async imports(side, file, other) {
      const { graph } = sides[side].build;
      return (await graph.closure([await graph.unit(file)])).order.some((unit) => unit.file === other);
    },
  };
}

/** The text does not say which of its program's obligations it is, so they must all be proofs. */
async function ofObligation(tables: Tables, { item, file }: Placed): Promise<Partial<ProofFacts>> {
  const program = item?.kind === 'proof' && item.program;
  const all = program ? (await tables.of(file))?.declarations : undefined;
  const own = all?.filter(({ name }) => lastPart(name).startsWith(`${program}_obligation_`));
  return own?.[0] ? { isProof: own.every(({ proof }) => proof) } : {};
}
