// Has Rocq show that a difference loses nothing: a theorem that still gives its old statement, or another proof of a fact.

import { type Contents, type Entry, referenceTo } from '../declarations/contents.js';
import { type Declaration, type Id, ownerIn, pathIn, type Tables } from '../declarations/tables.js';
import { type Inspector, REFLECT } from '../questions/inspector.js';
import type { Term } from '../questions/shapes.js';
import { renamed } from '../syntax/sentence.js';
import type { Difference } from './differences.js';
import type { Matching } from './matching.js';

const SECONDS = 10;
const WITNESS = 'rocq_quarry_witness';
const WITHOUT_UNFOLDING = `Create HintDb ${WITNESS} discriminated. #[local] Hint Constants Opaque : ${WITNESS}.`;
const IN_PROP = 'let S := type of T in lazymatch eval hnf in S with Prop => idtac | SProp => idtac end';
/** HoTT has no `Prop`. The instance stays in the term, so that Rocq can say what it rests on. */
const TRUNCATED = 'assert (IsHProp T) by typeclasses eauto';
/** Nothing recursive is computed, since `8` is not another way to write `fib 6`. One `Type` is not like another. */
const UNFOLDED = `let a := eval lazy beta delta match zeta in a in let b := eval lazy beta delta match zeta in b in
  lazymatch a with context [Type] => fail | _ => constr_eq_nounivs a b end`;
/** A tactic that tells whether two terms differ only in parts `a` and `b`, of type `T`, that pass the test. */
const sameBut = (test: string): string => `let rec same a b := first [constr_eq_nounivs a b
  | let T := type of a in ${test}
  | lazymatch a with ?f ?x => lazymatch b with ?g ?y => same f g; same x y end end
  | let A := lazymatch a with fun _ : ?A => _ => A | _ => lazymatch b with fun _ : ?A => _ => A end end in
    let x := fresh in let checked := constr:(fun x : A => ltac:(
      let a := eval cbv beta in (a x) in let b := eval cbv beta in (b x) in same a b; exact Set)) in pose checked]`;

/** A declaration with another body. `bodies` is Ltac that names the old one `a` and the new one `b`. */
interface Value {
  subject: Declaration;
  bodies?: string;
}

/**
 * The same differences, with the kinds `generalised`, `proof_changed` and `same_value` where Rocq allows them. Where
 * extraction has code of the user's own, it matters which constants a value names.
 */
export async function withHarmless(
  differences: readonly Difference[],
  tables: Tables,
  matching: Matching,
  hasCustomCode: boolean,
): Promise<Difference[]> {
  const open = new Map(differences.flatMap((each) => (each.old && mayBeHarmless(each) ? [[each.subject, each]] : [])));
  const kinds = await tables.ask([...open.keys()], async (contents, some) => {
    const found: [Declaration, Difference['kind']][] = [];
    const values: Value[] = [];
    for (const [index, subject] of some.entries()) {
      const difference = open.get(subject);
      const verdict = difference && (await harmlessKindOf(contents, difference, matching, hasCustomCode, index));
      if (typeof verdict === 'string') found.push([subject, verdict]);
      else if (verdict) values.push(verdict);
    }
    // Last, because it imports libraries.
    for (const subject of await sameInHoTT(contents, values)) found.push([subject, 'proof_changed']);
    return found;
  });
  return differences.map((each) => ({
    ...each,
    kind: (open.get(each.subject) === each && kinds.get(each.subject)) || each.kind,
  }));
}

/** Or else the value, if it may yet be a proof in HoTT. `index` keeps its witness apart from the others'. */
async function harmlessKindOf(
  contents: Contents,
  { subject, old = subject, part, countsProofs, computes }: Difference,
  matching: Matching,
  hasCustomCode: boolean,
  index: number,
): Promise<Difference['kind'] | Value | false> {
  await requireInstalled(contents, part === 'type' ? old.type : (old.withProofs ?? old.body));
  if (part === 'type')
    return (await givesOldStatement(contents, old, subject, matching, `${WITNESS}_${index}`)) && 'generalised';
  const unfolds = mayUnfold(old, subject, hasCustomCode);
  const all = await bodiesOf(contents, old, subject, matching);
  // A definition of a statement or a type may be spelt otherwise, but it matters which proofs it speaks of.
  if (subject.isType && unfolds && (await differOnly(contents, all, UNFOLDED))) return 'same_value';
  if (computes) return (await newlySealed(contents, old, subject, matching))?.length === 0 && 'proof_changed';
  const bodies = countsProofs ? undefined : all;
  if (await differOnly(contents, bodies, 'fail')) return 'same_value';
  if (await differOnly(contents, bodies, IN_PROP)) return 'proof_changed';
  if (!hasCustomCode && (await isDecision(contents, old, subject, matching))) return 'proof_changed';
  if (unfolds && (await differOnly(contents, bodies, `first [${IN_PROP} | ${UNFOLDED}]`))) return 'same_value';
  return { subject, bodies };
}

