// Form controls. An empty one gives undefined, which leaves its field out.

import { Search } from 'lucide-react'
import { useId, useRef, useState, type ComponentProps, type ReactNode } from 'react'
import { asList, asText, Digits, format, parse, type Json } from '../json/value.ts'
import { Advice } from './Advice.tsx'
import { useKeys } from './useKeys.ts'

export interface Binding {
  value: Json | undefined
  onChange: (value: Json | undefined) => void
  placeholder?: string
}

interface LabelledProps {
  label: string
  hint?: string
  note?: string
  children: ReactNode
}

export function Labelled({ label, hint, note, children }: LabelledProps): ReactNode {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {note && <em>{note}</em>}
      {hint && (
        <small>
          <Advice text={hint} />
        </small>
      )}
    </div>
  )
}

interface TextProps extends Binding {
  rows?: number
  isCode?: boolean
  suggestions?: string[]
  label?: string
}

export function TextInput({ value, onChange, placeholder, rows, isCode, suggestions, label }: TextProps): ReactNode {
  const id = useId()
  const text = asText(value)
  const shared = {
    value: text,
    placeholder,
    spellCheck: false,
    className: isCode ? 'code' : undefined,
    'aria-label': label,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value || undefined),
  }
  // A one-line field would drop the line breaks.
  if (rows || text.includes('\n')) return <textarea rows={rows} {...shared} />
  return (
    <>
      <input list={suggestions && id} autoComplete="off" {...shared} />
      {suggestions && (
        <datalist id={id}>
          {suggestions.map((it) => (
            <option key={it} value={it} />
          ))}
        </datalist>
      )}
    </>
  )
}

export function Choice({ value, onChange, placeholder, options }: Binding & { options: Json[] }): ReactNode {
  const isKnown = value === undefined || options.some((option) => format(option) === format(value))
  const all = isKnown ? options : [...options, value]
  const choose = (key: string): void => onChange(all.find((option) => format(option) === key))
  return (
    <select value={value === undefined ? '' : format(value)} onChange={(event) => choose(event.target.value)}>
      <option value="">{placeholder ?? 'Not set'}</option>
      {all.map((option, at) => (
        <option key={at} value={format(option)}>
          {asText(option)}
        </option>
      ))}
    </select>
  )
}

interface Notation {
  write: (value: Json) => string
  /** Undefined if the text means nothing yet. */
  read: (text: string) => Json | undefined
  complaint: string
  rows?: number
}

const readNumber = (text: string): Json | undefined =>
  [parse(text)].find((value) => typeof value === 'number' || value instanceof Digits)

const NOTATIONS = {
  number: { write: asText, read: readNumber, complaint: 'Write a number.' },
  json: {
    write: (value) => format(value, format(value).length > 36 ? '  ' : ''),
    read: parse,
    complaint: 'This is not JSON yet. Text goes in "quotes".',
    rows: 1,
  },
  lines: {
    write: (value) => asList(value).map(asText).join('\n'),
    read: (text) => text.split('\n').filter((line) => line.trim()),
    complaint: '',
    rows: 2,
  },
} satisfies Record<string, Notation>

/** Keeps what is being typed, and passes it on whenever it can be read. */
export function ParsedInput({
  value,
  onChange,
  placeholder,
  notation,
  label,
}: Binding & { notation: keyof typeof NOTATIONS; label?: string }): ReactNode {
  const { write, read, complaint, rows }: Notation = NOTATIONS[notation]
  const [draft, setDraft] = useState<{ text: string; beside: string }>()
  const written = (it: Json | undefined): string => (it === undefined ? '' : write(it))
  const isBad = (text: string): boolean => text.trim() !== '' && read(text) === undefined
  // A draft is dropped when the value changes elsewhere, as by undo.
  const text = draft?.beside === written(value) ? draft.text : written(value)
  const type = ({ target }: { target: { value: string } }): void => {
    const next = isBad(target.value) ? value : target.value.trim() ? read(target.value) : undefined
    setDraft({ text: target.value, beside: written(next) })
    if (next !== value) onChange(next)
  }
  const Control = rows ? 'textarea' : 'input'
  return (
    <>
      <Control
        ref={(control: (HTMLInputElement & HTMLTextAreaElement) | null) =>
          control?.setCustomValidity(isBad(text) ? complaint : '')
        }
        className={rows ? 'code' : undefined}
        aria-label={label}
        {...{ rows, placeholder, value: text, onChange: type, spellCheck: false }}
      />
      {isBad(text) && <small className="bad">{complaint}</small>}
    </>
  )
}

/** The slash key leads here. */
export function SearchInput({
  onSearch,
  ...rest
}: ComponentProps<'input'> & { onSearch: (query: string) => void }): ReactNode {
  const ref = useRef<HTMLInputElement>(null)
  useKeys({ '/': () => ref.current?.select() })
  return (
    <div className="search">
      <Search size={15} />
      <input
        ref={ref}
        type="search"
        aria-label={rest.placeholder}
        onChange={(event) => onSearch(event.target.value)}
        {...rest}
      />
      {!rest.value && <kbd>/</kbd>}
    </div>
  )
}
