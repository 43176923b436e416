// A .rocketflow file's value, and the changes that the editor makes to it. Fields that it does not know stay.

import { asObject, isObject, type Json, type JsonObject } from '../json/value.ts'

export type Point = { x: number; y: number }
export type GraphNode = JsonObject & { id: string; type: string }
export type Wire = { source: string; sourceHandle: string; target: string; targetHandle: string }
export type GraphEdge = JsonObject & Wire
export type Graph = JsonObject & { nodes: GraphNode[]; edges?: GraphEdge[] }
export type Change = (graph: Graph) => Graph

const ENDS = ['source', 'sourceHandle', 'target', 'targetHandle'] as const

/** Whether there is enough to draw. The checker says what else is wrong. */
export function isGraph(value: Json | undefined): value is Graph {
  const all = (list: Json | undefined, fields: readonly string[]): boolean =>
    Array.isArray(list) &&
    list.every((item) => isObject(item) && fields.every((field) => typeof item[field] === 'string'))
  return isObject(value) && all(value.nodes, ['id', 'type']) && all(value.edges ?? [], ENDS)
}

export const edgesOf = (graph: Graph): GraphEdge[] => graph.edges ?? []
export const dataOf = (node: GraphNode): JsonObject => asObject(node.data)
export const isExec = (handle: string): boolean => handle.startsWith('exec-')
export const isInput = (handle: string): boolean => /^\w+-in-/.test(handle)
export const handleName = (handle: string): string => handle.replace(/^(exec|data)-(in|out)-/, '')

/** An edge's own id is optional, and may repeat. */
export const keyOf = (wire: Wire): string => JSON.stringify(ENDS.map((end) => wire[end]))

export function positionOf(node: GraphNode): Point | undefined {
  const { x, y } = asObject(node.position)
  const point = { x: Number(x), y: Number(y) }
  return Number.isFinite(point.x + point.y) ? point : undefined
}

/** Gives ids that are free, and takes them. */
function namer(items: JsonObject[]): (wanted: string) => string {
  const taken = new Set(items.map((item) => item.id))
  return (wanted) => {
    const stem = wanted.replace(/\d+$/, '')
    let id = wanted
    for (let number = 2; taken.has(id); number++) id = stem + number
    taken.add(id)
    return id
  }
}

/** The new nodes come last, under ids that are free. */
export function insert(graph: Graph, part: Graph): Graph {
  const [nodeId, edgeId] = [namer(graph.nodes), namer(edgesOf(graph))]
  const ids = new Map(part.nodes.map((node) => [node.id, nodeId(node.id)]))
  const renamed = (id: string): string => ids.get(id) ?? id
  const nodes = part.nodes.map((node) => ({ ...node, id: renamed(node.id) }))
  const edges = edgesOf(part).map((edge): GraphEdge => {
    const copy = { id: '', ...edge, source: renamed(edge.source), target: renamed(edge.target) }
    return { ...copy, id: edgeId('e1') }
  })
  return { ...graph, nodes: [...graph.nodes, ...nodes], edges: [...edgesOf(graph), ...edges] }
}

export function extract(graph: Graph, ids: ReadonlySet<string>): Graph {
  const edges = edgesOf(graph).filter((edge) => ids.has(edge.source) && ids.has(edge.target))
  return { nodes: graph.nodes.filter((node) => ids.has(node.id)), edges }
}

/** `keys` holds the ids of nodes and the keys of edges. */
export function remove(graph: Graph, keys: ReadonlySet<string>): Graph {
  const edges = graph.edges?.filter((edge) => ![keyOf(edge), edge.source, edge.target].some((key) => keys.has(key)))
  return { ...graph, nodes: graph.nodes.filter((node) => !keys.has(node.id)), edges }
}

/** A data input has one source, so a new wire takes the place of the old. */
export function connect(graph: Graph, { source, sourceHandle, target, targetHandle }: Wire): Graph {
  const wire = { source, sourceHandle, target, targetHandle }
  const isReplaced = (edge: Wire): boolean =>
    isExec(targetHandle) ? keyOf(edge) === keyOf(wire) : edge.target === target && edge.targetHandle === targetHandle
  if (!edgesOf(graph).some(isReplaced)) return insert(graph, { nodes: [], edges: [wire] })
  return { ...graph, edges: edgesOf(graph).map((edge) => (isReplaced(edge) ? { ...edge, ...wire } : edge)) }
}

export function move(graph: Graph, places: ReadonlyMap<string, Point>): Graph {
  const moved = (node: GraphNode): GraphNode => {
    const [to, from] = [places.get(node.id), positionOf(node)]
    if (!to || (to.x === from?.x && to.y === from.y)) return node
    return { ...node, position: { ...asObject(node.position), x: Math.round(to.x), y: Math.round(to.y) } }
  }
  return { ...graph, nodes: graph.nodes.map(moved) }
}

export function setData(graph: Graph, id: string, fields: JsonObject): Graph {
  const changed = (node: GraphNode): GraphNode => ({ ...node, data: { ...dataOf(node), ...fields } })
  return { ...graph, nodes: graph.nodes.map((node) => (node.id === id ? changed(node) : node)) }
}

export function renameNode(graph: Graph, from: string, to: string): Graph {
  const renamed = (id: string): string => (id === from ? to : id)
  const edges = graph.edges?.map((edge) => ({ ...edge, source: renamed(edge.source), target: renamed(edge.target) }))
  return { ...graph, nodes: graph.nodes.map((node) => ({ ...node, id: renamed(node.id) })), edges }
}

/** Keeps the edges of a data handle whose name changes. */
export function renameHandle(graph: Graph, node: string, from: string, to: string): Graph {
  const renamed = (id: string, handle: string): string =>
    id === node && !isExec(handle) && handleName(handle) === from
      ? handle.slice(0, handle.length - from.length) + to
      : handle
  const edges = graph.edges?.map((edge) => ({
    ...edge,
    sourceHandle: renamed(edge.source, edge.sourceHandle),
    targetHandle: renamed(edge.target, edge.targetHandle),
  }))
  return { ...graph, edges }
}
