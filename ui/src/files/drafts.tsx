// The files that this tab has opened, with their unsaved changes and history. They outlast their pages.

import { mutate } from 'swr'
import { create } from 'zustand'
import { ask } from '../api/client.ts'
import type { Answers, FileKind } from '../api/types.ts'
import { lostComments, rewrite } from '../json/rewrite.ts'
import { isObject, parse, type JsonObject } from '../json/value.ts'
import { confirm } from '../widgets/messages.tsx'

interface Snapshot {
  text: string
  /** Absent if the text is not a JSON object. */
  value?: JsonObject
}

export interface Draft extends Snapshot {
  path: string
  kind: FileKind
  saved: { text: string; version: string }
  past: Snapshot[]
  future: Snapshot[]
  lastEdit?: { topic: string; at: number }
}

/** Edits with the same topic in quick succession are undone together. */
export type Edit = (change: (value: JsonObject) => JsonObject, topic?: string) => void

const UNDO_STEPS = 200
const PAUSE_MS = 1500

export const useDrafts = create<Record<string, Draft>>(() => ({}))
export const isDirty = (draft: Draft | undefined): boolean => draft !== undefined && draft.text !== draft.saved.text

addEventListener('beforeunload', (event) => {
  if (Object.values(useDrafts.getState()).some(isDirty)) event.preventDefault()
})

function update(path: string, change: (draft: Draft) => Partial<Draft>): void {
  useDrafts.setState(({ [path]: draft }) => (draft ? { [path]: { ...draft, ...change(draft) } } : {}))
}

export function snapshot(text: string): Snapshot {
  const value = parse(text)
  return { text, value: isObject(value) ? value : undefined }
}

function record(path: string, next: Snapshot, topic?: string): void {
  update(path, ({ text, value, past, lastEdit }) => {
    if (text === next.text) return {}
    const goesOn = topic !== undefined && lastEdit?.topic === topic && Date.now() - lastEdit.at < PAUSE_MS
    return {
      ...next,
      past: goesOn ? past : [...past.slice(1 - UNDO_STEPS), { text, value }],
      future: [],
      lastEdit: topic === undefined ? undefined : { topic, at: Date.now() },
    }
  })
}

/** Takes the file as it is on disk. Undo brings back what that replaces. */
export function adopt(path: string, { kind, text, version }: Answers['read']): void {
  const saved = { text, version }
  if (!useDrafts.getState()[path]) {
    useDrafts.setState({ [path]: { path, kind, saved, past: [], future: [], ...snapshot(text) } })
  }
  record(path, useDrafts.getState()[path]?.text === text ? { text } : snapshot(text))
  update(path, () => ({ saved }))
}

export function editText(path: string, text: string): void {
  record(path, snapshot(text), 'text')
}

export function editor(path: string): Edit {
  return (change, topic) => {
    const draft = useDrafts.getState()[path]
    if (!draft?.value) return
    const value = change(draft.value)
    const text = rewrite(draft.text, value)
    const lost = lostComments(draft.text, text)
    if (lost.length === 0) return record(path, { text, value }, topic)
    const title = lost.length === 1 ? 'This also removes a comment' : `This also removes ${lost.length} comments`
    void confirm({ title, body: <pre className="quote">{lost.join('\n')}</pre>, action: 'Remove' }).then(
      (isAgreed) => isAgreed && record(path, { text, value }),
    )
  }
}

export function travel(path: string, from: 'past' | 'future'): void {
  const to = from === 'past' ? 'future' : 'past'
  update(path, ({ text, value, ...draft }) => {
    const next = draft[from].at(-1)
    return next
      ? { ...next, [from]: draft[from].slice(0, -1), [to]: [...draft[to], { text, value }], lastEdit: undefined }
      : {}
  })
}

export async function save(path: string): Promise<void> {
  const draft = useDrafts.getState()[path]
  if (!draft || !isDirty(draft)) return
  const { kind, text } = draft
  const { version } = await ask('save', { path, text, version: draft.saved.version })
  update(path, () => ({ saved: { text, version }, lastEdit: undefined }))
  await mutate(['read', { path }], { kind, text, version }, { revalidate: false })
}

/** A run reads its sub-flows and agents from disk too. */
export async function saveAll(): Promise<void> {
  for (const path of Object.keys(useDrafts.getState())) await save(path)
}

export async function load(path: string): Promise<void> {
  const file = await ask('read', { path })
  adopt(path, file)
  await mutate(['read', { path }], file, { revalidate: false })
}

export async function forget(path: string): Promise<void> {
  await mutate(['read', { path }], undefined, { revalidate: false })
  useDrafts.setState((drafts) => Object.fromEntries(Object.entries(drafts).filter(([other]) => other !== path)), true)
}
