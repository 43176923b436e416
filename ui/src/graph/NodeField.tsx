// One field of a node's data, drawn from the checker's description of it.

import { ArrowUpRight, FilePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { ask, useAnswer } from '../api/client.ts'
import type { Field } from '../api/types.ts'
import { BLANKS } from '../files/kinds.ts'
import { AGENTS, folderOf, stemOf } from '../files/paths.ts'
import { asObject, asText, members } from '../json/value.ts'
import { go } from '../shell/route.ts'
import { useTools } from '../tools/useTools.ts'
import { Button } from '../widgets/Button.tsx'
import { Choice, Labelled, ParsedInput, TextInput, type Binding } from '../widgets/inputs.tsx'
import { SchemaForm } from '../widgets/SchemaForm.tsx'
import { Alert } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { titleOf } from '../widgets/words.ts'
import type { Bench } from './Inspector.tsx'
import { linkOf, type Link } from './links.ts'
import { dataOf, edgesOf, handleName, isExec, renameHandle, setData, type GraphNode } from './model.ts'
import { PortsField, TYPES } from './PortsField.tsx'

type Props = Bench & { node: GraphNode; field: Field }

export function NodeField(props: Props): ReactNode {
  const { path, node, field, apply } = props
  const binding: Binding = {
    value: dataOf(node)[field.name],
    onChange: (value) => apply((now) => setData(now, node.id, { [field.name]: value }), `${node.id} ${field.name}`),
  }
  if (field.shape === 'ports') {
    const rename = (value: Binding['value'], from: string, to: string): void =>
      apply((now) => renameHandle(setData(now, node.id, { [field.name]: value }), node.id, from, to))
    return <PortsField field={field} onRename={rename} {...binding} />
  }
  if (field.name === 'args') return <Arguments {...props} {...binding} />
  const link = linkOf(path, field, asText(binding.value))
  return (
    <>
      <Labelled label={titleOf(field.name)} hint={field.doc} note={field.required ? 'required' : undefined}>
        <Control {...props} binding={binding} />
      </Labelled>
      {link && <LinkButton {...link} />}
    </>
  )
}

function Control({ binding, ...props }: Props & { binding: Binding }): ReactNode {
  const { field } = props
  switch (field.shape) {
    case 'text':
      return <TextInput {...binding} />
    case 'prose':
      return <TextInput rows={3} {...binding} />
    case 'javaScript':
      return <TextInput rows={8} isCode placeholder="return input1" {...binding} />
    case 'choice':
      return <Choice options={field.values} {...binding} />
    case 'whole':
      return (
        <ParsedInput notation="number" placeholder={`${field.min} to ${field.max.toLocaleString()}`} {...binding} />
      )
    case 'type':
    case 'returnType':
      return <TextInput suggestions={field.shape === 'type' ? TYPES : [...TYPES, 'void']} {...binding} />
    case 'name':
      return <NameControl {...props} of={field.of} binding={binding} />
    default:
      return (
        <ParsedInput
          notation="json"
          placeholder={field.shape === 'any' ? 'JSON, such as 42 or "text"' : 'JSON'}
          {...binding}
        />
      )
  }
}

function NameControl({
  of,
  binding,
  path,
  graph,
  node,
  language,
  checked,
}: Props & { of: string; binding: Binding }): ReactNode {
  const files = useAnswer('files', of === 'subflow' || of === 'agent' ? {} : null).data?.files ?? []
  const tools = useTools(of === 'tool' ? asText(binding.value) : undefined, 15).data?.tools ?? []
  const stemsIn = (folder: string, kind: string): string[] =>
    files
      .filter((file) => file.kind === kind && file.path !== path && folderOf(file.path) === folder)
      .map((file) => stemOf(file.path))
  const { category } = dataOf(node)
  const names: Record<string, () => string[]> = {
    tool: () => tools.map((tool) => tool.name),
    subflow: () => stemsIn(folderOf(path), 'graph'),
    agent: () => stemsIn(folderOf(path) + AGENTS, 'agent'),
    global: () => checked.globals,
    variable: () =>
      graph.nodes
        .filter((other) => other.type === node.type && other !== node)
        .map((other) => asText(dataOf(other).name)),
    category: () => language.operators.map((operator) => operator.category),
    operator: () =>
      language.operators.filter((operator) => !category || operator.category === category).map(({ name }) => name),
  }
  const known = [...new Set(names[of]?.())].filter(Boolean)
  return of === 'category' || of === 'operator' ? (
    <Choice options={known} {...binding} />
  ) : (
    <TextInput suggestions={known} {...binding} />
  )
}

function Arguments({ graph, node, value, onChange }: Props & Binding): ReactNode {
  const name = asText(dataOf(node).tool)
  const tool = useAnswer('describe', name ? { name } : null).data
  if (!tool) return null
  const wires = edgesOf(graph).filter((edge) => edge.target === node.id && !isExec(edge.targetHandle))
  return (
    <fieldset className="stack">
      <legend>Arguments</legend>
      <p className="muted brief" title={tool.description}>
        {tool.description}
      </p>
      <Alert
        tone="warn"
        failure={tool.disabledReason ? { error: `Disabled: ${tool.disabledReason}`, fix: tool.fix } : null}
      />
      <SchemaForm
        showsOthers
        schema={tool.inputSchema}
        value={asObject(value)}
        supplied={Object.fromEntries(wires.map((wire) => [handleName(wire.targetHandle), wire.source]))}
        onChange={(next) => onChange(members(next).length > 0 ? next : undefined)}
      />
    </fieldset>
  )
}

function LinkButton({ file, sort }: Link): ReactNode {
  const files = useAnswer('files').data?.files
  const task = useTask()
  if (!files) return null
  const exists = files.some(({ path }) => path === file)
  const open = (): void =>
    task.start(async () => {
      if (!exists) await ask('save', { path: file, text: BLANKS[sort] })
      go({ file })
    })
  return (
    <>
      <Button icon={exists ? ArrowUpRight : FilePlus} title={file} onClick={open}>
        {exists ? 'Open' : 'Create'} {sort.toLowerCase()}
      </Button>
      <Alert failure={task.failure} />
    </>
  )
}
