// Steps run from left to right, each branch in its own lane, and values sit below the step that reads them.
// General graph layouts mix the two kinds of edge, and take seconds on hundreds of nodes.

import type { Face, Faces } from './faces.ts'
import { edgesOf, isExec, positionOf, type Graph, type Point, type Wire } from './model.ts'

const COLUMN = 290
const LANE = 140
const GAP = 30

export function layOut(graph: Graph, faces: Faces): Map<string, Point> {
  const edges = edgesOf(graph).filter((edge) => faces.has(edge.source) && faces.has(edge.target))
  const bySource = Map.groupBy(edges, (edge) => edge.source)
  const leaving = (id: string): Wire[] => bySource.get(id) ?? []
  const order = sorted([...faces.keys()], leaving).flatMap((id) => faces.get(id) ?? [])
  const values = order.filter((face) => face.isPure).reverse()

  const columns = new Map<string, number>()
  const columnOf = (id: string): number => columns.get(id) ?? 0
  for (const { node } of order) {
    for (const { target } of leaving(node.id)) columns.set(target, Math.max(columnOf(target), columnOf(node.id) + 1))
  }
  for (const { node } of values) {
    const readers = leaving(node.id).map((edge) => columnOf(edge.target))
    if (readers.length > 0) columns.set(node.id, Math.min(...readers) - 1)
  }

  const places = new Map<string, Point>()
  const floors = new Map<number, number>()
  const put = ({ node, width, height }: Face, wanted: number): number => {
    const column = columnOf(node.id)
    const y = Math.max(wanted, floors.get(column) ?? 0)
    places.set(node.id, { x: column * COLUMN + (220 - width) / 2, y })
    floors.set(column, y + height + GAP)
    return y
  }
  const pending = order
    .filter((face) => !face.isPure)
    .map((face) => ({ face, lane: 0, from: Infinity }))
    .reverse()
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { face, lane, from } = next
    if (places.has(face.node.id)) continue
    const [y, column] = [put(face, lane), columnOf(face.node.id)]
    // An edge that skips columns is placed first, and keeps its lane clear.
    for (let skipped = from + 1; skipped < column; skipped++)
      floors.set(skipped, Math.max(floors.get(skipped) ?? 0, y + LANE))
    const rank = (edge: Wire): number =>
      face.ports.findIndex((port) => port.id === edge.sourceHandle) - columnOf(edge.target) * face.ports.length
    for (const { target } of leaving(face.node.id)
      .filter((edge) => isExec(edge.sourceHandle))
      .sort((a, b) => rank(b) - rank(a))) {
      const follower = faces.get(target)
      if (follower) pending.push({ face: follower, lane: y, from: column })
    }
  }
  for (const face of values) {
    const [first] = leaving(face.node.id).toSorted((a, b) => columnOf(a.target) - columnOf(b.target))
    const reader = first && faces.get(first.target)
    put(face, (places.get(reader?.node.id ?? '')?.y ?? 0) + (reader?.isPure === false ? 100 : 0))
  }
  return places
}

/** Each node comes before those that it leads to, except in a cycle. */
function sorted(ids: string[], leaving: (id: string) => Wire[]): string[] {
  const waiting = new Map(ids.map((id) => [id, 0]))
  const add = (id: string, amount: number): void => void waiting.set(id, (waiting.get(id) ?? 0) + amount)
  for (const { target } of ids.flatMap(leaving)) add(target, 1)
  const order = ids.filter((id) => waiting.get(id) === 0)
  for (const id of order) {
    for (const { target } of leaving(id)) {
      add(target, -1)
      if (waiting.get(target) === 0) order.push(target)
    }
  }
  return [...new Set([...order, ...ids])]
}

/** The file's own positions. Nodes without one are laid out, below the others. */
export function placesOf(graph: Graph, faces: Faces): Map<string, Point> {
  const places = new Map<string, Point>()
  let floor = 0
  for (const [id, { node, height }] of faces) {
    const position = positionOf(node)
    if (!position) continue
    places.set(id, position)
    floor = Math.max(floor, position.y + height + GAP)
  }
  const unplaced = new Map([...faces].filter(([id]) => !places.has(id)))
  if (unplaced.size > 0) layOut(graph, unplaced).forEach(({ x, y }, id) => places.set(id, { x, y: y + floor }))
  return places
}
