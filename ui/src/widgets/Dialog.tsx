import { X } from 'lucide-react'
import { useId, useLayoutEffect, useRef, type ReactNode } from 'react'
import { IconButton } from './Button.tsx'

interface Props {
  title: string
  children: ReactNode
  actions?: ReactNode
  isWide?: boolean
  onSubmit?: () => void
  /** Without it, the dialog cannot be dismissed. */
  onClose?: () => void
}

export function Dialog({ title, children, actions, isWide, onSubmit, onClose }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null)
  const id = useId()
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('input, select, textarea, [type=submit]')?.focus()
    return () => dialog?.close()
  }, [])
  const instead = (action?: () => void) => (event: { preventDefault: () => void }) => {
    event.preventDefault()
    action?.()
  }
  return (
    <dialog ref={ref} className={isWide ? 'wide nokey' : 'nokey'} aria-labelledby={id} onCancel={instead(onClose)}>
      <form onSubmit={instead(onSubmit)}>
        <header>
          <h2 id={id}>{title}</h2>
          {onClose && <IconButton icon={X} label="Close" onClick={onClose} />}
        </header>
        <div className="stack">{children}</div>
        {actions && <footer>{actions}</footer>}
      </form>
    </dialog>
  )
}
