// What a person can do to a run. The page learns the outcome by following the run.

import { Ban, Check, Download, Play, RotateCcw, SkipForward, UserCheck, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, download, failureOf, useAnswer } from '../api/client.ts'
import type { RunState, Step, StepRow } from '../api/types.ts'
import { asObject, asText } from '../json/value.ts'
import { Button } from '../widgets/Button.tsx'
import { confirm, notify } from '../widgets/messages.tsx'
import { Alert } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { hasEnded } from './StateBadge.tsx'

export function RunActions({ runId, state }: { runId: string; state: RunState }): ReactNode {
  const attempt = (work: () => Promise<unknown>) => () =>
    void work().catch((cause: unknown) => notify(failureOf(cause).error))
  const resume = (retry?: boolean): (() => void) => attempt(() => ask('resume', { runId, retry }))
  const cancel = async (): Promise<void> => {
    const body = <p>It cannot be resumed afterwards. What it has done so far stays done.</p>
    if (await confirm({ title: 'Cancel this run?', body, action: 'Cancel the run' })) await ask('cancel', { runId })
  }
  return (
    <>
      <Button icon={Download} onClick={attempt(() => download('export', { runId }, `run-${runId}.json`))}>
        Export
      </Button>
      {!hasEnded(state) && (
        <Button icon={Ban} onClick={attempt(cancel)}>
          Cancel
        </Button>
      )}
      {state === 'interrupted' && (
        <Button tone="primary" icon={Play} onClick={resume()}>
          Resume
        </Button>
      )}
      {state === 'in-doubt' && (
        <>
          <Button icon={SkipForward} title="It took effect: go on without its result" onClick={resume(false)}>
            Skip step
          </Button>
          <Button icon={RotateCcw} title="It did not take effect: do it again" onClick={resume(true)}>
            Retry step
          </Button>
        </>
      )}
    </>
  )
}

export function Approval({ runId, row, known }: { runId: string; row: StepRow; known?: Step }): ReactNode {
  // While other branches run, the run's state does not list the question.
  const fetched = useAnswer('step', known ? null : { runId, seq: row.seq }).data?.step
  const [note, setNote] = useState('')
  const task = useTask()
  const step = known ?? fetched
  if (!step) return null
  const decide = (approved: boolean) => () =>
    task.start(() => ask('decide', { runId, step: step.step, approved, note }))
  return (
    <section aria-label={`Approval ${step.step}`}>
      <div className="approval">
        <UserCheck size={20} />
        <p className="grow">
          <b>{asText(asObject(step.input).message) || 'This run needs your approval'}</b>
          <small className="muted">{step.step}</small>
        </p>
        <input
          aria-label="Note"
          placeholder="Note (optional)"
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <Button icon={X} disabled={task.isBusy} onClick={decide(false)}>
          Reject
        </Button>
        <Button tone="primary" icon={Check} disabled={task.isBusy} onClick={decide(true)}>
          Approve
        </Button>
      </div>
      <Alert failure={task.failure} />
    </section>
  )
}
