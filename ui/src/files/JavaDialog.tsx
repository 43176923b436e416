import { FolderDown } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ask, failureOf, useAnswer } from '../api/client.ts'
import { Button } from '../widgets/Button.tsx'
import { Dialog } from '../widgets/Dialog.tsx'
import { FileBrowser } from '../widgets/FileBrowser.tsx'
import { notify } from '../widgets/messages.tsx'
import { Alert, Pending } from '../widgets/states.tsx'
import { useTask } from '../widgets/useTask.ts'
import { count } from '../widgets/words.ts'
import type { Draft } from './drafts.tsx'
import { beside, stemOf } from './paths.ts'

export function JavaDialog({ draft: { path, text }, onClose }: { draft: Draft; onClose: () => void }): ReactNode {
  const project = useAnswer('java', { path, text })
  const [output, setOutput] = useState(beside(path, `${stemOf(path)}-java`))
  const task = useTask()
  if (project.error) {
    return (
      <Dialog title="This flow cannot become Java yet" onClose={onClose}>
        <Alert failure={failureOf(project.error)} />
      </Dialog>
    )
  }
  const files = project.data?.files
  const write = (): void =>
    task.start(async () => {
      await ask('write-java', { path, text, output })
      notify(`Wrote ${count(files?.length ?? 0, 'file')} to ${output}`)
      onClose()
    })
  const actions = (
    <>
      <span className="muted grow">{files && `A Spring Boot project of ${count(files.length, 'file')}`}</span>
      <label className="inline">
        Folder <input required value={output} onChange={(event) => setOutput(event.target.value)} />
      </label>
      <Button type="submit" tone="primary" icon={FolderDown} isBusy={task.isBusy} disabled={!files}>
        Write project
      </Button>
    </>
  )
  const logic = files?.find((file) => /\/flow\/\w+Service\.java$/.test(file.path))
  return (
    <Dialog isWide title="Generate Java" onClose={onClose} onSubmit={write} actions={actions}>
      {files ? <FileBrowser files={files} first={logic} /> : <Pending of={project} />}
      <Alert failure={task.failure} />
    </Dialog>
  )
}
