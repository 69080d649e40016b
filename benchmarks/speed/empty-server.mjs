// The least that a server built on the SDK can be: the baseline for start-up.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'empty', version: '1' });
server.registerTool('nothing', { description: 'Does nothing.' }, () => ({ content: [] }));
await server.connect(new StdioServerTransport());
