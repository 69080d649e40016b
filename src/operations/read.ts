// Operations that show a proof or its goals.

import { NO_GOALS } from '../engine/runner.js';
import type { ProofEntry } from '../messages/findings.js';
import type { Failing } from '../messages/outcome.js';
import { reportAdmit } from '../script/admits.js';
import { stoppingPoint } from '../script/analysis.js';
import { cursorAt, examineAt } from '../script/target.js';
import { endOf, isAborted } from '../syntax/document.js';
import { importsIn } from '../syntax/imports.js';
import { admitting, blanking } from '../syntax/layout.js';
import { titleOf } from '../syntax/names.js';
import { resolveName } from '../script/naming.js';
import { scriptsByLine, sweep } from './sweep.js';
import type { Handler } from './context.js';
import { describeProof, Diagnoser, goalsAt, wayTo } from './report.js';

export const focus: Handler<'focus'> = async ({ runner, document }, { place }) => {
  const examined = await examineAt(runner, document, place);
  const { source, end, line, text } = examined.proof.statement;
  const script = source.text(end, endOf(examined.proof)).replace(/^\s*\n|^ +/, '');
  const report = await describeProof(runner, examined);
  const point = stoppingPoint(examined);
  const { background, shelved, givenUp } = (await runner.goals(point.state)) ?? NO_GOALS;
  const focus = {
    depth: point.focus.length,
    siblings: background[0]?.length ?? 0,
    shelved: shelved.length,
    givenUp: givenUp.length,
  };
  return { outcome: { kind: 'focused', ...report, line, statement: text, script, focus } };
};

export const goals: Handler<'goals'> = async ({ runner, document }, { place, after }) => {
  const { examined, reached, state } = await cursorAt(runner, document, place, { after });
  const enclosing = examined?.proof ?? (place.position && document.proofAt(document.source.offsetOf(place.position)));
  const stuck = examined?.errors.filter(({ before }) => before.state === state) ?? [];
  return {
    outcome: {
      kind: 'goals',
      ...wayTo(reached),
      ...goalsAt(await runner.goals(state)),
      name: examined?.name ?? (enclosing && titleOf(enclosing)),
      statement: place.position && enclosing?.statement.text,
      diagnostics: await new Diagnoser(runner).all(stuck, examined?.name),
    },
  };
};

export const admits: Handler<'admits'> = async ({ runner, document }) => {
  const proofs: ProofEntry[] = [];
  const { broken, obligations, failed } = await sweep(runner, document, (examined) => {
    const { name, proof, admits, errors } = examined;
    proofs.push({
      name,
      line: proof.statement.line,
      status: errors[0] && 'failed',
      admits: admits.map(reportAdmit),
      follows: errors[0]?.follows,
    });
    return Promise.resolve(examined);
  });
  const failing: Failing = { proofs: [], commands: [] };
  for (const { item, at, script } of failed)
    if (item.kind === 'proof' && isAborted(item)) failing.proofs.push(blanking(item));
    else if (item.kind === 'proof' && at !== item.statement) failing.proofs.push(admitting(item, script));
    else failing.commands.push({ ...blanking(item), code: at.code });
  const lacksImport = failed.some(({ at }) => importsIn(at)[0]);
  return {
    outcome: {
      kind: 'admits',
      proofs,
      broken,
      obligations,
      scripts: scriptsByLine(failed),
      failing: lacksImport ? undefined : failing,
    },
  };
};

export const resolve: Handler<'resolve'> = async ({ runner, document }, { name }) => {
  const { statement } = await resolveName(runner, document, name);
  return { outcome: { kind: 'resolved', start: statement.start } };
};
