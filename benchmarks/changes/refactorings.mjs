// Seeded renames, moves and extractions. Each function takes samples from one repository.
import { endOf, isOpaque, sectionsWithVariables } from '../../dist/modules/src/syntax/document.js';
import { caseEnd, focusAfter } from '../../dist/modules/src/syntax/focus.js';
import { endsHidingModule, qualifiedNames } from '../../dist/modules/src/syntax/names.js';
import { identifiers, lastPart } from '../../dist/modules/src/syntax/sentence.js';
import { positionOf } from '../lib/comparison.mjs';
import { sample } from '../lib/corpus.mjs';
import { firstDifference } from './printing.mjs';
import { parse } from './repositories.mjs';

const LEMMA = /^(?:Lemma|Theorem|Corollary|Fact|Remark)$/;
const DEFINITION = /^(?:Definition|Fixpoint)$/;
const wordOf = (name) => new RegExp(`(?<![\\p{L}\\p{N}_'])${name}(?![\\p{L}\\p{N}_'])`, 'gu');

function declarationsIn(repository) {
  return parse(repository.read()).items.flatMap((item) => {
    const { keyword } = item.statement;
    const [main, ...members] = qualifiedNames(item);
    if (!main || item.terminator?.keyword === 'Abort') return [];
    if (LEMMA.test(keyword) || DEFINITION.test(keyword))
      return [{ item, name: main, kind: LEMMA.test(keyword) ? 'lemma' : 'definition' }];
    const kind = {
      Inductive: 'constructor',
      Variant: 'constructor',
      Record: 'field',
      Structure: 'field',
      Class: 'field',
    }[keyword];
    return kind ? members.map((name) => ({ item, name, kind })) : [];
  });
}

/** Counts an edit that coqc accepts, or a refusal that has changed nothing. Anything else is wrong. */
async function settle(repository, tally, label, result, check) {
  if (result.status === 'ok') tally.done(label, await repository.judge(check));
  else tally.refused(label, result.text, !repository.isUnchanged && 'files changed');
  repository.reset();
}

/** Names that are used come first, and each kind has its turn. */
export async function renames(repository, random, tally) {
  const texts = repository.files.map((file) => repository.read(file));
  const isUsed = ({ name }) => texts.join().match(wordOf(lastPart(name))).length > 1;
  const all = sample(declarationsIn(repository), random).sort((a, b) => isUsed(b) - isUsed(a));
  const chosen = Object.entries({ constructor: 1, field: 1, definition: 2, lemma: 3 }).flatMap(([kind, most]) =>
    all.filter((each) => each.kind === kind).slice(0, most),
  );
  const [globs, before] = [repository.files.map((file) => repository.glob(file)), repository.printed];
  await collidingRenames(repository, random, tally, chosen, before);
  for (const { name, kind } of chosen.slice(0, tally.wanted)) {
    const [old, fresh] = [lastPart(name), `${lastPart(name)}_q9`];
    const result = await repository.call('rename_symbol', { file: repository.file, symbol: name, new_name: fresh });
    // By coqc's own notes: one thing alone has the new name, and all else is bound and referred to as before.
    const check = (copy) => {
      const entries = (glob) =>
        glob
          .split('\n')
          .slice(2)
          .map((line) => line.replace(/\d+:\d+ /, ' '));
      const after = repository.files.map((file) => copy.glob(file));
      const renamed = after.flatMap(entries).filter((line) => wordOf(fresh).test(line));
      const same = after.every(
        (glob, index) => entries(glob.replaceAll(fresh, old)).join() === entries(globs[index]).join(),
      );
      const declared = new Set(
        renamed.filter((line) => !line.startsWith('R')).map((line) => line.replace(/^(?:constr|proj) /, '')),
      );
      // An importer may refer to its own copy of a functor's member, which has no declaration of its own.
      const foreign =
        renamed.some((line) => line.startsWith('R') && line.endsWith(' var')) ||
        after.slice(1).some((glob) => entries(glob).some((line) => !line.startsWith('R') && wordOf(fresh).test(line)));
      const spelt = repository.files.every((file, index) => copy.read(file).replaceAll(fresh, old) === texts[index]);
      return (
        ((!same || !spelt || foreign || declared.size > 1) &&
          `a namesake was touched: ${[same, spelt, foreign, ...declared]}`) ||
        firstDifference(
          before,
          copy.printed.map((fact) => fact.replaceAll(fresh, old)),
        )
      );
    };
    tally.count(kind);
    await settle(repository, tally, `${repository.origin.name} ${name}`, result, check);
  }
}

