// What a view shows while it has nothing else.

import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { failureOf } from '../api/client.ts'
import type { Failure } from '../api/types.ts'
import { Advice } from './Advice.tsx'
import { Button } from './Button.tsx'

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon
  title: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon size={22} />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  )
}

export function Unavailable({ cause, retry }: { cause: unknown; retry: () => unknown }): ReactNode {
  const { error, fix } = failureOf(cause)
  return (
    <Empty icon={CircleAlert} title={error}>
      <p>{fix ?? 'Try again, or choose another page on the left.'}</p>
      <Button onClick={() => void retry()}>Try again</Button>
    </Empty>
  )
}

/** For an answer that has not come. */
export function Pending({ of }: { of: { error?: unknown; mutate: () => unknown } }): ReactNode {
  if (of.error) return <Unavailable cause={of.error} retry={() => of.mutate()} />
  return (
    <div className="empty late">
      <LoaderCircle className="spin" aria-label="Loading" />
    </div>
  )
}

/** In front of `name.rocketflow:12`, it only pushes the message out of sight. */
const FOLDER_OF_PLACE = /^\/\S*\/(?=[^/\s]+:\d+)/

interface AlertProps {
  failure?: Failure | null
  tone?: 'bad' | 'warn'
  children?: ReactNode
}

export function Alert({ failure, tone = 'bad', children }: AlertProps): ReactNode {
  if (!failure) return null
  const lines = failure.messages?.length ? failure.messages : [failure.error]
  return (
    <div className={`alert ${tone}`} role="alert">
      <CircleAlert size={16} />
      <div className="grow">
        {lines.map((line, at) => (
          <p key={at}>{line.replace(FOLDER_OF_PLACE, '')}</p>
        ))}
        {failure.fix && (
          <p className="muted">
            <Advice text={failure.fix} />
          </p>
        )}
      </div>
      {children ?? (failure.code && <code className="muted">{failure.code}</code>)}
    </div>
  )
}
