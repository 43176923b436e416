import { Eye, Play } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, useAnswer } from '../api/client.ts'
import type { Answers } from '../api/types.ts'
import type { JsonObject } from '../json/value.ts'
import { Button } from '../widgets/Button.tsx'
import { Output } from '../widgets/Output.tsx'
import { SchemaForm } from '../widgets/SchemaForm.tsx'
import { Alert, Pending } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { duration } from '../widgets/words.ts'

export function ToolPanel({ name }: { name: string }): ReactNode {
  const described = useAnswer('describe', { name })
  const [input, setInput] = useState<JsonObject>({})
  const [result, setResult] = useState<Answers['call'] & { ms: number }>()
  const task = useTask()
  const tool = described.data
  if (!tool) return <Pending of={described} />
  const call = (dryRun: boolean): void =>
    task.start(async () => {
      const start = performance.now()
      setResult(undefined)
      setResult({ ...(await ask('call', { name, input, dryRun })), ms: performance.now() - start })
    })
  const isReadOnly = tool.annotations.readOnlyHint
  return (
    <div className="page">
      <article className="tool stack">
        <header>
          <h2>{tool.name}</h2>
          <span className="badge">{tool.namespace}</span>
          <span className={`badge ${isReadOnly ? 'good' : 'warn'}`}>
            {isReadOnly ? 'Read-only' : 'May change things'}
          </span>
          {tool.keys.map((key) => (
            <span key={key.name} className={`badge ${key.set ? 'good' : 'bad'}`}>
              {key.name} is {key.set ? 'set' : 'missing'}
            </span>
          ))}
        </header>
        <p className="prose">{tool.description}</p>
        <Alert
          tone="warn"
          failure={tool.disabledReason ? { error: `Disabled: ${tool.disabledReason}`, fix: tool.fix } : null}
        />
        <div className="columns">
          <form className="card stack" onSubmit={(event) => (event.preventDefault(), call(false))}>
            <SchemaForm schema={tool.inputSchema} value={input} onChange={setInput} />
            <div className="row">
              <Button type="submit" tone="primary" icon={Play} isBusy={task.isBusy} disabled={!!tool.disabledReason}>
                Call
              </Button>
              <Button icon={Eye} title="Show the request without sending it" onClick={() => call(true)}>
                Dry run
              </Button>
              {result && <span className="muted">{duration(result.ms)}</span>}
            </div>
          </form>
          <div className="stack">
            <Alert failure={task.failure} />
            <Alert tone="warn" failure={result?.hint ? { error: result.hint } : null} />
            {result &&
              (result.dryRun ? (
                <Output title="Request" value={result.request ?? 'This tool sends no request.'} />
              ) : (
                <Output title="Result" value={result.content} />
              ))}
            <Output title="On the command line" value={tool.example} />
          </div>
        </div>
      </article>
    </div>
  )
}
