import { Handle, Position, type Node, type NodeProps } from '@xyflow/react'
import { memo, type ReactNode } from 'react'
import { HEAD_HEIGHT, type Face, type Port } from './faces.ts'
import { isExec, isInput } from './model.ts'
import { NodeIcon } from './NodeIcon.tsx'

/** A node's problems, or how far a run has come there. */
export interface Mark {
  tone: 'good' | 'bad' | 'warn' | 'busy' | 'idle'
  text?: string
  detail?: string
}

export type CardNode = Node<{ face: Face; mark?: Mark }, 'card'>

export const NodeCard = memo(
  function NodeCard({ data: { face, mark }, isConnectable }: NodeProps<CardNode>): ReactNode {
    const { node, described, title, ports } = face
    return (
      <div className={`node ${mark?.tone ?? ''}`} title={mark?.detail}>
        <header style={{ height: HEAD_HEIGHT }}>
          <NodeIcon type={node.type} group={described?.group} />
          <b className="clip">{title}</b>
          <small className="clip">{node.id}</small>
        </header>
        {mark?.text && <span className={`badge ${mark.tone}`}>{mark.text}</span>}
        {ports.map(
          (port) => port.y !== undefined && <PortDot key={port.id} port={port} isConnectable={isConnectable} />,
        )}
      </div>
    )
  },
  // A drag changes only the position, which the wrapper draws.
  (before, after) => before.data === after.data,
)

function PortDot({ port, isConnectable }: { port: Port; isConnectable: boolean }): ReactNode {
  const { id, label, type, y = 0, isWired, isUnknown } = port
  return (
    <Handle
      id={id}
      type={isInput(id) ? 'target' : 'source'}
      position={isInput(id) ? Position.Left : Position.Right}
      isConnectable={isConnectable}
      className={`${isUnknown ? 'unknown' : isExec(id) ? 'exec' : 'data'} ${isWired ? 'wired' : ''}`}
      style={{ top: y }}
      title={type && `${label}: ${type}`}
      data-label={y > HEAD_HEIGHT ? label : undefined}
    />
  )
}
