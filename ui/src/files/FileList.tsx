import { Plus, SearchX, Workflow } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, useAnswer } from '../api/client.ts'
import { go, href } from '../shell/route.ts'
import { Button, Tabs } from '../widgets/Button.tsx'
import { Dialog } from '../widgets/Dialog.tsx'
import { Labelled, SearchInput } from '../widgets/inputs.tsx'
import { Alert, Empty, Pending } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { moment } from '../widgets/words.ts'
import { isDirty, useDrafts } from './drafts.tsx'
import { BLANKS, KINDS } from './kinds.ts'
import { AGENTS, beside, folderOf, GRAPH_ENDING, nameOf, withEnding } from './paths.ts'

const TOO_MANY = { error: 'This folder is too large to list whole', fix: 'Open a smaller one: flowmcp ui FOLDER' }

export function FileList(): ReactNode {
  const listing = useAnswer('files')
  const drafts = useDrafts()
  const [query, setQuery] = useState('')
  const [isCreating, setIsCreating] = useState(false)
  if (!listing.data) return <Pending of={listing} />
  const { folder, files, truncated } = listing.data
  const shown = files.filter(({ path }) => path.toLowerCase().includes(query.trim().toLowerCase()))
  shown.sort((a, b) => folderOf(a.path).localeCompare(folderOf(b.path)))
  const create = (
    <Button tone="primary" icon={Plus} onClick={() => setIsCreating(true)}>
      New flow
    </Button>
  )
  return (
    <>
      <header className="bar">
        <h1>Flows</h1>
        <span className="muted clip grow">{folder}</span>
        {files.length > 0 && (
          <>
            <SearchInput placeholder="Filter files" value={query} onSearch={setQuery} />
            {create}
          </>
        )}
      </header>
      {truncated && <Alert tone="warn" failure={TOO_MANY} />}
      {files.length === 0 ? (
        <Empty icon={Workflow} title="No flows in this folder yet">
          <p>
            Draw your first one, or open another folder with <code>flowmcp ui FOLDER</code>.
          </p>
          {create}
        </Empty>
      ) : shown.length === 0 ? (
        <Empty icon={SearchX} title="No file matches">
          <p>Try a shorter part of its name.</p>
        </Empty>
      ) : (
        <div className="page">
          <table className="list">
            <thead>
              <tr>
                <th>Name</th>
                <th>Kind</th>
                <th>Folder</th>
                <th>Changed</th>
              </tr>
            </thead>
            <tbody>
              {shown.map(({ path, kind, modified }) => {
                const { Icon, title } = KINDS[kind]
                return (
                  <tr key={path}>
                    <td>
                      <a href={href({ file: path })}>
                        <Icon size={16} />
                        {nameOf(path)}
                      </a>
                      {isDirty(drafts[path]) && <span className="badge warn">Unsaved</span>}
                    </td>
                    <td>{title}</td>
                    <td>{folderOf(path)}</td>
                    <td>{modified && moment(modified)}</td>
                  </tr>
                )
              })}
            </tbody>
          </table>
        </div>
      )}
      {isCreating && <NewFile onClose={() => setIsCreating(false)} />}
    </>
  )
}

function NewFile({ onClose }: { onClose: () => void }): ReactNode {
  const [sort, setSort] = useState<'Flow' | 'Sub-flow' | 'Agent'>('Flow')
  const [name, setName] = useState('')
  const task = useTask()
  const typed = name.trim() || 'NAME'
  const path =
    sort === 'Agent' ? beside(typed, AGENTS + withEnding(nameOf(typed), '.json')) : withEnding(typed, GRAPH_ENDING)
  const create = (): void => task.start(() => ask('save', { path, text: BLANKS[sort] }).then(() => go({ file: path })))
  const actions = (
    <Button type="submit" tone="primary" isBusy={task.isBusy}>
      Create
    </Button>
  )
  return (
    <Dialog title={`New ${sort.toLowerCase()}`} onClose={onClose} onSubmit={create} actions={actions}>
      <Tabs names={['Flow', 'Sub-flow', 'Agent']} chosen={sort} onChoose={setSort} />
      <Labelled label="Name" hint={`Saved as ${path}`}>
        <input required value={name} onChange={(event) => setName(event.target.value)} />
      </Labelled>
      <Alert failure={task.failure} />
    </Dialog>
  )
}
