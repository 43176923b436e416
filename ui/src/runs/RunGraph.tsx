// A run on its flow's graph, as the file is now.

import { Panel, ReactFlowProvider } from '@xyflow/react'
import { useMemo, type ReactNode } from 'react'
import { useAnswer } from '../api/client.ts'
import type { Progress, RunState, StepRow } from '../api/types.ts'
import { Canvas } from '../graph/Canvas.tsx'
import { facesOf, type Faces } from '../graph/faces.ts'
import { placesOf } from '../graph/layout.ts'
import { isGraph } from '../graph/model.ts'
import type { Mark } from '../graph/NodeCard.tsx'
import { parse } from '../json/value.ts'
import { duration, titleOf } from '../widgets/words.ts'
import { LOOKS, statusOf } from './StateBadge.tsx'

interface Props {
  path: string
  startedAt: string
  steps: StepRow[]
  progress: Progress
  node?: string
  onChoose: (node?: string) => void
}

export function RunGraph({ path, startedAt, steps, progress: { state, fault }, node, onChoose }: Props): ReactNode {
  const language = useAnswer('language').data
  const text = useAnswer('read', { path }).data?.text
  const checked = useAnswer('check', text === undefined ? null : { path, text }).data
  const modified = useAnswer('files').data?.files.find((file) => file.path === path)?.modified
  const drawing = useMemo(() => {
    const graph = parse(text ?? '')
    if (!isGraph(graph) || !language || !checked) return undefined
    const faces = facesOf(graph, language, checked)
    return { graph, faces, places: placesOf(graph, faces) }
  }, [text, language, checked])
  const failed = fault?.node
  const marks = useMemo(
    () => marksOf(drawing?.faces ?? new Map(), steps, state, failed),
    [drawing, steps, state, failed],
  )
  const selection = useMemo(() => new Set(node ? [node] : []), [node])
  return (
    <div className="canvas">
      {drawing && (
        <ReactFlowProvider>
          <Canvas
            {...drawing}
            marks={marks}
            selection={selection}
            onSelect={(change) => onChoose([...change(selection)].findLast((id) => drawing.faces.has(id)))}
          >
            {modified && Date.parse(modified) > Date.parse(startedAt) && (
              <Panel position="top-left">
                <span className="badge warn">The file has changed since this run started</span>
              </Panel>
            )}
          </Canvas>
        </ReactFlowProvider>
      )}
    </div>
  )
}

function marksOf(faces: Faces, steps: StepRow[], run: RunState, failed?: string): Map<string, Mark> {
  const marks = new Map<string, Mark>()
  for (const [node, rows] of Map.groupBy(steps, (row) => row.outerNode)) {
    const telling = rows.find((row) => row.state === 'open') ?? rows.at(-1)
    if (!telling) continue
    const status = statusOf(telling, run)
    const total = duration(rows.reduce((sum, row) => sum + Number(row.durationMs ?? 0), 0))
    const times = rows.length > 1 ? `${rows.length.toLocaleString()} × · ` : ''
    marks.set(node, {
      tone: LOOKS[status][0],
      text: times + (status === 'finished' ? total : titleOf(status)),
      detail: telling.error?.error,
    })
  }
  if (failed && faces.has(failed) && !marks.has(failed)) marks.set(failed, { tone: 'bad', text: 'Failed' })
  return marks
}
