// A real S3 server on the loopback address, for the tests of one file.
import { afterAll } from 'vitest';
import { findSeaweed, startBucket } from '../../scripts/lib/bucket.mjs';

let started;

afterAll(async () => (await started)?.stop());

/** Skips the test, visibly, unless SeaweedFS is installed. */
export function bucket(skip) {
  skip(!findSeaweed(), 'SeaweedFS (`weed`) is not installed');
  return (started ??= startBucket());
}
