// Questions and passing notices, which any code can raise.

import type { ReactNode } from 'react'
import { create } from 'zustand'
import { Button } from './Button.tsx'
import { Dialog } from './Dialog.tsx'

interface Question {
  title: string
  body: ReactNode
  /** The label of the button that goes ahead. */
  action: string
}

const NOTICE_MS = 4000
const useMessages = create<{ notice?: { text: string }; question?: Question & { answer: (yes: boolean) => void } }>(
  () => ({}),
)

export function notify(text: string): void {
  const notice = { text }
  useMessages.setState({ notice })
  setTimeout(() => useMessages.setState((now) => (now.notice === notice ? { notice: undefined } : now)), NOTICE_MS)
}

export async function confirm(question: Question): Promise<boolean> {
  const isYes = await new Promise<boolean>((answer) => useMessages.setState({ question: { ...question, answer } }))
  useMessages.setState({ question: undefined })
  return isYes
}

export function Messages(): ReactNode {
  const { notice, question } = useMessages()
  return (
    <>
      <div className="notices" role="status">
        {notice && <p>{notice.text}</p>}
      </div>
      {question && (
        <Dialog
          title={question.title}
          onClose={() => question.answer(false)}
          actions={
            <>
              <Button onClick={() => question.answer(false)}>Go back</Button>
              <Button tone="danger" onClick={() => question.answer(true)}>
                {question.action}
              </Button>
            </>
          }
        >
          {question.body}
        </Dialog>
      )}
    </>
  )
}
