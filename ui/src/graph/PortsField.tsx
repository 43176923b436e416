import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Field } from '../api/types.ts'
import { asList, asObject, asText, type Json, type JsonObject } from '../json/value.ts'
import { Button, IconButton } from '../widgets/Button.tsx'
import { ParsedInput, TextInput, type Binding } from '../widgets/inputs.tsx'
import { titleOf } from '../widgets/words.ts'
import { NameInput } from './NameInput.tsx'

/** Suggestions. The checker decides what a type is. */
export const TYPES = ['String', 'Int', 'Double', 'Boolean', 'Json', 'List<String>', 'List<Int>', 'List<Json>']

interface Props extends Binding {
  field: Field
  onRename: (ports: Json, from: string, to: string) => void
}

export function PortsField({ field, value, onChange, onRename }: Props): ReactNode {
  const ports = asList(value)
  const noun = field.name.replace(/s$/, '')
  const isTaken = (name: string): boolean => ports.some((port) => asObject(port).name === name)
  const changed = (at: number, fields: JsonObject): Json => ports.with(at, { ...asObject(ports[at]), ...fields })
  const add = (): void => {
    let number = 1
    while (isTaken(noun + number)) number++
    onChange([...ports, { name: noun + number, type: 'String' }])
  }
  return (
    <fieldset className="stack">
      <legend>{titleOf(field.name)}</legend>
      {ports.length === 0 && <p className="muted">{field.doc}</p>}
      {ports.map(asObject).map((port, at) => (
        <div key={at} className="port-row">
          <NameInput
            label={`Name of ${noun}`}
            name={asText(port.name)}
            isTaken={isTaken}
            onRename={(name) => onRename(changed(at, { name }), asText(port.name), name)}
          />
          <TextInput
            label={`Type of ${noun}`}
            suggestions={TYPES}
            value={port.type}
            onChange={(type) => onChange(changed(at, { type }))}
          />
          <IconButton icon={X} label={`Remove ${asText(port.name)}`} onClick={() => onChange(ports.toSpliced(at, 1))} />
          <TextInput
            label="Description"
            placeholder="Description"
            value={port.description}
            onChange={(description) => onChange(changed(at, { description }))}
          />
          {noun === 'input' && (
            <ParsedInput
              notation="json"
              label="Default"
              placeholder="Default"
              value={port.default}
              onChange={(it) => onChange(changed(at, { default: it }))}
            />
          )}
        </div>
      ))}
      <Button icon={Plus} onClick={add}>
        Add {noun}
      </Button>
    </fieldset>
  )
}
