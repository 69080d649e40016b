// Pages a result, and cuts it until both of its forms fit a reply.

import type { Result } from './fields.js';
import { guidance, render } from './render.js';

const LONGEST_REPLY = 16_000;
const SEARCH_PAGE = 30;
const MOST_NOTICES = 10;
const SHORTEST_CUT = 16;

export interface Reply {
  result: Result;
  text: string;
}

/** `offset` is undefined for a tool that takes none. One offset moves through all of a result's lists together. */
export function reply(whole: Result, offset: number | undefined, isTextOnly = false): Reply {
  const fits = ({ result, text }: Reply): boolean =>
    text.length <= LONGEST_REPLY && (isTextOnly || JSON.stringify(result).length <= LONGEST_REPLY);
  // No entry of a list is shorter than a few characters.
  const most = whole.results ? SEARCH_PAGE : LONGEST_REPLY / 8;
  const full = rendered(paginate(whole, offset, most));
  if (fits(full)) return full;

  // Texts are cut only as far as the page's first entries need; the page then takes as many entries as fit.
  const lean = withoutRepeats(whole);
  let longest = Infinity;
  const page = (size: number): Reply => rendered(clip(paginate(lean, offset, size), longest));
  while (!fits(page(1)) && longest > SHORTEST_CUT) longest = Math.floor(Math.min(longest, LONGEST_REPLY) * 0.8);
  let [low, high] = [1, most];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (fits(page(middle))) low = middle;
    else high = middle - 1;
  }
  return page(low);
}

function rendered(result: Result): Reply {
  return { result: { ...result, guidance: guidance(result) }, text: render(result) };
}

function paginate(result: Result, offset: number | undefined, size: number): Result {
  const start = offset ?? 0;
  const paged: Record<string, unknown> = { ...result };
  const omitted: Record<string, number> = {};
  for (const [name, value] of Object.entries(result)) {
    if (!Array.isArray(value) || name === 'notices') continue;
    paged[name] = value.slice(start, start + size);
    if (value.length > start + size) omitted[name] = value.length - start - size;
  }
  const cut = Object.keys(omitted).length > 0;
  return {
    ...(paged as unknown as Result),
    ...(cut && { omitted, next_offset: offset === undefined ? undefined : start + size }),
  };
}

/** What the admits already say is the first thing to go, and then most of the script, which is in the file. */
function withoutRepeats(result: Result): Result {
  const broken = new Set(result.admits?.map((admit) => admit.broken));
  const inProofs = new Set(result.proofs?.flatMap(({ admits = [] }) => admits.map((admit) => admit.broken)));
  const diagnostics = result.diagnostics?.map((each) => {
    if (broken.has(each.message)) return { ...each, goal: undefined, message: clipText(each.message, 60) };
    return inProofs.has(each.message) && result.written !== undefined ? { ...each, goal: undefined } : each;
  });
  return {
    ...result,
    diagnostics,
    script: result.script && clipText(result.script, 1500),
    notices: result.notices && lastOf(result.notices, MOST_NOTICES),
  };
}

/** Cuts every text, and every list inside an entry. `omitted` counts the entries that cannot hold a note. */
function clip(result: Result, longest: number): Result {
  if (longest === Infinity) return result;
  const omitted = { ...result.omitted };
  const most = Math.ceil(longest / 64);
  const cut = (value: unknown, name: string, depth: number): unknown => {
    if (typeof value === 'string') return clipText(value, longest);
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, cut(item, key, depth + 1)]));
    let kept: unknown[] = value;
    if (depth > 1 && value.length > most) {
      // The latest hypotheses matter most, but the first goals do.
      if (typeof value[0] === 'string') kept = lastOf(value as string[], most);
      else {
        kept = value.slice(0, most);
        omitted[`${name} inside entries`] = (omitted[`${name} inside entries`] ?? 0) + value.length - most;
      }
    }
    return kept.map((item) => cut(item, name, depth + 1));
  };
  return { ...(cut(result, '', 0) as Result), ...(Object.keys(omitted).length > 0 && { omitted }) };
}

function lastOf(texts: string[], most: number): string[] {
  return texts.length > most ? [`… (${texts.length - most} left out)`, ...texts.slice(-most)] : texts;
}

function clipText(text: string, longest: number): string {
  if (text.length <= longest) return text;
  // Half of a surrogate pair is not text, and some clients refuse the whole reply for it.
  const kept = text.slice(0, longest).replace(/[\ud800-\udbff]$/, '');
  return `${kept} … (${text.length - kept.length} characters left out)`;
}
