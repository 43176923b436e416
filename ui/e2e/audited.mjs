import { execFileSync } from 'node:child_process'

const CONFIG = '.artifacts/projects/default/config.json'

/** A run that has changed a repository and checked it, and waits for approval. Gives its id. */
export function auditedRun({ home, read, write, flowmcp }) {
  write('../shop/price.txt', 'name=Desk\nprice=2\n')
  for (const words of [
    'init -q -b feature/price',
    'add .',
    '-c user.name=T -c user.email=t@example.com commit -qm Start',
  ]) {
    execFileSync('git', words.split(' '), { cwd: `${home}/shop`, env: { HOME: home, PATH: process.env.PATH } })
  }
  flowmcp('project', 'init', '../shop', '--enable-writes', '--check', 'unit=cat price.txt')
  const config = JSON.parse(read(CONFIG))
  const args = ['-e', 'fs.writeFileSync("price.txt", "name=Desk\\nprice=3\\n"); console.log("Raised")']
  config.executionBackends.raiser = { type: 'command', command: process.execPath, args }
  write(CONFIG, JSON.stringify(config))
  const stages = [
    { id: 'build', kind: 'build', executor: 'raiser' },
    { id: 'check', kind: 'check', executor: 'shell-check' },
    { id: 'approval', kind: 'approval' },
  ]
  const request = {
    goal: 'Raise the price',
    workspace: '../shop',
    projectId: 'default',
    dryRun: false,
    allowWrites: true,
    stages,
  }
  write('raise.stages.json', JSON.stringify(request))
  return flowmcp('flow', 'run', 'raise.stages.json').runId
}
