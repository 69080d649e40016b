// Where inserted text goes, and how it is indented to fit.

import { endOf, type Item, type Proof } from './document.js';
import { commentEnd } from './lexer.js';
import type { Source, Span, Splice } from './source.js';

const LEAD = /^(?:[ \t]|[-+*{])*/;

/** The indentation of a line that continues the script at `offset`. */
export function marginAt(source: Source, offset: number): string {
  const before = source.before(offset);
  const lead = LEAD.exec(before)?.[0] ?? '';
  const afterCommand = /^[ \t]*[A-Z#]/.test(before);
  return lead.replace(/[^\t]/g, ' ') + (afterCommand ? source.indent : '');
}

export function indentationAt(source: Source, offset: number): string {
  return /^[ \t]*/.exec(source.before(offset))?.[0] ?? '';
}

export function startsLine(source: Source, offset: number): boolean {
  return source.before(offset).trim() === '';
}

/** Moves a block to `margin`, keeping its shape. The first line is left for the caller to place. */
export function reindent(block: string, margin: string): string {
  const lines = logicalLines(block.replace(/^(?:[ \t]*\r?\n)+/, '').trimEnd());
  const width = (line: string): number => line.length - line.trimStart().length;
  const [first = '', ...rest] = lines;
  const narrowest = rest.reduce((least, line) => (line.trim() ? Math.min(least, width(line)) : least), Infinity);
  // A first line without indentation was often cut from an indented script; a bullet there sets the margin itself.
  const common = width(first) > 0 || /^[-+*{]/.test(first) ? Math.min(width(first), narrowest) : narrowest;
  return [first.trimStart(), ...rest.map((line) => (line.trim() ? margin + line.slice(common) : ''))].join('\n');
}

/** A line break inside a string is part of the string. */
function logicalLines(block: string): string[] {
  const lines: string[] = [];
  let inString = false;
  for (const line of block.split(/\r?\n/)) {
    lines.push(inString ? `${lines.pop() ?? ''}\n${line}` : line);
    if (line.split('"').length % 2 === 0) inString = !inString;
  }
  return lines;
}

/** The offset after any comments that follow `offset` on its line. */
export function afterRemarks({ bytes }: Source, offset: number): number {
  const remark = /[ \t]*\(\*/y;
  for (let at = offset; ;) {
    remark.lastIndex = at;
    const end = remark.test(bytes) ? commentEnd(bytes, remark.lastIndex - 2) : -1;
    if (end < 0) return at;
    at = end;
  }
}

/** Adds `text` after the sentence that ends at `offset`. Whatever followed on that line moves down, to `margin`. */
export function insertAfter(source: Source, offset: number, text: string, margin: string): Splice {
  const start = afterRemarks(source, offset);
  const following = source.bytes.slice(start, source.lineEnd(source.lineOf(start)));
  const blanks = /^[ \t]*/.exec(following)?.[0].length ?? 0;
  if (blanks === following.length) return { start: start + blanks, end: start + blanks, text };
  return { start, end: start + blanks, text: `${text}\n${margin}` };
}

/** Removes a span, and with it its lines if it has them to itself. */
export function removal(source: Source, { start, end }: Span): Splice {
  const lastLine = source.lineOf(end);
  const endsLine = source.text(end, source.lineEnd(lastLine)).trim() === '';
  if (startsLine(source, start) && endsLine) {
    return { start: source.lineStart(source.lineOf(start)), end: source.lineStart(lastLine + 1), text: '' };
  }
  const blank = (at: number): boolean => source.bytes[at] === ' ' || source.bytes[at] === '\t';
  if (endsLine) while (blank(start - 1)) start--;
  else while (blank(end)) end++;
  return { start, end, text: '' };
}

/** Also takes the blank line that would otherwise be doubled, or end the file. */
export function removalWithGap(source: Source, span: Span): Splice {
  const splice = removal(source, span);
  const [above, below] = [source.lineOf(splice.start) - 1, source.lineOf(splice.end)];
  const doubled =
    source.lineStart(below) === splice.end &&
    source.lineText(below) === '' &&
    (above === 0 || source.lineText(above) === '');
  if (!doubled) return splice;
  const last = splice.end === source.bytes.length;
  return last
    ? { ...splice, start: source.lineStart(Math.max(above, 1)) }
    : { ...splice, end: source.lineStart(below + 1) };
}

/** A heading, coqdoc's mark for what to hide, or a licence. */
const OF_THE_FILE =
  /^\(\*\*\s+(?:\*{1,4}|(?:remove )?printing)\s|^\(\*\s*(?:begin|end) (?:hide|show|details)\b|\b(?:copyright|licen[cs]e)\b/i;
const HOLDS_HEADING = /\n[ \t]*\*{1,4}[ \t]+\S/;

/** Where an item begins, counting the comment that stands directly above it, unless that is about more. */
export function startWithComment(
  source: Source,
  item: Item,
  previous: Item | undefined,
  only?: 'documentation',
): number {
  const { start } = item.statement;
  let attached: number | undefined;
  let at = previous ? afterRemarks(source, endOf(previous)) : source.start;
  for (let open; (open = source.bytes.indexOf('(*', at)) >= 0 && open < start;) {
    if (attached === undefined || source.lineOf(open) - source.lineOf(at) > 1) attached = open;
    at = commentEnd(source.bytes, open);
    const comment = source.bytes.slice(open, at);
    if (OF_THE_FILE.test(comment) || (only && HOLDS_HEADING.test(comment)) || (only && !/^\(\*\*\s/.test(comment)))
      attached = undefined;
  }
  return attached !== undefined && source.lineOf(start) - source.lineOf(at) <= 1 ? attached : start;
}

/** Gives a proof this `Proof` sentence. */
export function heading({ statement: { source, start, end }, header: old }: Proof, header: string): Splice {
  if (old) return { start: old.start, end: old.end, text: header };
  const margin = indentationAt(source, start);
  return insertAfter(source, end, `\n${margin}${header}`, margin);
}

/** Makes a proof take these variables of its sections. An admitted one takes `All`. */
export function using({ statement, header }: Proof, variables: string): Splice {
  const end = header?.head.rest.startsWith('using') ? header.end - '.'.length : (header?.start ?? 0) + 'Proof'.length;
  if (header) return { start: header.start, end, text: `Proof using ${variables}` };
  const margin = indentationAt(statement.source, statement.start);
  return { start: statement.end, end: statement.end, text: `\n${margin}Proof using ${variables}.` };
}

/** The outermost comments in a stretch that starts outside any comment or string. */
export function commentsIn(source: Source, span: Span): string[] {
  return commentSpans(source, span).map(({ start, end }) => source.text(start, end));
}

export function commentSpans(source: Source, { start, end }: Span): Span[] {
  const comments: Span[] = [];
  const opening = /"[^"]*"|\(\*/g;
  opening.lastIndex = start;
  for (let found; (found = opening.exec(source.bytes)) && found.index < end;) {
    const after = found[0] === '(*' ? commentEnd(source.bytes, found.index) : -1;
    if (after >= 0) comments.push({ start: found.index, end: (opening.lastIndex = after) });
  }
  return comments;
}

/** Makes a splice around the comments that its text lacks, and any `others` in it. They then follow that text. */
export function sparingComments(source: Source, splice: Splice, others: readonly Span[] = []): Splice[] {
  const flat = (text: string): string => text.replace(/\s+/g, ' ');
  let unmatched = flat(splice.text);
  const holds = (outer: Span, { start }: Span): boolean => outer.start <= start && start < outer.end;
  const lacking = commentSpans(source, splice).filter(({ start, end }) => {
    const before = unmatched;
    unmatched = before.replace(flat(source.text(start, end)), '');
    return unmatched === before;
  });
  const spared = [
    ...others.filter((each) => holds(splice, each)),
    ...lacking.filter((comment) => !others.some((each) => holds(each, comment))),
  ].sort((a, b) => a.start - b.start);
  if (!spared[0]) return [splice];
  const lineBreak = (at: number): string => `\n${marginAt(source, at)}`;
  const splices = spared.map(({ start: end }, index) => {
    const start = spared[index - 1]?.end ?? splice.start;
    const gap = source.lineOf(start) < source.lineOf(end) ? lineBreak(end) : ' ';
    if (index > 0 || splice.text) return { start, end, text: (index > 0 ? '' : splice.text) + gap };
    return { start, end, text: source.before(start) ? '' : marginAt(source, end) };
  });
  const endsLine = source.bytes[splice.end - 1] === '\n';
  return [...splices, { start: spared.at(-1)?.end ?? splice.end, end: splice.end, text: endsLine ? '\n' : '' }];
}

/** Puts the comments of `old` that a new version of the proof lacks below its opening. */
export function restoringComments(old: Proof, proof: Proof): Splice[] {
  const [had, has] = [old, proof].map((each) =>
    commentsIn(each.statement.source, { start: each.statement.start, end: endOf(each) }),
  );
  const lost = had?.filter((comment) => !has?.includes(comment)) ?? [];
  const { source, start } = proof.statement;
  const { end } = proof.header ?? proof.statement;
  return lost[0]
    ? [
        {
          start: end,
          end,
          text: lost.map((each) => `\n${indentationAt(source, start)}${source.indent}${each}`).join(''),
        },
      ]
    : [];
}

/** Makes a proof end in `terminator`. */
export function terminate(proof: Proof, terminator: string): Splice {
  const { source, start } = proof.statement;
  const margin = indentationAt(source, start);
  const old = proof.terminator;
  if (!old) return insertAfter(source, endOf(proof), `\n${margin}${terminator}`, margin);
  return {
    start: old.start,
    end: old.end,
    text:
      (old.keyword === 'Proof' && !proof.header && !proof.body[0] ? `Proof.\n${margin}${terminator}` : terminator) +
      commentsIn(source, old)
        .map((each) => ` ${each}`)
        .join(''),
  };
}

/** Puts `Admitted.` in the place of a script. No line moves. */
export function admitting(proof: Proof, script?: string): Splice {
  const { text, ...span } = blanking(proof, ((!script && proof.header) || proof.statement).end);
  return { ...span, text: `${script ? ` ${script}` : ''}${text} Admitted.` };
}

/** Takes out an item, or what it has from `start` on. No line moves. */
export function blanking(item: Item, start = item.statement.start): Splice {
  const [{ source }, end] = [item.statement, endOf(item)];
  return { start, end, text: '\n'.repeat(source.lineOf(end) - source.lineOf(start)) };
}
