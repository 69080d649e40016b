// The comparison behind the compatibility test lets through added fields and reworded prose, and nothing else.
import { expect, test } from 'vitest';
import { differences } from '../compatibility/comparison.mjs';
import { toolEntry } from '../compatibility/readings.mjs';

const [first, second] = [
  { hash: '0a1b2c3d', conclusion: 'True' },
  { hash: '4e5f6a7b', conclusion: '0 = 0' },
];
const ANSWER = {
  status: 'ok',
  summary: '2 admits.',
  notices: ['Rebuilt A.v.'],
  written: true,
  admits: [first, second],
  locations: [{ text: 'Check a.' }],
  error: { code: 'no_match', message: 'No match.' },
};
const RECORDED = { answer: ANSWER, text: 'ok: 2 admits.', files: { 'A.v': 'Check a.\n' } };
const withAnswer = (change) => ({ ...RECORDED, answer: { ...ANSWER, ...change } });

test('fields may be added, also to the entries of a list', () => {
  const actual = withAnswer({ took_ms: 3, admits: [{ ...first, depth: 1 }, second] });
  expect(differences(RECORDED, actual, { strict: true })).toEqual([]);
});

test('prose may be reworded, except in strict mode', () => {
  const reworded = { summary: 'Two.', notices: ['Built', 'A.v'], error: { code: 'no_match', message: 'None.' } };
  const actual = { ...withAnswer(reworded), text: 'Two.' };
  expect(differences(RECORDED, actual)).toEqual([]);
  expect(differences(RECORDED, actual, { strict: true }).map((line) => line.split(':')[0])).toEqual([
    'answer.summary',
    'answer.notices',
    'answer.error.message',
    'text',
  ]);
});

test.each([
  ['a removed field', { written: undefined }, ['answer.written is gone']],
  [
    'a field removed from an entry',
    { admits: [first, { hash: second.hash }] },
    ['answer.admits[1].conclusion is gone'],
  ],
  ['removed prose', { summary: undefined }, ['answer.summary is gone']],
  ['emptied prose', { notices: [] }, ['answer.notices: ["Rebuilt A.v."] is now []']],
  ['prose of another type', { summary: 2 }, ['answer.summary: "2 admits." is now 2']],
  ['a changed value', { status: 'rejected' }, ['answer.status: "ok" is now "rejected"']],
  ['a changed code', { error: { code: 'x', message: 'No.' } }, ['answer.error.code: "no_match" is now "x"']],
  ['changed source text', { locations: [{ text: 'a' }] }, ['answer.locations[0].text: "Check a." is now "a"']],
  ['a shorter list', { admits: [first] }, [expect.stringMatching(/^answer.admits: /)]],
  ['a longer list', { admits: [first, second, second] }, [expect.stringMatching(/^answer.admits: /)]],
  ['a reordered list', { admits: [second, first] }, Array(4).fill(expect.stringMatching(/^answer.admits\[[01]\]/))],
])('%s is a break', (_what, change, expected) => {
  expect(differences(RECORDED, withAnswer(change))).toEqual(expected);
});

test.each([
  ['other bytes', { 'A.v': 'Check a.\r\n' }],
  ['one more file', { ...RECORDED.files, 'B.v': '' }],
  ['nothing', undefined],
])('writing %s is a break', (_what, files) => {
  expect(differences(RECORDED, { ...RECORDED, files })).toEqual([expect.stringMatching(/^files: /)]);
});

test('a tool may gain an optional argument, but not a required one', () => {
  const tool = (properties, required) => toolEntry({ inputSchema: { type: 'object', properties, required } });
  const [old, wider] = [{ offset: { type: 'integer' } }, { offset: { type: 'integer' }, file: { type: 'string' } }];
  expect(differences(tool(old), tool(wider))).toEqual([]);
  expect(differences(tool(old), tool(wider, ['file']))).toEqual(['inputSchema.required: [] is now ["file"]']);
});
