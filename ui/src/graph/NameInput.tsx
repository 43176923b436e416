import { useState, type ReactNode } from 'react'
import { notify } from '../widgets/messages.tsx'

interface Props {
  name: string
  label?: string
  isTaken: (name: string) => boolean
  onRename: (name: string) => void
}

/** A name that edges refer to. It changes only when the typing is done, so it never passes through another's. */
export function NameInput({ name, label, isTaken, onRename }: Props): ReactNode {
  const [draft, setDraft] = useState<string>()
  const finish = (): void => {
    const wanted = draft?.trim()
    setDraft(undefined)
    if (!wanted || wanted === name) return
    if (isTaken(wanted)) notify(`The name "${wanted}" is taken`)
    else onRename(wanted)
  }
  return (
    <input
      aria-label={label}
      spellCheck={false}
      value={draft ?? name}
      onChange={(event) => setDraft(event.target.value)}
      onBlur={finish}
      onKeyDown={(event) =>
        (event.key === 'Enter' || (event.key === 's' && (event.ctrlKey || event.metaKey))) && finish()
      }
    />
  )
}
