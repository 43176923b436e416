// The form of the selected node, or else of the flow.

import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Checked, Diagnostic, Language } from '../api/types.ts'
import { stemOf } from '../files/paths.ts'
import { Button, IconButton } from '../widgets/Button.tsx'
import { Labelled, TextInput } from '../widgets/inputs.tsx'
import { Alert } from '../widgets/states.tsx'
import { count } from '../widgets/words.ts'
import type { Selection } from './Canvas.tsx'
import { Connections } from './Connections.tsx'
import { meets, type Face, type Faces } from './faces.ts'
import { dataOf, edgesOf, remove, renameNode, type Change, type Graph } from './model.ts'
import { NameInput } from './NameInput.tsx'
import { NodeField } from './NodeField.tsx'
import { NodeIcon } from './NodeIcon.tsx'

export interface Bench {
  path: string
  graph: Graph
  language: Language
  checked: Checked
  faces: Faces
  apply: (change: Change, topic?: string) => void
}

interface Props extends Bench {
  chosen: Face[]
  /** By node. */
  found: ReadonlyMap<string, Diagnostic[]>
  onSelect: (selection: Selection) => void
}

export function Inspector({ chosen, found, onSelect, ...bench }: Props): ReactNode {
  const { graph, faces, apply } = bench
  const removeChosen = (): void => apply((now) => remove(now, new Set(chosen.map(({ node }) => node.id))))
  const [face] = chosen
  if (!face || chosen.length > 1) {
    return (
      <aside className="inspector nokey" aria-label="Settings">
        <header>
          <h2>{face ? count(chosen.length, 'node') : graph.type === 'sub' ? 'Sub-flow' : 'Flow'}</h2>
        </header>
        <div className="stack">
          {face ? (
            <Button icon={Trash2} onClick={removeChosen}>
              Delete them
            </Button>
          ) : (
            <FlowForm {...bench} />
          )}
        </div>
      </aside>
    )
  }
  const { node, described } = face
  const rename = (id: string): void => {
    apply((now) => renameNode(now, node.id, id))
    onSelect(new Set([id]))
  }
  return (
    <aside key={graph.nodes.indexOf(node)} className="inspector nokey" aria-label="Settings">
      <header>
        <NodeIcon type={node.type} group={described?.group} />
        <h2 className="grow clip">{described?.title ?? node.type}</h2>
        <IconButton icon={Trash2} label="Delete node" onClick={removeChosen} />
      </header>
      <div className="stack">
        <p className="muted">{described?.doc}</p>
        <Labelled label="Id">
          <NameInput name={node.id} isTaken={(id) => faces.has(id)} onRename={rename} />
        </Labelled>
        {described?.fields
          .filter((field) => meets(dataOf(node), field.when))
          .map((field) => (
            <NodeField key={field.name} field={field} node={node} {...bench} />
          ))}
        <Connections face={face} {...bench} />
        {found.get(node.id)?.map(({ severity, message, fix }, at) => (
          <Alert key={at} tone={severity === 'error' ? 'bad' : 'warn'} failure={{ error: message, fix }} />
        ))}
      </div>
    </aside>
  )
}

function FlowForm({ path, graph, apply }: Bench): ReactNode {
  const set = (field: string) => (value: Graph[string]) => apply((now) => ({ ...now, [field]: value }), field)
  return (
    <>
      <Labelled label="Name" hint="Its name as a tool, and in the list of runs.">
        <TextInput value={graph.name} placeholder={stemOf(path)} onChange={set('name')} />
      </Labelled>
      <Labelled label="Description">
        <TextInput rows={3} value={graph.description} onChange={set('description')} />
      </Labelled>
      <p className="muted">
        {count(graph.nodes.length, 'node')} and {count(edgesOf(graph).length, 'edge')}. Select a node to edit it.
      </p>
      <p className="legend">
        <i className="exec" />
        Order of steps
        <i className="data" />
        Data
      </p>
    </>
  )
}
