import { Panel, ReactFlowProvider, useReactFlow } from '@xyflow/react'
import { MousePointerClick, Network } from 'lucide-react'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import type { Checked, Diagnostic, Language } from '../api/types.ts'
import type { Edit } from '../files/drafts.tsx'
import { parse } from '../json/value.ts'
import { Button } from '../widgets/Button.tsx'
import { Empty } from '../widgets/states.tsx'
import { useKeys } from '../widgets/useKeys.ts'
import { Canvas, FITTING, type Editing, type Selection } from './Canvas.tsx'
import { facesOf } from './faces.ts'
import { Inspector } from './Inspector.tsx'
import { layOut, placesOf } from './layout.ts'
import { openLinked } from './links.ts'
import {
  connect,
  extract,
  insert,
  isGraph,
  move,
  positionOf,
  remove,
  type Change,
  type Graph,
  type Point,
} from './model.ts'
import type { Mark } from './NodeCard.tsx'
import { DRAGGED, Palette } from './Palette.tsx'
import { useClipboard } from './useClipboard.ts'

interface Props {
  path: string
  graph: Graph
  language: Language
  checked: Checked
  edit: Edit
  /** The problem to go to. */
  focus?: Diagnostic
  problems: ReactNode
}

export function GraphEditor(props: Props): ReactNode {
  return (
    <ReactFlowProvider>
      <Workbench {...props} />
    </ReactFlowProvider>
  )
}

function Workbench({ path, graph, language, checked, edit, focus, problems }: Props): ReactNode {
  const flow = useReactFlow()
  const stage = useRef<HTMLDivElement>(null)
  const [selection, setSelection] = useState<Selection>(new Set())
  const faces = useMemo(() => facesOf(graph, language, checked), [graph, language, checked])
  const places = useMemo(() => placesOf(graph, faces), [graph, faces])
  const found = useMemo(
    () =>
      Map.groupBy(
        checked.diagnostics.filter(({ file }) => file === path),
        ({ node }) => node ?? '',
      ),
    [checked, path],
  )
  const marks = useMemo(() => new Map([...found].map(([id, all]) => [id, markOf(all)])), [found])
  const chosen = [...selection].flatMap((id) => faces.get(id) ?? [])

  const apply = (change: Change, topic?: string): void =>
    edit((value) => (isGraph(value) ? change(value) : value), topic)
  const showAll = (): void => void flow.fitView({ ...FITTING, duration: 200 })
  const arrange = (): void => {
    apply((now) => move(now, layOut(now, faces)))
    requestAnimationFrame(showAll)
  }

  /** Right of the selection, or else in the middle of the view; and lower, if a node is there. */
  const freePlace = (): Point => {
    const { left = 0, top = 0, width = 0, height = 0 } = stage.current?.getBoundingClientRect() ?? {}
    const middle = flow.screenToFlowPosition({ x: left + width / 2 - 110, y: top + height / 3 })
    const last = places.get(chosen.at(-1)?.node.id ?? '')
    const at = last
      ? { x: last.x + 290, y: last.y }
      : { x: Math.round(middle.x / 10) * 10, y: Math.round(middle.y / 10) * 10 }
    const covers = ([id, { x, y }]: [string, Point]): boolean =>
      Math.abs(x - at.x) < 240 && at.y > y - 130 && at.y < y + (faces.get(id)?.height ?? 0) + 30
    while ([...places].some(covers)) at.y += 20
    const corner = flow.flowToScreenPosition({ x: at.x + 240, y: at.y + 130 })
    const { x, y, zoom } = flow.getViewport()
    void flow.setViewport({
      x: x - Math.max(0, corner.x - left - width),
      y: y - Math.max(0, corner.y - top - height),
      zoom,
    })
    return at
  }
  const add = (part: Graph, at = freePlace()): void => {
    const own = placesOf(part, facesOf(part, language, checked))
    const corner = (axis: 'x' | 'y'): number => Math.min(...[...own.values()].map((point) => point[axis]))
    const [dx, dy] = [at.x - corner('x'), at.y - corner('y')]
    const placed = move(part, new Map([...own].map(([id, { x, y }]) => [id, { x: x + dx, y: y + dy }])))
    apply((now) => {
      const next = insert(move(now, places), placed)
      setSelection(new Set(next.nodes.slice(now.nodes.length).map(({ id }) => id)))
      return next
    })
  }
  const selected = (): Graph => extract(move(graph, places), selection)
  const editing: Editing = {
    // Nodes that were only laid out would shift, so they get positions too.
    onMove: (to) =>
      apply((now) => move(now.nodes.every(positionOf) ? now : move(now, places), to), `move ${[...to.keys()].join()}`),
    onConnect: (wire) => apply((now) => connect(now, wire)),
    onRemove: (keys) => apply((now) => remove(now, keys)),
    onDrop: (event, { x, y }) => {
      const part = parse(event.dataTransfer.getData(DRAGGED))
      if (isGraph(part)) add(part, { x: x - 30, y: y - 20 })
    },
  }

  useClipboard(selected, () => editing.onRemove(selection), add)
  useKeys({
    'mod+a': () => setSelection(new Set(faces.keys())),
    'mod+d': () => chosen.length > 0 && add(selected()),
    escape: () => setSelection(new Set()),
    l: arrange,
    f: showAll,
  })
  useEffect(() => {
    if (!focus?.node) return
    setSelection(new Set([focus.node]))
    void flow.fitView({ nodes: [{ id: focus.node }], maxZoom: Math.max(flow.getZoom(), 0.8), duration: 200 })
  }, [focus, flow])

  return (
    <div className="workbench">
      <Palette language={language} onAdd={add} />
      <div className="stage">
        <div ref={stage} className="canvas">
          <Canvas
            {...{ graph, faces, places, marks, selection, editing }}
            onSelect={setSelection}
            onOpen={(id) => openLinked(path, faces.get(id))}
          >
            {faces.size > 0 && (
              <Panel position="top-right">
                <Button icon={Network} onClick={arrange}>
                  Lay out
                </Button>
              </Panel>
            )}
          </Canvas>
          {faces.size === 0 && (
            <Empty icon={MousePointerClick} title="An empty canvas">
              <p>
                Click {graph.type === 'sub' ? 'Input' : 'Start'} in the palette, or drag it here. Then join the orange
                handles for the order of steps, and the blue ones for data.
              </p>
            </Empty>
          )}
        </div>
        {problems}
      </div>
      <Inspector {...{ path, graph, language, checked, faces, chosen, found, apply }} onSelect={setSelection} />
    </div>
  )
}

function markOf(found: Diagnostic[]): Mark {
  const tone = found.some(({ severity }) => severity === 'error') ? 'bad' : 'warn'
  return { tone, text: String(found.length), detail: found.map(({ message }) => message).join('\n') }
}
