// Has Rocq show that a difference loses nothing: a theorem that still gives its old statement, or another proof of a fact.

import { type Contents, type Entry, referenceTo } from '../declarations/contents.js';
import { type Declaration, type Id, pathIn, type Tables } from '../declarations/tables.js';
import { type Inspector, REFLECT } from '../questions/inspector.js';
import type { Term } from '../questions/shapes.js';
import { renamed } from '../syntax/sentence.js';
import type { Difference } from './differences.js';
import type { Matching } from './matching.js';

const SECONDS = 10;
const WITNESS = 'rocq_quarry_witness';
const WITHOUT_UNFOLDING = `Create HintDb ${WITNESS} discriminated. #[local] Hint Constants Opaque : ${WITNESS}.`;
const SAME = `let rec same a b := first [constr_eq_nounivs a b
  | let T := type of a in let S := type of T in lazymatch eval hnf in S with Prop => idtac | SProp => idtac end
  | lazymatch a with
    | ?f ?x => lazymatch b with ?g ?y => same f g; same x y end
    | fun _ : ?A => _ => let x := fresh in let checked := constr:(fun x : A => ltac:(
      let a := eval cbv beta in (a x) in let b := eval cbv beta in (b x) in same a b; exact Set)) in idtac
    end]`;

/** The same differences, with the kinds `generalised` and `proof_changed` where Rocq allows them. */
export async function withHarmless(
  differences: readonly Difference[],
  tables: Tables,
  matching: Matching,
): Promise<Difference[]> {
  const open = new Map(differences.flatMap((each) => (each.old && mayBeHarmless(each) ? [[each.subject, each]] : [])));
  const kinds = await tables.ask([...open.keys()], async (contents, some) => {
    const [found, values]: [[Declaration, Difference['kind']][], Declaration[]] = [[], []];
    for (const [index, subject] of some.entries()) {
      const { old = subject, part, countsProofs } = open.get(subject) ?? {};
      if (part === 'type' && (await givesOldStatement(contents, old, subject, matching, `${WITNESS}_${index}`)))
        found.push([subject, 'generalised']);
      else if (part === 'body' && !countsProofs && (await differsInProofs(contents, old, subject, matching)))
        found.push([subject, 'proof_changed']);
      else if (part !== 'type') values.push(subject);
    }
    // Last, because it imports libraries.
    for (const subject of await withOneValue(contents, values)) found.push([subject, 'proof_changed']);
    return found;
  });
  return differences.map((each) => ({
    ...each,
    kind: (open.get(each.subject) === each && kinds.get(each.subject)) || each.kind,
  }));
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

/** A term of `owner` as it can be written beside `now`. The load path may have given one of its names to another file. */
function readBack(
  term: Term | undefined,
  owner: Declaration,
  now: Declaration,
  entry: Entry,
  matching: Matching,
): string | undefined {
  const idNow = (id: Id): Id => (owner === now ? id : matching.idNow(id));
  if (!term || term.cut || term.globals.map(idNow).some((id) => now.origin.idOf(pathIn(id)) !== id)) return undefined;
  return renamed(term.text.replace(/@\{[^}]*\}/g, ''), (path) =>
    referenceTo(pathIn(idNow(owner.origin.idOf(path))), entry),
  );
}

/** The table erases only proofs that begin with a lemma. Rocq finds any other that is an argument, as a record's field is. */
async function differsInProofs(
  { inspector, entries }: Contents,
  old: Declaration,
  now: Declaration,
  matching: Matching,
): Promise<boolean> {
  const entry = entries.get(now.path);
  const [was, is] = [old, now].map((each) => entry && readBack(each.body, each, now, entry, matching));
  const test = `let a := eval cbv beta zeta in (${was}) in let b := eval cbv beta zeta in (${is}) in same a b`;
  return (
    !!was &&
    !!is &&
    old.status === now.status &&
    !!(await inspector.ask(`Timeout ${SECONDS} Check ltac:(${SAME} in ${test}; exact Set).`))
  );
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
    const definition = `Timeout ${SECONDS} Definition ${name} : ${statement} := ltac:(solve [intros; ${tactic}]).`;
    return !!(await inspector.ask(`Check ${name}.`, `${WITHOUT_UNFOLDING}\n${definition}`));
  };
  const isApplied =
    (await proves(witness, `autoapply (@${entry.reference}) with ${WITNESS}; eassumption`)) ||
    (!(await proves(`${witness}_computed`, 'reflexivity')) &&
      (await proves(witness, `eapply (@${entry.reference}); first [eassumption | typeclasses eauto]`)));
  const mentioned = old.type.globals.map((id) => referenceTo(pathIn(matching.idNow(id)), entry));
  return isApplied && restsOnNoMore(inspector, witness, [entry.reference, ...mentioned]);
}

/** Those whose type is no `Prop`, and yet leaves no choice: it decides a proposition, or HoTT shows it to be one. */
async function withOneValue({ inspector, entries }: Contents, some: readonly Declaration[]): Promise<Declaration[]> {
  const typeOf = ({ path }: Declaration): string =>
    `ltac:(let T := type of (@${entries.get(path)?.reference}) in exact T)`;
  const decides = async (each: Declaration, pattern: string): Promise<boolean> => {
    const test = `intros; hnf; lazymatch goal with |- ${pattern} => idtac end`;
    return !!(await inspector.ask(
      `Timeout ${SECONDS} Check ltac:(assert_succeeds (assert ${typeOf(each)}; [${test}|]); exact Set).`,
    ));
  };
  const patterns = [...REFLECT.map((path) => `${path} _ _`), 'sumbool ?A (not ?A)'];
  const verdicts = await Promise.all(
    some.map((each) => Promise.all(patterns.map((pattern) => decides(each, pattern)))),
  );
  const found = some.filter((_, index) => verdicts[index]?.includes(true));
  const funext = some[0] && (await inspector.pathOf('Overture.Funext'));
  if (!funext) return found;

  const libraries = (await inspector.ask('Print Libraries.')).match(/^\s+\S+$/gm) ?? [];
  await inspector.ask(libraries.map((library) => `Import ${library.trim()}.`).join('\n'));
  const ofFunext = [funext, ...[await inspector.pathOf('Overture.path_forall')].filter((path) => path !== undefined)];
  for (const [index, each] of some.entries()) {
    const witness = `${WITNESS}_proposition_${index}`;
    const definition = `Definition ${witness} : ${funext} -> IsHProp ${typeOf(each)} := ltac:(intro; typeclasses eauto).`;
    const own = [entries.get(each.path)?.reference ?? '', ...ofFunext];
    const isShown = await inspector.ask(`Check ${witness}.`, `Timeout ${SECONDS} ${definition}`);
    if (isShown && (await restsOnNoMore(inspector, witness, own))) found.push(each);
  }
  return found;
}

/** An instance that a witness has used may itself be admitted. */
async function restsOnNoMore(inspector: Inspector, witness: string, others: readonly string[]): Promise<boolean> {
  const [allowed, needed] = [await inspector.assumptionsOf(others), await inspector.assumptionsOf([witness])];
  return !!allowed && !!needed?.every(({ path }) => allowed.some((each) => each.path === path));
}
