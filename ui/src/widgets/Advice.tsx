import type { ReactNode } from 'react'

/** flowmcp's own advice, which puts commands in backticks. */
export function Advice({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))
}
