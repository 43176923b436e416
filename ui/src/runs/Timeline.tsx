import { useVirtualizer } from '@tanstack/react-virtual'
import { LoaderCircle } from 'lucide-react'
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import type { Progress, StepRow } from '../api/types.ts'
import { count, duration } from '../widgets/words.ts'
import { hasEnded, LOOKS, StateIcon, statusOf } from './StateBadge.tsx'

const ROW_HEIGHT = 30
const TICKS = [0, 0.25, 0.5, 0.75]

interface Props {
  steps: StepRow[]
  progress: Progress
  startedAt: string
  isBehind: boolean
  chosen?: string
  onChoose: (step?: string) => void
}

export function Timeline({
  steps,
  progress: { state, updatedAt },
  startedAt,
  isBehind,
  chosen,
  onChoose,
}: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(true)
  const rows = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  })
  const isLive = state === 'running'
  useEffect(() => {
    if (isLive && isAtEnd.current) scroller.current?.scrollTo(0, steps.length * ROW_HEIGHT)
  }, [isLive, steps.length])

  const start = Date.parse(startedAt)
  const span = Math.max(
    1,
    (isLive || state === 'waiting' ? Date.now() : Date.parse(updatedAt)) - start,
    Date.parse(steps.at(-1)?.startedAt ?? startedAt) - start,
  )
  const percent = (ms: number): string => `${Math.min(100, (100 * ms) / span)}%`
  const onKeyDown = (event: KeyboardEvent): void => {
    const from = steps.findIndex((row) => row.step === chosen)
    const to = { ArrowDown: from + 1, ArrowUp: from - 1, Home: 0, End: steps.length - 1 }[event.key]
    if (to === undefined || !steps[to]) return
    event.preventDefault()
    onChoose(steps[to].step)
    rows.scrollToIndex(to)
  }
  return (
    <section className="timeline">
      <header className="step">
        <span className="row">
          {count(steps.length, 'step')}
          {isBehind && <LoaderCircle size={13} className="spin" aria-label="Loading" />}
        </span>
        <span className="track">
          {TICKS.map((tick) => (
            <span key={tick}>{tick ? duration(tick * span) : 0}</span>
          ))}
        </span>
        <span className="took">Duration</span>
      </header>
      <div
        ref={scroller}
        className="scroll"
        role="listbox"
        aria-label="Steps"
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: it }) =>
          (isAtEnd.current = it.scrollHeight - it.scrollTop - it.clientHeight < ROW_HEIGHT)
        }
      >
        {steps.length === 0 && hasEnded(state) && !isBehind && (
          <p className="muted">This run only computed. Tools, scripts, agents and approvals show here as steps.</p>
        )}
        <div style={{ height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start: top }) => {
            const row = steps[index]
            if (!row) return null
            const status = statusOf(row, state)
            const offset = Date.parse(row.startedAt) - start
            return (
              <div
                key={index}
                className="step"
                role="option"
                aria-selected={row.step === chosen}
                style={{ height: ROW_HEIGHT, top }}
                onClick={() => onChoose(row.step === chosen ? undefined : row.step)}
              >
                <span className="row" title={status}>
                  <StateIcon status={status} />
                  <span className="clip">
                    <b>{row.step}</b> <span className="muted">{row.name ?? row.kind}</span>
                  </span>
                </span>
                <span className="track">
                  <i
                    className={LOOKS[status][0]}
                    style={{
                      left: percent(offset),
                      width: percent(Math.min(span - offset, row.durationMs ?? Infinity)),
                    }}
                  />
                </span>
                <span className="took">{row.durationMs === undefined ? status : duration(row.durationMs)}</span>
              </div>
            )
          })}
        </div>
      </div>
    </section>
  )
}