/** The new name is one that a sentence which mentions the old one already uses. Refusing is as right as renaming. */
async function collidingRenames(repository, random, tally, chosen, before) {
  const sentences = repository.files.flatMap((file) => parse(repository.read(file)).sentences);
  for (const { name } of sample(chosen, random, 2)) {
    const old = lastPart(name);
    const beside = sentences.map(({ code }) => identifiers(code)).filter((words) => words.includes(old));
    const [taken] = sample(
      beside.flat().filter((word) => word !== old && /^[a-z]/.test(word)),
      random,
      1,
    );
    if (!taken) continue;
    const result = await repository.call('rename_symbol', { file: repository.file, symbol: name, new_name: taken });
    // Namesakes in other modules keep their names, so the two names are read as one on both sides.
    const merged = (facts) => facts.map((fact) => fact.replace(wordOf(`§${old}`), `§${taken}`));
    const complaint =
      result.status === 'ok'
        ? await repository.judge((copy) => firstDifference(merged(before), merged(copy.printed)))
        : !repository.isUnchanged && 'files changed';
    tally.count(`to a name in use, ${complaint ? 'wrong' : result.status === 'ok' ? 'done' : 'refused'}`);
    if (complaint) tally.done(`${repository.origin.name} ${name} to ${taken}`, complaint);
    repository.reset();
  }
}

/** Moves for which there is an order of imports: of what its file does not use again, or of up to six declarations that coqc accepts without the file's others. */
export async function moves(repository, random, tally) {
  const { items } = parse(repository.read());
  const hidden = new Set(items.filter(endsHidingModule).map(({ blocks }) => blocks.at(-1).opener.start));
  const isVariable = ({ statement, blocks }) =>
    (statement.keyword === 'Notation' && blocks.at(-1)?.kind === 'Section') ||
    /^(?:Variables?|Hypothesis|Hypotheses|Context|Section|Module|Let)$/.test(statement.keyword);
  const declaring = new Map(
    items
      .filter((item) => !isVariable(item) && !/^(?:Coercion|Canonical)$/.test(item.statement.keyword))
      .flatMap((item) => qualifiedNames(item).map((name) => [lastPart(name), item])),
  );
  const needsOf = (item) =>
    item.sentences
      .flatMap(({ code }) => identifiers(code))
      .flatMap((name) => declaring.get(name) ?? [])
      .filter(({ index }) => index < item.index);
  const plans = declarationsIn(repository)
    .filter(
      ({ kind, item }) => /lemma|definition/.test(kind) && !item.blocks.some(({ opener }) => hidden.has(opener.start)),
    )
    .flatMap(({ name, item: { index } }) => {
      const closure = new Set([items[index]]);
      for (const item of closure) needsOf(item).forEach((each) => closure.add(each));
      const isUsed = items.some(
        (item) => !/^(?:Hint|Arguments)$/.test(item.statement.keyword) && needsOf(item).includes(items[index]),
      );
      const names = isUsed ? [...closure].map((item) => qualifiedNames(item)[0]) : [name];
      return names.length <= 6 ? [{ names, isUsed, closure }] : [];
    });
  const standsAlone = ({ closure }) => {
    const last = Math.max(...[...closure].map(({ index }) => index));
    const isSetting = ({ statement }) =>
      /^(?:Require|From|Import|Export|Set|Unset|Open|Close|Implicit|Generalizable|End)$/.test(statement.keyword);
    const kept = items.filter(
      (item) => closure.has(item) || (item.index < last && (isVariable(item) || isSetting(item))),
    );
    const ends = items[last].blocks.toReversed().map(({ name }) => `End ${name}.`);
    repository.write(
      'Alone.v',
      [...kept.flatMap(({ sentences }) => sentences.map(({ code }) => code)), ...ends].join('\n'),
    );
    const { ok } = repository.compile('Alone.v');
    repository.reset();
    return ok;
  };
  const drawn = (used, count) =>
    sample(
      plans.filter(({ isUsed }) => isUsed === used),
      random,
      count,
    );
  const chosen = [drawn(true, 3).find(standsAlone), ...drawn(false, 1)].filter(Boolean);
  const before = chosen[0] && repository.printed;
  for (const { names, isUsed } of chosen.slice(0, tally.wanted)) {
    const to = isUsed || random() < 0.5 ? 'lib/Moved.v' : (repository.files[1] ?? 'app/Moved.v');
    const result = await repository.call('move_declaration', { file: repository.file, name: names, to });
    const declares = (text) =>
      names.filter((name) =>
        parse(text).items.some((item) => qualifiedNames(item).some((each) => each === name || each === lastPart(name))),
      );
    tally.count(isUsed ? 'still used in their file' : to.startsWith('app') ? 'to another root' : 'to a new file');
    await settle(repository, tally, `${repository.origin.name} ${names} to ${to}`, result, (copy) =>
      declares(copy.read(to)).length < names.length ? 'not in the target' : firstDifference(before, copy.printed),
    );
  }
}

