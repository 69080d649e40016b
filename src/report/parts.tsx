// What the page's script and the server both draw.

import hljs from 'highlight.js/lib/core';
import coq from 'highlight.js/lib/languages/coq';
import type { JSX } from 'preact';
import type { ProofStatus } from '../messages/blueprint.js';
import { labelOf, SIGNS } from './statuses.js';

hljs.registerLanguage('coq', coq);

/** The highlighter escapes the text. */
export function Code({ text, className }: { text: string; className?: string }): JSX.Element {
  return (
    <code class={className} dangerouslySetInnerHTML={{ __html: hljs.highlight(text, { language: 'coq' }).value }} />
  );
}

export function Status({ status, isProof = true }: { status: ProofStatus; isProof?: boolean }): JSX.Element {
  return (
    <span class={`status ${status}`}>
      <span aria-hidden="true">{SIGNS[status]} </span>
      {labelOf({ status, isProof })}
    </span>
  );
}
