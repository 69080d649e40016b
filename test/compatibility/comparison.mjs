// Finds where an answer breaks a recorded one: a later release may add fields, require less and reword prose.
import { isDeepStrictEqual } from 'node:util';

/** Fields that hold the server's own wording. `error` and `broken` quote Rocq, but the server may add to that. */
const PROSE = new Set([
  ...['summary', 'hint', 'reason', 'notices', 'message', 'error', 'broken', 'last_restart', 'problems', 'advice'],
  ...['text', 'stdout', 'stderr', 'description', 'title', 'instructions', 'page_sizes'],
]);

const typeOf = (value) => (Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value);

/** A location's `text` is a line of source; only a whole reply's is prose. */
const isProse = (path, key, value) => PROSE.has(key) && typeOf(value) !== 'object' && (key !== 'text' || path === '');

const changed = (path, recorded, actual) => [`${path}: ${JSON.stringify(recorded)} is now ${JSON.stringify(actual)}`];

function compare(path, recorded, actual, strict) {
  if (actual === undefined) return [`${path} is gone`];
  if (typeOf(recorded) !== typeOf(actual)) return changed(path, recorded, actual);
  // An argument may become optional.
  if (/inputSchema\.(?:.+\.)?required$/.test(path) && actual.every((name) => recorded.includes(name))) return [];
  // A hint may become more cautious.
  if (path.endsWith(actual ? 'annotations.destructiveHint' : 'annotations.readOnlyHint')) return [];
  if (Array.isArray(recorded)) {
    if (recorded.length !== actual.length) return changed(path, recorded, actual);
    return recorded.flatMap((entry, index) => compare(`${path}[${index}]`, entry, actual[index], strict));
  }
  if (typeOf(recorded) !== 'object') return recorded === actual ? [] : changed(path, recorded, actual);
  return Object.entries(recorded).flatMap(([key, value]) => {
    const reworded = !strict && isProse(path, key, value) && typeOf(value) === typeOf(actual[key]);
    const emptied = value?.length > 0 && actual[key]?.length === 0;
    return reworded && !emptied ? [] : compare(path ? `${path}.${key}` : key, value, actual[key], strict);
  });
}

/** One line for each break. `strict` compares the prose too. A step must change the same files to the same bytes. */
export function differences({ files = {}, ...recorded }, { files: written = {}, ...actual }, { strict = false } = {}) {
  return [
    ...compare('', recorded, actual, strict),
    ...(isDeepStrictEqual(files, written) ? [] : changed('files', files, written)),
  ];
}
