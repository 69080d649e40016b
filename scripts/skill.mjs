// Writes the plugin's skill, which is the server's own guide.
import { writeFileSync } from 'node:fs';
import { GUIDE } from '../dist/modules/src/server/guide.js';

const FRONT = `---
name: rocq-quarry
description: Writes, repairs, refactors and checks Rocq (Coq) proofs through the rocq-quarry tools, in place of coqc or make in a shell. Use for any work on .v files, and to divide proofs among agents.
---

`;

writeFileSync(new URL('../plugin/skills/rocq-quarry/SKILL.md', import.meta.url), FRONT + GUIDE);
