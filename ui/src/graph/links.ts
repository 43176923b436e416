// The files that nodes name: sub-flows, agents and globals.

import type { Field } from '../api/types.ts'
import { AGENTS, beside, GRAPH_ENDING, withEnding } from '../files/paths.ts'
import { asText } from '../json/value.ts'
import { go } from '../shell/route.ts'
import type { Face } from './faces.ts'
import { dataOf } from './model.ts'

export interface Link {
  file: string
  sort: 'Sub-flow' | 'Agent' | 'Globals'
}

export function linkOf(path: string, field: Field, name: string): Link | undefined {
  if (field.shape !== 'name' || !name) return undefined
  if (field.of === 'subflow') return { sort: 'Sub-flow', file: beside(path, withEnding(name, GRAPH_ENDING)) }
  if (field.of === 'agent') return { sort: 'Agent', file: beside(path, AGENTS + withEnding(name, '.json')) }
  return field.of === 'global' ? { sort: 'Globals', file: beside(path, 'globals.json') } : undefined
}

export function openLinked(path: string, face: Face | undefined): void {
  const link = face?.described?.fields
    .map((field) => linkOf(path, field, asText(dataOf(face.node)[field.name])))
    .find(Boolean)
  if (link) go({ file: link.file })
}
