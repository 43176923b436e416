import { useEffect, useEffectEvent } from 'react'

/** These mean nothing to a text field, so they work there too. */
const EVERYWHERE = ['mod+s', 'mod+enter']

export function isTyping(event: Event): boolean {
  return event.target instanceof Element && event.target.matches('input, textarea, select')
}

export const isDialogOpen = (): boolean => document.querySelector('dialog[open]') !== null

/** Keys are named as in `mod+shift+z`, where mod is Ctrl or ⌘. */
export function useKeys(actions: Record<string, () => unknown>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const modifiers = event.ctrlKey || event.metaKey ? `mod+${event.shiftKey ? 'shift+' : ''}` : ''
    const name = modifiers + event.key.toLowerCase()
    const action = actions[name]
    if (!action || event.altKey || isDialogOpen() || (isTyping(event) && !EVERYWHERE.includes(name))) return
    event.preventDefault()
    action()
  })
  useEffect(() => {
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
}
