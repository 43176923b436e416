import { useEffect, useRef, type ReactNode } from 'react'
import type { Diagnostic } from '../api/types.ts'
import { editText, type Draft } from './drafts.tsx'

const LINE_HEIGHT = 20

interface Props {
  draft: Draft
  diagnostics: Diagnostic[]
  focus?: Diagnostic
}

export function SourceEditor({ draft: { path, text }, diagnostics, focus }: Props): ReactNode {
  const area = useRef<HTMLTextAreaElement>(null)
  const gutter = useRef<HTMLDivElement>(null)
  useEffect(() => {
    if (!focus || !area.current) return
    const start = area.current.value.split('\n', focus.line - 1).reduce((length, line) => length + line.length + 1, 0)
    area.current.focus()
    area.current.setSelectionRange(start, start)
    area.current.scrollTop = (focus.line - 6) * LINE_HEIGHT
  }, [focus])
  // A text area knows only one kind of line break.
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  return (
    <div className="text-editor" style={{ lineHeight: `${LINE_HEIGHT}px` }}>
      <div ref={gutter} className="gutter" aria-hidden>
        {diagnostics
          .filter((found) => found.file === path)
          .map(({ line, severity, message }, at) => (
            <mark
              key={at}
              className={severity}
              title={message}
              style={{ translate: `0 ${(line - 1) * LINE_HEIGHT}px` }}
            />
          ))}
        {text
          .split('\n')
          .map((_, at) => at + 1)
          .join('\n')}
      </div>
      <textarea
        ref={area}
        aria-label="Text of the file"
        wrap="off"
        spellCheck={false}
        value={text.replaceAll('\r\n', '\n')}
        onChange={(event) => editText(path, event.target.value.replaceAll('\n', newline))}
        onScroll={(event) => gutter.current?.scrollTo(0, event.currentTarget.scrollTop)}
      />
    </div>
  )
}
