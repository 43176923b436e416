// Times the editor inside Chromium, and prints the rows of a table. Arguments: how many nodes, and how many events.

import { flow, openStage } from './stage.mjs'

const [nodes = 500, events = 100_000] = process.argv.slice(2).map(Number)
const OPENINGS = 5
const FRAMES = 120

const stage = await openStage()
const { page } = stage

/** @param {number[]} times @param {number} share */
const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)]?.toFixed(0)

/** @param {string} title @param {number[]} times */
const report = (title, times) => console.log(`${title} | ${quantile(times, 0.5)} | ${quantile(times, 0.95)}`)

/**
 * From the start of a fresh page load to the frame after the one that shows the element.
 * @param {string} fragment @param {string} selector
 */
async function opening(fragment, selector) {
  await page.goto('about:blank')
  await page.goto(`${stage.origin}/#${fragment}`, { waitUntil: 'commit' })
  return page.evaluate(async (selector) => {
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame)
    await new Promise(requestAnimationFrame)
    return performance.now()
  }, selector)
}

/**
 * Drags a node with the real mouse. The browser answers each move after the frame that handled it.
 * @param {string} id
 */
async function drag(id) {
  const { x = 0, y = 0 } = (await page.locator(`.react-flow__node[data-id="${id}"]`).boundingBox()) ?? {}
  await page.mouse.move(x + 12, y + 2)
  await page.mouse.down()
  const times = []
  for (let frame = 1; frame <= FRAMES; frame++) {
    const start = performance.now()
    await page.mouse.move(x + 12 + 10 * (20 - Math.abs((frame % 40) - 20)), y + 2 + frame)
    times.push(performance.now() - start)
  }
  await page.mouse.up()
  await page.getByText('Unsaved').waitFor()
  await page.keyboard.press('Control+s')
  await page.getByText('Saved', { exact: true }).waitFor()
  return times
}

/** The times between frames, each of which shows other rows. */
function scroll() {
  return page.getByRole('listbox').evaluate(async (list, count) => {
    const times = []
    for (let frame = 1, last = await new Promise(requestAnimationFrame); frame <= count; frame++) {
      list.scrollTop = (list.scrollHeight * frame) / count
      const now = await new Promise(requestAnimationFrame)
      times.push(now - last)
      last = now
    }
    return times
  }, FRAMES)
}

function largeFlow() {
  const ids = Array.from({ length: nodes }, (_, at) => `n${at}`)
  const wires = ids
    .slice(1)
    .flatMap((id, at) => [
      `n${at}.exec-out-1 ${id}.exec-in-1`,
      ...(at > 0 && at < nodes - 2 ? [`n${at}.data-out-result ${id}.data-in-before`] : []),
    ])
  return flow(
    ids.map((id, at) => {
      const type = at === 0 ? 'start' : at === nodes - 1 ? 'end' : 'script'
      return [
        id,
        type,
        type === 'script' ? { code: 'return 1' } : {},
        { x: (at % 20) * 290, y: Math.floor(at / 20) * 160 },
      ]
    }),
    wires,
  )
}

try {
  stage.write('large.rocketflow', largeFlow())
  stage.write(
    'long.rocketflow',
    flow(
      [
        ['start', 'start'],
        ['items', 'value', { value: Array(events / 2).fill(0) }],
        ['each', 'forEach'],
        ['work', 'script', { code: 'return index' }],
        ['end', 'end'],
      ],
      [
        'start.exec-out-1 each.exec-in-1',
        'items.data-out-1 each.data-in-list',
        'each.exec-out-body work.exec-in-1',
        'each.data-out-index work.data-in-index',
        'each.exec-out-done end.exec-in-1',
      ],
    ),
  )
  console.log('In the browser, in ms | Median | 95th percentile')
  const openings = []
  while (openings.length < OPENINGS) openings.push(await opening('file=large.rocketflow', '.react-flow__edge'))
  report(`Load the page with a flow of ${nodes} nodes`, openings)
  report('A frame while dragging a node', await drag('n2'))
  await page.locator('.react-flow__controls-fitview').click()
  await page.locator(`.react-flow__node[data-id="n${nodes - 1}"]`).waitFor()
  await page.waitForTimeout(1000)
  report('The same, with every node in view', await drag('n42'))

  const { runId } = stage.flowmcp('flow', 'run', 'long.rocketflow')
  report(`Load the page with a run of ${events} events: first steps`, [await opening(`run=${runId}`, '[role=option]')])
  await page.getByText(`${(events / 2).toLocaleString('en-US')} steps`).waitFor({ timeout: 120_000 })
  report('All of its steps', [await page.evaluate(() => performance.now())])
  report('A frame while scrolling from its first step to its last', await scroll())
  await page.getByText(`each[${events / 2 - 1}]/work`).waitFor()
} finally {
  await stage.close()
}
