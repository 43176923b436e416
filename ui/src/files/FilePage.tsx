// One file: its toolbar and problems, around a graph, a form or its text.

import { ArrowLeft, Coffee, Play, Redo2, Save, Undo2 } from 'lucide-react'
import { useEffect, useMemo, useState, type ReactNode } from 'react'
import { ask, useAnswer } from '../api/client.ts'
import type { Diagnostic, Language } from '../api/types.ts'
import { GraphEditor } from '../graph/GraphEditor.tsx'
import { isGraph } from '../graph/model.ts'
import { go } from '../shell/route.ts'
import { Button, IconButton, Tabs } from '../widgets/Button.tsx'
import { SchemaForm } from '../widgets/SchemaForm.tsx'
import { Alert, Pending } from '../widgets/states.tsx'
import { useKeys } from '../widgets/useKeys.ts'
import { useTask } from '../widgets/useTask.ts'
import { adopt, editor, forget, isDirty, load, save, travel, useDrafts, type Draft } from './drafts.tsx'
import { JavaDialog } from './JavaDialog.tsx'
import { folderOf, nameOf } from './paths.ts'
import { Problems } from './Problems.tsx'
import { RunDialog } from './RunDialog.tsx'
import { SourceEditor } from './SourceEditor.tsx'
import { useCheck } from './useCheck.ts'

export function FilePage({ path }: { path: string }): ReactNode {
  const language = useAnswer('language', {}, { revalidateIfStale: false, revalidateOnFocus: false })
  const file = useAnswer('read', { path })
  const draft = useDrafts((drafts) => drafts[path])
  useEffect(() => {
    if (file.data && !isDirty(useDrafts.getState()[path])) adopt(path, file.data)
  }, [path, file.data])
  if (!draft) return <Pending of={file} />
  return language.data ? <OpenFile draft={draft} language={language.data} /> : <Pending of={language} />
}

function OpenFile({ draft, language }: { draft: Draft; language: Language }): ReactNode {
  const { path, kind, text, value } = draft
  const check = useCheck(path, text)
  const edit = useMemo(() => editor(path), [path])
  const graph = kind === 'graph' && isGraph(value) ? value : undefined
  const visual = graph ? 'Graph' : kind === 'agent' && value ? 'Form' : undefined
  const [prefersText, setPrefersText] = useState(!visual)
  const [dialog, setDialog] = useState<'run' | 'java'>()
  const [focus, setFocus] = useState<Diagnostic>()
  const saving = useTask()
  const canRun = kind === 'graph' || kind === 'fml'
  const saveNow = (): void => saving.start(() => save(path))
  const close = (): void => setDialog(undefined)
  useKeys({
    'mod+s': saveNow,
    'mod+z': () => travel(path, 'past'),
    'mod+shift+z': () => travel(path, 'future'),
    'mod+y': () => travel(path, 'future'),
    'mod+enter': () => canRun && setDialog('run'),
  })
  if (!check.data) return <Pending of={check} />

  const show = (found: Diagnostic): void => {
    if (found.file !== path) return go({ file: found.file })
    if (!graph || !found.node) setPrefersText(true)
    setFocus({ ...found })
  }
  const problems = (
    <Problems path={path} check={check} isChecked={kind !== 'tool' && kind !== 'globals'} onShow={show} />
  )
  const reload = (): void => saving.start(() => load(path))
  const saveCopy = (): void =>
    saving.start(async () => {
      const copy = path.replace(/(\.\w+)$/, `-copy-${Date.now().toString(36)}$1`)
      await ask('save', { path: copy, text })
      await forget(path)
      go({ file: copy })
    })
  return (
    <>
      <header className="bar">
        <IconButton icon={ArrowLeft} label="Back" onClick={() => (history.length > 1 ? history.back() : go({}))} />
        <h1 className="clip">
          <span className="muted">{folderOf(path)}</span>
          {nameOf(path)}
        </h1>
        {isDirty(draft) ? <span className="badge warn">Unsaved</span> : <span className="badge">Saved</span>}
        <span className="grow" />
        {visual && (
          <Tabs
            names={[visual, 'Text']}
            chosen={prefersText ? 'Text' : visual}
            onChoose={(name) => setPrefersText(name === 'Text')}
          />
        )}
        <IconButton icon={Undo2} label="Undo" disabled={draft.past.length === 0} onClick={() => travel(path, 'past')} />
        <IconButton
          icon={Redo2}
          label="Redo"
          disabled={draft.future.length === 0}
          onClick={() => travel(path, 'future')}
        />
        {kind === 'graph' && (
          <Button icon={Coffee} onClick={() => setDialog('java')}>
            Generate Java
          </Button>
        )}
        <Button icon={Save} isBusy={saving.isBusy} disabled={!isDirty(draft)} onClick={saveNow}>
          Save
        </Button>
        {canRun && (
          <Button tone="primary" icon={Play} onClick={() => setDialog('run')}>
            Run
          </Button>
        )}
      </header>
      <Alert failure={saving.failure}>
        {saving.failure?.code === 'EDT-003' ? (
          <>
            <Button onClick={saveCopy}>Save a copy</Button>
            <Button onClick={reload}>Load from disk</Button>
          </>
        ) : undefined}
      </Alert>
      {prefersText || !value || !visual ? (
        <>
          <SourceEditor draft={draft} diagnostics={check.data.diagnostics} focus={focus} />
          {problems}
        </>
      ) : graph ? (
        <GraphEditor {...{ path, graph, language, edit, focus, problems }} checked={check.data} />
      ) : (
        <>
          <div className="page">
            <div className="card stack agent">
              <SchemaForm
                schema={language.agentSchema}
                value={value}
                onChange={(next, field) => edit(() => next, field)}
              />
            </div>
          </div>
          {problems}
        </>
      )}
      {dialog === 'run' && <RunDialog draft={draft} onClose={close} />}
      {dialog === 'java' && <JavaDialog draft={draft} onClose={close} />}
    </>
  )
}
