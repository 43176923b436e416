// Draws a graph. Without `editing`, it can only be looked at.

import {
  Background,
  Controls,
  MiniMap,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type Connection,
  type Edge,
  type EdgeChangeset,
  type NodeChangeset,
  type OnConnectEnd,
  type ReactFlowProps,
} from '@xyflow/react'
import { useCallback, useMemo, useState, type DragEvent, type ReactNode } from 'react'
import { notify } from '../widgets/messages.tsx'
import { objection, type Face, type Faces } from './faces.ts'
import { edgesOf, isExec, isInput, keyOf, type Graph, type Point, type Wire } from './model.ts'
import { NodeCard, type CardNode, type Mark } from './NodeCard.tsx'

const NODE_TYPES = { card: NodeCard }
const DOT = 12
/** From further away no text can be read, so none is painted. */
const FAR_ZOOM = 0.25
const GRID: [number, number] = [10, 10]
const DELETE_KEYS = ['Delete', 'Backspace']
/** Of a larger graph, only the nodes in view are drawn. */
const MOST_DRAWN = 60
/** A wider or taller graph opens at its left end, since the whole of it could not be read. */
const READABLE = { x: 1300, y: 1000 }
export const FITTING = { maxZoom: 1, padding: '28px' } as const

export type Selection = ReadonlySet<string>

export interface Editing {
  onMove: (places: Map<string, Point>) => void
  onConnect: (wire: Wire) => void
  onRemove: (keys: Selection) => void
  onDrop: (event: DragEvent, at: Point) => void
}

interface Props {
  graph: Graph
  faces: Faces
  places: ReadonlyMap<string, Point>
  marks: ReadonlyMap<string, Mark>
  /** The ids of nodes and the keys of edges. */
  selection: Selection
  onSelect: (change: (selection: Selection) => Selection) => void
  onOpen?: (id: string) => void
  editing?: Editing
  children?: ReactNode
}

export function Canvas({
  graph,
  faces,
  places,
  marks,
  selection,
  onSelect,
  onOpen,
  editing,
  children,
}: Props): ReactNode {
  const flow = useReactFlow()
  const isFar = useViewportStore(({ transform: [, , zoom] }) => zoom < FAR_ZOOM)
  const cards = useMemo(
    () => [...faces].map(([id, face]) => card(face, places.get(id), marks.get(id))),
    [faces, places, marks],
  )
  const nodes = useMemo(
    () => cards.map((node) => (selection.has(node.id) ? { ...node, selected: true } : node)),
    [cards, selection],
  )
  const lines = useMemo(() => [...new Map(edgesOf(graph).map((edge) => [keyOf(edge), line(edge)])).values()], [graph])
  const edges = useMemo(
    () => lines.map((edge) => (selection.has(edge.id) ? { ...edge, selected: true } : edge)),
    [lines, selection],
  )
  const [opening] = useState(() => {
    const [first] = cards.map((node) => node.position).sort((a, b) => a.x - b.x || a.y - b.y)
    const near = cards.filter(
      ({ position: { x, y } }) => first && x - first.x < READABLE.x && Math.abs(y - first.y) < READABLE.y,
    )
    return {
      fitView: cards.length > 0,
      fitViewOptions: { ...FITTING, nodes: editing || cards.length > MOST_DRAWN ? near : cards },
    }
  })

  const select = (changes: NodeChangeset<CardNode> | EdgeChangeset): void => {
    const toggled = changes.toArray().filter((change) => change.type === 'select')
    if (toggled.length === 0) return
    onSelect((before) => {
      const after = new Set(before)
      toggled.forEach(({ id, selected }) => after[selected ? 'add' : 'delete'](id))
      return after
    })
  }
  const explain: OnConnectEnd = (_, { isValid, fromHandle, toHandle }) => {
    if (isValid || !fromHandle || !toHandle || (fromHandle.nodeId === toHandle.nodeId && fromHandle.id === toHandle.id))
      return
    const [from, to] = fromHandle.type === 'source' ? [fromHandle, toHandle] : [toHandle, fromHandle]
    const reason = objection(faces, {
      source: from.nodeId,
      sourceHandle: from.id ?? '',
      target: to.nodeId,
      targetHandle: to.id ?? '',
    })
    if (reason) notify(reason)
  }

  return (
    <Surface
      {...opening}
      className={isFar ? 'far' : undefined}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      onNodesChange={select}
      onMoved={editing?.onMove}
      onEdgesChange={select}
      onNodeDoubleClick={(_, node) => onOpen?.(node.id)}
      onConnect={(connection) => editing?.onConnect(wireOf(connection))}
      onConnectEnd={explain}
      isValidConnection={(connection) => !objection(faces, wireOf(connection))}
      onDelete={({ nodes, edges }) => editing?.onRemove(new Set([...nodes, ...edges].map(({ id }) => id)))}
      onDragOver={(event) => editing && event.preventDefault()}
      onDrop={(event) => editing?.onDrop(event, flow.screenToFlowPosition({ x: event.clientX, y: event.clientY }))}
      nodesDraggable={!!editing}
      nodesConnectable={!!editing}
      edgesFocusable={false}
      deleteKeyCode={editing ? DELETE_KEYS : null}
      onlyRenderVisibleElements={cards.length > MOST_DRAWN}
      zoomOnDoubleClick={false}
      snapToGrid
      snapGrid={GRID}
      minZoom={0.1}
    >
      <Background gap={20} size={1.4} />
      <Controls showInteractive={false} fitViewOptions={FITTING} />
      {editing && cards.length > 12 && <MiniMap pannable zoomable style={{ width: 160, height: 100 }} />}
      {children}
    </Surface>
  )
}

