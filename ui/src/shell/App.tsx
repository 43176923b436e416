import { Activity, Keyboard, Moon, Server, Sun, Workflow, Wrench } from 'lucide-react'
import { Component, useState, type ReactNode } from 'react'
import { useAccess } from '../api/client.ts'
import { FileList } from '../files/FileList.tsx'
import { FilePage } from '../files/FilePage.tsx'
import { RunList } from '../runs/RunList.tsx'
import { RunPage } from '../runs/RunPage.tsx'
import { ServersPage } from '../tools/ServersPage.tsx'
import { ToolsPage } from '../tools/ToolsPage.tsx'
import { IconButton } from '../widgets/Button.tsx'
import { Messages } from '../widgets/messages.tsx'
import { Unavailable } from '../widgets/states.tsx'
import { useKeys } from '../widgets/useKeys.ts'
import { titleOf } from '../widgets/words.ts'
import { href, useRoute, type Route } from './route.ts'
import { Shortcuts } from './Shortcuts.tsx'
import { toggleTheme, useTheme } from './theme.ts'
import { TokenDialog } from './TokenDialog.tsx'

const SECTIONS = [
  { view: 'flows', title: 'Flows', Icon: Workflow },
  { view: 'runs', title: 'Runs', Icon: Activity },
  { view: 'tools', title: 'Tools', Icon: Wrench },
  { view: 'servers', title: 'Servers', Icon: Server },
]

function page({ view, file, run, tool, server }: Route): [string, ReactNode] {
  if (file) return ['flows', <FilePage key={file} path={file} />]
  if (run) return ['runs', <RunPage key={run} runId={run} />]
  if (view === 'runs') return [view, <RunList />]
  if (view === 'servers') return [view, <ServersPage />]
  if (view === 'tools' || tool) return ['tools', <ToolsPage tool={tool} server={server} />]
  return ['flows', <FileList />]
}

export function App(): ReactNode {
  const route = useRoute()
  const { isDark } = useTheme()
  const { isRefused } = useAccess()
  const [showsKeys, setShowsKeys] = useState(false)
  const [section, content] = page(route)
  useKeys({ '?': () => setShowsKeys(true) })
  return (
    <div className="app">
      <title>{`${route.file ?? route.tool ?? titleOf(section)} · flowmcp`}</title>
      <nav className="rail" aria-label="Sections">
        <img src="/icon.svg" alt="flowmcp" width={30} height={30} />
        {SECTIONS.map(({ view, title, Icon }) => (
          <a key={view} href={href({ view })} aria-current={view === section ? 'page' : undefined}>
            <Icon size={19} />
            {title}
          </a>
        ))}
        <span className="grow" />
        <IconButton icon={Keyboard} label="Keyboard shortcuts" onClick={() => setShowsKeys(true)} />
        <IconButton icon={isDark ? Sun : Moon} label={isDark ? 'Light theme' : 'Dark theme'} onClick={toggleTheme} />
      </nav>
      <main>
        <Boundary key={route.file ?? route.run ?? section}>{content}</Boundary>
      </main>
      {showsKeys && <Shortcuts onClose={() => setShowsKeys(false)} />}
      {isRefused && <TokenDialog />}
      <Messages />
    </div>
  )
}

/** Keeps the rest of the app, and so the unsaved files, alive when one page fails. */
class Boundary extends Component<{ children: ReactNode }, { cause?: unknown }> {
  override state: { cause?: unknown } = {}

  static getDerivedStateFromError(cause: unknown): { cause: unknown } {
    return { cause }
  }

  override render(): ReactNode {
    const { cause } = this.state
    return cause ? <Unavailable cause={cause} retry={() => this.setState({ cause: undefined })} /> : this.props.children
  }
}
