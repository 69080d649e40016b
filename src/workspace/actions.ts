// What a tool may ask for. Each function takes the call first.

export { listAdmits } from './admits.js';
export { inspect } from './ask.js';
export { checkFile, verify } from './checking.js';
export { deleteLemmas } from './deleting.js';
export { editText, undo } from './editing.js';
export { insertSteps } from './inserting.js';
export { editProof, replaceInsertion } from './proof-edits.js';
export { execTactic, query, requireLibraries, snapState, stateGoals } from './queries.js';
export { checkProject } from './project-check.js';
export { outline, projectGraph, restartProject, serverStatus } from './repository.js';
export { findDefinition, findReferences } from './symbols.js';
export { extractLemma, moveDeclaration, renameSymbol, repairProofs, replaceDeclaration } from './refactoring.js';
export { reviewChanges } from './reviewing.js';
export { profileFile } from './profiling.js';
export { search, searchForGoal } from './searching.js';
export { closeFileAdmits, closeProjectAdmits } from './closing.js';
export { claimProof, releaseProofs } from './claiming.js';
export { mergeBranch } from './merging.js';
