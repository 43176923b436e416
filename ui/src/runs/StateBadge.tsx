import { Ban, Check, CircleHelp, Clock, LoaderCircle, Pause, SkipForward, X, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RunState, Step } from '../api/types.ts'
import type { Mark } from '../graph/NodeCard.tsx'
import { titleOf } from '../widgets/words.ts'

export type Status = RunState | Exclude<Step['state'], 'open'>

export const LOOKS: Record<Status, [Mark['tone'], LucideIcon]> = {
  running: ['busy', LoaderCircle],
  waiting: ['warn', Clock],
  interrupted: ['warn', Pause],
  'in-doubt': ['warn', CircleHelp],
  completed: ['good', Check],
  finished: ['good', Check],
  failed: ['bad', X],
  cancelled: ['idle', Ban],
  skipped: ['idle', SkipForward],
}

export const hasEnded = (state: RunState): boolean => ['completed', 'failed', 'cancelled'].includes(state)

/** A step without a result shares its run's fate. */
export function statusOf({ state, kind }: Step, run: RunState): Status {
  if (state !== 'open') return state
  return hasEnded(run) ? 'cancelled' : kind === 'approval' ? 'waiting' : run
}

export function StateIcon({ status }: { status: Status }): ReactNode {
  const [tone, Icon] = LOOKS[status]
  return <Icon size={13} strokeWidth={2.6} className={status === 'running' ? `${tone} spin` : tone} />
}

export function StateBadge({ status }: { status: Status }): ReactNode {
  return (
    <span className={`badge ${LOOKS[status][0]}`}>
      <StateIcon status={status} />
      {titleOf(status)}
    </span>
  )
}
