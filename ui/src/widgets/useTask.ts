import { useState } from 'react'
import { failureOf } from '../api/client.ts'
import type { Failure } from '../api/types.ts'

export interface Task {
  isBusy: boolean
  failure?: Failure
  start: (work: () => Promise<unknown>) => void
}

/** Work that a button starts, and how it went. */
export function useTask(): Task {
  const [state, setState] = useState<Omit<Task, 'start'>>({ isBusy: false })
  const start = (work: () => Promise<unknown>): void => {
    if (state.isBusy) return
    setState({ isBusy: true })
    work().then(
      () => setState({ isBusy: false }),
      (cause: unknown) => setState({ isBusy: false, failure: failureOf(cause) }),
    )
  }
  return { ...state, start }
}
