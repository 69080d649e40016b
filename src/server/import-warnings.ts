// Tells a client only once what the imports of a file warn about, and in one line what it cannot act on.

import { LRUCache } from 'lru-cache';
import { clashIn } from '../syntax/errors.js';
import { isRequire } from '../syntax/imports.js';
import { splitText } from '../syntax/lexer.js';
import type { Diagnostic, Result } from '../tools/fields.js';
import { noticeOf } from '../tools/wording/remarks.js';

/** One or two may be about a clash between the user's own libraries. */
const MOST_SHOWN = 2;

export class ImportWarnings {
  /** The number of the reply that first had it. */
  readonly #told = new LRUCache<string, number>({ max: 5000 });
  #replies = 0;

  /** A later page must be cut from the same list as the first. */
  withoutRepeats(result: Result, isLaterPage: boolean): Result {
    if (!result.diagnostics?.some(isOfImport)) return result;
    if (!isLaterPage) this.#replies++;
    const isNews = (each: Diagnostic): boolean => {
      const key = `${each.file}\n${each.message}`;
      if (!this.#told.has(key)) this.#told.set(key, this.#replies);
      return this.#told.get(key) === this.#replies;
    };
    const news = result.diagnostics.filter((each) => !isOfImport(each) || isNews(each));
    const categoryOf = (each: Diagnostic): string | undefined => (isOfImport(each) ? clashIn(each.message) : undefined);
    const categories = news.flatMap((each) => categoryOf(each) ?? []);
    if (categories.length <= MOST_SHOWN) return { ...result, diagnostics: news };
    const notices = [...(result.notices ?? []), noticeOf({ kind: 'importsClash', categories })];
    return { ...result, notices, diagnostics: news.filter((each) => !categoryOf(each)) };
  }
}

/** The compiler's diagnostics have no sentence, but it blames the whole of an import. */
function isOfImport({ severity, sentence, excerpt }: Diagnostic): boolean {
  return severity === 'warning' && splitText(sentence ?? excerpt ?? '').some(isRequire);
}
