import { Activity } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useAnswer } from '../api/client.ts'
import { href } from '../shell/route.ts'
import { Button, Tabs } from '../widgets/Button.tsx'
import { Empty, Pending } from '../widgets/states.tsx'
import { duration, moment } from '../widgets/words.ts'
import { hasEnded, StateBadge } from './StateBadge.tsx'

const FILTERS = ['All', 'Running', 'Waiting', 'Interrupted', 'Failed', 'Completed'] as const
const PAGE = 100

export function RunList(): ReactNode {
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>('All')
  const [limit, setLimit] = useState(PAGE)
  const state = filter === 'All' ? undefined : filter.toLowerCase()
  const listing = useAnswer('runs', { state, limit }, { refreshInterval: 1500, keepPreviousData: true })
  const runs = listing.error ? undefined : listing.data?.runs
  return (
    <>
      <header className="bar">
        <h1 className="grow">Runs</h1>
        <Tabs names={FILTERS} chosen={filter} onChoose={setFilter} />
      </header>
      {!runs ? (
        <Pending of={listing} />
      ) : runs.length === 0 ? (
        <Empty icon={Activity} title={state ? `No ${state} runs` : 'No runs yet'}>
          <p>
            <a href={href({ view: 'flows' })}>Open a flow</a> and press Run. Runs from the command line and from
            triggers show here too.
          </p>
        </Empty>
      ) : (
        <div className="page stack">
          <table className="list">
            <thead>
              <tr>
                <th>Flow</th>
                <th>State</th>
                <th>Started</th>
                <th>Duration</th>
                <th>Trigger</th>
                <th>Run</th>
              </tr>
            </thead>
            <tbody>
              {runs.map(({ runId, flow, state, startedAt, updatedAt, labels }) => (
                <tr key={runId}>
                  <td>
                    <a href={href({ run: runId })}>{flow}</a>
                  </td>
                  <td>
                    <StateBadge status={state} />
                  </td>
                  <td>{moment(startedAt)}</td>
                  <td>{hasEnded(state) && duration(Date.parse(updatedAt) - Date.parse(startedAt))}</td>
                  <td>{labels?.trigger}</td>
                  <td>
                    <code>{runId}</code>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {runs.length === limit && <Button onClick={() => setLimit(limit + PAGE)}>Show older runs</Button>}
        </div>
      )}
    </>
  )
}
