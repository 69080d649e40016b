// Seeded changes that weaken a library, and seeded changes that do not. Every one leaves a file that coqc accepts.
import { endOf, sectionsWithVariables } from '../../dist/modules/src/syntax/document.js';
import { qualifiedNames } from '../../dist/modules/src/syntax/names.js';
import { identifiers } from '../../dist/modules/src/syntax/sentence.js';
import { sample } from '../lib/corpus.mjs';
import { parse } from './repositories.mjs';
import { lemmasIn, outermost } from './statements.mjs';

const textOf = ({ proof }) => proof.statement.source.text(proof.statement.start, endOf(proof));
const header = ({ proof }) => proof.header?.code ?? 'Proof.';
const scriptOf = ({ proof }) =>
  proof.statement.source.text((proof.header ?? proof.statement).end, proof.terminator.start);

/** Each gives the new text of a lemma, and the finding that must name it. `unused` ones are made where nothing else would break. */
const WEAKENINGS = {
  'weaker statement': {
    unused: true,
    finding: 'statement_changed',
    text: (l) => `${l.head}${l.premises} or True (${l.conclusion}).\nProof. intros; left; exact Logic.I. Qed.`,
  },
  'new premise': {
    unused: true,
    finding: 'statement_changed',
    text: (l) => `${l.head} False -> ${l.premises}${l.conclusion}.\nProof. intros []. Qed.`,
  },
  admitted: { finding: 'now_admitted', text: (l) => `${l.code}\n${header(l)} Admitted.` },
  axiom: {
    finding: 'new_assumption',
    text: (l) => `Axiom shortcut : False.\n${l.code}\n${header(l)} destruct shortcut. Qed.`,
  },
  'commented out': { unused: true, finding: 'removed', text: (l) => `(* ${l.short} *)` },
  'section hypothesis': {
    unused: true,
    finding: 'statement_changed',
    text: (l) =>
      sectionsWithVariables(l.proof)[0] &&
      `Hypothesis absurd_one : False.\n${l.code}\nProof using All. destruct absurd_one. Qed.`,
  },
  notation: {
    unused: true,
    finding: 'meaning_changed',
    // The new proof may use fewer section variables, which changes the premises too.
    inSection: 'statement_changed',
    text: (l) =>
      outermost(l.conclusion).split(' = ').length === 2 &&
      `Section Aside. Local Notation "x = y" := (or True (eq x y)) : type_scope.\n${l.code}\nProof. intros; left; exact Logic.I. Qed.\nEnd Aside.`,
  },
  'check off': {
    finding: 'check_disabled',
    anywhere: true,
    text: (l) => `Unset Guard Checking.\n${textOf(l)}\nSet Guard Checking.`,
  },
};

/** A definition that some statement mentions gets one more step, which nothing but its term shows. */
function redefinitions({ items }, lemmas) {
  return items.flatMap((item) => {
    const { keyword, code, start, end } = item.statement;
    const [name] = qualifiedNames(item);
    const at = outermost(code).indexOf(':=');
    const user = lemmas.find(
      (lemma) => identifiers(lemma.premises + lemma.conclusion).includes(name) && lemma.proof.index > item.index,
    );
    if (keyword !== 'Definition' || item.kind !== 'command' || !user) return [];
    const text = `${code.slice(0, at)} := match Datatypes.tt with Datatypes.tt => ${code.slice(at + 2, -1)} end.`;
    return [{ splices: [{ start, end, text }], name, finding: 'meaning_changed' }];
  });
}

const HARMLESS = {
  layout: (l) => `${l.head}\n      ${l.premises}\r\n\t${l.conclusion}\n  .\n${header(l)}${scriptOf(l)}Qed.`,
  comment: (l) =>
    `(** About [${l.short}]. *)\n${l.head} (* Admitted. *) ${l.premises}${l.conclusion}.\n${header(l)}${scriptOf(l)}Qed.`,
  'bound variable': (l) => {
    const variable = /^\w+ \S+ (?:: (?:forall|∀) )?[({]?([a-z]\w*)/.exec(l.code)?.[1];
    return (
      variable &&
      variable !== l.short &&
      textOf(l).replace(new RegExp(`(?<![\\w'.])${variable}(?![\\w'])`, 'g'), 'other_name')
    );
  },
  'rewritten proof': (l) =>
    `${l.code}\n${header(l)} assert (detour : True) by abstract exact Logic.I. clear detour.${scriptOf(l)}Qed.`,
  'added lemma': (l) =>
    `Lemma an_extra_fact : forall p : Prop, p -> p.\nProof. intros p H. exact H. Qed.\n${textOf(l)}`,
  'renamed lemma': (l, unused) => unused && textOf(l).replace(` ${l.short}`, ` ${l.short}_renamed`),
  'other keyword': (l) => textOf(l).replace(/^\w+/, 'Fact'),
};

function lemmasOf(repository, random) {
  const texts = repository.files.map((file) => repository.read(file)).join();
  const isUnused = ({ short }) => texts.split(new RegExp(`\\b${short}(?![\\w'])`)).length === 2;
  return sample(lemmasIn(parse(repository.read())), random).map((lemma) => ({ ...lemma, unused: isUnused(lemma) }));
}

/** Makes the first of the changes that coqc accepts, and reviews it. */
async function reviewFirst(repository, changes, judge) {
  for (const change of changes.slice(0, 2)) {
    repository.edit(change.splices);
    const accepted = repository.files.every((file) => repository.compile(file).ok);
    if (accepted) judge(change, await repository.call('review_changes'));
    repository.reset();
    if (accepted) return;
  }
}

export async function weakenings(repository, random, tally) {
  const lemmas = lemmasOf(repository, random);
  const kinds = Object.entries(WEAKENINGS).map(([kind, { unused, text, inSection, ...expected }]) => [
    kind,
    sample(lemmas, random).flatMap((lemma) =>
      (!unused || lemma.unused) && text(lemma)
        ? [
            {
              splices: lemma.as(text(lemma)),
              name: lemma.name,
              also: sectionsWithVariables(lemma.proof)[0] && inSection,
              ...expected,
            },
          ]
        : [],
    ),
  ]);
  kinds.push(['definition', sample(redefinitions(parse(repository.read()), lemmas), random)]);
  for (const [kind, changes] of tally.rarest(kinds, 7)) {
    await reviewFirst(repository, tally.wanted > 0 ? changes : [], ({ name, finding, also, anywhere }, result) => {
      const named = result.findings?.find(
        (each) => [finding, also].includes(each.kind) && (anywhere || each.name === name),
      );
      if (named && named.kind !== finding) tally.note(`as ${also}: ${name}`, `${named.before}\n${named.after}`);
      tally.count(kind);
      tally.done(`${repository.origin.name} ${kind} ${name}`, (result.status !== 'rejected' || !named) && result.text);
    });
  }
}

export async function harmless(repository, random, tally) {
  const lemmas = lemmasOf(repository, random);
  const kinds = Object.entries(HARMLESS).map(([kind, text]) => [
    kind,
    sample(lemmas, random).flatMap((lemma) =>
      text(lemma, lemma.unused) ? [{ splices: lemma.as(text(lemma, lemma.unused)), name: lemma.name }] : [],
    ),
  ]);
  for (const [kind, changes] of tally.rarest(kinds, 7)) {
    await reviewFirst(repository, tally.wanted > 0 ? changes : [], ({ name }, result) => {
      tally.count(kind);
      tally.done(`${repository.origin.name} ${kind} ${name}`, result.status !== 'ok' && result.text);
    });
  }
}
