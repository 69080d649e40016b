// Keeps close_admits from harming what follows a proof, in its file or in any importer.

import type { Intent } from '../compare/gate.js';
import { remember } from '../messages/remember.js';
import type { Exposed, Kept } from '../messages/request.js';
import { Document } from '../syntax/document.js';
import { type Mention, possibleMentionsOf } from '../syntax/mentions.js';
import { lastPart } from '../syntax/sentence.js';
import type { Answer } from './ask.js';
import type { Call } from './call.js';
import { dependentUnits } from './dependents.js';
import { withGate } from './overlays.js';

/**
 * A proof in the place of `Admitted` may take other variables of its section, be unfolded, or order universes. If
 * anything can notice, the gate says whether that does harm. Then the lemma keeps its type and, if need be, stays
 * opaque. If that is not enough, it stays admitted.
 */
export async function sparingUsers(
  call: Call,
  file: string,
  ask: (keep?: Kept) => Promise<Answer<'closeAdmits'>>,
): Promise<Answer<'closeAdmits'>> {
  const allows: Intent['allows'] = ({ kind, old, assumption }) =>
    kind === 'generalised' || !!assumption || !old || old.status === 'assumed';
  const attempt = async (keep?: Kept): Promise<{ answer: Answer<'closeAdmits'>; suspects: string[] }> => {
    const answer = await ask(keep);
    const { bytes, outcome } = answer;
    // Something in the file fails, and only the gate can tell whether it did before.
    const mayHaveBroken = outcome.kind === 'closedAdmits' && !!outcome.broken?.[0];
    const exposed = (answer.exposed ?? []).map((each) => (mayHaveBroken ? { ...each, toUsers: false } : each));
    const { noticed = [], inMacros = [] } = bytes && exposed[0] ? await noticedAmong(call, file, exposed) : {};
    // No build shows that a tactic or a notation has stopped working.
    if (!keep && inMacros[0]) return { answer, suspects: inMacros };
    const trial =
      bytes && noticed[0] && (await withGate(call, [file], (gate) => gate.check(new Map([[file, bytes]]), { allows })));
    if (!trial || trial.errors[0]) return { answer, suspects: trial ? noticed : [] };
    const names = (trial.comparison?.differences ?? []).flatMap(({ kind, old, subject }) =>
      kind === 'generalised' && old?.status !== 'assumed' ? subject.name : [],
    );
    if (names[0]) outcome.notices = [...(outcome.notices ?? []), { kind: 'alsoGeneralised', names }];
    return { answer, suspects: [] };
  };
  let { answer, suspects } = await attempt();
  const names: string[] = [];
  // The first try may have named only those in tactics and notations, so types are kept twice.
  for (const opaque of [false, false, true]) {
    if (!suspects[0]) return answer;
    if (!opaque && suspects.every((name) => names.includes(name))) continue;
    names.push(...suspects);
    ({ answer, suspects } = await attempt({ names, opaque }));
  }
  if (!suspects[0]) return answer;

  let left: string[] = [];
  while (suspects[0]) {
    left = [...left, ...suspects];
    ({ answer, suspects } = await attempt({ names, opaque: true, left }));
  }
  // Most of those are innocent, so each half of them gets another try.
  for (const groups = halvesOf(left); groups[0];) {
    const group = groups.shift() ?? [];
    const rest = left.filter((name) => !group.includes(name));
    const next = await attempt({ names, opaque: true, left: rest });
    if (next.suspects[0]) groups.push(...halvesOf(group));
    else [answer, left] = [next.answer, rest];
  }
  return answer;
}

function halvesOf(names: readonly string[]): string[][] {
  return names[1] ? [names.slice(0, names.length / 2), names.slice(names.length / 2)] : [];
}

/** `inMacros` are named by a tactic or a notation. An instance is used without being named. */
async function noticedAmong(
  call: Call,
  file: string,
  exposed: readonly Exposed[],
): Promise<{ noticed: string[]; inMacros: string[] }> {
  const importers = await dependentUnits(call, call.graph(), [file]);
  const documents = [file, ...importers.map((unit) => unit.file)].map((each) => new Document(call.read(each), each));
  const [noticed, inMacros] = [[] as string[], [] as string[]];
  const [names, mentions] = [new Set(exposed.map(({ name }) => lastPart(name))), new Map<string, Mention[]>()];
  for (const mention of documents.flatMap((each) => possibleMentionsOf(each, names)))
    remember(mentions, lastPart(mention.name), () => []).push(mention);
  for (const { name, toUsers } of exposed) {
    const [declaring, ...users] = mentions.get(lastPart(name)) ?? [];
    if (!toUsers || users[0] || !declaring || declaring.sentence.keyword === 'Instance') noticed.push(name);
    if (users.some(({ sentence }) => /^(?:Ltac2?|Tactic|Notation|Abbreviation)$/.test(sentence.keyword)))
      inMacros.push(name);
  }
  return { noticed, inMacros };
}