/** The rest of a case, from a sentence before which it has one goal, gives way to an admit. Goals with local definitions come first. */
export async function extractions(repository, random, tally) {
  const { file } = repository;
  const [original, facts] = [parse(repository.read()), repository.printed];
  const defines = ({ body }) => body.findIndex(({ code }) => /\b(?:set|pose) (?!proof)/.test(code));
  const proofs = sample(
    original.proofs.filter(
      (proof) => proof.terminator?.keyword === 'Qed' && isOpaque(proof) && proof.body[1] && qualifiedNames(proof)[0],
    ),
    random,
  );
  const chosen = [
    ...proofs.filter((proof) => defines(proof) >= 0).slice(0, 4),
    ...proofs.filter((proof) => defines(proof) < 0),
  ];
  const done = [];
  // Last first, so that the offsets above stay as they are.
  for (const proof of chosen.slice(0, Math.min(8, tally.wanted)).sort((a, b) => b.index - a.index)) {
    const cut = await cutIn(repository, proof, defines(proof), random);
    if (!cut) continue;
    const [before, name, lemma] = [repository.read(), qualifiedNames(proof)[0], `extracted_${proof.index}`];
    const label = `${repository.origin.name} ${name}:${original.source.lineOf(cut.start)}`;
    repository.edit([
      { ...cut, text: 'admit.' },
      { start: proof.terminator.start, end: endOf(proof), text: 'Admitted.' },
    ]);
    const { line } = proof.statement;
    const [admit] = (await repository.call('focus_proof', { file, line })).admits;
    const result = await repository.call('extract_lemma', { file, name, admit_hash: admit.hash, new_name: lemma });
    const tactic = original.source.text(cut.start, cut.end);
    const proved =
      result.status === 'ok' &&
      (await repository.call('insert_tactic', { file, line: result.line, tactic, timeout_ms: 60_000 }));
    if (admit.hyps.some((each) => /^[^:]*:=/.test(each))) tally.count('with local definitions');
    if (sectionsWithVariables(proof)[0]) tally.count('with section variables');
    if (/Set Implicit Arguments/.test(before) || /\{/.test(proof.statement.code))
      tally.count('with implicit arguments');
    const whole = proved.closed && (await repository.call('check_file', { file }));
    if (whole?.status === 'ok' && !whole.proofs.some(({ status }) => status !== 'proved')) {
      // The server cannot know which ending the cut replaced, and ends a proof of data with `Defined`.
      const closed = parse(repository.read()).proofs.find((each) => qualifiedNames(each)[0] === name);
      repository.edit([{ start: closed.terminator.start, end: endOf(closed), text: 'Qed.' }]);
      done.push(label);
    } else {
      tally.refused(label, `${result.text}\n${(whole || proved).text ?? ''}`);
      repository.write(file, before);
    }
  }
  const others = (copy) => copy.printed.filter((fact) => !fact.startsWith('§extracted_'));
  const verdict = done[0] && (await repository.judge((copy) => firstDifference(facts, others(copy))));
  for (const label of done) tally.done(label, verdict);
}

async function cutIn(repository, { body }, after, random) {
  for (const sentence of sample(
    body.slice(Math.max(after, 0) + 1).filter(({ structure }) => !structure),
    random,
    6,
  )) {
    const { goals } = await repository.call('open_goals', { file: repository.file, position: positionOf(sentence) });
    const index = body.indexOf(sentence);
    const rest = body.slice(index, caseEnd(body, index, body.slice(0, index).reduce(focusAfter, [])));
    if (goals?.length === 1 && !rest.some(({ code }) => code.startsWith('Unshelve')))
      return { start: sentence.start, end: rest.at(-1).end };
  }
  return undefined;
}
