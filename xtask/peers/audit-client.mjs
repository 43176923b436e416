// The official TypeScript client against `flowmcp serve --orchestrator-root`. It starts in an empty
// home folder, and its one argument is the binary.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'

const flowmcp = process.argv[2]
const [root, workspace] = [resolve('root'), resolve('shop')]
const cli = (...args) => JSON.parse(execFileSync(flowmcp, args, { cwd: root }))
const git = (...args) => String(execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd: workspace }))
const course = (result) => result.stageResults.map(({ stageId, status }) => `${stageId}:${status}`).join(' ')

function setUp() {
    for (const folder of [root, workspace]) mkdirSync(folder)
    writeFileSync(`${root}/package.json`, JSON.stringify({ scripts: { build: 'node -p "\'built\'"' } }))
    writeFileSync(`${workspace}/price.txt`, '1\n')
    writeFileSync(`${workspace}/.gitignore`, '.env\n')
    writeFileSync(`${workspace}/test.js`, `const price = require('fs').readFileSync('price.txt', 'utf8').trim()
        if (price !== '2') throw new Error('wanted 2, got ' + price)`)
    git('init', '-q', '-b', 'feature/price')
    git('add', '.')
    git('commit', '-q', '-m', 'Start')
    const { configPath, stagesFile } = cli('project', 'init', workspace, '--check', 'unit=node test.js', '--enable-writes')
    const config = JSON.parse(readFileSync(configPath))
    config.commands.checks.push({ name: 'orchestrator-build', command: 'npm', args: ['run', 'build'], cwd: 'orchestrator' })
    config.executionBackends.codex = { type: 'command', command: 'node', args: [`${import.meta.dirname}/audit-agent.mjs`] }
    writeFileSync(configPath, JSON.stringify(config))
    return { ...JSON.parse(readFileSync(stagesFile)), dryRun: false }
}

// The client skips a line that is no message, so a copy of stdout is kept to look through.
async function connect(mode, copy) {
    const serve = ['serve', '--orchestrator-root', root]
    const transport = new StdioClientTransport(
        copy ? { command: 'sh', args: ['-c', `"$@" | tee -a ${copy}`, 'sh', flowmcp, ...serve] } : { command: flowmcp, args: serve },
    )
    const client = new Client({ name: 'e2e', version: '1' }, { versionNegotiation: { mode } })
    await client.connect(transport)
    const call = async (name, input) => {
        const { isError, content, structuredContent } = await client.callTool({ name, arguments: input })
        assert.ok(!isError, content[0].text)
        assert.deepEqual(JSON.parse(content[0].text), structuredContent)
        return structuredContent
    }
    return { client, call, pid: transport.pid }
}

async function everyTool(mode) {
    const { client, call: ask } = await connect(mode, 'stdout.log')
    const called = new Set()
    const call = (name, input = {}) => called.add(name) && ask(name, input)
    const projectId = 'default'
    const dry = await call('execute_audited_flow', { goal: 'Try it', workspace: '/absolute/path/to/target/workspace', dryRun: true })
    assert.deepEqual([dry.status, dry.dryRun], ['passed', true])
    const stages = [{ id: 'checks', kind: 'check', executor: 'shell-check' }]
    const real = await call('execute_audited_flow', { goal: 'Check it', workspace, projectId, dryRun: false, requiredChecks: ['orchestrator-build'], stages })
    assert.equal(course(real), 'checks:passed')
    assert.match(readFileSync(`${real.artefactsDir}/stages/checks/checks/01-orchestrator-build-stdout.log`, 'utf8'), /^built$/m)
    const { runs } = await call('list_runs', { projectId, status: 'all' })
    assert.deepEqual(runs.slice(0, 2).map((run) => run.id), [real.runId, dry.runId])
    const request = (requestId) => ({ projectId, request: { requestId, command: { command: 'check-write-safety' } } })
    const { preview } = await call('preview_cli_command', request('preview-1'))
    assert.deepEqual([preview.requestId, preview.risk, preview.requiresConfirmation], ['preview-1', 'low', false])
    const { result } = await call('execute_cli_command', request('exec-1'))
    assert.deepEqual([result.requestId, result.ok, result.data.result.branch], ['exec-1', true, 'feature/price'])

    const { runId } = dry
    assert.equal((await call('get_audited_flow_run', { runId })).contract.goal, 'Try it')
    assert.equal((await call('get_audited_flow_events', { runId, limit: 1 })).events[0].type, 'run.completed')
    assert.equal((await call('export_audited_flow_audit', { runId })).events.length, 28)
    assert.equal((await call('get_run_detail', { runId })).run.readiness.status, 'NEEDS_REVIEW')
    assert.equal((await call('list_projects')).projects[0].workspaceRoot, workspace)
    assert.equal((await call('get_settings')).settings.project.activeProjectId, projectId)
    assert.deepEqual((await call('get_project', { projectId })).project.providers, ['codex'])
    assert.equal((await call('get_provider_inventory')).providerInventory.defaultProvider, 'codex')
    assert.equal((await call('get_policy_snapshot')).policy.checkCount, 2)
    assert.equal((await call('get_write_safety_status')).writeSafetyStatus.workingTreeState, 'clean')
    const { tools } = await client.listTools()
    assert.deepEqual(tools.map((tool) => tool.name).filter((name) => !called.has(name)), ['search_tools', 'describe_tool', 'call_tool'])
    await client.close()
    for (const line of readFileSync('stdout.log', 'utf8').trimEnd().split('\n')) assert.equal(JSON.parse(line).jsonrpc, '2.0')
    return called.size
}

async function killedRun(request) {
    const first = await connect('legacy')
    const cutOff = assert.rejects(first.call('execute_audited_flow', { ...request, goal: 'Raise the price' }))
    for (let tries = 0; !existsSync('hung'); tries++) {
        assert.ok(tries < 600, 'the fix never began')
        await sleep(50)
    }
    process.kill(first.pid, 'SIGKILL')
    await cutOff

    const { client, call } = await connect('auto')
    const [{ id: runId }] = (await call('list_runs', { status: 'blocked' })).runs
    assert.equal(cli('runs', 'resume', runId, '--retry').state, 'waiting')
    const result = async () => (await call('get_audited_flow_run', { runId, projectId: 'default' })).result
    assert.equal((await result()).status, 'needs-approval')
    const { head } = cli('runs', 'approve', runId)
    assert.equal(course(await result()), 'plan:passed build:passed check:failed fix:passed check:passed review:passed approval:passed report:passed')
    assert.equal((await call('execute_cli_command', { request: { command: { command: 'prove', runId } } })).result.data.ready, true)
    assert.equal(git('status', '--short') + git('rev-list', '--count', 'HEAD'), ' M price.txt\n1\n')
    cli('runs', 'export', runId, '--output', 'export.json')
    cli('runs', 'verify', 'export.json', '--head', head)
    await client.close()
}

async function blockedPath(request) {
    git('checkout', '-q', '.')
    const { client, call } = await connect('auto')
    const run = await call('execute_audited_flow', { ...request, goal: 'Store the secret recipe' })
    assert.equal(course(run), 'plan:passed build:failed')
    assert.match(run.reason, /Changed \.env, which matches the blocked path/)
    await client.close()
}

const request = setUp()
await everyTool('legacy')
console.log(`${await everyTool('auto')} tools in two revisions`)
await killedRun(request)
console.log('a run across a kill')
await blockedPath(request)
console.log('a blocked path')
