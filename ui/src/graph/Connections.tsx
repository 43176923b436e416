// Wiring without a mouse.

import { Plus, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { IconButton } from '../widgets/Button.tsx'
import { objection, type Face, type Port } from './faces.ts'
import type { Bench } from './Inspector.tsx'
import { connect, edgesOf, handleName, isExec, isInput, keyOf, remove, renameHandle, type Wire } from './model.ts'
import { NameInput } from './NameInput.tsx'

export function Connections({ face, ...bench }: Bench & { face: Face }): ReactNode {
  const inputs = face.ports.filter((port) => isInput(port.id))
  if (inputs.length === 0) return null
  return (
    <section className="connections">
      <h3>Connections</h3>
      {inputs.map((port) => (
        <Sources key={port.id} face={face} port={port} {...bench} />
      ))}
    </section>
  )
}

function Sources({ face, port, graph, faces, apply }: Bench & { face: Face; port: Port }): ReactNode {
  // A large graph has thousands of choices, so they are listed only when needed.
  const [isListed, setIsListed] = useState(false)
  const target = face.node.id
  const wired = edgesOf(graph).filter((edge) => edge.target === target && edge.targetHandle === port.id)
  const outputs = isListed
    ? [...faces].flatMap(([source, { ports }]) => ports.map(({ id }) => ({ source, sourceHandle: id })))
    : []
  const choices = outputs
    .map((output): Wire => ({ ...output, target, targetHandle: port.id }))
    .filter((wire) => !objection(faces, wire))
  const label = isExec(port.id) && port.label === '1' && !port.isFree ? 'after' : port.label
  const title = ({ source, sourceHandle }: Wire): string =>
    handleName(sourceHandle) === '1' ? source : `${source} · ${handleName(sourceHandle)}`
  const choose = (key: string): void => {
    const wire = choices.find((choice) => keyOf(choice) === key)
    if (wire) apply((now) => connect(now, wire))
  }
  return (
    <div className="connection">
      <i className={isExec(port.id) ? 'exec' : 'data'} />
      {port.isFree && port.isWired && !isExec(port.id) ? (
        <NameInput
          label="Name of the input"
          name={label}
          isTaken={(name) => name === 'result' || face.ports.some((other) => other.label === name)}
          onRename={(name) => apply((now) => renameHandle(now, target, label, name))}
        />
      ) : (
        <span className="clip" title={port.type}>
          {port.isFree && !port.isWired ? (
            <>
              <Plus size={11} /> add
            </>
          ) : (
            label
          )}
        </span>
      )}
      <div>
        {wired.map((wire, at) => (
          <p key={at}>
            <span className="clip grow">{title(wire)}</span>
            <IconButton
              icon={X}
              label={`Disconnect ${title(wire)}`}
              onClick={() => apply((now) => remove(now, new Set([keyOf(wire)])))}
            />
          </p>
        ))}
        {(wired.length === 0 || (isExec(port.id) && !port.isFree)) && (
          <select
            aria-label={`Connect ${label}`}
            value=""
            onFocus={() => setIsListed(true)}
            onPointerEnter={() => setIsListed(true)}
            onChange={(event) => choose(event.target.value)}
          >
            <option value="">
              {wired.length > 0 ? 'Or after…' : port.required ? 'Choose a source…' : 'Not wired'}
            </option>
            {choices.map((wire) => (
              <option key={keyOf(wire)} value={keyOf(wire)}>
                {title(wire)}
              </option>
            ))}
          </select>
        )}
      </div>
    </div>
  )
}
