// Stands in for a model's MCP server. Its one tool answers with the prompt that it got.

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

/** @param {string} line */
function respond(line) {
    const { id, method, params } = JSON.parse(line)
    if (id === undefined) return
    const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } }
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`)
}

// Not readline, which also ends a line at U+2028.
let unfinished = ''
for await (const chunk of process.stdin.setEncoding('utf8')) {
    const lines = (unfinished + chunk).split('\n')
    unfinished = lines.pop() ?? ''
    lines.forEach(respond)
}
