import { useEffect, useState } from 'react'
import { ask } from '../api/client.ts'
import type { Checked } from '../api/types.ts'

const TYPING_PAUSE_MS = 60

/** What the checker says of a text. The last answer stands until the next is there. */
export function useCheck(path: string, text: string): { data?: Checked; error?: unknown; mutate: () => void } {
  const [state, setState] = useState<{ data?: Checked; error?: unknown }>({})
  const [attempt, setAttempt] = useState(0)
  const [firstText] = useState(text)
  useEffect(() => {
    let isCurrent = true
    const check = (): void =>
      void ask('check', { path, text }).then(
        (data) => isCurrent && setState({ data }),
        (error: unknown) => isCurrent && setState(({ data }) => ({ data, error })),
      )
    const timer = setTimeout(check, text === firstText ? 0 : TYPING_PAUSE_MS)
    // A sub-flow or an agent may have changed in another window.
    addEventListener('focus', check)
    return () => {
      isCurrent = false
      clearTimeout(timer)
      removeEventListener('focus', check)
    }
  }, [path, text, firstText, attempt])
  return { ...state, mutate: () => setAttempt(attempt + 1) }
}