/** Holds a drag's positions apart from the canvas, whose new handlers would redraw every node in each frame. */
function Surface({
  nodes,
  onNodesChange,
  onMoved,
  ...rest
}: ReactFlowProps<CardNode> & { onMoved?: Editing['onMove'] }): ReactNode {
  const [dragged, setDragged] = useState<ReadonlyMap<string, Point>>()
  const follow = useCallback(
    (changes: NodeChangeset<CardNode>) => {
      onNodesChange?.(changes)
      const moves = changes.getByType('position')
      const to = new Map(moves.flatMap(({ id, position }) => (position ? [[id, position] as const] : [])))
      if (to.size === 0) return
      const isDragging = moves.some((move) => move.dragging)
      setDragged(isDragging ? to : undefined)
      if (!isDragging) onMoved?.(to)
    },
    [onNodesChange, onMoved],
  )
  const moved = (node: CardNode): CardNode => {
    const position = dragged?.get(node.id)
    return position ? { ...node, position } : node
  }
  return <ReactFlow {...rest} nodes={dragged ? nodes?.map(moved) : nodes} onNodesChange={follow} />
}

function card(face: Face, position: Point = { x: 0, y: 0 }, mark?: Mark): CardNode {
  const { node, width, height } = face
  const handles = face.ports.flatMap(({ id, y }) => {
    const side = isInput(id)
      ? ({ type: 'target', position: Position.Left, x: -DOT / 2 } as const)
      : ({ type: 'source', position: Position.Right, x: width - DOT / 2 } as const)
    return y === undefined ? [] : [{ id, ...side, y: y - DOT / 2, width: DOT, height: DOT }]
  })
  const ariaLabel = `${face.title} (${node.id})`
  return {
    id: node.id,
    type: 'card',
    position,
    data: { face, mark },
    width,
    height,
    measured: { width, height },
    handles,
    ariaLabel,
  }
}

function line(wire: Wire): Edge {
  const { source, sourceHandle, target, targetHandle } = wire
  return {
    id: keyOf(wire),
    source,
    sourceHandle,
    target,
    targetHandle,
    className: isExec(sourceHandle) ? 'exec' : 'data',
  }
}

function wireOf({ source, sourceHandle, target, targetHandle }: Connection | Edge): Wire {
  return { source, sourceHandle: sourceHandle ?? '', target, targetHandle: targetHandle ?? '' }
}
