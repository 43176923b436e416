import { Play } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, failureOf, useAnswer } from '../api/client.ts'
import { asText, members, type JsonObject } from '../json/value.ts'
import { go } from '../shell/route.ts'
import { Button } from '../widgets/Button.tsx'
import { Dialog } from '../widgets/Dialog.tsx'
import { Choice, Labelled } from '../widgets/inputs.tsx'
import { SchemaForm } from '../widgets/SchemaForm.tsx'
import { Alert } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { count } from '../widgets/words.ts'
import { isDirty, saveAll, useDrafts, type Draft } from './drafts.tsx'
import { stemOf } from './paths.ts'

const lastInputs = new Map<string, JsonObject>()

export function RunDialog({ draft: { path, text }, onClose }: { draft: Draft; onClose: () => void }): ReactNode {
  const [action, setAction] = useState<string>()
  const [input, setInput] = useState(lastInputs.get(path) ?? {})
  const { data: checked, error } = useAnswer('check', { path, text, action }, { keepPreviousData: true })
  const unsaved = Object.values(useDrafts())
    .filter(isDirty)
    .map((draft) => draft.path)
  const task = useTask()
  if (!checked && !error) return null

  const schema = checked?.inputSchema
  const errors = checked?.diagnostics.filter((found) => found.severity === 'error') ?? []
  const refusal = {
    error: '',
    messages: errors.slice(0, 5).map((found) => found.message),
    fix: `Fix ${count(errors.length, 'error')} first. Click one in the list of problems to go there.`,
  }
  const run = (): void =>
    task.start(async () => {
      lastInputs.set(path, input)
      await saveAll()
      const known = Object.fromEntries(members(input).filter(([name]) => schema?.properties?.[name]))
      go({ run: (await ask('start', { path, action, input: known })).runId })
    })
  const actions = (
    <>
      {unsaved.length > 0 && <span className="muted grow">Saves {unsaved.join(', ')} first.</span>}
      <Button type="submit" tone="primary" icon={Play} isBusy={task.isBusy} disabled={!schema}>
        Start run
      </Button>
    </>
  )
  return (
    <Dialog title={`Run ${stemOf(path)}`} onClose={onClose} onSubmit={run} actions={actions}>
      {checked && checked.actions.length > 0 && (
        <Labelled label="Action">
          <Choice
            options={checked.actions}
            value={action}
            placeholder="Default"
            onChange={(it) => setAction(asText(it) || undefined)}
          />
        </Labelled>
      )}
      {schema && <SchemaForm schema={{ properties: {}, ...schema }} value={input} onChange={setInput} />}
      {schema && Object.keys(schema.properties ?? {}).length === 0 && <p className="muted">It takes no input.</p>}
      <Alert failure={error ? failureOf(error) : errors.length > 0 ? refusal : task.failure} />
    </Dialog>
  )
}
