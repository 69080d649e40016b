// The step that reads a tool's arguments.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readArguments } from '../../src/tools/arguments';
import { TOOLS } from '../../src/tools/catalogue';

const read = (name, args) =>
  readArguments(
    TOOLS.find((tool) => tool.name === name),
    args,
  );
const file = 'A.v';
const step = { admit_hash: '12345678', tactic: 'auto.' };

test.each([
  ['focus_proof', { file_path: file, line: ' 3 ' }, { line: 3 }],
  ['focus_proof', { file: null, path: file, filePath: file }, {}],
  ['insert_tactic', { file, admit_hash: 12345678, seal: 'False' }, { admit_hash: '12345678', seal: false }],
  ['insert_tactic', { file, close_with: 'auto' }, { close_with: ['auto'] }],
  ['insert_tactic', { file, steps: JSON.stringify([{ ...step, line: '2' }]) }, { steps: [{ ...step, line: 2 }] }],
  ['insert_tactic', { file, steps: { ...step, line: null } }, { steps: [step] }],
  ['insert_tactic', { file, tactic: '{ auto. }' }, { tactic: '{ auto. }' }],
  ['try_step', { file, tactic: '[x]: auto.' }, { tactic: '[x]: auto.' }],
  ['edit_file', { file, find: '[1]', replace: 'true' }, { find: '[1]', replace: 'true' }],
])('%s reads %j', (tool, sent, meant) => {
  expect(read(tool, sent)).toEqual({ file, ...meant });
});

test.each([
  ['try_step', { file }, /`tactic`: is required/],
  ['outline', { file, path: 'B.v' }, /different files/],
  ['outline', { file, constructor: 1 }, /no argument "constructor". outline takes: file, kind/],
  ['focus_proof', { file, line: 0 }, /`line`/],
  ['insert_tactic', { file, steps: [{ ...step, tactics: 'x' }] }, /`steps.0`.*tactics/],
  ['try_step', { file, tactic: Array(65).fill('auto') }, /64/],
])('%s refuses, by name, what it cannot read (%#)', (tool, sent, message) => {
  expect(() => read(tool, sent)).toThrow(message);
});

test('the limit of 1 MB counts bytes', () => {
  const source = 'é'.repeat(512 * 1024);
  expect(read('check_file', { file, source }).source).toHaveLength(source.length);
  expect(() => read('check_file', { file, source: `${source} ` })).toThrow(/`source`.*1 MB/);
});

test('JSON text of any depth is refused as a bad argument', () => {
  const tactic = '['.repeat(100_000) + ']'.repeat(100_000);
  expect(() => read('try_step', { file, tactic })).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
});

test('any JSON is either refused as a bad argument, or read into a form that reads as itself', () => {
  const value = fc.oneof(fc.jsonValue(), fc.json(), fc.string(), fc.nat());
  const calls = fc
    .constantFrom(...TOOLS)
    .chain((tool) => fc.tuple(fc.constant(tool), fc.dictionary(fc.constantFrom(...Object.keys(tool.input)), value)));
  const property = fc.property(calls, ([tool, sent]) => {
    let args;
    try {
      args = readArguments(tool, sent);
    } catch (error) {
      return void expect(error.code).toBe('invalid_argument');
    }
    expect(readArguments(tool, args)).toEqual(args);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
