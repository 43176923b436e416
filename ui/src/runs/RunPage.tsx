import { ArrowLeft, Pencil } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { failureOf, useAnswer } from '../api/client.ts'
import type { Opening, Progress } from '../api/types.ts'
import { go } from '../shell/route.ts'
import { Button, IconButton, Tabs } from '../widgets/Button.tsx'
import { FileBrowser } from '../widgets/FileBrowser.tsx'
import { Output } from '../widgets/Output.tsx'
import { Alert, Pending } from '../widgets/states.tsx'
import { duration, moment } from '../widgets/words.ts'
import { Approval, RunActions } from './controls.tsx'
import { RunGraph } from './RunGraph.tsx'
import { hasEnded, StateBadge } from './StateBadge.tsx'
import { StepPanel } from './StepPanel.tsx'
import { Timeline } from './Timeline.tsx'
import { useRun } from './useRun.ts'

export function RunPage({ runId }: { runId: string }): ReactNode {
  const opening = useAnswer('run', { runId }, { revalidateOnFocus: false })
  const { progress, steps, isBehind, error } = useRun(runId)
  const [chosen, setChosen] = useState<string>()
  const [tab, setTab] = useState<'Timeline' | 'Checks and diff'>('Timeline')
  const step = useMemo(() => steps.find((row) => row.step === chosen), [steps, chosen])
  const run = opening.data
  if (!run || !progress) return <Pending of={{ error: opening.error ?? error, mutate: opening.mutate }} />
  const { state, waiting = [] } = progress
  const approvals = steps.filter((row) => row.state === 'open' && row.kind === 'approval' && !hasEnded(state))
  const choose = (node?: string): void => setChosen(steps.findLast((row) => row.outerNode === node)?.step)
  return (
    <>
      <header className="bar">
        <IconButton icon={ArrowLeft} label="All runs" onClick={() => go({ view: 'runs' })} />
        <h1 className="clip">{run.flow}</h1>
        <StateBadge status={state} />
        <span className="grow" />
        {run.language === 'stages' && <Tabs names={['Timeline', 'Checks and diff']} chosen={tab} onChoose={setTab} />}
        {run.path && run.language !== 'stages' && (
          <Button icon={Pencil} onClick={() => go({ file: run.path ?? '' })}>
            Edit flow
          </Button>
        )}
        <RunActions runId={run.runId} state={state} />
      </header>
      <Alert
        failure={error ? failureOf(error) : progress.problem}
        tone={error || state === 'failed' ? 'bad' : 'warn'}
      />
      {approvals.length > 0 && (
        <div className="approvals">
          {approvals.slice(0, 20).map((row) => (
            <Approval key={row.step} runId={run.runId} row={row} known={waiting.find((it) => it.step === row.step)} />
          ))}
        </div>
      )}
      {tab === 'Timeline' ? (
        <div className="run">
          <div className="stage">
            {run.path && run.language === 'graph' && (
              <RunGraph
                path={run.path}
                startedAt={run.startedAt}
                steps={steps}
                progress={progress}
                node={step?.outerNode}
                onChoose={choose}
              />
            )}
            <Timeline {...{ steps, progress, isBehind, chosen }} startedAt={run.startedAt} onChoose={setChosen} />
          </div>
          <aside className="inspector" aria-label="Details">
            {step ? (
              <StepPanel runId={run.runId} row={step} state={state} onClose={() => setChosen(undefined)} />
            ) : (
              <Overview run={run} progress={progress} />
            )}
          </aside>
        </div>
      ) : (
        <Evidence runId={run.runId} isLive={!hasEnded(state)} />
      )}
    </>
  )
}

function Overview({
  run,
  progress: { state, content, head, updatedAt },
}: {
  run: Opening
  progress: Progress
}): ReactNode {
  return (
    <>
      <header>
        <h2>Run</h2>
        <code className="muted">{run.runId}</code>
      </header>
      <div className="stack">
        {(state === 'completed' || content !== null) && <Output title="Result" value={content} />}
        <Output title="Input" value={run.input} />
        <dl className="facts">
          <dt>Started</dt>
          <dd>{moment(run.startedAt)}</dd>
          {hasEnded(state) && (
            <>
              <dt>Duration</dt>
              <dd>{duration(Date.parse(updatedAt) - Date.parse(run.startedAt))}</dd>
            </>
          )}
          <dt>File</dt>
          <dd>{run.path ?? run.file}</dd>
          {head && (
            <>
              <dt>Head hash</dt>
              <dd>
                <code>{head}</code>
              </dd>
            </>
          )}
        </dl>
        <p className="muted">Select a step to see its input and output.</p>
      </div>
    </>
  )
}

function Evidence({ runId, isLive }: { runId: string; isLive: boolean }): ReactNode {
  const evidence = useAnswer('evidence', { runId }, { refreshInterval: isLive ? 1000 : 0 })
  const files = evidence.data?.files
  if (!files) return <Pending of={evidence} />
  return (
    <div className="page fill">
      {files.length > 0 ? (
        <FileBrowser files={files} first={files.findLast(({ path }) => path.endsWith('diff.patch'))} />
      ) : (
        <p className="muted">This run has no check log and no diff yet.</p>
      )}
    </div>
  )
}
