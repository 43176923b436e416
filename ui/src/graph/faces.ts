// How each node is drawn. Its handles are the checker's; their places are computed, so nothing need be measured.

import type { Checked, HandleInfo, Language, NodeType, When } from '../api/types.ts'
import { asList, asText, format, type JsonObject } from '../json/value.ts'
import { dataOf, edgesOf, handleName, isExec, isInput, type Graph, type GraphNode, type Wire } from './model.ts'

export const HEAD_HEIGHT = 46
export const ROW_HEIGHT = 22
const OPTIONAL_INPUTS_SHOWN = 5

export interface Port extends HandleInfo {
  id: string
  label: string
  isWired: boolean
  /** One of a family that takes any name. */
  isFree?: boolean
  /** An edge names it, but the node has no such handle. */
  isUnknown?: boolean
  /** From the node's top. Absent if there is no room to draw it. */
  y?: number
}

export interface Face {
  node: GraphNode
  described?: NodeType
  title: string
  ports: Port[]
  /** It has no exec handles. */
  isPure: boolean
  width: number
  height: number
}

export type Faces = ReadonlyMap<string, Face>

export function meets(data: JsonObject, when: When | undefined): boolean {
  return !when || when.is.includes(asText(data[when.field]).toLowerCase())
}

export function facesOf(graph: Graph, language: Language, checked: Checked): Faces {
  const ends = edgesOf(graph).flatMap(
    (edge) =>
      [
        [edge.source, edge.sourceHandle],
        [edge.target, edge.targetHandle],
      ] as const,
  )
  const wired = Map.groupBy(ends, ([node]) => node)
  const handles = new Map(Object.entries(checked.handles))
  const face = (node: GraphNode): Face => {
    const described = language.nodeTypes.find((type) => type.name === node.type)
    const ports = portsOf(
      node,
      described,
      handles.get(node.id),
      new Set(wired.get(node.id)?.map(([, handle]) => handle)),
    )
    const isPure = ports.length > 0 && !ports.some((port) => isExec(port.id))
    const rows = Math.max(...[true, false].map((side) => place(ports.filter((port) => isInput(port.id) === side))))
    const height = HEAD_HEIGHT + (rows > 0 ? rows * ROW_HEIGHT + 10 : 0)
    return { node, described, title: titleOf(node, described), ports, isPure, width: isPure ? 170 : 220, height }
  }
  return new Map(graph.nodes.map((node) => [node.id, face(node)]))
}

function portsOf(
  node: GraphNode,
  described: NodeType | undefined,
  known: Record<string, HandleInfo> | undefined,
  wired: Set<string>,
): Port[] {
  const free = described?.handles.find((rule) => rule.each === 'free' && meets(dataOf(node), rule.when))?.id
  const ids = new Set([...Object.keys(known ?? {}), ...wired])
  const ports = [...ids].map((id): Port => {
    const label = labelOf(node, id)
    const isFree = free !== undefined && id.startsWith(free)
    return {
      id,
      label,
      required: false,
      ...known?.[id],
      isWired: wired.has(id),
      isFree,
      isUnknown: known && !known[id] && !isFree,
    }
  })
  if (free) {
    const spare = (number: number): string => `${free}${isExec(free) ? '' : 'input'}${number}`
    let number = 1
    while (ids.has(spare(number))) number++
    ports.push({ id: spare(number), label: 'add', required: false, isWired: false, isFree: true })
  }
  return ports.sort((a, b) => Number(isExec(b.id)) - Number(isExec(a.id)))
}

function labelOf(node: GraphNode, handle: string): string {
  const position = /^exec-out-case-(\d+)$/.exec(handle)?.[1]
  const value = position === undefined ? undefined : asList(dataOf(node).cases)[Number(position)]
  if (value !== undefined) return format(value)
  return handle === 'data-in-1' ? 'result' : handleName(handle)
}

/** Sets the height of each port of one side, and counts the rows below the head. */
function place(ports: Port[]): number {
  let [rows, optional] = [0, 0]
  for (const port of ports) {
    const isSole = ports.length === 1 && port.id === 'data-out-1'
    if (isSole || (/^exec-\w+-1$/.test(port.id) && !port.isFree)) port.y = HEAD_HEIGHT / 2
    else if (!isInput(port.id) || port.required || port.isWired || port.isFree || optional++ < OPTIONAL_INPUTS_SHOWN) {
      port.y = HEAD_HEIGHT + 5 + (rows++ + 0.5) * ROW_HEIGHT
    }
  }
  return rows
}

function titleOf(node: GraphNode, described: NodeType | undefined): string {
  const data = dataOf(node)
  if (node.type === 'valueNode' && data.value !== undefined) return format(data.value)
  const naming = described?.fields.filter((field) => field.shape === 'name' && meets(data, field.when)).at(-1)
  return (naming && asText(data[naming.name])) || (described?.title ?? node.type)
}

/** Why a wire is refused. Which types an input accepts is the checker's word. */
export function objection(faces: Faces, wire: Wire): string | undefined {
  const port = (node: string, handle: string): Port | undefined =>
    faces.get(node)?.ports.find(({ id }) => id === handle)
  const [from, to] = [port(wire.source, wire.sourceHandle), port(wire.target, wire.targetHandle)]
  if (!from || !to || isInput(from.id) || !isInput(to.id))
    return 'Join an output, on the right, to an input, on the left'
  if (wire.source === wire.target) return 'A node cannot be wired to itself'
  if (isExec(from.id) !== isExec(to.id)) return 'Orange joins orange, for the order of steps; blue joins blue, for data'
  if (from.type && to.accepts && !to.accepts.includes(from.type))
    return `"${to.label}" takes ${to.type}, not ${from.type}`
  return undefined
}
