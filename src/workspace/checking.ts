// Checks a file: by its worker, and by the compiler where only the compiler can say.

import type { Compiled } from '../build/compiler.js';
import { verify as verifyClaim } from '../verify/verification.js';
import { readIfPresent } from '../files/access.js';
import { Fault } from '../messages/fault.js';
import { counted, isError, type ProofEntry, type Result } from '../messages/result.js';
import { isProgram } from '../syntax/declarations.js';
import { Document, isFinished } from '../syntax/document.js';
import { splitText } from '../syntax/lexer.js';
import { coversLine, findItem, qualifiedNames, titleOf } from '../syntax/names.js';
import { fragment } from '../syntax/script.js';
import { withoutStrings } from '../syntax/sentence.js';
import { type Bytes, encode, toBuffer } from '../syntax/source.js';
import { askWorker, type Question, whenPrepared } from './ask.js';
import type { Call } from './call.js';

export async function checkFile(call: Call, spelling: string, source?: string): Promise<Result> {
  const file = await call.file(spelling);
  return call.retryOnChange(() =>
    check(
      call,
      source === undefined
        ? { file, bytes: call.read(file) }
        : { file, bytes: encode(source), revision: readIfPresent(file) ?? encode('') },
    ),
  );
}

/** With `previous`, an edit that stayed inside one opaque proof has only that proof checked. */
export async function check(call: Call, question: Question, previous?: Bytes): Promise<Result> {
  const { file, bytes } = question;
  const outcome = await whenPrepared(call, question, async (prepared) => {
    const { result, doubt } = await askWorker(call, question, { kind: 'check', previous }, prepared);
    if (!doubt) return { result };
    call.caller.progress({ message: `Asking coqc, because of ${doubt}` });
    const compiled = await call.services.compiler.compile(
      prepared.unit,
      toBuffer(bytes),
      bytes.includes('Load'),
      call.caller.signal,
      (done) => Promise.resolve(done),
    );
    return { result: overrule(result, compiled, new Document(bytes, file), doubt) };
  });
  return outcome.result;
}

/** The compiler stops at its first error; past that, the prover's findings stand. */
function overrule(result: Result, compiled: Compiled, document: Document, doubt: string): Result {
  const first = compiled.diagnostics.find(isError);
  const stop = first?.line ?? Infinity;
  const onward = result.diagnostics?.filter((diagnostic) => isError(diagnostic) && diagnostic.line >= stop) ?? [];
  const diagnostics = [
    ...(first && !onward.some(({ line }) => line === stop) ? [first] : []),
    ...onward,
    ...compiled.diagnostics.filter((each) => !isError(each)),
  ];
  const proofs = result.proofs?.flatMap((entry): ProofEntry[] => {
    const proof = document.proofs.find(({ statement }) => statement.line === entry.line);
    if (!proof || entry.line > stop || (first && !proof.terminator)) return [entry];
    if (coversLine(proof, stop)) return [{ ...entry, status: 'failed' }];
    if (entry.status !== 'failed') return [entry];
    return proof.terminator?.keyword === 'Abort'
      ? []
      : [{ ...entry, status: isFinished(proof) ? 'proved' : 'admitted' }];
  });
  const errors = first ? counted(diagnostics.filter(isError).length, 'error') : 'No error';
  return {
    ...result,
    status: compiled.accepted ? 'ok' : 'rejected',
    summary: `${errors}. The verdict is coqc's, because of ${doubt}.`,
    diagnostics,
    proofs,
  };
}

export async function verify(
  call: Call,
  spelling: string,
  name: string | undefined,
  statement: string | undefined,
  allowAxioms: string[],
): Promise<Result> {
  if (statement !== undefined && name === undefined)
    throw new Fault('invalid_argument', '`statement` needs `name`, to say which proof must have it.');
  const term = statement === undefined ? undefined : wholeTerm(statement);
  const file = await call.file(spelling);
  return call.retryOnChange(async () => {
    const bytes = call.read(file);
    const document = new Document(bytes, file);
    const claim = { subjects: subjectsOf(document, name), statement: term, allowAxioms };
    const { result } = await whenPrepared(call, { file, bytes }, async (prepared) => {
      call.caller.progress({ message: `Verifying ${file} with coqc and coqchk` });
      return { result: await verifyClaim(call.services.compiler, prepared, document, claim, call.caller.signal) };
    });
    return { verified: false, ...result };
  });
}

function subjectsOf(document: Document, name: string | undefined): { name: string; line: number }[] {
  if (name !== undefined) {
    const [, owner = name, suffix = ''] = /^(.+)(_obligation_\d+)$/.exec(name) ?? [];
    const item = findItem(document, owner);
    const names = qualifiedNames(item);
    return [
      {
        name:
          (names.find((each) => `.${owner}`.endsWith(`.${each}`) || each.endsWith(`.${owner}`)) ?? names[0] ?? '') +
          suffix,
        line: item.statement.line,
      },
    ];
  }
  // A Program definition answers for its obligations.
  return document.items.flatMap((item) => {
    const isProof = item.kind === 'proof' && !item.program && item.terminator?.keyword !== 'Abort';
    if (!isProof && !isProgram(item.statement)) return [];
    const names = qualifiedNames(item);
    return (names.length > 0 ? names : [item.kind === 'proof' ? titleOf(item) : '(Program)']).map((each) => ({
      name: each,
      line: item.statement.line,
    }));
  });
}

/** The term's code, if parentheses around it would hold all of it. */
function wholeTerm(text: string): string {
  const [sentence, second] = splitText(`(${fragment(text)}).`);
  let depth = 0;
  const code = sentence?.code.slice(1, -2) ?? '';
  const balanced = [...withoutStrings(code)].every((char) => (depth += char === '(' ? 1 : char === ')' ? -1 : 0) >= 0);
  if (!sentence || second || sentence.lacks || !balanced || !code.trim())
    throw new Fault('invalid_argument', '`statement` must be exactly one term.');
  return code;
}
