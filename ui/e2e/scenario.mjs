import { test } from 'node:test'
import { openStage } from './stage.mjs'

/** A test on a fresh stage, with a person's hands and eyes. A failure leaves a picture in $SCREENSHOTS. */
export function scenario(name, steps) {
  test(name, async () => {
    const stage = await openStage()
    const { page } = stage
    const node = (id) => page.locator(`.react-flow__node[data-id="${id}"]`)
    const handle = (end) => node(end.split('.')[0]).locator(`[data-handleid="${end.split('.')[1]}"]`)
    const hands = {
      node,
      field: (label) => page.getByLabel(label, { exact: true }),
      press: (label) => page.getByRole('button', { name: label, exact: true }).click(),
      sees: (text) => page.getByText(text).first().waitFor(),
      shows: (title, text) => page.getByRole('region', { name: title }).getByText(text).waitFor(),
      async add(title) {
        await page.getByLabel('Search nodes and tools').fill(title)
        await page.getByLabel('Palette').getByRole('button', { name: title, exact: true }).click()
      },
      async wire(from, to) {
        await handle(from).hover()
        await page.mouse.down()
        await handle(to).hover({ force: true })
        await handle(to).hover({ force: true })
        await page.mouse.up()
      },
      async save() {
        await page.keyboard.press('Control+s')
        await page.getByText('Saved', { exact: true }).waitFor()
      },
    }
    try {
      await steps({ ...stage, ...hands })
    } catch (error) {
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` })
      throw error
    } finally {
      await stage.close()
    }
  })
}
