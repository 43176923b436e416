import { Copy } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { format, type Json } from '../json/value.ts'
import { Button, IconButton } from './Button.tsx'
import { notify } from './messages.tsx'

/** A browser stalls on laying out megabytes. */
const SHOWN_AT_FIRST = 100_000
const DIFF_LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' }

/** Any value, always as text. */
export function Output({ title, value }: { title: string; value: Json | undefined }): ReactNode {
  const [isWhole, setIsWhole] = useState(false)
  const text = useMemo(() => (typeof value === 'string' ? value : format(value, '  ')), [value])
  const shown = isWhole ? text : text.slice(0, SHOWN_AT_FIRST)
  const copy = async (): Promise<void> => navigator.clipboard.writeText(text)
  const line = (it: string, at: number): ReactNode => (
    <span key={at} className={DIFF_LINES[it.charAt(0)]}>
      {it}
      {'\n'}
    </span>
  )
  return (
    <section className="output" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <IconButton
          icon={Copy}
          label="Copy"
          onClick={() =>
            void copy().then(
              () => notify('Copied'),
              () => notify('This browser allows no copying here'),
            )
          }
        />
      </header>
      <pre tabIndex={0} className={typeof value === 'string' ? undefined : 'json'}>
        {title.endsWith('.patch') && shown ? shown.split('\n').map(line) : shown || <i className="muted">empty</i>}
      </pre>
      {shown.length < text.length && (
        <Button tone="quiet" onClick={() => setIsWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </Button>
      )}
    </section>
  )
}
