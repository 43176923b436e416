// Stands in for a model's MCP server. Its one tool answers with the prompt that it got.

import { createInterface } from 'node:readline'

/** @type {Record<string, (params: any) => object>} */
const methods = {
    'initialize': ({ protocolVersion }) => ({
        protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'assistant', version: '1' },
    }),
    'tools/list': () => ({ tools: [{ name: 'ask', inputSchema: { type: 'object' } }] }),
    'tools/call': ({ arguments: given }) => ({
        content: [{ type: 'text', text: `${Object.keys(given)} with ${process.env.ASSISTANT_KEY}: ${given.prompt}` }],
    }),
}

for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line)
    if (id === undefined) continue
    const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } }
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`)
}
