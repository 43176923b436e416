import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { auditedRun } from './audited.mjs'
import { scenario } from './scenario.mjs'
import { flow, setting } from './stage.mjs'

scenario('a flow is drawn, fixed, run and approved, and then runs from the command line', async (stage) => {
  const { page, node, field, press, sees, shows, add, wire, save, flowmcp } = stage
  await press('New flow')
  await field('Name').fill('seal')
  await press('Create')
  await sees('An empty canvas')

  await add('Start')
  await field('Return type').fill('Json')
  for (const [name, type] of [
    ['text', 'String'],
    ['ask', 'Boolean'],
  ]) {
    await press('Add input')
    await field('Name of input').last().fill(name)
    await field('Type of input').last().fill(type)
  }
  for (const title of ['hash_text_local', 'If', 'Approval']) await add(title)
  await field('Message').fill('Seal <b>this</b>?')
  await add('End')
  await add('End')
  await field('Connect after').focus()
  await field('Connect after').selectOption({ label: 'approval · rejected' })
  await field('Connect result').focus()
  await field('Connect result').selectOption({ label: 'approval · note' })
  await page.locator('.react-flow__controls-fitview').click()

  await wire('start.exec-out-1', 'hashText.exec-in-1')
  await wire('hashText.exec-out-1', 'if.exec-in-1')
  await wire('if.exec-out-then', 'approval.exec-in-1')
  await wire('if.exec-out-else', 'end.exec-in-1')
  await wire('approval.exec-out-approved', 'end.exec-in-1')
  await wire('start.data-out-text', 'hashText.data-in-text')
  await wire('hashText.data-out-result', 'end.data-in-1')

  await wire('start.data-out-text', 'if.data-in-condition')
  await sees('"condition" takes Boolean, not String')
  await wire('start.exec-out-1', 'if.data-in-condition')
  await sees('Orange joins orange')
  await shows('Problems', 'nothing is wired to data-in-condition')
  await node('if').locator('.node.bad').waitFor()
  await wire('start.data-out-ask', 'if.data-in-condition')
  await sees('No problems')
  await press('Lay out')
  await save()

  await press('Run')
  await field('text').fill('abc')
  await page.getByRole('combobox', { name: 'ask' }).selectOption('true')
  await press('Start run')
  await sees('Seal <b>this</b>?')
  await node('hashText').locator('.node.good').waitFor()
  await node('approval').locator('.node.warn').waitFor()
  await press('Approve')
  const digest = createHash('sha256').update('abc').digest('hex')
  await shows('Result', digest)
  await page.getByRole('option', { name: 'hashText' }).click()
  await shows('Input', '"abc"')
  await shows('Output', digest)

  const [download] = await Promise.all([page.waitForEvent('download'), press('Export')])
  assert.equal(flowmcp('runs', 'verify', await download.path()).status, true)
  assert.match(
    JSON.stringify(flowmcp('flow', 'run', 'seal.rocketflow', 'text=abc', 'ask=false').content),
    new RegExp(digest),
  )
})

scenario(
  'an MCP server is added, tested, called and removed',
  async ({ page, visit, field, press, sees, shows, flowmcp }) => {
    await visit('view=servers')
    await press('Add server')
    await field('Name').fill('fixture')
    await field('Program').fill('/no/such/program')
    await press('Connect and add')
    await page.getByRole('alert').getByText('/no/such/program').first().waitFor()
    await field('Program').fill(setting('MCP_FIXTURE'))
    await press('Connect and add')
    await press('Test')
    await sees('fixture answers')

    await page.getByRole('button', { name: /\d+ tools/ }).click()
    await page.getByRole('link', { name: 'echo_fixture' }).click()
    await field('text').fill('"<img src=x> 9007199254740993"')
    await press('Call')
    await shows('Result', '<img src=x> 9007199254740993')

    await visit('view=servers')
    await press('Remove fixture')
    await press('Remove')
    await sees('No servers yet')
    assert.deepEqual(flowmcp('server', 'list').servers, [])
  },
)

const COMMENTED = `// Kept by hand.
{
  "owner": {"team": "ops"},
  "nodes": [
    {"id": "start", "type": "startNode", "position": {"x": 0, "y": 0}, "data": {"returnType": "Int"}},
    // Too large for a double.
    {"id": "big", "type": "valueNode", "position": {"x": 0, "y": 200}, "data": {"value": 9007199254740993}, "colour": "red"},
    {"id": "end", "type": "endNode", "position": {"x": 400, "y": 0}} // The last.
  ],
  "edges": [
    {"source": "start", "sourceHandle": "exec-out-1", "target": "end", "targetHandle": "exec-in-1"},
    {"source": "big", "sourceHandle": "data-out-1", "target": "end", "targetHandle": "data-in-1"}
  ]
}
`.replaceAll('\n', '\r\n')

