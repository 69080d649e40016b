// Operations that show a proof or its goals.

import { counted, type ProofEntry, type Result } from '../messages/result.js';
import { endOf } from '../syntax/document.js';
import { titleOf } from '../syntax/names.js';
import { stoppingPoint } from '../script/analysis.js';
import { reportAdmit, checkedBy, describeProof, Diagnoser, noticesOf, publicGoal } from './report.js';
import { NO_GOALS, type Runner } from '../engine/runner.js';
import type { Point } from '../script/slots.js';
import { examine, cursorAt, examineAt, unfinishedProofs } from '../script/target.js';
import type { Handler } from './context.js';

export const focus: Handler<'focus'> = async ({ runner, document }, { place }) => {
  const examined = await examineAt(runner, document, place);
  const { statement } = examined.proof;
  const script = statement.source.text(statement.end, endOf(examined.proof)).replace(/^\s*\n|^ +/, '');
  const result = await describeProof(runner, examined);
  return {
    result: {
      ...result,
      line: statement.line,
      statement: statement.text,
      script,
      focus: await focusAt(runner, stoppingPoint(examined)),
    },
  };
};

export const goals: Handler<'goals'> = async ({ runner, document }, { place, after }) => {
  const cursor = await cursorAt(runner, document, place, { after });
  const { examined, reached } = cursor;
  const open = await runner.goals(cursor.state);
  const enclosing = examined?.proof ?? (place.position && document.proofAt(document.source.offsetOf(place.position)));
  const waiting = open?.background.flat().length ?? 0;
  const stuck = examined?.errors.filter(({ before }) => before.state === cursor.state) ?? [];
  const diagnostics = await new Diagnoser(runner).all(stuck, examined?.name);
  const summary = open
    ? `${counted(open.focused.length, 'goal')} in focus, ${waiting} waiting, ${open.givenUp.length} given up.`
    : 'No proof is open here.';
  return {
    result: {
      status: diagnostics.length > 0 ? 'rejected' : 'ok',
      summary: diagnostics.length > 0 ? `The script stops at an error. ${summary}` : summary,
      name: examined?.name ?? (enclosing && titleOf(enclosing)),
      statement: place.position && enclosing?.statement.text,
      goals: open?.focused.map(publicGoal) ?? [],
      diagnostics,
      checked: checkedBy(reached),
      notices: noticesOf(reached),
    },
  };
};

export const admits: Handler<'admits'> = async ({ runner, document }) => {
  const proofs: ProofEntry[] = [];
  for (const proof of unfinishedProofs(document)) {
    const { name, admits } = await examine(runner, document, proof);
    proofs.push({ name, line: proof.statement.line, admits: admits.map(reportAdmit) });
  }
  return { result: { status: 'ok', summary: `${counted(proofs.length, 'unfinished proof')}.`, proofs } };
};

async function focusAt(runner: Runner, { state, focus }: Point): Promise<Result['focus']> {
  const { background, shelved, givenUp } = (await runner.goals(state)) ?? NO_GOALS;
  return {
    depth: focus.length,
    siblings: background[0]?.length ?? 0,
    shelved: shelved.length,
    given_up: givenUp.length,
  };
}
