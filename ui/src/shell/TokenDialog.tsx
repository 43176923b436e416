import type { ReactNode } from 'react'
import { useState } from 'react'
import { mutate } from 'swr'
import { keepToken } from '../api/client.ts'
import { Button } from '../widgets/Button.tsx'
import { Dialog } from '../widgets/Dialog.tsx'
import { Labelled } from '../widgets/inputs.tsx'

export function TokenDialog(): ReactNode {
  const [text, setText] = useState('')
  const unlock = (): void => {
    keepToken(/token=(\w+)/.exec(text)?.[1] ?? text.trim(), 'typed')
    void mutate(() => true)
  }
  return (
    <Dialog
      title="This page needs a token"
      onSubmit={unlock}
      actions={
        <Button type="submit" tone="primary">
          Unlock
        </Button>
      }
    >
      <p>
        Open the link that <code>flowmcp ui</code> printed, or paste it here. Each start makes a new one. Unsaved
        changes in this tab are kept.
      </p>
      <Labelled label="Link or token" hint="FLOWMCP_TOKEN, or else the token in ~/.flowmcp/token, works too.">
        <input
          type="password"
          required
          pattern="\s*[!-~]+\s*"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Labelled>
    </Dialog>
  )
}