scenario('saving changes only what was edited, and loses nothing unasked', async (stage) => {
  const { page, visit, node, field, press, sees, shows, save, read, write } = stage
  write('kept.rocketflow', COMMENTED)
  await visit('file=kept.rocketflow')
  await node('end').click()
  await page.keyboard.press('ArrowDown')
  await sees('Unsaved')
  await save()
  const moved = COMMENTED.replace('"x": 400, "y": 0', '"x": 400, "y": 10')
  assert.equal(read('kept.rocketflow'), moved)

  await node('big').click()
  await page.keyboard.press('Delete')
  await sees('// Too large for a double.')
  await press('Go back')
  await page.keyboard.press('Control+c')
  await page.keyboard.press('Control+v')
  await node('big2').getByText('9007199254740993').waitFor()
  await page.keyboard.press('Control+z')
  await node('big2').waitFor({ state: 'detached' })
  await page.keyboard.press('Control+Shift+z')
  await node('big2').waitFor()
  await press('Undo')

  await field('Name').fill('mine')
  write('kept.rocketflow', `${moved}// Theirs.`)
  await press('Save')
  await sees('has changed on disk')
  assert.equal(read('kept.rocketflow'), `${moved}// Theirs.`)
  await press('Load from disk')
  await sees(/^Saved$/)
  await press('Run')
  await press('Start run')
  await shows('Result', '9007199254740993')
})

scenario(
  'a sub-flow and an agent are reached from their nodes',
  async ({ page, visit, node, field, press, sees, save, read, write }) => {
    write(
      'main.rocketflow',
      flow(
        [
          ['start', 'start'],
          ['part', 'subflow', { selectedSubflow: 'part' }],
          ['cook', 'agent', { agent: 'cook' }],
        ],
        [],
      ),
    )
    write('part.rocketflow', flow([['inside', 'input']], []))
    await visit('file=main.rocketflow')
    await node('part').dblclick()
    await node('inside').waitFor()
    await press('Back')

    await node('cook').click()
    await press('Create agent')
    await sees('"model" is missing')
    await field('Model').fill('gpt-4o-mini')
    await field('Prompt').fill('Cook for <<<var::people>>>.')
    await sees('No problems')
    await save()
    assert.equal(JSON.parse(read('prompts/agents/cook.json')).instruction_code, 'Cook for <<<var::people>>>.')
    await press('Back')
    await node('cook').locator('[data-handleid="data-in-people"]').waitFor()

    await page.evaluate('localStorage.clear()')
    await page.reload()
    await sees('This page needs a token')
  },
)

scenario(
  'runs from the command line are rejected and cancelled',
  async ({ page, visit, field, press, sees, shows, write, flowmcp }) => {
    const wires = [
      'start.exec-out-1 ask.exec-in-1',
      'ask.exec-out-approved end.exec-in-1',
      'ask.exec-out-rejected end.exec-in-1',
      'ask.data-out-note end.data-in-1',
    ]
    write(
      'gate.rocketflow',
      flow(
        [
          ['start', 'start', { returnType: 'String' }],
          ['ask', 'approval', { message: 'Go?' }],
          ['end', 'end'],
        ],
        wires,
      ),
    )
    const first = flowmcp('flow', 'run', 'gate.rocketflow').runId
    await visit('view=runs')
    await page.getByRole('link', { name: 'gate' }).click()
    await field('Note').fill('Not today')
    await press('Reject')
    await shows('Result', 'Not today')
    assert.equal(flowmcp('runs', 'show', first).steps[0].output.approved, false)

    await visit(`run=${flowmcp('flow', 'run', 'gate.rocketflow').runId}`)
    await press('Cancel')
    await press('Cancel the run')
    await sees('The run was cancelled')
  },
)

scenario("an FML script's action is run, and has a timeline", async ({ page, visit, field, press, shows, write }) => {
  write(
    'notes.fml',
    'model Notes { concept Clerk {\n action greet(String who) { log "Hi " + who; return who.length(); }\n action rest() { return 0; }\n} }',
  )
  await visit('file=notes.fml')
  await press('Run')
  await page.getByRole('combobox', { name: 'Action' }).selectOption({ label: 'Notes.Clerk.greet' })
  await field('who').fill('Ada')
  await press('Start run')
  await shows('Result', '3')
  await page.getByRole('option').click()
  await shows('Input', 'Hi Ada')
})

scenario('an audited run shows its check log and its diff', async ({ page, visit, press, shows, ...stage }) => {
  await visit(`run=${auditedRun(stage)}`)
  await press('Approve')
  await page.getByText('Completed', { exact: true }).waitFor()
  await press('Checks and diff')
  await shows('diff.patch', '+price=3')
  await page.getByRole('button', { name: /unit.*stdout/ }).click()
  await shows('stdout.log', 'price=3')
})

scenario('Java is previewed, and written', async ({ visit, press, sees, shows, read, write }) => {
  const start = ['start', 'start', { returnType: 'Int', inputs: [{ name: 'amount', type: 'Int' }] }]
  write(
    'echo.rocketflow',
    flow([start, ['end', 'end']], ['start.exec-out-1 end.exec-in-1', 'start.data-out-amount end.data-in-1']),
  )
  await visit('file=echo.rocketflow')
  await press('Generate Java')
  await shows('.java', 'amount')
  await press('Write project')
  await sees('Wrote')
  assert.match(read('echo-java/pom.xml'), /spring-boot/)
})
