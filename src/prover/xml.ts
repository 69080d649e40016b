// The XML in which coqidetop speaks: a stream of elements with no root.

import { SaxesParser } from 'saxes';

export interface Element {
  name: string;
  attributes: Record<string, string>;
  children: Element[];
  text: string;
}

/** Returns a function to feed the stream to. It throws on text that is not XML. */
export function elementReader(onElement: (element: Element) => void): (chunk: string) => void {
  const parser = new SaxesParser({ fragment: true, position: false, xmlns: false } as const);
  parser.ENTITIES.nbsp = ' ';
  const open: Element[] = [];
  parser.on('opentag', ({ name, attributes }) => {
    const element: Element = { name, attributes, children: [], text: '' };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on('text', (text) => {
    const element = open.at(-1);
    if (element) element.text += text;
  });
  parser.on('closetag', () => {
    const element = open.pop();
    if (element && open.length === 0) onElement(element);
  });
  // Rocq strings may hold control characters, which XML forbids.
  parser.on('error', (error) => {
    if (!error.message.includes('disallowed character')) throw error;
  });
  return (chunk) => void parser.write(chunk);
}

export function tag(name: string, content: string | number = '', val?: string | number | boolean): string {
  return `<${name}${val === undefined ? '' : ` val="${val}"`}>${content}</${name}>`;
}

export const pair = (first: string, second: string): string => tag('pair', first + second);
export const bool = (value: boolean): string => tag('bool', '', value);
export const stateId = (id: number): string => tag('state_id', '', id);

export function string(text: string): string {
  return tag('string', text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'));
}

/** The first element of that name, in document order. */
export function find(element: Element | undefined, name: string): Element | undefined {
  if (!element || element.name === name) return element;
  for (const child of element.children) {
    const found = find(child, name);
    if (found) return found;
  }
  return undefined;
}

/** Lays out one of Rocq's pretty-printing documents on a page of unlimited width, every line at the left edge. */
export function render(doc: Element | undefined): string {
  return layOut(doc, () => '\n');
}

/** The same, with each line indented as its box asks. */
export function renderIndented(doc: Element | undefined): string {
  return layOut(doc, (indent) => `\n${' '.repeat(Math.max(0, indent))}`);
}

function layOut(whole: Element | undefined, newline: (indent: number) => string): string {
  let [text, column] = ['', 0];
  const put = (piece: string): void => {
    text += piece;
    column = piece.startsWith('\n') ? piece.length - 1 : column + piece.length;
  };
  const visit = (doc: Element | undefined, vertical: boolean, indent: number): void => {
    const content = doc?.children[0];
    const [first, second] = content?.children ?? [];
    switch (doc?.attributes.val ?? '') {
      case 'string':
        return put(content?.text ?? '');
      case 'glue':
        return content?.children.forEach((part) => visit(part, vertical, indent));
      case 'box':
        return visit(second, first?.attributes.val === 'vbox', column + Number(first?.children[0]?.text ?? 0));
      case 'tag':
        return visit(second, vertical, indent);
      case 'break':
        return put(vertical ? newline(indent + Number(second?.text)) : ' '.repeat(Number(first?.text)));
      case 'newline':
        return put(newline(indent));
    }
  };
  visit(whole, false, 0);
  return text;
}
