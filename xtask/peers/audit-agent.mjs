// Stands in for a coding agent. Its first fix hangs, so that the server can be killed in a write.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'

const prompt = readFileSync(0, 'utf8')
const hung = `${process.env.HOME}/hung`
const stages = {
    plan: () => console.log('Raise the price.\n```json planned-files\n["price.txt"]\n```'),
    build: () => writeFileSync(prompt.includes('secret recipe') ? '.env' : 'price.txt', '3\n'),
    fix() {
        if (!existsSync(hung)) {
            writeFileSync(hung, String(process.pid))
            setTimeout(() => {}, 60_000)
        } else if (prompt.includes('wanted 2, got 3')) {
            writeFileSync('price.txt', '2\n')
        }
    },
    review: () => console.log('```json reviewer-verdict\n{"verdict": "PASS"}\n```'),
}
stages[process.env.FLOWMCP_STAGE_KIND]()
