// Gives a call a build in a scratch folder, with provers that see it.

import { OverlayBuild, type OverlayOptions, type StandIn } from '../build/overlay.js';
import { keepsChanging } from '../messages/fault.js';
import { askWorker } from './ask.js';
import type { Call } from './call.js';

/** The call must start again if the disk has changed meanwhile, since the result may then mix two states of it. */
export function withOverlay<T>(
  call: Call,
  standIn: StandIn | undefined,
  use: (build: OverlayBuild) => Promise<T>,
): Promise<T> {
  const { services } = call;
  const askIn: OverlayOptions['askWorker'] = (file, bytes, operation, prepared) => {
    const leave = services.supervisor.enter(prepared.unit.root);
    return askWorker(call, { file }, bytes, operation, prepared).finally(leave);
  };
  const options = { ...call.buildOptions, standIn, askWorker: askIn };
  return OverlayBuild.of(services, call.graph(), options, async (build) => {
    const result = await use(build);
    if (!call.snapshot.holds()) throw keepsChanging(call.root ?? services.access.workspaceRoot);
    return result;
  });
}
