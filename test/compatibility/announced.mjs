// The breaks of the recorded release that the changelog announces. Each is taken out of an outcome as narrowly as it can be.

const bytesOf = (content) =>
  (content?.hex ? Buffer.from(content.hex, 'hex') : Buffer.from(content ?? '')).toString('latin1');

/** Filling a bare `Admitted.` also writes a `Proof` line. */
function hasGainedHeader(recorded, actual) {
  const [was, is] = [recorded, actual].map(bytesOf);
  return [...is.matchAll(/^ *Proof(?: using)?\.\n/gm)].some(
    ({ 0: line, index }) => is.slice(0, index) + is.slice(index + line.length) === was,
  );
}

export function withoutAnnounced(id, recorded, actual) {
  const outcome = structuredClone(actual);
  for (const [name, content] of Object.entries(outcome.files ?? {}))
    if (hasGainedHeader(recorded.files?.[name], content)) outcome.files[name] = recorded.files[name];
  // The step before has written that line into the last two declarations.
  if (id === 'proofShapes/21') for (const each of outcome.answer.declarations.slice(-2)) each.end_line--;
  return outcome;
}