function mayBeHarmless({ old, subject, part }: Difference): boolean {
  if (!old || !part || subject.kind !== 'constant' || subject.status === 'assumed') return false;
  // Whatever computed with it no longer does once it is sealed.
  if (part !== 'type') return part === 'body' && (old.status === 'opaque' || subject.status === 'transparent');
  const constraintsOf = ({ type }: Declaration): number => type.universes.split('<').length;
  // The old statement is read with fresh universes, so it cannot show that those are as free as they were.
  const keepsUniverses =
    !old.type.universes === !subject.type.universes && constraintsOf(subject) <= constraintsOf(old);
  return (subject.proof || old.status === 'assumed') && keepsUniverses && subject.within.length === old.within.length;
}

/** A case analysis that is added or taken out is more than a spelling, even if it computes away. */
function mayUnfold(old: Declaration, now: Declaration, hasCustomCode: boolean): boolean {
  const [was, is] = [old, now].map(({ body }) => body?.text.match(/\bmatch /g)?.length);
  return !hasCustomCode && was === is;
}

/** An old term may come from an installed library that the file no longer loads. */
async function requireInstalled({ inspector }: Contents, term: Term | undefined): Promise<void> {
  for (const path of term?.globals.filter((id) => !ownerIn(id)) ?? []) {
    if (await inspector.ask(`Check @${path}.`)) continue;
    const parts = path.split('.');
    await inspector.ask(
      parts
        .slice(2)
        .map((_, at) => `Require ${parts.slice(0, at + 2).join('.')}.`)
        .join('\n'),
    );
  }
}

/**
 * A term of `owner` as it can be written beside `now`. The load path may have given one of its names to another file.
 * `substitutes` has names for declarations that have gone.
 */
function readBack(
  term: Term | undefined,
  owner: Declaration,
  now: Declaration,
  entry: Entry,
  matching: Matching,
  substitutes?: ReadonlyMap<Id, string>,
): string | undefined {
  const idNow = (id: Id): Id => (owner === now ? id : matching.idNow(id));
  if (!term || term.cut || term.globals.map(idNow).some((id) => now.origin.idOf(pathIn(id)) !== id)) return undefined;
  return renamed(term.text.replace(/@\{[^}]*\}/g, ''), (path) => {
    const id = owner.origin.idOf(path);
    return substitutes?.get(id) ?? referenceTo(pathIn(idNow(id)), entry);
  });
}

/** What the old body mentions and has since been removed is assumed, with the type that it had. */
async function bodiesOf(
  { entries, inspector }: Contents,
  old: Declaration,
  now: Declaration,
  matching: Matching,
): Promise<string | undefined> {
  const entry = old.status === now.status ? entries.get(now.path) : undefined;
  if (!entry) return undefined;
  const substitutes = new Map<Id, string>();
  const mentioned = (old.withProofs ?? old.body)?.globals ?? [];
  for (const [index, gone] of mentioned.some((id) => matching.isRemoved(id)) ? matching.removed.entries() : []) {
    const type = mentioned.includes(gone.id) && readBack(gone.type, gone, now, entry, matching, substitutes);
    const name = `${WITNESS}_removed_${index}`;
    if (type && (await inspector.ask(`Check ${name}.`, `Polymorphic Parameter ${name} : ${type}.`)))
      substitutes.set(gone.id, name);
  }
  const [was, is] = [
    readBack(old.body, old, now, entry, matching, substitutes),
    readBack(now.body, now, now, entry, matching),
  ];
  return was && is && `let a := eval cbv beta zeta in (${was}) in let b := eval cbv beta zeta in (${is})`;
}

/** The table erases only proofs that begin with a lemma. Rocq finds any other that is an argument, as a record's field is. */
async function differOnly({ inspector }: Contents, bodies: string | undefined, test: string): Promise<boolean> {
  const question = `Timeout ${SECONDS} Check ltac:(assert_succeeds (${sameBut(test)} in ${bodies} in same a b); exact Set).`;
  return !!bodies && !!(await inspector.ask(question));
}

