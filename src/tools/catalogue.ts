// All the tools, which of them a server offers, and how MCP describes each.

import type { Tool as Listing } from '@modelcontextprotocol/sdk/types.js';
import { Fault } from '../messages/fault.js';
import type { Settings } from '../messages/settings.js';
import { changingTools } from './changing.js';
import { checkingTools } from './checking.js';
import { editingTools } from './editing.js';
import { outputSchema } from './fields.js';
import { provingTools } from './proving.js';
import { queryingTools } from './querying.js';
import { repositoryTools } from './repository.js';
import { teamTools } from './team.js';
import { edits, type Tool, writesNothing } from './tool.js';

export const TOOL_GROUPS: Record<string, Tool[]> = {
  Proving: provingTools,
  Editing: editingTools,
  Checking: checkingTools,
  Querying: queryingTools,
  Repositories: repositoryTools,
  Changing: changingTools,
  Teams: teamTools,
};

export const TOOLS: readonly Tool[] = Object.values(TOOL_GROUPS).flat();

export function offeredTools({ tools, readOnly }: Pick<Settings, 'tools' | 'readOnly'>): Tool[] {
  const names = tools.split(/[\s,]+/).filter(Boolean);
  const unknown = names.find((name) => name !== 'all' && name !== 'core' && !TOOLS.some((tool) => tool.name === name));
  if (unknown || names.length === 0) {
    const problem = unknown ? `there is no tool ${unknown}` : 'the list is empty';
    const known = TOOLS.map(({ name }) => name).join(', ');
    throw new Fault('invalid_argument', `--tools: ${problem}. Choose all, core, or from ${known}.`);
  }
  const chosen = (tool: Tool): boolean =>
    names.includes('all') || names.includes(tool.name) || (tool.core === true && names.includes('core'));
  return TOOLS.filter((tool) => chosen(tool) && !(readOnly && edits(tool)));
}

export function listing(tool: Tool, { replies, build }: Pick<Settings, 'replies' | 'build'>): Listing {
  const { name, description, effect } = tool;
  return {
    name,
    description,
    inputSchema: { ...tool.schema },
    // A client holds a tool to its schema.
    outputSchema: replies === 'text' ? undefined : outputSchema(tool.output),
    annotations: {
      readOnlyHint: writesNothing(tool, { build }),
      destructiveHint: effect === 'removes',
      idempotentHint: !edits(tool) && effect !== 'claims',
      openWorldHint: false,
    },
  };
}
