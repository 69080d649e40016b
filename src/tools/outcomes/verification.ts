// A verification, as the sentences and fields of a result.

import type { Examined, Objection, Premise } from '../../messages/verification.js';
import { succeeded } from '../../workspace/verdict.js';
import type { Fields, Presenters } from '../fields.js';
import { counted, joined } from '../wording/phrases.js';
import { explain } from '../wording/problems.js';

const MOST_NAMED = 12;

export const VERIFICATION: Presenters<'verification'> = {
  verification(outcome) {
    const { verification } = outcome;
    if (verification.kind === 'notCompiled') return refusal('the file does not compile.');
    if (verification.kind === 'checkerRefused')
      return refusal(`coqchk refuses the compiled file or one that it imports: ${verification.output}`);
    const { verdicts, assumptions, premises, reading } = verification;
    const proofs = verdicts.map(({ reason, ...verdict }) => ({
      ...verdict,
      verified: !reason,
      reason: reason && objectionOf(reason),
    }));
    const fields = {
      proofs,
      assumptions,
      generalised_over: premises.length > 0 ? premises : undefined,
      project_names: reading?.ownNames,
      project_notations: reading?.ownNotations,
      read_as: reading?.explicit,
    };
    if (succeeded(outcome)) return { summary: success(verification), verified: true, ...fields };
    const [first, ...rest] = proofs.filter(({ verified }) => !verified);
    const more = rest.length > 0 ? ` (and ${rest.length} more)` : '';
    return { ...refusal(first ? `${first.name} ${first.reason}${more}` : 'the file declares nothing.'), ...fields };
  },
};

function refusal(reason: string): Fields {
  return { summary: `Not verified: ${reason}`, verified: false, assumptions: [] };
}

function success({ verdicts, others, assumptions, premises, reading }: Examined): string {
  const covered =
    counted(verdicts.length, 'proof') + (others > 0 ? ` and ${counted(others, 'other declaration')}` : '');
  const resting =
    assumptions.length > 0 ? `resting on ${counted(assumptions.length, 'allowed assumption')}` : 'with no assumption';
  const { ownNames = [], ownNotations = [] } = reading ?? {};
  const sentences = [
    `Verified by coqc and coqchk: ${covered}, ${resting}.`,
    premises.length > 0 &&
      (verdicts.length + others === 1
        ? `It is generalised over ${describePremises(premises)}.`
        : 'What is in a functor or a module type is generalised over its parameters.'),
    ownNames.length > 0 &&
      `The statement uses the project's own ${enumerated(ownNames.map(({ name, path }) => (name === path ? name : `${name} (${path})`)))}.`,
    ownNotations.length > 0 && `It was read with the project's notations ${enumerated(ownNotations.map(quoted))}.`,
  ];
  return joined(sentences);
}

function objectionOf(reason: Objection): string {
  switch (reason.kind) {
    case 'restsOn':
      return `rests on ${reason.assumptions.map(({ kind, name }) => `${kind === 'unchecked' ? `a disabled check, by which ${name.replace(/\.$/, '')}` : name} (${kind})`).join(', ')}.`;
    case 'otherStatement':
      return `does not have that statement, read without the redefinitions of the project${reason.rocqMessage ? `: ${explain(reason.rocqMessage)}` : '.'}`;
    case 'hypothetical':
      return `does not have that statement: it holds only given ${describePremises(reason.premises)}.`;
    case 'redefined':
      return `does not have that statement as the libraries read it: the project redefines ${enumerated(reason.spellings.map(quoted))}. Qualify such a name, and spell out such a notation.`;
    case 'orphans':
      return `has that statement only through the project's own ${enumerated(reason.paths.map(quoted))}, as ${quoted(reason.explicit)}. If that is meant, name it in the statement.`;
    case 'shadowed':
      return `means ${reason.path} at the end of the file, which is not one of its declarations. Qualify the name.`;
    case 'aborted':
      return 'ends in Abort, so it is never declared.';
    case 'admitted':
      return 'ends in Admitted.';
    case 'undeclared':
      return 'is not in the compiled file, as a Let is not once its section ends. Verify what uses it.';
    case 'specification':
      return 'is a parameter of a module type, which nothing proves.';
    case 'unreachable':
      return 'is hidden in a module of a loaded file. Verify that file, and Require it.';
    case 'unanswered':
      return 'cannot be examined: Rocq gave no answer that is recognised. A notation or a setting of the file may be in the way.';
  }
}

function describePremises(premises: readonly Premise[]): string {
  const titles = { variable: 'the section variables and hypotheses', parameter: 'the module parameters' };
  return Object.entries(titles)
    .map(([kind, title]) => [title, premises.filter((premise) => premise.kind === kind)] as const)
    .flatMap(([title, some]) =>
      some.length > 0 ? [`${title} ${enumerated(some.map(({ name, type }) => `(${name} : ${type})`))}`] : [],
    )
    .join(' and ');
}

function enumerated(texts: readonly string[]): string {
  const more = texts.length > MOST_NAMED ? ` and ${texts.length - MOST_NAMED} more` : '';
  return texts.slice(0, MOST_NAMED).join(', ') + more;
}

function quoted(text: string): string {
  return `"${text}"`;
}
