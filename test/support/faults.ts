// What a user would be told of a function's fault.
import { expect } from 'vitest';
import { failure } from '../../src/tools/outcomes';

export function refusalOf(work) {
  try {
    work();
  } catch (error) {
    return failure(error).summary;
  }
  return expect.unreachable('It was not refused.');
}
