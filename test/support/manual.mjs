// The calls that a page of the manual shows, each with the reply below it.

const EXCHANGE = /```js\n(\w+)\(([^]*?)\);\n```\n\n```text\n([^]*?)\n```/g;

export function exchangesIn(page) {
  return [...page.matchAll(EXCHANGE)].map(([, tool, args, reply]) => ({
    tool,
    args: new Function(`return ${args}`)(),
    reply,
  }));
}
