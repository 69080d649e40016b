// All that tools can do. It is loaded on the first call, so that the server lists its tools at once.

export * as actions from './actions.js';
export { Call, type Caller, type Client } from './call.js';
export { recheck, type Validity, validityOf } from './repeating.js';
export { Services } from './services.js';
export { noteShown } from './shown-admits.js';
export { reopenedBy } from './aftermath.js';
export { noteAnswered, noteNamed } from './seen.js';
export { finishAbandoned } from './recovery.js';
export { renewingClaims } from './claims.js';
export { blueprintOf, sourcesSince } from './reporting.js';
export { endFinishedClaims } from './claiming.js';
