// Pages a result, and cuts it until both of its forms fit a reply.

import type { Result } from '../messages/result.js';
import { render } from './render.js';

export const LONGEST_REPLY = 16_000;
const SEARCH_PAGE = 30;

export interface Reply {
  result: Result;
  text: string;
}

/** `offset` is undefined for a tool that takes none. One offset moves through all of a result's lists together. */
export function reply(whole: Result, offset: number | undefined): Reply {
  const page = (result: Result, size: number): Reply => {
    const paged = paginate(result, offset, size);
    return { result: paged, text: render(paged) };
  };
  const fits = ({ result, text }: Reply): boolean =>
    text.length <= LONGEST_REPLY && JSON.stringify(result).length <= LONGEST_REPLY;
  // No entry of a list is shorter than a few characters.
  const most = whole.results ? SEARCH_PAGE : LONGEST_REPLY / 8;
  const full = page(whole, most);
  if (fits(full)) return full;

  for (let longest = LONGEST_REPLY - 2000; ; longest = Math.floor(longest / 2)) {
    const result = clip(withoutRepeats(whole), longest);
    if (!fits(page(result, 1)) && longest > 16) continue;
    let [low, high] = [1, most];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (fits(page(result, middle))) low = middle;
      else high = middle - 1;
    }
    return page(result, low);
  }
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
  const diagnostics = result.diagnostics?.map((each) =>
    broken.has(each.message) ? { ...each, goal: undefined, message: clip(each.message, 60) } : each,
  );
  return { ...result, diagnostics, script: clip(result.script, 1500), notices: result.notices?.slice(0, 10) };
}

function clip<T>(value: T, longest: number, depth = 0): T {
  if (typeof value === 'string') {
    return (
      value.length > longest ? `${value.slice(0, longest)} … (${value.length - longest} characters left out)` : value
    ) as T;
  }
  if (Array.isArray(value)) {
    // The result's own lists are paged. Those inside them, such as hypotheses, keep their last entries.
    const kept = depth > 1 ? value.slice(-Math.ceil(longest / 64)) : value;
    const note =
      kept.length < value.length && typeof value[0] === 'string' ? [`… (${value.length - kept.length} left out)`] : [];
    return [...note, ...kept.map((item: unknown) => clip(item, longest, depth + 1))] as T;
  }
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clip(item, longest, depth + 1)])) as T;
}
