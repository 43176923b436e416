import { useEffect, useState } from 'react'
import { ask } from '../api/client.ts'
import type { Progress, StepRow } from '../api/types.ts'
import { hasEnded } from './StateBadge.tsx'

const LIVE_MS = 200
const IDLE_MS = 700

export interface Followed {
  progress?: Progress
  steps: StepRow[]
  /** Whether older events are still being read. */
  isBehind: boolean
  error?: unknown
}

/** Follows a run until it ends, whichever process drives it. Each event is fetched once. */
export function useRun(runId: string): Followed {
  const [followed, setFollowed] = useState<Followed>({ steps: [], isBehind: true })
  useEffect(() => {
    const rows = new Map<string, StepRow>()
    let [after, open, isWanted] = [0, [] as StepRow[], true]

    /** Gives how long to wait before the next turn, if there is to be one. */
    async function turn(): Promise<number | undefined> {
      // In this order, the steps are never older than the state.
      const progress = await ask('progress', { runId })
      const stretch = await ask('steps', { runId, after, open })
      for (const row of stretch.steps) rows.set(row.step, { ...rows.get(row.step), ...row })
      const steps = stretch.after > after ? [...rows.values()] : undefined
      open = stretch.steps.filter((row) => row.state === 'open')
      after = stretch.after
      if (isWanted) setFollowed((before) => ({ progress, steps: steps ?? before.steps, isBehind: stretch.more }))
      if (stretch.more) return 0
      return hasEnded(progress.state) ? undefined : progress.state === 'running' ? LIVE_MS : IDLE_MS
    }
    async function follow(): Promise<void> {
      const wait = await turn().catch((error: unknown) => {
        setFollowed((before) => ({ ...before, error }))
        return 3 * IDLE_MS
      })
      if (wait !== undefined) setTimeout(() => isWanted && void follow(), wait)
    }
    void follow()
    return () => void (isWanted = false)
  }, [runId])
  return followed
}
