// Finds the stretch of a sentence that an error or a warning is about.

import type { Runner } from '../engine/runner.js';
import type { State } from '../engine/state-tree.js';
import type { Diagnostic } from '../messages/findings.js';
import type { Message } from '../prover/prover.js';
import type { ScriptError } from '../script/admits.js';
import { isRequire } from '../syntax/imports.js';
import type { Sentence } from '../syntax/sentence.js';
import type { Span } from '../syntax/source.js';

type Excerpt = Pick<Diagnostic, 'span' | 'excerpt'>;

/** In one operation, for a prover that must go through the file again to say. */
const BUDGETS_MS = { error: 10_000, warning: 1000 };

export class Placer {
  readonly #leftMs = { ...BUDGETS_MS };

  constructor(private readonly runner: Runner) {}

  ofError({ stop: { sentence, message, place, timedOut, problem }, before }: ScriptError): Promise<Excerpt> {
    const isWhole = timedOut || !!problem || !!sentence.lacks;
    return this.#place(sentence, before.state, { level: 'error', text: message, place: isWhole ? WHOLE : place });
  }

  /** What an import prints is about no part of it. */
  ofWarning(sentence: Sentence, after: State, message: Message): Promise<Excerpt> {
    return this.#place(sentence, after.parent ?? after, {
      ...message,
      place: message.place ?? (isRequire(sentence) ? WHOLE : undefined),
    });
  }

  async #place(sentence: Sentence, before: State, message: Message): Promise<Excerpt> {
    const place = message.place ?? (sentence.source.file ? await this.#ask(sentence, before, message) : undefined);
    return place ? sentence.source.excerpt(sentence.inSource(place)) : {};
  }

  async #ask({ code }: Sentence, before: State, { level, text }: Message): Promise<Span | undefined> {
    const kind = level === 'error' ? level : 'warning';
    if (this.#leftMs[kind] <= 0 || this.runner.session.environment.backend !== 'rocq-lsp') return undefined;
    const started = performance.now();
    const messages = await this.runner.located(before, code, Math.ceil(this.#leftMs[kind]));
    this.#leftMs[kind] -= performance.now() - started;
    // Rocq numbers universes and existential variables anew in each run.
    const gist = (words: string): string => words.replace(/[\s\d]/g, '');
    return messages.find((each) => each.level === level && gist(each.text) === gist(text))?.place;
  }
}

const WHOLE: Span = { start: 0, end: Infinity };
