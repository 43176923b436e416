// A user with an empty home folder, `flowmcp ui`, and Chromium on it.

import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { chromium } from 'playwright-core'

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome']

/** @typedef {Awaited<ReturnType<typeof openStage>>} Stage */

/** @param {string} name */
export function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set; run this through cargo xtask`)
}

function browserPath() {
  const places = setting('PATH')
    .split(path.delimiter)
    .flatMap((folder) => BROWSERS.map((name) => path.join(folder, name)))
  return (
    process.env.CHROMIUM ??
    places.find((place) => fs.existsSync(place)) ??
    assert.fail('put chromium on PATH, or set CHROMIUM')
  )
}

export async function openStage() {
  const browser = await chromium.launch({ executablePath: browserPath(), args: ['--disable-gpu', '--disable-quic'] })
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'flowmcp-ui-'))
  const folder = path.join(home, 'flows')
  fs.mkdirSync(folder)
  const options = { cwd: folder, env: { HOME: home, PATH: process.env.PATH } }
  const assets = ['--assets', path.join(import.meta.dirname, '../dist')]
  const server = spawn(setting('FLOWMCP'), ['ui', '--http', '0', ...assets], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const [line] = await once(createInterface(server.stdout), 'line')
  const url = new URL(JSON.parse(line).url ?? assert.fail(line))

  const context = await browser.newContext({ viewport: { width: 1600, height: 900 } })
  const page = await context.newPage()
  page.setDefaultTimeout(30_000)
  /** @type {string[]} */
  const faults = []
  page.on('pageerror', (error) => faults.push(String(error)))
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()))
  page.on(
    'request',
    (request) => new URL(request.url()).origin !== url.origin && faults.push(`loaded ${request.url()}`),
  )
  await page.goto(url.href)

  return {
    page,
    home,
    origin: url.origin,
    /** @param {string} fragment */
    visit: (fragment) => page.goto(`${url.origin}/#${fragment}`),
    /** @param {string} name */
    read: (name) => fs.readFileSync(path.join(folder, name), 'utf8'),
    /** @param {string} name @param {string} text */
    write(name, text) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true })
      fs.writeFileSync(path.join(folder, name), text)
    },
    /** @param {string[]} words */
    flowmcp: (...words) =>
      JSON.parse(execFileSync(setting('FLOWMCP'), words, { ...options, encoding: 'utf8', maxBuffer: 1 << 28 })),
    async close() {
      await browser.close()
      server.kill()
      await once(server, 'exit')
      fs.rmSync(home, { recursive: true })
      assert.deepEqual(faults, [])
    },
  }
}

/**
 * The text of a flow. A wire is written as `node.exec-out-1 other.exec-in-1`.
 * @param {[string, string, object?, object?][]} nodes Each one's id, type without `Node`, data and position.
 * @param {string[]} wires
 */
export function flow(nodes, wires) {
  const edges = wires.map((wire) => {
    const [source, sourceHandle, target, targetHandle] = wire.split(/[. ]/)
    return { source, sourceHandle, target, targetHandle }
  })
  return JSON.stringify(
    { nodes: nodes.map(([id, type, data, position]) => ({ id, type: `${type}Node`, position, data })), edges },
    null,
    2,
  )
}