/** Computation alone must not do it: `8 = 8` is not a more general way to say `fib 6 = 8`. */
async function givesOldStatement(
  { inspector, entries }: Contents,
  old: Declaration,
  now: Declaration,
  matching: Matching,
  witness: string,
): Promise<boolean> {
  const entry = entries.get(now.path);
  const statement = entry && readBack(old.type, old, now, entry, matching);
  if (!statement || !matching.areSame(old.within, now.within)) return false;
  const proves = async (name: string, tactic: string): Promise<boolean> => {
    const definition = `Timeout ${SECONDS} Definition ${name} : ${statement} := ltac:(solve [${tactic}]).`;
    return !!(await inspector.ask(`Check ${name}.`, `${WITHOUT_UNFOLDING}\n${definition}`));
  };
  const isApplied =
    (await proves(witness, `intros; autoapply (@${entry.reference}) with ${WITNESS}; eassumption`)) ||
    (!(await proves(`${witness}_computed`, 'intros; reflexivity')) &&
      (await proves(
        witness,
        `exact (@${entry.reference}) | intros; eapply (@${entry.reference}); first [eassumption | typeclasses eauto]`,
      ))) ||
    (await proves(
      witness,
      ['->', '<-'].map((way) => `intros; apply ${way} (@${entry.reference}); eassumption`).join(' | '),
    ));
  const mentioned = old.type.globals.map((id) => referenceTo(pathIn(matching.idNow(id)), entry));
  return isApplied && restsOnNoMore(inspector, witness, [entry.reference, ...mentioned]);
}

/** What `Qed` seals beneath a body, and did not beneath the old one. Undefined if Rocq does not say. */
async function newlySealed(
  { inspector, entries }: Contents,
  old: Declaration,
  now: Declaration,
  matching: Matching,
): Promise<string[] | undefined> {
  const entry = entries.get(now.path);
  if (!entry) return undefined;
  const kept = (old.withProofs ?? old.body)?.globals.filter((id) => !matching.isRemoved(id));
  const had = await inspector.sealedBeneath(kept?.map((id) => referenceTo(pathIn(matching.idNow(id)), entry)) ?? []);
  return (await inspector.sealedBeneath([entry.reference]))?.filter((name) => !had?.includes(name));
}

/** Its type is no `Prop`, and yet leaves no choice, since it decides a proposition. It must go on computing. */
async function isDecision(
  contents: Contents,
  old: Declaration,
  now: Declaration,
  matching: Matching,
): Promise<boolean> {
  const [{ inspector, entries }, { path }] = [contents, now];
  const type = `ltac:(let T := type of (@${entries.get(path)?.reference}) in exact T)`;
  const answers = [...REFLECT.map((reflect) => `${reflect} _ _`), 'sumbool ?A (not ?A)'].map((pattern) => {
    const test = `assert ${type}; [intros; hnf; lazymatch goal with |- ${pattern} => idtac end|]`;
    return inspector.ask(`Timeout ${SECONDS} Check ltac:(assert_succeeds (${test}); exact Set).`);
  });
  if (!(await Promise.all(answers)).some(Boolean)) return false;
  const sealed = old.status === 'transparent' ? await newlySealed(contents, old, now, matching) : [];
  return !!sealed && (await Promise.all(sealed.map((name) => inspector.isProof(name)))).every(Boolean);
}

/** Those that HoTT shows to be propositions, or to differ only in parts that are. */
async function sameInHoTT(contents: Contents, values: readonly Value[]): Promise<Declaration[]> {
  const { inspector, entries } = contents;
  const funext = values[0] && (await inspector.pathOf('Overture.Funext'));
  if (!funext) return [];
  await inspector.ask(((await inspector.libraries()) ?? []).map((library) => `Import ${library}.`).join('\n'));
  const ofFunext = [funext, (await inspector.pathOf('Overture.path_forall')) ?? funext];
  let witnesses = 0;
  const shows = async ({ path }: Declaration, tactic: string): Promise<boolean> => {
    const witness = `${WITNESS}_proposition_${witnesses++}`;
    const definition = `Timeout ${SECONDS} Definition ${witness} (_ : ${funext}) := ltac:(${tactic}; exact Set).`;
    const own = [entries.get(path)?.reference ?? '', ...ofFunext];
    return !!(await inspector.ask(`Check ${witness}.`, definition)) && restsOnNoMore(inspector, witness, own);
  };
  const found: Declaration[] = [];
  for (const { subject, bodies } of values)
    if (
      (await shows(subject, `let T := type of (@${entries.get(subject.path)?.reference}) in ${TRUNCATED}`)) ||
      (bodies && (await shows(subject, `${sameBut(TRUNCATED)} in ${bodies} in same a b`)))
    )
      found.push(subject);
  return found;
}

/** An instance that a witness has used may itself be admitted. */
async function restsOnNoMore(inspector: Inspector, witness: string, others: readonly string[]): Promise<boolean> {
  const [allowed, needed] = [await inspector.assumptionsOf(others), await inspector.assumptionsOf([witness])];
  return !!allowed && !!needed?.every(({ path }) => allowed.some((each) => each.path === path));
}
