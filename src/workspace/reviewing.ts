// Reviews what has changed below a folder since a git revision.

import type { Unit } from '../build/unit.js';
import type { Finding } from '../messages/meaning.js';
import type { Outcome } from '../messages/outcome.js';
import { isWithin } from '../process/paths.js';
import { History } from '../review/history.js';
import { review } from '../review/review.js';
import type { Call } from './call.js';
import { withOverlay } from './overlays.js';
import { builtAmong, goneUnder, unitsUnder } from './survey.js';

export async function reviewChanges(call: Call, project: string | undefined, since: string): Promise<Outcome> {
  const folder = await call.folder(project);
  return call.retryOnChange(async () => {
    const revision = await historyOf(call).revision(folder, since);
    return withOverlay(call, undefined, async (build) => {
      const { units, diagnostics } = await unitsUnder(call, build.graph, folder);
      const built = new Set(await builtAmong(build.graph, units));
      // Of the files that no project builds, only those count whose text or project has changed.
      const isTouched = ({ file, root }: Unit): boolean =>
        [file, ...root.watched].some((path) => revision.files.has(path));
      const present = units.filter((unit) => built.has(unit) || isTouched(unit));
      const deleted = [...revision.files.keys()].filter(
        (file) => file.endsWith('.v') && isWithin(folder, file) && !call.snapshot.kind(file),
      );
      const outcome = await review(
        build,
        revision,
        [...present.map(({ file }) => file), ...deleted],
        call.caller.progress,
      );
      const unread = [...diagnostics, ...goneUnder(call, folder, units)].map(({ file, line, message }): Finding => ({
        kind: 'broken',
        file,
        line,
        after: message,
      }));
      return { ...outcome, since: revision.commit, findings: [...unread, ...outcome.findings] };
    });
  });
}

export function historyOf({ snapshot, services, caller }: Call): History {
  return new History(snapshot, services.children, caller.signal);
}
