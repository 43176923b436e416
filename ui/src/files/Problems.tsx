import { ChevronDown, ChevronUp, CircleAlert, CircleCheck, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { failureOf } from '../api/client.ts'
import type { Checked, Diagnostic } from '../api/types.ts'
import { Advice } from '../widgets/Advice.tsx'
import { Alert } from '../widgets/states.tsx'
import { count } from '../widgets/words.ts'

const MOST_SHOWN = 200

interface Props {
  path: string
  check: { data?: Checked; error?: unknown }
  /** False for a file that is checked only with those that use it. */
  isChecked: boolean
  onShow: (found: Diagnostic) => void
}

export function Problems({ path, check, isChecked, onShow }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(true)
  if (check.error) return <Alert failure={failureOf(check.error)} />
  const all = (check.data?.diagnostics ?? []).toSorted((a, b) => a.severity.localeCompare(b.severity))
  const errors = all.filter((found) => found.severity === 'error').length
  const Chevron = isOpen ? ChevronDown : ChevronUp
  return (
    <section className="problems" aria-label="Problems">
      {all.length === 0 ? (
        <p className="summary">
          {isChecked ? (
            <>
              <CircleCheck size={15} className="good" />
              No problems
            </>
          ) : (
            'This file is checked with the flows that use it.'
          )}
        </p>
      ) : (
        <button type="button" className="summary" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
          {errors > 0 && (
            <>
              <CircleAlert size={15} className="bad" />
              {count(errors, 'error')}
            </>
          )}
          {errors < all.length && (
            <>
              <TriangleAlert size={15} className="warn" />
              {count(all.length - errors, 'warning')}
            </>
          )}
          <span className="grow" />
          <Chevron size={15} />
        </button>
      )}
      {isOpen && all.length > 0 && (
        <div className="rows">
          {all.slice(0, MOST_SHOWN).map((found, at) => (
            <button key={at} type="button" className="item" onClick={() => onShow(found)}>
              {found.severity === 'error' ? (
                <CircleAlert size={14} className="bad" />
              ) : (
                <TriangleAlert size={14} className="warn" />
              )}
              <span className="grow">
                {found.message}.{' '}
                <span className="muted">
                  <Advice text={found.fix} />
                </span>
              </span>
              <code className="muted">
                {found.file === path ? (found.node ?? `line ${found.line}`) : found.file} · {found.rule}
              </code>
            </button>
          ))}
        </div>
      )}
    </section>
  )
}
