import { Plus, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask } from '../api/client.ts'
import type { Schema } from '../api/types.ts'
import type { JsonObject } from '../json/value.ts'
import { Button, IconButton, Tabs } from '../widgets/Button.tsx'
import { Dialog } from '../widgets/Dialog.tsx'
import { notify } from '../widgets/messages.tsx'
import { SchemaForm } from '../widgets/SchemaForm.tsx'
import { Alert } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { count } from '../widgets/words.ts'

const text = (title: string, description?: string): Schema => ({ type: 'string', title, description })
const name = text('Name', 'It ends the name of each of its tools.')
const WAYS = {
  Command: {
    pairs: { field: 'env', title: 'Environment', noun: 'variable' },
    schema: {
      required: ['name', 'command'],
      properties: {
        name,
        command: text('Program', 'Such as npx or uvx. It runs on this machine, with your rights.'),
        args: { type: 'array', items: { type: 'string' }, title: 'Arguments' },
        cwd: text('Working folder'),
      },
    },
  },
  URL: {
    pairs: { field: 'headers', title: 'Headers', noun: 'header' },
    schema: { required: ['name', 'url'], properties: { name, url: text('URL', 'Streamable HTTP, or the older SSE.') } },
  },
}

export function AddServer({ onClose }: { onClose: () => void }): ReactNode {
  const [way, setWay] = useState<keyof typeof WAYS>('Command')
  const [fields, setFields] = useState<JsonObject>({})
  const [rows, setRows] = useState<[string, string][]>([])
  const task = useTask()
  const { schema, pairs } = WAYS[way]
  const add = (): void =>
    task.start(async () => {
      const own = Object.fromEntries(Object.keys(schema.properties).map((field) => [field, fields[field]]))
      const added = await ask('add-server', {
        definition: { ...own, [pairs.field]: Object.fromEntries(rows.filter(([key]) => key)) },
      })
      notify(
        added.problem
          ? `Added ${added.name}. ${added.problem.fix ?? added.problem.error}`
          : `Added ${added.name}, with ${count(added.toolCount ?? 0, 'tool')}`,
      )
      onClose()
    })
  const actions = (
    <Button type="submit" tone="primary" isBusy={task.isBusy}>
      Connect and add
    </Button>
  )
  return (
    <Dialog title="Add an MCP server" onClose={onClose} onSubmit={add} actions={actions}>
      <Tabs names={['Command', 'URL']} chosen={way} onChoose={(next) => (setWay(next), setRows([]))} />
      <SchemaForm schema={schema} value={fields} onChange={setFields} />
      <fieldset className="stack">
        <legend>{pairs.title}</legend>
        {rows.map(([key, value], at) => (
          <div key={at} className="row">
            <input
              aria-label={`Name of ${pairs.noun}`}
              placeholder="Name"
              value={key}
              onChange={(event) => setRows(rows.with(at, [event.target.value, value]))}
            />
            <input
              aria-label={`Value of ${pairs.noun}`}
              placeholder="Value"
              autoComplete="off"
              value={value}
              onChange={(event) => setRows(rows.with(at, [key, event.target.value]))}
            />
            <IconButton icon={X} label={`Remove ${pairs.noun}`} onClick={() => setRows(rows.toSpliced(at, 1))} />
          </div>
        ))}
        <div className="row">
          <Button icon={Plus} onClick={() => setRows([...rows, ['', '']])}>
            Add {pairs.noun}
          </Button>
          <small className="muted">{'${NAME} stands for a key in ~/.flowmcp/.env.'}</small>
        </div>
      </fieldset>
      <Alert failure={task.failure} />
    </Dialog>
  )
}
