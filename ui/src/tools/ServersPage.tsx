import { Plug, Plus, Server as ServerIcon, Trash2, Wrench } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, useAnswer } from '../api/client.ts'
import type { Server } from '../api/types.ts'
import { go } from '../shell/route.ts'
import { Button, IconButton } from '../widgets/Button.tsx'
import { confirm, notify } from '../widgets/messages.tsx'
import { Alert, Empty, Pending } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { count } from '../widgets/words.ts'
import { AddServer } from './AddServer.tsx'

export function ServersPage(): ReactNode {
  const listing = useAnswer('servers')
  const [isAdding, setIsAdding] = useState(false)
  if (!listing.data) return <Pending of={listing} />
  const { servers } = listing.data
  const add = (
    <Button tone="primary" icon={Plus} onClick={() => setIsAdding(true)}>
      Add server
    </Button>
  )
  const refresh = (): Promise<unknown> => listing.mutate()
  return (
    <>
      <header className="bar">
        <h1 className="grow">MCP servers</h1>
        {servers.length > 0 && add}
      </header>
      {servers.length === 0 ? (
        <Empty icon={ServerIcon} title="No servers yet">
          <p>
            Add one, and its tools join the catalog. <code>flowmcp server import</code> takes those of your other
            programs.
          </p>
          {add}
        </Empty>
      ) : (
        <div className="page stack">
          {servers.map((server) => (
            <ServerCard key={server.name} server={server} onChange={refresh} />
          ))}
        </div>
      )}
      {isAdding && <AddServer onClose={() => (setIsAdding(false), void refresh())} />}
    </>
  )
}

function ServerCard({ server, onChange }: { server: Server; onChange: () => Promise<unknown> }): ReactNode {
  const { name, transport, target, revision, toolCount, keys, problem } = server
  const task = useTask()
  const test = (): void =>
    task.start(async () => {
      const { servers } = await ask('test-server', { name })
      notify(`${name} answers, with ${count(servers[0]?.toolCount ?? 0, 'tool')}`)
      await onChange()
    })
  const remove = async (): Promise<void> => {
    const body = <p>Its settings and login are deleted, and flows that use its tools will stop working.</p>
    if (await confirm({ title: `Remove ${name}?`, body, action: 'Remove' }))
      task.start(() => ask('remove-server', { name }).then(onChange))
  }
  return (
    <section className="card stack server" aria-label={name}>
      <div className="row">
        <span className="emblem">
          <ServerIcon size={18} />
        </span>
        <div className="grow clip">
          <div className="row">
            <h2>{name}</h2>
            {transport && <span className="badge">{transport}</span>}
            {revision && <span className="badge">MCP {revision}</span>}
            {keys.map((key) => (
              <span key={key} className="badge">
                {key}
              </span>
            ))}
          </div>
          <code className="muted" title={target ?? undefined}>
            {target}
          </code>
        </div>
        {toolCount !== null && (
          <Button icon={Wrench} onClick={() => go({ view: 'tools', server: name })}>
            {count(toolCount, 'tool')}
          </Button>
        )}
        <Button icon={Plug} isBusy={task.isBusy} onClick={test}>
          Test
        </Button>
        <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => void remove()} />
      </div>
      <Alert failure={task.failure ?? problem} />
    </section>
  )
}
