import { useEffect, useEffectEvent } from 'react'
import { format, parse } from '../json/value.ts'
import { isDialogOpen, isTyping } from '../widgets/useKeys.ts'
import { isGraph, type Graph } from './model.ts'

const EVENTS = ['copy', 'cut', 'paste'] as const

/** Nodes travel as JSON on the system's clipboard, so they can be pasted into another flow, or a text editor. */
export function useClipboard(selected: () => Graph, onCut: () => void, onPaste: (part: Graph) => void): void {
  const onEvent = useEffectEvent((event: ClipboardEvent) => {
    if (isTyping(event) || isDialogOpen()) return
    if (event.type === 'paste') {
      const part = parse(event.clipboardData?.getData('text/plain') ?? '')
      if (isGraph(part)) onPaste(part)
      return
    }
    const part = selected()
    if (part.nodes.length === 0 || getSelection()?.toString()) return
    event.preventDefault()
    event.clipboardData?.setData('text/plain', format(part, '  '))
    if (event.type === 'cut') onCut()
  })
  useEffect(() => {
    EVENTS.forEach((name) => document.addEventListener(name, onEvent))
    return () => EVENTS.forEach((name) => document.removeEventListener(name, onEvent))
  }, [])
}
