// Finds the files whose hints and instances must be global again for what is still broken above them.

import { admittingBroken, BrokenProofs } from '../../build/broken-proofs.js';
import type { OverlayBuild } from '../../build/overlay.js';
import type { Repair } from '../../messages/changing.js';
import type { Diagnostic } from '../../messages/findings.js';
import { Document } from '../../syntax/document.js';
import type { Bytes } from '../../syntax/source.js';
import { wasGlobal } from './rewrites.js';

const GLOBAL = '#[global] ';

/** No line moves. */
export function globalised(bytes: Bytes, file: string): { bytes: Bytes; rewritten: Repair[] } {
  const { items, source } = new Document(bytes, file);
  const bare = items.flatMap(({ statement, blocks }) =>
    wasGlobal(statement) && blocks.every(({ kind }) => kind !== 'Section') ? statement : [],
  );
  return {
    bytes: source.splice(bare.map(({ start }) => ({ start, end: start, text: GLOBAL }))),
    rewritten: bare.map(({ keyword, line, text }) => ({
      file,
      proof: keyword,
      line,
      before: text,
      after: GLOBAL + text,
      isCommand: true,
    })),
  };
}

/** `build` has the ported texts, and fails with `errors`. Each file that is given takes some of those away. */
export async function filesToGlobalise(
  build: OverlayBuild,
  wanted: ReadonlySet<string>,
  errors: readonly Diagnostic[],
  isStopped: () => boolean,
): Promise<string[]> {
  const failing = [...new Set(errors.map(({ file }) => file))].filter((file) => wanted.has(file));
  const { order } = await build.graph.closure(await Promise.all(failing.map((file) => build.graph.unit(file))));
  const texts = new Map(
    order.flatMap(({ file }) => {
      const { bytes, rewritten } = globalised(build.bytesOf(file), file);
      return wanted.has(file) && rewritten[0] ? [[file, bytes] as const] : [];
    }),
  );
  const mendedBy = async (files: readonly string[]): Promise<number> => {
    const broken = new BrokenProofs();
    const edited = build.with(
      new Map([...texts].filter(([file]) => files.includes(file))),
      admittingBroken(broken.add),
    );
    const { diagnostics } = broken.among(await edited.run(failing));
    const isAt = (one: Diagnostic) => (other: Diagnostic) => one.file === other.file && one.line === other.line;
    const isWorse = diagnostics.some((each) => failing.includes(each.file) && !errors.some(isAt(each)));
    return isWorse ? 0 : errors.filter((each) => !diagnostics.some(isAt(each))).length;
  };
  let files = [...texts.keys()];
  const most = files[0] ? await mendedBy(files) : 0;
  if (most === 0) return [];
  for (const file of texts.keys()) {
    const others = files.filter((each) => each !== file);
    if (others[0] && !isStopped() && (await mendedBy(others)) >= most) files = others;
  }
  return files;
}
