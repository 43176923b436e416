import { Fragment, type ReactNode } from 'react'
import { Dialog } from '../widgets/Dialog.tsx'

const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'
const SHORTCUTS: [string, string][] = [
  ['Search the palette or the catalog', '/'],
  ['Save', `${MOD} S`],
  ['Run', `${MOD} Enter`],
  ['Undo', `${MOD} Z`],
  ['Redo', `${MOD} Shift Z`],
  ['Copy, cut or paste nodes', `${MOD} C X V`],
  ['Duplicate', `${MOD} D`],
  ['Select all nodes', `${MOD} A`],
  ['Select several', 'Shift Drag'],
  ['Go to a node and select it', 'Tab Enter'],
  ['Move the selection, or go through steps', '← ↑ ↓ →'],
  ['Delete the selection', 'Delete'],
  ['Lay out the graph', 'L'],
  ['Show the whole graph', 'F'],
]

export function Shortcuts({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([action, keys]) => (
          <Fragment key={action}>
            <dt>{action}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
      <p className="muted">To wire nodes without a mouse, select one and use Connections in its form.</p>
    </Dialog>
  )
}
