// All that tools can do. It is loaded on the first call, so that the server lists its tools at once.

export { closeProjectAdmits, listAdmits } from './admits.js';
export { inspect } from './ask.js';
export { Call, type Caller, type Client } from './call.js';
export { checkFile, verify } from './checking.js';
export { deleteLemmas, editProof, editText, replaceInsertion, type TextEdit, undo } from './editing.js';
export { execTactic, query, requireLibrary, search, snapState, stateGoals } from './queries.js';
export { checkProject, outline, projectGraph } from './repository.js';
export { Services } from './services.js';
export { restartProject, serverStatus } from './status.js';
export { findDefinition, findReferences } from './symbols.js';
