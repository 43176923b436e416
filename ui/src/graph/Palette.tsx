import { Fragment, useState, type KeyboardEvent, type ReactNode } from 'react'
import { failureOf } from '../api/client.ts'
import type { Language, NodeType } from '../api/types.ts'
import { format, type JsonObject } from '../json/value.ts'
import { useTools } from '../tools/useTools.ts'
import { SearchInput } from '../widgets/inputs.tsx'
import { Alert } from '../widgets/states.tsx'
import type { Graph } from './model.ts'
import { NodeIcon } from './NodeIcon.tsx'

export const DRAGGED = 'application/x-flowmcp-nodes'
const TOOLS_SHOWN = 30

interface Entry {
  section: string
  title: string
  doc: string
  type: NodeType
  id: string
  data: JsonObject
}

export function Palette({ language, onAdd }: { language: Language; onAdd: (part: Graph) => void }): ReactNode {
  const [query, setQuery] = useState('')
  const catalog = useTools(query, TOOLS_SHOWN)
  const wanted = query.trim().toLowerCase()
  const entries = (name: string, each: Omit<Entry, 'type'>[]): Entry[] =>
    language.nodeTypes.filter((type) => type.name === name).flatMap((type) => each.map((entry) => ({ ...entry, type })))
  const types = language.nodeTypes.map((type) => ({
    ...type,
    section: type.group,
    type,
    id: idOf(type.title),
    data: blank(type),
  }))
  const operators = language.operators.map(({ category, name, doc }) => ({
    section: 'Operators',
    title: name,
    doc: `${category}: ${doc}`,
    id: name,
    data: { category, operator: name },
  }))
  const tools = (catalog.data?.tools ?? []).map(({ name, description, disabledReason }) => ({
    section: 'Tools',
    title: name,
    doc: disabledReason ? `Disabled: ${disabledReason}` : description,
    id: idOf(name),
    data: { tool: name },
  }))
  const rank = ({ title }: Entry): number =>
    title.toLowerCase() === wanted ? 0 : title.toLowerCase().includes(wanted) ? 1 : 2
  const own = [...types, ...entries('operatorNode', wanted ? operators : [])]
    .filter(({ title, doc }) => `${title} ${doc}`.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b))
  const all = [...own, ...entries('toolNode', tools)]

  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('input, .item')]
    const at = stops.indexOf(event.target as HTMLElement)
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
    if (step) {
      event.preventDefault()
      stops[at + step]?.focus()
    } else if (event.key === 'Enter' && at === 0 && wanted) stops[1]?.click()
  }
  return (
    <aside className="palette nokey" aria-label="Palette" onKeyDown={onKeyDown}>
      <SearchInput placeholder="Search nodes and tools" value={query} onSearch={setQuery} />
      <div className="scroll">
        {[...Map.groupBy(all, (entry) => entry.section)].map(([section, inside]) => (
          <Fragment key={section}>
            <h4>{section}</h4>
            {inside.map((entry, at) => (
              <button
                key={at}
                type="button"
                className="item"
                title={entry.doc}
                aria-label={entry.title}
                tabIndex={-1}
                draggable
                onDragStart={(event) => event.dataTransfer.setData(DRAGGED, format(partOf(entry)))}
                onClick={() => onAdd(partOf(entry))}
              >
                <NodeIcon type={entry.type.name} group={entry.type.group} />
                <span className="clip">
                  {entry.title}
                  {(wanted || section === 'Tools') && <small className="clip">{entry.doc}</small>}
                </span>
              </button>
            ))}
          </Fragment>
        ))}
        {catalog.error !== undefined && <Alert failure={failureOf(catalog.error)} />}
        {all.length === 0 && <p className="muted">Nothing matches. Try other words, or add a server for more tools.</p>}
        {(catalog.data?.total ?? 0) > tools.length && <p className="muted">Search to reach the other tools.</p>}
      </div>
    </aside>
  )
}

const partOf = ({ id, type, data }: Entry): Graph => ({
  nodes: [{ id, type: type.name, position: { x: 0, y: 0 }, data }],
})

/** The first two words, as in `forEach`. */
function idOf(title: string): string {
  const [first = 'node', second = ''] = title.toLowerCase().match(/[a-z0-9]+/g) ?? []
  return first + second.charAt(0).toUpperCase() + second.slice(1)
}

function blank({ fields }: NodeType): JsonObject {
  const needed = fields.filter((field) => field.required && !field.when)
  return Object.fromEntries(
    needed.map((field) => [
      field.name,
      field.shape === 'choice' ? field.values[0] : field.shape === 'list' ? [] : undefined,
    ]),
  )
}
