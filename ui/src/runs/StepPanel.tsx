import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useAnswer } from '../api/client.ts'
import type { RunState, StepRow } from '../api/types.ts'
import { asObject, asText } from '../json/value.ts'
import { IconButton } from '../widgets/Button.tsx'
import { Output } from '../widgets/Output.tsx'
import { Alert, Pending } from '../widgets/states.tsx'
import { duration, moment } from '../widgets/words.ts'
import { StateBadge, statusOf } from './StateBadge.tsx'

interface Props {
  runId: string
  row: StepRow
  state: RunState
  onClose: () => void
}

export function StepPanel({ runId, row, state, onClose }: Props): ReactNode {
  const isOpen = row.state === 'open'
  const detail = useAnswer(
    'step',
    { runId, seq: row.seq },
    { refreshInterval: (last) => (isOpen || last?.step.state === 'open' ? 500 : 0) },
  )
  const { step, notes = [] } = detail.data ?? {}
  return (
    <>
      <header>
        <h2 className="clip grow" title={row.step}>
          {row.step}
        </h2>
        <StateBadge status={statusOf(row, state)} />
        <IconButton icon={X} label="Back to the run" onClick={onClose} />
      </header>
      <div className="stack" key={row.seq}>
        <dl className="facts">
          <dt>Kind</dt>
          <dd>{row.kind}</dd>
          {row.name && (
            <>
              <dt>Name</dt>
              <dd>{row.name}</dd>
            </>
          )}
          <dt>Started</dt>
          <dd>{moment(row.startedAt)}</dd>
          {row.durationMs !== undefined && (
            <>
              <dt>Duration</dt>
              <dd>{duration(row.durationMs)}</dd>
            </>
          )}
        </dl>
        <Alert failure={row.error} />
        {step ? <Output title="Input" value={step.input} /> : <Pending of={detail} />}
        {step?.state === 'finished' && <Output title="Output" value={step.output} />}
        {notes.map(({ seq, type, data }) => {
          const { path, text } = asObject(data)
          return <Output key={seq} title={asText(path) || type} value={path ? text : data} />
        })}
      </div>
    </>
  )
}
