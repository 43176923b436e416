import { SearchX, Wrench, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { asText } from '../json/value.ts'
import { href } from '../shell/route.ts'
import { Button } from '../widgets/Button.tsx'
import { SearchInput } from '../widgets/inputs.tsx'
import { Alert, Empty, Pending } from '../widgets/states.tsx'
import { count } from '../widgets/words.ts'
import { ToolPanel } from './ToolPanel.tsx'
import { useTools } from './useTools.ts'

const PAGE = 100

export function ToolsPage({ tool, server }: { tool?: string; server?: string }): ReactNode {
  const [query, setQuery] = useState('')
  const [limit, setLimit] = useState(PAGE)
  const catalog = useTools(query, limit, server)
  const { tools = [], total = 0, problems = [] } = catalog.data ?? {}
  const unloaded = {
    error: `${count(problems.length, 'source')} did not load: ${asText(problems[0]?.error)}`,
    fix: 'See them all with: flowmcp doctor',
  }
  return (
    <>
      <header className="bar">
        <h1>Tools</h1>
        {catalog.data && <span className="muted">{count(total, query.trim() ? 'result' : 'tool')}</span>}
        {server && !query.trim() && (
          <a className="badge" href={href({ view: 'tools' })} title="Show every tool">
            {server}
            <X size={12} />
          </a>
        )}
      </header>
      {problems.length > 0 && <Alert tone="warn" failure={unloaded} />}
      <div className="split">
        <nav className="catalog" aria-label="Catalog">
          <SearchInput placeholder="Search the catalog" value={query} onSearch={setQuery} />
          <div className="scroll">
            {!catalog.data && <Pending of={catalog} />}
            {tools.map(({ name, description, disabledReason }) => (
              <a key={name} className="item" href={href({ tool: name, server })} aria-current={name === tool}>
                <span className="clip grow">
                  <b>{name}</b>
                  <small className="clip">{description}</small>
                </span>
                {disabledReason && (
                  <span className="badge warn" title={disabledReason}>
                    Disabled
                  </span>
                )}
              </a>
            ))}
            {total > tools.length && (
              <Button tone="quiet" onClick={() => setLimit(limit + PAGE)}>
                Show more
              </Button>
            )}
            {catalog.data && total === 0 && (
              <Empty icon={SearchX} title="No tool matches">
                <p>
                  Try other words, or <a href={href({ view: 'servers' })}>add an MCP server</a>.
                </p>
              </Empty>
            )}
          </div>
        </nav>
        {tool ? (
          <ToolPanel key={tool} name={tool} />
        ) : (
          <Empty icon={Wrench} title="Choose a tool">
            <p>See what it takes, and try it before you put it in a flow.</p>
          </Empty>
        )}
      </div>
    </>
  )
}
